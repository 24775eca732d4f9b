"""The Findings page: one queue, with the evidence for one finding at a time."""

from collections import Counter
from typing import Any, Literal

from fastapi import Response

from peerage.services.gateway.actions import findings, stages
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.page_context import PageDep, url
from peerage.services.gateway.console.toolkit.rendering import own_path, redirect, with_query
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import evidence
from peerage.services.gateway.http.access import ScopeDep, ScreenDep
from peerage.services.gateway.readers import organisation
from peerage.services.gateway.reporting import finding_views
from peerage.shared.api.edits import Settled
from peerage.shared.api.findings import Settle
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.errors import counted
from peerage.shared.records import check_passes, queries
from peerage.shared.records.acknowledgements import worded_for

router = router_for(OrganizerRoute, "/conferences/{conference}")

_LISTED_BEFORE, _LISTED_AFTER = 3, 12  # around the finding that is shown
_TYPED = "max_pages", "max_submissions_per_author", "template_paper"  # Blank means none.
_LISTS = "required_sections", "exempt_sections"
_TICKED = "anonymous", "other_conferences"


@router.get("/findings")
def show_findings(
    scope: ScopeDep,
    screen: ScreenDep,
    page: PageDep,
    show: Literal["open", "settled"] = "open",
    check: str = "",
    strength: str = "",
    finding: str = "",
) -> Response:
    with page.read() as tx:
        every = finding_views.queue(tx, page.caller, scope)
        if asked := next((row for row in every if row.id == finding), None):
            show = "open" if asked.state == "open" else "settled"
        on_show = [row for row in every if (row.state == "open") == (show == "open")]
        queue = [r for r in on_show if check in ("", r.check) and strength in ("", r.strength)]
        at = queue.index(asked) if asked in queue else 0
        shown = finding_views.find(tx, page.caller, scope, queue[at].id) if queue else None
        told = [n for n in check_passes.notices(tx, scope) if not n.may_concern(screen.hidden)]
        values = {
            "told": worded_for(tx, scope, told).notices,
            "state": check_passes.state(tx, scope),
            "was_checked": bool(check_passes.latest(tx, scope)),
            "settings": queries.settings(tx, scope, {}).checks,
            "elsewhere": shown
            and shown.other_conference
            and organisation.conference_heading(tx, shown.other_conference),
        }
    return page.render(
        "findings",
        scope,
        filters={"show": show, "check": check, "strength": strength},
        kinds=Counter((row.check, row.strength) for row in on_show),
        others=len(every) - len(on_show),
        queue=queue,
        at=at,
        nearby=queue[max(at - _LISTED_BEFORE, 0) : at + _LISTED_AFTER],
        finding=shown,
        **values,
    )


@router.post("/findings")
def settle_findings(scope: ScopeDep, page: PageDep) -> Response:
    """Settles the findings that the page showed, and not any that have come since."""
    request = Settle(findings=page.field("findings").split(), **page.filled("state", "note"))
    settled = findings.settle(page.context, scope, request)
    here = page.back(url(scope, "findings"))
    undo = editing.undo_form(scope, settled.undo)
    undo.fields["back"] = with_query(here, finding=request.findings[0])
    what, following = _outcome(request, settled), own_path(page.field("following"), here)
    then = page.telling(following, what, settled.warnings, undo if settled.count else None)
    return page.watch(settled.refill, then, what) if settled.refill else redirect(then)


@router.post("/checks")
def check(scope: ScopeDep, page: PageDep) -> Response:
    """Checks now, with the settings that the sender has changed."""
    changed: dict[str, Any] = editing.changed_fields(page, [*_TYPED, *_LISTS])
    changed |= {name: changed[name] or None for name in _TYPED if name in changed}
    for name in (name for name in _TICKED if f"ticked {name}" in page.form):
        if (is_ticked := name in page.form) != (page.field(f"ticked {name}") == "true"):
            changed[name] = is_ticked
    job = stages.check(page.context, scope, CheckSettings(**changed))
    return page.watch(job, url(scope, "findings"))


router.get("/findings.csv")(evidence.download_findings)
router.get("/findings.html")(evidence.get_findings_page)
router.get("/findings/{finding}/picture.png")(evidence.get_finding_picture)


def _outcome(request: Settle, settled: Settled) -> str:
    """Says what a form has done."""
    keys = [edit.key for edit in settled.undo.edits]
    if not settled.count:
        return "Nothing needed changing."
    if request.state == "desk_rejected":
        papers = f"Paper {keys[0]['id']} is" if len(keys) == 1 else f"{len(keys):,} papers are"
        return f"{papers} desk-rejected."
    if request.state == "set_aside":
        how = "A refill looks for another reviewer." if settled.refill else ""
        how = how or "No seat is refilled, as the assignment here has none for it."
        return f"{counted(len(keys), 'review')} set aside. {how}"
    how = "open again" if request.state == "open" else "dismissed"
    return f"{counted(settled.count, 'finding')} {how}."
