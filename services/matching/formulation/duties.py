"""Reciprocal reviewing: the submissions whose authors do not give the reviews that they owe."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from peerage.services.matching.formulation.forecast import Staffing
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.solvers import sharing
from peerage.shared.api.recruiting import Duty, DutyProblem
from peerage.shared.domain.deadlines import Calendar
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds, Paper, by_paper
from peerage.shared.records.prospect_pool import Candidate


def unmet_duties(
    papers: Sequence[Paper],
    snapshot: MatchingSnapshot,
    staffings: Mapping[str, Staffing],
    pool: Collection[Candidate],
    seats: Collection[PairIds],
    calendar: Calendar,
) -> Iterator[Duty]:
    """Yields a duty for each of the papers that has a problem. Only seats on these papers count.

    An author's load and reviews are shared among their submissions. A meta-review is a review.
    """
    settings, committee = staffings["reviewer"].settings.recruiting, snapshot.participants.committee
    if not (owed := settings.reviews_per_submission):
        return
    shown = {paper.id for paper in papers}
    authors = by_paper(snapshot.authors)
    loads = {
        # A senior area chair serves without reviewing.
        name: staffings[member.role].limit(member)
        if member.role in staffings
        else (0 if member.dropped_out else None)
        for name in set().union(*authors.values())
        for member in [committee[name]]
    }
    written = Counter(name for paper, name in snapshot.reviewed if paper in shown)
    pledged = _shares(papers, authors, owed, {n: max(v or 0, written[n]) for n, v in loads.items()})
    delivered = _shares(papers, authors, owed, written)
    behind = _behind(snapshot, [seat for seat in seats if seat[0] in shown], calendar, written)
    qualified = defaultdict(list)
    for each in pool:
        if not (each.is_member or each.is_repeat) and each.qualifies(settings):
            for submission in each.submissions:
                qualified[submission].append(each.member.addresses[0])

    for paper, promised, given in zip(papers, pledged, delivered, strict=True):
        own = authors.get(paper.id, [])
        if given >= owed or any(loads[name] is None for name in own):
            continue
        serving, late = [name for name in own if loads[name]], [n for n in own if n in behind]
        problem: DutyProblem
        if not serving:
            people = [*own, *qualified[paper.id]]
            problem = "not_joined" if people else "no_reviewer"
        elif late:
            problem, people = "not_delivered", late
        elif promised < owed:
            problem, people = "load_too_low", [*serving, *qualified[paper.id]]
        else:
            continue
        counts = {"owed": owed, "pledged": promised, "delivered": given}
        yield Duty(paper=paper.id, title=paper.title, problem=problem, people=people, **counts)


def _shares(
    papers: Sequence[Paper], authors: Mapping[str, list[str]], owed: int, loads: Mapping[str, int]
) -> list[int]:
    """Returns how much of its authors' loads counts for each paper."""
    place = positions(loads)
    links = [
        (place[name], row)
        for row, paper in enumerate(papers)
        for name in authors.get(paper.id, ())
        if name in place
    ]
    return [
        owed - n for n in sharing.unmet([owed] * len(papers), list(loads.values()), links).tolist()
    ]


def _behind(
    snapshot: MatchingSnapshot, seats: list[PairIds], calendar: Calendar, written: Counter[str]
) -> set[str]:
    """Returns who has a review overdue. Without a date, all are due once the first has come.

    If no seat is known, that is everybody, and their count of reviews alone decides.
    """
    now, committee = datetime.now(UTC), snapshot.participants.committee

    def is_due(seat: PairIds) -> bool:
        due = calendar.due(seat, committee[seat[1]].role)
        return bool(written) if due is None else due < now

    if not seats:
        return {name for name in committee if written and is_due(("", name))}
    owing = (s for s in seats if s not in snapshot.reviewed and s not in snapshot.declines)
    return {seat[1] for seat in owing if seat[1] in committee and is_due(seat)}
