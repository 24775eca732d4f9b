"""Reads the concerns of a run's panels, by today's records. It needs no matrix of scores."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

import sqlalchemy as sa

from peerage.shared.api.assignments import PROBLEMS
from peerage.shared.domain import addresses, concerns, scales
from peerage.shared.domain.affinity import BIDS, SUBJECTS, TEXT
from peerage.shared.domain.concerns import SEVERITY, Concern, PanelJudge
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.institutions import readings
from peerage.shared.domain.institutions.places import UNIT, Place
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.scope import Scope
from peerage.shared.records import inventory, pairs, registries
from peerage.shared.records.conflicts import coauthors_of
from peerage.shared.records.participants import PARTICIPANT_KINDS, participants_of
from peerage.shared.records.versions import FOUND_CONFLICTS, cached_until_changed
from peerage.shared.results import layers, runs, seating
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.freshness import matching
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.database import Tx, plain_rows

Expertise = dict[str, float | None]  # by member of a panel: their score for the paper's topic


@dataclass(frozen=True)
class JudgedPanels:
    """A run's panels with the concerns that follow from who sits on them."""

    judge: PanelJudge
    expertise: dict[str, Expertise]  # by paper; without seniors, and those who have left

    @cached_property
    def concerns(self) -> dict[str, list[Concern]]:
        """By paper, for the papers that have any."""
        found = {paper: self.judge.concerns(paper, own) for paper, own in self.expertise.items()}
        return {paper: own for paper, own in found.items() if own}


def topic_source(weights: Mapping[str, float]) -> str | None:
    """Returns the source of scores that best tells who knows a paper's topic."""
    return next(
        (name for name in (TEXT, SUBJECTS, *weights) if name in weights.keys() - {BIDS}), None
    )


def of_run(
    tx: Tx, scope: Scope, run: StoredAssignment, hidden: frozenset[str]
) -> dict[str, list[Concern]]:
    """Returns the concerns of each paper that has any, the worst first.

    The `hidden` papers are left out, and have no effect on what counts as far from the topic.
    """
    shown = participants_of(tx, scope).papers.keys() - hidden
    found = defaultdict(list)
    for flaw in sorted(matching.of_all_seats(tx, scope, run)):
        if flaw.paper in shown:
            found[flaw.paper].append(_of_flaw(flaw))
    for paper, concern in () if hidden else _of_mutual_reviewing(tx, scope, run):
        if paper in shown:
            found[paper].append(concern)
    written = pairs.reviewed_and_kept(tx, scope)
    for paper, own in judged(tx, scope, run.id, hidden).concerns.items():
        gone = {c.people[0] for c in found.get(paper, ()) if c.kind == "lost_seat"}
        for each in own:
            is_over = each.kind == "unwilling" and (paper, each.people[0]) in written
            if not is_over and gone.isdisjoint(each.people):
                found[paper].append(each)
    return {paper: sorted(own, key=lambda c: SEVERITY[c.kind]) for paper, own in found.items()}


@cached_until_changed(*PARTICIPANT_KINDS, "bids", "archives", FOUND_CONFLICTS)
def judged(tx: Tx, scope: Scope, run: str, hidden: frozenset[str]) -> JudgedPanels:
    participants, summary = participants_of(tx, scope), runs.by_id(tx, run).summary
    committee = participants.committee
    open_papers = {p.id for p in participants.papers.values() if not p.is_closed} - hidden
    query, source = layers.pairs(run).order_by(None), topic_source(summary.weights)
    columns = query.selected_columns
    topic = columns.parts[source].as_float() if source else sa.null()
    query = query.with_only_columns(columns.paper, columns.reviewer, columns.role, topic)
    expertise: dict[str, Expertise] = defaultdict(dict)
    best: dict[str, float] = {}
    for paper, name, role, score in plain_rows(tx, query.where(columns.role != SENIOR)):
        if paper in open_papers and name in committee and committee[name].role == role:
            expertise[paper][name] = score
            if role == "reviewer" and score is not None:
                best[paper] = max(best.get(paper, score), score)
    judge = PanelJudge(
        committee,
        _workplaces(tx, scope),
        coauthors_of(tx, scope),
        concerns.newcomers_among(committee.values(), inventory.publications_by_member(tx, scope)),
        _Refusals(pairs.bids(tx, scope), summary.settings.bid_values),
        concerns.close_enough(list(best.values())),
    )
    return JudgedPanels(judge, dict(expertise))


