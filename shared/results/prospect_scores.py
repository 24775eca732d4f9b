"""The text scores of the committee and the prospects together. Only recruiting reads them."""

import hashlib

from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.corpus import Corpus
from peerage.shared.results import run_settings, runs
from peerage.shared.results.inputs import manifest
from peerage.shared.storage.database import Tx


def settings_of(tx: Tx, scope: Scope) -> ScoringSettings:
    """Returns the settings with which a match would score today."""
    if latest := runs.SCORES.latest(tx, scope.conference):
        return ScoringSettings(**run_settings.for_today(tx, scope, latest))
    return queries.settings(tx, scope, {}).scoring


def digest(texts: Corpus, settings: ScoringSettings) -> str:
    return hashlib.sha256(manifest(texts.inputs) + settings.model_dump_json().encode()).hexdigest()


def find(tx: Tx, scope: Scope, inputs: str) -> str | None:
    """Returns the blob of the scores that follow from the inputs with this digest, if stored."""
    stored = runs.PROSPECT_SCORES.all(tx, scope.conference)
    return next((run.blobs[runs.MATRIX] for run in stored if run.summary.inputs == inputs), None)
