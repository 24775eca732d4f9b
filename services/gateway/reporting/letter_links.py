"""Putting the personal link into a letter as it leaves. No stored letter has a link's secret."""

from urllib.parse import unquote

from peerage.shared.api.letters import Letter
from peerage.shared.domain.letter_templates import LINK
from peerage.shared.identity import accounts
from peerage.shared.records import prospects
from peerage.shared.storage.database import Row, Tx


def with_link(tx: Tx, row: Row) -> Letter | None:
    """Returns a letter with its link, or None if the invitation behind that has been withdrawn."""
    letter = Letter(**row._mapping)
    if not row.link:
        return letter
    page, _, invitation = row.link.rpartition("/")
    if row.conference_id:
        secret = prospects.new_link(tx, row.conference_id, unquote(invitation))
    else:
        secret = accounts.renew_invitation(tx, invitation)
    if secret is None:
        return None
    return letter.model_copy(update={"body": letter.body.replace(LINK, f"{page}/{secret}")})
