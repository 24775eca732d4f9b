"""Reading runs, their pairs and their files."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import notices
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ContextDep, ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import history
from peerage.services.gateway.reporting import run_views
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.assignments import AssignedPair
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Page
from peerage.shared.api.results import COLLECTIONS, Run
from peerage.shared.domain.fields import Id
from peerage.shared.results import runs
from peerage.shared.runtime.service import BackendDep
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row

router = api_router(CONFERENCE, "results")


@router.put("/acknowledgements/{notice}", status_code=204)
def acknowledge_notice(notice: PathId, scope: ScopeDep, context: ContextDep) -> None:
    """Keep one of a result's `notices`, by its `id`, out of `warnings` until it changes."""
    notices.acknowledge(context, scope, notice)


@router.delete("/acknowledgements/{notice}", status_code=204)
def withdraw_acknowledgement(notice: PathId, scope: ScopeDep, context: ContextDep) -> None:
    notices.acknowledge(context, scope, notice, undo=True)


def _add_pairs_route(kind: Kind) -> None:
    @router.get(f"/{COLLECTIONS[kind].path}/{{run}}/pairs", name=f"list_{kind}_pairs")
    def list_pairs(
        run: PathId,
        viewer: ViewerDep,
        backend: BackendDep,
        paging: PagingDep,
        paper: Id | None = None,
        reviewer: Id | None = None,
    ) -> Page[AssignedPair]:
        """Ordered by paper (for an elicitation, by reviewer), and then from the highest score."""
        match = {name: id for name, id in {"paper": paper, "reviewer": reviewer}.items() if id}
        with backend.database.read() as tx:
            row = runs.SPECS[kind].find(tx, viewer.scope.conference, run)
            rows = viewer.screen.rows(runs.rows(kind, row.id), "position").filter_by(**match)
            problems = viewer.problems(tx, row)

            def view(pair: Row) -> AssignedPair:
                problem = problems.get((pair.paper, pair.reviewer))
                return AssignedPair(**pair._mapping, problem=problem)

            return paging.page(tx, rows, ["position"], view)


def _add_routes(kind: Kind, path: str, model: Any) -> None:
    @router.get(f"/{path}", name=f"list_{kind}_runs", response_model=Page[model])
    def list_runs(viewer: ViewerDep, backend: BackendDep, paging: PagingDep) -> Page[Any]:
        """Oldest first."""
        with backend.database.read() as tx:
            query = history.select_visible(tx, viewer, schema.runs).filter_by(kind=kind)
            return paging.page(
                tx, query, ["id"], lambda row: run_views.view(tx, viewer, runs.of_row(row))
            )

    @router.get(f"/{path}/{{run}}", name=f"get_{kind}_run", response_model=model)
    def get_run(run: PathId, viewer: ViewerDep, backend: BackendDep) -> Run:
        with backend.database.read() as tx:
            return run_views.view(
                tx, viewer, runs.SPECS[kind].find(tx, viewer.scope.conference, run)
            )

    @router.get(
        f"/{path}/{{run}}/files/{{name}}", name=f"download_{kind}_file", **transfers.SENDS_FILE
    )
    def download(run: PathId, name: PathId, viewer: ViewerDep, backend: BackendDep) -> Response:
        """One of the run's `files`."""
        return transfers.run_file(backend, viewer, kind, run, name)


for _kind, _collection in COLLECTIONS.items():
    _add_routes(_kind, _collection.path, _collection.model)
_add_pairs_route(Kind.ASSIGNMENT)
_add_pairs_route(Kind.TRIAL)
_add_pairs_route(Kind.ELICITATION)
