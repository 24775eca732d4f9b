"""The Letters page, and a mailing's own page: its drafts, its template, and what was sent."""

from typing import Any

from fastapi import Response

from peerage.services.gateway.actions import conferences, letters
from peerage.services.gateway.console.toolkit import editing
from peerage.services.gateway.console.toolkit.listing import ListingDep
from peerage.services.gateway.console.toolkit.page_context import PageContext, PageDep, url
from peerage.services.gateway.console.toolkit.routes import OrganizerRoute, router_for
from peerage.services.gateway.http import letter_downloads
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import mailings
from peerage.services.gateway.reporting import run_views
from peerage.services.gateway.reporting.field_text import fingerprint
from peerage.shared.api.letters import LettersRequest, Sending
from peerage.shared.api.resources import ConferenceChange
from peerage.shared.domain import letter_templates
from peerage.shared.domain.letter_templates import Template
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotCurrentError, counted
from peerage.shared.records import queries, reviews

router = router_for(OrganizerRoute, "/conferences/{conference}/letters")


@router.get("")
def show_mailings(scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    with page.read() as tx:
        listed, settings = list(mailings.visible(tx, viewer)), queries.settings(tx, scope, {})
    return page.render("letters", scope, mailings=listed, settings=settings)


@router.post("")
def draft_letters(scope: ScopeDep, page: PageDep) -> Response:
    return draft(page, scope, LettersRequest(**page.filled("kind", "only")))


def draft(page: PageContext, scope: Scope, request: LettersRequest) -> Response:
    """Starts drafting, and leads on to the drafts."""
    job = letters.draft(page.context, scope, request)
    return page.watch(job, url(scope, "letters", job.id))


@router.post("/settings")
def change_letter_settings(scope: ScopeDep, page: PageDep) -> Response:
    _configure(
        page, scope, editing.changed_fields(page, ["reply_to", "platform_url", "reminder_days"])
    )
    return page.done(page.back(url(scope, "letters")), "The settings for letters are saved.")


@router.get("/{run}")
def show_mailing(
    run: PathId,
    scope: ScopeDep,
    viewer: ViewerDep,
    page: PageDep,
    listing: ListingDep,
    letter: str = "",
    state: str = "",
) -> Response:
    with page.read() as tx:
        mailing = mailings.find(tx, viewer, run)
        kind, settings = mailing.summary.kind, queries.settings(tx, scope, {}).letters
        rows = [row for row in mailings.recipients(tx, mailing) if state in ("", row.state)]
        listing.load(rows, ["email", "name", "state"], ["email", "name"])
        shown = letter or next((row.id for row in listing.rows), "")
        status = mailings.status(tx, page.context.backend.config, mailing)
        try:
            ready = (
                len(mailings.ready_drafts(tx, viewer, mailing)) if "draft" in status.states else 0
            )
            refusal = ""
        except BadInputError as stale:
            ready, refusal = 0, str(stale)
        values = {
            "mailing": run_views.view(tx, viewer, mailing),
            "letter": mailings.letter(tx, mailing, shown) if shown else None,
            "test_copy": mailings.last_test_copy(tx, viewer, page.caller.email),
            "template": Template(kind, **dict(settings.templates.get(kind, {}))),
            "variables": letter_templates.variables(kind),
            "parts": reviews.part_names(tx, scope) if kind == "decision" else [],
            "marked": settings.review_fields,
        }
    return page.render(
        "mailing", scope, status=status, ready=ready, refusal=refusal, listing=listing, **values
    )


@router.post("/{run}/template")
def change_template(run: PathId, scope: ScopeDep, viewer: ViewerDep, page: PageDep) -> Response:
    """Saves the text for this kind of letter, and drafts the letters again with it."""
    with page.context.write() as tx:
        summary = mailings.find(tx, viewer, run).summary
        stored = queries.settings(tx, scope, {}).letters.templates
        before, default = (
            Template(summary.kind, **dict(stored.get(summary.kind, {}))),
            Template(summary.kind),
        )
        if fingerprint(before.subject + before.body) != page.field("was template"):
            raise NotCurrentError(
                "Somebody has changed this text since you opened the page. Nothing was changed: "
                "copy your text, and reload the page."
            )
        own = {
            part: page.field(part)
            for part in ("subject", "body")
            if not page.field("reset") and page.field(part) != getattr(default, part)
        }
        changes: dict[str, Any] = {"templates": {**stored, summary.kind: own}}
        if summary.kind == "decision" and "has parts" in page.form:
            changes["review_fields"] = page.fields("review_fields")
        _configure(page, scope, changes)
        job = letters.draft(
            page.context, scope, LettersRequest(kind=summary.kind, only=summary.only)
        )
    return page.watch(job, url(scope, "letters", job.id))


@router.post("/{run}/send")
def send_letters(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    how = Sending(letters=page.fields("letter"), **page.filled("by_hand"))
    states = letters.send(page.context, scope, run, how).states
    what = f"{counted(states.get('queued', 0) + states.get('sending', 0), 'letter')} in the outbox."
    what = "The letters are recorded as sent." if how.by_hand else what
    return page.done(url(scope, "letters", run), what)


@router.post("/{run}/stop")
def stop_letters(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    letters.stop(page.context, scope, run)
    return page.done(url(scope, "letters", run), "The letters that had not gone are drafts again.")


@router.post("/{run}/test-copy")
def send_test_copy(run: PathId, scope: ScopeDep, page: PageDep) -> Response:
    address = letters.send_test_copy(page.context, scope, run, page.field("letter")).email
    return page.done(page.back(url(scope, "letters", run)), f"A copy is on its way to {address}.")


router.get("/{run}/letters.csv")(letter_downloads.download_mail_merge)
router.get("/{run}/letters.zip")(letter_downloads.download_letters)


def _configure(page: PageContext, scope: Scope, values: dict[str, Any]) -> None:
    change = ConferenceChange.model_validate({"settings": {"letters": values}})
    conferences.change(page.context, scope, change)
