"""A run's settings, beside those that its conference was given later. The later choice wins."""

from collections.abc import Iterator
from typing import Any

from peerage.shared.api.settings import Settings
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries, versions
from peerage.shared.results.flaws import Flaw
from peerage.shared.results.runs import AnyRun
from peerage.shared.storage.database import Tx

_OF_THE_SEARCH_ALONE = ("alternates", "gap", "time_limit")


def configured(tx: Tx, scope: Scope, section: str) -> dict[str, Any]:
    """Returns the conference's own choices in a section of the settings, for a run's Basis.

    A choice in scoring is a version and not a value: configuring the same model again must
    outrank a run that named another, because every later match would inherit that run's scores.
    """
    if section == "scoring":
        return versions.of_scoring_settings(tx, scope)
    return dict(queries.stored_settings(tx, scope).get(section, {}))


def changed_since(tx: Tx, scope: Scope, run: AnyRun) -> dict[str, Any]:
    """Returns the settings that were chosen after a run, with other values than the run has."""
    section = run.spec.settings
    then, now = run.basis.configured or {}, configured(tx, scope, section)
    if then == now:
        return {}
    stored = {section: queries.stored_settings(tx, scope).get(section, {})}
    today = getattr(Settings.model_validate(stored), section).model_dump(mode="json")
    own = run.summary.settings.model_dump(mode="json")
    return {n: value for n, value in today.items() if then.get(n) != now.get(n) and value != own[n]}


def for_today(tx: Tx, scope: Scope, run: AnyRun) -> dict[str, Any]:
    """Returns every setting with which to repeat a run: its own, or a later choice."""
    return {**run.summary.settings.model_dump(mode="json"), **changed_since(tx, scope, run)}


def flaws(tx: Tx, scope: Scope, run: AnyRun) -> Iterator[Flaw]:
    if run.basis.configured is None:
        return  # The first release did not record which choice was the later one.
    for name, value in changed_since(tx, scope, run).items():
        if name not in _OF_THE_SEARCH_ALONE:
            setting, own = f"{run.spec.settings}.{name}", run.summary.settings
            was = own.model_dump(mode="json")[name]
            yield Flaw("settings", detail=f"`{setting}` is {value}, where the run has {was}")
