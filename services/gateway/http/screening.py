"""Which of a conference's routes are open to an organizer who is in conflict with some papers.

A route that reads is closed to them, unless it takes a `screen` or a `viewer` to apply, or is
listed here. One that writes is left to its action.
"""

import inspect

from fastapi import Request
from fastapi.routing import APIRoute

from peerage.shared.records.screens import Screen

ONLY_READS = {"x-only-reads": True}  # for a POST that changes nothing

# They tell nothing of any paper's reviewers, scores, reviews or decision.
_HARMLESS = {"get_conference", "get_doubts", "show_papers", "suggest_topics", "show_ratings"}
_HARMLESS |= {"show_settings", "show_rules", "download_template"}
# They tell only of the paper in their path.
_OF_ONE_PAPER = {"explain_score", "rank_reviewers", "show_why", "suggest_candidates"}


def admit(request: Request, screen: Screen) -> None:
    """Refuses a request that names a hidden paper, or whose reply could tell of one."""
    screen.require_open(request.path_params.get("paper"), request.query_params.get("paper"))
    if screen and not is_open(request.scope["route"]):
        screen.require_nothing_hidden()


def is_open(route: APIRoute) -> bool:
    writes = route.methods != {"GET"} and route.openapi_extra != ONLY_READS
    takes_screen = not {"screen", "viewer"}.isdisjoint(inspect.signature(route.endpoint).parameters)
    return writes or takes_screen or route.name in _HARMLESS | _OF_ONE_PAPER
