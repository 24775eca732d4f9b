"""Importing an upload that is already in blob storage."""

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import job_views
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotCurrentError, NotFoundError, UnavailableError
from peerage.shared.records import erasure
from peerage.shared.records.screens import screen_of
from peerage.shared.results import freshness, runs
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ArchiveImport, ImportRequest, OwnArchiveImport


def start(context: ActionContext, scope: Scope, request: ImportRequest) -> Job:
    """Starts an import. A member may import only into their own archive."""
    is_to_archive = isinstance(request, ArchiveImport | OwnArchiveImport)
    with context.write() if is_to_archive else context.write_as_organizer(scope) as tx:
        if isinstance(request, ArchiveImport | OwnArchiveImport):
            permissions.require_archives(tx, context.caller, scope, [request.reviewer])
        erasure.block_collection(tx, scope.organisation)
        if not context.blobs.exists(request.upload):
            raise UnavailableError("The uploaded files are no longer stored. Upload them again.")
        request = request.model_copy(update={"limited": bool(context.caller.conference)})
        return context.submit(tx, scope, specs.IMPORT.job(request))


def repeat(context: ActionContext, scope: Scope, earlier: str, **options: object) -> Job:
    """Imports an earlier job's upload again, with some of its options replaced."""
    with context.write_as_organizer(scope) as tx:
        row = job_views.find(tx, context.caller, earlier)
        if (row.conference_id, row.kind) != (scope.conference, Kind.IMPORT):
            raise NotFoundError(f"The conference has no import {earlier!r}.")
        screen = screen_of(tx, scope, context.caller.person)
        if row.requested_by not in screen.callers:  # Its faults would quote another person's files.
            screen.require_nothing_hidden()
        request = specs.IMPORT.parse(row.request)
        return start(context, scope, request.model_validate(dict(request) | options))


def confirm(
    context: ActionContext, scope: Scope, dry_run: str, *, unless_stale: bool = False
) -> Job:
    """Imports the upload of a dry run, with the same options."""
    with context.write_as_organizer(scope) as tx:
        run = runs.IMPORT.find(tx, scope.conference, dry_run)
        if unless_stale and freshness.flaws(tx, scope, context.blobs, run.id):
            raise NotCurrentError(
                "The conference has changed since these files were checked, so they may now "
                "change other records. Nothing was imported: check the files again."
            )
        return repeat(context, scope, run.id, dry_run=False)
