"""Drafting letters, and sending, stopping or trying out a mailing."""

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.readers import mailings
from peerage.services.gateway.reporting import letter_links
from peerage.shared.api.letters import Letter, LettersRequest, MailingStatus, Sending
from peerage.shared.api.resources import Job
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records import outbox
from peerage.shared.results import letters
from peerage.shared.runtime.jobs import specs


def draft(context: ActionContext, scope: Scope, request: LettersRequest) -> Job:
    with context.write_as_organizer(scope) as tx:
        return context.submit(tx, scope, specs.LETTERS.job(request))


def send(context: ActionContext, scope: Scope, run: str, how: Sending) -> MailingStatus:
    """Puts a mailing's drafts in the outbox. Doing so again sends nothing twice."""
    with context.write_as_organizer(scope) as tx:
        if not how.by_hand:
            _require_mail_server(context)
        mailing = mailings.find(tx, context.viewer(tx, scope), run)
        for name in how.letters:
            mailings.letter(tx, mailing, name)
        letters.require_fresh(letters.occasion_of(tx, scope, context.blobs, mailing.id))
        bases = letters.bases_today(tx, scope, context.blobs, mailing.id) or {}
        outbox.release(tx, scope, mailing.id, bases, set(how.letters), by_hand=how.by_hand)
        context.audit(tx, scope.conference)
        return mailings.status(tx, context.backend.config, mailing)


def stop(context: ActionContext, scope: Scope, run: str) -> MailingStatus:
    """Takes the letters that have not gone yet out of the outbox. They are drafts again."""
    with context.write_as_organizer(scope) as tx:
        mailing = mailings.find(tx, context.viewer(tx, scope), run)
        outbox.stop(tx, mailing.id)
        context.audit(tx, scope.conference)
        return mailings.status(tx, context.backend.config, mailing)


def send_test_copy(context: ActionContext, scope: Scope, run: str, letter: str) -> Letter:
    """Sends the caller a copy of a letter, without its personal link."""
    with context.write_as_organizer(scope) as tx:
        _require_mail_server(context)
        if not (address := context.caller.person):
            raise BadInputError("This key is the operator's, and has no address for a test copy.")
        row = mailings.letter(tx, mailings.find(tx, context.viewer(tx, scope), run), letter)
        copy = row._asdict() | {"id": new_id("ltr"), "email": address, "name": "", "link": ""}
        copy |= {"subject": f"[Test of the letter to {row.email}] {row.subject}"}
        outbox.add(tx, scope.organisation, scope.conference, None, [copy], "queued")
        context.audit(tx, scope.conference)
        return Letter(**copy | {"state": "queued", "outcome": ""})


def hand_out(context: ActionContext, scope: Scope, run: str) -> list[Letter]:
    """Returns the drafts that may still go, each with a new link, for a chair to send by hand."""
    with context.write_as_organizer(scope) as tx:
        # A link adds a member and writes to their archive, which all conferences share.
        permissions.require_whole_organisation(context.caller)
        viewer = context.viewer(tx, scope)
        rows = mailings.ready_drafts(tx, viewer, mailings.find(tx, viewer, run))
        context.audit(tx, scope.conference)
        return list(filter(None, (letter_links.with_link(tx, row) for row in rows)))


def _require_mail_server(context: ActionContext) -> None:
    if not context.backend.config.smtp_url:
        raise BadInputError(
            "No mail server is set, so nothing was sent. Download the letters for a mail merge, or "
            "ask the operator to set PEERAGE_SMTP_URL."
        )
