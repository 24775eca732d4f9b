"""The commands that take a conference through its stages."""

import inspect
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from peerage.shared.api.extensions import PLATFORMS

app = typer.Typer()

PlatformName = StrEnum("PlatformName", list(PLATFORMS))  # type: ignore[misc]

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
    bool, typer.Option("--harvest", help="First fill archives from reviewers' links, over the web.")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the text files that are not Unicode, such as cp1250."),
]
Column = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADING=COLUMN", help="Say what a table's heading means. Repeatable."),
]
Server = Annotated[
    str | None,
    typer.Option(metavar="URL", help="Use this server, with the key in PEERAGE_API_KEY."),
]
Conference = Annotated[
    str | None,
    typer.Option(metavar="ID", help="Bring this stored conference in step with the folder."),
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


def _add_command(name: str, help: str, *, continues: bool = False) -> None:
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
    ) -> None:
        from peerage.cli.options import Options
        from peerage.cli.pipeline import run

        options = Options(
            out,
            data,
            overrides or [],
            export,
            server,
            harvest=harvest,
            encoding=encoding,
            columns=column or [],
            since=since,
            plans=plan or [],
            conference=conference,
            dry_run=dry_run,
            acknowledge=acknowledge,
        )
        raise typer.Exit(run(name, folder, options))

    if not continues:  # Typer reads the options from the signature.
        signature = inspect.signature(command)
        others = [
            each for each in signature.parameters.values() if each.name not in ("since", "plan")
        ]
        command.__signature__ = signature.replace(parameters=others)  # type: ignore[attr-defined]
    app.command(name, help=help)(command)


_add_command("run", "Run every stage that the folder has data for.", continues=True)
_add_command("ingest", "Read and check the folder, PDFs included.")
_add_command("score", "Score every reviewer's expertise on every paper.")
_add_command("elicit", "Choose the papers that each reviewer should rate their expertise on.")
_add_command("match", "Assign reviewers to papers, scoring first if need be.", continues=True)
_add_command("decide", "Rank papers by their reviews, and accept up to the cap.", continues=True)


@app.command()
def evaluate(
    folder: Folder,
    out: Out,
    ratings: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More self-assessments, as expertise.csv.")
    ] = None,
    data: Data = None,
    overrides: Set = None,
    server: Server = None,
    encoding: Encoding = None,
    column: Column = None,
    conference: Conference = None,
) -> None:
    """Compare models of expertise with each other, and with reviewers' self-assessments."""
    from peerage.cli.options import Options
    from peerage.cli.pipeline import run

    options = Options(
        out,
        data,
        overrides or [],
        None,
        server,
        {"expertise": ratings},
        encoding=encoding,
        columns=column or [],
        conference=conference,
    )
    raise typer.Exit(run("evaluate", folder, options))


@app.command()
def audit(
    folder: Folder,
    out: Out,
    assignment: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Its pairs, if not in proposed.csv.")
    ] = None,
    data: Data = None,
    overrides: Set = None,
    server: Server = None,
    encoding: Encoding = None,
    column: Column = None,
    conference: Conference = None,
) -> None:
    """Hold an assignment that was made elsewhere against the rules and the optimum."""
    from peerage.cli.options import Options
    from peerage.cli.pipeline import run

    options = Options(
        out,
        data,
        overrides or [],
        None,
        server,
        {"proposed": assignment},
        encoding=encoding,
        columns=column or [],
        conference=conference,
    )
    raise typer.Exit(run("audit", folder, options))


@app.command()
def progress(
    folder: Folder,
    out: Out,
    since: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The --out that has the assignment.")
    ] = None,
    plan: Plan = None,
    data: Data = None,
    overrides: Set = None,
    server: Server = None,
    encoding: Encoding = None,
    column: Column = None,
    conference: Conference = None,
) -> None:
    """List who owes reviews, who could step in, and the papers that need attention."""
    from peerage.cli.options import Options
    from peerage.cli.pipeline import run

    options = Options(
        out,
        data,
        overrides or [],
        None,
        server,
        encoding=encoding,
        columns=column or [],
        since=since,
        conference=conference,
        plans=plan or [],
    )
    raise typer.Exit(run("progress", folder, options))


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
