"""Logging in and out, and accepting an invitation."""

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions import sessions
from peerage.services.gateway.console.page_context import (
    COOKIE,
    FormDep,
    OpenRoute,
    field,
    redirect,
    render,
    router_for,
)
from peerage.services.gateway.http.paths import base_url
from peerage.shared.errors import BadInputError
from peerage.shared.identity import accounts
from peerage.shared.runtime.service import Backend, BackendDep

router = router_for(OpenRoute)
ROUTERS = [router]


@router.get("/")
def home(request: Request) -> Response:
    if account := request.state.account:
        return redirect("/conferences" if account.organizer else "/me")
    return render(request, "login", problem=None)


@router.post("/login")
def log_in(request: Request, form: FormDep, backend: BackendDep) -> Response:
    origin = request.client.host if request.client else ""
    try:
        session = sessions.log_in(
            backend.database, field(form, "email"), field(form, "password"), origin
        )
    except sessions.TooManyAttemptsError:
        advice = f"Too many attempts. Try again in {accounts.LOCKED_MINUTES} minutes."
        raise HTTPException(429, advice) from None
    except sessions.WrongPasswordError:
        raise HTTPException(401, "The address or the password is wrong.") from None
    return _logged_in_response(request, session)


@router.post("/logout")
def log_out(request: Request, _: FormDep, backend: BackendDep) -> Response:
    sessions.log_out(backend.database, request.cookies.get(COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response


@router.get("/join/{secret}")
def show_invitation(secret: str, request: Request, backend: BackendDep) -> Response:
    return _render_invitation(request, backend, secret, None)


@router.post("/join/{secret}")
def accept_invitation(
    secret: str, request: Request, form: FormDep, backend: BackendDep
) -> Response:
    given = {name: field(form, name) for name in ("name", "password", "email", "organisation")}
    try:
        return _logged_in_response(request, sessions.join(backend.database, secret, **given))
    except BadInputError as error:
        return _render_invitation(request, backend, secret, str(error))


def _render_invitation(
    request: Request, backend: Backend, secret: str, error: str | None
) -> Response:
    with backend.database.read() as tx:
        link = accounts.invitation(tx, secret)
    return render(
        request,
        "join",
        422 if error else 200,
        link=link,
        error=error,
        shortest=accounts.SHORTEST_PASSWORD,
    )


def _logged_in_response(request: Request, session: str) -> Response:
    """Sets the session's cookie, and redirects to the home page."""
    response = redirect("/")
    secure = base_url(request).startswith("https:")
    seconds = accounts.SESSION_DAYS * 24 * 3600
    response.set_cookie(COOKIE, session, seconds, httponly=True, samesite="lax", secure=secure)
    return response
