"""Creating, changing and erasing a conference."""

from functools import partial

from peerage.services.gateway.actions import permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.background import blob_collection
from peerage.shared.api.resources import Conference, ConferenceChange, NewConference
from peerage.shared.domain.scope import Scope
from peerage.shared.records import erasure, queries, writer
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx


def create(context: ActionContext, new: NewConference) -> Conference:
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        organisation = context.caller.organisation
        conference = writer.create_conference(
            tx, organisation, new.name, new.settings.chosen(), context.caller.account
        )
        context.audit(tx, conference, f"/v1/conferences/{conference}")
        return get(tx, conference)


def change(context: ActionContext, scope: Scope, changes: ConferenceChange) -> Conference:
    """Changes the name and the settings that are named, and no others."""
    with context.write() as tx, permissions.changing_records(tx, context.caller, scope):
        settings = changes.settings.chosen()
        if "matching" in settings:
            queries.settings(tx, scope, settings).matching.require_soft_rules_set()
        writer.change_conference(tx, scope, changes.name, settings)
        context.audit(tx, scope.conference)
        return get(tx, scope.conference)


def delete(context: ActionContext, scope: Scope) -> None:
    """Erases it, with its files, jobs and results. Archives stay with their people."""
    permissions.require_whole_organisation(context.caller)
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        permissions.screen_for(tx, context.caller, scope).require_nothing_hidden()
        erasure.erase_conference(tx, scope)
        context.audit(tx, None)  # The one entry about the conference that stays.
        context.after_commit.append(
            partial(blob_collection.collect, context.backend, scope.organisation)
        )


def get(tx: Tx, conference: str) -> Conference:
    return view(tx.execute(schema.conferences.select().filter_by(id=conference)).one())


def view(row: Row) -> Conference:
    return Conference.model_validate(row, from_attributes=True)
