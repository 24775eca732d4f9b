"""The list of papers, and adding, changing and deleting papers."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import edits, imports, records
from peerage.services.gateway.console.toolkit import choosing, editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.shared.api.edits import Edit
from peerage.shared.domain.names import fold
from peerage.shared.domain.statuses import ACTIVE
from peerage.shared.errors import BadInputError
from peerage.shared.records.kinds import PAPERS
from peerage.shared.runtime.jobs.requests import PaperPdfImport

router = router_for(OrganizerRoute, "/conferences/{conference}/papers")

_EDITED = (
    *("title", "abstract", "authors", "author_names", "institutions", "domains", "subjects"),
    *("keywords", "track", "reviewers_needed"),
)
_STATUSES = {
    ACTIVE: "made active",
    "withdrawn": "withdrawn",
    "desk_rejected": "desk-rejected",
    "early_rejected": "rejected early",
}
_LACKING = {"pdf": "a PDF", "abstract": "an abstract", "authors": "authors"}


@router.get("")
def show_papers(
    scope: ScopeDep,
    screen: ScreenDep,
    page: PageDep,
    listing: ListingDep,
    status: str = "",
    track: str = "",
    lacking: str = "",
) -> Response:
    names = editing.names(page, scope)
    every = [*map(screen.paper, names.papers.values()), *names.withdrawn.values()]
    chosen = [
        paper
        for paper in every
        if status in ("", paper.status) and (not track or fold(track) == fold(paper.track))
        if lacking not in _LACKING or not getattr(paper, lacking)
    ]
    columns = ["id", "title", "track", "status"]
    listing.load(chosen, columns, columns)
    tracks = choosing.tracks(every)
    return page.render(
        "papers", scope, listing=listing, any=bool(every), tracks=tracks, lacks=_LACKING
    )


@router.post("")
def change_papers(scope: ScopeDep, page: PageDep) -> Response:
    """Sets the status, the track or the number of reviewers of the papers that are ticked."""
    papers, action, value = editing.ticked(page, "paper"), page.field("action"), page.field("value")
    who = f"Paper {papers[0]} is" if len(papers) == 1 else f"{len(papers):,} papers are"
    values: dict[str, Any]
    if action in _STATUSES:
        values, message = {"status": action}, f"{who} {_STATUSES[action]}."
    elif action == "track":
        values, message = {action: value}, f"{who} in {value or 'no track'} now."
    elif action == "reviewers_needed":
        values = {action: value or None}
        message = f"{who} to have {value or 'the usual number of'} reviewers."
    else:
        raise BadInputError("Choose what to do with the ticked papers.")
    changes = [Edit(kind=PAPERS.name, key={"id": paper}, values=values) for paper in papers]
    return editing.save(page, scope, changes, message)


@router.post("/-/new")
def add_paper(scope: ScopeDep, page: PageDep) -> Response:
    paper = page.field("id")
    new = Edit(
        kind=PAPERS.name, key={"id": paper}, values=editing.changed_fields(page, _EDITED), seen=None
    )
    added = edits.apply(page.context, scope, [new])
    with page.read() as tx:
        is_hidden = paper in page.context.screen(tx, scope).hidden
    to = url(scope, "papers") if is_hidden else url(scope, "papers", paper)
    return page.done(to, f"Paper {paper} is added.", added.warnings)


@router.post("/{paper}")
def edit_paper(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    edit = editing.edit_from_form(page, PAPERS, paper, _EDITED)
    return editing.save(page, scope, [edit], f"Paper {paper} is saved.")


@router.post("/{paper}/pdf")
def replace_pdf(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    upload = page.context.blobs.put_chunks(page.files()[0][1])
    job = imports.start(page.context, scope, PaperPdfImport(upload=upload, paper=paper))
    then = page.telling(url(scope, "papers", paper), "The PDF is saved.")
    return page.watch(job, then, f"Import of the PDF of paper {paper}")


@router.post("/{paper}/delete")
def delete_paper(paper: PathId, page: PageDep, scope: ScopeDep) -> Response:
    page.require_confirmation("delete")
    records.delete(page.context, scope, PAPERS, {"id": paper}, erase=bool(page.field("erase")))
    stays = paper in editing.names(page, scope).withdrawn
    outcome = "is withdrawn, and its reviews stay" if stays else "is deleted"
    return page.done(url(scope, "papers"), f"Paper {paper} {outcome}.")
