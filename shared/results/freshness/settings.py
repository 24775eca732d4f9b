"""The settings that a conference was given after a run."""

from collections.abc import Iterator
from typing import Any

from peerage.shared.api.settings import Settings
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.results.findings import Finding
from peerage.shared.results.runs import AnyRun
from peerage.shared.storage.database import Tx

_OF_THE_SEARCH_ALONE = ("alternates", "gap", "time_limit")


def findings(tx: Tx, scope: Scope, run: AnyRun, section: str) -> Iterator[Finding]:
    for name, value in changed_since(tx, scope, run, section).items():
        was = run.summary.settings.model_dump(mode="json")[name]
        yield Finding("settings", detail=f"`{section}.{name}` is {value}, where the run has {was}")


def changed_since(tx: Tx, scope: Scope, run: AnyRun, section: str) -> dict[str, Any]:
    """Returns the settings that were changed after a run, to other values than it has."""
    then, now = run.basis.configured, queries.stored_settings(tx, scope).get(section, {})
    if then is None or then == now:
        return {}
    own = run.summary.settings.model_dump(mode="json")
    return {
        name: value
        for name, value in _in_force(section, now).items()
        if then.get(name) != now.get(name)
        and value != own[name]
        and name not in _OF_THE_SEARCH_ALONE
    }


def _in_force(section: str, values: dict[str, Any]) -> dict[str, Any]:
    return dict(
        getattr(Settings.model_validate({section: values}), section).model_dump(mode="json")
    )
