"""A mailing's drafts as downloads, for REST and the console alike."""

from fastapi import Response

from peerage.services.gateway.actions import letters
from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ContextDep, ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.runtime import letter_files


def download_mail_merge(run: PathId, viewer: ViewerDep, context: ContextDep) -> Response:
    """A row for each draft that is still up to date."""
    return transfers.attachment(
        "letters.csv", letter_files.table(letters.hand_out(context, viewer.scope, run))
    )


def download_letters(run: PathId, viewer: ViewerDep, context: ContextDep) -> Response:
    """An .eml file for each draft that is still up to date."""
    files = letter_files.messages(
        letters.hand_out(context, viewer.scope, run), context.backend.config.sender
    )
    return transfers.attachment("letters.zip", zip_chunks(files))
