"""Whether the committee is large enough for the expected papers, by role and track."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import median_low

from peerage.services.matching.solvers import sharing
from peerage.shared.api.recruiting import Forecast, RoleForecast, TrackForecast
from peerage.shared.api.settings import Settings
from peerage.shared.domain.names import fold
from peerage.shared.domain.panel_rules import Groups
from peerage.shared.domain.people import Member, Paper, Participants
from peerage.shared.notices import Notice, RecruitingNotice
from peerage.shared.records.prospect_pool import Candidate

_ASSUMED_LOADS = {"reviewer": 5, "area_chair": 20}
_LOAD_SETTINGS = {"reviewer": "max_load", "area_chair": "area_chair_max_load"}


@dataclass(frozen=True)
class Staffing:
    """One role's seats and loads, as the forecast, the gaps and the choice all count them."""

    role: str
    settings: Settings
    members: list[Member]
    reserve: set[str]

    @classmethod
    def of(
        cls, role: str, settings: Settings, participants: Participants, authors: Collection[str]
    ) -> "Staffing":
        members = [member for member in participants.committee.values() if member.role == role]
        is_kept = Groups(members, authors).members(settings.matching.reserve_group)
        reserve = {member.id for member, kept in zip(members, is_kept, strict=True) if kept}
        return cls(role, settings, members, reserve)

    @property
    def configured_load(self) -> int | None:
        load: int | None = getattr(self.settings.matching, _LOAD_SETTINGS[self.role])
        return load

    @cached_property
    def usual_load(self) -> int:
        """The load of somebody without a limit: the setting, or else the median of the limits."""
        limits = [member.limit for member in self.members if member.limit]
        return self.configured_load or median_low(limits or [_ASSUMED_LOADS[self.role]])

    @property
    def reserve_share(self) -> float:
        return self.settings.matching.reserve_share if self.role == "reviewer" else 0

    def load(self, member: Member) -> int:
        return 0 if member.id in self.reserve else self.limit(member)

    def limit(self, member: Member) -> int:
        usual = 0 if self.configured_load == 0 else self.usual_load
        return max(usual, member.min_load or 0) if member.limit is None else member.limit

    def seats(self, paper: Paper | None = None) -> int:
        """Returns a paper's seats, or those of a paper that is still to come."""
        if self.role != "reviewer":
            return self.settings.matching.area_chairs_per_paper
        own = paper.reviewers_needed if paper else None
        return self.settings.matching.reviewers_per_paper if own is None else own

    def notices(self) -> Iterator[Notice]:
        unlimited = sum(member.limit is None for member in self.members)
        if unlimited and self.configured_load is None:
            setting = _LOAD_SETTINGS[self.role]
            yield RecruitingNotice.LOAD_ASSUMED(
                count=unlimited, load=self.usual_load, setting=setting
            )


def forecast(
    participants: Participants,
    settings: Settings,
    authors: Collection[str],
    pool: Collection[Candidate],
) -> Forecast:
    """Returns the forecast. `authors` are the members who have submitted a paper."""
    papers = list(participants.papers.values())
    expected = _expected_papers(papers, settings)

    def of_role(role: str) -> RoleForecast:
        asked = (each for each in pool if each.is_open and each.state != "listed")
        awaited = sum(each.member.role == role for each in asked)
        staffing = Staffing.of(role, settings, participants, authors)
        return _of_role(staffing, papers, expected, awaited)

    people = (*participants.committee.values(), *(each.member for each in pool if each.is_stored))
    roles = {settings.recruiting.recruit_role, *(person.role for person in people)}
    return Forecast(
        **dict(of_role("reviewer")),
        papers=sum(expected.values()),
        area_chairs=of_role("area_chair") if "area_chair" in roles else None,
    )


def still_to_choose(own: RoleForecast, settings: Settings) -> int:
    """Returns how many members are missing beyond those whom the open invitations will bring."""
    rate = settings.recruiting.invitation_yield * settings.recruiting.completion_rate
    return max(own.reviewers_missing - math.floor(round(own.awaited * rate, 9)), 0)


def _expected_papers(papers: list[Paper], settings: Settings) -> dict[str, int]:
    """Returns the papers of each track. Tracks without a number share the rest as they do now."""
    given = settings.recruiting.track_papers
    spelling = {fold(track): track for track in (*(paper.track for paper in papers), *given)}
    named = {spelling[fold(track)]: count for track, count in given.items()}
    others = Counter(t for paper in papers if (t := spelling[fold(paper.track)]) not in named)
    if (total := settings.recruiting.expected_papers) is None:
        return named | others
    rest, weights = max(total - sum(named.values()), 0), others or Counter({"": 1})
    ends = [rest * so_far // weights.total() for so_far in accumulate(weights.values(), initial=0)]
    return named | {t: end - start for t, (start, end) in zip(weights, pairwise(ends), strict=True)}


def _of_role(
    staffing: Staffing, papers: list[Paper], expected: dict[str, int], awaited: int
) -> RoleForecast:
    seats_in = defaultdict(list)
    for paper in papers:
        seats_in[fold(paper.track)].append(staffing.seats(paper))
    tracks = sorted(expected)
    needs = [_needed(seats_in[fold(t)], expected[t], staffing.seats()) for t in tracks]

    # Members who serve the same tracks are one source of reviews.
    members, loads = Counter[frozenset[str]](), Counter[frozenset[str]]()
    for member in staffing.members:
        if load := staffing.load(member):
            members[served := frozenset(map(fold, member.tracks))] += 1
            loads[served] += load
    usable = 1 - staffing.reserve_share
    ends = [math.floor(round(total * usable, 9)) for total in accumulate(loads.values(), initial=0)]
    links = [
        (source, need)
        for source, served in enumerate(loads)
        for need, track in enumerate(tracks)
        if not (served and track) or fold(track) in served
    ]
    missing = sharing.unmet(needs, [end - start for start, end in pairwise(ends)], links).tolist()
    serving, sizes = [0] * len(tracks), list(members.values())
    for source, need in links:
        serving[need] += sizes[source]

    rates = staffing.settings.recruiting
    people = math.ceil(round(sum(missing) / (staffing.usual_load * usable), 9))
    invitations = math.ceil(round(people / (rates.invitation_yield * rates.completion_rate), 9))
    rows = zip(tracks, serving, needs, missing, strict=True)
    return RoleForecast(
        role=staffing.role,
        members=members.total(),
        reviews_needed=sum(needs),
        capacity=ends[-1],
        reviews_missing=sum(missing),
        usual_load=staffing.usual_load,
        reviewers_missing=people,
        awaited=awaited,
        to_invite=max(invitations - awaited, 0),
        tracks=[
            TrackForecast(
                track=track,
                papers=expected[track],
                members=own,
                reviews_needed=need,
                reviews_missing=lack,
            )
            for track, own, need, lack in rows
            if any(tracks) and need
        ],
    )


def _needed(seats: list[int], expected: int, usual: int) -> int:
    """Returns the seats of a track's expected papers, given the seats of those that it has."""
    if expected >= len(seats):
        return sum(seats) + (expected - len(seats)) * usual
    return math.ceil(sum(seats) * expected / len(seats))
