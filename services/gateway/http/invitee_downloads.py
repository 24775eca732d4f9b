"""The list of invitees for a platform as a download, for REST and the console alike."""

from fastapi import Response

from peerage.services.gateway.http import transfers
from peerage.services.gateway.http.access import ScopeDep
from peerage.shared.api.extensions import Platform
from peerage.shared.api.records import Role
from peerage.shared.domain import invitee_lists
from peerage.shared.records import prospect_pool, prospects
from peerage.shared.runtime.service import BackendDep


def download_invitees(
    platform: Platform, scope: ScopeDep, backend: BackendDep, role: Role = "reviewer"
) -> Response:
    """Whoever was invited `by` the platform and has not answered, as its own form takes them."""
    with backend.database.read() as tx:
        pool, rows = prospect_pool.listed(tx, scope), prospects.stored(tx, scope).values()
    asked = (pool[row.id] for row in rows if (row.state, row.invited_by) == ("invited", "platform"))
    people = [each.shown() for each in asked if each.is_open and each.member.role == role]
    invitees = [invitee_lists.Invitee(p.name, p.email, p.institution) for p in people]
    name, content = invitee_lists.write(platform, invitees)
    return transfers.attachment(name, [content])
