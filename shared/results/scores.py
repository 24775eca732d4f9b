"""Decides whether the latest scores are up to date for matching, or must be computed again."""

from collections.abc import Iterator

from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, inventory, queries
from peerage.shared.results import run_settings, runs
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.inputs import Changes, Section, differences, keyed
from peerage.shared.results.runs import AnyRun, StoredScores
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx


def in_use(tx: Tx, scope: Scope) -> StoredScores | None:
    """Returns the scores run that matching reads, or None if text scores were uploaded."""
    uploaded = TEXT in queries.signals(tx, scope)
    return None if uploaded else runs.SCORES.latest(tx, scope.conference)


def due(tx: Tx, scope: Scope, blobs: Blobs, *, exactly: bool) -> ScoringSettings | None:
    """Returns the settings to score with, if the text scores are missing or out of date.

    A paper or a reviewer that has gone shifts the other scores only slightly. With `exactly`, even
    that counts, so that the scores are the very ones that scoring afresh would give.
    """
    if TEXT in queries.signals(tx, scope) or not inventory.can_score(tx, scope):
        return None
    if (latest := runs.SCORES.latest(tx, scope.conference)) is None:
        return ScoringSettings()
    changes = _changes(tx, scope, blobs, latest)
    is_due = any(flaws(tx, scope, blobs, latest)) or bool(corpus.outdated_pdfs(tx, scope))
    if exactly and not is_due:
        is_due = latest.summary.is_extension or any(any(changes.of(s)) for s in changes.touched)
    return ScoringSettings(**run_settings.for_today(tx, scope, latest)) if is_due else None


def flaws(tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun) -> Iterator[Flaw]:
    """Yields the texts, self-assessments and settings that have changed since a scores run."""
    yield from run_settings.flaws(tx, scope, run)
    changes = _changes(tx, scope, blobs, run)
    for paper, old, new in changes.of("papers"):
        if new:
            yield Flaw("papers", paper, detail="was rewritten" if old else "is new")
    for reviewer, old, new in changes.of("archives"):
        if new is not None and (old or new):
            yield Flaw("archives", reviewer=reviewer, detail="is new" if old is None else "")
    for paper, old, new in changes.of("ratings"):
        for reviewer, _, _ in differences(old or {}, new or {}):
            if paper in corpus.paper_keys(tx, scope) and reviewer in corpus.archive_keys(tx, scope):
                yield Flaw("ratings", paper, reviewer)


def _changes(tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun) -> Changes:
    def today(name: str) -> Section:
        if name == "ratings":
            settings = run.summary.settings if run.kind == Kind.SCORES else run.summary.scoring
            return keyed(corpus.ratings(tx, scope, settings)[0])
        return corpus.paper_keys(tx, scope) if name == "papers" else corpus.archive_keys(tx, scope)

    return Changes(tx, scope, blobs, run, today)
