"""Importing an upload that is in blob storage."""

import tempfile
from pathlib import Path

from peerage.services.gateway.actions import jobs, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import UnavailableError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.records import erasure, writer
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import (
    ArchiveImport,
    FolderImport,
    ImportRequest,
    OwnArchiveImport,
)


def start(context: ActionContext, scope: Scope, request: ImportRequest) -> Job:
    caller = context.caller
    with context.write() as tx:
        if isinstance(request, ArchiveImport | OwnArchiveImport):
            permissions.require_archives(tx, caller, scope, [request.reviewer])
        else:
            permissions.require_chair(tx, caller, scope)
        erasure.block_collection(tx, scope.organisation)
        if not context.blobs.exists(request.upload):
            raise UnavailableError("The upload is no longer stored; send it again.")
        request = request.model_copy(update={"limited": bool(caller.conference)})
        return jobs.submit(context, tx, scope, specs.IMPORT.job(request))


def confirm(context: ActionContext, scope: Scope, dry_run: str) -> Job:
    """Imports the upload of a dry run, with the same options."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        run = runs.find(tx, scope.conference, Kind.IMPORT, dry_run)
        request = specs.IMPORT.parse(job_views.find(tx, context.caller, run.id).request)
        return start(context, scope, request.model_copy(update={"dry_run": False}))


def load_sample(context: ActionContext) -> Job:
    """Creates a conference, and starts importing a synthetic one into it."""
    from peerage.shared import synthetic

    permissions.require_whole_organisation(context.caller)
    with tempfile.TemporaryDirectory() as scratch:
        folder = synthetic.showcase().write(Path(scratch), pdfs=False)
        files = (
            (path.relative_to(folder).as_posix(), [path.read_bytes()])
            for path in folder.rglob("*.*")
        )
        upload = context.blobs.put_chunks(zip_chunks(files))
    with context.write() as tx:
        organisation = context.caller.organisation
        conference = writer.create_conference(
            tx, organisation, "Synthetic conference", {}, context.caller.account
        )
        return start(context, Scope(organisation, conference), FolderImport(upload=upload))
