"""SWORD deposit: version 2.0, which also takes the headers of 1.3. The password is an API key."""

import base64
import hashlib
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from peerage.services.gateway.actions import imports, permissions
from peerage.services.gateway.http import problems, transfers
from peerage.services.gateway.http.access import CallerDep, ContextDep, GuardedRoute, ScopeDep
from peerage.services.gateway.http.paths import PathId, base_url
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.reporting import files, job_views, templating
from peerage.services.gateway.sword import deposits
from peerage.services.gateway.sword.deposits import Collection
from peerage.shared.api.jobs import Kind
from peerage.shared.errors import NotFoundError
from peerage.shared.identity.keys import Caller
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.lazy_routes import LazyRouter
from peerage.shared.runtime.service import Backend, BackendDep

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENTRY = "application/atom+xml;type=entry"
_ERRORS = {
    405: "MethodNotAllowed",
    412: "ErrorChecksumMismatch",
    413: "MaxUploadSizeExceeded",
    415: "ErrorContent",
}


class _SwordRoute(GuardedRoute):
    async def secret(self, request: Request) -> str | None:
        scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
        with suppress(ValueError):
            if scheme.lower() == "basic":
                user, _, password = base64.b64decode(encoded).decode().partition(":")
                return password or user
        return await super().secret(request)

    def challenge(self, tried: bool) -> HTTPException:
        return HTTPException(
            401, "Give an API key as the password.", {"WWW-Authenticate": 'Basic realm="peerage"'}
        )

    def refuse(self, request: Request, error: Exception) -> Response:
        problem = problems.problem_of(error)
        status = 400 if problem.status == 422 else problem.status
        name = _ERRORS.get(status, "ErrorBadRequest")
        summary = problem.detail
        if isinstance(error, deposits.MediationError):
            status = 412
            name = "MediationNotAllowed"
            summary = "Deposits on behalf of others are not accepted."
        elif status == 500:
            raise error
        response = _document(
            request, "error", "application/xml", status, name=name, summary=summary
        )
        response.headers.update(getattr(error, "headers", None) or {})
        return response


router = LazyRouter(prefix="/sword", route_class=_SwordRoute, include_in_schema=False)


@router.get("/servicedocument")
def describe_service(request: Request, caller: CallerDep, backend: BackendDep) -> Response:
    with backend.database.read() as tx:
        conferences = organisation.conferences(tx, caller)
    kilobytes = backend.config.max_upload_bytes // 1024
    return _document(
        request,
        "service",
        "application/atomsvc+xml",
        conferences=conferences,
        kilobytes=kilobytes,
        packagings=deposits.PACKAGINGS,
    )


@router.post("/{conference}/collections/{collection}")
async def deposit(
    collection: Collection, scope: ScopeDep, request: Request, context: ContextDep
) -> Response:
    """Takes a PDF, named by its Slug or its file name; a table or a platform's export; or a zip."""
    checksum = hashlib.md5(usedforsecurity=False)
    import_of = deposits.read_headers(request.headers, collection)
    import_request = import_of(
        upload=await transfers.receive(request, context.blobs, checksum.update)
    )
    as_hex = checksum.hexdigest()
    as_base64 = base64.b64encode(checksum.digest()).decode().lower()
    if request.headers.get("content-md5", as_hex).strip().lower() not in (as_hex, as_base64):
        raise HTTPException(412, "The received file does not match Content-MD5. Send it again.")

    job = (await run_in_threadpool(imports.start, context, scope, import_request)).id
    response = await run_in_threadpool(get_receipt, job, request, context.caller, context.backend)
    response.status_code = 200 if import_request.dry_run else 201
    response.headers["Location"] = f"{base_url(request)}/sword/deposits/{job}"
    return response


@router.api_route("/deposits/{job}", methods=["GET", "POST"])
def get_receipt(job: PathId, request: Request, caller: CallerDep, backend: BackendDep) -> Response:
    """Sends a deposit's receipt. An empty POST, which would complete a deposit, gets it too."""
    if request.path_params.get("job") and request.headers.get("content-length", "0") != "0":
        raise HTTPException(405, "A deposit cannot be added to; make another.")
    return _document(request, "receipt", _ENTRY, **_deposit(job, caller, backend))


@router.get("/deposits/{job}/statement")
def get_statement(
    job: PathId, request: Request, caller: CallerDep, backend: BackendDep
) -> Response:
    return _document(
        request, "statement", "application/atom+xml;type=feed", **_deposit(job, caller, backend)
    )


@router.get("/deposits/{job}/file")
def get_deposited_file(job: PathId, caller: CallerDep, backend: BackendDep) -> Response:
    deposited = _deposit(job, caller, backend)
    with backend.database.read() as tx:
        scope = permissions.scope_of(tx, caller, deposited["job"].conference)
        permissions.screen_for(tx, caller, scope).require_nothing_hidden()
    digest = deposited["given"].upload
    blobs = backend.blobs(caller.organisation)
    if not blobs.exists(digest):
        raise NotFoundError("The deposited file is no longer stored.")
    return transfers.attachment("deposit", files.blob(digest, backend.database, blobs))


@router.api_route("/deposits/{rest:path}", methods=["PUT", "DELETE"])
def refuse_change() -> None:
    raise HTTPException(405, "A deposit cannot be changed; make another.")


def _deposit(job: str, caller: Caller, backend: Backend) -> dict[str, Any]:
    """Returns a deposit's job and its request, under the names that the template uses."""
    with backend.database.read() as tx:
        row = job_views.find(tx, caller, job)
        if row.kind != Kind.IMPORT:
            raise NotFoundError(f"There is no deposit {job!r}.")
        return {"job": job_views.get(tx, caller, job), "given": specs.IMPORT.parse(row.request)}


def _document(
    request: Request, document: str, media_type: str, status: int = 200, **values: Any
) -> Response:
    """Renders one of SWORD's XML documents, without the characters that XML forbids."""
    values |= {"base": base_url(request), "headers": request.headers, "moment": datetime.now(UTC)}
    text = templating.render("sword/documents.xml", document=document, **values)
    return Response(_NOT_XML.sub("", text), status, media_type=media_type)
