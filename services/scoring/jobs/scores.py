"""The scoring job: scoring all pairs, or only the papers and reviewers that have changed."""

import numpy as np

from peerage.services.scoring import fitted
from peerage.services.scoring.best_scores import store_best_scores
from peerage.services.scoring.features.encoder import Encoder, NoEncoderError
from peerage.services.scoring.features.packs import vocabulary_of
from peerage.services.scoring.jobs import embeddings, inputs, patches
from peerage.services.scoring.jobs.results import Result
from peerage.services.scoring.models import coverage, scaling, selection
from peerage.services.scoring.models.coverage import Evidence
from peerage.services.scoring.models.initial import COMPARE
from peerage.services.scoring.models.scaling import Scale
from peerage.services.scoring.models.selection import Scored
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.affinity import TEXT
from peerage.shared.domain.scales import RatingScale
from peerage.shared.notices import Notice, ScoreNotice
from peerage.shared.records import corpus, queries
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.participants import participants_of
from peerage.shared.results import run_settings, runs
from peerage.shared.results.inputs import manifest
from peerage.shared.runtime.jobs.requests import ScoresUpdate
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import DenseMatrix


def run_scores(work: Work, request: ScoringSettings | ScoresUpdate) -> Done | Wait:
    """Scores every pair of a paper and a reviewer, and stores the matrix as a run."""
    given = request.settings if isinstance(request, ScoresUpdate) else request
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"scoring": given.chosen()}).scoring
        configured = run_settings.configured(tx, work.scope, "scoring")
        uploaded = TEXT in queries.signals(tx, work.scope)
    notices = [ScoreNotice.UPLOADED_SCORES_WIN()] if uploaded else []
    model, encoder = model_and_encoder(work, settings, notices)
    result = None
    if isinstance(request, ScoresUpdate):
        result = patches.score(work, settings, model, encoder)
    result = result or _score_all(work, settings, model, encoder)
    if isinstance(result, Wait):
        return result
    with work.database.read() as tx:
        notices += corpus.hidden_text_notices(participants_of(tx, work.scope).papers.values())
    basis = result.basis.model_copy(update={"configured": configured})

    def save(tx: Tx) -> None:
        runs.SCORES.save(tx, work, result.summary, notices, result.blobs, basis)
        if result.save_fitted:
            result.save_fitted(tx)

    return Done(save)


def model_and_encoder(
    work: Work, settings: ScoringSettings, notices: list[Notice]
) -> tuple[str, Encoder | None]:
    """Returns the model to score with, and its encoder. Without one, `auto` falls back to `lm`."""
    model = settings.model
    encoder = None
    if selection.needs_encoder(model):
        work.progress(0, "Loading the encoder")
        try:
            encoder = embeddings.find_encoder(work, settings)
        except NoEncoderError as error:
            if model != "auto":
                raise
            model = "lm"
            notices.append(ScoreNotice.SCORED_WITHOUT_ENCODER(problem=error))
    return model, encoder


def matrix_of(loaded: inputs.Inputs, model: str) -> tuple[Scored, Scale, DenseMatrix]:
    """Scores all pairs, and returns them from 0 to 1 in a matrix."""
    records, study, texts = loaded.records, loaded.study, loaded.records.corpus
    scored = selection.score(model, study, records.ratings)
    scale = _scale(scored, study.settings, texts.scale)
    scores = scale.apply(scored.scores).astype(np.float32, copy=False)
    if not scored.ratings:
        shares = records.own_shares
        scores[shares.papers, shares.reviewers] = shares.values
    matrix = DenseMatrix(list(texts.papers), list(texts.archives), scores)
    return scored, scale, matrix


def _score_all(
    work: Work, settings: ScoringSettings, model: str, encoder: Encoder | None
) -> Result | Wait:
    if isinstance(loaded := inputs.load(work, settings, encoder, [model]), Wait):
        return loaded
    records, study, texts = loaded.records, loaded.study, loaded.records.corpus
    scored, scale, matrix = matrix_of(loaded, model)
    with work.database.read() as tx:
        best = coverage.best_scores(matrix, matrix.papers, conflicts_of(tx, work.scope).kept_apart)
    evidence, mean_score = (
        Evidence(study.has_text, best, study.publications),
        scaling.mean(matrix.scores),
    )
    summary = runs.StoredScoresSummary(
        model=scored.model,
        settings=settings,
        inputs=work.blobs.put(manifest(texts.inputs)),
        papers=len(matrix.papers),
        reviewers=len(matrix.reviewers),
        self_assessments=scored.ratings,
        regularisation=scored.choice,
        scale=(scale.low, scale.high),
        embeddings=encoder.identity if encoder else None,
        coverage=coverage.coverage(matrix, evidence, mean_score),
        best_scores=runs.histogram(best),
        whole_run=work.id,
        average_output=scale.average,
        mean_score=mean_score,
        student_embeds=loaded.embedded.student_embeds,
    )
    papers, _, background = study.sides
    blobs = {
        runs.INPUTS: summary.inputs,
        runs.MATRIX: matrix.save(work.blobs),
        runs.VOCABULARY: work.blobs.put(
            vocabulary_of(papers.counts, loaded.stems, background.totals)
        ),
        runs.BEST_SCORES: store_best_scores(work.blobs, best),
    }
    sides = study.sides if scored.model in COMPARE else None
    student, training = loaded.embedded.student, loaded.embedded.training
    save_fitted = fitted.store(work, texts.keys, student, training, sides, loaded.stems)
    return Result(summary, blobs, records.basis, save_fitted)


def _scale(scored: Scored, settings: ScoringSettings, ratings: RatingScale) -> Scale:
    """Returns the map from a model's outputs to scores from 0 to 1."""
    if scored.ratings:  # A learned model predicts on the scale of the self-assessments.
        return Scale.of(scored.scores, *ratings)
    line = Scale.of(scored.scores)._replace(has_room=True)
    if scored.model == "lm" and settings.lm_form != "ratio":
        return line  # These outputs are mostly a term for the paper, so their average says nothing.
    return line._replace(average=scaling.mean(scored.scores))
