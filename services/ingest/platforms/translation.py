"""Gathers what platforms' exports say from all their files, and then gives it to the batch."""

from collections import defaultdict
from typing import Any, Protocol, TypeVar, cast

from peerage.services.ingest.platforms.responses import Response
from peerage.services.ingest.readers.entries import checked, plain_ids
from peerage.services.ingest.readers.matrices import MatrixBuilder
from peerage.shared.api.records import ROLES
from peerage.shared.domain import scales
from peerage.shared.domain.hierarchy import SENIOR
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
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    Entry,
    RecordKind,
)

Values = dict[str, Any]


def identifier(cell: object) -> str:
    """Returns a cell as an id: an address in lower case, and a spreadsheet's 843.0 as 843."""
    text = unescape_formula(str(cell).strip())
    return text.lower().rstrip("*").strip() if "@" in text else plain_ids([text])[text]


def split(cell: str, marks: str = ";") -> list[str]:
    """Splits a cell at any of the `marks`, and drops the stars that mark primary items."""
    for mark in marks[1:]:
        cell = cell.replace(mark, marks[0])
    items = (part.strip().rstrip("*").strip() for part in cell.split(marks[0]))
    return [item for item in items if item]


class Deferred(Protocol):
    """What a platform's readers hold back until all the files have been read."""

    def finish(self, translation: "Translation") -> None: ...


SomeDeferred = TypeVar("Gathered", bound=Deferred)


class Translation:
    """The records that a platform's readers have found, before they go into the batch.

    One paper or person may be spread over several files, which come in any order.
    """

    def __init__(self, batch: RecordBatch) -> None:
        self.batch = batch
        self.report = batch.report
        self.papers: dict[str, Entry] = {}
        self.reviewers: dict[str, Entry] = {}
        self.users: dict[str, Entry] = {}  # People who may be reviewers, or authors.
        self.aliases: dict[str, str] = {}  # A platform's other numbers for a reviewer.
        self.scores: defaultdict[str, MatrixBuilder] = defaultdict(lambda: MatrixBuilder(batch))
        self.reviews: list[Response] = []  # They are read together once all are known.
        self.meta_reviews: list[Response] = []
        self.anonymous: set[str] = set()  # Signatures, which can be given no paper.
        self.has_no_primary = False  # whether subjects come in no meaningful order
        self._deferred: dict[type, Deferred] = {}
        self._expected: set[RecordKind] = set()
        self._amendments: list[tuple[RecordKind, str, Entry]] = []
        self._records: defaultdict[RecordKind, list[Entry]] = defaultdict(list)

    def deferred(self, kind: type[SomeDeferred]) -> SomeDeferred:
        """Returns the one gathering of this kind, which starts out empty."""
        if kind not in self._deferred:
            self._deferred[kind] = kind()
        return cast(SomeDeferred, self._deferred[kind])

    def finish(self) -> None:
        for deferred in self._deferred.values():
            deferred.finish(self)

    def expect(self, *kinds: RecordKind) -> None:
        """Says that a file lists all the platform's records of these kinds, even if none."""
        self._expected.update(kinds)

    def role_of(self, name: str) -> str:
        """Returns a person's role as the exports, a table or the store have it so far."""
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

    def keep_apart(self, place: Place, first: str, second: str) -> None:
        """Adds two members who are in conflict with each other."""
        if entry := checked(APART, {"first": first, "second": second}, place, self.report):
            self._records[APART].append(entry)

    def add_publication(self, place: Place, values: Values) -> None:
        """Adds a publication to a reviewer's archive."""
        if entry := checked(ARCHIVES, values, place, self.report):
            self._records[ARCHIVES].append(entry)

    def add_papers_and_reviewers(self) -> None:
        """Gives the batch the papers and reviewers, before any file's rows refer to them."""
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
        """In a sync, says that a member has no limit if the platform names none."""
        for entry in self.reviewers.values() if self.batch.sync else ():
            entry.values.setdefault("max_load", None)

    def _warn_of_members_not_on_platform(self) -> None:
        """Warns of those whom the folder's own table has, and the platform's committee lacks."""
        known = {*self.reviewers, *(entry.values.get("email") for entry in self.reviewers.values())}
        for (name,), (place, values) in self.batch.entries[REVIEWERS].items():
            if known.isdisjoint((name, values.get("email") or name)):
                self.report.note(FileNotice.NOT_ON_PLATFORM(person=name, place=place))

    def _add_users(self) -> None:
        """Copies what users declared to their papers, and to their records as reviewers."""
        for paper in self.papers.values():
            for address in paper.values.get("authors", ()):
                if author := self.users.get(identifier(address)):
                    declared = {"institutions": [author.values.get("institution", "")]}
                    _merge(paper.values, declared | {"domains": author.values.get("domains", [])})
        for name in self.users.keys() & (self.reviewers.keys() | self.batch.reviewers.ids):
            place, values = self.users[name]
            _merge(self.reviewers.setdefault(name, Entry(place, {})).values, values)

    def add_other_records(self) -> None:
        """Gives the batch the publications and the pairs."""
        with self.batch.skipping_stale_rows():
            for kind in (ARCHIVES, *PAIR_KINDS, APART):
                records = self._records.pop(kind, ())
                # A platform knows of only some of these two, so its list replaces no other.
                if (records or kind in self._expected) and kind not in (DECLINES, APART):
                    self.batch.begin_table(kind)
                self.batch.add(kind, records, may_repeat=True)  # Downloads overlap.

    def _add_unlisted_reviewers(self, listed_roles: set[str]) -> None:
        """Lists the people whom only rows mention, so that no review lacks its writer."""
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
                # As the only area chairs, they would leave every paper short of one.
                role = role if role in listed_roles else "reviewer"
                self.add_reviewer(place, name, role=role, max_load=0)
                continue
            limits = {"max_load": 0} if role in listed_roles else {}
            self.add_reviewer(place, name, role=role, **limits)
            if limits:
                self.report.note(FileNotice.WRITERS_ADDED(person=name))
        if "reviewer" not in listed_roles and all(kind is META_REVIEWS for kind, _ in mentions):
            # Nothing says who reviews, so every user may.
            for name, user in self.users.items():
                self.reviewers.setdefault(name, Entry(user.place, {}))


def _add(listing: dict[str, Entry], place: Place, name: str, values: Values) -> None:
    _merge(listing.setdefault(name, Entry(place, {"id": name})).values, values)


def _merge(values: Values, more: Values) -> None:
    """Joins lists and fills empty values. A higher role replaces a lower."""
    for field, value in more.items():
        if isinstance(value, list):
            values[field] = list(dict.fromkeys(filter(None, [*values.get(field, []), *value])))
        elif values.get(field) in (None, ""):
            values[field] = value
        elif field == "role":
            values[field] = max(values[field], value, key=(*ROLES, SENIOR).index)
