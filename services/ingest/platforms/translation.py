"""Collects the records from all of a platform's exported files, and adds them to the batch."""

from collections import defaultdict
from typing import Any, Protocol, TypeVar, cast

from peerage.services.ingest.platforms.responses import Response
from peerage.services.ingest.readers.entries import checked, plain_ids
from peerage.services.ingest.readers.matrices import MatrixBuilder
from peerage.shared.api.records import highest_role
from peerage.shared.domain import scales
from peerage.shared.domain.names import fold
from peerage.shared.errors import Place
from peerage.shared.files.spreadsheets import unescape_formula
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import (
    APART,
    ARCHIVES,
    BIDS,
    CONFLICTS,
    DECLINES,
    META_REVIEWS,
    ON_THE_PLATFORM,
    PAIR_KINDS,
    PAPERS,
    PROPOSED,
    REVIEWERS,
    REVIEWS,
    Entry,
    RecordKind,
)

Values = dict[str, Any]


def identifier(cell: object) -> str:
    """Returns a cell as an id. Email addresses are lowercased, and 843.0 becomes 843."""
    text = unescape_formula(str(cell).strip())
    return text.lower().rstrip("*").strip() if "@" in text else plain_ids([text])[text]


def split(cell: str, marks: str = ";") -> list[str]:
    """Splits a cell at any of the `marks`, and drops the stars that mark primary items."""
    for mark in marks[1:]:
        cell = cell.replace(mark, marks[0])
    items = (part.strip().rstrip("*").strip() for part in cell.split(marks[0]))
    return [item for item in items if item]


class Deferred(Protocol):
    """Data that a platform's readers can turn into records only after all files have been read."""

    def finish(self, translation: "Translation") -> None: ...


SomeDeferred = TypeVar("SomeDeferred", bound=Deferred)


