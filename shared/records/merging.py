"""Merging a batch with the stored rows. A field that the batch leaves out keeps its value.

`reconciliation.py` decides which imported values yield to edits by hand.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import sqlalchemy as sa

from peerage.shared.domain import answers
from peerage.shared.domain.archives import Archive, publication_key
from peerage.shared.domain.identity import Listing
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import FileNotice
from peerage.shared.numerics.columns import Column
from peerage.shared.records import pairs, queries, removals
from peerage.shared.records.batch import BLANK, RecordBatch
from peerage.shared.records.kinds import (
    ARCHIVES,
    DECLINES,
    EXPERTISE,
    META_REVIEWS,
    ON_THE_PLATFORM,
    OVERRIDES,
    PAIR_KINDS,
    PAPERS,
    PROPOSED,
    REVIEWERS,
    REVIEWS,
    Key,
    RecordKind,
)
from peerage.shared.records.pair_tables import Fields, PairRows
from peerage.shared.records.reconciliation import Reconciliation
from peerage.shared.records.row_changes import PairChanges, RowChanges, Rows, by_key
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, Values, now, rows_in


def rows(tx: Tx, merge: Reconciliation) -> RowChanges:
    """Merges the batch's records of one kind, other than publications."""
    if merge.kind is PAPERS:
        return _papers(tx, merge)
    if merge.kind is REVIEWERS:
        return _reviewers(tx, merge)
    if merge.kind is DECLINES and merge.batch.has_platform_seats:
        return of_pairs(tx, merge)
    if not merge.batch.records(merge.kind) and not merge.batch.replaces(merge.kind):
        return RowChanges(merge.kind.table, {}, {})
    return of_pairs(tx, merge) if merge.kind in PAIR_KINDS else _couples_or_overrides(tx, merge)


def preview(tx: Tx, batch: RecordBatch, kind: RecordKind) -> RowChanges:
    """Merges one kind of record without writing, so that the result can be validated."""
    return rows(tx, Reconciliation(tx, batch, kind))


def _papers(tx: Tx, merge: Reconciliation) -> RowChanges:
    batch = merge.batch
    given = _given(batch, PAPERS)
    _drop_text_of_pdfs(tx, batch.scope, given)
    for paper, digest in batch.pdfs.items():
        given.setdefault((paper,), {})["pdf"] = digest
    return _overlay(tx, merge, given, {"pdf": None})


def _reviewers(tx: Tx, merge: Reconciliation) -> RowChanges:
    """Merges the reviewers. New reviewers have no `person_id` yet."""
    batch = merge.batch
    given = _given(batch, REVIEWERS)
    for chair in batch.implied_area_chairs() & set(batch.reviewers.mentioned):
        given[chair,]["role"] = "area_chair"
    return _overlay(tx, merge, given, {"person_id": None, "is_distinct": False})


def archives(tx: Tx, batch: RecordBatch) -> RowChanges:
    """Merges publications into reviewers' archives. The reviewers must already be stored."""
    entries = batch.entries[ARCHIVES]
    rows = rows_in(tx, queries.committee(batch.scope), "id", {reviewer for reviewer, _ in entries})
    owners = {row.id: Listing.of(row._asdict()) for row in rows}
    origin_of = {n: o.own_origin if batch.is_own_archive else o.origin for n, o in owners.items()}
    given = defaultdict(list)
    for (reviewer, key), entry in entries.items():
        given[owners[reviewer].person].append((key, origin_of[reviewer], entry.values))
    stored = rows_in(tx, schema.publications.select(), "person_id", given)
    before = by_key(stored, ("person_id", "key"))
    pdfs = {row.get("pdf") for row in (*(e.values for e in entries.values()), *before.values())}
    texts = _texts_of_pdfs(tx, batch.scope, pdfs - {None})
    stored_of = defaultdict(list)
    for (person, _), row in before.items():
        stored_of[person].append(row)

    after: Rows = {}
    distinct = 0
    for person in sorted(given):
        archive = Archive(person, stored_of[person], texts)
        # A person with two entries on the committee may get one publication through both.
        values_of, origins_of = {}, defaultdict(list)
        for key, origin, values in given[person]:
            values_of[key] = values
            origins_of[key].append(origin)
        distinct += len(values_of)
        for key, values in sorted(values_of.items()):
            if not values.get("key"):
                row = archive.add(key, values)
            elif (person, key) in before:
                row = archive.edit(key, values)
            else:  # The key comes from another archive, so the publication is new here.
                row = archive.add(publication_key(values), values)
            row["origins"] = sorted({*row.get("origins", ()), *origins_of[key]})
            after[person, row["key"]] = row
    if merged := distinct - len(after):
        batch.report.tally(FileNotice.RECORDS_REPEATED(file=ARCHIVES.name, count=merged))
    return RowChanges(schema.publications, before, after)


