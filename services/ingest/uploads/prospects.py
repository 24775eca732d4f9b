"""Adds prospects.csv to a batch, and takes the prospects' share of the archives and conflicts."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from peerage.services.ingest.readers import entries
from peerage.services.ingest.readers.record_columns import REPLY
from peerage.services.ingest.readers.rows import Table
from peerage.services.ingest.uploads import missing_ids
from peerage.services.ingest.uploads.committee import bearer_keys, keys_of_bearer, section_named_by
from peerage.shared.domain.addresses import mailbox
from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.identity import are_different_names
from peerage.shared.errors import shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import BLANK, RecordBatch
from peerage.shared.records.kinds import CONFLICTS, REVIEWERS, Entry
from peerage.shared.records.pair_tables import PairEntries

Members = Callable[[], Iterable[Mapping[str, Any]]]

# The first pattern that fits a reply gives the prospect's state.
_STATES = {
    "listed": r"(|-|listed|new|prospect|candidate|to invite|not (yet )?(invited|asked)( yet)?)$",
    "invited": r"invited|pending|asked|sent|waiting|maybe|(no|not yet) (repl|answer|respon)",
    "declined": r"(no?|not|cannot|can't|false|0)\b|declin|withdr|unavail|refus",
    "accepted": r"(y|yes|true|1|ok)\b|accept|confirm|agree|joined",
}


class Prospects:
    """The prospects of an upload and of its conference. Read them once all members are known."""

    def __init__(self, batch: RecordBatch, members: Members) -> None:
        self._batch, self._members, self._own = batch, members, batch.prospects

    def read(self, found: Sequence[Table]) -> None:
        report, rows, replies = self._batch.report, [], {}
        for table in found:
            heading = table.sheet
            for row in entries.rows_of(table, REVIEWERS, report):
                if section := section_named_by(row.values):
                    heading = section
                    continue
                if REPLY in row.values or "dropped_out" in row.values or _state_of(heading):
                    replies[row.place] = self._reply(row, heading)
                rows.append(row)
        stored = ({"id": name, **own} for name, own in self._batch.stored_prospects.items())
        missing_ids.of_members(rows, stored, report)
        members = {member["id"]: member for member in self._members()}
        members = {name: members[name] for name in members.keys() & self._batch.reviewers.ids}
        for entry in entries.valid((r for r in rows if r.values["id"]), REVIEWERS, report):
            name = entry.values.pop("id")
            self._add(name, entry, members.get(name))
            if entry.values.pop("dropped_out", False):
                self._own.replies[name] = "declined"
            elif entry.place in replies:
                self._own.replies[name] = replies[entry.place] or self._own.replies.get(name, "")
        self._own.replaces_list = self._batch.sync and bool(found)

    def named(self, text: str) -> str | None:
        """Returns the prospect whose id, address or name this is, unless it is a member's."""
        if not self._known or self._batch.reviewers.knows(text):
            return None
        return self._resolver.admit(text)

    def take_conflicts(self, read: PairEntries) -> PairEntries:
        """Keeps the prospects' rows of a table of conflicts, and returns the other rows."""
        is_theirs = read.reviewers.where(lambda name: bool(self.named(name)))
        theirs = read.take(is_theirs)
        for row in range(len(theirs)):
            paper = self._batch.papers.resolve(theirs.papers[row], theirs.place(row), "paper")
            if paper and (name := self.named(theirs.reviewers[row])):
                self._own.conflicts[name][paper] = theirs.others[row].get("reason", "")
        self._own.replaces_conflicts = self._batch.sync and CONFLICTS in self._batch.tables
        return read.take(~is_theirs) if len(theirs) else read

    def _add(self, name: str, entry: Entry, member: Mapping[str, Any] | None) -> None:
        report = self._batch.report
        if member and _are_two_people(member, entry.values):
            message = f"{shown(name)} is the id of another person on the committee: choose a new id"
            report.fault(entry.place, "id", message)
        first = self._own.fields.setdefault(name, entry.values)
        if first is entry.values:
            return
        if _are_two_people(first, entry.values):
            report.fault(entry.place, "id", f"an earlier row gives {shown(name)} to somebody else")
        report.tally(FileNotice.RECORDS_REPEATED(file=entry.place.file))
        filled = {n: value for n, value in entry.values.items() if first.get(n) in BLANK}
        self._own.fields[name] = {**first, **filled}

    def _reply(self, row: Entry, heading: str) -> str:
        """Returns the state that a row's reply or its part of the list gives, or "" for none."""
        state = _state_of(reply := row.values.pop(REPLY, "").strip())
        if state is None:
            message = f"got {shown(reply)}: should be empty, or invited, accepted or declined"
            self._batch.report.fault(row.place, REPLY, message)
        state = state if reply else _state_of(heading)
        return "" if state in (None, "listed") else str(state)

    @cached_property
    def _known(self) -> dict[str, Mapping[str, Any]]:
        return {**self._batch.stored_prospects, **self._own.fields}

    @cached_property
    def _resolver(self) -> IdResolver:
        bearers: dict[str, dict[str, str]] = {}
        for name, fields in self._known.items():
            for key in keys_of_bearer(fields):
                bearers.setdefault(key, {})[name] = name
        resolver = IdResolver.of(self._known)
        resolver.bearers = lambda text: next(filter(None, map(bearers.get, bearer_keys(text))), {})
        return resolver


def _state_of(reply: str) -> str | None:
    return next((s for s, pattern in _STATES.items() if re.match(pattern, reply.lower())), None)


def _are_two_people(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Returns whether two entries with one id share no address, and differ in name or have none."""
    mailboxes = [mailbox(each["email"]) for each in (one, other) if each.get("email")]
    if len(mailboxes) == 2 and mailboxes[0] == mailboxes[1]:
        return False
    if one.get("name") and other.get("name"):
        return are_different_names(one["name"], other["name"])
    return len(mailboxes) == 2
