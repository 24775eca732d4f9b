"""The forms for a conference's due dates, and for extensions."""

from fastapi import Response

from peerage.services.gateway.actions import conferences
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http.access import ScopeDep
from peerage.shared.api.edits import Edit
from peerage.shared.api.notices import worded
from peerage.shared.api.resources import ConferenceChange
from peerage.shared.api.settings.calendar import DateSettings
from peerage.shared.records import calendar
from peerage.shared.records.kinds import EXTENSIONS, REVIEWERS

router = router_for(OrganizerRoute, "/conferences/{conference}")


@router.post("/dates")
def set_dates(scope: ScopeDep, page: PageDep) -> Response:
    changed = editing.changed_fields(page, DateSettings.model_fields)
    change = ConferenceChange.model_validate({"settings": {"dates": changed}})
    dates = conferences.change(page.context, scope, change).settings.dates
    warnings = worded(calendar.order_notices(dates)).warnings
    return page.done(page.back(url(scope, "progress")), "The dates are saved.", warnings)


@router.post("/extensions")
def extend(scope: ScopeDep, page: PageDep) -> Response:
    """Gives a later date to one seat, or with `all` to all of a person's seats."""
    paper, reviewer, due = page.field("paper"), page.field("reviewer"), {"due": page.field("due")}
    edit, what = editing.pair_edit(EXTENSIONS.name, paper, reviewer, due), f"paper {paper}"
    if page.field("all"):
        edit, what = Edit(kind=REVIEWERS.name, key={"id": reviewer}, values=due), "all their papers"
    name = editing.names(page, scope).person(reviewer)
    return editing.save(page, scope, [edit], f"{name} has an extension for {what}.")
