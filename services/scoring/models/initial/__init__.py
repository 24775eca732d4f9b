"""Models that need no self-assessment: a module for each name in `INITIAL_MODELS`.

Each module has `score(study)`, which returns a new (papers, reviewers) array with NaN where there
is no evidence. A module that reads `study.vectors` also sets `NEEDS_ENCODER = True`, and one that
calls `study.load_pairs` sets `NEEDS_PAIRS = True`. All the modules are imported together, so they
import heavy libraries only inside functions.

A module may also have `compare(papers, archives, background)`, which scores any part of a
conference. A late paper or reviewer then costs only their own documents.
"""

from collections.abc import Callable
from importlib import import_module

from peerage.services.scoring.models.study import Archives, Background, Papers, Study
from peerage.shared.api.extensions import INITIAL_MODELS
from peerage.shared.numerics.arrays import Floats

_MODULES = {name: import_module(f"{__name__}.{name.replace('-', '_')}") for name in INITIAL_MODELS}

INITIAL: dict[str, Callable[[Study], Floats]] = {
    name: module.score for name, module in _MODULES.items()
}
COMPARE: dict[str, Callable[[Papers, Archives, Background], Floats]] = {
    name: module.compare for name, module in _MODULES.items() if hasattr(module, "compare")
}


def needs_pairs(model: str) -> bool:
    """Returns whether the model's module declares that it reads bigrams."""
    return getattr(_MODULES.get(model), "NEEDS_PAIRS", False)


def needs_encoder(model: str) -> bool:
    """Returns whether the model's module declares that it reads embeddings."""
    return getattr(_MODULES.get(model), "NEEDS_ENCODER", False)
