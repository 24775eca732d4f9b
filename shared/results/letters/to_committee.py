"""The letters to the committee: assignments, changes and reminders. None tells of any author."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from peerage.shared.api.letters import SentLetter
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import deadlines
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.letter_templates import one_line
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.seats import Seat, Seats, State
from peerage.shared.errors import BadInputError, listed
from peerage.shared.notices import LetterNotice
from peerage.shared.records import outbox, pairs
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.results import assignments, freshness, runs, seating
from peerage.shared.results.letters.contents import (
    Audience,
    KindOfLetter,
    News,
    Occasion,
    Recipient,
    Told,
    Values,
    Writer,
)

_REMOVED = "removed"  # the fact that somebody is no longer on a paper; any other fact is a role
_REPORTS = {"reviewer": "review", "area_chair": "meta-review"}
BETWEEN_REMINDERS = timedelta(hours=20)


class _Seating(NamedTuple):
    seats: Seats
    states: dict[PairIds, State]
    held_back: seating.HeldBack


def _seating(occasion: Occasion) -> _Seating:
    """Returns the request's seats, or else the current assignment's, or else the platform's."""
    tx, scope, given = occasion.tx, occasion.scope, occasion.request.pairs
    if given is None and (run := runs.ASSIGNMENT.current(tx, scope.conference)):
        seats, settings = seating.seats_of(tx, scope, run.id), run.summary.settings
        today = seating.checker(tx, scope, settings)
        held_back = today.held_back(seats, settings, assignments.history(tx, run.id))
        return _Seating(seats, today.states(seats), held_back)
    today = seating.checker(tx, scope, MatchingSettings())
    role_of = {member.id: member.role for member in today.participants.committee.values()}
    own = {(each.paper, each.reviewer) for each in given or ()}
    if given is None:
        own = pairs.proposed(tx, scope) | pairs.assigned(tx, scope)
    seats = {pair: Seat(role_of.get(pair[1], "reviewer"), 0) for pair in own}
    states = today.states(seats)
    # Bare pairs do not say which area chairs a senior has, so only a conflict frees their seats.
    for pair in (pair for pair, seat in seats.items() if seat.role == SENIOR):
        holds = pair[0] in today.participants.papers and pair not in today.conflicts.barred
        states[pair] = "owed" if holds else "lost"
    return _Seating(seats, states, {})


def _staleness(occasion: Occasion) -> str | None:
    tx, scope = occasion.tx, occasion.scope
    if occasion.request.pairs is None and (run := runs.ASSIGNMENT.current(tx, scope.conference)):
        stale = freshness.stale(tx, scope, occasion.blobs, run, occasion.hidden)
        return f"The assignment is out of date. {stale[0].message}" if stale else None
    states = _seating(occasion).states
    if not states:
        return "There is no assignment yet. Match first."
    gone = [
        p for p, s in states.items() if s in ("lost", "declined") and p[0] not in occasion.hidden
    ]
    if gone and occasion.request.pairs is not None:
        named = listed(f"{reviewer} on paper {paper}" for paper, reviewer in sorted(gone))
        return f"The assignment is out of date, as these seats no longer hold: {named}. Refill it."
    return None


def _audience(occasion: Occasion, seats: Seats, wanted: Iterable[PairIds]) -> Audience:
    """Returns every member who has an address of their own, each with their `wanted` seats."""
    tx, scope, audience = occasion.tx, occasion.scope, Audience()
    participants, calendar = participants_of(tx, scope), calendar_of(tx, scope)
    papers_of: defaultdict[str, dict[str, Values]] = defaultdict(dict)
    for paper, member in (pair for pair in wanted if pair[0] not in occasion.hidden):
        role = seats[paper, member].role
        due = calendar.due((paper, member), role)
        title = one_line(participants.papers[paper].title)
        papers_of[member][paper] = {"title": title, "role": role, "due": due and due.isoformat()}
    by_address = defaultdict(list)
    for each in participants.committee.values():
        by_address[next(iter(each.addresses), "").lower()].append(each)
    for address, members in by_address.items():
        papers = {paper: own for each in members for paper, own in papers_of[each.id].items()}
        if address and len({each.person_id for each in members}) == 1:
            first = members[0]
            audience.recipients[address] = Recipient(
                address, first.name, first.role, papers, aliases=first.addresses[1:]
            )
        elif address and papers:
            people = [each.id for each in members]
            audience.notices.append(
                LetterNotice.LETTER_ADDRESS_SHARED(people=people, address=address)
            )
        else:
            seated = (each.id for each in members if papers_of[each.id])
            audience.notices += (LetterNotice.NO_ADDRESS(person=each) for each in seated)
    return audience


def _with_all_seats(occasion: Occasion) -> Audience:
    seats, states, held_back = _seating(occasion)
    finished = outbox.finished_papers(occasion.tx, occasion.scope)
    left_out = finished.union(held_back)
    holding = (pair for pair, state in states.items() if state in ("owed", "written"))
    audience = _audience(occasion, seats, (pair for pair in holding if pair[0] not in left_out))
    shown = held_back.keys() - occasion.hidden - finished
    audience.notices += (LetterNotice.PANELS_UNSETTLED(p) for p in sorted(shown, key=natural_key))
    return audience


