"""Logging in and out, and accepting an invitation."""

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions import sessions
from peerage.services.gateway.console.toolkit.forms import FormDep, field
from peerage.services.gateway.console.toolkit.rendering import COOKIE, own_path, redirect, render
from peerage.services.gateway.console.toolkit.routes import OpenRoute, router_for
from peerage.services.gateway.http import problems
from peerage.services.gateway.http.paths import base_url, site_of
from peerage.services.gateway.readers import memberships
from peerage.shared.errors import BadInputError
from peerage.shared.identity import accounts
from peerage.shared.runtime.service import Backend, BackendDep

router = router_for(OpenRoute)


@router.get("/")
@router.get("/login")
def home(request: Request) -> Response:
    if account := request.state.account:
        return redirect("/conferences" if account.organizer else "/me")
    return render(request, "login", problem=None, then="", email="")


@router.post("/login")
def log_in(request: Request, form: FormDep, backend: BackendDep) -> Response:
    origin = request.client.host if request.client else ""
    email, then = field(form, "email"), own_path(field(form, "then"))
    try:
        session = sessions.log_in(backend.database, email, field(form, "password"), origin)
    except sessions.TooManyAttemptsError:
        advice = f"Too many attempts to log in. Try again in {accounts.LOCKED_MINUTES} minutes."
        refusal = HTTPException(429, advice)
    except sessions.WrongPasswordError:
        refusal = HTTPException(401, "The address or the password is wrong.")
    else:
        return _logged_in_response(request, session, then or "/")
    problem = problems.problem_of(refusal)
    return render(request, "login", problem.status, problem=problem, then=then, email=email)


@router.post("/reset")
def ask_for_reset(request: Request, form: FormDep, backend: BackendDep) -> Response:
    """Answers alike whether or not the address has an account."""
    if not backend.config.smtp_url:
        raise HTTPException(404, "No mail is sent from here. Ask an organizer for a link.")
    origin, email = request.client.host if request.client else "", field(form, "email")
    sessions.ask_for_reset(backend.database, site_of(request), email, origin)
    return render(request, "login", problem=None, then="", email=email, was_reset=True)


@router.post("/logout")
def log_out(request: Request, _: FormDep, backend: BackendDep) -> Response:
    sessions.log_out(backend.database, request.cookies.get(COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response


@router.get("/join/{secret}")
def show_invitation(secret: str, request: Request, backend: BackendDep) -> Response:
    return _render_invitation(request, backend, secret, None, {})


@router.post("/join/{secret}")
def accept_invitation(
    secret: str, request: Request, form: FormDep, backend: BackendDep
) -> Response:
    given = {name: field(form, name) for name in ("name", "password", "email", "organisation")}
    try:
        return _logged_in_response(request, sessions.join(backend.database, secret, **given), "/")
    except BadInputError as error:
        return _render_invitation(request, backend, secret, str(error), given)


def _render_invitation(
    request: Request, backend: Backend, secret: str, error: str | None, given: dict[str, str]
) -> Response:
    with backend.database.read() as tx:
        link = accounts.invitation(tx, secret)
        host = memberships.host_of(tx, link) if link.organisation_id else None
    return render(
        request,
        "join",
        422 if error else 200,
        link=link,
        host=host,
        error=error,
        given=given,
        shortest=accounts.SHORTEST_PASSWORD,
    )


def _logged_in_response(request: Request, session: str, then: str) -> Response:
    """Sets the session's cookie, and redirects."""
    response = redirect(then)
    secure = base_url(request).startswith("https:")
    seconds = accounts.SESSION_DAYS * 24 * 3600
    response.set_cookie(COOKIE, session, seconds, httponly=True, samesite="lax", secure=secure)
    return response
