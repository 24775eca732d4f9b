"""A paper's authors, and which of them are on the committee."""

from collections import defaultdict
from collections.abc import Collection

from peerage.shared.domain.addresses import mailbox
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Member, Paper


class CommitteeIndex:
    """The committee's members, by every id, name and address that `authors` may use for them."""

    def __init__(self, committee: Collection[Member]) -> None:
        self._members: defaultdict[str, list[Member]] = defaultdict(list)
        for member in committee:
            # Authors should be addresses, but OpenReview gives profile ids, and chairs type names.
            texts = (member.id, member.name, member.email, *member.aliases)
            for key in {identifier_key(text) for text in texts} - {""}:
                self._members[key].append(member)

    def authors_of(self, paper: Paper) -> list[Member]:
        """Returns the members who are surely among a paper's authors."""
        keys = map(identifier_key, paper.authors)
        return [member for key in keys for member in self._members.get(key, ())]


def identifiers_of(member: Member) -> tuple[str, ...]:
    return tuple(filter(is_identifier, dict.fromkeys((member.email, member.id, *member.aliases))))


def is_identifier(text: str) -> bool:
    """Returns whether a text is an e-mail address or an OpenReview profile id."""
    return "@" in text or text.startswith("~")


def identifier_key(text: str) -> str:
    """Returns a key that is equal for all spellings of one address or id."""
    return mailbox(text) if "@" in text else fold(text)
