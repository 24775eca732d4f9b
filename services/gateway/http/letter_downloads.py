"""A mailing's drafts as downloads, for REST and the console alike."""

from fastapi import Response

from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ViewerDep
from peerage.services.gateway.http.paths import PathId
from peerage.services.gateway.readers import mailings
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.letters import Letter
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.runtime import letter_files
from peerage.shared.runtime.service import Backend, BackendDep


def download_mail_merge(run: PathId, viewer: ViewerDep, backend: BackendDep) -> Response:
    """A row for each draft that is still up to date."""
    return transfers.attachment("letters.csv", letter_files.table(_drafts(backend, viewer, run)))


def download_letters(run: PathId, viewer: ViewerDep, backend: BackendDep) -> Response:
    """An .eml file for each draft that is still up to date."""
    files = letter_files.messages(_drafts(backend, viewer, run), backend.config.sender)
    return transfers.attachment("letters.zip", zip_chunks(files))


def _drafts(backend: Backend, viewer: Viewer, run: str) -> list[Letter]:
    with backend.database.read() as tx:
        rows = mailings.ready_drafts(tx, viewer, mailings.find(tx, viewer, run))
    return [Letter(**row._mapping) for row in rows]
