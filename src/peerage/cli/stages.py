"""The commands that take a conference through its stages."""

import inspect
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from peerage.shared.api.extensions import PLATFORMS
from peerage.shared.domain.letter_templates import LetterKind

app = typer.Typer()

PlatformName = StrEnum("PlatformName", list(PLATFORMS))  # type: ignore[misc]

Selection = StrEnum("Selection", "late early_rejections desk_rejections")

Folder = Annotated[Path, typer.Argument(help="A conference folder, or a zip of one.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to write the results.")]
Data = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The embedded store; by default a temporary one.")
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Override a setting. Repeatable."),
]
Export = Annotated[
    PlatformName | None, typer.Option(help="Also write the platform's import files.")
]
Harvest = Annotated[
    bool, typer.Option("--harvest", help="First fetch reviewers' publications from their links.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The encoding of non-Unicode text files, such as cp1250."),
]
Column = Annotated[
    list[str] | None,
    typer.Option(
        metavar="HEADING=COLUMN", help="Read a table's heading as this column. Repeatable."
    ),
]
Server = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Use this server, with the key in PEERAGE_API_KEY."),
]
Conference = Annotated[
    str | None, typer.Option(metavar="ID", help="Sync the folder into this stored conference.")
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only show what would be read and changed.")
]
Acknowledge = Annotated[
    bool,
    typer.Option("--acknowledge", help="Do not repeat this command's warnings until they change."),
]
Since = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Continue from this earlier --out, with its settings."),
]
Plan = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Apply this next-phase.csv to the papers first. Repeatable."),
]
Ratings = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="More self-assessments, with the columns of expertise.csv."),
]
Assignment = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The pairs to audit; by default proposed.csv.")
]
Kind = Annotated[LetterKind, typer.Option(help="Which letters to write.")]
Only = Annotated[
    Selection | None, typer.Option(help="Of reminders, the late. Of decisions, these rejections.")
]
Sent = Annotated[bool, typer.Option("--sent", help="Record that you have sent them yourself.")]
Send = Annotated[bool, typer.Option("--send", help="Send them, through PEERAGE_SMTP_URL.")]

# Which parameters of `command`, below, a command offers as options. Commands that only report on a
# conference offer fewer.
_USUAL = "data overrides export server harvest encoding column conference dry_run acknowledge"
_OF_REPORTS = "data overrides server encoding column conference"


def _add_command(name: str, help: str, option_names: str = _USUAL) -> None:
    """Adds a stage command that takes a folder, --out, and the named options in that order."""

    def command(
        folder: Folder,
        out: Out,
        data: Data = None,
        overrides: Set = None,
        export: Export = None,
        server: Server = None,
        harvest: Harvest = False,
        encoding: Encoding = None,
        column: Column = None,
        conference: Conference = None,
        dry_run: DryRun = False,
        acknowledge: Acknowledge = False,
        since: Since = None,
        plan: Plan = None,
        ratings: Ratings = None,
        assignment: Assignment = None,
        kind: Kind = None,  # type: ignore[assignment]
        only: Only = None,
        send: Send = False,
        sent: Sent = False,
    ) -> None:
        from peerage.cli.options import Options
        from peerage.cli.pipeline import run

        options = Options(
            out,
            data,
            overrides or [],
            export,
            server,
            tables={"expertise": ratings, "proposed": assignment},
            harvest=harvest,
            encoding=encoding,
            columns=column or [],
            since=since,
            plans=plan or [],
            conference=conference,
            dry_run=dry_run,
            acknowledge=acknowledge,
            kind=kind,
            only=only,
            send=send,
            by_hand=sent,
        )
        raise typer.Exit(run(name, folder, options))

    signature = inspect.signature(command)  # Typer reads the options from the signature.
    chosen = [signature.parameters[each] for each in ("folder", "out", *option_names.split())]
    # A command that offers --kind requires it.
    chosen = [p.replace(default=p.empty) if p.name == "kind" else p for p in chosen]
    command.__signature__ = signature.replace(parameters=chosen)  # type: ignore[attr-defined]
    app.command(name, help=help)(command)


_add_command("run", "Run every stage that the folder has data for.", f"{_USUAL} since plan")
_add_command("ingest", "Read and check the folder, PDFs included.")
_add_command(
    "check",
    "Find submissions that break the rules, and reviews that need a second look.",
    f"{_USUAL} since",
)
_add_command("score", "Score every reviewer's expertise on every paper.")
_add_command("elicit", "Choose the papers that each reviewer should rate their expertise on.")
_add_command(
    "match", "Assign reviewers to papers, scoring first if need be.", f"{_USUAL} since plan"
)
_add_command(
    "decide", "Rank papers by their reviews, and accept up to the cap.", f"{_USUAL} since plan"
)
_add_command(
    "evaluate",
    "Compare models of expertise with each other, and with reviewers' self-assessments.",
    f"ratings {_OF_REPORTS}",
)
_add_command(
    "audit",
    "Check an assignment made elsewhere against the rules, and compare it with the best one.",
    f"assignment {_OF_REPORTS}",
)
_add_command(
    "progress",
    "List who owes reviews, who could step in, and the papers that need attention.",
    f"since plan {_OF_REPORTS}",
)
_add_command(
    "recruit",
    "Say whether the committee is large enough, where it is thin, and whom to invite.",
    f"{_USUAL} since",
)
_add_command(
    "letters",
    "Write one letter to each person, from the results in --since. Only --send sends them.",
    f"kind since only send sent {_OF_REPORTS} acknowledge",
)


@app.command()
def demo(
    out: Out,
    papers: Annotated[int, typer.Option(min=5, help="How many submissions.")] = 60,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same conference.")] = 0,
    data: Data = None,
    overrides: Set = None,
    export: Export = None,
    server: Server = None,
) -> None:
    """Generate a synthetic conference, PDFs included, and run all of it."""
    from peerage.cli.demo import run_demo
    from peerage.cli.options import Options

    raise typer.Exit(run_demo(papers, seed, Options(out, data, overrides or [], export, server)))
