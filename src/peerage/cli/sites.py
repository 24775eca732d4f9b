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
        str | None,
        typer.Option(
            metavar="URL", help="The URL of a HotCRP site, or of a non-default OpenReview."
        ),
    ] = None,
    venue: Annotated[
        str | None, typer.Option(metavar="ID", help="The venue's id on OpenReview.")
    ] = None,
    pdfs: Annotated[bool, typer.Option(help="Fetch the submissions' PDFs.")] = True,
    publications: Annotated[
        bool, typer.Option(help="Fetch the committee's publications (OpenReview only).")
    ] = True,
) -> None:
    """Write a conference folder from a site, or bring it up to date.

    The API token is read from HOTCRP_TOKEN or OPENREVIEW_TOKEN, or else you are asked to log in.
    """
    from peerage.cli import pulling
    from peerage.live.site import PullOptions

    pulling.run(platform, folder, site, venue, PullOptions(pdfs, publications))


@app.command()
def push(
    platform: Platform,
    folder: Folder,
    results: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Send the results in this earlier --out.")
    ] = None,
    decisions: Annotated[
        bool, typer.Option("--decisions", help="Send the decisions instead of the assignment.")
    ] = False,
    early: Annotated[
        bool, typer.Option("--early-rejections", help="Send only the early rejections.")
    ] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Send without asking for confirmation.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what would change.")
    ] = False,
    conference: Annotated[
        str | None, typer.Option(metavar="ID", help="Send this stored conference's current run.")
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The embedded store that has the --conference."),
    ] = None,
    server: Server = None,
) -> None:
    """Show what an assignment or decisions would change on the site, and then send them."""
    from peerage.cli import pushing

    source = pushing.Source(results, conference, data, server, early)
    kind = "decisions" if decisions or early else "matching"
    pushing.run(platform, folder, kind, source, is_confirmed=yes, dry_run=dry_run)
