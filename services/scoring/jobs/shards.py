"""Shards: jobs of a few seconds that each compute the features of some documents."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import sqlalchemy as sa
from pydantic_core import from_json, to_json

from peerage.services.scoring.features import packs
from peerage.services.scoring.features.cache import VectorCache
from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.packs import COUNTED, WORDS, FeatureIndex
from peerage.services.scoring.jobs import time_left
from peerage.services.scoring.models import selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.texts.words import count_pairs, count_words
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records import corpus, queries
from peerage.shared.records.corpus import Corpus, Document, Sources
from peerage.shared.runtime.jobs.requests import FeaturesRequest
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx

_FEWEST_EMBEDDED, _MOST_EMBEDDED = 16, 128
_SHARDS_AHEAD = 8
_ABSTRACTS_PER_SHARD = 50_000
_ABSTRACTS_PER_PDF = 30
_EMBEDDED_BETWEEN_REPORTS = 8  # for each thread


def plan(
    work: Work, texts: Corpus, indexes: Mapping[str, FeatureIndex], settings: ScoringSettings
) -> list[FeaturesRequest]:
    """Returns the shards that would compute the missing features.

    Papers and publications go in separate packs, so that erasing papers deletes no archive's
    features. The embeddings that the user's cache has are not spread over shards.
    """
    planned = []

    def add(extractor: str, kind: str, owners: dict[str, str], count: int) -> None:
        persons = {name: texts.prospects[name] for name in texts.prospects.keys() & owners.values()}
        sources = Sources({}, {}, persons)._asdict() | {kind: owners}
        blob, encoder = work.blobs.put(to_json(sources)), encoder_settings(settings)
        planned.append(
            FeaturesRequest(extractor=extractor, encoder=encoder, documents=blob, count=count)
        )

    for extractor, index in indexes.items():
        if not index.missing:
            continue
        cache = VectorCache(work.config.cache_folder, extractor)
        cached = {} if extractor in COUNTED else cache.find(index.missing)
        left = len(index.missing) - len(cached)
        missing = texts.sources(index.missing)
        for kind, owners in (("papers", missing.papers), ("reviewers", missing.reviewers)):
            if ready := {key: owners[key] for key in cached if key in owners}:
                add(extractor, kind, ready, 0)
            for keys in divide(extractor, (key for key in owners if key not in cached), left):
                add(extractor, kind, {key: owners[key] for key in keys}, len(keys))
                left -= len(keys)
    return planned


def encoder_settings(settings: ScoringSettings) -> ScoringSettings:
    """Returns only the settings that determine the encoder, and how much it embeds."""
    names = {"encoder", "pooling", "encoder_documents", "quick"}
    return ScoringSettings(**settings.model_dump(include=names))


def configured_encoder(tx: Tx, work: Work) -> ScoringSettings | None:
    """Returns the conference's encoder settings, or None if its model needs no encoder."""
    settings = queries.settings(tx, work.scope, {}).scoring
    return encoder_settings(settings) if selection.needs_encoder(settings.model) else None


def run_shard(work: Work, request: FeaturesRequest) -> Done:
    """Computes and stores a pack of features for the shard's documents that still lack them."""
    extractor = request.extractor
    organisation = work.scope.organisation
    listed = from_json(work.blobs.get(request.documents))
    with work.database.read() as tx:
        # A list is a shard of an earlier release. The job that waits for it then plans again.
        if isinstance(listed, list) or _is_obsolete(tx, work, request):
            return Done(lambda _: None)
        sources = Sources(**listed)
        keys = [*sources.papers, *sources.reviewers]
        index = FeatureIndex.find(tx, organisation, extractor, keys, _shards_ended_since(work.id))
        missing = set(index.missing)
        documents = [d for d in corpus.documents(tx, work.scope, sources) if d.key in missing]
    if not documents:
        return Done(lambda tx: time_left.renew(tx, work, request.encoder))
    if extractor in COUNTED:
        pack = _count(work, extractor, documents)
    else:
        pack = _embed(work, request, documents)
    row = {"organisation_id": organisation, "extractor": extractor, "id": work.id}
    insert = schema.feature_packs.insert().values(
        **row, blob=work.blobs.put(pack), keys=[document.key for document in documents]
    )

    def save(tx: Tx) -> None:
        tx.execute(insert)
        time_left.renew(tx, work, request.encoder)

    return Done(save)


def _is_obsolete(tx: Tx, work: Work, request: FeaturesRequest) -> bool:
    """Returns whether a preparation planned these embeddings for settings that have changed.

    A user who switches to a quicker model must not wait for the slow one's shards. The preparation
    then plans again.
    """
    if request.extractor in COUNTED:
        return False
    jobs, planner = schema.jobs, schema.jobs.alias()
    query = sa.select(planner.c.kind).where(jobs.c.id == work.id, planner.c.id == jobs.c.parent_id)
    return tx.scalar(query) == Kind.PREPARATION and configured_encoder(tx, work) != request.encoder


def _shards_ended_since(shard: str) -> Query:
    """Selects other jobs' shards that ended after this shard was planned, and may cover it."""
    jobs, own, planner = schema.jobs, schema.jobs.alias(), schema.jobs.alias()
    return sa.select(jobs.c.id).where(
        own.c.id == shard,
        planner.c.id == own.c.parent_id,
        jobs.c.organisation_id == own.c.organisation_id,
        jobs.c.parent_id != planner.c.id,
        jobs.c.finished_at >= planner.c.claimed_at,
    )


def _count(work: Work, extractor: str, documents: list[Document]) -> bytes:
    with work.database.read() as tx:
        texts = (corpus.full_text(tx, work.scope, document) for document in documents)
        if extractor == WORDS:
            return packs.pack_words(count_words(texts))
        return packs.pack_pairs(count_pairs(texts))


def _embed(work: Work, request: FeaturesRequest, documents: list[Document]) -> bytes:
    text_of = {document.key: document.text for document in documents}

    def compute(keys: list[str]) -> Floats:
        encoder = Encoder.with_identity(request.extractor, request.encoder, work.config)
        parts, step = [], _EMBEDDED_BETWEEN_REPORTS * encoder.threads
        for done in range(0, len(keys), step):
            work.progress(done / len(keys), "Embedding")
            parts.append(encoder.embed([text_of[key] for key in keys[done : done + step]]))
        return np.concatenate(parts)

    cache = VectorCache(work.config.cache_folder, request.extractor)
    return packs.pack_vectors(cache.complete(list(text_of), compute))


def divide(extractor: str, keys: Iterable[str], left: int) -> Iterator[list[str]]:
    """Splits documents into shards. `left` counts these and all others still to be planned."""
    shard, size, most = [], 0, _shard_size(extractor, left)
    for key in keys:
        shard.append(key)
        size += _ABSTRACTS_PER_PDF if extractor in COUNTED and corpus.has_full_text(key) else 1
        if size >= most:
            yield shard
            left -= len(shard)
            shard, size, most = [], 0, _shard_size(extractor, left)
    if shard:
        yield shard


def _shard_size(extractor: str, left: int) -> int:
    """Returns how many abstracts' worth of documents the next shard may have."""
    if extractor in COUNTED:
        return _ABSTRACTS_PER_SHARD
    # The last shards are small, so that no worker is busy with a long shard while others idle.
    return max(_FEWEST_EMBEDDED, min(left // _SHARDS_AHEAD, _MOST_EMBEDDED))
