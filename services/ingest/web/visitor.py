"""Fetches pages for one link, obeying robots.txt and keeping within limits of time and size."""

import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import httpx
from bs4 import BeautifulSoup, ParserRejectedMarkup
from protego import Protego

from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.web.pace import Pace
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.outbound import AGENT

MOST_BYTES = 500 * 2**20
LARGEST_FILE = 50 * 2**20

_LONGEST_HTML = 5 * 2**20
_LONGEST_ROBOTS_TXT = 2 * 2**20
_CLOSED = "User-agent: *\nDisallow: /"
_MOST_REDIRECTS = 5
_MOST_TRIES = 4
_LONGEST_HOLD = 3600  # seconds for which one answer can keep everybody from a site
_BLOCKING_STATUSES = (401, 403, 429, 451, 503, 999)


class NotFetchedError(Exception):
    """A URL could not be fetched. The message is shown to the user."""


class BlockedError(NotFetchedError):
    """The site refuses this crawler."""


class LimitError(Exception):
    """A limit of time, size or number was reached, which ends the visit."""


class Page(NamedTuple):
    url: httpx.URL
    content: bytes


@dataclass
class Visitor:
    """Fetches the pages for one link, and holds the publications and notes that they give."""

    http: httpx.Client
    config: Config
    pace: Pace
    keep_pdf: Callable[[bytes], str]
    progress: Callable[[str], None]
    publications: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _started: float = field(default_factory=time.monotonic)
    _bytes_fetched: int = 0
    _robots: dict[str, Protego] = field(default_factory=dict)

    def get(self, url: str | httpx.URL, *, api: Mapping[str, str] | None = None) -> Page:
        """Fetches a page, or raises NotFetchedError.

        Pass `api`, a mapping of headers, for a documented API, to which robots.txt does not apply.
        """
        try:
            return self._follow_redirects(httpx.URL(url), api)
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise NotFetchedError(f"{url} could not be fetched: {error or 'no answer'}") from error

    def _follow_redirects(self, url: httpx.URL, api: Mapping[str, str] | None) -> Page:
        host = url.host
        for _ in range(_MOST_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise NotFetchedError(f"{url} is not a web address")
            if api is None and not self._robots_rules(url).can_fetch(str(url), AGENT):
                raise NotFetchedError(f"{url} is closed to crawlers by the site's robots.txt")
            response, content = self._fetch_with_retries(
                url, api if api and url.host == host else {}
            )
            if response.has_redirect_location:
                url = url.join(response.headers["location"])
            elif response.is_success:
                return Page(url, content)
            elif (status := response.status_code) in _BLOCKING_STATUSES:
                raise BlockedError(f"{url} answered {status}: the site blocks us")
            else:
                raise NotFetchedError(f"{url} answered {status}: the site has nothing there")
        raise NotFetchedError(f"{url} redirects more than {_MOST_REDIRECTS} times")

    def _robots_rules(self, url: httpx.URL) -> Protego:
        """Returns the site's robots.txt rules, which are fetched only once."""
        address = url.join("/robots.txt")
        if str(address) not in self._robots:
            response, content = self._fetch(address, {})
            for _ in range(_MOST_REDIRECTS):
                if response.has_redirect_location:
                    response, content = self._fetch(
                        response.url.join(response.headers["location"]), {}
                    )
            self._robots[str(address)] = Protego.parse(_robots_text(response, content))
        return self._robots[str(address)]

    def _fetch_with_retries(
        self, url: httpx.URL, headers: Mapping[str, str]
    ) -> tuple[httpx.Response, bytes]:
        for attempt in range(_MOST_TRIES):
            response, content = self._fetch(url, headers)
            if response.status_code not in (429, 502, 503, 504):
                break
            asked = response.headers.get("retry-after", "")[:6]
            pause = (
                int(asked) if asked.isdecimal() else self.config.crawl_delay_seconds * 3**attempt
            )
            self.pace.hold(_site_of(url), min(pause, _LONGEST_HOLD))
            if pause > self._seconds_left():
                break
        return response, content

    def _fetch(self, url: httpx.URL, headers: Mapping[str, str]) -> tuple[httpx.Response, bytes]:
        """Makes one request, when it is this visit's turn at the site."""
        rules = self._robots.get(str(url.join("/robots.txt")))
        asked = min((rules and rules.crawl_delay(AGENT)) or 0, _LONGEST_HOLD)
        delay = max(self.config.crawl_delay_seconds, asked)
        self._wait_for_turn(_site_of(url), delay)
        content = bytearray()
        self._check_limits()
        with self.http.stream("GET", url, headers=headers) as response:
            for chunk in response.iter_bytes():
                content += chunk
                self._bytes_fetched += len(chunk)
                self._check_limits()
                if len(content) > LARGEST_FILE:
                    raise NotFetchedError(f"{url} is over {LARGEST_FILE // 2**20} MB")
        self.pace.hold(_site_of(url), delay)
        return response, bytes(content)

    def _wait_for_turn(self, site: str, delay: float) -> None:
        """Waits until a site is free. Other visits' turns do not use up this one's time."""
        is_overtaken = False
        while pause := self.pace.take_turn(site, delay):
            if pause > self._seconds_left():
                raise LimitError(f"{site} is not to be asked for {pause:,.0f} seconds; try later")
            time.sleep(pause)
            self._started += pause if is_overtaken else 0
            is_overtaken = True

    def _seconds_left(self) -> float:
        return self._started + self.config.crawl_seconds - time.monotonic()

    def _check_limits(self) -> None:
        if self._seconds_left() <= 0:
            raise LimitError(f"Stopped at the limit of {self.config.crawl_seconds:g} seconds")
        if self._bytes_fetched > MOST_BYTES:
            raise LimitError(f"Stopped at the limit of {MOST_BYTES // 2**20} MB")


def _site_of(url: httpx.URL) -> str:
    return url.netloc.decode().removeprefix("www.")


def _robots_text(response: httpx.Response, content: bytes) -> str:
    """Returns the rules to obey. A missing file allows everything, an unavailable one nothing."""
    if response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        return _CLOSED
    if not response.is_success:
        return ""
    if len(content) > _LONGEST_ROBOTS_TXT:
        return _CLOSED
    return FileContent("robots.txt", content, "utf-8").preview()


def html(page: Page) -> BeautifulSoup:
    try:
        with warnings.catch_warnings(action="ignore"):  # bs4 warns about anything but HTML.
            return BeautifulSoup(page.content[:_LONGEST_HTML], "html.parser")
    except ParserRejectedMarkup as error:
        raise NotFetchedError(f"{page.url} is not a web page") from error