def of_pairs(tx: Tx, merge: Reconciliation) -> PairChanges:
    """Merges a table of pairs. Rows that agree in what is given and stored are merged once."""
    batch, kind = merge.batch, merge.kind
    replaces = batch.replaces(kind)
    given = batch.pairs[kind].sorted()  # Inserting in index order is faster.
    is_whole = replaces or (kind is DECLINES and batch.has_platform_seats)
    before = pairs.stored(tx, batch.scope, kind, None if is_whole else given.papers.distinct)
    if is_whole and batch.hidden:
        before = before.take(~before.papers.where(batch.hidden.__contains__))
    stored_at = before.rows_of(given)

    stored_codes = np.append(before.others.codes + 1, 0)[stored_at]
    cases = stored_codes * np.int64(len(given.others.distinct)) + given.others.codes
    edited = given.rows_of(PairRows.of(merge.edited))
    cases[edited[edited >= 0]] = edited[edited >= 0] - len(given)  # Each is a case of its own.
    _, examples, case_of = np.unique(cases, return_index=True, return_inverse=True)
    merged, differs = [], []
    for row, at in zip(examples.tolist(), stored_at[examples].tolist(), strict=True):
        key, stored = (given.papers[row], given.reviewers[row]), None
        if at >= 0:
            stored = before.others[at]
        merged.append(fields := _merged(merge, key, given.others[row], stored))
        differs.append(stored is not None and fields != stored)

    after = PairRows(given.papers, given.reviewers, Column(merged, case_of))
    if not (is_written := after.others.where(bool)).all():
        after = after.take(is_written)
    absent = _absent(tx, batch, kind, before, after)
    return PairChanges(
        kind.table,
        before,
        after=after,
        removed=merge.removable(absent),
        is_new=(stored_at < 0)[is_written],
        differs=np.array(differs, bool)[case_of][is_written],
    )


def _couples_or_overrides(tx: Tx, merge: Reconciliation) -> RowChanges:
    batch, kind = merge.batch, merge.kind
    entries = batch.entries[kind]
    if replaces := batch.replaces(kind):
        before = _all_but_hidden(tx, batch, kind)
    else:
        before = _stored(
            tx, kind.table, kind.key, entries, {"conference_id": batch.scope.conference}
        )
    after: Rows = {}
    for key in sorted(entries):
        given, stored = kind.defaults | entries[key].values, before.get(key)
        if row := _merged(merge, key, given, stored):
            if kind is OVERRIDES and row is not stored:
                row["created_at"] = given.get("created_at") or tx.scalar(sa.select(now()))
            after[key] = row | dict(zip(kind.key, key, strict=True))
    absent = before.keys() - after.keys() if replaces else set()
    return RowChanges(kind.table, before, after, merge.removable(absent))


def _merged(merge: Reconciliation, key: Key, given: Values, stored: Fields | None) -> Fields:
    """Returns a record's fields after the merge, or none if the record stays deleted."""
    batch, kind = merge.batch, merge.kind
    if (given := dict(given)).pop("is_snapshot", False) and stored:
        form = answers.form_of(stored, batch.form)
        told = stored | {"earlier": answers.first_answers(given, form) | stored["earlier"]}
        return answers.with_history(stored, told, form)
    if (values := merge.values(key, given, stored)) is None:
        return {}
    if stored is None:
        row = {**kind.defaults, "conference_id": batch.scope.conference, **values}
    else:
        row = _changed(batch, kind, stored, given, values)
    if kind is EXPERTISE and "in_console" not in values:
        # A rating that comes back as it was downloaded is still on the console's scale.
        was = stored or {}
        row["in_console"] = was.get("expertise") == row["expertise"] and was["in_console"]
    return row


def _absent(
    tx: Tx, batch: RecordBatch, kind: RecordKind, before: PairRows, after: PairRows
) -> set[Key]:
    """Returns the stored pairs that the batch takes away by not listing them."""
    if kind is DECLINES and batch.has_platform_seats and not batch.replaces(kind):
        told = (key for key, row in before.items() if row["reason"].startswith(ON_THE_PLATFORM))
        return {key for key in told if key in batch.pairs[PROPOSED] and key not in after}
    if not batch.replaces(kind) and not (kind is PROPOSED and batch.is_import):
        return set()
    absent = set(before.take(after.rows_of(before) < 0))
    if absent and not batch.replaces(kind):  # Only the panels that the import lists are replaced.
        role_of = {row.id: row.role for row in tx.execute(queries.committee(batch.scope))}
        panels = {(paper, role_of.get(reviewer)) for paper, reviewer in after}
        return {key for key in absent if (key[0], role_of[key[1]]) in panels}
    if absent and kind in (REVIEWS, META_REVIEWS):
        return _reviews_to_remove(tx, batch, absent)
    return absent


