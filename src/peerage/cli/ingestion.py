"""The first step of every stage command: importing the folder into the conference."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from peerage.cli import choices, late_seats, plans, summaries
from peerage.cli.choices import Choice
from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.result_files import IMPORT_CHANGES
from peerage.cli.terminal import say, say_warnings
from peerage.shared.api.resources import ImportOptions
from peerage.shared.errors import listed

_SECRET = "matching.seed"  # Its value is never printed.


def ingest(context: Context, *, prepare: bool) -> list[str]:
    """Imports the inputs and applies --plan and --set. Returns the stages that can now run."""
    client, conference, options = context.client, context.conference, context.options
    inherited = context.inheritance
    context.out.outdate([IMPORT_CHANGES])
    is_same_conference = inherited.conference == conference
    earlier = _as_stored(context) if is_same_conference else inherited.settings
    _import_folder(context, context.folder, prepare=prepare, sync=options.conference is not None)
    for name, table in options.tables.items():
        if table:
            with tempfile.TemporaryDirectory() as scratch:
                # The importer tells the format from the content, whatever the extension.
                shutil.copyfile(table, Path(scratch, f"{name}.csv"))
                # --ratings adds to the folder's ratings, but --assignment replaces proposed.csv.
                _import_folder(context, Path(scratch), prepare=False, replace=name == "proposed")
    # A stored conference has the earlier plans already, and perhaps a chair's changes to them.
    kept, pending = (inherited.planned, {}) if is_same_conference else ({}, inherited.planned)
    planned = kept | plans.apply(client, conference, pending, options.plans, options.encoding)
    given = choices.parse(options.overrides)
    settings = choices.combine(earlier, given, choices.settings_file(context.folder))
    settings = {name: each for name, each in settings.items() if each.value != choices.UNSET}
    values = {name: each.value for name, each in settings.items()}
    taken_over = (n if n == _SECRET else f"{n}={v}" for n, v in values.items() if n not in given)
    if text := listed(taken_over, 50):
        say("Inherited", text)
    current = client.conference(conference)
    client.configure(conference, choices.by_section(values, current.settings.model_dump()))
    if options.harvest:
        context.out.notices.print(follow("Following links", lambda: client.harvest(conference)))
    inventory = client.inventory(conference)
    say("Conference", current.name + (f" ({conference})" if options.is_stored else ""))
    say("Read", summaries.inventory(inventory))
    if not is_same_conference:
        late_seats.restore(context, inherited.late_seats)
    chosen = {"settings": settings, "planned": planned, "conference": conference}
    context.inheritance = inherited.model_copy(update=chosen)
    return [*(["checks"] if inventory.can_be_checked else []), *inventory.stages]


def dry_run(context: Context) -> None:
    """Shows what importing the folder would change, and changes nothing."""
    try:
        _import_folder(context, context.folder, prepare=False, sync=True, dry_run=True)
    finally:
        if context.options.conference is None:  # The conference was created only for this dry run.
            context.client.delete_conference(context.conference)
    say("Dry run", f"nothing was changed; {context.out.path / IMPORT_CHANGES} has every difference")


def _as_stored(context: Context) -> dict[str, Choice]:
    """Returns the inherited settings with their stored values, which a chair may have changed."""
    stored = context.client.conference(context.conference).settings.model_dump(mode="json")
    return {
        name: Choice(value=value, in_folder=choice.in_folder)
        for name, choice in context.inheritance.settings.items()
        if (value := choices.value_at(name, stored)) is not None
    }


def _import_folder(context: Context, folder: Path, **how: bool) -> None:
    """Imports one folder, and prints what was read."""
    client, conference, options = context.client, context.conference, context.options
    excluded = [path for path in (options.out, options.data, options.since) if path]
    start = partial(
        client.import_folder,
        conference,
        folder,
        excluded,
        encoding=options.encoding,
        columns=ImportOptions(column=options.columns).mapping,
        check=bool(options.server),  # An embedded server ends with the command.
        **how,
    )
    imported = follow("Importing", start)
    context.out.notices.print(imported)
    say("Recognised", ", ".join(imported.recognised))
    for text in summaries.readings(imported, whole=options.dry_run):
        say("Read as", text)
    if how.get("sync"):
        if IMPORT_CHANGES in imported.files:
            client.download(imported, IMPORT_CHANGES, context.out.scratch)
        for label, text in summaries.differences(imported):
            say(label, text)
        stored = client.inventory(conference).counts
        say_warnings(summaries.tables_not_synced(imported, stored))
