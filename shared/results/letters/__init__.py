"""Drafting letters, and telling whether a draft still says what is true."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import LettersRequest, MailingSummary
from peerage.shared.domain.ids import natural_key, new_id
from peerage.shared.domain.letter_templates import Template, one_line
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Fault
from peerage.shared.notices import LetterNotice, Notice
from peerage.shared.records import outbox, queries
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import freshness, runs
from peerage.shared.results.letters import to_authors, to_committee, to_prospects
from peerage.shared.results.letters.contents import KindOfLetter, Occasion, Told, digest, told_by
from peerage.shared.runtime import mail
from peerage.shared.runtime.jobs import specs
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

KINDS: Mapping[str, KindOfLetter] = {
    "invitation": to_prospects.INVITATION,
    "assignment": to_committee.ASSIGNMENT,
    "change": to_committee.CHANGE,
    "reminder": to_committee.REMINDER,
    "decision": to_authors.DECISION,
}


class Drafts(NamedTuple):
    rows: list[dict[str, Any]]  # for `outbox.add`
    summary: MailingSummary
    notices: list[Notice]


def draft(occasion: Occasion, only_to: Collection[str] | None = None) -> Drafts:
    """Writes a letter to each recipient who has not been told all of it yet."""
    tx, scope, request = occasion.tx, occasion.scope, occasion.request
    kind, settings = KINDS[request.kind], queries.settings(tx, scope, {}).letters
    require_fresh(occasion)
    earlier = [letter for letter in request.sent_before if letter.kind in kind.family]
    earlier += outbox.sent(tx, scope, kind.family)
    audience, write = kind.audience(occasion), kind.writer(occasion, earlier)
    told = told_by(earlier, audience)
    template = Template(request.kind, **dict(settings.templates.get(request.kind, {})))
    name = sa.select(schema.conferences.c.name).filter_by(id=scope.conference)
    conference = one_line(tx.execute(name).scalar_one())
    rows, roles, told_before, notices = [], Counter[str](), 0, list(audience.notices)
    caveats: dict[tuple[str, str], Notice] = {}  # by code and paper, as authors share a paper
    for address, recipient in sorted(audience.recipients.items()):
        known = told.get(address, Told())
        if only_to is not None and address not in only_to:
            continue
        if (news := write(recipient, known)) is None:
            told_before += bool(known.last_letter and (recipient.papers or recipient.details))
            continue
        if mail.deliverable(address) is None:
            notices.append(LetterNotice.ADDRESS_UNUSABLE(papers=news.facts, address=address))
            continue
        common = {"conference": conference, "platform_url": one_line(settings.platform_url)}
        try:
            subject, body = template.fill(common | {"name": one_line(recipient.name)} | news.values)
        except ValueError as error:
            fault = Fault(field="letters.templates", message=str(error))
            raise BadInputError("No letter was drafted.", [fault]) from None
        roles[recipient.role] += 1
        for own in (news.caveats, audience.caveats):
            caveats |= {(own[p].code, p): own[p] for p in news.facts if p in own}
        rows.append(
            {"id": new_id("ltr"), "kind": request.kind, "email": address, "name": recipient.name}
            | {"sender_name": conference, "reply_to": settings.reply_to}
            | {"subject": subject, "body": body, "link": recipient.link, "facts": news.facts}
            # Two drafts that follow the same letter share a key, so only one of them is sent.
            | {"basis": recipient.basis, "key": digest(kind.family, address, known.last_letter)}
        )
    in_order = [caveats[key] for key in sorted(caveats, key=lambda key: natural_key(key[1]))]
    summary = MailingSummary(
        kind=request.kind,
        only=request.only,
        letters=len(rows),
        recipients=roles,
        told_before=told_before,
    )
    return Drafts(rows, summary, notices + in_order)


def require_fresh(occasion: Occasion) -> None:
    if reason := KINDS[occasion.request.kind].staleness(occasion):
        raise BadInputError(f"{reason} No letter goes out until then.")


def occasion_of(tx: Tx, scope: Scope, blobs: Blobs, mailing: str) -> Occasion:
    """Returns what a mailing was drafted for, over today's records."""
    left_out = runs.by_id(tx, mailing).summary.left_out
    job = tx.execute(sa.select(*schema.jobs.c["kind", "request"]).filter_by(id=mailing)).one()
    is_scheduled = job.kind == Kind.REMINDERS
    request = LettersRequest(kind="reminder") if is_scheduled else specs.LETTERS.parse(job.request)
    return Occasion(tx, scope, blobs, request, frozenset(left_out))


@cached_until_changed(or_until=freshness.records_and_runs)
def bases_today(tx: Tx, scope: Scope, blobs: Blobs, mailing: str) -> dict[str, str] | None:
    """Returns, by address, the `basis` that a mailing's letter needs in order to be up to date.

    Returns None while nobody can know what is true, as when decisions are out of date.
    """
    occasion = occasion_of(tx, scope, blobs, mailing)
    try:
        audience = KINDS[occasion.request.kind].audience(occasion)
    except BadInputError:  # There is nothing to write from any more.
        return {}
    bases = {address: recipient.basis for address, recipient in audience.recipients.items()}
    return bases if audience.is_known else None