def _changed(
    batch: RecordBatch, kind: RecordKind, stored: dict[str, Any], given: Values, values: Values
) -> dict[str, Any]:
    """Returns a stored row, updated with `values`: the part of `given` that may be written."""
    if kind is OVERRIDES:  # A decision, its tier and its note change only together.
        is_news = any(stored[name] != values[name] for name in kind.value_fields if name in values)
        return {**stored, **given} if is_news else stored
    if kind is not REVIEWS:
        return {**stored, **values}
    if not batch.is_import:  # By hand, another answer is a correction and not a change of mind.
        return answers.merged(stored, values, batch.form)
    filled = {name: value for name, value in values.items() if value not in BLANK}
    review = answers.merged(stored, filled, batch.form)  # An empty cell erases nothing.
    return answers.with_history(stored, review, answers.form_of(review, batch.form))


def _reviews_to_remove(tx: Tx, batch: RecordBatch, absent: set[Key]) -> set[Key]:
    """Returns the absent reviews to delete: none, unless the batch has `replace`.

    A review is never deleted just because a sync no longer lists its paper or its reviewer.
    """
    if not batch.replace:
        return set()
    papers, writers = (removals.unlisted(tx, batch, each) for each in (PAPERS, REVIEWERS))
    return {key for key in absent if key[0] not in papers and key[1] not in writers}


def signals(tx: Tx, batch: RecordBatch) -> RowChanges:
    conference = {"conference_id": batch.scope.conference}
    after: Rows = {
        (name,): conference | {"name": name, "matrix": blob} for name, blob in batch.signals.items()
    }
    return RowChanges(
        schema.signals, _stored(tx, schema.signals, ("name",), after, conference), after
    )


def _all_but_hidden(tx: Tx, batch: RecordBatch, kind: RecordKind) -> Rows:
    rows = by_key(tx.execute(queries.pairs(batch.scope, kind.table)), kind.key)
    return {key: row for key, row in rows.items() if row.get("paper") not in batch.hidden}


def _given(batch: RecordBatch, kind: RecordKind) -> Rows:
    """Returns the given fields of each paper or reviewer. An id that is only mentioned has none."""
    ids = batch.resolver(kind)
    mentioned: Rows = {(name,): {} for name in ids.mentioned}
    return mentioned | {
        key: entry.values | {"declared": ids.closed} for key, entry in batch.entries[kind].items()
    }


def _drop_text_of_pdfs(tx: Tx, scope: Scope, given: Rows) -> None:
    """Drops a title or abstract that was read from the PDF, when a reply is posted back as it is.

    Otherwise it would be stored as the paper's own text, and stay when the PDF is replaced. Only a
    reply has `pages`, which is how a posted-back reply is recognised.
    """
    posted_back = {paper for (paper,), values in given.items() if values.get("pages") is not None}
    for shown in rows_in(tx, queries.papers(scope), "id", posted_back):
        for field in ("title", "abstract"):
            if given[shown.id,].get(field) == getattr(shown, field):
                del given[shown.id,][field]


def _overlay(
    tx: Tx, merge: Reconciliation, given: Rows, more_defaults: Mapping[str, Any]
) -> RowChanges:
    kind, conference = merge.kind, {"conference_id": merge.batch.scope.conference}
    blank = {**kind.defaults, **more_defaults, **conference, "declared": False}
    before = _stored(tx, kind.table, ("id",), given, conference)
    after: Rows = {}
    for key, own in given.items():
        if (values := merge.values(key, own, before.get(key))) is not None:
            stored_fields = {field: value for field, value in values.items() if field in blank}
            after[key] = before.get(key, blank) | stored_fields | {"id": key[0]}
    return RowChanges(kind.table, before, after)


def _stored(
    tx: Tx, table: sa.Table, columns: Key, keys: Collection[Key], where: Mapping[str, str]
) -> Rows:
    """Loads the rows that share their first key column with any of `keys`."""
    rows = rows_in(tx, table.select().filter_by(**where), columns[0], {key[0] for key in keys})
    return by_key(rows, columns)


def _texts_of_pdfs(tx: Tx, scope: Scope, digests: set[Any]) -> dict[str, tuple[str, str]]:
    query = sa.select(*schema.extractions.c["pdf", "title", "abstract"])
    rows = rows_in(tx, query.filter_by(organisation_id=scope.organisation), "pdf", digests)
    return {pdf: (title, abstract) for pdf, title, abstract in rows}
