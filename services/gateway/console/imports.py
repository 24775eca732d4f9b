"""The pages that import uploaded files: a dry run first, and then the import itself."""

from collections.abc import Iterable
from functools import partial

from fastapi import Response
from starlette.datastructures import UploadFile

from peerage.services.gateway.actions import imports
from peerage.services.gateway.console.page_context import (
    OrganizerRoute,
    PageContext,
    PageDep,
    router_for,
    watch,
)
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import run_views
from peerage.shared.api.jobs import Kind
from peerage.shared.domain.fields import storable
from peerage.shared.errors import BadInputError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.runtime.jobs.requests import FolderImport

router = router_for(OrganizerRoute, "/conferences/{conference}/import")
ROUTERS = [router]


@router.get("")
def show_import(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        return page.render("import", scope, run=run_views.latest(tx, viewer, Kind.IMPORT))


@router.post("")
def try_import(scope: ScopeDep, page: PageDep) -> Response:
    files = uploaded(page)
    first_name, first_content = files[0]
    is_one_zip = len(files) == 1 and first_name.lower().endswith(".zip")
    upload = page.context.blobs.put_chunks(first_content if is_one_zip else zip_chunks(files))
    ticked = {name: bool(page.field(name)) for name in ("replace", "sync")}
    mapping = [each for each in page.field("column").split(";") if each.strip()]
    options = page.filled("encoding") | ticked
    request = FolderImport(upload=upload, dry_run=True, column=mapping, **options)
    return watch(imports.start(page.context, scope, request), page.request.url.path)


@router.post("/{run}")
def confirm_import(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    return watch(imports.confirm(page.context, scope, run), f"/conferences/{scope.conference}")


def uploaded(page: PageContext) -> list[tuple[str, Iterable[bytes]]]:
    """Returns the name and the content of each file that the form has."""
    parts = [
        part
        for part in page.form.getlist("files")
        if isinstance(part, UploadFile) and part.filename
    ]
    if not parts:
        raise BadInputError("Choose at least one file.")
    named = {storable(part.filename or ""): part for part in parts}
    if len(named) < len(parts):
        raise BadInputError("Two of the files have the same name; zip their folders instead.")
    return [(name, iter(partial(part.file.read, 2**20), b"")) for name, part in named.items()]
