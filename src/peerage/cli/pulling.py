"""`peerage pull`: writing or updating a conference folder from a HotCRP or OpenReview site."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from peerage.cli.logins import open_site
from peerage.cli.terminal import progress_bar, say, say_warnings
from peerage.live import folder as pulled
from peerage.live.site import OPENREVIEW_URL, Progress, PullOptions, checked_url
from peerage.live.state import Origin, SiteState
from peerage.shared.errors import BadInputError, PeerageError, counted, listed

_Fetch = Callable[[Sequence[str], Progress], Iterator[tuple[str, bytes]]]


def run(
    platform: str, folder: Path, url: str | None, venue: str | None, wanted: PullOptions
) -> None:
    origin = _origin(platform, folder, url, venue)
    pulled.require_origin(folder, origin)
    say("Site", str(origin))
    with open_site(origin) as site:
        pull = pulled.Pull(folder, origin)
        with progress_bar("Pulling") as progress:
            snapshot = site.pull(pull, progress)
        changed = pull.commit_tables(snapshot)
        _say_pulled(pull, snapshot)
        if wanted.publications:
            changed += _download(pull, pulled.ARCHIVES, site.archives)
        if wanted.pdfs:
            changed += _download(pull, pulled.PDFS, site.pdfs)
    say_warnings(pull.warnings)
    say(
        "Changed",
        f"{listed(sorted(changed, key=lambda name: '/' in name)) or 'nothing'}, in {folder}",
    )


def _say_pulled(pull: pulled.Pull, snapshot: SiteState) -> None:
    if declined := pull.before.declines(snapshot) - pull.before.declined:
        pull.warnings.append(
            "These reviewers were taken off their papers on the site since the last pull or push, "
            "so they count as having declined: "
            + listed((f"{person} on {paper}" for paper, person in sorted(declined)), 30)
        )
    say_warnings(pull.warnings)
    pull.warnings.clear()
    counts = {
        "paper": snapshot.papers,
        "member": snapshot.committee,
        "seat": snapshot.seats,
        "review": snapshot.reviews,
        "decision": snapshot.decisions,
    }
    say("Pulled", ", ".join(counted(len(own), noun) for noun, own in counts.items()))


def _download(pull: pulled.Pull, kind: pulled.Download, fetch: _Fetch) -> list[str]:
    """Fetches the archives or the PDFs that the folder lacks. Returns the files that changed."""
    if lacking := pull.lacking(kind):
        files = f"{counted(len(lacking), 'file')} for {pull.folder / kind.subfolder}"
        caveat = ", though text scores need these files" if kind == pulled.ARCHIVES else ""
        say("Fetching", f"{files}. The tables can be used already{caveat}")
        try:
            with progress_bar("Fetching") as progress:
                for owner, data in fetch(lacking, progress):
                    pull.put(kind, owner, data)
        except (PeerageError, KeyboardInterrupt):
            stale = f"The tables are up to date, but {pull.folder / kind.subfolder} is not"
            say_warnings([f"{stale}. Pull again: what has come so far is not fetched twice"])
            raise
    if missing := pull.lacking(kind):
        pull.warnings.append(f"The site sent no file for {listed(map(kind.name, missing))}")
    return pull.commit_downloads(kind)


def _origin(platform: str, folder: Path, url: str | None, venue: str | None) -> Origin:
    """Returns the site that the options name, or else the site of the folder's last pull."""
    if folder.exists() and not folder.is_dir():
        raise BadInputError(f"{folder} is not a folder.")
    known = pulled.load_state(folder).origin if pulled.is_pulled(folder) else None
    url = url or (known.url if known else OPENREVIEW_URL if platform == "openreview" else None)
    venue = venue or (known.venue if known else "")
    if not url:
        raise BadInputError("The first pull needs --site, the address of the HotCRP site.")
    if bool(venue) != (platform == "openreview") and not known:
        raise BadInputError(
            "Give --venue, the venue's id, for OpenReview, and leave it out for HotCRP."
        )
    return Origin(platform=platform, url=checked_url(url), venue=venue.strip().strip("/"))
