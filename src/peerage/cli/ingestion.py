"""The first step of every stage command: bringing the folder into the conference."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

from peerage.cli import overrides, plans, summaries
from peerage.cli.following import follow
from peerage.cli.options import Options
from peerage.cli.terminal import say, say_warnings
from peerage.client import Client
from peerage.shared.api.resources import ImportOptions

IMPORT_CHANGES = "import-changes.csv"


def ingest(
    client: Client, conference: str, folder: Path, options: Options, *, prepare: bool
) -> list[str]:
    """Imports the inputs, applies `--set`, and returns the stages that are then ready."""
    send = partial(import_folder, client, conference, options=options)
    (options.out / IMPORT_CHANGES).unlink(missing_ok=True)
    send(folder, prepare=prepare, sync=options.conference is not None)
    for name, table in options.tables.items():
        if table:
            with tempfile.TemporaryDirectory() as scratch:
                shutil.copyfile(table, Path(scratch, f"{name}.csv"))  # Its content decides.
                # Ratings add to the folder's own. An assignment takes the place of its own.
                send(Path(scratch), prepare=False, replace=name == "proposed")
    for plan in options.plans:
        say("Plan", plans.apply(client, conference, plan, options.encoding))
    current = client.conference(conference)
    chosen = overrides.parse(options.overrides, current.settings.model_dump())
    client.configure(conference, chosen)
    if options.harvest:
        say_warnings(follow("Following links", lambda: client.harvest(conference)).warnings)
    inventory = client.inventory(conference)
    is_stored = options.server or options.data
    say("Conference", current.name + (f" ({conference})" if is_stored else ""))
    say("Read", summaries.inventory(inventory))
    return list(inventory.stages)


def import_folder(
    client: Client, conference: str, folder: Path, options: Options, **how: bool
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
    say_warnings(imported.warnings)
    say("Recognised", ", ".join(imported.recognised))
    for text in summaries.readings(imported, whole=options.dry_run):
        say("Read as", text)
    if how.get("sync"):
        if IMPORT_CHANGES in imported.files:
            client.download(imported, IMPORT_CHANGES, options.out)
        for label, text in summaries.differences(imported):
            say(label, text)
        stored = client.inventory(conference).counts
        say_warnings(summaries.left_as_they_are(imported, stored))
