"""Which of a conference's routes are open to an organizer who is in conflict with a paper.

A route that reads is closed to such an organizer, unless it takes a `screen` or a `viewer` to
filter its reply with, or is listed here. A route that writes is checked by its action.
"""

import inspect

from fastapi import Request
from fastapi.routing import APIRoute

from peerage.shared.records.screens import Screen

ONLY_READS = {"x-only-reads": True}  # for a POST that changes nothing

# These routes reveal nothing of any paper's reviewers, scores, reviews or decision.
_HARMLESS = {"get_conference", "get_doubts", "suggest_topics", "show_ratings"}
_HARMLESS |= {"show_settings", "show_rules", "download_template"}
_HARMLESS |= {"download_invitees"}
# These routes concern only the paper in their path, which `admit` checks.
_OF_ONE_PAPER = {"explain_score", "rank_reviewers", "show_why", "suggest_candidates"}
# These routes read through `finding_views.visible`, which applies the screen of each conference.
_OF_FINDINGS = {"list_findings", "download_findings", "get_findings_page", "get_finding_picture"}
_LISTED = _HARMLESS | _OF_ONE_PAPER | _OF_FINDINGS


def admit(request: Request, screen: Screen) -> None:
    """Refuses a request that names a hidden paper, or whose reply could reveal a hidden paper."""
    screen.require_open(request.path_params.get("paper"), request.query_params.get("paper"))
    if screen and not _is_open(request.scope["route"], request.method):
        screen.require_nothing_hidden()


def writes(route: APIRoute, method: str) -> bool:
    return method != "GET" and route.openapi_extra != ONLY_READS


def _is_open(route: APIRoute, method: str) -> bool:
    takes_screen = not {"screen", "viewer"}.isdisjoint(inspect.signature(route.endpoint).parameters)
    return writes(route, method) or takes_screen or route.name in _LISTED
