"""A conference's overview: where it stands, the next step, and what else there is to do."""

from collections.abc import Iterator
from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import notices
from peerage.services.gateway.console.pages import decisions as ranking
from peerage.services.gateway.console.pages import panel_list, tasks, topics
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.readers import history, stages
from peerage.services.gateway.reporting import (
    arrivals,
    panels,
    screened,
)
from peerage.services.gateway.reporting.plots import Plot
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.records import inventory, queries
from peerage.shared.results import runs
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}")

_MOST_PAPERS_AT_A_GLANCE = 1000  # With more, the slow pictures are only on their own pages.


@router.get("")
def show_conference(scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    with page.read() as tx:
        contents, due = inventory.load(tx, scope, viewer.screen.hidden), stages.due(tx, scope)
        values: dict[str, Any] = {"tasks": None, "assignment": None, "decisions": None}
        if page.wants_slow_parts(tx, scope):
            values["tasks"] = tasks.by_urgency(tx, page.caller, viewer, contents, due)
        for name, spec in (("assignment", runs.ASSIGNMENT), ("decisions", runs.DECISIONS)):
            if run := spec.current(tx, scope.conference):
                values[name] = screened.summary(tx, run, viewer.screen)
        is_quick = contents.counts["papers"] <= _MOST_PAPERS_AT_A_GLANCE
        pictures = dict(_of_seats(tx, viewer)) if is_quick else {}
        if decided := values["decisions"]:
            pictures["The papers around the cut-off"] = ranking.around_the_cut_off(scope, decided)
        unfinished = history.jobs(tx, viewer, finished_at=None)[:10]
        values["under_way"] = history.with_progress(tx, viewer, unfinished)
        values["dates"] = queries.settings(tx, scope, {}).dates
    return page.render(
        "conference",
        scope,
        inventory=contents,
        stages=stages.STAGES,
        pictures=pictures,
        tiles=topics.map_of(scope, viewer.screen, page, ask) if is_quick else [],
        **values,
    )


def _of_seats(tx: Tx, viewer: Viewer) -> Iterator[tuple[str, Plot]]:
    """Yields the pictures of the panels' fit and of the reviews' arrival, with their captions."""
    scope = viewer.scope
    if current := runs.ASSIGNMENT.current(tx, scope.conference):
        fit = panel_list.plot_of_fit(panels.of_run(tx, viewer, current), url(scope, "assignment"))
        yield "How well the panels fit their papers", fit
    if came := arrivals.of_papers(tx, viewer, len(panels.owed(tx, viewer))):
        yield arrivals.CAPTION, came.linked(lambda _: url(scope, "progress") + "#owed")


@router.post("/acknowledgements")
def acknowledge(scope: ScopeDep, page: PageDep) -> Response:
    undo = bool(page.field("undo"))
    notices.acknowledge(page.context, scope, page.field("notice"), undo=undo)
    message = "The notice is shown again." if undo else "The notice stays quiet until it changes."
    return page.done(page.back(url(scope)), message)
