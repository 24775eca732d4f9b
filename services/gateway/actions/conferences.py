"""Creating, changing and erasing a conference."""

from functools import partial

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.background import blob_collection
from peerage.services.gateway.readers import organisation
from peerage.shared.api.resources import Conference, ConferenceChange, NewConference
from peerage.shared.domain.scope import Scope
from peerage.shared.records import erasure, queries, writer
from peerage.shared.records.participants import participants_of


def create(context: ActionContext, new: NewConference) -> Conference:
    caller = context.caller
    permissions.require_whole_organisation(caller)
    with context.write() as tx:
        settings = new.settings.chosen()
        made = writer.create_conference(tx, caller.organisation, new.name, settings, caller.account)
        context.audit(tx, made, f"/v1/conferences/{made}")
        return organisation.conference(tx, made)


def change(context: ActionContext, scope: Scope, changes: ConferenceChange) -> Conference:
    """Changes the name and the settings that the request gives, and leaves the rest."""
    with context.change_records(scope) as (tx, _):
        settings = changes.settings.chosen()
        if "matching" in settings:
            queries.settings(tx, scope, settings).matching.require_soft_rules_set()
        if "recruiting" in settings:
            tracks = {paper.track for paper in participants_of(tx, scope).papers.values()}
            queries.settings(tx, scope, settings).recruiting.require_plausible_tracks(tracks)
        writer.change_conference(tx, scope, changes.name, settings)
        context.audit(tx, scope.conference)
        return organisation.conference(tx, scope.conference)


def delete(context: ActionContext, scope: Scope) -> None:
    """Erases a conference with its files, jobs and results. Members' archives are kept."""
    permissions.require_whole_organisation(context.caller)
    with context.write_as_organizer(scope) as tx:
        context.screen(tx, scope).require_nothing_hidden()
        erasure.erase_conference(tx, scope)
        context.audit(tx, None)  # An entry that named the conference would be erased with it.
        context.after_commit.append(
            partial(blob_collection.collect, context.backend, scope.organisation)
        )
