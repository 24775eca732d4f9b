"""Loading a conference from the store as a Study: the arrays that scoring models work on."""

from dataclasses import dataclass

import numpy as np

from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.packs import WORDS, FeatureIndex, load_vectors
from peerage.services.scoring.features.words import Counts
from peerage.services.scoring.jobs import preparation
from peerage.services.scoring.models import selection
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.domain.ids import positions
from peerage.shared.errors import BadInputError
from peerage.shared.numerics.sparse_matrices import incidence
from peerage.shared.records import corpus, queries, versions
from peerage.shared.records.corpus import Corpus
from peerage.shared.records.readings import reading_pdfs
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage import schema


@dataclass(frozen=True)
class Inputs:
    """A Study and its ratings, with the ids and word stems behind its rows and columns."""

    corpus: Corpus
    study: Study
    ratings: Ratings  # what models learn from: self-assessments, and perhaps bids
    own_ratings: Ratings  # only the self-assessments
    stems: list[str]
    basis: Basis


def load(work: Work, settings: ScoringSettings, encoder: Encoder | None) -> Inputs | Wait:
    """Returns the inputs, or the jobs to wait for if PDFs or features are not ready yet."""
    with work.database.read() as tx:
        if outdated := corpus.outdated_pdfs(tx, work.scope):
            return reading_pdfs(outdated, until=0.3)
        texts = corpus.load(tx, work.scope, settings)
        basis = Basis(versions=versions.current(tx, work.scope))
        assessed = queries.pair_set(tx, work.scope, schema.expertise)
        if not (texts.papers and texts.archives):
            lacking = "reviewers" if texts.papers else "papers"
            raise BadInputError(f"Scoring needs papers and archives, but there are no {lacking}.")
        ratings = _ratings(texts)
        selection.require_usable(settings, ratings)
        corpus.require_rating_scale(tx, work.scope, settings)
        indexes = preparation.feature_indexes(tx, work, texts, encoder)
        if wait := preparation.wait_for_missing(tx, work, indexes, settings, encoder):
            return wait

    work.progress(0.8, "Scoring")
    words = indexes.pop(WORDS)
    counts, stems = _counts(words, work)
    row_of = positions(words.keys)
    has_words = (np.diff(counts.indptr) > 0).tolist()
    archives = [[row_of[key] for key in keys] for keys in texts.archives.values()]
    study = Study(
        settings,
        counts,
        papers=np.array([row_of[key] for key in texts.papers.values()]),
        archives=incidence([[r for r in rows if has_words[r]] for rows in archives], len(row_of)),
        full_text=2 * sum(map(corpus.has_full_text, texts.papers.values())) > len(texts.papers),
        load_pairs=lambda: words.pairs(work.blobs),
        load_vectors=lambda: load_vectors(list(indexes.values()), work.blobs),
    )
    is_own = np.array([rating[:2] in assessed for rating in texts.ratings], bool)
    return Inputs(texts, study, ratings, ratings.only(is_own), stems, basis)


def _counts(words: FeatureIndex, work: Work) -> tuple[Counts, list[str]]:
    """Returns the word counts and their stems, without words that occur in only one full text.

    Such a word is usually a formula or a misreading of the PDF.
    """
    counts, stems = words.counts(work.blobs)
    full = np.array([corpus.has_full_text(key) for key in words.keys])
    if not full.any():
        return counts, stems
    weight = np.repeat(np.where(full, 1, 2), np.diff(counts.indptr))
    kept = np.flatnonzero(np.bincount(counts.indices, weight, len(stems)) > 1)
    return counts[:, kept], [stems[column] for column in kept]


def _ratings(texts: Corpus) -> Ratings:
    row_of, column_of = positions(texts.papers), positions(texts.archives)
    return Ratings(
        np.array([row_of[paper] for paper, _, _ in texts.ratings], int),
        np.array([column_of[reviewer] for _, reviewer, _ in texts.ratings], int),
        np.array([value for _, _, value in texts.ratings], float),
    )
