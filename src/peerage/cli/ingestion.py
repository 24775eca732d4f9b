"""The first step of every stage command: bringing the folder into the conference."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from peerage.cli import history, overrides, plans, summaries
from peerage.cli.following import follow
from peerage.cli.history import Choice
from peerage.cli.inheritance import Choices
from peerage.cli.options import Options
from peerage.cli.out_folder import OutFolder
from peerage.cli.result_files import IMPORT_CHANGES
from peerage.cli.terminal import say, say_warnings
from peerage.client import Client
from peerage.shared.api.resources import ImportOptions
from peerage.shared.errors import listed

_SECRET = "matching.seed"


def ingest(
    client: Client,
    conference: str,
    folder: Path,
    options: Options,
    out: OutFolder,
    inherited: Choices,
    *,
    prepare: bool,
) -> tuple[list[str], Choices]:
    """Imports the inputs, and applies settings and plans.

    Returns the stages that are then ready, and the choices that are in force.
    """
    send = partial(import_folder, client, conference, options=options, out=out)
    out.outdate([IMPORT_CHANGES])
    is_same_conference = inherited.conference == conference
    earlier = (
        _as_stored(client, conference, inherited) if is_same_conference else inherited.settings
    )
    send(folder, prepare=prepare, sync=options.conference is not None)
    for name, table in options.tables.items():
        if table:
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copyfile(table, Path(scratch, f"{name}.csv"))  # Its content decides.
                # Ratings add to the folder's own. An assignment takes the place of its own.
                send(Path(scratch), prepare=False, replace=name == "proposed")
    # A stored conference has the earlier plans already, and perhaps a chair's changes to them.
    kept, pending = (inherited.planned, {}) if is_same_conference else ({}, inherited.planned)
    planned = kept | plans.apply(client, conference, pending, options.plans, options.encoding)
    given = overrides.parse(options.overrides)
    settings = history.choices(earlier, given, history.settings_file(folder))
    settings = {name: each for name, each in settings.items() if each.value != overrides.UNSET}
    values = {name: each.value for name, each in settings.items()}
    taken_over = (n if n == _SECRET else f"{n}={v}" for n, v in values.items() if n not in given)
    if text := listed(taken_over, 50):
        say("Inherited", text)
    current = client.conference(conference)
    client.configure(conference, overrides.by_section(values, current.settings.model_dump()))
    if options.harvest:
        out.notices.print(follow("Following links", lambda: client.harvest(conference)))
    inventory = client.inventory(conference)
    is_stored = options.server or options.data
    say("Conference", current.name + (f" ({conference})" if is_stored else ""))
    say("Read", summaries.inventory(inventory))
    return list(inventory.stages), Choices(settings, planned, conference, inherited.exported)


def _as_stored(client: Client, conference: str, inherited: Choices) -> dict[str, Choice]:
    """Returns the inherited settings with the values that chairs have given them since."""
    stored = client.conference(conference).settings.model_dump(mode="json")
    return {
        name: Choice(value=value, in_folder=choice.in_folder)
        for name, choice in inherited.settings.items()
        if (value := history.value_at(name, stored)) is not None
    }


def import_folder(
    client: Client, conference: str, folder: Path, options: Options, out: OutFolder, **how: bool
) -> None:
    """Imports one folder, and says what was read."""
    excluded = [path for path in (options.out, options.data, options.since) if path]
    start = partial(
        client.import_folder,
        conference,
        folder,
        excluded,
        encoding=options.encoding,
        columns=ImportOptions(column=options.columns).mapping,
        **how,
    )
    imported = follow("Importing", start)
    out.notices.print(imported)
    say("Recognised", ", ".join(imported.recognised))
    for text in summaries.readings(imported, whole=options.dry_run):
        say("Read as", text)
    if how.get("sync"):
        if IMPORT_CHANGES in imported.files:
            client.download(imported, IMPORT_CHANGES, out.scratch)
        for label, text in summaries.differences(imported):
            say(label, text)
        stored = client.inventory(conference).counts
        say_warnings(summaries.left_as_they_are(imported, stored))
