"""Recognising committee entries as people, by address, across an organisation's conferences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import sqlalchemy as sa

from peerage.shared.api.resources import Changes
from peerage.shared.domain.identity import UNRECORDED, Listing, are_different_names, connected
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ValidationReport, listed, shown
from peerage.shared.notices import Notice, PeopleNotice
from peerage.shared.records import person_moves
from peerage.shared.records.row_changes import RowChanges
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, insert_many, rows_in, upsert


def write_committee(tx: Tx, scope: Scope, entries: RowChanges, report: ValidationReport) -> Changes:
    """Writes committee entries, linking each to a person.

    If a corrected entry turns out to be another person, the publications that it brought move too.
    """
    before = {name: Listing.of(row) for (name,), row in entries.before.items()}
    given = [Listing.of(row) for row in entries.after.values()]
    changed = [listing for listing in given if listing != before.get(listing.id)]
    corrected = [(before[listing.id], listing) for listing in changed if listing.id in before]

    left = sorted({a for old, new in corrected for a in {*old.addresses} - {*new.addresses}})
    ours = schema.addresses.update().filter_by(organisation_id=scope.organisation)
    for address in left:  # The address may have been a typo, so forget the name stored with it.
        tx.execute(ours.filter_by(address=address).values(name=""))
    registry = _Registry(tx, scope, changed)
    for old, new in corrected:
        registry.correct(old, new)
    strangers = {listing.id: listing for listing in changed if registry.is_stranger(listing)}
    for listing in sorted(changed, key=lambda listing: listing.id in strangers):
        entries.after[listing.id,]["person_id"] = registry.recognise(listing)
    registry.save()
    changes = entries.write(tx)
    roles = {row["id"]: row["role"] for row in entries.after.values()}
    report.note(*registry.renamed(strangers.values()), *registry.shared_addresses(changed, roles))
    for old, _ in corrected:
        _follow_correction(tx, scope, old, Listing.of(entries.after[old.id,]), report)
    for address in left:
        person_moves.hand_over(tx, scope, address)
    for person in {old.person for old, new in corrected if old.addresses != new.addresses}:
        person_moves.forget_if_empty(tx, person)
    return changes


class _Registry:
    """The people who own the addresses of new or changed committee entries."""

    def __init__(self, tx: Tx, scope: Scope, changed: list[Listing]) -> None:
        self._tx, self._scope = tx, scope
        query = sa.select(schema.addresses).filter_by(organisation_id=scope.organisation)
        keys = {key for listing in changed for key in listing.keys}
        rows = list(rows_in(tx, query, "address", keys))
        self._stored_names: dict[str, str] = {row.address: row.name for row in rows}
        self._name_at = dict(self._stored_names)  # Like archives, names outlast entries.
        self._stored: dict[str, str] = {row.address: row.person_id for row in rows}
        self._person_at = dict(self._stored)
        self._new_people: list[str] = []
        self._given_up: set[str] = set()  # the entries that were detached from their person
        self._listings: defaultdict[str, list[Listing]] = defaultdict(list)  # unchanged, by person
        origins = {listing.origin for listing in changed}
        persons = {*self._stored.values(), *(listing.person for listing in changed)} - {None}
        for listing in person_moves.listings_of(tx, persons):
            if listing.origin not in origins:
                self._listings[listing.person].append(listing)

    def correct(self, old: Listing, new: Listing) -> None:
        """Detaches an entry and its aliases from its person, if its main address was wrong."""
        if not old.addresses or old.addresses[0] in new.addresses or self._is_typo(old, new):
            return
        self._given_up.add(old.id)
        listed_elsewhere = {key for other in self._listings[old.person] for key in other.keys}
        for key in set(old.keys) & set(new.keys) - listed_elsewhere:
            if self._person_at.get(key) == old.person:
                del self._person_at[key]

    def is_stranger(self, listing: Listing) -> bool:
        """Returns whether an entry's address is known only under other names.

        Such entries are recognised last, so that the other entries claim their people first.
        """
        return self._has_other_names(listing, self._known_person(listing))

    def recognise(self, listing: Listing) -> str:
        """Returns the id of an entry's person, creating a person if no known person fits."""
        earlier = None if listing.id in self._given_up else listing.person
        person = self._known_person(listing) or earlier
        if person is None or self._is_somebody_else(listing, person):
            person = earlier if earlier and earlier != person else self._new_person()
        for address in listing.addresses:
            holder = self._person_at.setdefault(address, person)
            if holder != person and self._is_somebody_else(listing, holder):
                self._person_at[listing.named(address)] = person
            elif holder == person and listing.name:
                self._name_at[address] = listing.name
        self._listings[person].append(listing)
        return person

    def save(self) -> None:
        ours = {"organisation_id": self._scope.organisation}
        insert_many(self._tx, schema.people, [{"id": id, **ours} for id in self._new_people])
        rows = [
            {"address": key, "person_id": person, "name": self._name_at.get(key, ""), **ours}
            for key, person in self._person_at.items()
            if self._stored.get(key) != person or self._stored_names[key] != self._name_at[key]
        ]
        insert_many(
            self._tx, schema.addresses, [r for r in rows if r["address"] not in self._stored]
        )
        upsert(self._tx, schema.addresses, [r for r in rows if r["address"] in self._stored])

    def shared_addresses(
        self, changed: list[Listing], roles: Mapping[str, str]
    ) -> Iterator[Notice]:
        """Yields a notice for each address that a changed entry shares within the conference.

        One person's entries for different `roles` rightly share theirs.
        """
        sharers: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for person, listings in self._listings.items():
            for listing in listings:
                for address in listing.addresses:
                    if listing.conference == self._scope.conference:
                        sharers[address][listing.id] = person
        for address in dict.fromkeys(a for listing in changed for a in listing.addresses):
            persons = sharers[address]
            is_one = len({*persons.values()}) == 1
            in_own_roles = is_one and len({*map(roles.get, persons)} - {None}) == len(persons)
            if len(persons) > 1 and not in_own_roles:
                taken_for = "one person" if is_one else "different people"
                yield PeopleNotice.ADDRESS_SHARED(
                    people=sorted(persons), address=address, taken_for=taken_for
                )

    def renamed(self, strangers: Iterable[Listing]) -> Iterator[Notice]:
        """Yields a notice for each entry whose address is somebody else's in another conference."""
        for listing in strangers:
            own = self._known_person(listing)
            for address in listing.addresses:
                holder = self._person_at[address]
                elsewhere = all(o.conference != listing.conference for o in self._listings[holder])
                if holder != own and elsewhere:
                    yield PeopleNotice.ADDRESS_KNOWN_OTHERWISE(person=listing.id, address=address)

    def _has_other_names(self, listing: Listing, person: str) -> bool:
        """Returns whether a person has known names, and none could be this entry's name."""
        names = [other.name for other in self._listings.get(person, ()) if other.name] or [
            self._name_at[address]
            for address in listing.addresses
            if self._name_at.get(address) and self._person_at.get(address) == person
        ]
        return bool(names) and all(are_different_names(listing.name, name) for name in names)

    def _known_person(self, listing: Listing) -> str:
        return next((self._person_at[key] for key in listing.keys if key in self._person_at), "")

    def _is_somebody_else(self, listing: Listing, person: str) -> bool:
        """Returns whether the person has the same address as an entry, but another name."""
        if any(self._person_at.get(listing.named(a)) == person for a in listing.addresses):
            return False
        if person != listing.person and self._has_other_names(listing, person):
            return True
        return any(
            other.conference == listing.conference
            and not set(other.addresses).isdisjoint(listing.addresses)
            and are_different_names(other.name, listing.name)
            for other in self._listings[person]
        )

    def _is_typo(self, old: Listing, new: Listing) -> bool:
        """Returns whether a changed address just fixes a typo, so the person stays the same.

        That holds if only this entry used the old address, and nobody else has the new address.
        """
        stranger = self._known_person(new) not in ("", old.person)
        if stranger or self._listings[old.person] or are_different_names(old.name, new.name):
            return False
        joined = schema.accounts.select().filter_by(organisation_id=self._scope.organisation)
        if any(rows_in(self._tx, joined, "email", old.addresses)):
            return False
        others = [each for each in person_moves.listings_of(self._tx, [old.person]) if each != old]
        archive = person_moves.origins_in_archive(self._tx, old.person)
        return not others and all({old.origin, UNRECORDED}.issuperset(each) for each in archive)

    def _new_person(self) -> str:
        self._new_people.append(new_id("per"))
        return self._new_people[-1]


