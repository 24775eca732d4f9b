"""Keeps every public name of a release importable at the path where that release had it."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

# From the old path to today's, both below `peerage`. A module takes all its names with it, but for
# those that have a line of their own, as `module:name`.
MOVED = {
    "services.decisions.procedure": "services.decisions.methods.procedure",
    "services.decisions.rule": "services.decisions.methods.rule",
    "services.ingest.platforms.responses:Answer": (
        "services.ingest.platforms.responses:ReviewAnswer"
    ),
    "services.matching.objectives": "services.matching.solvers.objectives",
    "services.scoring.encoder": "services.scoring.features.encoder",
    "services.scoring.initial": "services.scoring.models.initial",
    "services.scoring.packs": "services.scoring.features.packs",
    "services.scoring.study": "services.scoring.models.study",
    "shared.api.fields": "shared.domain.fields",
    "shared.api.questions:Answer": "shared.api.questions:Reply",
    "shared.api.records:text_key": "shared.domain.archives:text_key",
    "shared.api.settings:LearnedModel": "shared.api.extensions:LearnedModel",
    "shared.blobs": "shared.storage.blobs",
    "shared.catalogue": "shared.records",
    "shared.catalogue.corpus": "shared.records.corpus",
    "shared.catalogue.versions": "shared.records.versions",
    "shared.config": "shared.runtime.config",
    "shared.database": "shared.storage.database",
    "shared.errors:Findings": "shared.errors:ValidationReport",
    "shared.events": "shared.runtime.events",
    "shared.events.rabbit": "shared.runtime.events.rabbit",
    "shared.ids": "shared.domain.ids",
    "shared.jobs": "shared.runtime.jobs",
    "shared.jobs.kinds": "shared.runtime.jobs.specs",
    "shared.jobs.kinds:ROUTES": "shared.runtime.jobs.specs:SPECS",
    "shared.jobs.work": "shared.runtime.jobs.work",
    "shared.keys": "shared.identity.keys",
    "shared.matrix": "shared.numerics.arrays",
    "shared.matrix:ScoreMatrix": "shared.storage.score_matrix:ScoreMatrix",
    "shared.migrations": "shared.storage.migrations",
    "shared.schema": "shared.storage.schema",
    "shared.scope": "shared.domain.scope",
}
_OLD_MODULES = {f"peerage.{path.partition(':')[0]}" for path in MOVED}


def install() -> None:
    """Has imports of the old paths answered. Nothing is loaded until one is asked for."""
    sys.meta_path.insert(0, _Finder())


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin:  # The module is still there, and only some of its names moved.
            spec.loader = _ForwardingLoader(name, spec.origin)
            return spec
        return ModuleSpec(name, _ForwardingLoader(name, ""), is_package=True)


class _ForwardingLoader(SourceFileLoader):
    """Loads a module's source, if it still has one, and forwards the names that it lacks."""

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)
        vars(module)["__getattr__"] = lambda name: _find(module.__name__, name)


def _find(module: str, name: str) -> object:
    old = module.removeprefix("peerage.")
    if f"{old}.{name}" in MOVED:
        return importlib.import_module(f"{module}.{name}")
    if f"{old}:{name}" in MOVED:
        new, _, name = MOVED[f"{old}:{name}"].partition(":")
    elif old in MOVED and (name == "__all__" or not name.startswith("__")):
        new = MOVED[old]
    else:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"peerage.{new}"), name)
