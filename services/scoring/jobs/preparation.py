"""Having features computed once, in shards: when documents arrive, or else when they are needed."""

from collections.abc import Sequence
from contextlib import suppress

from peerage.services.scoring.features.encoder import Encoder, NoEncoderError
from peerage.services.scoring.features.packs import WORDS, FeatureIndex
from peerage.services.scoring.jobs import shards
from peerage.services.scoring.models import selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.sources import TEXT
from peerage.shared.errors import counted
from peerage.shared.records import corpus, queries
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.runtime.jobs.requests import FeaturesRequest, PreparationRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx


def run_preparation(work: Work, _: PreparationRequest) -> Done | Wait:
    """Computes ahead of time the features that the conference's own settings are going to need."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {}).scoring
        if TEXT in queries.signals(tx, work.scope):
            return Done(lambda _: None)
    encoder = None
    if selection.needs_encoder(settings.model):
        with suppress(NoEncoderError):  # Scoring will say so.
            encoder = Encoder.find(settings, work.config)
    with work.database.read() as tx:
        keys = corpus.load(tx, work.scope, settings).keys
        planned = shards.plan(tx, work, feature_indexes(tx, work, keys, encoder), settings)
    return _wait(planned, until=0.99) if planned else Done(lambda _: None)


def feature_indexes(
    tx: Tx, work: Work, keys: Sequence[str], encoder: Encoder | None
) -> dict[str, FeatureIndex]:
    """Returns where the documents' word counts are, and their embeddings, by extractor."""
    extractors = [WORDS, encoder.identity] if encoder else [WORDS]
    return {name: FeatureIndex.find(tx, work.scope.organisation, name, keys) for name in extractors}


def wait_for_missing(
    tx: Tx, work: Work, indexes: dict[str, FeatureIndex], settings: ScoringSettings
) -> Wait | None:
    """Returns the jobs to wait for until the features are all there, or None if they are."""
    lacking = {name for name, index in indexes.items() if index.missing}
    preparing = lifecycle.unfinished(tx, work.scope.conference, Kind.PREPARATION)
    if lacking and preparing:
        # It is already doing this work. Only embeddings that we have no use for are not awaited.
        embeds = selection.needs_encoder(queries.settings(tx, work.scope, {}).scoring.model)
        if lacking != {WORDS}:
            return Wait([], "Embedding documents", until=0.8, others=preparing)
        if not embeds:
            return Wait([], "Counting words", until=0.8, others=preparing)
    planned = shards.plan(tx, work, indexes, settings)
    return _wait(planned, until=0.8) if planned else None


def _wait(planned: list[FeaturesRequest], until: float) -> Wait:
    embedded = sum(shard.count for shard in planned if shard.extractor != WORDS)
    step = f"Embedding {counted(embedded, 'document')}" if embedded else "Counting words"
    return Wait([specs.FEATURES.job(shard) for shard in planned], step, until)
