"""A committee member's own pages: their archive, the papers to rate, and those that they chair."""

import json

from fastapi import Response

from peerage.services.gateway import downloads, saving
from peerage.services.gateway.access import ScopeDep
from peerage.services.gateway.asking import Ask
from peerage.services.gateway.console import imports, standing
from peerage.services.gateway.console.listing import ListingDep
from peerage.services.gateway.console.visit import MemberRoute, VisitDep, redirect, router_for
from peerage.shared import schema
from peerage.shared.api.expertise import WhatTopics
from peerage.shared.api.resources import HarvestRequest, Link
from peerage.shared.catalogue import views
from peerage.shared.catalogue.kinds import EXPERTISE
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.database import Query, Row, Tx
from peerage.shared.errors import BadInputError, NotFoundError
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.lifecycle import Order
from peerage.shared.scope import Scope
from peerage.shared.zipstream import zip_chunks

router = router_for(MemberRoute, "/me")
ROUTERS = [router]

LEVELS = {1: "Not my field", 2: "Passing", 3: "Familiar", 4: "Knowledgeable", 5: "Expert"}

_ARCHIVE = "/me/archive"


@router.get("")
def show_home(visit: VisitDep) -> Response:
    with visit.read() as tx:
        names = {
            row.conference_id: row.conference_name
            for row in standing.memberships(tx, visit.account)
        }
        scopes = [Scope(visit.caller.organisation, conference) for conference in names]
        served = [
            {
                "id": scope.conference,
                "name": names[scope.conference],
                "to_rate": len(standing.to_rate(tx, scope, visit.account)),
                "chaired": [
                    roll_of(tx, scope).papers[p] for p in standing.chaired(tx, scope, visit.account)
                ],
            }
            for scope in scopes
        ]
    return visit.page("me", served=served)


@router.get("/archive")
def show_archive(visit: VisitDep, listing: ListingDep) -> Response:
    with visit.read() as tx:
        scope, member = _own(tx, visit.account)
        listing.of(tx, _publications(scope, member), ["title", "year", "excluded"], ["title"])
        theirs = schema.runs.select().join(schema.jobs).filter_by(requested_by=visit.caller.id)
        query = theirs.where(schema.runs.c.kind.in_((Kind.IMPORT, Kind.HARVEST)))
        last = tx.execute(query.order_by(schema.runs.c.id.desc()).limit(1)).first()
    topics = Ask(scope, visit.backend)(WhatTopics(reviewer=member.id))
    warnings = last.summary["warnings"] if last and not visit.account.organizer else []
    return visit.page("archive", listing=listing, topics=topics.words, notes=warnings)


@router.post("/archive/files")
def upload_publications(visit: VisitDep) -> Response:
    with visit.read() as tx:
        scope, member = _own(tx, visit.account)
    upload = visit.blobs.put_chunks(zip_chunks(imports.uploaded(visit)))
    return visit.start(
        scope,
        Order(Kind.IMPORT, {"upload": upload, "reviewer": member.id, "several": True}),
        _ARCHIVE,
    )


@router.post("/archive/links")
def follow_link(visit: VisitDep) -> Response:
    with visit.read() as tx:
        scope, member = _own(tx, visit.account)
    request = HarvestRequest(links=[Link(reviewer=member.id, url=visit.field("url"))])
    return visit.start(scope, Order(Kind.HARVEST, request.model_dump()), _ARCHIVE)


@router.post("/archive")
def change_archive(visit: VisitDep) -> Response:
    action, key = visit.field("action"), visit.field("key")
    if not key and visit.field("confirm") != "erase":
        raise BadInputError("Type the word erase to confirm. Nothing was changed.")
    with visit.write() as tx:
        scope, member = _own(tx, visit.account)
        if action in ("exclude", "include"):
            excluded = action == "exclude"
            saving.exclude_publication(tx, scope, member.person_id, key, excluded=excluded)
        else:
            saving.erase_publications(tx, scope, member.person_id, key or None)
    return redirect(_ARCHIVE)


@router.get("/archive.jsonl")
def download_archive(visit: VisitDep) -> Response:
    with visit.read() as tx:
        rows = tx.execute(_publications(*_own(tx, visit.account))).mappings().all()
    fields = ("title", "abstract", "year", "authors", "excluded")
    lines = (json.dumps({name: row[name] for name in fields}).encode() + b"\n" for row in rows)
    return downloads.attachment("archive.jsonl", lines)


@router.get("/ratings/{conference}")
def show_ratings(scope: ScopeDep, visit: VisitDep, saved: bool = False) -> Response:
    with visit.read() as tx:
        pairs, roll = _to_rate(tx, scope, visit.account), roll_of(tx, scope)
        query = views.pairs(scope, schema.expertise).where(
            schema.expertise.c.reviewer.in_({r for _, r in pairs})
        )
        given = {row.paper: row.expertise for row in tx.execute(query)}
    papers = [roll.papers[paper] for paper in dict(pairs)]
    return visit.page("ratings", scope, papers=papers, given=given, levels=LEVELS, saved=saved)


@router.post("/ratings/{conference}")
def save_expertise(scope: ScopeDep, visit: VisitDep) -> Response:
    with visit.write() as tx:
        ratings = [
            {"paper": paper, "reviewer": reviewer, "expertise": float(level)}
            for paper, reviewer in _to_rate(tx, scope, visit.account)
            if (level := visit.field(f"paper {paper}")) in map(str, LEVELS)
        ]
        saving.save(tx, scope, EXPERTISE, ratings)
    return redirect(visit.request.url.path, saved="true")


def _to_rate(tx: Tx, scope: Scope, account: Row) -> list[tuple[str, str]]:
    if not (pairs := standing.to_rate(tx, scope, account)):
        raise NotFoundError("There are no papers for you to rate here.")
    return pairs


def _own(tx: Tx, account: Row) -> tuple[Scope, Row]:
    """An archive is the person's, so any of their conferences reaches it."""
    member = standing.latest_membership(tx, account)
    return Scope(account.organisation_id, member.conference_id), member


def _publications(scope: Scope, member: Row) -> Query:
    return views.publications(scope).where(schema.reviewers.c.id == member.id)
