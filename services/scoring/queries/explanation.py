"""Explains a score by the reviewer's closest publications, and the words that count most."""

import json
from collections import Counter, defaultdict

import numpy as np
import sqlalchemy as sa

from peerage.services.scoring.features.packs import FeatureIndex
from peerage.services.scoring.fitted import Fitted
from peerage.services.scoring.models.initial import lm
from peerage.services.scoring.queries import lookup
from peerage.shared.api.expertise import (
    ClosePublication,
    Explanation,
    ExplanationQuery,
    TellingWord,
    Topics,
    TopicsQuery,
)
from peerage.shared.api.panels import ClosestPublications, ClosestPublicationsQuery, Publication
from peerage.shared.domain.ids import positions
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.texts import tfidf, words
from peerage.shared.domain.texts.words import Counts, Words
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records import corpus, queries
from peerage.shared.records.conflicts import of_papers
from peerage.shared.records.corpus import Document
from peerage.shared.records.participants import PARTICIPANT_KINDS, participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.results import runs, scores
from peerage.shared.results.inputs import Inputs
from peerage.shared.results.runs import StoredScores
from peerage.shared.runtime.rpc import QueryContext
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx, rows_in

_PUBLICATIONS, _WORDS = 5, 10
_MOST_PDFS_READ = 300  # for one reply. With more, only titles and abstracts are compared.


def explain(context: QueryContext, question: ExplanationQuery) -> Explanation:
    """Returns a pair's score, with the publications and the words that account for it."""
    tx, scope = context.tx, context.scope
    pair = question.model_dump(include={"paper", "reviewer"})
    paper = participants_of(tx, scope).paper(question.paper)
    archive = _archive(context, question.reviewer)
    documents = [Document.of(paper), *map(Document.of, archive)]
    texts = [corpus.full_text(tx, scope, document) for document in documents]
    counted = words.count_words(texts)
    _, run = lookup.source(context, question.run)
    vectors = _vectors(context, run, documents) if run else None
    similarity = _word_similarity(counted.counts) if vectors is None else vectors[1:] @ vectors[0]
    closest = np.argsort(-similarity, kind="stable")[: _PUBLICATIONS if texts[0].strip() else 0]
    rating = sa.select(schema.expertise.c.expertise).filter_by(conference_id=scope.conference)
    return Explanation(
        **pair,
        score=lookup.read(context, question.run, [question.paper], [question.reviewer])[0][0],
        conflict=of_papers(tx, scope, [paper.id]).certainty((paper.id, question.reviewer)),
        model=run.summary.model if run else None,
        publications=[
            ClosePublication(**archive[at]._mapping, similarity=similarity[at])
            for at in closest.tolist()
        ],
        compared_by="words" if vectors is None else "embeddings",
        is_outdated=bool(run and _has_changed(context, run, question, documents)),
        words=_telling_words(context, run, counted, texts[0]) if run else [],
        self_assessment=tx.scalar(rating.filter_by(**pair)),
    )


def closest_publications(
    context: QueryContext, question: ClosestPublicationsQuery
) -> ClosestPublications:
    """Returns the publication that `explain` would list first, for many pairs at once."""
    run = scores.in_use(context.tx, context.scope)
    known = _closest_so_far(context.tx, context.scope, run.id if run else None)
    if new := [pair for pair in question.pairs if pair not in known]:
        known |= dict.fromkeys(new) | _closest(context, run, new)
    found = [(*pair, *closest) for pair in question.pairs if (closest := known[pair])]
    return ClosestPublications(found=found)


@cached_until_changed(*PARTICIPANT_KINDS, "archives")
def _closest_so_far(_tx: Tx, _scope: Scope, _run: str | None) -> dict[PairIds, Publication | None]:
    """Returns the answers that still hold, for the caller to add to."""
    return {}


def _closest(
    context: QueryContext, run: StoredScores | None, wanted: list[PairIds]
) -> dict[PairIds, Publication]:
    tx, scope = context.tx, context.scope
    query = queries.included_publications(scope).order_by(schema.publications.c.key)
    archives = defaultdict(list)
    for row in rows_in(tx, query, "reviewer", {reviewer for _, reviewer in wanted}):
        archives[row.reviewer].append((row, Document.of(row)))
    active = participants_of(tx, scope).papers
    pairs = [(paper, name) for paper, name in wanted if paper in active and name in archives]
    papers = {paper: Document.of(active[paper]) for paper, _ in pairs}
    published = (document for own in archives.values() for _, document in own)
    documents = list({each.key: each for each in (*papers.values(), *published)}.values())
    if not pairs:
        return {}
    vectors = _vectors(context, run, documents) if run else None
    if vectors is None:
        in_full = sum(bool(document.pdf) for document in documents) <= _MOST_PDFS_READ
        texts = (corpus.full_text(tx, scope, d) if in_full else d.text for d in documents)
        counts = words.count_words(texts).counts
    row_of, found = positions(document.key for document in documents), {}
    for paper, name in pairs:
        rows = [row_of[papers[paper].key], *(row_of[each.key] for _, each in archives[name])]
        if vectors is None:
            similarity = _word_similarity(counts[rows])
        else:
            similarity = vectors[rows[1:]] @ vectors[rows[0]]
        closest, _ = archives[name][similarity.argmax()]
        if similarity.max() > 0 and closest.title and papers[paper].text.strip():
            found[paper, name] = closest.title, closest.year
    return found


