"""Who is late, and which papers need attention. An area chair sees their own papers."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Annotated, Literal, NamedTuple

from fastapi import Query, Response

from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep
from peerage.services.gateway.console.toolkit.routes import MemberRoute, router_for
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.readers import memberships
from peerage.services.gateway.reporting import arrivals, panels
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.progress import OwedReview, Progress, ProgressQuery
from peerage.shared.api.records import Pair
from peerage.shared.domain.ids import natural_key, positions
from peerage.shared.domain.people import by_paper
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.records import calendar, pairs, queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs
from peerage.shared.storage.database import Tx

router = router_for(MemberRoute, "/conferences/{conference}/progress")


class _OwedRow(NamedTuple):
    reviewer: str
    email: str
    paper: str
    name: str
    title: str
    due: datetime | None
    is_late: bool


@router.get("")
def show_progress(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    ask: AskDep,
    listing: ListingDep,
    which: Literal["", "late", "coming"] = "",
    attention: Annotated[int, Query(ge=1)] = 20,
) -> Response:
    with page.read() as tx:
        only = _own_papers(tx, scope, page)
        with_slow_parts = page.wants_slow_parts(tx, scope)
        owed = _owed(tx, viewer, only) if with_slow_parts else []
        over_time = arrivals.of_papers(tx, viewer, len(owed), only) if with_slow_parts else None
        dates = queries.settings(tx, scope, {}).dates
        # An organizer may not want meta-reviews at all.
        wants_metas = only or dates.meta_reviews_due or pairs.meta_reviewed(tx, scope)
        metas = _owed_meta_reviews(tx, viewer, only) if with_slow_parts and wants_metas else {}
    columns = ["name", "paper", "title"]
    wanted = [row for row in owed if which in ("", "late" if row.is_late else "coming")]
    listing.load(wanted, ["due", *columns], [*columns, "reviewer", "email"])
    shown = [Pair(paper=row.paper, reviewer=row.reviewer) for row in listing.rows]
    progress = _progress(scope, viewer, page, ask, shown) if with_slow_parts else None
    return page.render(
        "progress",
        scope,
        progress=progress,
        most=attention,
        owed=len(owed),
        late=sum(row.is_late for row in owed),
        metas=metas,
        has_dates=any(row.due for row in owed),
        over_time=over_time and over_time.linked(lambda _: "#owed"),
        caption=arrivals.CAPTION,
        dates=dates,
        others={
            (o.paper, o.reviewer): o.emergency_reviewers
            for o in (progress.owed if progress else ())
        },
        listing=listing,
        with_slow_parts=with_slow_parts,
    )


@router.get("/owed.csv")
def download_owed(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    progress = _progress(scope, viewer, page, ask)
    rows = (
        list(each.model_dump(mode="json").values()) for each in (progress.owed if progress else ())
    )
    return transfers.attachment("owed.csv", csv_chunks(list(OwedReview.model_fields), rows))


def _owed(tx: Tx, viewer: Viewer, only: list[str] | None) -> list[_OwedRow]:
    """Returns the owed reviews of some papers, or of all, by reviewer."""
    participants = participants_of(tx, viewer.scope)
    papers, committee = participants.papers, participants.committee
    wanted, paper_at = set(papers if only is None else only), positions(papers)
    by_reviewer = by_paper((r, paper) for paper, r in panels.owed(tx, viewer) if paper in wanted)
    dates, now = calendar.calendar_of(tx, viewer.scope), datetime.now(UTC)
    return [
        _OwedRow(
            member.id,
            address,
            paper,
            member.name,
            papers[paper].title,
            due,
            bool(due and due < now),
        )
        for member in committee.values()
        if member.id in by_reviewer
        for address in member.addresses[:1] or [""]
        for paper in sorted(by_reviewer[member.id], key=paper_at.__getitem__)
        for due in [dates.due((paper, member.id))]
    ]


def _owed_meta_reviews(
    tx: Tx, viewer: Viewer, only: list[str] | None
) -> dict[tuple[str, datetime | None, bool], list[str]]:
    """Returns the papers that are owed a meta-review: by area chair, due date and lateness."""
    wanted = set(participants_of(tx, viewer.scope).papers if only is None else only)
    seats = sorted(seat for seat in panels.owed(tx, viewer, "area_chair") if seat[0] in wanted)
    papers = defaultdict(list)
    for each in calendar.calendar_of(tx, viewer.scope).owed(seats, "area_chair", datetime.now(UTC)):
        papers[each.reviewer, each.due, each.is_late].append(each.paper)
    return {key: sorted(own, key=natural_key) for key, own in papers.items()}


def _progress(
    scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep, listed: list[Pair] | None = None
) -> Progress | None:
    """Returns the progress of the papers that the caller may see, or None before any assignment."""
    with page.read() as tx:
        only = _own_papers(tx, scope, page)
        given = pairs.proposed(tx, scope) or pairs.assigned(tx, scope)
        if not (given or runs.ASSIGNMENT.current(tx, scope.conference)):
            return None
    return ask(ProgressQuery(only=only, hidden=sorted(viewer.screen.hidden), listed=listed))


def _own_papers(tx: Tx, scope: Scope, page: PageContext) -> list[str] | None:
    """Returns the papers that a member chairs, or None for an organizer."""
    if page.caller.organizer:
        return None
    if not (papers := memberships.chaired_papers(tx, scope, page.caller)):
        raise NotFoundError("You are not the area chair of any paper here.")
    return sorted(papers)
