"""Whether a run is stale: it never changes, but the conference does.

`flaws` is the one place that decides it. Every reply, page, file and export shows its answer.
"""

from collections.abc import Callable, Collection, Iterable, Mapping

import sqlalchemy as sa

from peerage.shared.api.jobs import Kind
from peerage.shared.api.results import Staleness
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.seats import PairProblem
from peerage.shared.records import prospects, versions
from peerage.shared.records.participants import participants_of
from peerage.shared.results import scores
from peerage.shared.results.flaws import Flaw, in_words
from peerage.shared.results.freshness import decisions, exports, matching
from peerage.shared.results.runs import AnyRun, by_id
from peerage.shared.results.seating import MOST_RUNS_KEPT, problems_among
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx
from peerage.shared.storage.schema import current_assignments, runs


def stale(
    tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun, hidden: Collection[str] = ()
) -> list[Staleness]:
    """Says why a run is stale, in words, without telling of the `hidden` papers."""
    shown = [each for each in flaws(tx, scope, blobs, run.id) if each.paper not in hidden]
    return _in_words(tx, scope, frozenset(shown), run.kind) if shown else []


def is_stale(tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun, hidden: Collection[str]) -> bool:
    """Returns whether `stale` has anything to say. It stops at the first flaw, so is quicker."""
    return any(each.paper not in hidden for each in _CHECKS[run.kind](tx, scope, blobs, run))


@versions.cached_until_changed("reviewers", most=8)
def _in_words(tx: Tx, scope: Scope, shown: frozenset[Flaw], kind: Kind) -> list[Staleness]:
    return in_words(shown, kind, participants_of(tx, scope).committee)


def problems(tx: Tx, scope: Scope, blobs: Blobs, run: str) -> dict[PairIds, PairProblem]:
    """Returns those of a run's pairs that no longer hold, each with the reason."""
    return problems_among(flaws(tx, scope, blobs, run))


def records_and_runs(tx: Tx, scope: Scope) -> object:
    """Returns a value that changes whenever a record or a current run does."""
    ours = {"conference_id": scope.conference}
    # A job that was started earlier can end later, so the latest id alone would not tell.
    sources = sa.select(sa.func.count()).select_from(runs).filter_by(**ours)
    sources = sources.where(runs.c.kind.in_((Kind.SCORES, Kind.DECISIONS)))
    chosen = sa.select(current_assignments.c.run_id).filter_by(**ours).scalar_subquery()
    return versions.current(tx, scope), tuple(tx.execute(sources.add_columns(chosen)).one())


@versions.cached_until_changed(or_until=records_and_runs, most=MOST_RUNS_KEPT)
def flaws(tx: Tx, scope: Scope, blobs: Blobs, run: str) -> list[Flaw]:
    """Returns every way in which today's records touch a run."""
    stored = by_id(tx, run)
    return list(_CHECKS[stored.kind](tx, scope, blobs, stored)) if stored.kind in _CHECKS else []


def _of_import(tx: Tx, scope: Scope, _: Blobs, run: AnyRun) -> Iterable[Flaw]:
    """An import is done with. But a dry run tells what would happen to the records as they were."""
    then, now = run.basis.versions, versions.current(tx, scope)
    if then is None or not run.summary.dry_run:
        return []
    changed = [kind for kind in now if now[kind] != then.get(kind) and "." not in kind]
    return [Flaw("records", detail=kind.replace("_", "-")) for kind in changed]


def _of_recruiting(tx: Tx, scope: Scope, _: Blobs, run: AnyRun) -> Iterable[Flaw]:
    """Goes by versions alone, as any paper, member or answer can change whom to choose."""
    kinds = {"papers": "papers", "reviewers": "reviewers", "prospects": prospects.VERSION}
    kinds |= {"settings": versions.SETTINGS}
    if run.summary.settings.reviews_per_submission:
        kinds["reviews"] = "reviews"
    return [Flaw(flaw) for flaw, kind in kinds.items() if not run.has_read(tx, scope, [kind])]


_CHECKS: Mapping[str, Callable[[Tx, Scope, Blobs, AnyRun], Iterable[Flaw]]] = {
    Kind.IMPORT: _of_import,
    Kind.SCORES: scores.flaws,
    Kind.EVALUATION: scores.flaws,
    Kind.ELICITATION: matching.of_elicitation,
    Kind.ASSIGNMENT: matching.of_assignment,
    Kind.TRIAL: matching.of_assignment,
    Kind.AUDIT: matching.of_audit,
    Kind.RECRUITING: _of_recruiting,
    Kind.DECISIONS: decisions.flaws,
    Kind.EXPORT: exports.flaws,
}
