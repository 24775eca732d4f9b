"""Stores prospects, their invitations and their answers.

Prospects have tables of their own, which no reader of the committee opens. So they get no seat,
are in no result, and make no run stale.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.resources import Changes
from peerage.shared.domain.archives import publication_key, text_key
from peerage.shared.domain.people import Member, addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import queries, versions
from peerage.shared.records.kinds import REVIEWERS
from peerage.shared.storage.database import Row, Tx, Values, in_lists, upsert
from peerage.shared.storage.schema import prospect_links, prospect_publications, prospects

VERSION = "recruiting.prospects"

_NEW: Values = {"fields": {}, "conflicts": {}, "source": "list", "reply": "", "is_imported": False}
_NOT_INVITED: Values = {"state": "listed", "invited_by": "", "site": "", "invited_at": None}


@dataclass
class ProspectBatch:
    """What one import or request says of prospects. Each dictionary is by a prospect's id."""

    fields: dict[str, Values] = field(default_factory=dict)  # only the given ones
    replies: dict[str, str] = field(default_factory=dict)  # the state that a file gives them
    archives: defaultdict[str, list[Values]] = field(default_factory=lambda: defaultdict(list))
    conflicts: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    is_import: bool = False
    replaces_list: bool = False
    replaces_conflicts: bool = False


def stored(tx: Tx, scope: Scope) -> dict[str, Row]:
    return {row.id: row for row in queries.in_order(tx, queries.pairs(scope, prospects))}


def as_member(name: str, fields: Values) -> Member:
    """Returns the member that a prospect would be, as a person of their own."""
    return Member(id=name, person_id=f"prospect {name}", **REVIEWERS.defaults | dict(fields))


def address_of(name: str, fields: Values) -> str:
    """Returns the address that a prospect's invitation goes to, or "" if they have none."""
    known = addresses_of(name, fields.get("email", ""), fields.get("aliases", ()))
    return next(iter(known), "").lower()


def save(tx: Tx, scope: Scope, batch: ProspectBatch) -> Changes:
    """Adds prospects, or changes their given fields. A sync keeps whoever has been asked."""
    if not (batch.fields or batch.archives or batch.conflicts or batch.replaces_list):
        return Changes()
    versions.lock_records(tx, scope)
    before = {name: row._asdict() for name, row in stored(tx, scope).items()}
    after = {name: dict(row) for name, row in before.items()}
    for name, given in batch.fields.items():
        row = after.setdefault(name, _new_row(scope, name) | {"is_imported": batch.is_import})
        row |= {"fields": row["fields"] | dict(given), "source": "list"}
        _follow_reply(row, batch.replies.get(name, row["reply"]))
    for name, row in after.items():
        kept = {} if batch.replaces_conflicts else row["conflicts"]
        row["conflicts"] = kept | batch.conflicts.get(name, {})
    absent = before.keys() - batch.fields.keys() if batch.replaces_list else ()
    gone = {name for name in absent if before[name]["is_imported"]}
    gone = {name for name in gone if before[name]["state"] == "listed"}
    changed = [name for name, row in after.items() if row != before.get(name)]
    upsert(tx, prospects, [after[name] for name in changed])
    delete(tx, scope, gone)
    edited = [name for name in changed if name in before]
    readdressed = [
        name
        for name in edited
        if address_of(name, before[name]["fields"]) != address_of(name, after[name]["fields"])
    ]
    end_links(tx, scope, readdressed)  # The first letter may have gone to a stranger.
    publications = [
        _publication_row(scope, name, given)
        for name in batch.archives.keys() & after.keys() - gone
        for given in batch.archives[name]
    ]
    known = sa.select(*prospect_publications.c["prospect", "key", "year", "authors"])
    known = known.filter_by(conference_id=scope.conference)
    have = {(row[0], row[1]): row[2:] for row in tx.execute(known)} if publications else {}
    new = {
        key: row
        for row in publications
        if have.get(key := (row["prospect"], row["key"])) != (row["year"], row["authors"])
    }
    upsert(tx, prospect_publications, list(new.values()))
    if changed or new:
        versions.advance(tx, scope, VERSION)
    return Changes(
        added=len(changed) - len(edited),
        changed=len(edited),
        unchanged=len(batch.fields.keys() - set(changed)),
        removed=len(gone),
    )


