"""Who is who. An address is evidence of that, and what follows from one can be undone.

A publication lists its origins, so that it can follow any of them to another person. An origin is
a committee entry that brought it, the address of a person who uploaded it, or `UNRECORDED`.
"""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from peerage.shared.domain.names import fold, spelling_of
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.spellings import SpellingIndex

UNRECORDED = "unrecorded"  # the origin of what was stored before origins were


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
        """The origin of what its person uploads."""
        return self.addresses[0] if self.addresses else self.origin

    def named(self, address: str) -> str:
        """Returns the key under which they are known at an address that is somebody else's too."""
        return f"{fold(self.name)} <{address}>"

    @property
    def keys(self) -> list[str]:
        """All that its person may be known under, the most telling first."""
        return [key for address in self.addresses for key in (self.named(address), address)]


def are_different_names(one: str, other: str) -> bool:
    """Returns whether two names cannot be one person's. A missing name may be anybody's."""
    if not one or not other or fold(one) == fold(other):
        return False
    index, spelling = SpellingIndex[str](), spelling_of(other)
    index.add(spelling_of(one), one)
    return not index.same(spelling) and not any(index.similar(spelling))


def connected(addresses: Iterable[str], listings: Collection[Listing]) -> list[Listing]:
    """Returns the entries that have any of these addresses, or one of such an entry, and so on."""
    reached = set(addresses)
    while True:
        found = [listing for listing in listings if not reached.isdisjoint(listing.addresses)]
        further = {address for listing in found for address in listing.addresses}
        if further <= reached:
            return found
        reached |= further
