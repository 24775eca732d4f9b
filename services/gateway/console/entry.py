"""Logging in and out, and accepting an invitation."""

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from peerage.services.gateway.console.visit import (
    COOKIE,
    FormDep,
    OpenRoute,
    field,
    page,
    redirect,
    router_for,
)
from peerage.services.gateway.paths import base_url
from peerage.shared import accounts, schema
from peerage.shared.errors import BadInputError
from peerage.shared.service import Backend, BackendDep

router = router_for(OpenRoute)
ROUTERS = [router]


@router.get("/")
def home(request: Request) -> Response:
    if account := request.state.account:
        return redirect("/conferences" if account.organizer else "/me")
    return page(request, "login", problem=None)


@router.post("/login")
def log_in(request: Request, form: FormDep, backend: BackendDep) -> Response:
    email, origin = field(form, "email").lower(), request.client.host if request.client else ""
    with backend.database.write() as tx:
        allowed = accounts.count_attempt(tx, email, origin)
        candidates = list(tx.execute(schema.accounts.select().filter_by(email=email)))
    if not allowed:
        raise HTTPException(
            429, f"Too many attempts. Try again in {accounts.LOCKED_MINUTES} minutes."
        )
    if (account := accounts.verified(candidates, field(form, "password"))) is None:
        raise HTTPException(401, "The address or the password is wrong.")
    with backend.database.write() as tx:
        accounts.forget_attempt(tx, email, origin)
        return _enter(request, accounts.start_session(tx, account.id))


@router.post("/logout")
def log_out(request: Request, _: FormDep, backend: BackendDep) -> Response:
    with backend.database.write() as tx:
        accounts.end_session(tx, request.cookies.get(COOKIE, ""))
    response = redirect("/")
    response.delete_cookie(COOKIE)
    return response


@router.get("/join/{secret}")
def show_invitation(secret: str, request: Request, backend: BackendDep) -> Response:
    return _invitation(request, backend, secret, None)


@router.post("/join/{secret}")
def accept_invitation(
    secret: str, request: Request, form: FormDep, backend: BackendDep
) -> Response:
    given = {"email": field(form, "email").lower(), "organisation": field(form, "organisation")}
    # Only a real link is worth the time that hashing takes.
    _invitation(request, backend, secret, None)
    try:
        password_hash = accounts.hashed(field(form, "password"))
        with backend.database.write() as tx:
            account = accounts.accept(tx, secret, field(form, "name"), password_hash, **given)
            return _enter(request, accounts.start_session(tx, account))
    except BadInputError as error:
        return _invitation(request, backend, secret, str(error))


def _invitation(request: Request, backend: Backend, secret: str, error: str | None) -> Response:
    with backend.database.read() as tx:
        link = accounts.invitation(tx, secret)
    return page(
        request,
        "join",
        422 if error else 200,
        link=link,
        error=error,
        shortest=accounts.SHORTEST_PASSWORD,
    )


def _enter(request: Request, session: str) -> Response:
    response, secure = redirect("/"), base_url(request).startswith("https:")
    seconds = accounts.SESSION_DAYS * 24 * 3600
    response.set_cookie(COOKIE, session, seconds, httponly=True, samesite="lax", secure=secure)
    return response
