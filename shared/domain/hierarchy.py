"""Which senior area chair each area chair is under."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Final, Literal

from peerage.shared.domain.id_resolver import IdResolver
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, PairIds, by_paper
from peerage.shared.notices import MatchNotice, Notice

SENIOR: Final = "senior_area_chair"

SeniorOf = Mapping[str, str]  # the senior area chair's id, by the area chair's id
Break = Literal["removed", "dropped_out"]


class SeniorIndex:
    """Finds a senior area chair by what a chair typed: an id, an address or a full name."""

    def __init__(self, committee: Iterable[Member]) -> None:
        self.seniors = {member.id: member for member in committee if member.role == SENIOR}
        self._ids = IdResolver.of(self.seniors)
        self._named = defaultdict(set)
        for senior in self.seniors.values():
            for label in (senior.name, *senior.addresses):
                self._named[fold(label)].add(senior.id)

    def find(self, cell: str) -> Member | None:
        if senior := self.seniors.get(self._ids.spelling_of(cell)):
            return senior
        named = self._named.get(fold(cell), set()) if cell else set()
        return self.seniors[min(named)] if len(named) == 1 else None


def fixed_seniors(committee: Collection[Member]) -> dict[str, str]:
    """Maps each area chair whose record names a senior to that senior, if still serving."""
    naming = [m for m in committee if m.senior_area_chair and m.role == "area_chair"]
    index = SeniorIndex(committee if naming else ())
    named = ((chair, index.find(chair.senior_area_chair)) for chair in naming)
    return {chair.id: senior.id for chair, senior in named if senior and senior.limit != 0}


def unusable_seniors(committee: Collection[Member]) -> Iterator[Notice]:
    """Yields a notice for each area chair whose record names a senior who no longer serves."""
    fixed = fixed_seniors(committee)
    for chair in committee:
        if chair.senior_area_chair and chair.role == "area_chair" and chair.id not in fixed:
            yield MatchNotice.SENIOR_NOT_SERVING(person=chair.id, senior=chair.senior_area_chair)


def broken_links(committee: Mapping[str, Member], senior_of: SeniorOf) -> dict[str, Break]:
    """Returns the area chairs who cannot stay under their senior, each with the reason.

    A senior's `max_load` counts area chairs. An area chair whose record names the senior stays
    regardless of that limit.
    """
    fixed = fixed_seniors(committee.values()) if senior_of else {}
    broken: dict[str, Break] = {}
    load = Counter(fixed.values())
    for chair in sorted(senior_of, key=natural_key):
        senior = committee.get(senior_of[chair])
        is_chair = chair in committee and committee[chair].role == "area_chair"
        if senior is None or senior.role != SENIOR or not is_chair:
            broken[chair] = "removed"
        elif chair in fixed:
            if fixed[chair] != senior.id:
                broken[chair] = "removed"
        elif senior.limit is not None and load[senior.id] >= senior.limit:
            broken[chair] = "dropped_out"
        else:
            load[senior.id] += 1
    return broken


def lasting_seniors(committee: Mapping[str, Member], senior_of: SeniorOf) -> dict[str, str]:
    """Returns `senior_of` without the area chairs who cannot stay under their senior."""
    broken = broken_links(committee, senior_of)
    return {chair: senior for chair, senior in senior_of.items() if chair not in broken}


def inferred_seniors(roles: Mapping[PairIds, str]) -> dict[str, str]:
    """Infers each area chair's senior from seats: the senior who shares most of their papers."""
    seniors = by_paper(pair for pair, role in roles.items() if role == SENIOR)
    shared: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for paper, chair in sorted(pair for pair, role in roles.items() if role == "area_chair"):
        shared[chair].update(seniors.get(paper, ()))
    return {chair: counts.most_common(1)[0][0] for chair, counts in shared.items() if counts}


def outgoing_seniors(
    committee: Mapping[str, Member], seats: Collection[PairIds], barred: Collection[PairIds]
) -> set[PairIds]:
    """Returns the seats that seniors lose because the paper's area chair has to leave them."""
    seniors = by_paper(seat for seat in seats if committee[seat[1]].role == SENIOR)
    fixed, outgoing = fixed_seniors(committee.values()) if seniors else {}, set()
    of_chairs = ((name, paper) for paper, name in seats if committee[name].role == "area_chair")
    for chair, papers in by_paper(of_chairs).items():
        for senior in {name for paper in papers for name in seniors.get(paper, ())}:
            own = {(paper, senior) for paper in papers}
            if fixed.get(chair, senior) != senior or any(seat in barred for seat in own):
                outgoing |= own
    return outgoing
