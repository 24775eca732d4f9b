"""`peerage pull`: writing or updating a conference folder from a HotCRP or OpenReview site."""

from pathlib import Path

from peerage.cli.logins import open_site
from peerage.cli.terminal import progress_bar, say, say_warnings
from peerage.live import folder as pulled
from peerage.live.site import OPENREVIEW_URL, PullOptions, checked_url
from peerage.live.state import Origin
from peerage.shared.errors import BadInputError, counted, listed


def run(
    platform: str, folder: Path, url: str | None, venue: str | None, wanted: PullOptions
) -> None:
    origin = _origin(platform, folder, url, venue)
    pulled.require_origin(folder, origin)
    say("Site", str(origin))
    with open_site(origin) as site, progress_bar("Pulling") as progress:
        pull = pulled.Pull(folder, origin)
        snapshot = site.pull(pull, wanted, progress)
    changed = pull.commit(snapshot)
    declined = pull.before.declines(snapshot) - pull.before.declined
    if declined:
        pull.warnings.append(
            "These reviewers were taken off their papers on the site since the last pull or push, "
            "so they count as having declined: "
            + listed((f"{person} on {paper}" for paper, person in sorted(declined)), 30)
        )
    say_warnings(pull.warnings)
    counts = {
        "paper": snapshot.papers,
        "member": snapshot.committee,
        "seat": snapshot.seats,
        "review": snapshot.reviews,
        "decision": snapshot.decisions,
    }
    say("Pulled", ", ".join(counted(len(own), noun) for noun, own in counts.items()))
    say(
        "Changed",
        f"{listed(sorted(changed, key=lambda name: '/' in name)) or 'nothing'}, in {folder}",
    )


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