@dataclass(frozen=True)
class _Refusals:
    """The pairs whose bid is worth nothing, as in a match."""

    bids: Mapping[str, Mapping[str, ScaleValue]]  # by paper, and then by member
    values: Mapping[str, float]  # of the labels that the run gave a value of its own

    def __contains__(self, pair: object) -> bool:
        assert isinstance(pair, tuple)
        bid = self.bids.get(pair[0], {}).get(pair[1])
        if bid is None or bid in scales.ABSENT_BIDS:
            return False
        own = self.values.get(bid) if isinstance(bid, str) else bid
        return (scales.BIDS.weight(bid) if own is None else own) <= 0


@cached_until_changed("reviewers", FOUND_CONFLICTS)
def _workplaces(tx: Tx, scope: Scope) -> dict[str, dict[str, str]]:
    """Returns where each member certainly works now, by their institution and main address."""
    committee, directory = participants_of(tx, scope).committee, registries.directory_of(tx, scope)
    hosts = {m.id: own[0].partition("@")[2] for m in committee.values() if (own := m.addresses)}
    users = Counter(hosts.values())

    @cache
    def places(institution: str, host: str) -> dict[str, str]:
        found = [reading.place for reading in readings.of_names(institution, directory)]
        # A host that most of the committee has is the conference's own, or a stand-in.
        is_telling = host and 2 * users[host] <= max(len(committee), 4)
        if (
            is_telling
            and addresses.organisation_domain(host)
            and not addresses.is_shared_host(host)
        ):
            found.append(readings.of_host(host, directory).place)
        labels: dict[str, str] = {}
        for place in found:  # A name comes before a domain, and so is what a concern shows.
            labels.setdefault(_key_of(place), place.label)
        return {key: label for key, label in labels.items() if key}

    return {m.id: places(m.institution, hosts.get(m.id, "")) for m in committee.values()}


def _key_of(place: Place) -> str:
    return place.employer_key or ("" if place.kind == UNIT else place.exact and place.full_name)


def _of_flaw(flaw: Flaw) -> Concern:
    people = (flaw.reviewer,) if flaw.reviewer else ()
    if flaw.kind in PROBLEMS:
        return Concern("lost_seat", people, flaw.detail, flaw.kind)
    if flaw.kind == "missing_pair":
        return Concern("open_seat", people)
    if flaw.kind == "open_seats":
        return Concern("open_seat", detail=flaw.detail)
    return Concern(
        "broken_rule" if flaw.kind == "rule" else "suspected_conflict", people, flaw.detail
    )


def _of_mutual_reviewing(
    tx: Tx, scope: Scope, run: StoredAssignment
) -> Iterator[tuple[str, Concern]]:
    """Yields the kept seats that break a firm rule against reviewing each other, by paper."""
    settings = run.summary.settings
    rules = {
        "no_mutual_reviewing": settings.no_mutual_reviewing,
        "forbid_rings": settings.forbid_rings > 1,
    }
    firm = [rule for rule, is_set in rules.items() if is_set and rule not in settings.soft]
    for case in run.summary.mutual_reviewing if firm else ():
        seats = seating.seats_of(tx, scope, run.id)
        own: list[PairIds] = [
            (p, r) for p in case.papers for r in case.reviewers if (p, r) in seats
        ]
        yield from ((paper, Concern("broken_rule", (r,), f"breaks {firm[0]}")) for paper, r in own)
