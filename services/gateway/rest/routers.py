"""What every route under /v1 has: a key, and problem documents."""

from fastapi import APIRouter, Depends

from peerage.services.gateway.http.access import GuardedRoute, bearer
from peerage.services.gateway.http.problems import PROBLEMS

CONFERENCE = "/v1/conferences/{conference}"


def api_router(prefix: str, tag: str) -> APIRouter:
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=GuardedRoute,
        dependencies=[Depends(bearer)],
        responses=PROBLEMS,
    )
