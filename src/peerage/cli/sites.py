"""The commands that talk to a running platform."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from peerage.cli.stages import Server

app = typer.Typer()


class LivePlatform(StrEnum):
    HOTCRP = "hotcrp"
    OPENREVIEW = "openreview"


Platform = Annotated[LivePlatform, typer.Argument(help="The platform that the site runs.")]
Folder = Annotated[Path, typer.Argument(help="The conference folder of the site.")]


@app.command()
def pull(
    platform: Platform,
    folder: Folder,
    site: Annotated[
        str | None, typer.Option(metavar="URL", help="HotCRP's address, or another OpenReview's.")
    ] = None,
    venue: Annotated[str | None, typer.Option(metavar="ID", help="OpenReview's venue.")] = None,
    pdfs: Annotated[bool, typer.Option(help="Fetch the submissions' PDFs.")] = True,
    publications: Annotated[
        bool, typer.Option(help="Fetch the committee's, from OpenReview.")
    ] = True,
) -> None:
    """Write a conference folder from a site, or bring it up to date.

    The token is in HOTCRP_TOKEN or OPENREVIEW_TOKEN, or is asked for.
    """
    from peerage.cli import pulling
    from peerage.live.site import PullOptions

    pulling.run(platform, folder, site, venue, PullOptions(pdfs, publications))


@app.command()
def push(
    platform: Platform,
    folder: Folder,
    results: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The --out that has what is to be sent.")
    ] = None,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="Send the decisions, and not the assignment.")
    ] = False,
    early: Annotated[
        bool, typer.Option("--early-rejections", help="Send only those of the decisions.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    conference: Annotated[
        str | None, typer.Option(metavar="ID", help="Send this stored conference's current run.")
    ] = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="The store that has it.")] = None,
    server: Server = None,
) -> None:
    """Show what an assignment or decisions would change on the site, and then send them."""
    from peerage.cli import pushing

    source = pushing.Source(results, conference, data, server, early)
    kind = "decisions" if decisions or early else "matching"
    pushing.run(platform, folder, kind, source, is_confirmed=yes, dry_run=dry_run)
