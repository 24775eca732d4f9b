"""Changing a member's archive of publications, as its owner or as an organizer."""

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.readers import memberships
from peerage.shared.api.resources import HarvestRequest, Job
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import NotFoundError
from peerage.shared.records import screens, writer
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.jobs import specs


def harvest(context: ActionContext, scope: Scope, request: HarvestRequest) -> Job:
    """Starts fetching publications from the given links, or else from all members' own links."""
    with context.write() as tx:
        owners = [link.reviewer for link in request.links or ()]
        permissions.require_archives(tx, context.caller, scope, owners)
        return context.submit(tx, scope, specs.HARVEST.job(request))


def exclude(
    context: ActionContext, scope: Scope, reviewer: str, key: str, *, excluded: bool
) -> None:
    """Sets whether a publication is left out of every score."""
    with context.write() as tx:
        permissions.require_archives(tx, context.caller, scope, [reviewer])
        person = participants_of(tx, scope).member(reviewer).person_id
        writer.exclude_publication(tx, scope, person, key, excluded=excluded)
        context.audit(tx, scope.conference)


def delete(context: ActionContext, scope: Scope, reviewer: str, key: str | None) -> None:
    """Deletes one publication, or without a key the whole archive."""
    with context.write() as tx:
        permissions.require_archives(tx, context.caller, scope, [reviewer])
        by_owner = reviewer in memberships.ids_in(tx, context.caller, scope)
        person = participants_of(tx, scope).member(reviewer).person_id
        organizer = context.caller.person if context.caller.organizer else ""
        with screens.staying_screened(tx, scope, organizer, everywhere=True):
            deleted = writer.delete_publications(tx, scope, person, key, by_owner=by_owner)
        if key is not None and not deleted:
            raise NotFoundError(f"The archive has no publication {key!r}.")
        context.audit(tx, scope.conference)
