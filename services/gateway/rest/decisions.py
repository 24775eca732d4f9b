"""The rows of a decisions run, and the chair's overrides."""

from typing import Annotated, Any

from fastapi import Body, Query, Response
from fastapi.responses import HTMLResponse
from pydantic import BeforeValidator

from peerage.services.gateway.actions import revisions, stages
from peerage.services.gateway.http import meeting_files, transfers
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.reporting import decision_tables
from peerage.services.gateway.reporting.decision_tables import DecisionTable
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.base import IF_CURRENT
from peerage.shared.api.decisions import StoredOverride
from peerage.shared.api.records import Override
from peerage.shared.api.resources import Page
from peerage.shared.domain.fields import Id
from peerage.shared.errors import BadInputError
from peerage.shared.records import queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.requests import Overrides, OverrideWithdrawal
from peerage.shared.storage import schema

router = api_router(CONFERENCE, "decisions")

# A plain union would tell each fault twice, and change the body's type in generated clients.
_OneOrSeveral = Annotated[
    list[Override],
    BeforeValidator(
        lambda body: body if isinstance(body, list) else [Override.model_validate(body)],
        json_schema_input_type=Override,
    ),
    Body(),
]


@router.post("/decisions/{run}/next-phase", **STARTS_JOB)
def start_next_phase(run: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Apply the run's plan for a second phase, and refill. A stale run is refused with 409."""
    return post.start({}, lambda: revisions.start_next_phase(post.context, scope, run))


@router.post("/decisions/again", **STARTS_JOB)
def decide_again(scope: ScopeDep, post: PostDep) -> Response:
    """Decide on today's reviews with the latest run's settings, except any configured since."""
    return post.start(None, lambda: stages.decide_again(post.context, scope))


@router.post("/overrides", **STARTS_JOB)
def override_decision(given: _OneOrSeveral, scope: ScopeDep, post: PostDep) -> Response:
    """Decide again with one override or an array of them, which later runs keep.

    If they exceed the cap, none is made.
    """
    if not given or len({each.paper for each in given}) < len(given):
        raise BadInputError("Give at least one override, and at most one for each paper.")
    expected, *others = {each.if_current for each in given} - {None} or {None}
    if others:
        raise BadInputError("The overrides name different runs as `if_current`.")
    request = given[0] if len(given) == 1 else Overrides(overrides=given)
    return post.start(request, lambda: stages.override(post.context, scope, request, expected))


@router.delete("/overrides/{paper}", **STARTS_JOB)
def withdraw_override(
    paper: PathId,
    scope: ScopeDep,
    post: PostDep,
    if_current: Annotated[Id | None, Query(description=IF_CURRENT)] = None,
) -> Response:
    """Decide again without the paper's override."""
    withdrawal = OverrideWithdrawal(paper=paper)
    return post.start(
        withdrawal, lambda: stages.override(post.context, scope, withdrawal, if_current)
    )


@router.get("/overrides")
def list_overrides(scope: ScopeDep, screen: ScreenDep, paging: PagingDep) -> Page[StoredOverride]:
    query = screen.rows(queries.pairs(scope, schema.overrides))
    return paging.of_model(query, ["paper"], StoredOverride.model_construct)


def _add_route(table: DecisionTable) -> None:
    model: Any = table.model

    @router.get(
        f"/decisions/{{run}}/{table.path}",
        name=f"list_decided_{table.path}",
        description=table.description,
        response_model=Page[model],
    )
    def list_rows(
        run: PathId, scope: ScopeDep, screen: ScreenDep, paging: PagingDep, paper: Id | None = None
    ) -> Page[Any]:
        if paper and not table.is_by_paper:
            raise BadInputError("This list cannot be filtered by paper.")
        with paging.backend.database.read() as tx:
            rows = table.rows(runs.DECISIONS.find(tx, scope.conference, run).id, screen)
            rows = rows.filter_by(paper=paper) if paper else rows
            return paging.page(tx, rows, table.order, lambda row: model(**row._mapping))


for _table in decision_tables.ALL:
    _add_route(_table)


router.get("/agenda.csv", **transfers.SENDS_CSV)(meeting_files.download_agenda)
router.get("/platform-differences.csv", **transfers.SENDS_CSV)(
    meeting_files.download_platform_differences
)
router.get("/sheets.html", response_class=HTMLResponse)(meeting_files.get_sheets)
router.get("/closing-report.html", response_class=HTMLResponse)(meeting_files.get_closing_report)
