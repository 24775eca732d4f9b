"""The interface that a live platform implements for `peerage pull` and `peerage push`."""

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
    """Whether to pull the slow parts, which need most of the requests or most of the bytes."""

    pdfs: bool = True
    publications: bool = True


@dataclass(frozen=True)
class PreparedPush:
    """Changes that were checked against a site and are ready to send. Resending is harmless."""

    send: Callable[[Progress], list[str]]  # It returns the changes that were refused, and why.
    # The site has the changes already, in a form that its SiteState doesn't show.
    is_done: bool = False
    # The seats that take effect only when the chair deploys them.
    proposed: set[Seat] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Site(Protocol):
    def pull(self, pull: Pull, progress: Progress) -> SiteState:
        """Writes the site's tables, and tells the pull which archives and PDFs to expect."""

    def archives(self, people: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        """Yields each person with their publications, after a `pull`."""

    def pdfs(self, papers: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        """Yields each paper with its PDF if the site sends one, after a `pull`."""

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
    """Returns a site's URL without a trailing slash. Refuses a URL that is unsafe for a token."""
    try:
        parts = urlsplit(url.strip() if "://" in url else f"https://{url.strip()}")
        host, _ = parts.hostname or "", parts.port
    except ValueError as error:
        raise BadInputError("--site is not a valid URL.") from error
    if parts.username or parts.password or parts.query or parts.fragment or not host:
        raise BadInputError("--site should be the site's address alone, with no password or query.")
    if parts.scheme != "https" and not (parts.scheme == "http" and _is_loopback(host)):
        raise BadInputError("--site should start with https://, as the token is sent to it.")
    return parts.geturl().rstrip("/")


def pages(
    items: Sequence[Item], size: int, progress: Progress, step: str
) -> Iterator[Sequence[Item]]:
    """Yields the items in pages of `size`, and reports progress before each page."""
    for start in range(0, len(items), size):
        progress(start / len(items), step)
        yield items[start : start + size]


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