def delete(tx: Tx, scope: Scope, names: Collection[str]) -> None:
    for some in in_lists(names):
        ours = prospects.delete().filter_by(conference_id=scope.conference)
        tx.execute(ours.where(prospects.c.id.in_(some)))
        versions.advance(tx, scope, VERSION)


def add_drawn(tx: Tx, scope: Scope, drawn: Collection[tuple[Member, str]]) -> None:
    """Stores prospects who are not on the chair's list, each with their source."""
    rows = [
        _new_row(scope, member.id)
        | {"source": source, "fields": {n: getattr(member, n) for n in REVIEWERS.value_fields}}
        for member, source in drawn
    ]
    upsert(tx, prospects, rows)


def set_state(tx: Tx, scope: Scope, names: Collection[str], state: str, **more: object) -> None:
    values = _NOT_INVITED if state == "listed" else {"state": state, **more}
    for some in in_lists(names):
        ours = prospects.update().filter_by(conference_id=scope.conference)
        tx.execute(ours.where(prospects.c.id.in_(some)).values(values))
        versions.advance(tx, scope, VERSION)


def take_publications(tx: Tx, scope: Scope, name: str) -> list[dict[str, Any]]:
    """Removes a prospect's publications, and returns them as records of a member's archive."""
    own = prospect_publications.delete().filter_by(conference_id=scope.conference, prospect=name)
    columns = prospect_publications.c["title", "abstract", "year", "authors", "pdf"]
    return [
        {"reviewer": name} | {column: value for column, value in row._asdict().items() if value}
        for row in tx.execute(own.returning(*columns)).all()
    ]


def new_link(tx: Tx, conference: str, name: str) -> str | None:
    """Returns the secret of a further link for a prospect, if their invitation is still open."""
    query = sa.select(prospects.c.state).filter_by(conference_id=conference, id=name)
    if tx.scalar(query) != "invited":
        return None
    secret = keys.new_secret()
    row = {"digest": keys.digest(secret), "conference_id": conference, "prospect": name}
    tx.execute(prospect_links.insert().values(row))
    return secret


def behind_link(tx: Tx, secret: str) -> Row | None:
    query = prospects.select().join(prospect_links)
    return tx.execute(query.where(prospect_links.c.digest == keys.digest(secret))).first()


def end_links(tx: Tx, scope: Scope, names: Collection[str]) -> None:
    for some in in_lists(names):
        ours = prospect_links.delete().filter_by(conference_id=scope.conference)
        tx.execute(ours.where(prospect_links.c.prospect.in_(some)))


def _new_row(scope: Scope, name: str) -> dict[str, Any]:
    return {"conference_id": scope.conference, "id": name, **_NEW, **_NOT_INVITED}


def _follow_reply(row: dict[str, Any], reply: str) -> None:
    """Applies a file's reply if it has changed. A blank one undoes only what the file had said."""
    if reply != row["reply"]:
        is_the_files = row["state"] == (row["reply"] or "listed") and not row["invited_by"]
        if is_the_files or (reply in ("accepted", "declined") and row["state"] != "accepted"):
            row["state"] = reply or "listed"
        row["reply"] = reply


def _publication_row(scope: Scope, name: str, given: Values) -> dict[str, Any]:
    title, abstract = given.get("title", ""), given.get("abstract", "")
    return {
        "conference_id": scope.conference,
        "prospect": name,
        "key": publication_key(given),
        "document": text_key(title, abstract),
        "title": title,
        "abstract": abstract,
        "year": given.get("year"),
        "authors": given.get("authors") or [],
        "pdf": given.get("pdf"),
    }
