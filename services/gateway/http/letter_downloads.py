"""A mailing's drafts as downloads, for REST and the console alike."""

from fastapi import Response

from peerage.services.gateway.actions import letters
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ContextDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import mailings
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.letters import Letter
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.runtime import letter_files


def download_mail_merge(run: PathId, viewer: ViewerDep, context: ContextDep) -> Response:
    """A row for each draft that is still up to date."""
    return transfers.attachment("letters.csv", letter_files.table(_drafts(context, viewer, run)))


def download_letters(run: PathId, viewer: ViewerDep, context: ContextDep) -> Response:
    """An .eml file for each draft that is still up to date."""
    files = letter_files.messages(_drafts(context, viewer, run), context.backend.config.sender)
    return transfers.attachment("letters.zip", zip_chunks(files))


def _drafts(context: ActionContext, viewer: Viewer, run: str) -> list[Letter]:
    """With a mail server, only the mail has a personal link."""
    with context.backend.database.read() as tx:
        rows = mailings.ready_drafts(tx, viewer, mailings.find(tx, viewer, run))
    if context.backend.config.smtp_url or not any(row.link for row in rows):
        return [Letter(**row._mapping) for row in rows]
    return letters.hand_out(context, viewer.scope, run)
