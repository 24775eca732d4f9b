"""Importing an upload that is in blob storage."""

import tempfile
from pathlib import Path

from peerage.services.gateway.actions import jobs, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotCurrentError, NotFoundError, UnavailableError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.records import erasure, writer
from peerage.shared.results import freshness, runs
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


def repeat(context: ActionContext, scope: Scope, earlier: str, **options: object) -> Job:
    """Imports the upload of an earlier job, with these options in place of its own."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        row = job_views.find(tx, context.caller, earlier)
        if (row.conference_id, row.kind) != (scope.conference, Kind.IMPORT):
            raise NotFoundError(f"The conference has no import {earlier!r}.")
        request = specs.IMPORT.parse(row.request)
        return start(context, scope, request.model_validate(dict(request) | options))


def confirm(
    context: ActionContext, scope: Scope, dry_run: str, *, unless_stale: bool = False
) -> Job:
    """Imports the upload of a dry run, with the same options."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        run = runs.find(tx, scope.conference, Kind.IMPORT, dry_run)
        if unless_stale and freshness.findings(tx, scope, context.blobs, run.id):
            raise NotCurrentError(
                "The conference has changed since these files were checked, so they may now "
                "change other things. Nothing was imported: reload the page, and check them again."
            )
        return repeat(context, scope, run.id, dry_run=False)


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
