"""Having features computed once, in shards: when documents arrive, or else when they are needed."""

from collections.abc import Sequence
from contextlib import suppress

from peerage.services.scoring import models, shards
from peerage.services.scoring.encoder import Encoder, NoEncoderError
from peerage.services.scoring.packs import WORDS, Shelf
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.catalogue import corpus, views
from peerage.shared.catalogue.conferences import TEXT
from peerage.shared.database import Tx
from peerage.shared.errors import counted
from peerage.shared.jobs import lifecycle
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.jobs.work import Done, Wait, Work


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
        orders = shards.plan(tx, work, shelves(tx, work, keys, encoder), settings)
    return _wait(orders, until=0.99) if orders else Done(lambda _: None)


def shelves(tx: Tx, work: Work, keys: Sequence[str], encoder: Encoder | None) -> dict[str, Shelf]:
    extractors = [WORDS, encoder.identity] if encoder else [WORDS]
    return {name: Shelf.find(tx, work.scope.organisation, name, keys) for name in extractors}


def wait_for_missing(
    tx: Tx, work: Work, found: dict[str, Shelf], settings: ScoringSettings
) -> Wait | None:
    """None if there is nothing to wait for."""
    lacking = {name for name, shelf in found.items() if shelf.missing}
    preparing = lifecycle.unfinished(tx, work.scope.conference, Kind.PREPARATION)
    if lacking and preparing:
        # It is already doing this work. Only embeddings that we have no use for are not awaited.
        embeds = models.needs_encoder(views.settings(tx, work.scope, {}).scoring.model)
        if lacking != {WORDS}:
            return Wait([], "Embedding documents", until=0.8, others=preparing)
        if not embeds:
            return Wait([], "Counting words", until=0.8, others=preparing)
    orders = shards.plan(tx, work, found, settings)
    return _wait(orders, until=0.8) if orders else None


def _wait(orders: list[Order], until: float) -> Wait:
    embedded = sum(o.request["count"] for o in orders if o.request["extractor"] != WORDS)
    step = f"Embedding {counted(embedded, 'document')}" if embedded else "Counting words"
    return Wait(orders, step, until)
