"""Scoring the prospects beside the committee, so that both are on one scale."""

from peerage.services.scoring.jobs import inputs, scores
from peerage.shared.api.jobs import Kind
from peerage.shared.notices import Notice
from peerage.shared.records import prospect_pool
from peerage.shared.results import prospect_scores, runs
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.requests import ProspectScoresRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def run_prospect_scores(work: Work, request: ProspectScoresRequest) -> Done | Wait:
    with work.database.read() as tx:
        settings = prospect_scores.settings_of(tx, work.scope)
        pool = prospect_pool.load(tx, work.scope, request.sources, set(request.hidden))
    candidates = prospect_pool.scored_among(pool.values(), request.settings, request.sources)
    notices: list[Notice] = []
    model, encoder = scores.model_and_encoder(work, settings, notices)
    if isinstance(loaded := inputs.load(work, settings, encoder, [model], candidates), Wait):
        return loaded
    blobs = {runs.MATRIX: scores.matrix_of(loaded, model)[2].save(work.blobs)}
    digest = prospect_scores.digest(loaded.records.corpus, settings)

    def save(tx: Tx) -> None:
        # Earlier matrices are large, and of no further use unless another job is about to read one.
        if len(lifecycle.unfinished(tx, work.scope.conference, Kind.RECRUITING)) <= 1:
            ours = {"conference_id": work.scope.conference, "kind": Kind.PROSPECT_SCORES}
            tx.execute(schema.runs.delete().filter_by(**ours))
        summary = runs.ProspectScoresSummary(inputs=digest)
        runs.PROSPECT_SCORES.save(tx, work, summary, notices, blobs)

    return Done(save)
