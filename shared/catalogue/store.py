"""Writes a draft: adds what is new, updates what differs, and leaves the rest alone."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared import schema
from peerage.shared.api.resources import Changes
from peerage.shared.catalogue import people, versions
from peerage.shared.catalogue.archives import Archive
from peerage.shared.catalogue.draft import Draft, Key
from peerage.shared.catalogue.kinds import (
    ARCHIVES,
    OVERRIDES,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    RecordKind,
    defaults,
)
from peerage.shared.catalogue.roster import Roster
from peerage.shared.database import Tx, among, insert_many, now, upsert
from peerage.shared.errors import BadInputError, shown
from peerage.shared.scope import Scope

_MOST_DETAILS = 100
_DERIVED = ("document", "coauthors", "person_id", "declared", "created_at")

Rows = dict[Key, dict[str, Any]]


def save(tx: Tx, draft: Draft) -> dict[str, Changes]:
    """Raises BadInputError, before it writes anything, if the draft has faults."""
    draft.findings.raise_faults()
    versions.lock_records(tx, draft.scope)
    changes = {
        PAPERS.name: _save_papers(tx, draft),
        REVIEWERS.name: _save_reviewers(tx, draft),
        ARCHIVES.name: _save_archives(tx, draft),
        **{kind.name: _save_pairs(tx, draft, kind) for kind in PAIR_KINDS},
        OVERRIDES.name: _save_overrides(tx, draft),
    }
    written = (name for name, c in changes.items() if c.added or c.changed or c.removed)
    versions.advance(tx, draft.scope, *written)
    return {name: change for name, change in changes.items() if change != Changes()}


def _save_papers(tx: Tx, draft: Draft) -> Changes:
    given = _given(draft, PAPERS, draft.papers)
    for paper, digest in draft.pdfs.items():
        given.setdefault((paper,), {})["pdf"] = digest
    before, after = _overlay(tx, draft.scope, PAPERS, given, {"pdf": None})
    return _write(tx, schema.papers, before, after)


def _save_reviewers(tx: Tx, draft: Draft) -> Changes:
    given = _given(draft, REVIEWERS, draft.reviewers)
    for chair in draft.implied_area_chairs() & set(draft.reviewers.mentioned):
        given[chair,]["role"] = "area_chair"
    before, after = _overlay(tx, draft.scope, REVIEWERS, given, {"person_id": None})
    people.recognise(tx, draft.scope, after.values())
    return _write(tx, schema.reviewers, before, after)


def _save_archives(tx: Tx, draft: Draft) -> Changes:
    if not draft.entries[ARCHIVES]:
        return Changes()
    if not draft.may_change_archives:
        raise BadInputError(
            "Archives belong to the whole organisation, so a key that is limited to one "
            "conference cannot change them; nothing was changed."
        )
    query = sa.select(schema.reviewers.c.id, schema.reviewers.c.person_id)
    query = query.filter_by(conference_id=draft.scope.conference)
    owners = {reviewer for reviewer, _ in draft.entries[ARCHIVES]}
    person = {row.id: row.person_id for row in among(tx, query, "id", owners)}
    given = {
        (person[reviewer], key): e.values for (reviewer, key), e in draft.entries[ARCHIVES].items()
    }
    before = _stored(tx, schema.publications, ("person_id", "key"), given, {})
    texts = _pdf_texts(
        tx, draft.scope, {row.get("pdf") for row in (*given.values(), *before.values())}
    )
    stored = defaultdict(list)
    for (owner, _), row in before.items():
        stored[owner].append(row)
    archives = {
        owner: Archive(owner, stored[owner], texts) for owner in {owner for owner, _ in given}
    }
    after: Rows = {}
    for owner, key in sorted(given):
        row = archives[owner].add(key, given[owner, key])
        after[owner, row["key"]] = row
    if merged := len(given) - len(after):
        draft.findings.tally(ARCHIVES.name, "duplicates merged", merged)
    return _write(tx, schema.publications, before, after)


def _pdf_texts(tx: Tx, scope: Scope, digests: set[Any]) -> dict[str, tuple[str, str]]:
    columns = schema.extractions.c
    query = sa.select(columns.pdf, columns.title, columns.abstract).filter_by(
        organisation_id=scope.organisation
    )
    rows = among(tx, query, "pdf", digests - {None})
    return {pdf: (title, abstract) for pdf, title, abstract in rows}


def _save_pairs(tx: Tx, draft: Draft, kind: RecordKind) -> Changes:
    conference = {"conference_id": draft.scope.conference}
    blank, entries = defaults(kind.model) | conference, draft.entries[kind]
    after: Rows = {
        key: {**blank, **entries[key].values, "paper": key[0], "reviewer": key[1]}
        for key in sorted(entries)  # An index takes rows faster in its own order.
    }
    if not (draft.replace and after):
        before = _stored(tx, kind.table, ("paper", "reviewer"), after, conference)
        return _write(tx, kind.table, before, after)
    rows = tx.execute(kind.table.select().filter_by(**conference)).mappings()
    before = {(row["paper"], row["reviewer"]): dict(row) for row in rows}
    gone = [{"p": paper, "r": reviewer} for paper, reviewer in before.keys() - after.keys()]
    if gone:
        match: dict[str, Any] = {"paper": sa.bindparam("p"), "reviewer": sa.bindparam("r")}
        tx.execute(kind.table.delete().filter_by(**conference, **match), gone)
    return _write(tx, kind.table, before, after).model_copy(update={"removed": len(gone)})


def _save_overrides(tx: Tx, draft: Draft) -> Changes:
    """One that is given again keeps its time."""
    conference = {"conference_id": draft.scope.conference}
    before = _stored(tx, schema.overrides, ("paper",), draft.entries[OVERRIDES], conference)
    after: Rows = {}
    for key, entry in draft.entries[OVERRIDES].items():
        row = entry.values | conference | {"paper": key[0]}
        same = key in before and row.items() <= before[key].items()
        after[key] = before[key] if same else row | {"created_at": tx.scalar(sa.select(now()))}
    return _write(tx, schema.overrides, before, after)


def _given(draft: Draft, kind: RecordKind, roster: Roster) -> Rows:
    given: Rows = {(name,): {} for name in roster.mentioned}
    return given | {
        key: e.values | {"declared": roster.closed} for key, e in draft.entries[kind].items()
    }


def _overlay(
    tx: Tx, scope: Scope, kind: RecordKind, given: Rows, more_defaults: Mapping[str, Any]
) -> tuple[Rows, Rows]:
    """The rows as they are and as they will be. A field that was not given keeps its value."""
    conference = {"conference_id": scope.conference}
    blank = {**defaults(kind.model), **more_defaults, **conference, "declared": False}
    before = _stored(tx, kind.table, ("id",), given, conference)
    return before, {
        key: before.get(key, blank) | row | {"id": key[0]} for key, row in given.items()
    }


def _stored(
    tx: Tx, table: sa.Table, columns: Key, keys: Collection[Key], where: Mapping[str, str]
) -> Rows:
    """The rows that share their first key column with any of `keys`."""
    rows = among(tx, table.select().filter_by(**where), columns[0], {key[0] for key in keys})
    found = (dict(zip(row._fields, row, strict=True)) for row in rows)
    return {tuple(row[column] for column in columns): row for row in found}


def _write(tx: Tx, table: sa.Table, before: Rows, after: Rows) -> Changes:
    added = [row for key, row in after.items() if key not in before]
    changed = sorted(key for key, row in before.items() if after.get(key, row) != row)
    insert_many(tx, table, added)
    upsert(tx, table, [after[key] for key in changed])
    return Changes(
        added=len(added),
        changed=len(changed),
        unchanged=len(after) - len(added) - len(changed),
        details=[_difference(key, before[key], after[key]) for key in changed[:_MOST_DETAILS]],
    )


def _difference(key: Key, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    fields = [field for field in after if before[field] != after[field] and field not in _DERIVED]
    name = shown(after["title"]) if "person_id" in after and "title" in after else ", ".join(key)
    return f"{name}: {', '.join(fields)}"
