"""Keeping an archive: a member their own, and an organizer anybody's."""

import json
from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import archives, imports, memberships, records
from peerage.services.gateway.console.toolkit.listing import Listing, ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import MemberRoute, OrganizerRoute, router_for
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.http.rpc import Ask
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.expertise import WhatTopics
from peerage.shared.api.jobs import Kind
from peerage.shared.api.notices import worded
from peerage.shared.api.records import Publication
from peerage.shared.api.resources import HarvestRequest, Link
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.identity.keys import Caller
from peerage.shared.records import queries
from peerage.shared.records.kinds import ARCHIVES
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.requests import ArchiveImport, OwnArchiveImport
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Tx

members = router_for(MemberRoute, "/me")
organizers = router_for(OrganizerRoute, "/conferences/{conference}/reviewers/{reviewer}/archive")
ROUTERS = [members, organizers]

_OWN_PAGE = "/me/archive"
_OUTCOMES = {
    "exclude": "The publication counts for no score now.",
    "include": "The publication counts again.",
    "delete": "The publication is deleted.",
}


def list_archive(tx: Tx, scope: Scope, reviewer: str, listing: Listing) -> None:
    query = _publications(scope, reviewer)
    query = query.with_only_columns(*query.selected_columns["key", "title", "year", "excluded"])
    listing.load(tx.execute(query), ["-year", "title", "excluded"], ["title"])


def addition(tx: Tx, page: PageContext, job: str) -> dict[str, Any] | None:
    """Returns the outcome of the caller's own job, if that added to one archive or fetched."""
    if not job:
        return None
    row = job_views.find(tx, page.caller, job)
    is_to_archive = row.kind == Kind.HARVEST or (
        row.kind == Kind.IMPORT and "reviewer" in row.request
    )
    if row.requested_by != page.caller.id or not is_to_archive:
        return None
    run = runs.find(tx, row.conference_id, row.kind, row.id)
    summary = run.summary
    changes = summary["changes"].get(ARCHIVES.name, {})
    notes = [note for visit in summary.get("visits", ()) for note in visit["notes"]]
    return {
        "added": changes.get("added", 0),
        "known": changes.get("changed", 0) + changes.get("unchanged", 0),
        "notes": notes or worded(runs.notices(run)).warnings,
    }


@members.get("/archive")
def show_archive(page: PageDep, listing: ListingDep, job: str = "") -> Response:
    with page.read() as tx:
        scope, reviewer = _own_entry(tx, page.caller)
        list_archive(tx, scope, reviewer, listing)
        added = addition(tx, page, job)
    topics = Ask(scope, page.context.backend)(WhatTopics(reviewer=reviewer))
    return page.render("archive", listing=listing, topics=topics.words, addition=added)


@members.post("/archive/files")
def upload_publications(page: PageDep) -> Response:
    with page.read() as tx:
        scope, reviewer = _own_entry(tx, page.caller)
    upload = page.context.blobs.put_chunks(zip_chunks(page.files()))
    options = page.filled("encoding")
    request = OwnArchiveImport(upload=upload, reviewer=reviewer, several=True, **options)
    job = imports.start(page.context, scope, request)
    return page.watch(job, with_query(_OWN_PAGE, job=job.id), "Import into a member's archive")


@members.post("/archive/links")
def follow_link(page: PageDep) -> Response:
    with page.read() as tx:
        scope, reviewer = _own_entry(tx, page.caller)
    return _follow(page, scope, reviewer, _OWN_PAGE)


@members.post("/archive")
def change_archive(page: PageDep) -> Response:
    with page.read() as tx:
        scope, reviewer = _own_entry(tx, page.caller)
    return _change(page, scope, reviewer, _OWN_PAGE)


@members.get("/archive.jsonl")
def download_archive(page: PageDep) -> Response:
    with page.read() as tx:
        rows = tx.execute(_publications(*_own_entry(tx, page.caller))).mappings().all()
    fields = ("title", "abstract", "year", "authors", "excluded")
    lines = (json.dumps({name: row[name] for name in fields}).encode() + b"\n" for row in rows)
    return downloads.attachment("archive.jsonl", lines)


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
    job = imports.start(page.context, scope, request)
    then = with_query(_page_of(scope, reviewer), job=job.id)
    return page.watch(job, then, "Import into a member's archive")


@organizers.post("/links")
def follow_members_link(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    return _follow(page, scope, reviewer, _page_of(scope, reviewer))


@organizers.post("/new")
def add_publication(reviewer: PathId, scope: ScopeDep, page: PageDep) -> Response:
    given = page.filled("title", "abstract", "year", "authors")
    saved = records.save(page.context, scope, ARCHIVES, [Publication(reviewer=reviewer, **given)])
    return page.done(_page_of(scope, reviewer), "The publication is saved.", saved.warnings)


def _follow(page: PageContext, scope: Scope, reviewer: str, back: str) -> Response:
    request = HarvestRequest(links=[Link(reviewer=reviewer, url=page.field("url"))])
    job = archives.harvest(page.context, scope, request)
    return page.watch(job, with_query(back, job=job.id))


def _change(page: PageContext, scope: Scope, reviewer: str, back: str) -> Response:
    action, key = page.field("action"), page.field("key")
    if not key:
        page.require_typed("erase")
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


def _own_entry(tx: Tx, caller: Caller) -> tuple[Scope, str]:
    """Returns the caller's scope and id on the newest committee that they are on.

    Any would do, as an archive is the person's.
    """
    member = memberships.latest(tx, caller)
    return Scope(caller.organisation, member.conference_id), member.id


def _publications(scope: Scope, reviewer: str) -> Query:
    return queries.publications(scope).where(schema.reviewers.c.id == reviewer)
