"""Models that learn from self-assessments: a module for each name in `LEARNED_MODELS`.

Each module has `METHOD`, a `training.Method`. All the modules are imported together, so they import
heavy libraries only inside functions.
"""

from importlib import import_module

from peerage.services.scoring.models.learned.training import Method
from peerage.shared.api.extensions import LEARNED_MODELS

LEARNED: dict[str, Method] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").METHOD for name in LEARNED_MODELS
}
