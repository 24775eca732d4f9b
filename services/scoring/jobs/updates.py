"""Keeping the latest run's scores wherever nothing has changed since."""

from dataclasses import dataclass

import numpy as np

from peerage.services.scoring.jobs.inputs import Inputs
from peerage.services.scoring.models import incremental, selection
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings import ScoringSettings
from peerage.shared.numerics.arrays import Floats
from peerage.shared.results import inputs, runs
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.score_matrix import ScoreMatrix


@dataclass(frozen=True)
class Update:
    model: str
    scores: Floats  # from 0 to 1
    scale: tuple[float, float]


def update(
    work: Work, settings: ScoringSettings, model: str, encoder: str | None, loaded: Inputs
) -> Update | None:
    """Returns the latest scores with those of what has changed, if the model allows that."""
    with work.database.read() as tx:
        latest = runs.latest(tx, work.scope.conference, Kind.SCORES)
    model = selection.without_learning(model, loaded.ratings)
    if (
        latest is None
        or model not in incremental.MODELS
        or (latest.summary["model"], latest.summary["embeddings"]) != (model, encoder)
        or ScoringSettings(**latest.summary["settings"]) != settings
    ):
        return None
    read, today = inputs.Inputs(work.blobs, latest), loaded.corpus
    ratings = inputs.differences(read.section("ratings"), inputs.keyed(today.ratings))
    # A rating has taken the place of its pair's score, which is needed again if it is withdrawn.
    unrated = {paper for paper, old, new in ratings if old and old.keys() - (new or {}).keys()}
    old_papers, old_archives = read.section("papers"), read.section("archives")
    papers = [old_papers.get(name) != key or name in unrated for name, key in today.papers.items()]
    reviewers = [old_archives.get(name) != keys for name, keys in today.archives.items()]
    with ScoreMatrix.open(work.blobs, latest.blobs[runs.MATRIX]) as matrix:
        scores = matrix.pick(list(today.papers), list(today.archives))
    scores[loaded.ratings.papers, loaded.ratings.reviewers] = np.nan  # They are not the model's.
    if not incremental.extend(model, loaded.study, scores, np.array(papers), np.array(reviewers)):
        return None
    return Update(model, scores, latest.summary["scale"])
