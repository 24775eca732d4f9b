"""A batch of incoming records, with their ids resolved and their duplicates merged."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import sqlalchemy as sa

from peerage.shared.api.questions import Same
from peerage.shared.api.settings import layered
from peerage.shared.domain import answers
from peerage.shared.domain.affinity import MOST_PAIRS
from peerage.shared.domain.archives import across_copies, publication_key
from peerage.shared.domain.conflicts.evidence import Question
from peerage.shared.domain.forms import IJCNN
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.names import fold
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.statuses import ACTIVE, TAKING_PART, PaperStatus, meaning_of
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.notices import FileNotice
from peerage.shared.numerics.columns import Column
from peerage.shared.records import entry_checks, pairs, prospects, provenance, queries, registries
from peerage.shared.records.differences import Difference
from peerage.shared.records.kinds import (
    APART,
    ARCHIVES,
    CONFLICTS,
    META_REVIEWS,
    OVERRIDES,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    Entry,
    Key,
    RecordKind,
)
from peerage.shared.records.pair_tables import PairEntries
from peerage.shared.records.registries import Registry
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, Values, rows_in

BLANK: tuple[object, ...] = (None, "", [], {})

_NO_PAIRS = PairEntries.of(())


class RecordBatch:
    """One change to a conference, which `writer.save` applies completely or not at all.

    Add papers and reviewers first, as the other records refer to them. Faults go to `report`. By
    default a batch is an edit by hand, which later imports respect. The options change that:

    - `is_import`: the records come from files, and are reconciled with earlier edits.
    - `replace`: each non-empty table of pairs replaces the stored pairs of its kind.
    - `sync`: every table, and the settings file, replaces what is stored.
    - `is_own_archive`: the publications were uploaded by their owner.
    """

    def __init__(
        self,
        tx: Tx,
        scope: Scope,
        report: ValidationReport,
        *,
        only: Collection[Values] | None = None,
        is_import: bool = False,
        is_own_archive: bool = False,
        replace: bool = False,
        sync: bool = False,
        most_pairs: int = MOST_PAIRS,
    ) -> None:
        """Loads the conference's ids: all, or just the ids in the records listed in `only`."""
        papers = _stored(tx, scope, schema.papers.c["id", "declared", "status"], "paper", only)
        of_reviewers = schema.reviewers.c["id", "declared", "role"]
        reviewers = _stored(tx, scope, of_reviewers, "reviewer", only)
        self.scope = scope
        self.report = report
        self.is_import = is_import
        self.replace = replace
        self.sync = sync
        self.tables: set[RecordKind] = set()  # the kinds for which the batch has a complete table
        self.most_pairs = most_pairs  # the size limit of an uploaded score matrix
        self.has_settings = False  # whether the upload includes a settings file
        self.has_platform_seats = False  # whether the `proposed` pairs come from a platform
        # If this is a list, the writer logs each change in it; additions only if `lists_additions`.
        self.differences: list[Difference] | None = None
        self.lists_additions = False
        self.is_own_archive = is_own_archive
        self.papers = IdResolver("paper", ((row.id, row.declared) for row in papers), report)
        self.reviewers = IdResolver(
            "reviewer", ((row.id, row.declared) for row in reviewers), report
        )
        self.stored_roles: dict[str, str] = {row.id: row.role for row in reviewers}
        self.entries: dict[RecordKind, dict[Key, Entry]] = defaultdict(dict)  # all but pairs
        self.pairs = dict.fromkeys(PAIR_KINDS, _NO_PAIRS)
        self.prospects = prospects.ProspectBatch(is_import=is_import)
        known = prospects.stored(tx, scope).values() if is_import and only is None else ()
        self.stored_prospects: dict[str, Values] = {row.id: row.fields for row in known}
        self.hidden: Collection[str] = ()  # hidden from the caller; `replace` keeps their pairs
        self.pdfs: dict[str, str] = {}  # blobs, by paper
        self.signals: dict[str, str] = {}  # the blobs of uploaded scores, by name
        self.answers: dict[Question, bool | None] | None = None  # None without a same.csv
        self._answered: dict[object, Question] = {}  # by subject
        self.registry: Registry | None = None  # a new registry of institutions
        self.registry_digest = registries.digest_of(tx, scope) if is_import else None
        self.name: str | None = None  # the conference's new name
        self.settings: dict[str, Any] = {}  # the settings to change, by section
        self.form = queries.settings(tx, scope, {}).decisions.form
        self._stored_settings = queries.stored_settings(tx, scope)
        self._status: dict[str, str] = {paper.id: paper.status for paper in papers}
        self._unknown_statuses: set[str] = set()
        self._edited_settings = provenance.load(tx, scope, provenance.SETTINGS) if is_import else {}
        self._kept_by_sync = {k: self.in_use(tx, k) for k in (PAPERS, REVIEWERS)} if sync else {}

    def resolver(self, kind: RecordKind) -> IdResolver:
        """Returns the resolver of ids for PAPERS or for REVIEWERS."""
        return self.papers if kind is PAPERS else self.reviewers

    def records(self, kind: RecordKind) -> Mapping[Key, Entry]:
        return self.pairs[kind] if kind in self.pairs else self.entries[kind]

    def in_use(self, tx: Tx, kind: RecordKind) -> set[str]:
        """Returns the stored papers, or members, that a review or an edit refers to."""
        [noun] = kind.key_nouns
        reviewed = {pair[kind is REVIEWERS] for pair in pairs.reviewed(tx, self.scope)}
        edited = provenance.mentioned_ids(tx, self.scope, (kind, *PAIR_KINDS, APART, OVERRIDES))
        known = self.resolver(kind).ids
        return reviewed | ({name for what, name in edited if what == noun} & known)

    def add_answer(self, place: Place, answer: Same) -> None:
        """Adds an answer about conflicts. Two rows that contradict each other are a fault."""
        self.answers = self.answers or {}
        question = self._answered.setdefault(answer.question.subject, answer.question)
        given = {self.answers.get(question), answer.same} - {None}
        if len(given) > 1:
            self.report.fault(place, "same", "an earlier row gives the opposite answer")
        self.answers[question] = given.pop() if given else None

    def begin_table(self, kind: RecordKind) -> None:
        """Announces a complete table of one kind of record, which may be empty.

        In a sync, a paper or a reviewer that the table lacks is unknown from then on, unless a
        review or an edit refers to it.
        """
        if kind in self._kept_by_sync and kind not in self.tables:
            self.resolver(kind).keep_only(self._kept_by_sync[kind])
            if kind is PAPERS:
                self._status = {}
        self.tables.add(kind)

    def replaces(self, kind: RecordKind) -> bool:
        """Returns whether stored records of this kind are removed when the batch lacks them."""
        if self.sync:
            return kind in self.tables
        is_listed = kind in self.tables and bool(self.records(kind))
        return self.replace and kind in (*PAIR_KINDS, APART) and is_listed

    def settings_over(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the settings that the conference will have once the batch is saved.

        In a sync, the settings file replaces all stored settings. A setting that was edited by hand
        stays until its value in the file changes.
        """
        merged = layered({} if self.sync and self.has_settings else stored, self.settings)
        for (section, name), trace in self._edited_settings.items():
            given = self.settings.get(section, {})
            if name not in given or provenance.digest(given[name]) == trace.imported["value"]:
                merged.get(section, {}).pop(name, None)
                if name in stored.get(section, {}):
                    merged.setdefault(section, {})[name] = stored[section][name]
        return merged

    def chosen(self, section: str) -> dict[str, Any]:
        """Returns one section's explicitly set values, as they will be once the batch is saved."""
        return dict(self.settings_over(self._stored_settings).get(section, {}))

    def add(self, kind: RecordKind, entries: Iterable[Entry], *, may_repeat: bool = False) -> None:
        """Adds entries, resolving their paper and reviewer ids and merging duplicates.

        A record that the batch already has causes a notice, unless `may_repeat` is set.
        """
        if kind in self.pairs:
            self.add_pairs(kind, PairEntries.of(entries), may_repeat=may_repeat)
            return
        key: Key | None
        known = self.entries[kind]
        for entry in entries:
            if kind is PAPERS or kind is REVIEWERS:
                entry_checks.check_addresses(entry, self.report)
                entry_checks.check_names(entry, self.report)
                key = self._declare(kind, entry)
            elif kind is ARCHIVES:
                key = self._link_publication(entry)
            elif kind is APART:
                key = self._link_couple(entry)
            else:
                paper = self.papers.resolve(entry.values["paper"], entry.place, "paper")
                key = None if paper is None else (paper,)
            if key is not None and (first := known.setdefault(key, entry)) is not entry:
                self._merge(kind, first, entry, may_repeat)

    def add_pairs(self, kind: RecordKind, given: PairEntries, *, may_repeat: bool = False) -> None:
        """Does the same as `add`, for pairs that are in columns already."""
        if not given:
            return
        table = PairEntries.joined([self.pairs[kind], self._link_pairs(kind, given)])
        first_of: dict[Key, tuple[int, Entry]] = {}
        is_first = np.ones(len(table), bool)
        for row in table.repeated_rows().tolist():
            entry = Entry(table.place(row), dict(table.others[row]))
            _, first = first_of.setdefault((table.papers[row], table.reviewers[row]), (row, entry))
            if first is not entry:
                self._merge(kind, first, entry, may_repeat)
                is_first[row] = False
        if first_of:
            merged = {row: entry.values for row, entry in first_of.values()}
            table = replace(table, others=table.others.with_rows(merged)).take(is_first)
        self.pairs[kind] = table

    def describe(self, kind: RecordKind, entry: Entry) -> None:
        """Fills in fields of a paper or a reviewer, without declaring a complete list of them."""
        self._read_status(entry)
        if name := self.resolver(kind).resolve(entry.values["id"], entry.place, "id"):
            known = self.entries[kind].setdefault((name,), entry)
            known.values.update(
                {f: v for f, v in entry.values.items() if known.values.get(f) in BLANK}
            )

    @contextmanager
    def skipping_stale_rows(self) -> Iterator[None]:
        """Skips rows with unknown ids, with a notice: platforms' exports cite deleted records."""
        self.papers.lenient = self.reviewers.lenient = True
        try:
            yield
        finally:
            self.papers.lenient = self.reviewers.lenient = False

    def leave_out(self, kind: RecordKind, keys: Collection[Key]) -> None:
        """Drops every record that refers to one of these papers, or these reviewers."""
        if not (ids := {(kind.key_nouns[0], name) for (name,) in keys}):
            return
        for other, table in self.pairs.items():
            named = table.papers if kind is PAPERS else table.reviewers
            self.pairs[other] = table.take(~named.where({name for _, name in ids}.__contains__))
        for other in (ARCHIVES, APART, OVERRIDES):
            nouns = ("reviewer",) if other is ARCHIVES else other.key_nouns
            self.entries[other] = {
                key: entry
                for key, entry in self.entries[other].items()
                if ids.isdisjoint(zip(nouns, key, strict=False))
            }

    def attach_pdf(self, paper: str, digest: str, place: Place) -> None:
        known = self.papers.resolve(paper, place, None)
        if known and self.pdfs.setdefault(known, digest) != digest:
            message = f"paper {shown(known)} has two different PDFs; remove one of them"
            self.report.fault(place, None, message, papers=[known])

    def takes_part(self, paper: str) -> bool:
        return self._status.get(paper, ACTIVE) in TAKING_PART

    def implied_area_chairs(self) -> set[str]:
        """Returns the members whom the batch shows to be area chairs only by their meta-reviews."""
        chairs = set(self.pairs[META_REVIEWS].reviewers.distinct)
        for kind, table in self.pairs.items():
            if kind not in (META_REVIEWS, CONFLICTS):
                chairs.difference_update(table.reviewers.distinct)
        for kind in (REVIEWERS, OVERRIDES) if chairs else ():
            chairs -= {key[-1] for key in self.entries[kind]}
        return chairs

    def _declare(self, kind: RecordKind, entry: Entry) -> Key:
        name = entry.values["id"]
        self.resolver(kind).declare(name)
        self._read_status(entry)
        if "status" in entry.values:
            self._status[name] = entry.values["status"]
        return (name,)

    def _read_status(self, entry: Entry) -> None:
        """Interprets a paper's status in place, by the `statuses` setting first."""
        if (written := entry.values.pop("status_as_written", None)) is None:
            return
        meaning = meaning_of(written, self.chosen("statuses"))
        entry.values["status"] = meaning or ACTIVE
        if meaning is None and fold(written) not in self._unknown_statuses:
            self._unknown_statuses.add(fold(written))
            message = (
                f"the status {shown(written)} of paper {entry.values['id']} is not known. Say what "
                f"it means under [statuses] in the settings: {', '.join(get_args(PaperStatus))}"
            )
            self.report.fault(entry.place, "status", message, written, [entry.values["id"]])

    def _link_publication(self, entry: Entry) -> Key | None:
        place, values = entry
        reviewer = self.reviewers.resolve(values["reviewer"], place, "reviewer")
        if not any(values.get(field) for field in ("title", "abstract", "pdf", "key")):
            self.report.skip(ARCHIVES.name, "publication", "title and abstract are both empty")
            return None
        if reviewer is None:
            return None
        return reviewer, values.get("key") or publication_key(values)

    def _link_couple(self, entry: Entry) -> Key | None:
        place, values = entry
        first, second = (self.reviewers.resolve(values.pop(f), place, f) for f in APART.fields)
        if first is None or second is None:
            return None
        if first == second:
            self.report.fault(place, "second", f"{shown(first)} is named twice: name two people")
            return None
        return tuple(sorted((first, second)))

    def _link_pairs(self, kind: RecordKind, given: PairEntries) -> PairEntries:
        """Resolves each distinct id, and standardises each distinct set of answers.

        Only a row that has a fault is looked at singly, to report it.
        """
        by_code = [self._check_answers(kind, values) for values in given.others.distinct]
        complaints = Column(by_code, given.others.codes)
        papers = given.papers.map(lambda name: self.papers.admit(name) or "")
        is_kept = np.ones(len(given), bool)
        is_withdrawn = papers.where(lambda paper: paper and not self.takes_part(paper))
        # A withdrawn paper may return, so its rows are kept unless they are faulty.
        for row in np.flatnonzero(is_withdrawn).tolist():
            if complaints[row] or not self._is_whole(kind, given.reviewers[row], given.others[row]):
                self.report.skip(given.files[row], "faulty row", "the paper is withdrawn")
                is_kept[row] = False
        if not is_kept.all():
            given, papers = given.take(is_kept), papers.take(is_kept)
            complaints = complaints.take(is_kept)
        reviewers = given.reviewers.map(lambda name: self.reviewers.admit(name) or "")
        is_known = papers.where(bool) & reviewers.where(bool)
        for row in np.flatnonzero(~is_known | complaints.where(bool)).tolist():
            place = given.place(row)
            self.papers.resolve(given.papers[row], place, "paper")
            self.reviewers.resolve(given.reviewers[row], place, "reviewer")
            for field, message in complaints[row] if is_known[row] else ():
                self.report.fault(place, field, message)
        linked = replace(given, papers=papers, reviewers=reviewers)
        return linked if is_known.all() else linked.take(is_known)

    def _is_whole(self, kind: RecordKind, reviewer: str, values: Values) -> bool:
        """Returns whether a pair has a reviewer who is allowed, and every required answer."""
        if kind is REVIEWS and answers.missing({**kind.defaults, **values}, self.form):
            return False
        return not self.reviewers.closed or self.reviewers.knows(reviewer)

    def _check_answers(self, kind: RecordKind, values: dict[str, Any]) -> list[tuple[str, str]]:
        """Standardises answers in place. Returns the field and the message of each fault."""
        found: list[tuple[str, str]] = []
        if kind is REVIEWS:
            answers.standardise(values, self.form, _collect(found))
        elif kind is META_REVIEWS:
            question = (self.form or IJCNN).meta_review
            answers.standardise_one(values, "recommendation", question, _collect(found))
        return found

    def _merge(self, kind: RecordKind, first: Entry, again: Entry, may_repeat: bool) -> None:
        """Merges a repeated record into its first entry, or reports that the two contradict."""
        stages = [answers.stage_of_file(each.place.file) for each in (first, again)]
        if kind is REVIEWS and stages[0] < stages[1]:
            old = kind.defaults | first.values
            filled = {field: value for field, value in again.values.items() if value not in BLANK}
            new = answers.merged(old, filled, self.form)
            first.values.update(answers.with_history(old, new, answers.form_of(new, self.form)))
            return
        if not may_repeat:
            file = kind.name if kind is ARCHIVES else again.place.file
            self.report.tally(FileNotice.RECORDS_REPEATED(file=file or kind.name))
        if kind is ARCHIVES:
            first.values.update(across_copies(first.values, again.values))
        for field, value in again.values.items():
            earlier = first.values.get(field)
            if earlier in BLANK:
                first.values[field] = value
            elif value in BLANK or value == earlier or kind is ARCHIVES:
                continue
            elif kind is CONFLICTS:
                first.values[field] = f"{earlier}; {value}"
            else:
                message = f"{shown(value)} contradicts {shown(earlier)} in {first.place}"
                self.report.fault(again.place, field, message)


def _collect(faults: list[Any]) -> answers.Complain:
    return lambda field, message: faults.append((field, message))


def _stored(
    tx: Tx,
    scope: Scope,
    columns: Iterable[sa.ColumnElement[Any]],
    field: str,
    records: Collection[Values] | None,
) -> Sequence[Row]:
    """Loads the stored papers or reviewers that `records` name, or all if `records` is None.

    One declared row is included if there is any, to tell the resolver that the list is closed.
    """
    everyone = sa.select(*columns).filter_by(conference_id=scope.conference)
    if records is not None:
        names = {record[field] for record in records if field in record}
        named = list(rows_in(tx, everyone, "id", names))
        declared = tx.execute(everyone.filter_by(declared=True).limit(1)).all()
        if len(named) == len(names) or not declared:  # Otherwise an id may be a variant spelling.
            return [*named, *declared]
    return tx.execute(everyone).all()
