"""Decides whether the latest scores are up to date for matching, or must be computed again."""

from collections.abc import Iterator
from typing import Any

from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, inventory, queries, versions
from peerage.shared.results import runs
from peerage.shared.results.findings import Finding
from peerage.shared.results.inputs import Inputs, Section, differences, keyed
from peerage.shared.results.runs import AnyRun, StoredScores
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx


def configured_settings(tx: Tx, scope: Scope) -> dict[str, Any]:
    """Returns the scoring settings that someone has set for the conference."""
    return dict(queries.stored_settings(tx, scope).get("scoring", {}))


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
    if any(findings(tx, scope, blobs, latest)) or corpus.outdated_pdfs(tx, scope):
        return wanted_settings(tx, scope, latest)
    if exactly and (latest.summary.is_extension or any(_changes(tx, scope, blobs, latest))):
        return wanted_settings(tx, scope, latest)
    return None


def wanted_settings(tx: Tx, scope: Scope, run: StoredScores) -> ScoringSettings:
    """Returns a run's scoring settings, with any that the conference was given after it."""
    before = run.summary.choices  # A run of the first release has no such record.
    now = versions.of_scoring_settings(tx, scope)
    configured = configured_settings(tx, scope)
    kept = {name for name in ScoringSettings.model_fields if before.get(name) == now.get(name)}
    own = {name: value for name, value in run.summary.settings.chosen().items() if name in kept}
    defaults = ScoringSettings().model_dump(mode="json")
    return ScoringSettings(
        **defaults | {n: v for n, v in configured.items() if n not in kept} | own
    )


def findings(tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun) -> Iterator[Finding]:
    """Yields the texts, self-assessments and settings that have changed since a scores run."""
    if run.kind == Kind.SCORES:
        used = run.summary.settings
        for name, value in wanted_settings(tx, scope, run):
            if value != getattr(used, name):
                yield Finding("settings", detail=f"`scoring.{name}` is {value}")
    for section, key, old, new in _changes(tx, scope, blobs, run):
        if section == "papers" and new:
            yield Finding("papers", key, detail="was rewritten" if old else "is new")
        elif section == "archives" and new is not None and (old or new):
            yield Finding("archives", reviewer=key, detail="is new" if old is None else "")
        elif section == "ratings" and key in corpus.paper_keys(tx, scope):
            for reviewer, _, _ in differences(old or {}, new or {}):
                if reviewer in corpus.archive_keys(tx, scope):
                    yield Finding("ratings", key, reviewer)


def _changes(
    tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun
) -> Iterator[tuple[str, str, Any, Any]]:
    """Yields the section, the key, and the old and the new value of each input that differs."""
    read = Inputs(blobs, run)
    for name in run.touched_sections(tx, scope):
        for change in differences(read.section(name), _section(tx, scope, run, name)):
            yield name, *change


def _section(tx: Tx, scope: Scope, run: AnyRun, name: str) -> Section:
    if name == "ratings":
        settings = run.summary.settings if run.kind == Kind.SCORES else run.summary.scoring
        return keyed(corpus.ratings(tx, scope, settings)[0])
    return corpus.paper_keys(tx, scope) if name == "papers" else corpus.archive_keys(tx, scope)
