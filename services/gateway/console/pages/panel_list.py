"""An assignment's list of panels, the pictures that lead into it, and its suggested swaps."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import Depends, Response

from peerage.services.gateway.actions import revisions
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import Listing, ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import Ask, ScopeDep, ViewerDep
from peerage.services.gateway.readers import history
from peerage.services.gateway.reporting import panel_views, panels, plots
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.panels import PanelList, PanelRow
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import CURRENT, Swaps
from peerage.shared.api.base import Histogram
from peerage.shared.api.edits import Undo
from peerage.shared.api.panels import BestSwap, BestSwapsQuery, Panel
from peerage.shared.errors import UnavailableError
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments
from peerage.shared.results.runs import StoredAssignment

router = router_for(OrganizerRoute, "/conferences/{conference}/assignment")

_PANELS_ON_A_PAGE = 20
_ROLES = {"reviewer": "Reviewers", "area_chair": "Area chairs"}


@dataclass
class PanelFilter:
    """The panels that the query string asks for: by a kind of concern, or by a bar of fit."""

    concern: str = ""
    fit_from: float | None = None
    fit_under: float | None = None

    def admits(self, row: PanelRow) -> bool:
        if self.concern and all(each.kind != self.concern for each in row.concerns):
            return False
        if self.fit_from is None or self.fit_under is None:
            return True
        return row.fit is not None and self.fit_from <= _binned(row.fit) < self.fit_under


FilterDep = Annotated[PanelFilter, Depends()]


def slow_parts(
    ask: Ask, viewer: Viewer, run: StoredAssignment, listing: Listing, chosen: PanelFilter
) -> dict[str, Any]:
    """Returns the template's values for one page of panels, and for the pictures."""
    # With nothing to mend yet, this only has the worker load the run while the panels are judged.
    ask.soon(BestSwapsQuery(run=run.id, concerns={}, hidden=viewer.screen.hidden))
    with ask.backend.database.read() as tx:
        listed = panels.of_run(tx, viewer, run)
        by_role = {role: panels.loads_in(tx, viewer, run, role) for role in _ROLES}
    if "size" not in listing.request.query_params:
        listing.size = _PANELS_ON_A_PAGE
    sorts = ["attention", "paper", "title", "fit"]
    listing.load(filter(chosen.admits, listed.rows), sorts, ["paper", "title"])
    here = with_query(url(viewer.scope, "assignment"), run=run.id)
    pictures = {"How well the panels fit their papers": plot_of_fit(listed, here)}
    for role, noun in _ROLES.items():
        if any((loads := by_role[role]).values()):
            page = with_query(url(viewer.scope, "assignment", "loads"), run=run.id, role=role)
            pictures[f"The {noun.lower()}' loads"] = _plot_of_loads(loads, noun, page)
    shown = in_full(ask, viewer, listed, listing.rows)
    return {"listed": listed, "panels": shown, "pictures": pictures, "chosen": chosen}


def in_full(
    ask: Ask,
    viewer: Viewer,
    listed: PanelList,
    rows: Sequence[PanelRow],
    *,
    with_swaps: bool = True,
) -> list[Panel]:
    """Returns panels to show. While a worker is down, they lack swaps and publications."""
    database = ask.backend.database
    try:
        return panel_views.views(database, ask, viewer, listed, rows, with_swaps=with_swaps)
    except UnavailableError:
        return panel_views.views(database, None, viewer, listed, rows)


@router.get("/loads")
def show_loads(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    listing: ListingDep,
    run: str = CURRENT,
    role: Literal["reviewer", "area_chair"] = "reviewer",
    load: int = 0,
) -> Response:
    """Lists the people behind one bar of the picture of loads."""
    with page.read() as tx:
        row = assignments.usable(tx, scope.conference, run)
        committee = participants_of(tx, scope).committee
        loads = panels.loads_in(tx, viewer, row, role)
        named = history.assignment_runs(tx, viewer)[row.id]
    members = [committee[name] for name, own in loads.items() if own == load]
    listing.load(members, ["name", "institution", "max_load"], ["id", "name", "institution"])
    return page.render("loads", scope, listing=listing, named=named, role=role, load=load)


@router.post("/best-swap")
def make_best_swap(scope: ScopeDep, page: PageDep) -> Response:
    best = BestSwap.model_validate_json(page.field("best"))
    request = Swaps(swaps=best.swaps, if_current=page.field("if_current"))
    job = revisions.swap(page.context, scope, request)
    what = _as_done(best, editing.names(page, scope))
    undo = editing.undo_form(scope, Undo(made=job.id, earlier=request.if_current))
    back = page.back(url(scope, "assignment"))
    if request.if_current and request.if_current in back:  # That page would show the earlier run.
        back = with_query(back, run=job.id)
    return page.watch(job, page.telling(back, f"{what}.", undo=undo), what)


def _as_done(best: BestSwap, names: Names) -> str:
    return ", and ".join(
        f"{names.person(swap.add or '')} "
        + (f"replaced {names.person(swap.remove)} on" if swap.remove else "joined")
        + f" paper {swap.paper}"
        for swap in best.swaps
    )


def _binned(fit: float) -> float:
    """Rounds a fit, so that 0.7 stored in single precision is not counted as under 0.7."""
    return float(f"{fit:.6g}")


def plot_of_fit(listed: PanelList, page: str) -> plots.Plot:
    fits = [_binned(row.fit) for row in listed.rows if row.fit is not None]
    low, high = min(fits, default=0), max(fits, default=1)
    marks = plots.Axis.around("", [0, 1] if 0 <= low <= high <= 1 else [low, high]).marks
    step = (marks[1] - marks[0]) / 4
    edges = [_binned(marks[0] + n * step) for n in range(4 * (len(marks) - 1) + 1)]
    counts = Counter(min(bisect_right(edges, fit), len(edges) - 1) - 1 for fit in fits)
    data = Histogram(edges=edges, counts=[counts[n] for n in range(len(edges) - 1)])

    def link(bar: plots.Bar) -> str:
        under = bar.high + step if bar.high == edges[-1] else bar.high  # The last bar has its end.
        return with_query(page, fit_from=str(bar.low), fit_under=str(under)) + "#panels"

    return plots.histogram(data, "Fit", "Panels").linked(link)


def _plot_of_loads(loads: dict[str, int], noun: str, page: str) -> plots.Plot:
    counts = Counter(loads.values())
    plot = plots.tally({load: counts[load] for load in range(max(counts) + 2)}, "Papers", noun)
    return plot.linked(lambda bar: with_query(page, load=str(bar.low)))
