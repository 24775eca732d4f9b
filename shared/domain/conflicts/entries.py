"""A member shares the conflicts of their other entries on the committee, and a duplicate's."""

from collections.abc import Iterator

from peerage.shared.domain import duplicates
from peerage.shared.domain.conflicts import identities
from peerage.shared.domain.conflicts.evidence import Cause, Evidence, Ground
from peerage.shared.domain.conflicts.facts import Facts
from peerage.shared.domain.people import Member


def post_member(facts: Facts, member: Member) -> None:
    if key := duplicates.name_key(member):
        where = member.institution, *member.addresses
        facts.post(f"namesakes {key}", (member.id, member.person_id, *where))


def of_member(facts: Facts, member: Member) -> Iterator[Cause]:
    """Yields a cause for each entry that is, or may be, the same person as this member."""
    for entry in sorted(identities.other_entries(facts, member.id)):
        yield Cause(member.id, entry.member, Evidence(Ground.OTHER_ENTRY, "", is_certain=True))
    for name, person, *where in sorted(facts.find(f"namesakes {duplicates.name_key(member)}")):
        if person == member.person_id:
            continue
        own_places = duplicates.place_keys(member.institution, *member.addresses)
        if own_places & duplicates.place_keys(*where):
            text = f"may be the same person as reviewer {name}, who is in conflict with it"
            yield Cause(member.id, name, Evidence(Ground.OTHER_ENTRY, text, is_certain=False))
