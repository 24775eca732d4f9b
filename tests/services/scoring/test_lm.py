import numpy as np
import pytest
from scipy import sparse

from peerage.services.scoring import lm
from peerage.services.scoring.words import count_words


@pytest.mark.parametrize("seed", range(5))
def test_the_sparse_product_equals_the_papers_equations(seed):
    rng, mu = np.random.default_rng(seed), 50
    papers, archives = rng.poisson(0.7, (6, 40)), rng.poisson(1, (5, 40))
    corpus = papers.sum(axis=0) + archives.sum(axis=0) + 1
    background = corpus / corpus.sum()
    model = (archives + mu * background) / (archives.sum(axis=1, keepdims=True) + mu)
    expected = papers @ np.log(model / background).T / papers.sum(axis=1, keepdims=True)
    counts = (sparse.csr_array(side.astype(np.float32)) for side in (papers, archives))
    assert lm.likelihood_ratio(*counts, corpus, mu) == pytest.approx(expected, abs=1e-5)


def test_words_are_stemmed_and_no_alphabet_is_dropped():
    counts, stems = count_words(["The Networks, a network: сеть 网络 naïve ﬁt 42"])
    found = dict(zip(stems, counts.toarray()[0], strict=True))
    assert found == {"network": 2, "сеть": 1, "网": 1, "络": 1, "naïv": 1, "fit": 1}
