"""The jobs that scoring does."""

from peerage.services.scoring.evaluation import run_evaluation
from peerage.services.scoring.features import run_preparation
from peerage.services.scoring.scoring import run_scores
from peerage.services.scoring.shards import run_shard
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Handlers

HANDLERS: Handlers = {
    Kind.PREPARATION: run_preparation,
    Kind.FEATURES: run_shard,
    Kind.SCORES: run_scores,
    Kind.EVALUATION: run_evaluation,
}
