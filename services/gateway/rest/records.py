"""Papers, reviewers, archives and pairs, one at a time or in bulk."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Body, Depends, Response
from pydantic import BaseModel, BeforeValidator

from peerage.services.gateway.actions import archives, edits
from peerage.services.gateway.actions import records as record_actions
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ContextDep, ScopeDep, ScreenDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import stored
from peerage.services.gateway.reporting import files
from peerage.services.gateway.rest.idempotency import PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.base import IN_PARTS
from peerage.shared.api.edits import Edits, SavedEdits, Undo
from peerage.shared.api.resources import (
    Exclusion,
    Page,
    Saved,
    StoredPaper,
    StoredPublication,
    StoredReviewer,
)
from peerage.shared.domain.fields import Id
from peerage.shared.domain.ids import natural_key
from peerage.shared.records.kinds import (
    APART,
    ARCHIVES,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    RecordKind,
    given_values,
)
from peerage.shared.runtime.service import BackendDep

router = api_router(CONFERENCE, "records")

Key = dict[str, str]
Filter = dict[str, str | None]


# Dependencies that read a record's key from the path, or a list's filters from the query string.
def _by_id(id: PathId) -> Key:
    return {"id": id}


def _by_pair(paper: PathId, reviewer: PathId) -> Key:
    return {"paper": paper, "reviewer": reviewer}


def _by_couple(first: PathId, second: PathId) -> Key:
    return {"first": min(first, second), "second": max(first, second)}


def _by_publication(reviewer: PathId, key: PathId) -> Key:
    return {"reviewer": reviewer, "key": key}


def _of_pair(paper: Id | None = None, reviewer: Id | None = None) -> Filter:
    return {"paper": paper, "reviewer": reviewer}


def _of_reviewer(reviewer: Id | None = None) -> Filter:
    return {"reviewer": reviewer}


def _all() -> Filter:
    return {}


@dataclass(frozen=True)
class _Resource:
    """One kind of record, as its routes address and show it."""

    kind: RecordKind
    shown_as: type[BaseModel]
    keys: Sequence[str]
    read_key: Callable[..., Key]
    read_filter: Callable[..., Filter]


_RESOURCES = [
    _Resource(PAPERS, StoredPaper, ["id"], _by_id, _all),
    _Resource(REVIEWERS, StoredReviewer, ["id"], _by_id, _all),
    _Resource(ARCHIVES, StoredPublication, ["reviewer", "key"], _by_publication, _of_reviewer),
    *(_Resource(k, k.model, ["paper", "reviewer"], _by_pair, _of_pair) for k in PAIR_KINDS),
    _Resource(APART, APART.model, ["first", "second"], _by_couple, _all),
]


def _add_routes(resource: _Resource) -> None:
    kind, name = resource.kind, resource.kind.name
    path = "/" + name.replace("_", "-")
    item_path = path + "".join(f"/{{{key}}}" for key in resource.keys)
    # Typed as Any because these models are known only at run time, when FastAPI reads them.
    given: Any = kind.model
    shown: Any = resource.shown_as
    one_or_many = BeforeValidator(_as_list, json_schema_input_type=given | list[given])

    @router.post(path, name=f"save_{name}", response_model=Saved)
    def save(
        records: Annotated[list[given], IN_PARTS, one_or_many, Body()],
        scope: ScopeDep,
        post: PostDep,
    ) -> Response:
        """Add one record or an array, or change the given fields. All are saved, or none."""
        sent = [given_values(record) for record in records]
        return post.answer(
            sent, lambda: Reply(record_actions.save(post.context, scope, kind, records))
        )

    @router.get(path, name=f"list_{name}", response_model=Page[shown])
    def list_records(
        match: Annotated[Filter, Depends(resource.read_filter)],
        scope: ScopeDep,
        screen: ScreenDep,
        paging: PagingDep,
    ) -> Page[Any]:
        query = stored.visible(screen, scope, kind, **match)
        return paging.of_model(query, resource.keys, resource.shown_as.model_construct)

    @router.get(item_path, name=f"get_from_{name}", response_model=shown)
    def get_record(
        key: Annotated[Key, Depends(resource.read_key)],
        scope: ScopeDep,
        screen: ScreenDep,
        backend: BackendDep,
    ) -> BaseModel:
        screen.require_open(key.get("paper"))
        with backend.database.read() as tx:
            row = tx.execute(stored.visible(screen, scope, kind, **key)).first()
        if row is None:
            raise record_actions.not_found(kind, key)
        return resource.shown_as.model_construct(**row._mapping)

    def delete_listed(
        key: Annotated[Key, Depends(resource.read_key)],
        scope: ScopeDep,
        context: ContextDep,
        erase: bool = False,
    ) -> None:
        """Delete the record, and every record that refers to it. Earlier runs are unchanged.

        A paper that has a review is withdrawn instead, and a member who has written a review drops
        out. With `erase` they are deleted all the same, with their reviews.
        """
        record_actions.delete(context, scope, kind, key, erase=erase)

    def delete_record(
        key: Annotated[Key, Depends(resource.read_key)], scope: ScopeDep, context: ContextDep
    ) -> None:
        """Delete the record. Earlier runs are unchanged."""
        if kind is ARCHIVES:
            archives.delete(context, scope, key["reviewer"], key["key"])
        else:
            record_actions.delete(context, scope, kind, key)

    deletion = router.delete(item_path, name=f"delete_from_{name}", status_code=204)
    deletion(delete_listed if kind in (PAPERS, REVIEWERS) else delete_record)

    @router.get(f"{path}.csv", name=f"download_{name}", **transfers.SENDS_CSV)
    def download(scope: ScopeDep, screen: ScreenDep, backend: BackendDep) -> Response:
        query = stored.visible(screen, scope, kind)
        with backend.database.read() as tx:
            rows = sorted(
                tx.execute(query), key=lambda r: [natural_key(getattr(r, k)) for k in resource.keys]
            )
        as_csv = files.reviews_as_csv if kind is REVIEWS else files.rows_as_csv
        columns = [field for field in shown.model_fields if field in query.selected_columns]
        return transfers.attachment(f"{name}.csv", as_csv(rows, columns))


def _as_list(value: object) -> object:
    return [value] if isinstance(value, dict) else value


for _resource in _RESOURCES:
    _add_routes(_resource)


@router.patch("/archives/{reviewer}/{key}", status_code=204)
def exclude_publication(
    reviewer: PathId, key: PathId, given: Exclusion, scope: ScopeDep, context: ContextDep
) -> None:
    """An excluded publication counts in no conference, however often it is imported again."""
    archives.exclude(context, scope, reviewer, key, excluded=given.excluded)


@router.delete("/archives/{reviewer}", status_code=204)
def erase_archive(reviewer: PathId, scope: ScopeDep, context: ContextDep) -> None:
    """Delete all of a member's publications, in every conference."""
    archives.delete(context, scope, reviewer, None)


@router.post("/edits", response_model=SavedEdits)
def edit_records(given: Edits, scope: ScopeDep, post: PostDep) -> Response:
    """Change papers, members and pairs together, and get the `undo` that takes the change back."""

    return post.answer(given, lambda: Reply(edits.apply(post.context, scope, given.edits)))


@router.post("/undo", response_model=Undo)
def undo(change: Undo, scope: ScopeDep, post: PostDep) -> Response:
    """Take a change back, and get what would redo it. It is a 409 after a conflicting change."""
    return post.answer(change, lambda: Reply(edits.undo(post.context, scope, change)))


@router.delete("/signals/{name}", status_code=204)
def delete_signal(name: PathId, scope: ScopeDep, context: ContextDep) -> None:
    """Delete uploaded scores. If they are named `text`, peerage computes text scores again."""
    record_actions.delete_signal(context, scope, name)
