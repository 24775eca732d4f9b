"""The invitation behind a prospect's link, with only what the prospect may be shown."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from peerage.shared.domain.people import Member
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.identity import keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records import prospect_pool, prospects, queries
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.jobs import State
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx

_MOST_SUBJECTS = 60


@dataclass(frozen=True)
class Invitation:
    scope: Scope
    conference: str  # its name
    member: Member
    state: str
    due: datetime | None
    usual_load: int | None
    subjects: list[str]  # those that several members have; the papers' may be confidential
    upload: str  # the state of the job that reads their latest files, if there is one
    may_upload: bool

    @property
    def takes_files(self) -> bool:
        """Whether a new member may send files: once, or again if they could not be read."""
        return self.may_upload and self.upload in ("", State.FAILED, State.CANCELLED)


def owner(tx: Tx, secret: str) -> tuple[Scope, Row]:
    """Returns the conference and the prospect that a link is for, or raises NotFoundError."""
    if (row := prospects.behind_link(tx, secret)) is None:
        raise NotFoundError(
            "This link does not work. Check that you have all of it, or write to the chairs."
        )
    query = sa.select(schema.conferences.c.organisation_id).filter_by(id=row.conference_id)
    return Scope(tx.execute(query).scalar_one(), row.conference_id), row


def caller_of(scope: Scope, row: Row) -> Caller:
    """Returns who the holder of a link is, for jobs and the audit log. They have no rights."""
    name = f"prospect_{keys.digest(row.id)[:24]}"
    address = prospects.address_of(row.id, row.fields)
    return Caller(name, scope.organisation, scope.conference, email=address, organizer=False)


def find(tx: Tx, secret: str) -> Invitation:
    scope, row = owner(tx, secret)
    candidate = prospect_pool.one(tx, scope, row)
    member, committee = candidate.member, participants_of(tx, scope).committee
    matching = queries.settings(tx, scope, {}).matching
    loads = {"reviewer": matching.max_load, "area_chair": matching.area_chair_max_load}
    held = Counter(subject for each in committee.values() for subject in set(each.subjects))
    common = (subject for subject, count in held.most_common(_MOST_SUBJECTS) if count > 1)
    jobs = sa.select(schema.jobs.c.state).order_by(schema.jobs.c.id.desc()).limit(1)
    jobs = jobs.filter_by(conference_id=scope.conference, requested_by=caller_of(scope, row).id)
    name = sa.select(schema.conferences.c.name).filter_by(id=scope.conference)
    return Invitation(
        scope,
        tx.execute(name).scalar_one(),
        member,
        "accepted" if candidate.is_member else row.state,
        calendar_of(tx, scope).by_role.get(member.role),
        loads.get(member.role),
        sorted(common),
        tx.scalar(jobs) or "",
        may_upload=row.state == "accepted" and row.id in committee,
    )
