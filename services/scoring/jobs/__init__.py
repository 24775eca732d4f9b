"""The scoring service's job handlers."""

from peerage.services.scoring.jobs.checks import run_similarity_checks
from peerage.services.scoring.jobs.evaluation import run_evaluation
from peerage.services.scoring.jobs.preparation import run_preparation
from peerage.services.scoring.jobs.prospects import run_prospect_scores
from peerage.services.scoring.jobs.scores import run_scores
from peerage.services.scoring.jobs.shards import run_shard
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.work import Handlers, handler

HANDLERS: Handlers = dict(
    [
        handler(specs.PREPARATION, run_preparation),
        handler(specs.FEATURES, run_shard),
        handler(specs.SCORES, run_scores),
        handler(specs.PROSPECT_SCORES, run_prospect_scores),
        handler(specs.EVALUATION, run_evaluation),
        handler(specs.SIMILARITY_CHECKS, run_similarity_checks),
    ]
)
