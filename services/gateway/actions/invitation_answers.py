"""What a prospect does through their link. The link is their only credential."""

from collections.abc import Iterable, Sequence

from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.readers import invitations
from peerage.shared.api.recruiting import Acceptance
from peerage.shared.errors import BadInputError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.records import erasure, prospects, versions, writer
from peerage.shared.records.kinds import given_values
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import OwnArchiveImport
from peerage.shared.storage.database import Tx

Files = Sequence[tuple[str, Iterable[bytes]]]


def accept(context: ActionContext, secret: str, said: Acceptance, files: Files) -> None:
    """Makes the prospect a member, and imports their files. A second time, it only imports."""
    upload = context.blobs.put_chunks(zip_chunks(files)) if files else None
    with context.write() as tx:
        invitation = _locked(tx, secret)
        scope, name = invitation.scope, invitation.member.id
        if invitation.state != "accepted":
            writer.admit_prospects(tx, scope, {name: given_values(said)})
            context.audit(tx, scope.conference)
        elif not invitation.takes_files:
            return
        if upload:
            erasure.block_collection(tx, scope.organisation)
            request = OwnArchiveImport(upload=upload, reviewer=name, several=True)
            context.submit(tx, scope, specs.IMPORT.job(request))


def decline(context: ActionContext, secret: str) -> None:
    with context.write() as tx:
        invitation = _locked(tx, secret)
        if invitation.state == "accepted":
            raise BadInputError(
                "You are on the committee already. To leave it, write to the chairs."
            )
        prospects.set_state(tx, invitation.scope, [invitation.member.id], "declined")
        context.audit(tx, invitation.scope.conference)


def _locked(tx: Tx, secret: str) -> invitations.Invitation:
    versions.lock_records(tx, invitations.owner(tx, secret)[0])
    return invitations.find(tx, secret)
