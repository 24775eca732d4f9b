"""Getting the link for an account to its owner: by mail if there is a server, or else by hand."""

import sqlalchemy as sa

from peerage.shared.domain.ids import new_id
from peerage.shared.domain.letter_templates import LINK, one_line
from peerage.shared.errors import BadInputError, shown
from peerage.shared.identity import accounts, keys
from peerage.shared.records import outbox
from peerage.shared.runtime import mail
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx

_BODY = """\
{reason}

{link}

The link works once, within {days} days. If you did not expect this letter, please ignore it.
"""


def send_link(tx: Tx, site: str, secret: str, inviter: str = "", conference: str = "") -> None:
    """Queues a letter with an invitation's link, which gets a new secret as the letter leaves."""
    invitation = accounts.invitation(tx, secret)
    if mail.deliverable(invitation.email) is None:
        raise BadInputError(f"No mail can be sent to {shown(invitation.email)}.")
    ours = {"organisation_id": invitation.organisation_id}
    name = sa.select(schema.organisations.c.name).filter_by(id=invitation.organisation_id)
    host = one_line(conference or tx.execute(name).scalar_one())
    if tx.execute(schema.accounts.select().filter_by(**ours, email=invitation.email)).first():
        subject, reason = "a new password", f"Choose a new password for your account with {host}:"
    else:
        role = "a co-chair" if invitation.organizer else "a member of the committee"
        subject = "your account"
        reason = f"{inviter} invites you to {host} as {role}. Set up your account here:"
    letter = {
        "id": new_id("ltr"),
        "kind": "account",
        "email": invitation.email,
        "sender_name": host,
        "reply_to": inviter,
        "subject": f"{host}: {subject}",
        "body": _BODY.format(reason=reason, link=LINK, days=accounts.INVITATION_DAYS),
        "link": f"{site}/join/{keys.digest(secret)}",
    }
    outbox.forget_account_letters(tx, invitation.organisation_id, invitation.email)
    outbox.add(tx, invitation.organisation_id, None, None, [letter], "queued")
