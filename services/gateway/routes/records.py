"""Papers, reviewers, archives and pairs, one at a time or in bulk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import sqlalchemy as sa
from fastapi import Body, Depends, Response
from pydantic import BaseModel, BeforeValidator

from peerage.services.gateway import downloads, saving
from peerage.services.gateway.access import (
    CONFERENCE,
    ScopeDep,
    api_router,
    require_whole_organisation,
)
from peerage.services.gateway.changes import ChangeDep
from peerage.services.gateway.paging import PagingDep
from peerage.services.gateway.paths import PathId
from peerage.services.gateway.posts import PostDep, Reply
from peerage.shared import schema
from peerage.shared.api.fields import Id
from peerage.shared.api.resources import (
    Exclusion,
    Page,
    Saved,
    StoredPaper,
    StoredPublication,
    StoredReviewer,
)
from peerage.shared.catalogue import versions, views
from peerage.shared.catalogue.kinds import (
    ARCHIVES,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    RecordKind,
)
from peerage.shared.catalogue.roll import roll_of
from peerage.shared.database import Query, Row, Tx
from peerage.shared.errors import NotFoundError
from peerage.shared.ids import natural_key
from peerage.shared.scope import Scope
from peerage.shared.service import BackendDep

router = api_router(CONFERENCE, "records")

Match = dict[str, str | None]


# Each of these reads, from a route's path or from its query, which records are meant.
def _by_id(id: PathId) -> Match:
    return {"id": id}


def _by_pair(paper: PathId, reviewer: PathId) -> Match:
    return {"paper": paper, "reviewer": reviewer}


def _by_publication(reviewer: PathId, key: PathId) -> Match:
    return {"reviewer": reviewer, "key": key}


def _of_pair(paper: Id | None = None, reviewer: Id | None = None) -> Match:
    return {"paper": paper, "reviewer": reviewer}


def _of_reviewer(reviewer: Id | None = None) -> Match:
    return {"reviewer": reviewer}


def _all() -> Match:
    return {}


@dataclass(frozen=True)
class _Resource:
    kind: RecordKind
    shown_as: type[BaseModel]
    query: Callable[[Scope], Query]
    keys: Sequence[str]
    one: Callable[..., Match]
    some: Callable[..., Match]

    def matching(self, scope: Scope, match: Match) -> Query:
        query = self.query(scope)
        return query.where(*(query.selected_columns[k] == v for k, v in match.items() if v))

    def find(self, tx: Tx, scope: Scope, match: Match) -> Row:
        if (row := tx.execute(self.matching(scope, match)).first()) is None:
            named = ", ".join(f"{key} {value!r}" for key, value in match.items())
            raise NotFoundError(f"There is nothing in {self.kind.name} with {named}.")
        return row

    def view(self, row: Row) -> BaseModel:
        return self.shown_as.model_construct(**row._mapping)


_RESOURCES = [
    _Resource(PAPERS, StoredPaper, views.papers, ["id"], _by_id, _all),
    _Resource(REVIEWERS, StoredReviewer, views.reviewers, ["id"], _by_id, _all),
    _Resource(
        ARCHIVES,
        StoredPublication,
        views.publications,
        ["reviewer", "key"],
        _by_publication,
        _of_reviewer,
    ),
    *(
        _Resource(
            kind,
            kind.model,
            partial(views.pairs, table=kind.table),
            ["paper", "reviewer"],
            _by_pair,
            _of_pair,
        )
        for kind in PAIR_KINDS
    ),
]


def _add_routes(resource: _Resource) -> None:
    kind, name = resource.kind, resource.kind.name
    path = "/" + name.replace("_", "-")
    item_path = path + "".join(f"/{{{key}}}" for key in resource.keys)
    # Types that are known only at run time, which is when FastAPI reads them.
    given: Any = kind.model
    shown: Any = resource.shown_as
    one_or_many = BeforeValidator(_as_list, json_schema_input_type=given | list[given])

    @router.post(path, name=f"save_{name}", response_model=Saved)
    def save(
        records: Annotated[list[given], one_or_many, Body()], scope: ScopeDep, post: PostDep
    ) -> Response:
        """Add or update one record, or an array of them: all, or none."""
        sent = [record.model_dump(exclude_unset=True) for record in records]
        if kind is ARCHIVES:
            require_whole_organisation(post.caller)
        return post.answer(
            sent, lambda tx: Reply(saving.save(tx, scope, kind, sent, may_change_archives=True))
        )

    @router.get(path, name=f"list_{name}", response_model=Page[shown])
    def list_records(
        match: Annotated[Match, Depends(resource.some)],
        scope: ScopeDep,
        backend: BackendDep,
        paging: PagingDep,
    ) -> Page[Any]:
        with backend.database.read() as tx:
            return paging.page(tx, resource.matching(scope, match), resource.keys, resource.view)

    @router.get(item_path, name=f"get_from_{name}", response_model=shown)
    def get_record(
        match: Annotated[Match, Depends(resource.one)], scope: ScopeDep, backend: BackendDep
    ) -> BaseModel:
        with backend.database.read() as tx:
            return resource.view(resource.find(tx, scope, match))

    @router.delete(item_path, name=f"delete_from_{name}", status_code=204)
    def delete_record(
        match: Annotated[Match, Depends(resource.one)], scope: ScopeDep, change: ChangeDep
    ) -> None:
        """Delete it, and every record that refers to it. Earlier runs keep what they had."""
        if kind is ARCHIVES:
            require_whole_organisation(change.caller)
        with change.write() as tx:
            versions.lock_records(tx, scope)
            row = resource.find(tx, scope, match)
            identity = {key.name: getattr(row, key.name) for key in kind.table.primary_key}
            tx.execute(sa.delete(kind.table).filter_by(**identity))
            versions.advance(tx, scope, name)

    @router.get(
        f"{path}.csv",
        name=f"download_{name}",
        response_class=Response,
        responses=downloads.RESPONSES,
    )
    def download(scope: ScopeDep, backend: BackendDep) -> Response:
        query = resource.query(scope)
        with backend.database.read() as tx:
            rows = sorted(
                tx.execute(query), key=lambda r: [natural_key(getattr(r, k)) for k in resource.keys]
            )
        return downloads.attachment(f"{name}.csv", downloads.rows_as_csv(rows, shown.model_fields))


def _as_list(value: object) -> object:
    return [value] if isinstance(value, dict) else value


for _resource in _RESOURCES:
    _add_routes(_resource)


@router.patch("/archives/{reviewer}/{key}", status_code=204)
def exclude_publication(
    reviewer: PathId, key: PathId, given: Exclusion, scope: ScopeDep, change: ChangeDep
) -> None:
    """An excluded publication counts in no conference, however often it is imported again."""
    require_whole_organisation(change.caller)
    with change.write() as tx:
        person = roll_of(tx, scope).member(reviewer).person_id
        saving.exclude_publication(tx, scope, person, key, excluded=given.excluded)


@router.delete("/signals/{name}", status_code=204)
def delete_signal(name: PathId, scope: ScopeDep, change: ChangeDep) -> None:
    """Delete uploaded scores. Without those named `text`, text scores are computed again."""
    with change.write() as tx:
        versions.lock_records(tx, scope)
        signal = schema.signals.delete().filter_by(conference_id=scope.conference, name=name)
        if not tx.execute(signal).rowcount:
            raise NotFoundError(f"There are no uploaded scores named {name!r}.")
        versions.advance(tx, scope, versions.SIGNALS)
