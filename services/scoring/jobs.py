"""The scoring job."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from peerage.services.scoring import lm
from peerage.services.scoring.words import count_words
from peerage.shared import runs
from peerage.shared.api.results import ScoresSummary
from peerage.shared.catalogue import conferences, corpus, views
from peerage.shared.catalogue.corpus import Corpus
from peerage.shared.database import Tx
from peerage.shared.errors import BadInputError
from peerage.shared.ids import positions
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Handlers, Work
from peerage.shared.matrix import Floats, ScoreMatrix


def run_scores(work: Work) -> Done:
    with work.database.read() as tx:
        settings = views.settings(tx, work.scope, {"scoring": work.request}).scoring
        uploaded = conferences.TEXT in views.signals(tx, work.scope)
        documents = corpus.load(tx, work.scope)
        counts, _ = count_words(_texts(tx, work, documents))

    work.progress(0.7, "Scoring")
    # In full text, a word that only one document has is mostly a formula or a misreading.
    full = np.array([bool(document.pdf) for document in documents.documents.values()], bool)
    counts = counts[:, np.flatnonzero((counts > 0).T @ np.where(full, 1, 2) > 1)]
    row_of = positions(documents.documents)
    papers = counts[[row_of[key] for key in documents.papers.values()]]
    own = [[row_of[key] for key in keys] for keys in documents.archives.values()]
    rows = np.array([row for rows in own for row in rows], np.int64)
    authorship = sparse.csr_array(
        (np.ones(len(rows), np.float32), rows, np.cumsum([0, *map(len, own)])),
        shape=(len(own), len(row_of)),
    )
    archives = authorship @ counts
    silent_papers, silent_reviewers = papers.sum(axis=1) == 0, archives.sum(axis=1) == 0
    if silent_papers.all() or silent_reviewers.all():
        lacking = "no paper has any text" if silent_papers.all() else "no reviewer has an archive"
        raise BadInputError(f"Scoring needs papers with text and archives, but {lacking}.")

    scores = lm.likelihood_ratio(papers, archives, counts.sum(axis=0), settings.smoothing)
    scores[silent_papers] = scores[:, silent_reviewers] = np.nan
    _stretch(scores)
    matrix = ScoreMatrix(scores, list(documents.papers), list(documents.archives))
    summary = ScoresSummary(
        model="lm",
        settings=settings,
        inputs=work.blobs.put(runs.manifest(documents.inputs)),
        papers=len(matrix.papers),
        reviewers=len(matrix.reviewers),
        papers_without_text=[matrix.papers[at] for at in np.flatnonzero(silent_papers)],
        reviewers_without_archive=[matrix.reviewers[at] for at in np.flatnonzero(silent_reviewers)],
        best_scores=runs.histogram(np.fmax.reduce(scores, axis=1)),
        warnings=["Matching uses the scores that were uploaded, not these"] if uploaded else [],
    )
    blobs = {runs.INPUTS: summary.inputs, runs.MATRIX: matrix.save(work.blobs)}
    return Done(lambda tx: runs.save(tx, work, Kind.SCORES, summary, blobs))


def _texts(tx: Tx, work: Work, documents: Corpus) -> Iterator[str]:
    for done, document in enumerate(documents.documents.values()):
        if done % 1000 == 0:
            work.progress(0.7 * done / len(documents.documents), "Counting words")
        yield corpus.full_text(tx, work.scope, document)


def _stretch(scores: Floats) -> None:
    """Onto 0 to 1, in place. The map is linear, so no order is lost and no tie is made."""
    low, high = np.nanmin(scores), np.nanmax(scores)
    scores -= low if high > low else low - 0.5
    scores /= (high - low) or 1


HANDLERS: Handlers = {Kind.SCORES: run_scores}
