"""The ranking of the papers, and the form with the settings for deciding."""

from dataclasses import replace
from functools import partial

from fastapi import Response

from peerage.services.gateway.actions import revisions, stages
from peerage.services.gateway.console.pages import rules
from peerage.services.gateway.console.toolkit import choosing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import results
from peerage.services.gateway.reporting import decision_tables, plots, report, run_views
from peerage.services.gateway.reporting.plots import Plot
from peerage.shared.api.decisions import DecisionsSummary
from peerage.shared.api.jobs import Kind
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.domain.names import fold
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records import outbox, queries
from peerage.shared.records.participants import participants_of

router = router_for(OrganizerRoute, "/conferences/{conference}/decisions")

_SORTS = "rank", "paper", "title", "score_index", "calibrated_index", "accept_probability"
_CHECKBOXES = "per_track", "lower_is_better"


@router.get("")
def show_decisions(
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    listing: ListingDep,
    discuss: str = "",
    decision: str = "",
    track: str = "",
    low: float = 0,
    high: float = 100,
) -> Response:
    to_discuss = discuss not in ("", "false", "0")
    with page.read() as tx:
        run = run_views.latest(tx, viewer, Kind.DECISIONS)
        settings = run.settings if run else queries.settings(tx, scope, {}).decisions
        tracks = choosing.tracks(participants_of(tx, scope).papers.values())
        pictures = _linked(scope, run, report.decision_plots(tx, run, viewer.screen)) if run else {}
        have_letters_gone = bool(outbox.finished_papers(tx, scope))
        if run:
            table = decision_tables.DISCUSSION if to_discuss else decision_tables.RANKING
            rows = [
                row
                for row in results.ranking(tx, viewer, run.id, table)
                if decision in ("", row.decision, row.tier, row.override and "override")
                if not track or fold(track) == fold(row.track)
                if (low, high) == (0, 100) or (row.reviews and low <= row.score_index <= high)
            ]
            listing.load(rows, [*table.order, *_SORTS, "decision"], ["paper", "title", "track"])
    return page.render(
        "decisions",
        scope,
        run=run,
        settings=settings,
        listing=listing,
        decision_plots=pictures,
        span=None if (low, high) == (0, 100) else (low, high),
        discuss=to_discuss,
        tracks=tracks,
        have_letters_gone=have_letters_gone,
    )


def _linked(scope: Scope, run: DecisionsSummary, pictures: dict[str, Plot]) -> dict[str, Plot]:
    """Returns the report's plots, with each bar and each point leading to its papers."""
    histogram, *scatters = pictures
    page_of_paper = partial(url, scope, "papers")
    return {histogram: around_the_cut_off(scope, run)} | {
        caption: replace(pictures[caption], page_of_paper=page_of_paper) for caption in scatters
    }


def around_the_cut_off(scope: Scope, run: DecisionsSummary) -> Plot:
    """Returns the histogram of the score indexes, whose bars lead to their papers."""
    plot = plots.histogram(run.score_indexes, "Score index", "Papers", run.threshold)
    return plot.linked(
        lambda bar: f"{url(scope, 'decisions')}?low={bar.low!r}&high={bar.high!r}#ranking"
    )


@router.post("")
def decide(scope: ScopeDep, page: PageDep) -> Response:
    given = page.filled("acceptance_rate", "extra_reviews", "min_reviews")
    given["acceptance_count"] = page.field("acceptance_count") or None
    given["confidence_is_scale"] = page.field("confidence_is_scale") or None
    given |= {name: bool(page.field(name)) for name in _CHECKBOXES}
    for name in ("tiers", "track_rates", "track_counts"):
        if (table := page.table(name)) is not None:
            given[name] = table
    if "tier" in page.form:
        tiers = zip(page.fields("tier"), page.fields("share"), strict=False)
        given["tiers"] = {name: share for name, share in tiers if name or share}
        if "" in given["tiers"]:
            raise BadInputError("A tier has a share and no name. Name it, or clear its share.")
    job = stages.start(page.context, scope, DecisionSettings(**given))
    return page.watch(job, url(scope, "decisions"))


@router.post("/again")
def decide_again(scope: ScopeDep, page: PageDep) -> Response:
    job, back = stages.decide_again(page.context, scope), page.back(url(scope, "decisions"))
    return page.watch(job, page.telling(back, "The papers are ranked on today's reviews."))


@router.post("/{run}/next-phase")
def start_next_phase(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    job = revisions.start_next_phase(page.context, scope, run)
    return page.watch(job, rules.page_of_run(scope, job), "Further reviews for the second phase")
