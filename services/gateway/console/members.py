"""A committee member's own pages: their archive, the papers to rate, and those that they chair."""

import json

from fastapi import Response

from peerage.services.gateway.actions import archives, imports, memberships, records
from peerage.services.gateway.console.imports import uploaded
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.page_context import (
    MemberRoute,
    PageDep,
    redirect,
    router_for,
    watch,
)
from peerage.services.gateway.http import downloads
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.http.rpc import Ask
from peerage.shared.api.expertise import WhatTopics
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import HarvestRequest, Link
from peerage.shared.domain.ratings import CONSOLE, LEVELS
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.identity.keys import Caller
from peerage.shared.records import corpus, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.jobs.requests import OwnArchiveImport
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx

router = router_for(MemberRoute, "/me")
ROUTERS = [router]


_ARCHIVE_PAGE = "/me/archive"


@router.get("")
def show_home(page: PageDep) -> Response:
    with page.read() as tx:
        names = {
            row.conference_id: row.conference_name
            for row in memberships.of_account(tx, page.caller)
        }
        scopes = [Scope(page.caller.organisation, conference) for conference in names]
        served = [
            {
                "id": scope.conference,
                "name": names[scope.conference],
                "to_rate": len(memberships.pairs_to_rate(tx, scope, page.caller)),
                "chaired": [
                    participants_of(tx, scope).papers[paper]
                    for paper in memberships.chaired_papers(tx, scope, page.caller)
                ],
            }
            for scope in scopes
        ]
    return page.render("me", served=served)


@router.get("/archive")
def show_archive(page: PageDep, listing: ListingDep) -> Response:
    with page.read() as tx:
        scope, member = _own_membership(tx, page.caller)
        listing.load(tx, _publications(scope, member), ["title", "year", "excluded"], ["title"])
        own_runs = schema.runs.select().join(schema.jobs).filter_by(requested_by=page.caller.id)
        query = own_runs.where(schema.runs.c.kind.in_((Kind.IMPORT, Kind.HARVEST)))
        last_run = tx.execute(query.order_by(schema.runs.c.id.desc()).limit(1)).first()
    topics = Ask(scope, page.context.backend)(WhatTopics(reviewer=member.id))
    warnings = last_run.summary["warnings"] if last_run and not page.caller.organizer else []
    return page.render("archive", listing=listing, topics=topics.words, notes=warnings)


@router.post("/archive/files")
def upload_publications(page: PageDep) -> Response:
    with page.read() as tx:
        scope, member = _own_membership(tx, page.caller)
    upload = page.context.blobs.put_chunks(zip_chunks(uploaded(page)))
    request = OwnArchiveImport(
        upload=upload, reviewer=member.id, several=True, **page.filled("encoding")
    )
    return watch(imports.start(page.context, scope, request), _ARCHIVE_PAGE)


@router.post("/archive/links")
def follow_link(page: PageDep) -> Response:
    with page.read() as tx:
        scope, member = _own_membership(tx, page.caller)
    request = HarvestRequest(links=[Link(reviewer=member.id, url=page.field("url"))])
    return watch(archives.harvest(page.context, scope, request), _ARCHIVE_PAGE)


@router.post("/archive")
def change_archive(page: PageDep) -> Response:
    action, key = page.field("action"), page.field("key")
    if not key and page.field("confirm") != "erase":
        raise BadInputError("Type the word erase to confirm. Nothing was changed.")
    with page.read() as tx:
        scope, member = _own_membership(tx, page.caller)
    if action in ("exclude", "include"):
        archives.exclude(page.context, scope, member.id, key, excluded=action == "exclude")
    elif action == "delete" or not key:
        archives.delete(page.context, scope, member.id, key or None)
    else:
        raise BadInputError("A publication can be excluded, included or deleted.")
    return redirect(_ARCHIVE_PAGE)


@router.get("/archive.jsonl")
def download_archive(page: PageDep) -> Response:
    with page.read() as tx:
        rows = tx.execute(_publications(*_own_membership(tx, page.caller))).mappings().all()
    fields = ("title", "abstract", "year", "authors", "excluded")
    lines = (json.dumps({name: row[name] for name in fields}).encode() + b"\n" for row in rows)
    return downloads.attachment("archive.jsonl", lines)


@router.get("/ratings/{conference}")
def show_ratings(scope: ScopeDep, page: PageDep, saved: bool = False) -> Response:
    with page.read() as tx:
        pairs = records.pairs_to_rate(tx, scope, page.caller)
        participants = participants_of(tx, scope)
        query = queries.pairs(scope, schema.expertise).where(
            schema.expertise.c.reviewer.in_({reviewer for _, reviewer in pairs})
        )
        scale = corpus.rating_scale(tx, scope, queries.settings(tx, scope, {}).scoring)
        ratings = {
            row.paper: row.expertise
            if row.in_console
            else round(CONSOLE.value(scale.share(row.expertise)))
            for row in tx.execute(query)
        }
    papers = [participants.papers[paper] for paper in dict(pairs)]
    return page.render("ratings", scope, papers=papers, ratings=ratings, levels=LEVELS, saved=saved)


@router.post("/ratings/{conference}")
def save_expertise(scope: ScopeDep, page: PageDep) -> Response:
    levels = {
        name.removeprefix("paper "): float(level)
        for name in page.form
        if name.startswith("paper ") and (level := page.field(name)) in map(str, LEVELS)
    }
    records.rate(page.context, scope, levels)
    return redirect(page.request.url.path, saved="true")


def _own_membership(tx: Tx, caller: Caller) -> tuple[Scope, Row]:
    """Returns the caller's scope and row on the newest committee that they are on.

    Any would do, as an archive is the person's.
    """
    member = memberships.latest(tx, caller)
    return Scope(caller.organisation, member.conference_id), member


def _publications(scope: Scope, member: Row) -> Query:
    return queries.publications(scope).where(schema.reviewers.c.id == member.id)
