"""Recognising committee entries as people. E-mail addresses are the evidence, and may be wrong.

So each publication lists its origins, and can follow any of them to another person. An origin is
the committee entry that brought the publication, the address of the person who uploaded it, or
`UNRECORDED`.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from peerage.shared.domain.names import fold, spelling_of
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.spellings import SpellingIndex

UNRECORDED = "unrecorded"  # for publications that were stored before origins were recorded


class Listing(NamedTuple):
    """A person's entry on one committee."""

    conference: str
    id: str
    person: str
    name: str
    addresses: list[str]

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> "Listing":
        addresses = addresses_of(row["id"], row["email"], row["aliases"])
        return cls(row["conference_id"], row["id"], row["person_id"], row["name"], addresses)

    @property
    def origin(self) -> str:
        return f"{self.conference}/{self.id}"

    @property
    def own_origin(self) -> str:
        """The origin of the publications that this person uploads themselves."""
        return self.addresses[0] if self.addresses else self.origin

    def named(self, address: str) -> str:
        """Returns "name <address>", which identifies this person at an address that is shared."""
        return f"{fold(self.name)} <{address}>"

    @property
    def keys(self) -> list[str]:
        """The keys that this person may be stored under, the most specific first."""
        return [key for address in self.addresses for key in (self.named(address), address)]


def are_different_names(one: str, other: str) -> bool:
    """Returns whether two names cannot be one person's. A missing name may be anybody's."""
    if not one or not other or fold(one) == fold(other):
        return False
    index, spelling = SpellingIndex[str](), spelling_of(other)
    index.add(spelling_of(one), one)
    return not index.same(spelling) and not any(index.similar(spelling))


def connected(addresses: Iterable[str], listings: Collection[Listing]) -> list[Listing]:
    """Returns the entries linked to these addresses, directly or through other entries."""
    reached = set(addresses)
    while True:
        found = [listing for listing in listings if not reached.isdisjoint(listing.addresses)]
        further = {address for listing in found for address in listing.addresses}
        if further <= reached:
            return found
        reached |= further
