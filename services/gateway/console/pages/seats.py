"""One seat on a paper's panel: the candidates for it, swaps, and declines."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from fastapi import Response

from peerage.services.gateway.actions import members, permissions, revisions
from peerage.services.gateway.console.pages import assignment
from peerage.services.gateway.console.toolkit import choosing, editing
from peerage.services.gateway.console.toolkit.page_context import (
    PageContext,
    PageDep,
    UndoForm,
    url,
)
from peerage.services.gateway.console.toolkit.rendering import with_query
from peerage.services.gateway.console.toolkit.routes import MemberRoute, router_for
from peerage.services.gateway.http.access import Ask, AskDep, ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import memberships, results
from peerage.services.gateway.reporting import glossary, panels, screened
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.assignments import (
    CURRENT,
    PROBLEMS,
    Candidate,
    CandidatesQuery,
    Refill,
    Swap,
    SwapCheck,
    Swaps,
)
from peerage.shared.api.edits import Edit, Undo
from peerage.shared.api.records import Decline
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import (
    BadInputError,
    NotCurrentError,
    NotFoundError,
    UnavailableError,
    counted,
)
from peerage.shared.records.conflicts import of_papers
from peerage.shared.records.kinds import DECLINES, PAPERS
from peerage.shared.records.participants import participants_of
from peerage.shared.results import runs
from peerage.shared.results.flaws import Flaw
from peerage.shared.storage.database import Tx

router = router_for(MemberRoute, "/conferences/{conference}/papers/{paper}")

_SUSPECTED = "suspected_conflict"  # the one objection that an organizer may overrule
_OBJECTIONS = {
    "conflict": "is in conflict with this paper",
    _SUSPECTED: "may be in conflict with this paper",
    "declined": "has declined this paper",
    "seated": "is on this panel already",
    "track": "does not serve this paper's track",
    "apart": "is to be kept apart from somebody on this panel",
    "same_person": "may be the same person as somebody on this panel",
    "assigned": "cannot take the place of somebody who is pinned",
    "written": "cannot take the place of somebody who has written their review",
    "last_place": "is nearly full, so only an organizer without conflicts can give them a paper",
    "senior_area_chair": "is under a senior who cannot take this paper",
}


class Shortlist(NamedTuple):
    """The candidates for a seat, each with the objections to assigning them."""

    open_seats: int
    candidates: list[tuple[Candidate, list[str]]]
    estimated_seats: list[str]  # the panel's members whose text score is estimated
    error: str = ""  # why the person whose name was typed is not listed, or why nobody is


def ask_for_shortlist(
    page: PageContext, viewer: Viewer, ask: Ask, paper: str, replacing: str | None, typed: str
) -> Callable[[], Shortlist]:
    """Asks for a seat's best candidates, or only for the person whose name was typed.

    Returns the function that waits for them.
    """

    def the_best_instead(error: str) -> Shortlist:
        return ask_for_shortlist(page, viewer, ask, paper, replacing, "")()._replace(error=error)

    try:
        only = _named(page, viewer.scope, paper, typed) if typed else None
    except (BadInputError, NotFoundError) as unknown:
        return partial(the_best_instead, str(unknown))
    with page.read() as tx:
        own = None if page.caller.organizer else memberships.ids_in(tx, page.caller, viewer.scope)
    under = None if own is None else sorted(own)
    reply = ask.soon(
        CandidatesQuery(
            run=CURRENT,
            paper=paper,
            replacing=replacing,
            under=under,
            only=only,
            hidden=viewer.screen.hidden,
        )
    )

    def wait() -> Shortlist:
        try:
            found = reply.result()
        except UnavailableError as outage:  # The rest of the paper's page needs no worker.
            return Shortlist(0, [], [], str(outage))
        with page.read() as tx:
            found = screened.candidates(tx, viewer.scope, CURRENT, found, viewer.screen)
        # A suspected conflict would hint at the authors to an area chair.
        items = [each for each in found.items if own is None or _SUSPECTED not in each.breaks]
        if only and not items:
            name = editing.names(page, viewer.scope).person(only)
            return the_best_instead(f"{name} cannot take this seat.")
        listed = [(each, _objections(each)) for each in items]
        return Shortlist(found.open_seats, listed, found.estimated_seats)

    return wait


@router.get("/suggestions")
def suggest_candidates(
    paper: PathId, scope: ScopeDep, page: PageDep, q: str = ""
) -> list[dict[str, str]]:
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper)
        choices = _choices(tx, page, scope)
        if not page.caller.organizer:  # A conflict would hint at the authors to an area chair.
            return choosing.suggestions(choices, q)
        found = of_papers(tx, scope, [paper])
    return choosing.suggestions(choices, q, lambda name: found.certainty((paper, name)))


@router.post("/swaps")
def swap(paper: PathId, scope: ScopeDep, viewer: ViewerDep, page: PageDep, ask: AskDep) -> Response:
    change = Swap(paper=paper, **page.filled("remove", "add"))
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, change.remove, change.add)
        current, names = _run_with_panel_as_seen(tx, page, scope, paper), Names.of(tx, scope)
        faults = _faults_of(tx, viewer, paper) if not page.caller.organizer else []
    request = Swaps(swaps=[change], if_current=current, **page.filled("raise_need"))
    if change.add:
        _refuse_with_reasons(ask, request, names, viewer.screen.hidden)
    job = revisions.swap(page.context, scope, request)
    leaving, joining = (names.person(name) if name else "" for name in (change.remove, change.add))
    if leaving and joining:
        what = f"{joining} replaces {leaving} on paper {paper}"
    else:
        what = f"{joining} joins paper {paper}" if joining else f"{leaving} leaves paper {paper}"
    undo = (
        _undo_of_swap(scope, request, job.id, names)
        if page.caller.organizer
        else _swap_back(scope, change, job.id, faults)
    )
    then = page.telling(url(scope, "papers", paper) + "#panel", f"{what}.", undo=undo)
    return page.watch(job, then, what)


@router.post("/declines")
def decline(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    """Records a decline. An organizer's also refills the seat; an area chair picks a successor."""
    declined = Decline(paper=paper, reviewer=page.field("reviewer"))
    with page.read() as tx:
        permissions.require_paper(tx, page.caller, scope, paper, declined.reviewer)
        current = _run_with_panel_as_seen(tx, page, scope, paper)
        what = f"{Names.of(tx, scope).person(declined.reviewer)} has declined paper {paper}"
    if not page.caller.organizer:
        members.set_decline(page.context, scope, declined, declined=True)
        undo = UndoForm(url(scope, "papers", paper, "declines", "undo"), page.filled("reviewer"))
        to = with_query(url(scope, "papers", paper) + "#candidates", replacing=declined.reviewer)
        return page.done(to, f"{what}. Choose who takes the seat.", undo=undo)
    edit = editing.pair_edit(DECLINES.name, paper, declined.reviewer, {})
    return assignment.edit_and_refill(page, scope, [edit], Refill(if_current=current), what)


