"""Importing files. An upload is first a dry run, whose page lists the changes to confirm."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import conferences, imports
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history
from peerage.services.gateway.reporting import job_views, review_views, run_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ConferenceChange, Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotFoundError, listed, shown
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.records import kinds, queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import FolderImport
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/import")

_UPLOADS_LISTED = 10
_TEMPLATES = {
    kinds.PAPERS: "The submissions. Authors are e-mail addresses, split by semicolons.",
    kinds.REVIEWERS: "The committee. A role is reviewer, area chair or senior area chair.",
    kinds.CONFLICTS: "Declared conflicts. More are found from authors and institutions.",
    kinds.BIDS: "A bid is eager, willing, in a pinch, not willing, or a number from 0 to 1.",
    kinds.PROPOSED: "The assignment that your platform has now.",
    kinds.REVIEWS: "The reviews, with a score or the answers of your form.",
    kinds.META_REVIEWS: "The area chairs' recommendations.",
}


@router.get("")
def show_import(scope: ScopeDep, viewer: ViewerDep, page: PageDep, run: str = "") -> Response:
    """Shows the form for an upload, or else what one upload changed or would change."""
    with page.read() as tx:
        uploads = history.jobs(tx, viewer, kind=Kind.IMPORT)
        columns = {k.name: _columns(tx, scope, k) for k in (*_TEMPLATES, *kinds.PAIR_KINDS)}
        if not run:
            recent = uploads[::-1][:_UPLOADS_LISTED]
            told = {file: own for file, own in queries.settings(tx, scope, {}).tables if own}
            return page.render(
                "import", scope, uploads=recent, templates=_TEMPLATES, columns=columns, told=told
            )
        row = runs.IMPORT.find(tx, scope.conference, run)
        request = specs.IMPORT.parse(job_views.find(tx, page.caller, row.id).request)
        return page.render(
            "import_run",
            scope,
            run=run_views.view(tx, viewer, row),
            upload=next(each for each in uploads if each.id == row.id),
            later=[each for each in uploads if each.id > row.id],
            confirmed=history.import_of(tx, scope.conference, request, after=row.id),
            options=request,
            columns=columns,
        )


@router.get("/templates/{name}.csv")
def download_template(name: PathId, scope: ScopeDep, page: PageDep) -> Response:
    kind = next((kind for kind in _TEMPLATES if kind.name == name), None)
    if kind is None:
        raise NotFoundError(f"There is no template {shown(name)}.")
    with page.read() as tx:
        return transfers.attachment(f"{kind.name}.csv", csv_chunks(_columns(tx, scope, kind), []))


@router.post("")
def try_import(scope: ScopeDep, page: PageDep) -> Response:
    files = page.files()
    first_name, first_content = files[0]
    is_one_zip = len(files) == 1 and first_name.lower().endswith(".zip")
    upload = page.context.blobs.put_chunks(first_content if is_one_zip else zip_chunks(files))
    request = FolderImport(upload=upload, dry_run=True, **_options(page))
    job = imports.start(page.context, scope, request)
    chosen = listed(dict.fromkeys(name.partition("/")[0] for name, _ in files), 4)
    return _watch_check(page, scope, job, f"Check of {chosen}")


@router.post("/{run}/again")
def try_import_again(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    """Repeats an upload's dry run, with the form's options if it has any."""
    options = _options(page) if "encoding" in page.form else {}
    job = imports.repeat(page.context, scope, run, dry_run=True, **options)
    return _watch_check(page, scope, job, _name_after(page, run, "Check"))


@router.post("/{run}/statuses")
def explain_statuses(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    """Saves what the unknown statuses of a failed import mean, and checks its files again."""
    meanings = dict(zip(page.fields("word"), page.fields("status"), strict=False))
    if not meanings or not all(meanings.values()):
        raise BadInputError("Choose what each status means.")
    return _check_again_with(page, scope, run, {"statuses": meanings})


@router.post("/{run}/table")
def explain_table(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    """Saves what one file and its columns are, and checks the upload again."""
    if not (table := page.field("table")):
        raise BadInputError("Choose what the file holds.")
    meanings = [meaning.strip("=") for meaning in page.fields("meaning")]
    if twice := [name for name in meanings if name and meanings.count(name) > 1]:
        raise BadInputError(f"Two columns are marked as {shown(twice[0])}. Choose one of them.")
    headings = [
        (page.field("has_header") and cell) or f"column {number}"
        for number, cell in enumerate(page.fields("first"), 1)
    ]
    layout = {"table": table, "columns": dict(zip(headings, meanings, strict=False))}
    return _check_again_with(page, scope, run, {"tables": {page.field("file"): layout}})


@router.post("/tables/forget")
def forget_table(scope: ScopeDep, page: PageDep) -> Response:
    change = ConferenceChange.model_validate({"settings": {"tables": {page.field("file"): None}}})
    conferences.change(page.context, scope, change)
    return page.done(url(scope, "import"), "The file is known by its name and headings again.")


@router.post("/{run}")
def confirm_import(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    job = imports.confirm(page.context, scope, run, unless_stale=bool(page.field("unless_stale")))
    then = page.telling(url(scope), "The files are imported.")
    return page.watch(job, then, _name_after(page, run, "Import"))


def _check_again_with(
    page: PageContext, scope: Scope, run: str, settings: dict[str, Any]
) -> Response:
    change = ConferenceChange.model_validate({"settings": settings})
    with page.context.write():
        conferences.change(page.context, scope, change)
        job = imports.repeat(page.context, scope, run, dry_run=True)
    return _watch_check(page, scope, job, _name_after(page, run, "Check"))


def _watch_check(page: PageContext, scope: Scope, job: Job, name: str) -> Response:
    return page.watch(job, with_query(url(scope, "import"), run=job.id), name)


def _options(page: PageContext) -> dict[str, Any]:
    """Returns the form's import options. The meaning "=" stands for ignoring a column."""
    mapping = [each for each in page.field("column").split(";") if each.strip()]
    for heading, meaning in zip(page.fields("heading"), page.fields("meaning"), strict=False):
        if heading and meaning:
            mapping.append(f"{heading}={meaning.strip('=')}")
    removal = {
        name: name in page.form or page.field("mode") == name for name in ("replace", "sync")
    }
    return {"column": mapping, "encoding": page.field("encoding") or None, **removal}


def _name_after(page: PageContext, earlier: str, noun: str) -> str:
    """Returns a name such as "Import of papers.csv", for the same files as an earlier job."""
    with page.read() as tx:
        files = job_views.find(tx, page.caller, earlier).name.partition(" of ")[2]
    return f"{noun} of {files}" if files else ""


def _columns(tx: Tx, scope: Scope, kind: kinds.RecordKind) -> list[str]:
    if kind is not kinds.REVIEWS:
        return list(kind.fields)
    return ["paper", "reviewer", *review_views.form_of(tx, scope).questions, "confidence", "text"]
