"""Updating the latest scores, by scoring only the papers and reviewers that have changed."""

from dataclasses import dataclass

import numpy as np

from peerage.services.scoring.jobs.inputs import Inputs
from peerage.services.scoring.models import extension, selection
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
    """Returns the latest scores with the changed ones redone, or None if all must be redone."""
    with work.database.read() as tx:
        latest = runs.latest(tx, work.scope.conference, Kind.SCORES)
    model = selection.without_learning(model, loaded.ratings)
    if (
        latest is None
        or model not in extension.MODELS
        or (latest.summary["model"], latest.summary["embeddings"]) != (model, encoder)
        or ScoringSettings(**latest.summary["settings"]) != settings
    ):
        return None
    read, today = inputs.Inputs(work.blobs, latest), loaded.corpus
    ratings = inputs.differences(read.section("ratings"), inputs.keyed(today.ratings))
    # A rating replaces its pair's score, so withdrawing it means scoring that paper again.
    unrated = {paper for paper, old, new in ratings if old and old.keys() - (new or {}).keys()}
    old_papers, old_archives = read.section("papers"), read.section("archives")
    papers = [old_papers.get(name) != key or name in unrated for name, key in today.papers.items()]
    reviewers = [old_archives.get(name) != keys for name, keys in today.archives.items()]
    with ScoreMatrix.open(work.blobs, latest.blobs[runs.MATRIX]) as matrix:
        scores = matrix.pick(list(today.papers), list(today.archives))
    # These hold ratings, not the model's scores.
    scores[loaded.ratings.papers, loaded.ratings.reviewers] = np.nan
    if not extension.extend(model, loaded.study, scores, np.array(papers), np.array(reviewers)):
        return None
    return Update(model, scores, latest.summary["scale"])
