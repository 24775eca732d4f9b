"""Shards: jobs that each compute the features of a few seconds' worth of documents."""

import json
from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from peerage.services.scoring import packs
from peerage.services.scoring.encoder import Encoder, NoEncoderError
from peerage.services.scoring.packs import WORDS, Shelf
from peerage.services.scoring.words import count_words
from peerage.shared import schema
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.catalogue import corpus, views
from peerage.shared.catalogue.corpus import Document
from peerage.shared.database import Query, Tx
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Done, Work

_FEWEST_EMBEDDED, _MOST_EMBEDDED = 16, 128
_SHARDS_AHEAD = 8
_ABSTRACTS_PER_SHARD = 8000
_ABSTRACTS_PER_PDF = 30


def plan(tx: Tx, work: Work, found: dict[str, Shelf], settings: ScoringSettings) -> list[Order]:
    """Each shard gets its texts in a blob, so that none has to search the corpus for them.

    Papers have packs of their own, so that erasing them costs no archive its features.
    """
    encoder, orders = settings.model_dump(include={"encoder", "pooling"}), []
    for extractor, shelf in found.items():
        wanted = set(shelf.missing)
        for query in (views.active_papers(work.scope), views.included_publications(work.scope)):
            documents = corpus.take_documents(tx, query, wanted)
            for shard in divide(extractor, documents, len(wanted)):
                texts = {
                    "documents": work.blobs.put(json.dumps(shard).encode()),
                    "count": len(shard),
                }
                orders.append(
                    Order(Kind.FEATURES, {"extractor": extractor, "encoder": encoder, **texts})
                )
    return orders


def run_shard(work: Work) -> Done:
    extractor, organisation = work.request["extractor"], work.scope.organisation
    given = [Document(*fields) for fields in json.loads(work.blobs.get(work.request["documents"]))]
    with work.database.read() as tx:
        keys = [document.key for document in given]
        missing = set(Shelf.find(tx, organisation, extractor, keys, _rivals(work.id)).missing)
    documents = [document for document in given if document.key in missing]
    if not documents:
        return Done(lambda _: None)
    pack = _count(work, documents) if extractor == WORDS else _embed(work, documents)
    row = {"organisation_id": organisation, "extractor": extractor, "id": work.id}
    insert = schema.feature_packs.insert().values(
        **row, blob=work.blobs.put(pack), keys=[document.key for document in documents]
    )
    return Done(lambda tx: tx.execute(insert))


def _rivals(shard: str) -> Query:
    """Other jobs' shards that have ended since this one was planned, and may have done its work."""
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


def _embed(work: Work, documents: list[Document]) -> bytes:
    encoder = Encoder.find(ScoringSettings(**work.request["encoder"]), work.config)
    if encoder.identity != work.request["extractor"]:
        raise NoEncoderError(encoder.name, "the scoring workers have different versions of it")

    def texts() -> Iterator[str]:
        for done, document in enumerate(documents):
            work.progress(done / len(documents), "Embedding")
            yield f"{document.title} {document.abstract}"

    return packs.pack_vectors(encoder.embed(texts()))


def divide(extractor: str, documents: Iterable[Document], left: int) -> Iterator[list[Document]]:
    """`left` is how many documents the job has still to plan, these included."""
    shard, size = [], 0
    for document in documents:
        shard.append(document)
        size += _ABSTRACTS_PER_PDF if extractor == WORDS and document.pdf else 1
        if size >= _room(extractor, left):
            yield shard
            shard, size, left = [], 0, left - len(shard)
    if shard:
        yield shard


def _room(extractor: str, left: int) -> int:
    if extractor == WORDS:
        return _ABSTRACTS_PER_SHARD
    # The last shards are small, so that no worker is left with a long one while others idle.
    return max(_FEWEST_EMBEDDED, min(left // _SHARDS_AHEAD, _MOST_EMBEDDED))
