from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from peerage.services.scoring.models.initial import INITIAL, embedding
from tests.services.scoring.models import planting
from tests.services.scoring.models.studies import random_study

PAPERS, REVIEWERS, EACH = 200, 60, 15


@pytest.fixture(scope="module")
def study():
    """Documents on 20 subjects. Most of a reviewer's publications are on two of them."""
    rng = np.random.default_rng(0)
    own = np.take_along_axis(
        rng.integers(20, size=(REVIEWERS, 2)), rng.integers(2, size=(REVIEWERS, EACH)), 1
    )
    subjects = np.concatenate([rng.integers(20, size=PAPERS), own.ravel()])
    vectors = 0.5 * rng.normal(size=(20, 48))[subjects] + rng.normal(size=(len(subjects), 48))
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    counts = rng.poisson(np.exp(6 * vectors @ rng.normal(size=(48, 300)) / 7) / 4)
    return replace(
        random_study(0, PAPERS, [EACH] * REVIEWERS),
        counts=sparse.csr_array(counts.astype(np.float32)),
        load_vectors=lambda: vectors,
    )


@pytest.mark.parametrize("plant", ["a copy of the paper", "the closest publication"])
def test_a_planted_publication_gains_no_more_than_under_the_release(study, plant, monkeypatch):
    planted = study.papers if "copy" in plant else planting.closest_publications(study)
    released = planting.share_in_top_three(planting.released_hybrid, study, planted, 10)
    assert planting.share_in_top_three(INITIAL["hybrid"], study, planted, 10) <= released
    monkeypatch.setattr(embedding, "CAP", 50)
    assert planting.share_in_top_three(INITIAL["hybrid"], study, planted, 10) > released
