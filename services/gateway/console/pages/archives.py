"""A member's archive of publications, as its owner and the organizers manage it."""

import json
from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import archives, imports, records
from peerage.services.gateway.console.toolkit.listing import Listing, ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import MemberRoute, OrganizerRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import Ask, ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import memberships, stored
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.expertise import TopicsQuery
from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import worded
from peerage.shared.api.records import Publication
from peerage.shared.api.resources import Changes, HarvestRequest, Link
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotFoundError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.records import dblp_namesakes
from peerage.shared.records.kinds import ARCHIVES
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.requests import ArchiveImport, ImportRequest, OwnArchiveImport
from peerage.shared.storage.database import Tx

members = router_for(MemberRoute, "/me")
organizers = router_for(OrganizerRoute, "/conferences/{conference}/reviewers/{reviewer}/archive")

_OWN_PAGE = "/me/archive"
_OUTCOMES = {
    "exclude": "The publication is excluded from all expertise scores.",
    "include": "The publication counts toward expertise scores again.",
    "delete": "The publication is deleted.",
}


def list_archive(tx: Tx, scope: Scope, reviewer: str, listing: Listing) -> None:
    rows = stored.publications(tx, scope, reviewer, ("key", "title", "year", "excluded"))
    listing.load(rows, ["-year", "title", "excluded"], ["title"])


def addition(tx: Tx, page: PageContext, job: str) -> dict[str, Any] | None:
    """Returns what a job added to an archive, if it is the caller's own upload or harvest."""
    if not job:
        return None
    row = job_views.find(tx, page.caller, job)
    is_to_archive = row.kind == Kind.HARVEST or (
        row.kind == Kind.IMPORT and "reviewer" in row.request
    )
    if row.requested_by != page.caller.id or not is_to_archive:
        return None
    run = runs.SPECS[row.kind].find(tx, row.conference_id, row.id)
    changes = run.summary.changes.get(ARCHIVES.name, Changes())
    visits = run.summary.visits if row.kind == Kind.HARVEST else []
    notes = [note for visit in visits for note in visit.notes]
    return {
        "added": changes.added,
        "known": changes.changed + changes.unchanged,
        "notes": notes or worded(run.notices).warnings,
    }


@members.get("/archive")
def show_archive(page: PageDep, listing: ListingDep, job: str = "") -> Response:
    scope, reviewer = _own_entry(page)
    with page.read() as tx:
        list_archive(tx, scope, reviewer, listing)
        added = addition(tx, page, job)
        namesakes = dblp_namesakes.of_member(tx, scope, reviewer)
    topics = Ask(scope, page.context.backend)(TopicsQuery(reviewer=reviewer))
    return page.render(
        "archive", listing=listing, topics=topics.words, addition=added, namesakes=namesakes
    )


@members.post("/archive/files")
def upload_publications(page: PageDep) -> Response:
    scope, reviewer = _own_entry(page)
    upload = page.context.blobs.put_chunks(zip_chunks(page.files()))
    options = page.filled("encoding")
    request = OwnArchiveImport(upload=upload, reviewer=reviewer, several=True, **options)
    return _import(page, scope, request, _OWN_PAGE)


@members.post("/archive/links")
def follow_link(page: PageDep) -> Response:
    return _follow(page, *_own_entry(page), _OWN_PAGE)


@members.post("/archive")
def change_archive(page: PageDep) -> Response:
    return _change(page, *_own_entry(page), _OWN_PAGE)


@members.get("/archive.jsonl")
def download_archive(page: PageDep) -> Response:
    entry, fields = _own_entry(page), ("title", "abstract", "year", "authors", "excluded")
    with page.read() as tx:
        rows = stored.publications(tx, *entry, fields)
    lines = (json.dumps(row._asdict()).encode() + b"\n" for row in rows)
    return transfers.attachment("archive.jsonl", lines)


@organizers.post("")
def change_members_archive(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    return _change(page, scope, reviewer, _page_of(scope, reviewer))


@organizers.post("/files")
def upload_to_archive(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    [(_, content), *others] = page.files()
    if others:
        raise BadInputError("Choose one file at a time here, or import a folder of archives.")
    upload = page.context.blobs.put_chunks(content)
    request = ArchiveImport(upload=upload, reviewer=reviewer, **page.filled("encoding"))
    return _import(page, scope, request, _page_of(scope, reviewer))


@organizers.post("/links")
def follow_members_link(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    return _follow(page, scope, reviewer, _page_of(scope, reviewer))


@organizers.post("/new")
def add_publication(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    given = page.filled("title", "abstract", "year", "authors")
    saved = records.save(page.context, scope, ARCHIVES, [Publication(reviewer=reviewer, **given)])
    return page.done(_page_of(scope, reviewer), "The publication is saved.", saved.warnings)


def _import(page: PageContext, scope: Scope, request: ImportRequest, back: str) -> Response:
    job = imports.start(page.context, scope, request)
    return page.watch(job, with_query(back, job=job.id), "Import into a member's archive")


def _follow(page: PageContext, scope: Scope, reviewer: str, back: str) -> Response:
    request = HarvestRequest(links=[Link(reviewer=reviewer, url=page.field("url"))])
    job = archives.harvest(page.context, scope, request)
    return page.watch(job, with_query(back, job=job.id))


def _change(page: PageContext, scope: Scope, reviewer: str, back: str) -> Response:
    action, key = page.field("action"), page.field("key")
    if not key:
        page.require_confirmation("erase")
        archives.delete(page.context, scope, reviewer, None)
        return page.done(back, "The archive is erased.")
    if action not in _OUTCOMES:
        raise BadInputError("A publication can be excluded, included or deleted.")
    if action == "delete":
        archives.delete(page.context, scope, reviewer, key)
    else:
        archives.exclude(page.context, scope, reviewer, key, excluded=action == "exclude")
    return page.done(page.back(back), _OUTCOMES[action])


def _page_of(scope: Scope, reviewer: str) -> str:
    return url(scope, "reviewers", reviewer) + "#archive"


def _own_entry(page: PageContext) -> tuple[Scope, str]:
    """Returns the caller's newest conference and id. All conferences share their archive."""
    with page.read() as tx:
        entries = memberships.of_account(tx, page.caller)
    if not entries:
        raise NotFoundError("No conference has your address on its committee yet.")
    return Scope(page.caller.organisation, entries[0].conference_id), entries[0].id
