"""Which features a job needs, where they are stored, and waiting for those that are missing."""

from collections.abc import Mapping, Sequence

from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.packs import COUNTED, PAIRS, WORDS, FeatureIndex
from peerage.services.scoring.jobs import embeddings, shards, time_left
from peerage.services.scoring.models import selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.records.corpus import Corpus
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage.database import Tx

Needs = Mapping[str, Sequence[str]]  # the keys of documents, by extractor
Indexes = Mapping[str, FeatureIndex]  # by extractor


def needed(
    texts: Corpus, settings: ScoringSettings, encoder: Encoder | None, models: Sequence[str]
) -> Needs:
    """Returns the features that these models need for scoring all pairs."""
    needs = {WORDS: texts.keys}
    if any(map(selection.needs_pairs, models)):
        needs[PAIRS] = texts.keys
    if encoder:
        needs[encoder.identity] = embeddings.for_encoder(texts, settings)
    return needs


def find(tx: Tx, work: Work, needs: Needs) -> Indexes:
    organisation = work.scope.organisation
    return {name: FeatureIndex.find(tx, organisation, name, keys) for name, keys in needs.items()}


def wait_for_missing(
    tx: Tx,
    work: Work,
    texts: Corpus,
    indexes: Indexes,
    settings: ScoringSettings,
    encoder: Encoder | None,
) -> Wait | None:
    """Returns the jobs that will compute the missing features, or None if none is missing."""
    lacking = {name for name, index in indexes.items() if index.missing}
    preparing = lifecycle.unfinished(tx, work.scope.conference, Kind.PREPARATION)
    if lacking and preparing:
        # Wait for the running preparation, unless it computes embeddings that this job won't use.
        prepared, embeds = shards.configured_encoder(tx, work), not lacking.issubset(COUNTED)
        if embeds and prepared == shards.encoder_settings(settings):
            return Wait([], time_left.joining_step(tx, preparing), until=0.8, others=preparing)
        if not embeds and prepared is None:
            return Wait([], "Counting words", until=0.8, others=preparing)
    return start_shards(tx, work, texts, indexes, settings, encoder, until=0.8)


def start_shards(
    tx: Tx,
    work: Work,
    texts: Corpus,
    indexes: Indexes,
    settings: ScoringSettings,
    encoder: Encoder | None,
    *,
    until: float,
) -> Wait | None:
    """Returns new shards for the missing features, or None if none is missing."""
    if not (planned := shards.plan(work, texts, indexes, settings)):
        return None
    step = time_left.first_step(tx, work, planned, encoder)
    return Wait([specs.FEATURES.job(shard) for shard in planned], step, until)
