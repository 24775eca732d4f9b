"""The Python names that programs may rely on, each with how it is called."""

import dataclasses
import enum
import importlib
import inspect
import pkgutil

from pydantic import BaseModel

import peerage.shared.api

# Modules that are public as a whole: their `__all__`, or else all that they define.
_MODULES = [
    "peerage.client",
    "peerage.shared.errors",
    "peerage.shared.events",
    "peerage.shared.schema",
    "peerage.shared.synthetic",
    *(
        module.name
        for module in pkgutil.iter_modules(peerage.shared.api.__path__, "peerage.shared.api.")
    ),
    *(
        f"peerage.services.ingest.platforms.{platform}"
        for platform in ("cmt", "easychair", "hotcrp", "openreview")
    ),
]
# The entry points, the extension points, and what the benchmarks import.
_NAMES = {
    "peerage.embedded": "start",
    "peerage.client.api": "Client path",
    "peerage.client.session": "Session",
    "peerage.services.decisions.procedure": "Reviews decide",
    "peerage.services.decisions.rule": "Rule",
    "peerage.services.ingest.pdfs.extraction": "extract",
    "peerage.services.ingest.platforms": "PLATFORMS",
    "peerage.services.ingest.platforms.exports": "Format columns shaped",
    "peerage.services.ingest.platforms.outcome": "Outcome table",
    "peerage.services.matching.objectives": "best_total",
    "peerage.services.matching.solvers.budget": "Budget",
    "peerage.services.matching.solvers.check": "verify",
    "peerage.services.matching.solvers.problem": "FORBIDDEN Prices Problem Quota Solution",
    "peerage.services.scoring.encoder": "Encoder",
    "peerage.services.scoring.initial": "INITIAL",
    "peerage.services.scoring.jobs": "HANDLERS",
    "peerage.services.scoring.packs": "pack_vectors",
    "peerage.services.scoring.study": "Study",
    "peerage.shared.blobs": "open_blobs",
    "peerage.shared.catalogue.corpus": "load",
    "peerage.shared.catalogue.versions": "advance",
    "peerage.shared.config": "Config",
    "peerage.shared.database": "Database",
    "peerage.shared.events.rabbit": "RabbitBus",
    "peerage.shared.ids": "new_id",
    "peerage.shared.jobs.kinds": "Kind ROUTES",
    "peerage.shared.jobs.work": "Done Wait Work",
    "peerage.shared.keys": "create",
    "peerage.shared.scope": "Scope",
    "peerage.shared.synthetic.folder": "write_table",
}


def describe_all():
    """A description of each public name, by `module:name`."""
    names = {module: names.split() for module, names in _NAMES.items()}
    names |= {module: _public(importlib.import_module(module)) for module in _MODULES}
    paths = sorted(f"{module}:{name}" for module, own in names.items() for name in own)
    return {path: describe(find(path)) for path in paths}


def find(path):
    module, _, name = path.partition(":")
    return getattr(importlib.import_module(module), name)


def describe(value):
    """What a caller depends on: parameters, members, ancestors and keys."""
    if inspect.isfunction(value) or inspect.ismethod(value):
        return {"parameters": _parameters(value)}
    if isinstance(value, dict):
        return {"keys": {str(key): {} for key in value}}
    if not inspect.isclass(value):
        return {}
    described = {"members": {name: _describe_member(value, name) for name in _members(value)}}
    if issubclass(value, BaseModel):
        fields = value.model_fields.items()
        described["fields"] = {name: {"required": field.is_required()} for name, field in fields}
    elif issubclass(value, Exception):
        described["ancestors"] = {ancestor.__name__: {} for ancestor in value.__mro__[1:]}
    elif not issubclass(value, enum.Enum):
        described["parameters"] = _parameters(value)
    return described


def _public(module):
    if hasattr(module, "__all__"):
        return module.__all__
    assigned = {line.split(" ")[0].rstrip(":") for line in inspect.getsource(module).splitlines()}
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and (name in assigned or getattr(value, "__module__", "") == module.__name__)
    ]


def _members(cls):
    ours = [ancestor for ancestor in cls.__mro__ if ancestor.__module__.startswith("peerage")]
    names = {name for ancestor in ours for name in vars(ancestor)}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return sorted(name for name in names if not name.startswith(("_", "model_")))


def _describe_member(cls, name):
    member = getattr(cls, name, None)
    return describe(member) if inspect.isroutine(member) else {}


def _parameters(function):
    return [
        [parameter.name, parameter.kind.name, _default(parameter)]
        for parameter in inspect.signature(function).parameters.values()
    ]


def _default(parameter):
    if parameter.default is parameter.empty:
        return None
    is_plain = isinstance(parameter.default, int | float | str | tuple | None)
    return repr(parameter.default) if is_plain else "an object"
