"""Who may make a request to the console, and how a refusal is shown."""

from collections.abc import Callable, Coroutine
from typing import Any, ClassVar
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions import edits
from peerage.services.gateway.console.toolkit import forms, rendering
from peerage.services.gateway.http import problems
from peerage.services.gateway.http.access import GuardedRoute
from peerage.services.gateway.http.paths import base_url
from peerage.shared.identity import accounts
from peerage.shared.identity.keys import Caller
from peerage.shared.runtime.lazy_routes import LazyRouter
from peerage.shared.runtime.service import Backend
from peerage.shared.storage.database import Row

_CONTENT_SECURITY_POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_LARGEST_FORM = 2**20
_LARGEST_MEMBER_UPLOAD = 2**30


class OpenRoute(GuardedRoute):
    """A console route that anyone may use, logged in or not."""

    headers: ClassVar = GuardedRoute.headers | {
        "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
        "Referrer-Policy": "same-origin",
    }

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            response = await handle(request)
            if hasattr(request.state, "receipt"):
                await run_in_threadpool(forms.close_receipt, request, response)
            if response.status_code == 303 and rendering.is_in_place(request):
                # The script's fetch would follow a redirect without changing the browser's page.
                return JSONResponse({"next": response.headers["location"]}, headers=self.headers)
            return response

        return answer

    async def admit(self, request: Request, backend: Backend) -> None:
        await identify(request, backend)
        # The login form has no session and so no CSRF token: this check alone protects it.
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
        if isinstance(error, forms.AlreadyDone):
            return rendering.redirect(error.location)
        return error_page(request, error)


class MemberRoute(OpenRoute):
    """A route for anyone who is logged in. Each page checks what the member may see."""

    async def admit(self, request: Request, backend: Backend) -> None:
        await super().admit(request, backend)
        if request.state.account is None:
            lost = "Your session has ended. Copy what you typed, reload the page and log in."
            is_form = rendering.is_in_place(request)
            raise HTTPException(401, lost if is_form else "Log in to see this page.")


class OrganizerRoute(MemberRoute):
    """A route for organizers alone."""

    async def admit(self, request: Request, backend: Backend) -> None:
        await super().admit(request, backend)
        if not request.state.account.organizer:
            raise HTTPException(403, "This page is for organizers.")


def router_for(kind: type[OpenRoute], prefix: str = "") -> LazyRouter:
    """Returns a router whose routes are guarded by `kind` and left out of OpenAPI."""
    return LazyRouter(prefix=prefix, route_class=kind, include_in_schema=False)


async def identify(request: Request, backend: Backend) -> None:
    """Stores in the request the account whose session it carries, or None."""

    def find_account() -> Row | None:
        with backend.database.read() as tx:
            return accounts.account_of_session(tx, request.cookies.get(rendering.COOKIE, ""))

    request.state.account = None
    if account := await run_in_threadpool(find_account):
        request.state.account = account
        request.state.caller = Caller(
            account.id, account.organisation_id, email=account.email, organizer=account.organizer
        )


def error_page(request: Request, error: Exception) -> Response:
    """Shows an error beside its form, or else as a page. Unexpected errors are raised again."""
    if isinstance(error, ValidationError):
        error = edits.as_bad_input(error)
    problem = problems.problem_of(error)
    if problem.status == 500:
        raise error
    if rendering.is_in_place(request):
        return rendering.render(request, "in_place", problem.status, problem=problem, job=None)
    if problem.status == 401:
        then = rendering.here(request) if request.method == "GET" else ""
        return rendering.render(request, "login", 401, problem=problem, then=then, email="")
    return rendering.render(request, "error", problem.status, problem=problem)