@router.post("/declines/undo")
def undo_decline(paper: PathId, scope: ScopeDep, page: PageDep) -> Response:
    declined = Decline(paper=paper, reviewer=page.field("reviewer"))
    members.set_decline(page.context, scope, declined, declined=False)
    return page.done(url(scope, "papers", paper) + "#panel", "The decline is taken back.")


def _choices(tx: Tx, page: PageContext, scope: Scope) -> list[choosing.Choice]:
    """Returns whom the caller may search for. A member gets reviewers and their own area chairs."""
    committee = participants_of(tx, scope).committee.values()
    if page.caller.organizer:
        return choosing.people(committee)
    own_chairs = memberships.own_area_chairs(tx, scope, page.caller)
    eligible = [each for each in committee if each.role == "reviewer" or each.id in own_chairs]
    return choosing.people(eligible, with_addresses=False)


def _named(page: PageContext, scope: Scope, paper: str, typed: str) -> str:
    with page.read() as tx:
        name = choosing.chosen(_choices(tx, page, scope), typed, "committee member")
        permissions.require_paper(tx, page.caller, scope, paper, name)
    return name


def _objections(candidate: Candidate) -> list[str]:
    """Returns the rules that a candidate would break, as phrases to follow their name."""

    def objection(rule: str) -> str:
        if rule != "max_load":
            return _OBJECTIONS.get(rule) or f"would break the rule “{glossary.setting(rule)}”"
        if not candidate.max_load:
            return "takes no papers"
        return f"has {counted(candidate.load, 'paper')}, and their limit is {candidate.max_load}"

    return [objection(rule) for rule in candidate.breaks]


