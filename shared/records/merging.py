"""Laying a batch over the stored rows. A field that the batch does not name keeps its value."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared.domain import answers
from peerage.shared.domain.archives import Archive, publication_key
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.identity import Listing
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.batch import Key, RecordBatch
from peerage.shared.records.kinds import (
    APART,
    ARCHIVES,
    EXPERTISE,
    OVERRIDES,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    RecordKind,
)
from peerage.shared.records.row_changes import RowChanges, Rows
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, now, rows_in


def papers(tx: Tx, batch: RecordBatch) -> RowChanges:
    given = _given(batch, PAPERS, batch.papers)
    _drop_text_of_pdfs(tx, batch.scope, given)
    for paper, digest in batch.pdfs.items():
        given.setdefault((paper,), {})["pdf"] = digest
    return _overlay(tx, batch, PAPERS, given, {"pdf": None})


def reviewers(tx: Tx, batch: RecordBatch) -> RowChanges:
    """Merges the reviewers. Those who are new have no `person_id` yet."""
    given = _given(batch, REVIEWERS, batch.reviewers)
    for chair in batch.implied_area_chairs() & set(batch.reviewers.mentioned):
        given[chair,]["role"] = "area_chair"
    return _overlay(tx, batch, REVIEWERS, given, {"person_id": None, "is_distinct": False})


def archives(tx: Tx, batch: RecordBatch) -> RowChanges:
    """Merges publications into the archives of reviewers who are stored by now."""
    entries = batch.entries[ARCHIVES]
    rows = rows_in(tx, queries.committee(batch.scope), "id", {reviewer for reviewer, _ in entries})
    owners = {row.id: Listing.of(row._asdict()) for row in rows}
    origin_of = {n: o.own_origin if batch.is_own_archive else o.origin for n, o in owners.items()}
    given: Rows = {}
    origins = defaultdict(list)
    for (reviewer, key), entry in entries.items():
        place = owners[reviewer].person, key
        given[place] = entry.values
        origins[place].append(origin_of[reviewer])
    before = _stored(tx, schema.publications, ("person_id", "key"), given, {})
    pdfs = {row.get("pdf") for row in (*given.values(), *before.values())}
    texts = _texts_of_pdfs(tx, batch.scope, pdfs - {None})

    stored = defaultdict(list)
    for (person, _), row in before.items():
        stored[person].append(row)
    archive_of = {o.person: Archive(o.person, stored[o.person], texts) for o in owners.values()}
    after: Rows = {}
    for person, key in sorted(given):
        values = given[person, key]
        if not values.get("key"):
            row = archive_of[person].add(key, values)
        elif (person, key) in before:
            row = archive_of[person].edit(key, values)
        else:  # It was read from another archive, and is new to this one.
            row = archive_of[person].add(publication_key(values), values)
        row["origins"] = sorted({*row.get("origins", ()), *origins[person, key]})
        after[person, row["key"]] = row
    if merged := len(given) - len(after):
        batch.report.tally(ARCHIVES.name, "duplicates merged", merged)
    return RowChanges(schema.publications, before, after)


def pairs(tx: Tx, batch: RecordBatch, kind: RecordKind) -> RowChanges:
    """Merges one kind of pair. A batch that replaces them keeps nothing of the stored ones."""
    conference, entries = {"conference_id": batch.scope.conference}, batch.entries[kind]
    if replaces := batch.replaces(kind):
        before = _all_but_hidden(tx, batch, kind, ("paper", "reviewer"))
    else:
        before = _stored(tx, kind.table, ("paper", "reviewer"), entries, conference)

    blank = kind.defaults | conference
    after: Rows = {}
    for key in sorted(entries):  # An index takes rows faster in its own order.
        values = entries[key].values
        if replaces or key not in before:
            after[key] = {**blank, **values, "paper": key[0], "reviewer": key[1]}
        elif kind is REVIEWS:
            after[key] = answers.merged(before[key], values, batch.form)
        else:
            after[key] = before[key] | values
        if kind is EXPERTISE and "in_console" not in values:
            # A rating that comes back as it was downloaded is still on the console's scale.
            is_same = key in before and before[key]["expertise"] == values["expertise"]
            after[key]["in_console"] = is_same and before[key]["in_console"]
    return RowChanges(kind.table, before, after, before.keys() - after.keys() if replaces else ())


def apart(tx: Tx, batch: RecordBatch) -> RowChanges:
    conference = {"conference_id": batch.scope.conference}
    after: Rows = {k: conference | {"first": k[0], "second": k[1]} for k in batch.entries[APART]}
    if not batch.replaces(APART):
        before = _stored(tx, schema.apart, ("first", "second"), after, conference)
        return RowChanges(schema.apart, before, after)
    before = _all_but_hidden(tx, batch, APART, ("first", "second"))
    return RowChanges(schema.apart, before, after, before.keys() - after.keys())


def overrides(tx: Tx, batch: RecordBatch) -> RowChanges:
    """Merges the overrides. One that is given again as it was keeps its time."""
    conference = {"conference_id": batch.scope.conference}
    if batch.replaces(OVERRIDES):
        before = _all_but_hidden(tx, batch, OVERRIDES, ("paper",))
    else:
        before = _stored(tx, schema.overrides, ("paper",), batch.entries[OVERRIDES], conference)
    after: Rows = {}
    for key, entry in batch.entries[OVERRIDES].items():
        row = {"tier": None} | entry.values | conference | {"paper": key[0]}
        is_same = key in before and row.items() <= before[key].items()
        after[key] = before[key] if is_same else {"created_at": tx.scalar(sa.select(now()))} | row
    return RowChanges(schema.overrides, before, after, before.keys() - after.keys())


def signals(tx: Tx, batch: RecordBatch) -> RowChanges:
    conference = {"conference_id": batch.scope.conference}
    after: Rows = {
        (name,): conference | {"name": name, "matrix": blob} for name, blob in batch.signals.items()
    }
    return RowChanges(
        schema.signals, _stored(tx, schema.signals, ("name",), after, conference), after
    )


def _all_but_hidden(tx: Tx, batch: RecordBatch, kind: RecordKind, key: Key) -> Rows:
    rows = tx.execute(queries.pairs(batch.scope, kind.table)).mappings()
    return {
        tuple(row[column] for column in key): dict(row)
        for row in rows
        if row.get("paper") not in batch.hidden
    }


def _given(batch: RecordBatch, kind: RecordKind, ids: IdResolver) -> Rows:
    """Returns the fields of each paper or reviewer in the batch: none, if it is only mentioned."""
    mentioned: Rows = {(name,): {} for name in ids.mentioned}
    return mentioned | {
        key: entry.values | {"declared": ids.closed} for key, entry in batch.entries[kind].items()
    }


def _drop_text_of_pdfs(tx: Tx, scope: Scope, given: Rows) -> None:
    """Keeps a reply that is posted back from fixing, as the paper's own, the text of its PDF.

    That text would otherwise stay when the PDF is replaced. Only a reply has `pages`.
    """
    posted_back = {paper for (paper,), values in given.items() if values.get("pages") is not None}
    for shown in rows_in(tx, queries.papers(scope), "id", posted_back):
        for field in ("title", "abstract"):
            if given[shown.id,].get(field) == getattr(shown, field):
                del given[shown.id,][field]


def _overlay(
    tx: Tx, batch: RecordBatch, kind: RecordKind, given: Rows, more_defaults: Mapping[str, Any]
) -> RowChanges:
    """In a sync, a record that its table lists keeps only what no table has, such as its PDF."""
    conference = {"conference_id": batch.scope.conference}
    blank = {**kind.defaults, **more_defaults, **conference, "declared": False}
    before = _stored(tx, kind.table, ("id",), given, conference)
    replaced = batch.entries[kind] if batch.replaces(kind) else ()
    after: Rows = {}
    for key, values in given.items():
        stored_fields = {field: value for field, value in values.items() if field in blank}
        reset = kind.defaults if key in replaced else {}
        after[key] = before.get(key, blank) | reset | stored_fields | {"id": key[0]}
    return RowChanges(kind.table, before, after)


def _stored(
    tx: Tx, table: sa.Table, columns: Key, keys: Collection[Key], where: Mapping[str, str]
) -> Rows:
    """Loads the rows that share their first key column with any of `keys`."""
    if not keys:
        return {}
    rows = rows_in(tx, table.select().filter_by(**where), columns[0], {key[0] for key in keys})
    mappings = (dict(zip(row._fields, row, strict=True)) for row in rows)
    return {tuple(row[column] for column in columns): row for row in mappings}


def _texts_of_pdfs(tx: Tx, scope: Scope, digests: set[Any]) -> dict[str, tuple[str, str]]:
    query = sa.select(*schema.extractions.c["pdf", "title", "abstract"])
    rows = rows_in(tx, query.filter_by(organisation_id=scope.organisation), "pdf", digests)
    return {pdf: (title, abstract) for pdf, title, abstract in rows}
