"""Whether the latest scores will do for matching, or have to be computed again."""

from typing import Any

from peerage.shared.api.expertise import ScoresSummary
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.sources import TEXT
from peerage.shared.records import corpus, inventory, queries, versions
from peerage.shared.results import runs
from peerage.shared.storage.database import Tx


class StoredSummary(ScoresSummary):
    """A run's summary, with what its replies leave out."""

    choices: dict[str, str]  # the versions of the conference's scoring settings when it was made


def configured_settings(tx: Tx, scope: Scope) -> dict[str, Any]:
    """Returns the scoring settings that someone has set for the conference."""
    return dict(queries.stored_settings(tx, scope).get("scoring", {}))


def due(tx: Tx, scope: Scope) -> ScoringSettings | None:
    """Returns the settings to score with, if the text scores are missing or out of date.

    The later choice wins: a run's own settings hold until the conference's are set again.
    """
    if TEXT in queries.signals(tx, scope) or not inventory.can_score(tx, scope):
        return None
    if (latest := runs.latest(tx, scope.conference, Kind.SCORES)) is None:
        return ScoringSettings()
    used = ScoringSettings(**latest.summary["settings"])
    before = latest.summary.get("choices", {})  # A run of the first release has no such record.
    now = versions.of_scoring_settings(tx, scope)
    changed = {
        name: value
        for name, value in configured_settings(tx, scope).items()
        if before.get(name) != now.get(name)
    }
    wanted = ScoringSettings(**latest.summary["settings"] | changed)
    inputs = runs.fingerprint(corpus.load(tx, scope, wanted).inputs)
    return None if (wanted, inputs) == (used, latest.summary["inputs"]) else wanted
