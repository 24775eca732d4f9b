"""The forms for a conference's due dates, and for extensions."""

from contextlib import suppress
from datetime import datetime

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
from peerage.shared.domain import deadlines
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
    with page.read() as tx:
        usual = calendar.calendar_of(tx, scope).by_role.get("reviewer")
    message = f"{name} has an extension for {what}."
    if usual and _is_before(page.field("due"), usual):
        message = (
            f"That is no extension, as reviews are due on {deadlines.in_words(usual)} anyway. "
            f"{name} has the usual date for {what}."
        )
    return editing.save(page, scope, [edit], message)


def _is_before(typed: str, moment: datetime) -> bool:
    """Returns False for a text that is no date, which saving refuses with its own message."""
    with suppress(ValueError):
        return deadlines.parse(typed) <= moment
    return False
