"""Dropping files in: a dry run first, and then the import."""

from collections.abc import Iterable
from functools import partial

from fastapi import Response
from starlette.datastructures import UploadFile

from peerage.services.gateway import job_views, run_views
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.console.visit import OrganizerRoute, Visit, VisitDep, router_for
from peerage.services.gateway.paths import PathId
from peerage.shared import runs
from peerage.shared.api.fields import storable
from peerage.shared.errors import BadInputError
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.zipstream import zip_chunks

router = router_for(OrganizerRoute, "/conferences/{conference}/import")
ROUTERS = [router]


@router.get("")
def show_import(scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        return visit.page("import", scope, run=run_views.latest(tx, scope, Kind.IMPORT))


@router.post("")
def try_import(scope: ScopeDep, visit: VisitDep) -> Response:
    files = uploaded(visit)
    one_zip = len(files) == 1 and files[0][0].lower().endswith(".zip")
    upload = visit.blobs.put_chunks(files[0][1] if one_zip else zip_chunks(files))
    request = {"upload": upload, "dry_run": True, "replace": bool(visit.field("replace"))}
    return visit.start(scope, Order(Kind.IMPORT, request), visit.request.url.path)


@router.post("/{run}")
def confirm_import(run: PathId, scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.read() as tx:
        dry_run = runs.find(tx, scope.conference, Kind.IMPORT, run)
        tried = job_views.find(tx, visit.caller, dry_run.id)
    order = Order(Kind.IMPORT, tried.request | {"dry_run": False})
    return visit.start(scope, order, f"/conferences/{scope.conference}")


def uploaded(visit: Visit) -> list[tuple[str, Iterable[bytes]]]:
    parts = [
        part
        for part in visit.form.getlist("files")
        if isinstance(part, UploadFile) and part.filename
    ]
    if not parts:
        raise BadInputError("Choose at least one file.")
    named = {storable(part.filename or ""): part for part in parts}
    if len(named) < len(parts):
        raise BadInputError("Two of the files have the same name; zip their folders instead.")
    return [(name, iter(partial(part.file.read, 2**20), b"")) for name, part in named.items()]