class Translation:
    """The records that a platform's readers have found, before they go into the batch.

    One paper or person may be spread over several files, which come in any order.
    """

    def __init__(self, batch: RecordBatch) -> None:
        self.batch = batch
        self.report = batch.report
        self.papers: dict[str, Entry] = {}
        self.reviewers: dict[str, Entry] = {}
        self.users: dict[str, Entry] = {}  # the platform's accounts: reviewers or authors
        self.aliases: dict[str, str] = {}  # reviewer ids, by the platform's other numbers
        self.scores: defaultdict[str, MatrixBuilder] = defaultdict(lambda: MatrixBuilder(batch))
        self.reviews: list[Response] = []  # converted once all files have been read
        self.meta_reviews: list[Response] = []
        self.anonymous: set[str] = set()  # signatures that cannot be assigned papers
        # By member and publication id: True to score from only such publications, False to exclude.
        self.marked_publications: dict[tuple[str, str], bool] = {}
        self.has_no_primary = False  # whether subjects come in no meaningful order
        self._deferred: dict[type, Deferred] = {}
        self._expected: set[RecordKind] = set()
        self._amendments: list[tuple[RecordKind, str, Entry]] = []
        self._records: defaultdict[RecordKind, list[Entry]] = defaultdict(list)

    def deferred(self, kind: type[SomeDeferred]) -> SomeDeferred:
        """Returns this translation's instance of a Deferred class, creating it on first use."""
        if kind not in self._deferred:
            self._deferred[kind] = kind()
        return cast(SomeDeferred, self._deferred[kind])

    def finish(self) -> None:
        for deferred in list(self._deferred.values()):
            deferred.finish(self)

    def expect(self, *kinds: RecordKind) -> None:
        """Declares that a file lists all the platform's records of these kinds, even if none."""
        self._expected.update(kinds)

    def role_of(self, name: str) -> str:
        """Returns a person's role from this upload, or else their stored role, or "reviewer"."""
        return self.stated_role_of(name) or self.batch.stored_roles.get(name, "reviewer")

    def stated_role_of(self, name: str) -> str | None:
        """Returns the role that a file of this upload gives a person, if one does."""
        entries = self.reviewers.get(name), self.batch.entries[REVIEWERS].get((name,))
        return next((e.values["role"] for e in entries if e and "role" in e.values), None)

    def add_paper(self, place: Place, name: object, /, **values: Any) -> None:
        """Adds a paper. If it is listed again, as on a second sheet, the values are merged."""
        if identifier(name) in self.papers:
            self.report.tally(FileNotice.RECORDS_REPEATED(file=place.file))
        _add(self.papers, place, identifier(name), values)

    def add_reviewer(self, place: Place, name: object, /, **values: Any) -> None:
        """Adds a committee member. Somebody who is listed in two roles gets the higher role."""
        _add(self.reviewers, place, identifier(name), values)

    def add_user(self, place: Place, name: object, /, **values: Any) -> None:
        _add(self.users, place, identifier(name), values)

    def amend_paper(self, place: Place, name: object, /, **values: Any) -> None:
        """Adds values to a paper that another file is expected to list."""
        self._amendments.append((PAPERS, identifier(name), Entry(place, values)))

    def amend_reviewer(self, place: Place, name: object, /, **values: Any) -> None:
        """Adds values to a committee member whom another file is expected to list."""
        self._amendments.append((REVIEWERS, identifier(name), Entry(place, values)))

    def add_pair(
        self, kind: RecordKind, place: Place, paper: object, reviewer: object, **values: Any
    ) -> None:
        """Adds a record about a paper and a reviewer, such as a bid or a conflict."""
        ids = {"paper": identifier(paper), "reviewer": identifier(reviewer)}
        entry = checked(kind, ids | values, place, self.report)
        if entry and entry.values.get("bid") not in scales.ABSENT_BIDS:
            is_conflict = kind is BIDS and "bid" not in entry.values
            self._records[CONFLICTS if is_conflict else kind].append(entry)

    def add_decline(self, place: Place, paper: object, reviewer: object, reason: str) -> None:
        """Adds a decline, which lasts until the platform has the seat again."""
        self.add_pair(DECLINES, place, paper, reviewer, reason=ON_THE_PLATFORM + reason)

    def keep_apart(self, place: Place, first: str, second: str) -> None:
        """Adds a conflict of interest between two committee members."""
        if entry := checked(APART, {"first": first, "second": second}, place, self.report):
            self._records[APART].append(entry)

    def add_publication(self, place: Place, values: Values) -> None:
        """Adds a publication to a reviewer's archive."""
        if entry := checked(ARCHIVES, values, place, self.report):
            self._records[ARCHIVES].append(entry)

    def exclude_as_marked(self, publications: list[Entry]) -> None:
        """Excludes the publications that their owners have excluded, or have not included."""
        marks = [
            (values, self.marked_publications.get((values["reviewer"], values.get("id", ""))))
            for _, values in publications
        ]
        # By title, so that another copy of an included publication does not exclude it.
        included = defaultdict(set)
        for values, mark in marks:
            if mark:
                included[values["reviewer"]].add(fold(values.get("title", "")))
        for values, mark in marks:
            titles = included.get(values["reviewer"])
            if mark is False or (titles and fold(values.get("title", "")) not in titles):
                values["excluded"] = True

    def add_papers_and_reviewers(self) -> None:
        """Adds the papers and reviewers to the batch, ahead of the records that refer to them."""
        listed_roles = {entry.values.get("role", "reviewer") for entry in self.reviewers.values()}
        has_list = {PAPERS: bool(self.papers), REVIEWERS: "reviewer" in listed_roles}
        for kind in filter(has_list.get, has_list):
            self.batch.begin_table(kind)
        if self.batch.reviewers.closed:
            listed_roles.add("reviewer")
        self._add_unlisted_reviewers(listed_roles)
        for kind, name, (place, values) in self._amendments:
            listing = self.papers if kind is PAPERS else self.reviewers
            if name in listing or not has_list[kind]:
                _add(listing, place, name, values)
            else:
                self.report.skip(place.file, "row", "no file lists the paper or person")
        self._add_users()
        if has_list[REVIEWERS]:
            self._warn_of_members_not_on_platform()
            self._clear_missing_loads()
        with self.batch.skipping_stale_rows():
            for kind, listing in ((PAPERS, self.papers), (REVIEWERS, self.reviewers)):
                for place, values in listing.values():
                    entry = checked(kind, values, place, self.report)
                    joins_a_list = "role" in values and self.batch.reviewers.closed
                    if entry and (has_list[kind] or joins_a_list):
                        self.batch.add(kind, [entry], may_repeat=True)
                    elif entry:
                        self.batch.describe(kind, entry)

    def _clear_missing_loads(self) -> None:
        """In a sync, clears the `max_load` of each member for whom the platform gives none."""
        for entry in self.reviewers.values() if self.batch.sync else ():
            entry.values.setdefault("max_load", None)

    def _warn_of_members_not_on_platform(self) -> None:
        """Warns of people in the folder's reviewers table who are not on the platform's list."""
        known = {*self.reviewers, *(entry.values.get("email") for entry in self.reviewers.values())}
        for (name,), (place, values) in self.batch.entries[REVIEWERS].items():
            if known.isdisjoint((name, values.get("email") or name)):
                self.report.note(FileNotice.NOT_ON_PLATFORM(person=name, place=place))

    def _add_users(self) -> None:
        """Copies users' account details to the papers they wrote and to their reviewer records."""
        for paper in self.papers.values():
            for address in paper.values.get("authors", ()):
                if author := self.users.get(identifier(address)):
                    declared = {"institutions": [author.values.get("institution", "")]}
                    _merge(paper.values, declared | {"domains": author.values.get("domains", [])})
        for name in self.users.keys() & (self.reviewers.keys() | self.batch.reviewers.ids):
            place, values = self.users[name]
            _merge(self.reviewers.setdefault(name, Entry(place, {})).values, values)

    def add_other_records(self) -> None:
        """Adds the publications, and the pairs such as bids and conflicts, to the batch."""
        self.batch.has_platform_seats = bool(self._records[PROPOSED])
        self.exclude_as_marked(self._records[ARCHIVES])
        with self.batch.skipping_stale_rows():
            for kind in (ARCHIVES, *PAIR_KINDS, APART):
                records = self._records.pop(kind, ())
                # A platform knows only some declines and conflicts between members, so its lists of
                # them do not replace what is stored.
                if (records or kind in self._expected) and kind not in (DECLINES, APART):
                    self.batch.begin_table(kind)
                self.batch.add(kind, records, may_repeat=True)  # Downloads overlap.

    def _add_unlisted_reviewers(self, listed_roles: set[str]) -> None:
        """Adds people who appear only in reviews or bids, so that every review has a reviewer."""
        mentions = [
            (kind, entry) for kind in (META_REVIEWS, REVIEWS, BIDS) for entry in self._records[kind]
        ]
        for kind, (place, values) in mentions:
            role = "area_chair" if kind is META_REVIEWS else "reviewer"
            name = values["reviewer"]
            if (
                name in self.reviewers
                or self.batch.reviewers.knows(name)
                or (kind is BIDS and role in listed_roles)
            ):
                continue
            if name in self.anonymous:
                # If they were the only area chairs, every paper would lack an area chair.
                role = role if role in listed_roles else "reviewer"
                self.add_reviewer(place, name, role=role, max_load=0)
                continue
            limits = {"max_load": 0} if role in listed_roles else {}
            self.add_reviewer(place, name, role=role, **limits)
            if limits:
                self.report.note(FileNotice.WRITERS_ADDED(person=name))
        if "reviewer" not in listed_roles and all(kind is META_REVIEWS for kind, _ in mentions):
            # No file says who the reviewers are, so every user becomes a reviewer.
            for name, user in self.users.items():
                self.reviewers.setdefault(name, Entry(user.place, {}))


def _add(listing: dict[str, Entry], place: Place, name: str, values: Values) -> None:
    _merge(listing.setdefault(name, Entry(place, {"id": name})).values, values)


def _merge(values: Values, more: Values) -> None:
    """Merges `more` into `values`: joins lists, fills empty values and keeps the higher role."""
    for field, value in more.items():
        if isinstance(value, list):
            values[field] = list(dict.fromkeys(filter(None, [*values.get(field, []), *value])))
        elif values.get(field) in (None, ""):
            values[field] = value
        elif field == "role":
            values[field] = highest_role(values[field], value)
