"""A request to the console: who may make it, and how it is answered."""

import secrets
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar
from urllib.parse import urlencode, urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import ValidationError
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions.permissions import reachable
from peerage.services.gateway.http import problems
from peerage.services.gateway.http.access import ContextDep, GuardedRoute
from peerage.services.gateway.http.paths import base_url
from peerage.services.gateway.reporting import templating
from peerage.shared.api.resources import Job
from peerage.shared.domain.fields import storable
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Place, ValidationReport, explain, shown
from peerage.shared.identity import accounts, keys
from peerage.shared.identity.keys import Caller
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.database import Row, Tx

COOKIE = "peerage_session"

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_MOST_FILES = 50_000
_LARGEST_FORM = 2**20
_LARGEST_MEMBER_UPLOAD = 2**30


class OpenRoute(GuardedRoute):
    """A console route that anyone may use, logged in or not."""

    headers: ClassVar = GuardedRoute.headers | {
        "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
        "Referrer-Policy": "same-origin",
    }

    async def admit(self, request: Request, backend: Backend) -> None:
        def find_account() -> Row | None:
            with backend.database.read() as tx:
                return accounts.account_of_session(tx, request.cookies.get(COOKIE, ""))

        request.state.account = None
        if account := await run_in_threadpool(find_account):
            request.state.account = account
            request.state.caller = Caller(
                account.id,
                account.organisation_id,
                email=account.email,
                organizer=account.organizer,
            )
        # The login form has no session to tie a token to, so it rests on this alone.
        own_hosts = (request.headers.get("host"), urlsplit(base_url(request)).netloc)
        if (
            request.method != "GET"
            and "origin" in request.headers
            and urlsplit(request.headers["origin"]).netloc not in own_hosts
        ):
            raise HTTPException(403, "This form was sent from another site.")

    def limit(self, request: Request, backend: Backend) -> int:
        account = request.state.account
        if account is None or not request.headers.get("content-type", "").startswith("multipart/"):
            return _LARGEST_FORM
        return backend.config.max_upload_bytes if account.organizer else _LARGEST_MEMBER_UPLOAD

    def refuse(self, request: Request, error: Exception) -> Response:
        if isinstance(error, ValidationError):
            report = ValidationReport()
            for item in error.errors():
                report.fault(Place(), ".".join(map(str, item["loc"])), explain(item))
            error = report.error()
        problem = problems.problem_of(error)
        if problem.status == 500:
            raise error
        return render(
            request, "login" if problem.status == 401 else "error", problem.status, problem=problem
        )


class MemberRoute(OpenRoute):
    """A route for anyone who is logged in. Each page checks what the member may see."""

    async def admit(self, request: Request, backend: Backend) -> None:
        await super().admit(request, backend)
        if request.state.account is None:
            raise HTTPException(401, "Log in to see this page.")


class OrganizerRoute(MemberRoute):
    """A route for organizers alone."""

    async def admit(self, request: Request, backend: Backend) -> None:
        await super().admit(request, backend)
        if not request.state.account.organizer:
            raise HTTPException(403, "This page is for organizers.")


def router_for(kind: type[OpenRoute], prefix: str = "") -> APIRouter:
    """Returns a router whose routes are guarded by `kind` and left out of OpenAPI."""
    return APIRouter(prefix=prefix, route_class=kind, include_in_schema=False)


def render(request: Request, name: str, status: int = 200, /, **values: Any) -> Response:
    """Renders a console template, with the values that every page needs."""
    account = getattr(request.state, "account", None)
    common = {
        "account": account,
        "token": _csrf_token(request),
        "request": request,
        "conference": None,
        "screen": getattr(request.state, "screen", None),
    }
    return HTMLResponse(templating.render(f"console/{name}.html", **common | values), status)


def redirect(url: str, **query: str) -> Response:
    return RedirectResponse(f"{url}?{urlencode(query)}" if query else url, 303)


def watch(job: Job, then: str) -> Response:
    """Redirects to a new job's progress, and from there to the page `then` once it succeeds."""
    return redirect(f"/jobs/{job.id}", then=then)


def _csrf_token(request: Request) -> str:
    """Returns the session's CSRF token, which each of its forms must send back."""
    return keys.digest(f"form {request.cookies.get(COOKIE, '')}")


async def _form(request: Request) -> AsyncIterator[FormData]:
    """Yields the posted form, having checked its CSRF token if the sender is logged in."""
    if request.method == "GET":
        yield FormData()
        return
    async with request.form(max_files=_MOST_FILES) as form:
        sent = str(form.get("token", "")).encode(errors="replace")
        if request.state.account and not secrets.compare_digest(
            sent, _csrf_token(request).encode()
        ):
            raise HTTPException(403, "This form is out of date. Go back, reload, and try again.")
        yield form


FormDep = Annotated[FormData, Depends(_form)]


def field(form: FormData, name: str) -> str:
    """Returns a form's field as text that can be stored. It is empty if the field is missing."""
    return storable(str(form.get(name, "")))


@dataclass
class PageContext:
    """The request, the caller and the form that a page is given for someone who is logged in."""

    request: Request
    context: ContextDep
    form: FormDep

    @property
    def caller(self) -> Caller:
        return self.context.caller

    def read(self) -> AbstractContextManager[Tx]:
        """Opens a read-only transaction."""
        return self.context.backend.database.read()

    def field(self, name: str) -> str:
        return field(self.form, name)

    def table(self, name: str, how: str) -> dict[str, str]:
        """Parses a field such as "author = 1, senior = 2". `how` says what it should look like."""
        parts = [part.partition("=") for part in self.field(name).split(",") if part.strip()]
        if not all(equals for _, equals, _ in parts):
            raise BadInputError(f"Write {how}, not as {shown(self.field(name))}.")
        return {key.strip(): value.strip() for key, _, value in parts}

    def filled(self, *names: str) -> dict[str, Any]:
        """Returns those of the named fields that are not blank."""
        return {name: self.field(name) for name in names if self.field(name)}

    def render(self, name: str, scope: Scope | None = None, /, **values: Any) -> Response:
        """Renders a console template. With a `scope`, it is also given the conference."""
        if scope:
            with self.read() as tx:
                values["conference"] = tx.execute(
                    reachable(self.caller).filter_by(id=scope.conference)
                ).one()
        return render(self.request, name, **values)


PageDep = Annotated[PageContext, Depends()]
