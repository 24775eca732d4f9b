"""Reads the inputs of decisions, and lists them as the sections of a run's inputs.json."""

from collections import Counter
from collections.abc import Iterable

from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.records import Override
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.people import PairIds, Paper
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import DecisionNotice
from peerage.shared.records import pairs, queries, reviews, versions
from peerage.shared.records.conflicts import CONFLICT_KINDS, conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs
from peerage.shared.results.flaws import CONFLICTED_REVIEW, Flaw
from peerage.shared.results.inputs import Section
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

# The kinds of record that decide which reviews there are, and which of them count.
COUNTING_KINDS = *CONFLICT_KINDS, "papers", "reviews", "meta_reviews", "declines"


def of_papers(papers: Iterable[Paper]) -> Section:
    """Returns each paper's track, or [track, status] for a paper that was rejected early."""
    return {p.id: [p.track, p.status] if p.is_closed else p.track for p in papers}


def of_overrides(overrides: Iterable[Override]) -> Section:
    return {each.paper: each.tier or each.decision for each in overrides}


def load_overrides(tx: Tx, scope: Scope) -> dict[str, StoredOverride]:
    """Returns the overrides of the active papers, by paper."""
    rows = tx.execute(queries.active_pairs(scope, schema.overrides))
    return {row.paper: StoredOverride.model_validate(row, from_attributes=True) for row in rows}


@versions.cached_until_changed(*COUNTING_KINDS)
def conflicted_reviews(tx: Tx, scope: Scope) -> list[Flaw]:
    """Returns the reviews and meta-reviews whose writer is in certain conflict with the paper."""
    certain, papers = conflicts_of(tx, scope).certain, participants_of(tx, scope).papers
    found = (pair for pair in certain.among(pairs.reviewed(tx, scope)) if pair[0] in papers)
    in_order = sorted(found, key=lambda pair: (natural_key(pair[0]), pair))
    return [Flaw(CONFLICTED_REVIEW, *pair) for pair in in_order]


def counted_reviews(tx: Tx, scope: Scope, settings: DecisionSettings) -> reviews.ScoredReviews:
    """Reads and scores the reviews, without those that are in conflict or set aside."""
    scored = reviews.load(tx, scope, settings, not_counted(tx, scope))
    papers = participants_of(tx, scope).papers
    aside = sorted(pairs.set_aside(tx, scope) & pairs.reviewed(tx, scope))
    told = [DecisionNotice.REVIEWS_SET_ASIDE(*pair) for pair in aside if pair[0] in papers]
    return scored._replace(notices=[*scored.notices, *told])


def not_counted(tx: Tx, scope: Scope) -> set[PairIds]:
    """Returns the pairs whose review is in conflict with the paper, or is set aside."""
    conflicted = {(each.paper, each.reviewer) for each in conflicted_reviews(tx, scope)}
    return conflicted | pairs.set_aside(tx, scope)


def usual_panel_size(tx: Tx, scope: Scope) -> int:
    """Returns `reviewers_per_paper`: that of the current assignment, or else the conference's."""
    if run := runs.ASSIGNMENT.current(tx, scope.conference):
        return run.summary.settings.reviewers_per_paper
    return queries.settings(tx, scope, {}).matching.reviewers_per_paper


def awaited_reviews(tx: Tx, scope: Scope) -> dict[str, int]:
    """Returns how many reviews each paper of a second phase still waits for.

    A second phase gives papers more reviewers by raising their `reviewers_needed`. If every
    paper has its own `reviewers_needed`, the lowest is taken for the usual panel size.
    """
    papers = participants_of(tx, scope).papers
    needed = {p.id: p.reviewers_needed for p in papers.values() if p.reviewers_needed}
    if not needed:
        return {}
    has_default = any(paper.reviewers_needed is None for paper in papers.values())
    usual = usual_panel_size(tx, scope) if has_default else min(needed.values())
    raised = {p: count for p, count in needed.items() if count > usual and not papers[p].is_closed}
    written = review_counts(tx, scope) if raised else Counter()
    return {p: count - written[p] for p, count in raised.items() if count > written[p]}


@versions.cached_until_changed(*COUNTING_KINDS)
def review_counts(tx: Tx, scope: Scope) -> Counter[str]:
    """Returns how many of each paper's reviews count."""
    return Counter(paper for paper, _ in _written(tx, scope) - not_counted(tx, scope))


@versions.cached_until_changed("papers", "reviews")
def _written(tx: Tx, scope: Scope) -> set[tuple[str, str]]:
    return queries.pair_set(tx, scope, schema.reviews)
