"""The search box that finds any paper or person of a conference."""

import re
from typing import Annotated

from fastapi import Query, Response

from peerage.services.gateway.console.toolkit import choosing, editing
from peerage.services.gateway.console.toolkit.choosing import Choice
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.rendering import redirect
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.shared.domain.scope import Scope
from peerage.shared.records.screens import Screen

router = router_for(OrganizerRoute, "/conferences/{conference}/search")

Typed = Annotated[str, Query(max_length=1000)]

_BEFORE_A_NUMBER = re.compile(r"(?i)^(paper\s*#?|#)(?=\S*\d\S*$)")


@router.get("")
def search(scope: ScopeDep, screen: ScreenDep, page: PageDep, q: Typed = "") -> Response:
    """Lists what has the typed words, or goes straight to the one thing that they name."""
    q = _BEFORE_A_NUMBER.sub("", q.strip())
    found = {
        kind: choosing.containing(choices, q) if q else []
        for kind, choices in _everything(scope, screen, page).items()
    }
    matches = [(kind, choice) for kind, own in found.items() for choice in own]
    named = [(kind, c) for kind, c in matches if q in (c.id, c.label)] or matches
    if len(named) == 1:
        return redirect(url(scope, named[0][0], named[0][1].id))
    return page.render("search", scope, found=found)


@router.get("/suggestions")
def suggest_anything(
    scope: ScopeDep, screen: ScreenDep, page: PageDep, q: Typed = ""
) -> list[dict[str, str]]:
    everything = _everything(scope, screen, page)
    return choosing.suggestions([*everything["reviewers"], *everything["papers"]], q)


def _everything(scope: Scope, screen: Screen, page: PageContext) -> dict[str, list[Choice]]:
    """Returns the papers and the members, by their pages' path. A paper has its authors too."""
    names = editing.names(page, scope)
    papers = [
        Choice(paper.id, paper.title, ", ".join(paper.author_names), " ".join(paper.authors))
        for paper in (*names.papers.values(), *names.withdrawn.values())
        if paper.id not in screen.hidden
    ]
    return {"papers": papers, "reviewers": choosing.people(names.committee.values())}
