"""Having features computed once, in shards: when documents arrive, or else when they are needed."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from peerage.services.scoring import models, packs
from peerage.services.scoring.encoder import Encoder, NoEncoderError
from peerage.services.scoring.packs import WORDS, Shelf
from peerage.services.scoring.words import count_words
from peerage.shared import schema
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.catalogue import corpus, views
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.catalogue.corpus import Document
from peerage.shared.database import Tx
from peerage.shared.errors import counted
from peerage.shared.jobs import lifecycle
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Done, Wait, Work

# A shard takes a few seconds.
_EMBEDDED_PER_SHARD = 128
_ABSTRACTS_PER_SHARD = 8000
_ABSTRACTS_PER_PDF = 30


def run_preparation(work: Work) -> Done | Wait:
    """Whatever the conference's own settings are going to need."""
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {}).scoring
        if TEXT in views.signals(tx, work.scope):
            return Done(lambda _: None)
    encoder = None
    if models.needs_encoder(settings.model):
        with suppress(NoEncoderError):  # Scoring will say so.
            encoder = Encoder.find(settings, work.config)
    with work.database.read() as tx:
        keys = corpus.load(tx, work.scope, settings).keys
        orders = _orders(tx, work, shelves(tx, work, keys, encoder), settings)
    return _wait(orders, until=0.99) if orders else Done(lambda _: None)


def shelves(tx: Tx, work: Work, keys: Sequence[str], encoder: Encoder | None) -> dict[str, Shelf]:
    extractors = [WORDS, encoder.identity] if encoder else [WORDS]
    return {name: Shelf.find(tx, work.scope.organisation, name, keys) for name in extractors}


def wait_for_missing(
    tx: Tx, work: Work, found: dict[str, Shelf], settings: ScoringSettings
) -> Wait | None:
    """None if there is nothing to wait for."""
    lacks_embeddings = any(shelf.missing for name, shelf in found.items() if name != WORDS)
    preparing = lifecycle.unfinished(tx, work.scope.conference, Kind.PREPARATION)
    if lacks_embeddings and preparing:
        return Wait([], "Embedding documents", until=0.8, others=preparing)
    orders = _orders(tx, work, found, settings)
    return _wait(orders, until=0.8) if orders else None


def run_shard(work: Work) -> Done:
    extractor, organisation = work.request["extractor"], work.scope.organisation
    given = [Document(*fields) for fields in json.loads(work.blobs.get(work.request["documents"]))]
    with work.database.read() as tx:
        # Another job may have done some of them since this shard was planned.
        missing = set(Shelf.find(tx, organisation, extractor, [d.key for d in given]).missing)
    documents = [document for document in given if document.key in missing]
    if not documents:
        return Done(lambda _: None)
    pack = _count(work, documents) if extractor == WORDS else _embed(work, documents)
    row = {"organisation_id": organisation, "extractor": extractor, "id": work.id}
    insert = schema.feature_packs.insert().values(
        **row, blob=work.blobs.put(pack), keys=[document.key for document in documents]
    )
    return Done(lambda tx: tx.execute(insert))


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


def _orders(tx: Tx, work: Work, found: dict[str, Shelf], settings: ScoringSettings) -> list[Order]:
    """Each shard gets its texts in a blob, so that none has to search the corpus for them."""
    wanted = set().union(*(shelf.missing for shelf in found.values()))
    documents = {document.key: document for document in corpus.documents(tx, work.scope, wanted)}
    submitted = (
        {Document.of(paper).key for paper in tx.execute(views.active_papers(work.scope))}
        if wanted
        else set()
    )
    encoder = settings.model_dump(include={"encoder", "pooling"})
    return [
        Order(
            Kind.FEATURES,
            {
                "extractor": extractor,
                "encoder": encoder,
                "documents": work.blobs.put(json.dumps(shard).encode()),
                "count": len(shard),
            },
        )
        for extractor, shelf in found.items()
        for keys in _apart(shelf.missing, submitted)
        for shard in _shards(extractor, (documents[key] for key in keys if key in documents))
    ]


def _apart(keys: Sequence[str], submitted: set[str]) -> list[list[str]]:
    """Papers have packs of their own, so that erasing them costs no archive its features."""
    return [[key for key in keys if (key in submitted) == wanted] for wanted in (True, False)]


def _shards(extractor: str, documents: Iterable[Document]) -> Iterator[list[Document]]:
    room = _ABSTRACTS_PER_SHARD if extractor == WORDS else _EMBEDDED_PER_SHARD
    shard, size = [], 0
    for document in documents:
        shard.append(document)
        size += _ABSTRACTS_PER_PDF if extractor == WORDS and document.pdf else 1
        if size >= room:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def _wait(orders: list[Order], until: float) -> Wait:
    embedded = sum(o.request["count"] for o in orders if o.request["extractor"] != WORDS)
    step = f"Embedding {counted(embedded, 'document')}" if embedded else "Counting words"
    return Wait(orders, step, until)