def _with_owed_seats(occasion: Occasion) -> Audience:
    """Returns who owes a review, or a meta-review that has a due date."""
    seats, states, held_back = _seating(occasion)
    if not seats:
        raise BadInputError("There is no assignment, so nobody owes a review yet. Match first.")
    papers = participants_of(occasion.tx, occasion.scope).papers
    calendar, now = calendar_of(occasion.tx, occasion.scope), datetime.now(UTC)
    if occasion.request.only and not calendar.dates:
        raise BadInputError("Nobody can be late, as no date is set: set `dates.reviews_due`.")

    left_out = {*held_back, *outbox.finished_papers(occasion.tx, occasion.scope)}

    def is_chased(pair: PairIds, role: str) -> bool:
        if role not in _REPORTS or papers[pair[0]].is_closed or pair[0] in left_out:
            return False
        if occasion.request.only:
            return calendar.is_late(pair, now, role)
        return role == "reviewer" or calendar.due(pair, role) is not None

    owed = (pair for pair, state in states.items() if state == "owed")
    return _audience(occasion, seats, (p for p in owed if is_chased(p, seats[p].role)))


def _listed(recipient: Recipient, papers: Collection[str]) -> list[Values]:
    """Returns some of a recipient's papers as a template shows them."""
    now, shown = datetime.now(UTC), []
    for paper in sorted(papers, key=natural_key):
        own = recipient.papers[paper]
        due = own["due"] and datetime.fromisoformat(own["due"])
        shown.append(
            {
                "id": one_line(paper),
                "title": own["title"],
                "role": own["role"].replace("_", " "),
                "report": _REPORTS.get(own["role"], ""),
                "due": deadlines.in_words(due) if due else "",
                "is_late": bool(due and due < now),
            }
        )
    return shown


def _roles(recipient: Recipient) -> dict[str, str]:
    return {paper: own["role"] for paper, own in recipient.papers.items()}


def _assignment(recipient: Recipient, told: Told) -> News | None:
    if _roles(recipient).items() <= told.facts.items():
        return None
    return News({"papers": _listed(recipient, recipient.papers)}, _roles(recipient))


def _change_writer(occasion: Occasion, earlier: list[SentLetter]) -> Writer:
    participants = participants_of(occasion.tx, occasion.scope)
    titled = {**withdrawn_papers(occasion.tx, occasion.scope), **participants.papers}
    finished = outbox.finished_papers(occasion.tx, occasion.scope)
    untouched = {*occasion.hidden, *_seating(occasion).held_back, *finished}
    # Without letters of assignment, people learned of their first seats from the platform.
    known: defaultdict[str, dict[str, str]] = defaultdict(dict)
    if not any(letter.kind == "assignment" for letter in earlier):
        for paper, name in _seats_before_changes(occasion):
            if (member := participants.committee.get(name)) and member.addresses:
                known[member.addresses[0].lower()][paper] = member.role

    def write(recipient: Recipient, told: Told) -> News | None:
        before, roles = known[recipient.email] | told.facts, _roles(recipient)
        added = {paper: role for paper, role in roles.items() if before.get(paper) != role}
        had = {paper for paper, fact in before.items() if fact != _REMOVED}
        removed = sorted(had - roles.keys() - untouched, key=natural_key)
        if not (added or removed):
            return None
        blank = dict.fromkeys(("role", "report", "due", "is_late"), "")
        values = {
            "papers": _listed(recipient, roles),
            "added": _listed(recipient, added),
            "removed": [
                blank
                | {"id": one_line(p), "title": one_line(titled[p].title) if p in titled else ""}
                for p in removed
            ],
        }
        return News(values, added | dict.fromkeys(removed, _REMOVED))

    return write


def _seats_before_changes(occasion: Occasion) -> set[PairIds]:
    tx, scope, request = occasion.tx, occasion.scope, occasion.request
    if request.pairs is not None:
        before = request.pairs if request.earlier_pairs is None else request.earlier_pairs
        return {(each.paper, each.reviewer) for each in before}
    if (run := runs.ASSIGNMENT.current(tx, scope.conference)) is None:
        return set(_seating(occasion).seats)
    first = assignments.first_of_chain(tx, run.id)
    changed = {(each.paper, each.reviewer) for each in first.summary.changes}
    return seating.seats_of(tx, scope, first.id).keys() ^ changed


def _reminder(recipient: Recipient, told: Told) -> News | None:
    is_too_soon = told.last_time and datetime.now(UTC) - told.last_time < BETWEEN_REMINDERS
    if is_too_soon or not recipient.papers:
        return None
    papers = _listed(recipient, recipient.papers)
    is_late = any(paper["is_late"] for paper in papers)
    return News({"papers": papers, "is_late": is_late}, _roles(recipient))


_OF_SEATS = "assignment", "change"
ASSIGNMENT = KindOfLetter(_OF_SEATS, _with_all_seats, lambda *_: _assignment, _staleness)
CHANGE = KindOfLetter(_OF_SEATS, _with_all_seats, _change_writer, _staleness)
# A reminder rests on each seat's state today, so a change elsewhere does not hold it up.
REMINDER = KindOfLetter(("reminder",), _with_owed_seats, lambda *_: _reminder)
