"""What a platform has to offer, for a folder to be pulled from it and results pushed to it."""

import ipaddress
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar
from urllib.parse import urlsplit

from peerage.live.folder import Pull
from peerage.live.results import Results
from peerage.live.state import Seat, SiteState
from peerage.shared.errors import BadInputError

OPENREVIEW_URL = "https://api2.openreview.net"

Progress = Callable[[float, str], None]
Item = TypeVar("Item")


@dataclass(frozen=True)
class PullOptions:
    """The parts of a pull that take a request for each paper or person, or most of its bytes."""

    pdfs: bool = True
    publications: bool = True


@dataclass(frozen=True)
class PreparedPush:
    """Changes that a site has been found to take. Sending them twice does no harm."""

    send: Callable[[Progress], None]
    is_done: bool = False  # The site has them already, in a form that its snapshot does not show.
    is_proposal: bool = False  # They take effect only when the chair says so on the site.
    notes: list[str] = field(default_factory=list)
    by_hand: list[str] = field(default_factory=list)  # the changes that cannot be sent safely


class Site(Protocol):
    def pull(self, pull: Pull, options: PullOptions, progress: Progress) -> SiteState: ...

    def snapshot(self, progress: Progress) -> SiteState: ...

    def seats_for(self, results: Results) -> dict[Seat, float]:
        """Returns an assignment as the site would list it, with each seat's score."""

    def prepare_seats(
        self, added: Mapping[Seat, float], removed: Sequence[Seat]
    ) -> PreparedPush: ...

    def decision_names(self) -> dict[str, bool | None]:
        """Returns the decisions that the site has, with whether each accepts a paper."""

    def prepare_decisions(self, decisions: Mapping[str, str]) -> PreparedPush: ...


def checked_url(url: str) -> str:
    """Returns a site's address without its last slash. It refuses one unsafe for a token."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        host, _ = parts.hostname or "", parts.port
    except ValueError as error:
        raise BadInputError("--site is not an address.") from error
    if parts.username or parts.password or parts.query or parts.fragment or not host:
        raise BadInputError("--site should be the site's address alone, with no password or query.")
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(host)):
        raise BadInputError("--site should start with https://, as the token is sent to it.")
    return parts.geturl().rstrip("/")


def pages(
    items: Sequence[Item], size: int, progress: Progress, step: str
) -> Iterator[Sequence[Item]]:
    """Yields the items some at a time, and reports how far that has come."""
    for start in range(0, len(items), size):
        progress(start / len(items), step)
        yield items[start : start + size]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
