"""The figures of the closing report, which can be published: it names nobody, even by a count."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import combinations
from statistics import fmean
from typing import Any

from peerage.services.gateway.reporting.decision_tables import RANKING, REVIEWS
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.domain.people import by_paper
from peerage.shared.records import pairs, prospects, topics
from peerage.shared.records.participants import participants_of, withdrawn_papers
from peerage.shared.results import seating
from peerage.shared.storage.database import Tx

SMALLEST_GROUP = 10

Groups = dict[str, set[str]]


def figures(tx: Tx, viewer: Viewer, run: str) -> dict[str, Any]:
    scope, participants = viewer.scope, participants_of(tx, viewer.scope)
    papers, committee = participants.papers, participants.committee
    decisions = tx.execute(RANKING.rows(run, viewer.screen))
    accepted = {row.paper for row in decisions if row.decision == "accept" and row.paper in papers}
    written, owed = pairs.reviewed(tx, scope), seating.owed(tx, scope)
    reviews = {pair for pair in written if committee[pair[1]].role == "reviewer"}
    writers = by_paper(reviews)
    tracks = publishable(
        topics.grouped_by_name((paper.track, paper.id) for paper in papers.values())
    )
    roles = topics.grouped_by_name(
        (m.role.replace("_", " ") + "s", m.id) for m in committee.values()
    )
    groups = topics.grouped_by_name(
        (next(iter(m.groups), ""), m.id) for m in committee.values() if m.role == "reviewer"
    )
    delivered = {member for _, member in written}

    def acceptance(by_name: Groups) -> dict[str, tuple[int, int]]:
        return {name: (len(own), len(own & accepted)) for name, own in by_name.items()}

    def completion(by_name: Groups) -> dict[str, tuple[int, int]]:
        return {name: (len(own), len(own & delivered)) for name, own in by_name.items()}

    return {
        "papers": len(papers),
        "accepted": len(accepted),
        "gone": Counter(paper.status for paper in withdrawn_papers(tx, scope).values()),
        "by_track": acceptance(tracks),
        "by_topic": acceptance(publishable(topics.of_papers(tx, scope))),
        "members": len(committee),
        "answers": Counter(row.state for row in prospects.stored(tx, scope).values()),
        "by_role": completion(publishable(roles)),
        "by_group": completion(publishable(groups)),
        "reviews": len(reviews),
        "owed": len(owed),
        "reviews_by_track": {
            name: (
                len({r for p in own for r in writers.get(p, ())}),
                sum(len(writers.get(p, ())) for p in own),
            )
            for name, own in tracks.items()
        },
        **_agreement(tx, viewer, run),
    }


def publishable(groups: Mapping[str, Collection[str]]) -> Groups:
    """Joins the small groups as "Other", and more until that is not small either.

    Merely leaving a group out would not do, as the total would give it away.
    """
    kept = {name: set(own) for name, own in sorted(groups.items(), key=lambda item: -len(item[1]))}
    other = kept.pop(topics.OTHER, set()) | kept.pop("", set())
    while kept and min(len(other) or SMALLEST_GROUP, *map(len, kept.values())) < SMALLEST_GROUP:
        other |= kept.popitem()[1]
    return kept | {topics.OTHER: other} if kept and other else kept


def _agreement(tx: Tx, viewer: Viewer, run: str) -> dict[str, Any]:
    scores = defaultdict(list)
    for review in tx.execute(REVIEWS.rows(run, viewer.screen).filter_by(role="reviewer")):
        scores[review.paper].append(review.score)
    compared = [own for own in scores.values() if len(own) > 1]
    if len(compared) < SMALLEST_GROUP:
        return {"gap": None}
    gaps = [abs(first - second) for own in compared for first, second in combinations(own, 2)]
    every = sorted(score for own in scores.values() for score in own)
    # The mean distance between any two of the sorted scores.
    weighted = sum((2 * at - len(every) + 1) * score for at, score in enumerate(every))
    return {"gap": fmean(gaps), "gap_by_chance": 2 * weighted / (len(every) * (len(every) - 1))}
