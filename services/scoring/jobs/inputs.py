"""Loading a conference from the store as a Study: the arrays that scoring models work on."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from peerage.services.scoring.features.encoder import Encoder
from peerage.services.scoring.features.packs import PAIRS, WORDS
from peerage.services.scoring.jobs import embeddings, features
from peerage.services.scoring.jobs.embeddings import Embedded
from peerage.services.scoring.models import selection
from peerage.services.scoring.models.study import Ratings, Study
from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain.ids import positions
from peerage.shared.domain.texts.words import Counts, Words
from peerage.shared.errors import BadInputError
from peerage.shared.numerics.arrays import Ints
from peerage.shared.numerics.sparse_matrices import incidence
from peerage.shared.records import corpus, queries, versions
from peerage.shared.records.corpus import Corpus
from peerage.shared.records.prospect_pool import Candidate, corpus_with
from peerage.shared.records.readings import reading_pdfs
from peerage.shared.results.runs import Basis
from peerage.shared.runtime.jobs.work import Wait, Work
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


@dataclass(frozen=True)
class Records:
    """What scoring reads of a conference's records, without the texts."""

    corpus: Corpus
    ratings: Ratings  # what models learn from: self-assessments, and perhaps bids
    own_shares: Ratings  # only the self-assessments, each as a share of its scale, from 0 to 1
    basis: Basis


@dataclass(frozen=True)
class Inputs:
    """A Study, with the records and the word stems behind its rows and columns."""

    records: Records
    study: Study
    stems: list[str]
    embedded: Embedded


def read_records(
    tx: Tx, work: Work, settings: ScoringSettings, prospects: Sequence[Candidate] = ()
) -> Records | Wait:
    """Returns the records, or the jobs that read old PDFs again. Refuses what cannot be scored."""
    if outdated := corpus.outdated_pdfs(tx, work.scope):
        return reading_pdfs(outdated, until=0.3)
    texts = corpus_with(corpus.load(tx, work.scope, settings), prospects)
    if not (texts.papers and texts.archives):
        lacking = "reviewers" if texts.papers else "papers"
        raise BadInputError(f"Scoring needs papers and archives, but there are no {lacking}.")
    ratings = _ratings(texts)
    selection.require_usable(settings, ratings)
    corpus.require_rating_scale(tx, work.scope, settings)
    assessed = queries.pair_set(tx, work.scope, schema.expertise)
    own = ratings.only(np.array([rating[:2] in assessed for rating in texts.ratings], bool))
    shares = Ratings(own.papers, own.reviewers, np.array(list(map(texts.scale.share, own.values))))
    return Records(texts, ratings, shares, Basis(versions=versions.current(tx, work.scope)))


def load(
    work: Work,
    settings: ScoringSettings,
    encoder: Encoder | None,
    models: Sequence[str],
    prospects: Sequence[Candidate] = (),
) -> Inputs | Wait:
    """Returns these models' inputs, or the jobs to wait for if PDFs or features are not ready."""
    with work.database.read() as tx:
        if isinstance(records := read_records(tx, work, settings, prospects), Wait):
            return records
        texts = records.corpus
        indexes = features.find(tx, work, features.needed(texts, settings, encoder, models))
        if wait := features.wait_for_missing(tx, work, texts, indexes, settings, encoder):
            return wait
        bags = None
        if encoder and len(indexes[encoder.identity].keys) < len(texts.keys):
            work.progress(0.8, "Embedding publications")
            bags = embeddings.read_bags(tx, work, texts, encoder)

    embedded = Embedded(np.zeros((len(texts.keys), 0), np.float32))
    if encoder:
        embedded = Embedded(indexes[encoder.identity].vectors(work.blobs))
        if bags is not None:
            embedded = embeddings.with_student(
                work, texts, settings, encoder, bags, embedded.vectors
            )
            del bags
    work.progress(0.8, "Scoring")
    words = without_misreadings(indexes[WORDS].words(work.blobs), texts.keys)
    papers, archives = rows_of(texts, words.counts)
    study = Study(
        settings,
        words.counts,
        papers,
        archives,
        full_text=2 * sum(map(corpus.has_full_text, texts.papers.values())) > len(texts.papers),
        load_pairs=lambda: indexes[PAIRS].pairs(work.blobs),
        load_vectors=lambda: embedded.vectors,
    )
    return Inputs(records, study, words.stems, embedded)


def rows_of(texts: Corpus, counts: Counts) -> tuple[Ints, Counts]:
    """Returns a Study's `papers` and `archives`, given the counts of the corpus's documents."""
    row_of = positions(texts.keys)
    archives = incidence(
        [[row_of[key] for key in own] for own in texts.archives.values()], len(row_of)
    )
    archives.data[np.diff(counts.indptr)[archives.indices] == 0] = 0
    archives.eliminate_zeros()
    return np.array([row_of[key] for key in texts.papers.values()], int), archives


def without_misreadings(words: Words, keys: Sequence[str], known: Container[str] = ()) -> Words:
    """Drops the words that occur in only one full text, unless they are `known` from elsewhere.

    Such a word is usually a formula or a misreading of the PDF.
    """
    counts, stems = words.counts, words.stems
    full = np.array([corpus.has_full_text(key) for key in keys], bool)
    if not full.any():
        return words
    weight = np.repeat(np.where(full, 1, 2), np.diff(counts.indptr))
    is_common = np.bincount(counts.indices, weight, len(stems)) > 1
    kept = np.flatnonzero(is_common | np.array([stem in known for stem in stems], bool))
    return Words([stems[column] for column in kept], counts[:, kept])


def _ratings(texts: Corpus) -> Ratings:
    row_of, column_of = positions(texts.papers), positions(texts.archives)
    return Ratings(
        np.array([row_of[paper] for paper, _, _ in texts.ratings], int),
        np.array([column_of[reviewer] for _, reviewer, _ in texts.ratings], int),
        np.array([value for _, _, value in texts.ratings], float),
    )
