"""Adds the committee's tables to a batch: its list of members, and any list for one role."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any

from peerage.services.ingest.readers import entries
from peerage.services.ingest.readers.headings import spelling
from peerage.services.ingest.readers.rows import Table
from peerage.services.ingest.uploads import missing_ids
from peerage.shared.api.records import highest_role
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.names import spelling_of, words_of
from peerage.shared.domain.people import Member
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import REVIEWERS, Entry

ROLE_WORDS = {
    SENIOR: "senior_?(area_?chair|meta_?reviewer|ac(?![a-rt-z]))|(?<![a-z])sacs?(?![a-z])",
    "area_chair": "area_?chair|meta_?reviewer|senior_?(pc|program)|(?<![a-z])(ac|spc)s?(?![a-z])",
}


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

    def read(self, table: Table, role: str | None) -> None:
        """Takes a table's rows. With a `role`, the table lists only the members in that role."""
        rows = entries.rows_of(table, REVIEWERS, self._batch.report)
        if role := role_named_in(table.sheet) or role:
            for _, values in rows:
                values["role"] = values.get("role") or role
            self._in_role_lists += rows
        else:
            self._batch.begin_table(REVIEWERS)
            self._listed += rows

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

    def called(self, text: str) -> str | None:
        """Returns the id of the one member who has this address or this full name."""
        ids = self._ids_by_key.get(_key(text)) or self._ids_by_key.get(_joined(text), set())
        return next(iter(ids)) if len(ids) == 1 else None

    def _identified(self, rows: list[Entry]) -> list[Entry]:
        report = self._batch.report
        missing_ids.of_members(rows, self._members(), report)
        return entries.valid((row for row in rows if row.values["id"]), REVIEWERS, report)

    def _members(self) -> Iterator[Mapping[str, Any]]:
        """Yields the stored members and the batch's, as they will be once it is saved."""
        members = {member.id: member._asdict() for member in self._stored()}
        for (name,), entry in self._batch.entries[REVIEWERS].items():
            members[name] = members.get(name, {}) | entry.values
        yield from members.values()

    @cached_property
    def _ids_by_key(self) -> dict[str, set[str]]:
        ids = defaultdict(set)
        for member in self._members():
            if member["id"] in self._batch.reviewers.ids:
                name = member.get("name", "")
                addresses = filter(None, [member.get("email"), *member.get("aliases", ())])
                for key in {*map(_key, [name, *addresses]), _joined(name)} - {""}:
                    ids[key].add(member["id"])
        return ids


def _key(text: str) -> str:
    return text.lower() if "@" in text else spelling_of(text.replace("_", " ")).exact


def _joined(text: str) -> str:
    """Returns a name as one word, the way that a file may be named: OdaBrisk.bib."""
    return "" if "@" in text or any(map(str.isdigit, text)) else "".join(words_of(text))
