"""The invitations to join the committee. None tells of any paper."""

from datetime import UTC, datetime
from urllib.parse import quote

from peerage.shared.api.letters import SentLetter
from peerage.shared.domain import deadlines
from peerage.shared.domain.letter_templates import LINK
from peerage.shared.records import prospect_pool, prospects
from peerage.shared.records.calendar import calendar_of
from peerage.shared.results.letters.contents import (
    Audience,
    KindOfLetter,
    News,
    Occasion,
    Recipient,
    Told,
    Writer,
)

_ROLES = {
    "reviewer": "a reviewer",
    "area_chair": "an area chair",
    "senior_area_chair": "a senior area chair",
}


def _awaited(occasion: Occasion) -> Audience:
    """Returns who has been invited by letter, and has neither answered nor joined."""
    tx, scope, audience = occasion.tx, occasion.scope, Audience()
    pool, due_dates = prospect_pool.listed(tx, scope), calendar_of(tx, scope).by_role
    for name, row in prospects.stored(tx, scope).items():
        if row.state != "invited" or row.invited_by not in ("link", "reply"):
            continue
        member, address = pool[name].member, prospects.address_of(name, row.fields)
        if address and pool[name].is_open:
            due = due_dates.get(member.role)
            when = deadlines.in_words(due) if due and due > datetime.now(UTC) else ""
            details = {"role": _ROLES[member.role], "due": when}
            link = ""
            if row.invited_by == "link":
                link = f"{row.site}/invitation/{quote(name, safe='')}"
                details["invited_at"] = row.invited_at.isoformat()
            recipient = Recipient(address, member.name, "prospect", details=details, link=link)
            audience.recipients[address] = recipient
    return audience


def _writer(_occasion: Occasion, _earlier: list[SentLetter]) -> Writer:
    def write(recipient: Recipient, told: Told) -> News | None:
        # The link in an earlier letter ended when that invitation was taken back.
        since = recipient.details.get("invited_at")
        if told.last_time and not (since and told.last_time < datetime.fromisoformat(since)):
            return None
        values = {name: recipient.details[name] for name in ("role", "due")}
        return News(values | {"link": LINK if recipient.link else ""}, {})

    return write


INVITATION = KindOfLetter(("invitation",), _awaited, _writer)
