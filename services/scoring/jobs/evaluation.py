"""The evaluation job: how well each model of expertise does on this conference."""

from collections.abc import Sequence

from peerage.services.scoring.features.encoder import NoEncoderError
from peerage.services.scoring.jobs import embeddings, inputs
from peerage.services.scoring.models import selection
from peerage.services.scoring.models.comparison import CONSTANT, Comparison
from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.learned import LEARNED
from peerage.services.scoring.models.learned.training import FOLDS
from peerage.shared.api.expertise import EvaluationSummary
from peerage.shared.api.settings.scoring import EvaluationSettings
from peerage.shared.errors import BadInputError, Fault
from peerage.shared.notices import ScoreNotice
from peerage.shared.records import queries
from peerage.shared.results import runs
from peerage.shared.results.inputs import manifest
from peerage.shared.runtime.jobs.work import Done, Wait, Work


def run_evaluation(work: Work, request: EvaluationSettings) -> Done | Wait:
    """Compares the requested models, or else every model that the data allows."""
    with work.database.read() as tx:
        all_settings = queries.settings(tx, work.scope, {"evaluation": request.chosen()})
    settings = all_settings.evaluation
    scoring = all_settings.scoring.model_copy(update={"model": "auto"})
    named: Sequence[str] = settings.models or []
    wanted = list(dict.fromkeys(named or [*INITIAL, *LEARNED, CONSTANT]))
    encoder = None
    notices = []
    if any(map(selection.needs_encoder, [*wanted, settings.reference])):
        try:
            encoder = embeddings.find_encoder(work, scoring)
        except NoEncoderError as error:
            if named or selection.needs_encoder(settings.reference):
                raise
            wanted = [model for model in wanted if not selection.needs_encoder(model)]
            notices.append(ScoreNotice.EVALUATED_WITHOUT_ENCODER(problem=error))
    loaded = inputs.load(work, scoring, encoder, [*wanted, settings.reference])
    if isinstance(loaded, Wait):
        return loaded

    records = loaded.records
    selection.require_text(loaded.study)
    if len(records.ratings) < FOLDS:
        if learned := [model for model in named if model not in INITIAL]:
            raise BadInputError(
                f"Evaluating {learned[0]} needs at least {FOLDS} self-assessments.",
                [Fault(field="evaluation.models", message=f"{learned[0]} cannot be evaluated yet")],
            )
        wanted = [model for model in wanted if model in INITIAL]
        notices.append(ScoreNotice.TOO_FEW_RATINGS(least=FOLDS))
    comparison = Comparison(loaded.study, records.ratings, settings.reference)
    results = []
    for done, model in enumerate(wanted):
        work.progress(0.8 + 0.2 * done / len(wanted), f"Evaluating {model}")
        results.append(comparison.evaluate(model))
    summary = EvaluationSummary(
        models=results,
        self_assessments=len(records.ratings),
        settings=settings,
        scoring=scoring,
        inputs=work.blobs.put(manifest(records.corpus.inputs)),
    )
    blobs = {runs.INPUTS: summary.inputs}
    return Done(lambda tx: runs.EVALUATION.save(tx, work, summary, notices, blobs, records.basis))
