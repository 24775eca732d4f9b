"""Checking any set of pairs against all the rules, and describing each breach in words."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from peerage.services.matching.formulation.oversight import senior_objection
from peerage.services.matching.formulation.roles import MUTUAL, RINGS, Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.services.matching.solvers import check
from peerage.services.matching.solvers.problem import Problem
from peerage.shared.api.assignments import Breach
from peerage.shared.api.records import ROLES
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import duplicates
from peerage.shared.domain.hierarchy import SENIOR, SeniorOf, inferred_seniors
from peerage.shared.domain.panel_rules import APART, DISTINCT_COAUTHORS
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.statuses import EARLY_REJECTED
from peerage.shared.errors import counted, listed
from peerage.shared.notices import MatchNotice, Notice
from peerage.shared.numerics.arrays import Ints

SHORTFALLS = ("open_seats", "min_load")

LAST_PLACE = "last_place"

_MESSAGES = {
    "reviewers_per_paper": (
        "paper {papers} has too many people assigned: {reviewers}. Remove one, or {remedy}"
    ),
    "max_load": "{reviewers} is over their `max_load`, with papers {papers}",
    "group_max": "paper {papers} has too many of the group {name}: {reviewers}",
    "group_min": (
        "paper {papers} has too few of the group {name}: the seats are taken by {reviewers}"
    ),
    "distinct": "on paper {papers}, {reviewers} have the same {name}",
    "same_person": "on paper {papers}, {reviewers} are the same person, or may be",
    DISTINCT_COAUTHORS: "on paper {papers}, {reviewers} are co-authors",
    APART: "on paper {papers}, {reviewers} are to be kept apart",
    MUTUAL: "{reviewers} review each other, on papers {papers}",
    RINGS: "{reviewers} review each other in a ring, on papers {papers}",
}


def find(
    snapshot: MatchingSnapshot, settings: MatchingSettings, pairs: Collection[PairIds]
) -> list[Breach]:
    """Returns every breach of a hard rule, every open seat and every unmet minimum load."""
    breaches = list(_of_records(snapshot, pairs))
    for role in ROLES:
        formulation = Formulation(snapshot, role)
        if formulation.members:
            closed = [pair for pair in pairs if snapshot.participants.papers[pair[0]].is_closed]
            problem = formulation.problem(settings, kept=closed).essentials()
            numbered = formulation.pair_numbers(pairs)
            breaches += _of_tracks(
                formulation, numbered[~np.isin(numbered, formulation.pair_numbers(snapshot.pins))]
            )
            breaches += (
                describe(formulation, breach) for breach in check.breaches(problem, numbered)
            )
            breaches += _shortfalls(formulation, problem, numbered)
    return breaches


def describe(formulation: Formulation, breach: check.Breach) -> Breach:
    """Turns a breach that the solvers' checker found into a message, with ids for numbers."""
    kind, _, name = breach.rule.partition(".")
    remedy = "raise `area_chairs_per_paper`"
    if formulation.role == "reviewer":
        remedy = (
            f"raise its `reviewers_needed` to {len(breach.pairs)}, as a swap with raise_need does"
        )
    pairs = formulation.pair_ids(breach.pairs)
    text = _MESSAGES.get(breach.rule) or _MESSAGES[kind]
    return _breach(formulation.snapshot, breach.rule, text, pairs, name=name, remedy=remedy)


def as_notice(breach: Breach) -> Notice:
    """Returns the notice for a rule that is broken by seats which had to be kept."""
    return MatchNotice.KEPT_SEATS_BREAK_RULES(
        papers=breach.papers, people=breach.reviewers, problem=breach.message
    )


def of_closed_paper(snapshot: MatchingSnapshot, pair: PairIds) -> Breach:
    text = "paper {papers} was rejected early, so {reviewers} cannot join it"
    return _breach(snapshot, EARLY_REJECTED, text, [pair])


def of_written_review(snapshot: MatchingSnapshot, pair: PairIds) -> Breach:
    text = (
        "{reviewers} has reviewed paper {papers}, and keeps the seat until that review is deleted"
    )
    return _breach(snapshot, "written", text, [pair])


def of_last_places(
    snapshot: MatchingSnapshot,
    settings: MatchingSettings,
    pairs: Collection[PairIds],
    gaining: Collection[str],
    hidden: Collection[str],
) -> Iterator[Breach]:
    """Yields a breach for each member in `gaining` who gets a place that is withheld."""
    visible = [pair for pair in pairs if pair[0] not in hidden]
    text = (
        "{reviewers} may have no place left, as a paper that is hidden from you could have it. "
        "Another organizer has to make this swap"
    )
    for formulation in (Formulation(snapshot, role) for role in ROLES):
        if own := sorted(formulation.column_of.keys() & gaining):
            _, _, room = formulation.problem(settings).remaining(formulation.pair_numbers(visible))
            is_short = room < formulation.places_withheld(pairs, hidden)
            for name in (name for name in own if is_short[formulation.column_of[name]]):
                seats = sorted(pair for pair in visible if pair[1] == name)
                yield _breach(snapshot, LAST_PLACE, text, seats)


