"""Models that learn from self-assessments: a module for each name in `LEARNED_MODELS`.

The module has `METHOD`, a `learner.Method`. All of them are imported together, so each imports any
heavy library inside the function that uses it.
"""

from importlib import import_module

from peerage.services.scoring.models.learned.learner import Method
from peerage.shared.api.extensions import LEARNED_MODELS

LEARNED: dict[str, Method] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").METHOD for name in LEARNED_MODELS
}
