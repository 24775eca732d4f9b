"""Adds the committee's tables to a batch: its list of members, and any list for one role."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from peerage.services.ingest.readers import entries
from peerage.services.ingest.readers.headings import spelling
from peerage.services.ingest.readers.record_columns import REPLY
from peerage.services.ingest.readers.rows import Table
from peerage.services.ingest.uploads import missing_ids
from peerage.shared.api.records import highest_role
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.names import fold, spelling_of, words_of
from peerage.shared.domain.people import Member
from peerage.shared.errors import Place, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import REVIEWERS, Entry

ROLE_WORDS = {
    SENIOR: "senior_?(area_?chair|meta_?reviewer|ac(?![a-rt-z]))|(?<![a-z])sacs?(?![a-z])",
    "area_chair": "area_?chair|meta_?reviewer|senior_?(pc|program)|(?<![a-z])(ac|spc)s?(?![a-z])",
}
# Matches the spelling of a file, a sheet or a section whose people do not review.
NOT_MEMBERS = re.compile(
    "declin|^invit(ed|ees|ations)$|pending|candidate|prospect|organi[sz]|steering|advisory|last_year|previous"
    "|(?<![a-z])(old|former)(?![a-z])|^(?!.*(area|reviewer|member|committee)).*chairs?$"
)

_SECTION = re.compile(
    "([a-z]+_){0,3}(reviewers|chairs?|committee|members|acs|sacs|spcs?|pc|declined|invited)"
)
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_NO = re.compile(r"(no|not|cannot|false|pending|invited)\b|declin|withdr|unavail", re.IGNORECASE)


def role_named_in(name: str) -> str | None:
    """Returns the role whose members a file or a sheet lists, as "Area chairs" does."""
    words = spelling(name)
    if re.search("(?<!meta)(?<!meta_)reviewer", words):  # as in "Reviewers and area chairs"
        return None
    return next((role for role, pattern in ROLE_WORDS.items() if re.search(pattern, words)), None)


class Committee:
    """The members of an upload and of its conference. Other files may name one in several ways."""

    def __init__(self, batch: RecordBatch, stored: Callable[[], Iterable[Member]]) -> None:
        self._batch = batch
        self._stored = stored
        self._listed: list[Entry] = []
        self._in_role_lists: list[Entry] = []

    def read(self, found: Sequence[Table], role: str | None) -> None:
        """Takes a file's rows. With a `role`, the file lists only the members in that role."""
        years = {table: _YEAR.findall(table.sheet) or ["9999"] for table in found}
        for table in found:
            if NOT_MEMBERS.search(spelling(table.sheet)) or years[table] < max(years.values()):
                problem = "its name says that these people are not this year's reviewers"
                self._batch.report.note(
                    FileNotice.FILES_NOT_READ(place=table.file, problem=problem)
                )
            else:
                self._read_sheet(table, role_named_in(table.sheet) or role)

    def _read_sheet(self, table: Table, role: str | None) -> None:
        report, rows, section = self._batch.report, [], ""
        for row in entries.rows_of(table, REVIEWERS, report):
            if heading := section_named_by(row.values):
                section = heading
            elif NOT_MEMBERS.search(spelling(section)):
                report.skip(table.file, "row", f"the part of the list is {shown(section)}")
            else:
                if own_role := role_named_in(section) or ("reviewer" if section else role):
                    row.values["role"] = row.values.get("role") or own_role
                self._read_reply(row)
                rows.append(row)
        if role:
            self._in_role_lists += rows
        else:
            self._batch.begin_table(REVIEWERS)
            self._listed += rows

    def _read_reply(self, row: Entry) -> None:
        """Has somebody drop out whose row says that they have not agreed to serve."""
        if (reply := row.values.pop(REPLY, "")) and not row.values.get("dropped_out"):
            row.values["dropped_out"] = bool(_NO.match(reply))
            if row.values["dropped_out"]:
                self._batch.report.note(FileNotice.NOT_SERVING(place=row.place, reply=reply))

    def add_listed(self) -> None:
        with_own_id = {row.place for row in self._listed if row.values.get("id")}
        members = self._identified(self._listed)
        roles = defaultdict(list)
        for place, values in members:
            if place not in with_own_id and "role" in values:
                roles[values["id"]].append(values["role"])
        for place, values in members:
            if place not in with_own_id and "role" in values:
                values["role"] = highest_role(*roles[values["id"]])
        self._batch.add(REVIEWERS, members)

    def add_role_lists(self) -> None:
        """Adds the lists for one role, once all other members are in the batch.

        Somebody who is on two lists has the higher role. Such a list alone is no whole committee,
        so it leaves other files free to name further members.
        """
        batch = self._batch
        with_own_id = {row.place for row in self._in_role_lists if row.values.get("id")}
        for entry in self._identified(self._in_role_lists):
            if known := batch.entries[REVIEWERS].get((entry.values["id"],)):
                roles = (each.values.get("role", "reviewer") for each in (known, entry))
                known.values["role"] = entry.values["role"] = highest_role(*roles)
            if batch.reviewers.closed and (not known or entry.place in with_own_id):
                batch.add(REVIEWERS, [entry], may_repeat=True)
            else:
                batch.describe(REVIEWERS, entry)
        self._keep_unlisted_roles()

    def bearers_of(self, text: str) -> dict[str, str]:
        """Returns the members who have this address or full name. See `IdResolver.bearers`."""
        return next(filter(None, map(self._bearers.get, bearer_keys(text))), {})

    def _keep_unlisted_roles(self) -> None:
        """In a sync, keeps the members of a role for which the upload has no list."""
        given = self._batch.entries[REVIEWERS]
        if not self._batch.sync or not self._listed or "role" in self._listed[0].values:
            return
        listed = {"reviewer", *(entry.values.get("role") for entry in given.values())}
        kept = (m.id for m in self._stored() if m.role not in listed and (m.id,) not in given)
        self._batch.add(REVIEWERS, [Entry(Place(), {"id": name}) for name in kept])

    def _identified(self, rows: list[Entry]) -> list[Entry]:
        report = self._batch.report
        missing_ids.of_members(rows, self.members(), report)
        return entries.valid((row for row in rows if row.values["id"]), REVIEWERS, report)

    def members(self) -> Iterator[Mapping[str, Any]]:
        """Yields the stored members and the batch's, as they will be once it is saved."""
        members = {member.id: member._asdict() for member in self._stored()}
        for (name,), entry in self._batch.entries[REVIEWERS].items():
            members[name] = members.get(name, {}) | entry.values
        yield from members.values()

    @cached_property
    def _bearers(self) -> dict[str, dict[str, str]]:
        bearers: dict[str, dict[str, str]] = defaultdict(dict)
        for member in self.members():
            if (own_id := member["id"]) in self._batch.reviewers.ids:
                name = member.get("name", "")
                placed = f"{name} ({member.get('institution', '')})"
                for key in keys_of_bearer(member):
                    bearers[key][own_id] = placed if own_id == name else own_id
        return bearers


def keys_of_bearer(person: Mapping[str, Any]) -> set[str]:
    """Returns the keys of the ways in which a file may name a person, other than by id."""
    name = person.get("name", "")
    placed = f"{name} ({person.get('institution', '')})"
    addresses = filter(None, [person.get("email"), *person.get("aliases", ())])
    return {*map(_key, [name, placed, *addresses]), _joined(name)} - {""}


def bearer_keys(text: str) -> Iterator[str]:
    """Yields the keys under which to look for the person whom a text names, the best first."""
    yield _key(text)
    yield _joined(text)


def _key(text: str) -> str:
    return fold(text) if "@" in text or "(" in text else spelling_of(text.replace("_", " ")).exact


def _joined(text: str) -> str:
    """Returns a name as one word, the way that a file may be named: OdaBrisk.bib."""
    return "" if re.search(r"[@(\d]", text) else "".join(words_of(text))


def section_named_by(values: Mapping[str, Any]) -> str:
    """Returns the text of a row that only heads a part of the list, as "Area Chairs" does."""
    filled = [value for value in values.values() if value]
    return filled[0] if len(filled) == 1 and _SECTION.fullmatch(spelling(filled[0])) else ""
