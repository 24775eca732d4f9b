"""Letters: drafting them, reading the drafts, and sending them."""

from fastapi import Response

from peerage.services.gateway.actions import letters
from peerage.services.gateway.http import letter_downloads, transfers
from peerage.services.gateway.http.access import ScopeDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import mailings
from peerage.services.gateway.rest.idempotency import STARTS_JOB, PostDep, Reply
from peerage.services.gateway.rest.paging import PagingDep
from peerage.services.gateway.rest.routers import CONFERENCE, api_router
from peerage.shared.api.letters import Letter, LettersRequest, LetterState, MailingStatus, Sending
from peerage.shared.api.resources import Page
from peerage.shared.records import outbox
from peerage.shared.runtime.service import BackendDep

router = api_router(f"{CONFERENCE}/mailings", "letters")


@router.post("", **STARTS_JOB)
def draft_letters(request: LettersRequest, scope: ScopeDep, post: PostDep) -> Response:
    """Draft a letter to everybody who has not been told yet. Nothing is sent."""
    return post.start(request, lambda: letters.draft(post.context, scope, request))


@router.get("/{run}/letters")
def list_letters(
    run: PathId, viewer: ViewerDep, paging: PagingDep, state: LetterState | None = None
) -> Page[Letter]:
    """Ordered by address. It is also the log of what was sent."""
    with paging.backend.database.read() as tx:
        query = outbox.of_mailing(mailings.find(tx, viewer, run).id)
        query = query.filter_by(state=state) if state else query
        return paging.page(tx, query, ["email", "id"], lambda row: Letter(**row._mapping))


@router.get("/{run}/status")
def get_mailing_status(run: PathId, viewer: ViewerDep, backend: BackendDep) -> MailingStatus:
    with backend.database.read() as tx:
        return mailings.status(tx, backend.config, mailings.find(tx, viewer, run))


@router.post("/{run}/send", response_model=MailingStatus)
def send_letters(
    run: PathId, scope: ScopeDep, post: PostDep, how: Sending | None = None
) -> Response:
    """Put the drafts in the outbox. One that has gone out of date is not sent."""
    given = how or Sending()
    return post.answer(given, lambda: Reply(letters.send(post.context, scope, run, given)))


@router.post("/{run}/stop", response_model=MailingStatus)
def stop_letters(run: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Make the letters that have not gone yet drafts again."""
    return post.answer(None, lambda: Reply(letters.stop(post.context, scope, run)))


@router.post("/{run}/letters/{letter}/test-copy", response_model=Letter)
def send_test_copy(run: PathId, letter: PathId, scope: ScopeDep, post: PostDep) -> Response:
    """Send a copy of one letter to the organizer who made this key."""
    return post.answer(
        None, lambda: Reply(letters.send_test_copy(post.context, scope, run, letter))
    )


router.get("/{run}/letters.csv", **transfers.SENDS_CSV)(letter_downloads.download_mail_merge)
router.get("/{run}/letters.zip", **transfers.SENDS_FILE)(letter_downloads.download_letters)
