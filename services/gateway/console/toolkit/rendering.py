"""The console's responses: rendered pages, and redirects that stay on the site."""

import itertools
import re
import secrets
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from peerage.services.gateway.reporting import templating
from peerage.shared.identity import keys

COOKIE = "peerage_session"

_OWN_PATH = re.compile(r"/[a-z][!-\[\]-~]*")  # a path that no browser reads as another host
_TRANSIENT = ("done", "whole", "job")  # query parameters that links do not carry on


def render(request: Request, name: str, status: int = 200, /, **values: Any) -> Response:
    """Renders a console template, with the values that every page needs."""
    once = secrets.token_hex(8)
    common = {
        "account": getattr(request.state, "account", None),
        "token": csrf_token(request),
        "once": once,
        "element_ids": (f"e{once[:4]}-{number}" for number in itertools.count()),
        "request": request,
        "query": own_query(request),
        "here": here(request),
        "conference": None,
        "has_mail": bool(request.app.state.backend.config.smtp_url),
        "notice": None,
        "screen": getattr(request.state, "screen", None),
    }
    return HTMLResponse(templating.render(f"console/{name}.html", **common | values), status)


def redirect(url: str, **query: str) -> Response:
    return RedirectResponse(with_query(url, **query), 303)


def with_query(url: str, **query: str) -> str:
    """Returns a URL with these parameters in place of any of the same name."""
    parts = urlsplit(url)
    return parts._replace(query=urlencode(dict(parse_qsl(parts.query)) | query)).geturl()


def own_path(url: str, otherwise: str = "") -> str:
    """Returns a user-supplied URL if it is a path on this site, or else `otherwise`."""
    return url if _OWN_PATH.fullmatch(url) else otherwise


def own_query(request: Request) -> dict[str, str]:
    """Returns the parameters that a page's links and forms carry on."""
    return {n: value for n, value in request.query_params.items() if n not in _TRANSIENT}


def here(request: Request) -> str:
    return with_query(request.scope["path"], **own_query(request))


def is_in_place(request: Request) -> bool:
    """Returns whether the request is from the console's script, which updates the open page."""
    return "peerage-in-place" in request.headers


def csrf_token(request: Request) -> str:
    """Returns the session's CSRF token, which each of its forms must send back."""
    return keys.digest(f"form {request.cookies.get(COOKIE, '')}")
