"""Why this score: the publications closest to the paper, and the words that count most."""

import json
from collections import Counter

import numpy as np
import sqlalchemy as sa

from peerage.services.scoring import lookup, words
from peerage.services.scoring.initial import lm, tfidf
from peerage.services.scoring.packs import Shelf
from peerage.services.scoring.words import Words
from peerage.shared import runs, schema
from peerage.shared.api.expertise import (
    ClosePublication,
    Explanation,
    TellingWord,
    Topics,
    WhatTopics,
    WhyThisScore,
)
from peerage.shared.catalogue import corpus, views
from peerage.shared.catalogue.corpus import Document
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.database import Row
from peerage.shared.jobs.kinds import Kind
from peerage.shared.matrix import Floats
from peerage.shared.questions import Desk

_PUBLICATIONS, _WORDS = 5, 10


def explain(desk: Desk, question: WhyThisScore) -> Explanation:
    tx, scope, pair = desk.tx, desk.scope, question.model_dump(include={"paper", "reviewer"})
    paper, archive = roll_of(tx, scope).paper(question.paper), _archive(desk, question.reviewer)
    documents = [Document.of(paper), *map(Document.of, archive)]
    texts = [corpus.full_text(tx, scope, document) for document in documents]
    counted = words.count_words(texts)
    _, run = lookup.source(desk, question.run)
    similarity = _similarity(desk, run, documents, counted)
    rating = sa.select(schema.expertise.c.expertise).filter_by(conference_id=scope.conference)
    return Explanation(
        **pair,
        score=lookup.read(desk, question.run, [question.paper], [question.reviewer])[0][0],
        model=run and run.summary["model"],
        publications=[
            ClosePublication(**archive[at]._mapping, similarity=similarity[at])
            for at in np.argsort(-similarity, kind="stable")[:_PUBLICATIONS].tolist()
        ],
        words=_telling_words(desk, run, counted, texts[0]) if run else [],
        self_assessment=tx.scalar(rating.filter_by(**pair)),
    )


def topics(desk: Desk, question: WhatTopics) -> Topics:
    """The words that are most often in the archive, for how rare they are in the conference."""
    text = " ".join(
        f"{row.title} {row.title} {row.abstract}" for row in _archive(desk, question.reviewer)
    )
    counted = words.count_words([text])
    run = runs.latest(desk.tx, desk.scope.conference, Kind.SCORES)
    vocabulary = json.loads(desk.blobs.get(run.blobs[runs.VOCABULARY])) if run else {"": 1000}
    totals = np.array([vocabulary.get(stem, 1) for stem in counted.stems], float)
    weights = counted.counts.sum(axis=0) * np.log1p(vocabulary[""] / 1000 / totals)
    spelling = _spellings(text)
    return Topics(
        words=[
            spelling[counted.stems[at]] for at in np.argsort(-weights, kind="stable")[: 2 * _WORDS]
        ]
    )


def _archive(desk: Desk, reviewer: str) -> list[Row]:
    member = roll_of(desk.tx, desk.scope).member(reviewer)
    query = views.included_publications(desk.scope).where(schema.reviewers.c.id == member.id)
    return list(desk.tx.execute(query.order_by(schema.publications.c.key)))


def _spellings(text: str) -> dict[str, str]:
    """The commonest of each stem."""
    rarest_first = [word for word, _ in reversed(Counter(words.split(text)).most_common())]
    return {stem: word for word, stem in words.stemmed(rarest_first).items()}


def _similarity(desk: Desk, run: Row | None, documents: list[Document], counted: Words) -> Floats:
    """Of the first document to each of the others."""
    if run and run.summary["embeddings"]:
        keys = sorted({document.key for document in documents})
        shelf = Shelf.find(desk.tx, desk.scope.organisation, run.summary["embeddings"], keys)
        if not shelf.missing:
            vectors = shelf.vectors(desk.blobs)[[keys.index(d.key) for d in documents]]
            return np.asarray(vectors[1:] @ vectors[0])
    weighted = tfidf.weighted(counted.counts)
    return np.asarray(weighted[1:] @ weighted[[0]].toarray()[0])


def _telling_words(desk: Desk, run: Row, counted: Words, paper: str) -> list[TellingWord]:
    """The largest terms of the language model's sum, as the paper most often spells them."""
    vocabulary = json.loads(desk.blobs.get(run.blobs[runs.VOCABULARY]))
    totals = np.array([vocabulary.get(stem, np.inf) for stem in counted.stems], float)
    in_paper, in_archive = counted.counts[[0]].sum(axis=0), counted.counts[1:].sum(axis=0)
    smoothing = run.summary["settings"]["smoothing"]
    terms = in_paper * lm.word_evidence(in_archive, totals / max(vocabulary[""], 1), smoothing)
    spelling = _spellings(paper)
    return [
        TellingWord(word=spelling[counted.stems[at]], share=terms[at] / terms.sum())
        for at in np.argsort(-terms, kind="stable")[:_WORDS].tolist()
        if terms[at] > 0
    ]
