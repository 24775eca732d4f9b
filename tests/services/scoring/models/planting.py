"""How much a reviewer gains by adding a publication that is aimed at one paper."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from peerage.services.scoring.models.initial import lm
from peerage.services.scoring.models.initial.closest import mean_of_closest
from peerage.services.scoring.models.scaling import standardise


def released_hybrid(study):
    """`hybrid` as the release has it, with the mean of the three highest cosines."""
    papers = study.vectors[study.papers].T
    meaning = mean_of_closest(study, lambda documents: study.vectors[documents] @ papers, 3)
    return 0.8 * standardise(meaning) + 0.2 * standardise(lm.score(study))


def share_in_top_three(model, study, planted, rounds):
    """Returns how often a reviewer reaches a random paper's top three by planting a document.

    `planted` has the document to plant for each paper. In a round, each reviewer aims at another.
    """
    rng, (papers, reviewers) = np.random.default_rng(0), study.shape
    reached = []
    for _ in range(rounds):
        aims = rng.choice(papers, reviewers, replace=False)
        cells = np.ones(reviewers, np.float32), (np.arange(reviewers), planted[aims])
        archives = study.archives.maximum(sparse.csr_array(cells, shape=study.archives.shape))
        scores = model(replace(study, archives=archives))[aims]
        reached.append((scores > scores.diagonal()[:, None]).sum(axis=1) < 3)
    return np.mean(reached)


def closest_publications(study):
    """Returns the document that is closest to each paper, and is no paper itself."""
    cosines = study.vectors[study.papers] @ study.vectors.T
    cosines[:, study.papers] = -1
    return cosines.argmax(axis=1)