def _follow_correction(
    tx: Tx, scope: Scope, old: Listing, new: Listing, report: ValidationReport
) -> None:
    """Moves the publications and addresses that a corrected entry takes along, with notices."""
    if new.person == old.person:
        for address in set(old.addresses) - set(new.addresses):
            _give_up_address(tx, scope, new, address)
        return
    is_nobody = not old.addresses and not person_moves.listings_of(tx, [old.person])
    origins = None if is_nobody else [old.origin]
    moved = person_moves.move_publications(tx, scope, old.person, new.person, origins)
    if not is_nobody and (moved or person_moves.origins_in_archive(tx, old.person)):
        before, after = (listed(each.addresses) or "no address" for each in (old, new))
        report.note(PeopleNotice.ADDRESS_CHANGED(person=new.id, moved=moved, old=before, new=after))
    if moved and (elsewhere := _other_conferences(tx, scope, old.person)):
        report.note(PeopleNotice.OLD_ADDRESS_IN_USE(person=new.id, conferences=listed(elsewhere)))


def _other_conferences(tx: Tx, scope: Scope, person: str) -> list[str]:
    """Returns the names of the other conferences that have a person on their committee."""
    ids = {listing.conference for listing in person_moves.listings_of(tx, [person])}
    rows = rows_in(tx, schema.conferences.select(), "id", ids - {scope.conference})
    return sorted(shown(row.name) for row in rows)


def _give_up_address(tx: Tx, scope: Scope, listing: Listing, address: str) -> None:
    """Splits off a person the entries that were linked to them only by a removed address."""
    tied = connected([address], person_moves.listings_of(tx, [listing.person]))
    if listing not in tied:
        keys = {address, listing.named(address), *(key for other in tied for key in other.keys)}
        person_moves.separate(tx, scope, listing.person, tied, keys)
