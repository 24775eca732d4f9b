"""The preparation job, which computes features in the background when documents arrive."""

from contextlib import suppress

from peerage.services.scoring.features.encoder import NoEncoderError
from peerage.services.scoring.jobs import embeddings, features
from peerage.services.scoring.jobs.late import Late
from peerage.services.scoring.models import selection
from peerage.shared.domain.affinity import TEXT
from peerage.shared.records import corpus, queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.requests import PreparationRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work


def run_preparation(work: Work, _: PreparationRequest) -> Done | Wait:
    """Computes in advance the features that the conference's scoring settings will need."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {}).scoring
        if TEXT in queries.signals(tx, work.scope):
            return Done(lambda _: None)
    model, encoder = settings.model, None
    if selection.needs_encoder(model):
        with suppress(NoEncoderError):  # The scoring job will report this.
            encoder = embeddings.find_encoder(work, settings)
    with work.database.read() as tx:
        # Counting a few late documents' words takes less time than finding them.
        if encoder is None and runs.SCORES.latest(tx, work.scope.conference):
            return Done(lambda _: None)
        texts = corpus.load(tx, work.scope, settings)
        late = Late.find(tx, work, texts, settings, model, encoder)
        if late and late.fitted:
            needs = late.needs
        else:
            needs = features.needed(texts, settings, encoder, [model])
        indexes = features.find(tx, work, needs)
        wait = features.start_shards(tx, work, texts, indexes, settings, encoder, until=0.99)
    return wait or Done(lambda _: None)
