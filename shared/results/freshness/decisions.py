"""What makes decisions stale."""

from collections.abc import Callable, Iterator

from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records import pairs, versions
from peerage.shared.records.participants import participants_of
from peerage.shared.results import run_settings
from peerage.shared.results.decision_inputs import (
    COUNTING_KINDS,
    awaited_reviews,
    conflicted_reviews,
    counted_reviews,
    load_overrides,
    of_overrides,
    of_papers,
)
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.inputs import Changes, Section, differences, keyed
from peerage.shared.results.runs import StoredDecisions
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx


def flaws(tx: Tx, scope: Scope, blobs: Blobs, run: StoredDecisions) -> Iterator[Flaw]:
    yield from of_ranking(tx, scope, blobs, run)
    for paper, _, _ in _changes(tx, scope, blobs, run).of("overrides"):
        yield Flaw("overrides", paper)
    yield from run_settings.flaws(tx, scope, run)


def of_ranking(tx: Tx, scope: Scope, blobs: Blobs, run: StoredDecisions) -> Iterator[Flaw]:
    """Yields the changes to papers, reviews and conflicts that affect a run's ranking."""
    changes = _changes(tx, scope, blobs, run)
    for paper, old, new in changes.of("papers"):
        how = "is in another track" if type(old) is type(new) else "has another status"
        what = _change(old, new, "is new", "no longer takes part", how)
        yield Flaw("papers", paper, detail=what)
    try:
        yield from _of_reviews(tx, scope, run, changes)
    except BadInputError:
        yield Flaw("reviews", detail="there are none that can be scored as these were")
    yield from _of_conflicts(tx, scope, run)
    for paper, then, now in changes.of("awaited"):
        if not (then and now):
            what = "was given more reviewers" if now else "waits for no more reviews"
            yield Flaw("papers", paper, detail=what)


def _of_conflicts(tx: Tx, scope: Scope, run: StoredDecisions) -> Iterator[Flaw]:
    basis = run.basis
    if basis.known is not None and run.has_read(tx, scope, COUNTING_KINDS):
        return
    known, today = set(basis.known or ()), set(conflicted_reviews(tx, scope))
    yield from today - known
    papers, reviewed = participants_of(tx, scope).papers, pairs.reviewed(tx, scope)
    for _, paper, reviewer, _ in known - today:
        if paper in papers and (paper, reviewer) in reviewed:
            yield Flaw("reviews", paper, reviewer, "is no longer in conflict")


def _of_reviews(tx: Tx, scope: Scope, run: StoredDecisions, changes: Changes) -> Iterator[Flaw]:
    if "reviews" not in changes.touched:
        return
    papers, set_aside = participants_of(tx, scope).papers, pairs.set_aside(tx, scope)
    # `_of_conflicts` reports the reviews that began or ceased to count through a conflict.
    conflicted = {each[1:3] for each in (*(run.basis.known or ()), *conflicted_reviews(tx, scope))}
    changed = set()
    for paper, then, now in changes.of("reviews"):
        changed.add(paper)
        for (role, reviewer), old, new in differences(then or {}, now or {}):
            if role == "area_chair" and not (then and now):
                continue  # It began or ceased to count only because its paper's reviews did.
            if paper in papers and (paper, reviewer) not in conflicted:
                gone = "is set aside" if (paper, reviewer) in set_aside else "was deleted"
                what = _change(old, new, "is new", gone, "has other scores")
                yield Flaw("reviews", paper, reviewer, what)
    if run.summary.undecided is not None:
        for paper, _, _ in changes.of("rejected"):
            if paper in papers and paper not in changed:
                yield Flaw("reviews", paper, detail="has other recommendations")


def _changes(tx: Tx, scope: Scope, blobs: Blobs, run: StoredDecisions) -> Changes:
    def scored() -> tuple[Section, Section]:
        return _scores(tx, scope, run.summary.settings.model_dump_json(exclude_unset=True))

    readers: dict[str, Callable[[], Section]] = {
        "papers": lambda: of_papers(participants_of(tx, scope).papers.values()),
        "reviews": lambda: scored()[0],
        "rejected": lambda: scored()[1],
        "awaited": lambda: awaited_reviews(tx, scope),
        "overrides": lambda: of_overrides(load_overrides(tx, scope).values()),
    }
    return Changes(tx, scope, blobs, run, lambda name: readers[name]())


def _change(old: object, new: object, added: str, removed: str, changed: str) -> str:
    if old is None:
        return added
    return removed if new is None else changed


@versions.cached_until_changed(*COUNTING_KINDS)
def _scores(tx: Tx, scope: Scope, settings: str) -> tuple[Section, Section]:
    """Returns today's sections "reviews" and "rejected"."""
    scored = counted_reviews(tx, scope, DecisionSettings.model_validate_json(settings))
    by_role = {"reviewer": scored.reviews, "area_chair": scored.metas}
    reviews = keyed(
        (role, review.paper, review.reviewer, review.score, review.confidence)
        for role, own in by_role.items()
        for review in own
    )
    return reviews, scored.rejected_papers()
