"""Logging in to HotCRP or OpenReview, with credentials from the environment or a prompt."""

import getpass
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from peerage.cli.terminal import say_warnings
from peerage.live.site import Site, checked_url
from peerage.live.state import Origin
from peerage.shared.errors import BadInputError


def open_site(origin: Origin) -> AbstractContextManager[Site]:
    return _hotcrp(origin) if origin.platform == "hotcrp" else _openreview(origin)


@contextmanager
def _hotcrp(origin: Origin) -> Iterator[Site]:
    from peerage.live.hotcrp.api import Api
    from peerage.live.hotcrp.site import HotCrp

    token = _token("HOTCRP_TOKEN") or _asked(f"A chair's token for {origin}: ", "HOTCRP_TOKEN")
    with closing(Api(checked_url(origin.url), _checked(token))) as api:
        yield HotCrp(api)


@contextmanager
def _openreview(origin: Origin) -> Iterator[Site]:
    from peerage.live.openreview.api import Api
    from peerage.live.openreview.connection import Connection, Login
    from peerage.live.openreview.site import OpenReview
    from peerage.live.openreview.venue import Venue

    variables = "OPENREVIEW_TOKEN, or OPENREVIEW_USERNAME and OPENREVIEW_PASSWORD"
    name, password = (os.environ.get(f"OPENREVIEW_{each}", "") for each in ("USERNAME", "PASSWORD"))
    if token := _token("OPENREVIEW_TOKEN"):
        login = Login(_checked(token), name, password if name else "")
    else:
        name = name or _asked(f"Your email address at {origin.url}: ", variables, is_secret=False)
        login = Login(username=name, password=password or _asked("Password: ", variables))
    with closing(Connection(checked_url(origin.url), login, _announce_wait)) as connection:
        yield OpenReview(Venue(Api(connection), origin.venue))


def _announce_wait(wait: str) -> None:
    say_warnings([wait], "Waiting")


def _token(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _asked(question: str, variables: str, *, is_secret: bool = True) -> str:
    if not sys.stdin.isatty():
        raise BadInputError(
            f"There is no terminal on which to ask for your login. Set {variables}."
        )
    return getpass.getpass(question) if is_secret else input(question)


def _checked(token: str) -> str:
    """Refuses a token that is invalid in an HTTP header, as the library's error would quote it."""
    token = token.strip().removeprefix("Bearer ").removeprefix("bearer ")
    if not (token.isascii() and token.isprintable()) or " " in token or not token:
        raise BadInputError("The token is empty, or has spaces or odd characters: copy it again.")
    return token
