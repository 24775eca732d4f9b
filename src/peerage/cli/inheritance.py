"""The settings and plans that a command takes over from earlier results."""

from dataclasses import dataclass, field
from pathlib import Path

from peerage.cli import history, older_results
from peerage.cli.history import Choice, History
from peerage.cli.plans import Planned
from peerage.shared.api.resources import ExportedSeat

# The sections of the settings that a command without --since chooses afresh.
_OWN_SECTIONS = {
    "match": ("conflicts", "scoring", "matching"),
    "decide": ("decisions", "export"),
    "run": ("conflicts", "scoring", "matching", "decisions", "export"),
    "progress": (),
}


@dataclass(frozen=True)
class Choices:
    """What the options --set and --plan have chosen, and what --export has sent."""

    settings: dict[str, Choice] = field(default_factory=dict)
    planned: Planned = field(default_factory=dict)
    conference: str | None = None  # the one in which they were last in force
    exported: dict[str, list[ExportedSeat]] = field(default_factory=dict)


def history_of(results: Path, folder: Path) -> History:
    """Returns the history of a folder of results. `folder` is the conference's."""
    return history.read(results) or older_results.history_of(results, folder)


def inherited(command: str, folder: Path, out: History, since: History | None) -> Choices:
    """Returns all the choices behind --since, or else those behind the results that stay in --out.

    A plan stays even for the command's own stage: no later run may forget an early rejection.
    """
    if since:
        return Choices(since.settings, since.planned, since.conference, since.exported)
    if command not in _OWN_SECTIONS or out.folder not in (None, str(folder.resolve())):
        return Choices()
    own = _OWN_SECTIONS[command]
    kept = {name: each for name, each in out.settings.items() if name.split(".")[0] not in own}
    return Choices(kept, out.planned, out.conference, out.exported)
