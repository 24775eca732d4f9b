"""The form for a new assignment: its rules, and the recipes that they can start from."""

from collections import Counter
from typing import get_args

from fastapi import Response

from peerage.services.gateway.actions import stages
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.recipes import RECIPES
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep
from peerage.services.gateway.reporting import comparison
from peerage.shared.api.edits import Undo
from peerage.shared.api.extensions import OBJECTIVES
from peerage.shared.api.resources import Job
from peerage.shared.api.settings.matching import Distinction, MatchingSettings
from peerage.shared.domain.names import fold
from peerage.shared.domain.panel_rules import AUTHOR
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs
from peerage.shared.storage.database import Tx

router = router_for(OrganizerRoute, "/conferences/{conference}/assignment")

_MOST_GROUPS = 30  # listed in the form, besides the groups that have a rule
_FIELDS = (
    *("reviewers_per_paper", "min_load", "area_chairs_per_paper", "area_chair_min_load"),
    *("objective", "max_probability", "spread", "forbid_rings", "cover_subjects"),
    *("min_positive_bids", "reserve_share", "gap", "time_limit", "alternates"),
)
_OPTIONAL_FIELDS = (
    *("max_load", "area_chair_max_load", "senior_area_chair_max_load", "reserve_group"),
    *("min_paper_score", "seed"),
)
_TABLES = "group_max", "group_min", "soft", "bid_values"
_CHECKBOXES = "no_mutual_reviewing", "allow_shortfall", "keep_proposed"


@router.get("/new")
def show_rules(scope: ScopeDep, page: PageDep, start: str = "") -> Response:
    with page.read() as tx:
        return render_form(tx, scope, page, start)


def settings_in_form(page: PageContext, scope: Scope) -> MatchingSettings:
    with page.read() as tx:
        weights = {name: page.field(f"weight {name}") or 0 for name in _sources(tx, scope)}
    return MatchingSettings.model_validate(
        {
            **page.filled(*_FIELDS),
            **{name: page.field(name) or None for name in _OPTIONAL_FIELDS if name in page.form},
            **{name: bool(page.field(name)) for name in _CHECKBOXES},
            **{name: table for name in _TABLES if (table := page.table(name)) is not None},
            "weights": weights,
            "distinct": [what for what in get_args(Distinction) if what in page.fields("distinct")],
        }
    )


@router.post("")
def match(scope: ScopeDep, page: PageDep) -> Response:
    settings = settings_in_form(page, scope)
    with page.read() as tx:
        earlier = runs.ASSIGNMENT.current(tx, scope.conference)
    job = stages.start(page.context, scope, settings)
    then = page_of_run(scope, job)
    if earlier:
        undo = editing.undo_form(scope, Undo(made=job.id, earlier=earlier.id))
        then = page.telling(then, "This is the new run. The earlier run is kept.", undo=undo)
    return page.watch(job, then, page.field("name"))


def page_of_run(scope: Scope, job: Job) -> str:
    return with_query(url(scope, "assignment"), run=job.id)


def render_form(tx: Tx, scope: Scope, page: PageContext, start: str) -> Response:
    """Renders the form. `start` is a recipe, "stored", a run's id, or "" for the current run."""
    members = [m for m in participants_of(tx, scope).committee.values() if m.role == "reviewer"]
    sizes = Counter(fold(group) for member in members for group in set(member.groups))
    settings = _starting_point(tx, scope, start)
    ruled = {fold(name): name for name in (*settings.group_max, *settings.group_min)}
    largest = [AUTHOR, *(name for name, _ in sizes.most_common(_MOST_GROUPS))]
    groups = {name: name for name in largest} | ruled
    current, viewer = runs.ASSIGNMENT.current(tx, scope.conference), page.context.viewer(tx, scope)
    return page.render(
        "rules",
        scope,
        settings=settings,
        unusual=_unusual(settings),
        start=start,
        recipes=RECIPES,
        sources=_sources(tx, scope),
        groups={name: sizes[key] for key, name in groups.items()},
        objectives=OBJECTIVES,
        is_assigned=current is not None,
        swaps_at_stake=comparison.swaps_at_stake(tx, viewer, current.id) if current else [],
    )


def _starting_point(tx: Tx, scope: Scope, start: str) -> MatchingSettings:
    if start in RECIPES:
        return MatchingSettings.model_validate(RECIPES[start].settings)
    run = None
    if start == "":
        run = runs.ASSIGNMENT.current(tx, scope.conference)
        run = run or runs.ASSIGNMENT.latest(tx, scope.conference)
    elif start != "stored":
        run = assignments.or_trial(tx, scope.conference, start)
    stored = queries.settings(tx, scope, {}).matching
    # Drop the earlier run's seed, so that a new draw differs unless the conference sets a seed.
    return assignments.revised_settings(run, {"seed": stored.seed}) if run else stored


def _unusual(settings: MatchingSettings) -> set[str]:
    """Returns the settings that are not at their default, whose part of the form starts open."""
    usual, own = MatchingSettings(), dict(settings)
    own["weights"] = {name: weight for name, weight in settings.weights.items() if weight}
    return {name for name, value in own.items() if value != getattr(usual, name)}


def _sources(tx: Tx, scope: Scope) -> list[str]:
    """Returns the names of the sources of scores that can be given a weight."""
    return list(dict.fromkeys([*MatchingSettings().weights, *queries.signals(tx, scope)]))
