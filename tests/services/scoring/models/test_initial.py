from decimal import Decimal

import numpy as np
import pytest
from scipy import sparse, stats

from peerage.services.scoring.models import metrics
from peerage.services.scoring.models.initial import INITIAL, lda
from peerage.services.scoring.models.study import Ratings
from peerage.shared.domain.texts.words import count_pairs, count_words
from tests.services.scoring.models.studies import random_study


@pytest.mark.parametrize("form", ["ratio", "raw", "normalised", "kl"])
def test_the_language_model_equals_the_papers_equations(form):
    study = random_study(0, lm_form=form, smoothing=50)
    counts = study.counts.toarray().astype(float)
    papers, archives = counts[study.papers], study.archives @ counts
    background, lengths = counts.sum(axis=0) / counts.sum(), papers.sum(axis=1, keepdims=True)
    model = (archives + 50 * background) / (archives.sum(axis=1, keepdims=True) + 50)
    expected = {
        "raw": papers @ np.log(model).T,
        "normalised": papers @ np.log(model).T / lengths,
        "ratio": papers @ np.log(model / background).T / lengths,
        "kl": -stats.entropy(papers[:, None], model[None], axis=2),
    }[form]
    assert INITIAL["lm"](study)[:, 1:] == pytest.approx(expected[:, 1:], rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("smoothing", [5e-324, 1e-300, 1e-40, 1, 1e15])
def test_the_language_model_is_right_for_the_least_and_the_most_smoothing(smoothing):
    study = random_study(0, papers=3, smoothing=smoothing)
    counts = study.counts.toarray().astype(int)
    papers, archives = counts[study.papers], (study.archives @ counts).astype(int).astype(object)
    background = counts.sum(axis=0).astype(object) / Decimal(int(counts.sum()))
    mu = Decimal(smoothing)
    model = (archives + mu * background) / (archives.sum(axis=1, keepdims=True) + mu)
    logarithms = np.vectorize(lambda ratio: float(ratio.ln()))(model / background)
    expected = (papers @ logarithms.T / papers.sum(axis=1, keepdims=True))[:, 1:]
    assert np.abs(INITIAL["lm"](study)[:, 1:] - expected).max() < 1e-5 * np.ptp(expected)
    assert INITIAL["hybrid"](study)[:, 1:].std() == pytest.approx(0.8, abs=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_the_embedding_score_pools_the_cosines_softly_under_a_cap(seed):
    study = random_study(seed, sizes=np.random.default_rng(seed).integers(1, 9, 300))
    cosines = study.vectors[study.papers] @ study.vectors.T
    spread = cosines[:, len(study.papers) :].std()
    expected = []
    for own in study.archives.toarray():
        g = np.sort(cosines[:, own > 0] / spread)
        if g.shape[1] > 1:
            g[:, -1] = np.minimum(g[:, -1], g[:, -2] + 1)
        expected.append(0.7 * np.log(np.exp(g / 0.7).mean(axis=1)))
    assert INITIAL["embedding"](study) == pytest.approx(np.transpose(expected), abs=1e-4)


def test_embeddings_that_are_nearly_alike_still_give_scores():
    study = random_study(0)
    study.vectors[:] = 0.2 * study.vectors + 1
    study.vectors[:] /= np.linalg.norm(study.vectors, axis=1, keepdims=True)
    scores = INITIAL["embedding"](study)[:, 1:]
    assert np.isfinite(scores).all()
    assert scores.min() / 0.7 > 89  # Its exponential is no 32-bit float.


@pytest.mark.parametrize("model", INITIAL)
def test_no_archive_is_missing_and_not_low(model):
    missing = np.isnan(INITIAL[model](random_study(0)))
    assert missing[:, 0].all()
    assert not missing[:, 1:].any()


def test_topics_are_found_and_are_the_same_for_a_seed():
    rng = np.random.default_rng(0)
    counts = sparse.csr_array(rng.poisson(np.kron(np.eye(2), np.ones((20, 30)))).astype(np.float32))
    topics = lda.proportions(counts, 2, seed=1)
    assert (topics.argmax(axis=1) == topics[0].argmax()).tolist() == [True] * 20 + [False] * 20
    assert (lda.proportions(counts, 2, seed=1) == topics).all()


def test_words_are_stemmed_and_no_alphabet_is_dropped():
    texts = ["The Networks, a network: сеть 网络 naïve ﬁt 42", "", "network network"]
    words = count_words(texts)
    found = dict(zip(words.stems, words.counts.toarray()[0], strict=True))
    assert found == {"network": 2, "сеть": 1, "网": 1, "络": 1, "naïv": 1, "fit": 1}
    assert count_pairs(texts).sum(axis=1).tolist() == [6, 0, 1]


def test_the_loss_weighs_pairs_by_their_gap_and_a_tie_counts_half():
    ratings = Ratings(np.arange(4), np.array([0, 0, 0, 1]), np.array([5.0, 4, 1, 3]))
    assert metrics.loss(ratings, np.array([1.0, 2, 1, 0]), 0)[0] == (1 + 4 / 2) / (1 + 4 + 3)


def test_ndcg_by_hand():
    found = metrics.ndcg(np.array([[0.1, 0.9, 0.5]]), np.array([[3.0, 2, 1]]), depth=2)
    assert found == pytest.approx(1 / (2 + 1 / np.log2(3)))


def test_plain_text_and_any_other_have_the_same_words():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("aAeSt2 _-'\n"), 300)) for _ in range(50)]
    others = [f"{text} –" for text in texts]
    plain, other = count_words(texts), count_words(others)
    assert plain.stems == other.stems
    assert (
        (plain.counts != other.counts).nnz == (count_pairs(texts) != count_pairs(others)).nnz == 0
    )
    assert plain.counts.nnz > 500
