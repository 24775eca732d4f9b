"""The scoring job."""

import json

import numpy as np

from peerage.services.scoring.features.encoder import Encoder, NoEncoderError
from peerage.services.scoring.jobs import inputs
from peerage.services.scoring.jobs.inputs import Inputs
from peerage.services.scoring.models import coverage, scaling, selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.sources import TEXT
from peerage.shared.records import queries, versions
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.results import runs, scores
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.score_matrix import ScoreMatrix


def run_scores(work: Work, request: ScoringSettings) -> Done | Wait:
    """Scores every pair of a paper and a reviewer, and stores the matrix as a run."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"scoring": request.chosen()}).scoring
        choices = versions.of_scoring_settings(tx, work.scope)
        uploaded = TEXT in queries.signals(tx, work.scope)
    warnings = ["Matching uses the scores that were uploaded, not these"] if uploaded else []
    model = settings.model
    encoder = None
    if selection.needs_encoder(model):
        work.progress(0, "Loading the encoder")
        try:
            encoder = Encoder.find(settings, work.config)
        except NoEncoderError as error:
            if model != "auto":
                raise
            model = "lm"
            warnings.append(f"{error} The scores are those of lm, which is less accurate")
    loaded = inputs.load(work, settings, encoder)
    if isinstance(loaded, Wait):
        return loaded

    scored = selection.score(model, loaded.study, loaded.ratings)
    scale = scaling.stretch(scored.scores)
    matrix = ScoreMatrix(
        scored.scores.astype(np.float32, copy=False),
        list(loaded.corpus.papers),
        list(loaded.corpus.archives),
    )
    with work.database.read() as tx:
        best = coverage.best_scores(matrix, conflicts_of(tx, work.scope).kept_apart)
    summary = scores.StoredSummary(
        choices=choices,
        model=scored.model,
        settings=settings,
        inputs=work.blobs.put(runs.manifest(loaded.corpus.inputs)),
        papers=len(matrix.papers),
        reviewers=len(matrix.reviewers),
        self_assessments=scored.ratings,
        regularisation=scored.choice,
        scale=scale,
        embeddings=encoder.identity if encoder else None,
        coverage=coverage.coverage(loaded.study, matrix, best),
        best_scores=runs.histogram(best),
        warnings=warnings,
    )
    blobs = {
        runs.INPUTS: summary.inputs,
        runs.MATRIX: matrix.save(work.blobs),
        runs.VOCABULARY: work.blobs.put(_vocabulary(loaded)),
    }
    return Done(lambda tx: runs.save(tx, work, Kind.SCORES, summary, blobs))


def _vocabulary(loaded: Inputs) -> bytes:
    """Returns how often the corpus has each word that a paper has, for explaining scores later.

    It is a JSON object, with the count of all words under the empty key.
    """
    counts = loaded.study.counts
    totals = counts.sum(axis=0, dtype=np.float64)
    used = np.unique(counts[loaded.study.papers].indices).tolist()
    vocabulary = {loaded.stems[at]: int(totals[at]) for at in used}
    return json.dumps(vocabulary | {"": totals.sum()}).encode()
