"""Scheduling the shards that compute features: when documents arrive, or when scoring starts."""

from contextlib import suppress

from peerage.services.scoring.features.encoder import Encoder, NoEncoderError, keys_by_identity
from peerage.services.scoring.features.packs import WORDS, FeatureIndex
from peerage.services.scoring.jobs import shards, time_left
from peerage.services.scoring.models import selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.records import corpus, queries
from peerage.shared.records.corpus import Corpus
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.runtime.jobs.requests import FeaturesRequest, PreparationRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx


def run_preparation(work: Work, _: PreparationRequest) -> Done | Wait:
    """Computes in advance the features that the conference's scoring settings will need."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {}).scoring
        if TEXT in queries.signals(tx, work.scope):
            return Done(lambda _: None)
    encoder = None
    if selection.needs_encoder(settings.model):
        with suppress(NoEncoderError):  # The scoring job will report this.
            encoder = Encoder.find(settings, work.config)
    with work.database.read() as tx:
        indexes = feature_indexes(tx, work, corpus.load(tx, work.scope, settings), encoder)
        planned = shards.plan(tx, work, indexes, settings)
    return _wait(work, planned, encoder, until=0.99) if planned else Done(lambda _: None)


def feature_indexes(
    tx: Tx, work: Work, texts: Corpus, encoder: Encoder | None
) -> dict[str, FeatureIndex]:
    """Returns, by extractor, the index of the documents' stored word counts or embeddings."""
    keys, organisation = texts.keys, work.scope.organisation
    indexes = {WORDS: FeatureIndex.find(tx, organisation, WORDS, keys)}
    if encoder:
        wanted = keys_by_identity(
            encoder.identity, keys, texts.papers.values(), quick=encoder.quick
        )
        for identity, own in wanted.items():
            indexes[identity] = FeatureIndex.find(tx, organisation, identity, keys, only=own)
    return indexes


def wait_for_missing(
    tx: Tx,
    work: Work,
    indexes: dict[str, FeatureIndex],
    settings: ScoringSettings,
    encoder: Encoder | None,
) -> Wait | None:
    """Returns the jobs that will compute the missing features, or None if none is missing."""
    lacking = {name for name, index in indexes.items() if index.missing}
    preparing = lifecycle.unfinished(tx, work.scope.conference, Kind.PREPARATION)
    if lacking and preparing:
        # Wait for the running preparation, unless it computes embeddings that this job won't use.
        prepared = shards.configured_encoder(tx, work)
        if lacking != {WORDS} and prepared == shards.encoder_settings(settings):
            return Wait([], time_left.joining_step(tx, preparing), until=0.8, others=preparing)
        if lacking == {WORDS} and prepared is None:
            return Wait([], "Counting words", until=0.8, others=preparing)
    planned = shards.plan(tx, work, indexes, settings)
    return _wait(work, planned, encoder, until=0.8) if planned else None


def _wait(
    work: Work, planned: list[FeaturesRequest], encoder: Encoder | None, until: float
) -> Wait:
    step = time_left.first_step(work, planned, encoder)
    return Wait([specs.FEATURES.job(shard) for shard in planned], step, until)
