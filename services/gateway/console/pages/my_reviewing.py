"""A committee member's own pages: the papers that they review, chair or rate, and conflicts."""

from collections import Counter
from datetime import UTC, datetime
from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import members
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import MemberRoute, router_for
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.readers import memberships, stored
from peerage.services.gateway.reporting import finding_views, panels
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.scales import LEVELS
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, counted
from peerage.shared.records import outbox, queries
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.pairs import meta_reviewed, reviewed
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs, seating
from peerage.shared.storage.database import Tx

router = router_for(MemberRoute, "/me")


@router.get("")
def show_home(page: PageDep) -> Response:
    with page.read() as tx:
        entries = memberships.of_account(tx, page.caller)
        first = {row.conference_id: row for row in entries}
        served = [
            {"id": conference, "name": entry.conference_name, "role": entry.role}
            | _duties(tx, page, Scope(page.caller.organisation, conference))
            for conference, entry in first.items()
        ]
    return page.render("me", served=served)


@router.get("/ratings/{conference}")
def show_ratings(scope: ScopeDep, page: PageDep) -> Response:
    with page.read() as tx:
        pairs = members.pairs_to_rate(tx, scope, page.caller)
        papers = [participants_of(tx, scope).papers[paper] for paper in dict(pairs)]
        ratings = stored.ratings(tx, scope, {reviewer for _, reviewer in pairs})
    return page.render("ratings", scope, papers=papers, ratings=ratings, levels=LEVELS)


@router.post("/ratings/{conference}")
def save_expertise(scope: ScopeDep, page: PageDep) -> Response:
    levels = {
        name.removeprefix("paper "): float(level)
        for name in page.form
        if name.startswith("paper ") and (level := page.field(name)) in map(str, LEVELS)
    }
    members.rate(page.context, scope, levels)
    conflicted = page.fields("conflict")
    for paper in conflicted:
        members.declare_conflict(page.context, scope, paper, "")
    told = f" So is your conflict with {counted(len(conflicted), 'paper')}." if conflicted else ""
    return page.done("/me", f"Your ratings are saved.{told}")


@router.post("/conflicts/{conference}")
def declare_conflict(scope: ScopeDep, page: PageDep) -> Response:
    chosen = {page.field("own"), page.field("paper")} - {""}
    if len(chosen) != 1:
        raise BadInputError("Choose one of your papers, or else give another paper's number.")
    [paper] = chosen
    members.declare_conflict(page.context, scope, paper, page.field("reason"))
    return page.done("/me", f"Your conflict with paper {paper} is recorded.")


def _duties(tx: Tx, page: PageContext, scope: Scope) -> dict[str, Any]:
    """Returns what the caller has to rate, to review and to chair in one conference."""
    caller = page.caller
    to_rate = memberships.pairs_to_rate(tx, scope, caller)
    ratings = stored.ratings(tx, scope, {reviewer for _, reviewer in to_rate})
    return (
        _reviewing(tx, page, scope)
        | _chairing(tx, page, scope)
        | {
            "platform_url": queries.settings(tx, scope, {}).letters.platform_url,
            "to_rate": len(dict(to_rate)),
            "rated": len(ratings.keys() & dict(to_rate)),
            "declared": memberships.declared_conflicts(tx, scope, caller),
        }
    )


def _reviewing(tx: Tx, page: PageContext, scope: Scope) -> dict[str, Any]:
    """Returns the caller's papers as a reviewer, and the reviews that they owe."""
    if not (seats := memberships.seats_to_review(tx, scope, page.caller)):
        return {"to_review": []}
    papers, written = participants_of(tx, scope).papers, reviewed(tx, scope)
    closed = {*outbox.finished_papers(tx, scope), *(p for p, _ in seats if papers[p].is_closed)}
    owing = [seat for seat in seats if seat not in written and seat[0] not in closed]
    return {
        "to_review": [(papers[seat[0]], seat in written) for seat in seats],
        "owed_reviews": calendar_of(tx, scope).owed(owing, "reviewer", datetime.now(UTC)),
    }


def _chairing(tx: Tx, page: PageContext, scope: Scope) -> dict[str, Any]:
    """Returns the papers that the caller chairs or oversees, and what is owed on them."""
    chaired = memberships.chaired_papers(tx, scope, page.caller)
    if not (chaired and (current := runs.ASSIGNMENT.current(tx, scope.conference))):
        return {"chaired": []}
    viewer, own = page.context.viewer(tx, scope), memberships.ids_in(tx, page.caller, scope)
    lacking = Counter(paper for paper, _ in panels.owed(tx, viewer))
    troubled = {flaw.paper for flaw in panels.flaws(tx, viewer, current)}
    participants, shown = participants_of(tx, scope), set(chaired) - viewer.screen.hidden
    is_senior = all(participants.roles[name] == SENIOR for name in own)
    owing, written = (
        [seat for seat in seats if seat[0] in shown and (is_senior or seat[1] in own)]
        for seats in (panels.owed(tx, viewer, "area_chair"), meta_reviewed(tx, scope))
    )
    return {
        "chaired": [
            (participants.papers[paper], paper in dict(written), lacking[paper], paper in troubled)
            for paper in chaired
        ],
        "is_senior": is_senior,
        "chairs_of": _chairs_of(tx, scope, current.id, chaired) if is_senior else {},
        "owed_meta_reviews": calendar_of(tx, scope).owed(owing, "area_chair", datetime.now(UTC)),
        "findings": finding_views.open_on_reviews(tx, scope, chaired),
    }


def _chairs_of(tx: Tx, scope: Scope, run: str, papers: list[str]) -> dict[str, list[str]]:
    """Returns the names of these papers' area chairs."""
    committee = participants_of(tx, scope).committee
    names: dict[str, list[str]] = {paper: [] for paper in papers}
    for (paper, member), seat in seating.seats_of(tx, scope, run).items():
        if seat.role == "area_chair" and paper in names and member in committee:
            names[paper].append(committee[member].name or member)
    return names
