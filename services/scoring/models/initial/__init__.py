"""Models that need no self-assessment: a module for each name in `INITIAL_MODELS`.

Each module has `score(study)`, which returns a new (papers, reviewers) array with NaN where there
is no evidence. A module that reads `study.vectors` also sets `NEEDS_ENCODER = True`. All the
modules are imported together, so they import heavy libraries only inside functions.
"""

from collections.abc import Callable
from importlib import import_module

from peerage.services.scoring.models.study import Study
from peerage.shared.api.extensions import INITIAL_MODELS
from peerage.shared.numerics.arrays import Floats

_MODULES = {name: import_module(f"{__name__}.{name.replace('-', '_')}") for name in INITIAL_MODELS}

INITIAL: dict[str, Callable[[Study], Floats]] = {
    name: module.score for name, module in _MODULES.items()
}


def needs_encoder(model: str) -> bool:
    """Returns whether the model's module declares that it reads embeddings."""
    return getattr(_MODULES.get(model), "NEEDS_ENCODER", False)
