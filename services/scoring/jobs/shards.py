"""Shards: jobs of a few seconds that each compute the features of some documents."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from peerage.services.scoring.features import packs
from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.packs import WORDS, FeatureIndex
from peerage.services.scoring.features.words import count_words
from peerage.services.scoring.jobs import time_left
from peerage.services.scoring.models import selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.records import corpus, queries
from peerage.shared.records.corpus import Document
from peerage.shared.runtime.jobs.requests import FeaturesRequest
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx

_FEWEST_EMBEDDED, _MOST_EMBEDDED = 16, 128
_SHARDS_AHEAD = 8
_ABSTRACTS_PER_SHARD = 20_000
_ABSTRACTS_PER_PDF = 30


def plan(
    tx: Tx, work: Work, indexes: dict[str, FeatureIndex], settings: ScoringSettings
) -> list[FeaturesRequest]:
    """Returns the shards that would compute the missing features.

    Each shard gets its texts in a blob, so that it need not search the corpus. Papers and
    publications go in separate packs, so that erasing papers deletes no archive's features.
    """
    encoder = encoder_settings(settings)
    planned = []
    for extractor, index in indexes.items():
        wanted = set(index.missing)
        for query in (queries.active_papers(work.scope), queries.included_publications(work.scope)):
            documents = corpus.take_documents(tx, query, wanted)
            for shard in divide(extractor, documents, len(wanted)):
                texts = work.blobs.put(to_json(shard))
                planned.append(
                    FeaturesRequest(
                        extractor=extractor, encoder=encoder, documents=texts, count=len(shard)
                    )
                )
    return planned


def encoder_settings(settings: ScoringSettings) -> ScoringSettings:
    """Returns only the settings that determine the encoder."""
    return ScoringSettings(**settings.model_dump(include={"encoder", "pooling", "quick"}))


def configured_encoder(tx: Tx, work: Work) -> ScoringSettings | None:
    """Returns the conference's encoder settings, or None if its model needs no encoder."""
    settings = queries.settings(tx, work.scope, {}).scoring
    return encoder_settings(settings) if selection.needs_encoder(settings.model) else None


def run_shard(work: Work, request: FeaturesRequest) -> Done:
    """Computes and stores a pack of features for the shard's documents that still lack them."""
    extractor = request.extractor
    organisation = work.scope.organisation
    given = [Document(*fields) for fields in from_json(work.blobs.get(request.documents))]
    with work.database.read() as tx:
        if extractor != WORDS and _is_obsolete(tx, work, request):
            return Done(lambda _: None)
        keys = [document.key for document in given]
        index = FeatureIndex.find(tx, organisation, extractor, keys, _shards_ended_since(work.id))
    missing = set(index.missing)
    documents = [document for document in given if document.key in missing]
    if not documents:
        return Done(lambda tx: time_left.renew(tx, work, request.encoder))
    pack = _count(work, documents) if extractor == WORDS else _embed(work, request, documents)
    row = {"organisation_id": organisation, "extractor": extractor, "id": work.id}
    insert = schema.feature_packs.insert().values(
        **row, blob=work.blobs.put(pack), keys=[document.key for document in documents]
    )

    def save(tx: Tx) -> None:
        tx.execute(insert)
        time_left.renew(tx, work, request.encoder)

    return Done(save)


def _is_obsolete(tx: Tx, work: Work, request: FeaturesRequest) -> bool:
    """Returns whether a preparation planned this shard for settings that have since changed.

    A user who switches to a quicker model must not wait for the slow one's shards. The preparation
    then plans again.
    """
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


def _count(work: Work, documents: list[Document]) -> bytes:
    with work.database.read() as tx:
        return packs.pack_words(count_words(corpus.full_text(tx, work.scope, d) for d in documents))


def _embed(work: Work, request: FeaturesRequest, documents: list[Document]) -> bytes:
    encoder = Encoder.find(request.encoder, work.config).with_identity(request.extractor)

    def texts() -> Iterator[str]:
        for done, document in enumerate(documents):
            work.progress(done / len(documents), "Embedding")
            yield f"{document.title} {document.abstract}"

    return packs.pack_vectors(encoder.embed(texts()))


def divide(extractor: str, documents: Iterable[Document], left: int) -> Iterator[list[Document]]:
    """Splits documents into shards. `left` counts these and all others still to be planned."""
    shard = []
    size = 0
    for document in documents:
        shard.append(document)
        size += _ABSTRACTS_PER_PDF if extractor == WORDS and document.pdf else 1
        if size >= _shard_size(extractor, left):
            yield shard
            left -= len(shard)
            shard = []
            size = 0
    if shard:
        yield shard


def _shard_size(extractor: str, left: int) -> int:
    """Returns how many abstracts' worth of documents the next shard may have."""
    if extractor == WORDS:
        return _ABSTRACTS_PER_SHARD
    # The last shards are small, so that no worker is busy with a long shard while others idle.
    return max(_FEWEST_EMBEDDED, min(left // _SHARDS_AHEAD, _MOST_EMBEDDED))