def of_seniors(
    snapshot: MatchingSnapshot, senior_of: SeniorOf, pairs: Collection[PairIds]
) -> Iterator[Breach]:
    """Yields a breach for each area chair whose senior area chair cannot take their paper."""
    committee = snapshot.participants.committee
    for paper, chair in sorted(pairs) if snapshot.has_seniors else ():
        is_chair = committee[chair].role == "area_chair"
        if is_chair and (why := senior_objection(snapshot, senior_of, (paper, chair))):
            yield Breach(rule=SENIOR, message=why, papers=[paper], reviewers=[chair])


def of_hierarchy(snapshot: MatchingSnapshot, pairs: Collection[PairIds]) -> Iterator[Breach]:
    """Yields the breaches that concern senior area chairs, in an assignment made elsewhere."""
    roles = {pair: snapshot.participants.committee[pair[1]].role for pair in pairs}
    senior_of = inferred_seniors(roles) | snapshot.fixed_seniors
    overseen = sorted(pair for pair in pairs if pair[1] in senior_of)
    yield from of_seniors(snapshot, senior_of, overseen)
    for paper, chair in overseen if SENIOR in roles.values() else ():
        if (paper, senior_of[chair]) not in pairs:
            text = "{reviewers} is under {senior}, who is not on paper {papers}"
            yield _breach(snapshot, SENIOR, text, [(paper, chair)], senior=senior_of[chair])


def _of_records(snapshot: MatchingSnapshot, pairs: Collection[PairIds]) -> Iterator[Breach]:
    """Yields the breaches that need no solver: conflicts, declines, roles, separations and pins."""
    others = duplicates.other_ids(snapshot.committee)
    roles = {member.id: member.role for member in snapshot.committee}
    for pair in sorted(pairs):
        paper, reviewer = pair
        if evidence := snapshot.conflicts.barred.get(pair):
            text = "{reviewers} has a conflict with paper {papers}: {why}"
            yield _breach(snapshot, "conflict", text, [pair], why=evidence.text)
        if pair in snapshot.declines:
            yield _breach(snapshot, "declined", "{reviewers} declined paper {papers}", [pair])
        for other in others.get(reviewer, ()):
            if (paper, other) in pairs and roles[other] < roles[reviewer]:
                text = "{reviewers} are one person, in two roles on paper {papers}"
                yield _breach(snapshot, "two_roles", text, [pair, (paper, other)])
    for paper, partner in sorted(set(snapshot.apart_from(pairs)).intersection(pairs)):
        beside = snapshot.apart_from([(paper, partner)])
        for pair in (p for p in beside if p in pairs and roles[p[1]] < roles[partner]):
            yield _breach(snapshot, APART, _MESSAGES[APART], [(paper, partner), pair])
    for pair in sorted(snapshot.pins - {*pairs}):
        yield _breach(snapshot, "assigned", "{reviewers} must stay on paper {papers}", [pair])


def _of_tracks(formulation: Formulation, pairs: Ints) -> Iterator[Breach]:
    rows, columns = np.divmod(pairs, len(formulation.members))
    for papers, outsiders in formulation.tracks:
        for pair in formulation.pair_ids(pairs[papers[rows] & outsiders[columns]]):
            text = "{reviewers} does not serve the track of paper {papers}"
            yield _breach(formulation.snapshot, "track", text, [pair])


def _shortfalls(formulation: Formulation, problem: Problem, pairs: Ints) -> Iterator[Breach]:
    unfilled, underload, _ = problem.remaining(pairs)
    for row in np.flatnonzero(unfilled > 0).tolist():
        paper = formulation.papers[row].id
        message = f"paper {paper} lacks {counted(unfilled[row], formulation.noun)}"
        yield Breach(rule="open_seats", message=message, papers=[paper], reviewers=[])
    for column in np.flatnonzero(underload).tolist():
        member = formulation.members[column]
        message = f"{member.label} is {counted(underload[column], 'paper')} below their `min_load`"
        yield Breach(rule="min_load", message=message, papers=[], reviewers=[member.id])


def _breach(
    snapshot: MatchingSnapshot, rule: str, text: str, pairs: Sequence[PairIds], **more: str
) -> Breach:
    papers, reviewers = (list(dict.fromkeys(ids)) for ids in zip(*pairs, strict=True))
    names = listed(snapshot.label_of(each) for each in reviewers)
    message = text.format(papers=listed(papers), reviewers=names, **more)
    return Breach(rule=rule, message=message, papers=papers, reviewers=reviewers)
