"""Patches the latest scores with those of the papers and reviewers that have changed."""

import numpy as np

from peerage.services.scoring.best_scores import best_scores_of, store_best_scores
from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.jobs import features, inputs
from peerage.services.scoring.jobs.inputs import Records
from peerage.services.scoring.jobs.late import Late, is_much, unread
from peerage.services.scoring.jobs.results import Result
from peerage.services.scoring.jobs.scorers import FromFitted, FromStudy, Scorer
from peerage.services.scoring.models import coverage
from peerage.services.scoring.models.coverage import Evidence
from peerage.services.scoring.models.scaling import Scale
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.numerics.arrays import Floats, row_blocks
from peerage.shared.records import conflicts
from peerage.shared.results import inputs as stored_inputs
from peerage.shared.results import runs
from peerage.shared.results.runs import StoredScores
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage.score_matrix import DenseMatrix, PatchedMatrix, ScoreMatrix

MOST_PATCHES = 8  # on top of each other. The next one takes the place of them all.


def score(
    work: Work, settings: ScoringSettings, model: str, encoder: Encoder | None
) -> Result | Wait | None:
    """Scores only what has changed, or returns None if all pairs have to be scored again."""
    scorer: Scorer | None = None
    with work.database.read() as tx:
        if isinstance(records := inputs.read_records(tx, work, settings), Wait):
            return records
        if (late := Late.find(tx, work, records.corpus, settings, model, encoder)) is None:
            return None
        if late.fitted:
            indexes = features.find(tx, work, late.needs)
            if wait := features.wait_for_missing(tx, work, late.texts, indexes, settings, encoder):
                return wait
            scorer = FromFitted(tx, work, late, late.fitted, indexes)
    if scorer is None:
        if isinstance(loaded := inputs.load(work, settings, encoder, [model]), Wait):
            return loaded
        if loaded.records.corpus != records.corpus:
            return None
        scorer = FromStudy(model, loaded, late)
    base = late.latest if len(_matrices(late.latest)) <= MOST_PATCHES else late.whole
    with ScoreMatrix.open(work.blobs, base.blobs[runs.MATRIX]) as stored:
        return _patch(work, records, late, scorer, base, stored)


def _patch(
    work: Work,
    records: Records,
    late: Late,
    scorer: Scorer,
    base: StoredScores,
    stored: ScoreMatrix,
) -> Result | None:
    """Lays the changed scores over those of the run `base`, whose matrix is `stored`."""
    today, whole = records.corpus, late.whole.summary
    papers, reviewers = list(today.papers), list(today.archives)
    changed = unread(work.blobs, base, today)
    new_reviewers = list(changed.archives)
    redone = changed.papers.keys() | _rated_otherwise(work, records, base, stored)
    new_papers = [paper for paper in papers if paper in redone]
    if is_much(new_papers, new_reviewers, today):
        return None

    def part(own_papers: list[str], own_reviewers: list[str]) -> DenseMatrix:
        """Scores some of the matrix, with each self-assessment in its pair's place."""
        scores = scorer.scores(own_papers, own_reviewers).astype(np.float32, copy=False)
        Scale(*whole.scale, whole.average_output, has_room=True).apply(scores)
        matrix = DenseMatrix(own_papers, own_reviewers, scores)
        shares = records.own_shares
        rows = matrix.rows_of(papers)[shares.papers]
        columns = matrix.columns_of(reviewers)[shares.reviewers]
        inside = (rows >= 0) & (columns >= 0)
        scores[rows[inside], columns[inside]] = shares.values[inside]
        return matrix

    rows, columns = part(new_papers, reviewers), part(papers, new_reviewers)
    matrix = PatchedMatrix(papers, reviewers, stored, base.blobs[runs.MATRIX], rows, columns)
    best = _best_scores(work, matrix, best_scores_of(work.blobs, base))
    evidence = Evidence(scorer.has_text(papers), best, scorer.publications(reviewers))
    sections = today.inputs | {"ratings": stored_inputs.keyed(today.ratings)}
    blobs = {
        **(
            stored_inputs.Inputs(work.blobs, late.latest).revised(sections)
            or {runs.INPUTS: work.blobs.put(stored_inputs.manifest(today.inputs))}
        ),
        **{f"{runs.MATRIX_BASE} {at}": blob for at, blob in enumerate(_matrices(base))},
        runs.MATRIX: matrix.save(work.blobs),
        runs.VOCABULARY: late.whole.blobs[runs.VOCABULARY],
        runs.LATE_VOCABULARY: work.blobs.put(scorer.vocabulary),
        runs.BEST_SCORES: store_best_scores(work.blobs, best),
    }
    described = {
        "is_extension": True,
        "inputs": blobs[runs.INPUTS],
        "papers": len(papers),
        "reviewers": len(reviewers),
        "coverage": coverage.coverage(matrix, evidence, whole.mean_score),
        "best_scores": runs.histogram(best),
    }
    return Result(whole.model_copy(update=described), blobs, records.basis)


def _matrices(run: StoredScores) -> list[str]:
    """Returns the blobs of a run's matrix, and of those that it stands on."""
    bases = [blob for name, blob in run.blobs.items() if name.startswith(runs.MATRIX_BASE)]
    return [run.blobs[runs.MATRIX], *bases]


def _rated_otherwise(
    work: Work, records: Records, base: StoredScores, stored: ScoreMatrix
) -> set[str]:
    """Returns the papers for which a run's matrix does not hold today's self-assessments."""
    today, shares = records.corpus, records.own_shares
    then = stored_inputs.Inputs(work.blobs, base).section("ratings")
    differing = stored_inputs.differences(then, stored_inputs.keyed(today.ratings))
    found = {paper for paper, old, new in differing if old and old.keys() - (new or {}).keys()}
    # Comparing the cells also finds a rating that is the same, on a scale that has changed.
    papers = list(today.papers)
    rated, rows = np.unique(shares.papers, return_inverse=True)
    read = stored.aligned([papers[row] for row in rated], list(today.archives))
    for block in row_blocks((len(rated), len(today.archives))):
        inside = (block.start <= rows) & (rows < block.stop)
        cells = read(block)[rows[inside] - block.start, shares.reviewers[inside]]
        is_other = cells != shares.values[inside].astype(np.float32)
        found.update(papers[row] for row in shares.papers[inside][is_other])
    return found


def _best_scores(work: Work, matrix: PatchedMatrix, before: Floats) -> Floats:
    """Returns each paper's best score, given the base's. Only those that may differ are sought."""
    papers, base = matrix.papers, matrix.base
    best = np.append(before, np.float32(np.nan))[base.rows_of(papers)]
    unchanged = set(matrix.reviewers).difference(matrix.columns.reviewers)
    outdated = base.pick(papers, [name for name in base.reviewers if name not in unchanged])
    rivals = np.fmax.reduce(np.hstack([outdated, matrix.columns.scores]), axis=1, initial=-np.inf)
    is_sought = ~(rivals < best) | (matrix.rows.rows_of(papers) >= 0)
    sought = [papers[row] for row in np.flatnonzero(is_sought)]
    with work.database.read() as tx:
        kept_apart = conflicts.of_papers(tx, work.scope, sought).kept_apart
    best[is_sought] = coverage.best_scores(matrix, sought, kept_apart)
    return best
