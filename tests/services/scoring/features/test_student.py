"""The student, against its method written out with dense arrays."""

import json

import numpy as np
import pytest

from peerage.services.scoring.features import refitting, student
from peerage.shared.records.corpus import Document

WORDS = [f"w{number}" for number in range(40)]
TOKENIZER = json.dumps(
    {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {
            "type": "WordLevel",
            "vocab": {word: number for number, word in enumerate(["?", *WORDS, "unseen"])},
            "unk_token": "?",
        },
    }
).encode()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def case():
    rng = np.random.default_rng(0)
    texts = [rng.integers(len(WORDS), size=length) for length in (300, *rng.integers(5, 30, 59))]
    documents = [
        Document("", *(" ".join(WORDS[n] for n in part) for part in np.split(text, [3])), None)
        for text in texts
    ]
    table = rng.normal(size=(len(WORDS), 6)).astype(np.float32)
    taught, targets = np.arange(0, 60, 3), unit(rng.normal(size=(20, 6))).astype(np.float32)
    bags = student.bags_of(TOKENIZER, documents)
    fitted, _, vectors = student.fit(TOKENIZER, bags, taught, targets, lambda ids: table[ids - 1])
    return texts, documents, table, taught, targets, fitted, vectors


def test_it_is_the_ridge_regression_of_the_method(case):
    texts, _, table, taught, y, _, vectors = case
    c = np.zeros((len(texts), len(WORDS)))
    for row, text in enumerate(texts):
        for position, word in enumerate(text[:254]):
            c[row, word] += (1.5 if position < 3 else 1) / (1 + position / 40)
    x = unit(c**0.7 * np.sqrt(np.log(len(c) / (c > 0).sum(axis=0))))
    d = unit(x @ (table - table.mean(axis=0)))
    d -= d.mean(axis=0)
    kernel = 2 * x @ x[taught].T + 4 * d @ d[taught].T
    a = np.linalg.solve(kernel[taught] + np.eye(len(taught)), y - y.mean(axis=0))
    assert vectors == pytest.approx(unit(y.mean(axis=0) + kernel @ a), abs=1e-4)


def test_a_late_document_is_embedded_like_the_others(case):
    _, documents, *_, fitted, vectors = case
    assert fitted.embed(documents[:5]) == pytest.approx(vectors[:5], abs=1e-5)
    longer = documents[1]._replace(abstract=f"{documents[1].abstract} unseen")
    with_new_word, blank = fitted.embed([longer, Document("", "", "", None)])
    assert with_new_word == pytest.approx(vectors[1], abs=1e-5)
    assert np.linalg.norm(blank) == pytest.approx(1)
    assert fitted.embed([]).shape == (0, 6)


def test_a_refitted_student_is_the_one_that_was_taught_everything_at_once(case):
    _, documents, table, taught, targets, _, vectors = case
    bags = student.bags_of(TOKENIZER, documents)
    first, training, first_vectors = student.fit(
        TOKENIZER, bags, taught[:-2], targets[:-2], lambda ids: table[ids - 1]
    )
    late = [documents[row] for row in taught[-3:]]  # The first of them has been taught already.
    refitted = refitting.refitted(first, training, late, targets[-3:])
    assert first_vectors != pytest.approx(vectors, abs=0.1)
    assert refitted.embed(documents) == pytest.approx(vectors, abs=1e-3)
    projected = refitting.projected(refitted, training, first_vectors, np.eye(6, dtype=np.float32))
    assert unit(projected) == pytest.approx(vectors, abs=1e-3)