def topics(context: QueryContext, question: TopicsQuery) -> Topics:
    """Returns a reviewer's typical words: frequent in their archive, and rare in the conference."""
    text = " ".join(
        f"{row.title} {row.title} {row.abstract}" for row in _archive(context, question.reviewer)
    )
    counted = words.count_words([text])
    run = runs.SCORES.latest(context.tx, context.scope.conference)
    vocabulary = _vocabulary(context, run) if run else {"": 1000}
    totals = np.array([vocabulary.get(stem, 1) for stem in counted.stems], float)
    weights = counted.counts.sum(axis=0) * np.log1p(vocabulary[""] / 1000 / totals)
    spelling = _spellings(text)
    heaviest = np.argsort(-weights, kind="stable")[: 2 * _WORDS]
    return Topics(words=[spelling[counted.stems[at]] for at in heaviest])


def _archive(context: QueryContext, reviewer: str) -> list[Row]:
    member = participants_of(context.tx, context.scope).member(reviewer)
    query = queries.included_publications(context.scope).where(schema.reviewers.c.id == member.id)
    return list(context.tx.execute(query.order_by(schema.publications.c.key)))


def _spellings(text: str) -> dict[str, str]:
    """Returns the commonest spelling of each stem in the text."""
    rarest_first = [word for word, _ in reversed(Counter(words.split(text)).most_common())]
    return {stem: word for word, stem in words.stemmed(rarest_first).items()}


def _has_changed(
    context: QueryContext, run: StoredScores, pair: ExplanationQuery, documents: list[Document]
) -> bool:
    """Says whether the paper's text or the archive differs from what the run read."""
    read = Inputs(context.blobs, run)
    paper, *archive = (document.key for document in documents)
    return read.section("papers").get(pair.paper) != paper or (
        read.section("archives").get(pair.reviewer) != sorted(archive)
    )


def _word_similarity(counts: Counts) -> Floats:
    """Returns the cosine of the first document's tf-idf vector with each of the others'."""
    weighted = tfidf.weighted(counts)
    return np.asarray(weighted[1:] @ weighted[[0]].toarray()[0])


def _vectors(context: QueryContext, run: StoredScores, documents: list[Document]) -> Floats | None:
    """Returns the documents' embeddings as the run would make them, or None if it cannot."""
    tx, scope, summary = context.tx, context.scope, run.summary
    if summary.embeddings is None:
        return None
    papers = set(corpus.paper_keys(tx, scope).values())
    by_key = {document.key: document for document in documents}
    predicted = [key for key in by_key if summary.is_for_student(is_paper=key in papers)]
    encoded = sorted(by_key.keys() - predicted)
    index = FeatureIndex.find(tx, scope.organisation, summary.embeddings, encoded)
    if index.missing:
        return None
    vector_of = dict(zip(encoded, index.vectors(context.blobs), strict=True))
    if predicted:
        fitted = Fitted.find(tx, scope, context.blobs, run)
        if fitted is None or (student := fitted.student) is None:
            return None
        vector_of |= zip(predicted, student.embed(map(by_key.__getitem__, predicted)), strict=True)
    return np.stack([vector_of[document.key] for document in documents])


def _vocabulary(context: QueryContext, run: StoredScores) -> dict[str, float]:
    """Returns the corpus count of each word in the run's papers, and under "" of all words."""
    vocabulary: dict[str, float] = {}
    for name in (runs.VOCABULARY, runs.LATE_VOCABULARY):
        if name in run.blobs:
            vocabulary |= json.loads(context.blobs.get(run.blobs[name]))
    return vocabulary


def _telling_words(
    context: QueryContext, run: StoredScores, counted: Words, paper: str
) -> list[TellingWord]:
    """Returns the words with the largest terms in the language model's sum.

    Each is spelled as the paper most often spells it.
    """
    vocabulary = _vocabulary(context, run)
    totals = np.array([vocabulary.get(stem, np.inf) for stem in counted.stems], float)
    in_paper, in_archive = counted.counts[[0]].sum(axis=0), counted.counts[1:].sum(axis=0)
    smoothing = run.summary.settings.smoothing
    terms = in_paper * lm.word_evidence(in_archive, totals / max(vocabulary[""], 1), smoothing)
    spelling = _spellings(paper)
    return [
        TellingWord(word=spelling[counted.stems[at]], share=terms[at] / terms.sum())
        for at in np.argsort(-terms, kind="stable")[:_WORDS].tolist()
        if terms[at] > 0
    ]
