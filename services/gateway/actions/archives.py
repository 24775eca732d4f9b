"""Keeping an archive, as its owner or an organizer. Uploads to it are imports."""

import sqlalchemy as sa

from peerage.services.gateway.actions import jobs, memberships, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.resources import HarvestRequest, Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.records import screens, writer
from peerage.shared.runtime.jobs import specs
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx


def harvest(context: ActionContext, scope: Scope, request: HarvestRequest) -> Job:
    """Starts following these links, or else all reviewers' own."""
    with context.write() as tx:
        owners = [link.reviewer for link in request.links or ()]
        permissions.require_archives(tx, context.caller, scope, owners)
        return jobs.submit(context, tx, scope, specs.HARVEST.job(request))


def exclude(
    context: ActionContext, scope: Scope, reviewer: str, key: str, *, excluded: bool
) -> None:
    """Sets whether a publication is left out of every score."""
    with context.write() as tx:
        permissions.require_archives(tx, context.caller, scope, [reviewer])
        writer.exclude_publication(tx, scope, _person(tx, scope, reviewer), key, excluded=excluded)
        context.audit(tx, scope.conference)


def delete(context: ActionContext, scope: Scope, reviewer: str, key: str | None) -> None:
    """Deletes one publication, or without a key the whole archive."""
    with context.write() as tx:
        permissions.require_archives(tx, context.caller, scope, [reviewer])
        by_owner = reviewer in memberships.ids_in(tx, context.caller, scope)
        person = _person(tx, scope, reviewer)
        organizer = context.caller.person if context.caller.organizer else ""
        with screens.staying_screened(tx, scope, organizer, everywhere=True):
            deleted = writer.delete_publications(tx, scope, person, key, by_owner=by_owner)
        if key is not None and not deleted:
            raise NotFoundError(f"The archive has no publication {key!r}.")
        context.audit(tx, scope.conference)


def _person(tx: Tx, scope: Scope, reviewer: str) -> str:
    query = sa.select(schema.reviewers.c.person_id).filter_by(conference_id=scope.conference)
    if (person := tx.scalar(query.filter_by(id=reviewer))) is None:
        raise NotFoundError(f"No reviewer {reviewer!r} takes part in the conference.")
    return str(person)