def _refuse_with_reasons(ask: Ask, request: Swaps, names: Names, hidden: frozenset[str]) -> None:
    """Refuses a swap that breaks a rule, naming the person and the rule. The job checks again."""
    [change] = request.swaps
    question = CandidatesQuery(
        run=CURRENT, paper=change.paper, replacing=change.remove, only=change.add, hidden=hidden
    )
    check = SwapCheck(**dict(request), hidden=hidden)
    for candidate in ask(question).items:
        if set(candidate.breaks) - {_SUSPECTED} and not ask(check).allowed:
            breaks = [rule for rule in candidate.breaks if rule != _SUSPECTED]
            reasons = " and ".join(_objections(candidate.model_copy(update={"breaks": breaks})))
            raise BadInputError(
                f"{names.person(candidate.reviewer)} {reasons}. Nothing was changed."
            )


def _run_with_panel_as_seen(tx: Tx, page: PageContext, scope: Scope, paper: str) -> str | None:
    """Returns the current run's id, but raises if the panel changed since the form was shown."""
    current = results.current_assignment(tx, scope)
    if not (current and page.field("if_current")):
        return None
    seen = runs.ASSIGNMENT.find(tx, scope.conference, page.field("if_current"))
    if results.panel(tx, seen.id, paper) != results.panel(tx, current, paper):
        raise NotCurrentError(
            "Somebody has changed this panel since you opened the page. Nothing was changed: "
            "reload the page to see it as it is now."
        )
    return current


def _faults_of(tx: Tx, viewer: Viewer, paper: str) -> list[Flaw]:
    current = runs.ASSIGNMENT.find(tx, viewer.scope.conference, CURRENT)
    return [flaw for flaw in panels.flaws(tx, viewer, current) if flaw.paper == paper]


def _swap_back(scope: Scope, change: Swap, job: str, faults: list[Flaw]) -> UndoForm | None:
    """Returns an area chair's Undo form, which is another swap and so has to keep the rules.

    Somebody who had lost the seat, as by a decline, cannot return: Undo then opens the seat again.
    """
    had_lost_it = any(f.kind in PROBLEMS and f.reviewer == change.remove for f in faults)
    returning = None if had_lost_it else change.remove
    if not (change.add or returning) or (returning and any(f.kind == "rule" for f in faults)):
        return None
    fields = {"remove": change.add or "", "add": returning or "", "if_current": job}
    return UndoForm(url(scope, "papers", change.paper, "swaps"), fields)


def _undo_of_swap(scope: Scope, request: Swaps, job: str, names: Names) -> UndoForm:
    """Returns an organizer's Undo form, which restores the earlier run."""
    [change] = request.swaps
    undo = Undo(made=job, earlier=request.if_current)
    if request.raise_need:
        need = {"reviewers_needed": names.papers[change.paper].reviewers_needed}
        undo.edits.append(Edit(kind=PAPERS.name, key={"id": change.paper}, values=need))
    return editing.undo_form(scope, undo)
