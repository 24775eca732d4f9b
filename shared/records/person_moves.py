"""Moving entries, addresses and publications between people, as in a merge or a split."""

from collections.abc import Collection, Iterable
from typing import Any

import sqlalchemy as sa

from peerage.shared.domain.identity import UNRECORDED, Listing, connected
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.records import conflict_backlog, versions
from peerage.shared.records.kinds import ARCHIVES, REVIEWERS
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, rows_in, upsert

_ARCHIVE_TABLES = schema.publications, schema.deleted_publications


def listings_of(tx: Tx, persons: Iterable[str]) -> list[Listing]:
    """Loads these people's entries, in every conference."""
    columns = schema.reviewers.c["conference_id", "id", "person_id", "name", "email", "aliases"]
    rows = rows_in(tx, sa.select(*columns), "person_id", persons)
    return sorted(Listing.of(row._asdict()) for row in rows)


def origins_in_archive(tx: Tx, person: str) -> list[list[str]]:
    """Returns the origins of each of a person's publications."""
    return list(tx.scalars(sa.select(schema.publications.c.origins).filter_by(person_id=person)))


def move_publications(
    tx: Tx, scope: Scope, source: str, target: str, origins: Collection[str] | None
) -> int:
    """Moves the publications with any of these origins, or all if None. Returns how many moved.

    A publication that also has another origin ends up in both archives.
    """
    moved = [_move_rows(tx, table, source, target, origins) for table in _ARCHIVE_TABLES]
    if any(moved):
        versions.advance(tx, scope, ARCHIVES.name)
        conflict_backlog.note_archives(tx, [source, target])
    return moved[0]


def separate(
    tx: Tx, scope: Scope, person: str, listings: Collection[Listing], addresses: Collection[str]
) -> int:
    """Moves some of a person's entries and addresses, with their publications, to a new person.

    Returns how many publications moved.
    """
    new = new_id("per")
    tx.execute(schema.people.insert().values(id=new, organisation_id=scope.organisation))
    _move_listings(tx, scope, listings, new)
    theirs = schema.addresses.update().filter_by(person_id=person)
    tx.execute(theirs.where(schema.addresses.c.address.in_(addresses)).values(person_id=new))
    origins = {*addresses, *(listing.origin for listing in listings)}
    moved = move_publications(tx, scope, person, new, origins)
    forget_if_empty(tx, new)
    return moved


def split(tx: Tx, scope: Scope, listing: Listing) -> int | None:
    """Makes an entry a separate person, together with its entries in other conferences.

    Entries elsewhere follow if they share its addresses. An address that another entry in this
    conference also has stays with that other entry. Returns how many publications moved, or None if
    the entry already was a separate person.
    """
    entry = schema.reviewers.update().filter_by(conference_id=scope.conference, id=listing.id)
    tx.execute(entry.values(is_distinct=True))
    versions.advance(tx, scope, REVIEWERS.name)
    conflict_backlog.note(tx, scope.conference, "members", [listing.id])
    others = [other for other in listings_of(tx, [listing.person]) if other != listing]
    staying = [other for other in others if other.conference == scope.conference]
    own = set(listing.addresses).difference(*(other.addresses for other in staying))
    elsewhere = [other for other in others if other not in staying]
    leaving = [listing, *connected(own, elsewhere)]
    held = {address for other in staying for address in other.addresses}
    keys = {key for each in leaving for key in each.keys} - held
    known_as = sa.select(schema.addresses.c.address).filter_by(person_id=listing.person)
    if len(leaving) > len(others) and keys.issuperset(tx.scalars(known_as)):
        return None
    return separate(tx, scope, listing.person, leaving, keys)


def merge(tx: Tx, scope: Scope, source: str, target: str) -> int:
    """Merges the person `source` into `target`. Returns how many publications moved."""
    for person in (source, target):
        _mark_for_splitting(tx, person)
    _move_listings(tx, scope, listings_of(tx, [source]), target)
    tx.execute(schema.addresses.update().filter_by(person_id=source).values(person_id=target))
    moved = move_publications(tx, scope, source, target, None)
    forget_if_empty(tx, source)
    return moved


def hand_over(tx: Tx, scope: Scope, address: str) -> None:
    """Gives an address that its holder no longer uses to the only other person who shares it.

    Publications that were uploaded from the address move too.
    """
    keys = schema.addresses.c
    ours = sa.select(keys.person_id).filter_by(organisation_id=scope.organisation)
    holder = tx.scalar(ours.filter_by(address=address))
    sharers = set(tx.scalars(ours.where(keys.address.endswith(f" <{address}>", autoescape=True))))
    if holder is None or not sharers:
        return
    listings = listings_of(tx, {holder, *sharers})
    users = {listing.person for listing in listings if address in listing.addresses}
    if len(users) != 1 or holder in users:
        return
    [heir] = users
    is_vacant = all(listing.person != holder for listing in listings)
    move_publications(tx, scope, holder, heir, [address, UNRECORDED] if is_vacant else [address])
    key = schema.addresses.update().filter_by(organisation_id=scope.organisation, address=address)
    tx.execute(key.values(person_id=heir))


def forget_if_empty(tx: Tx, person: str) -> None:
    """Deletes a person who is on no committee and has no archive, with their addresses."""
    unused = [
        ~sa.exists().where(table.c.person_id == person)
        for table in (schema.reviewers, *_ARCHIVE_TABLES)
    ]
    tx.execute(schema.people.delete().filter_by(id=person).where(*unused))


def _mark_for_splitting(tx: Tx, person: str) -> None:
    """Gives publications with an obsolete origin the person's own origin instead.

    A later split then takes them along, which undoes the merge.
    """
    listings = listings_of(tx, [person])
    known_as = sa.select(schema.addresses.c.address).filter_by(person_id=person)
    anchors = [listing.own_origin for listing in listings] + sorted(tx.scalars(known_as))
    live = {*anchors, *(listing.origin for listing in listings)}
    for table in _ARCHIVE_TABLES:
        marked = [
            row | {"origins": sorted({o if o in live else anchors[0] for o in row["origins"]})}
            for row in _rows(tx, table, person).values()
            if not live.issuperset(row["origins"])
        ]
        upsert(tx, table, marked)


def _move_listings(tx: Tx, scope: Scope, listings: Iterable[Listing], target: str) -> None:
    for listing in listings:
        key = {"conference_id": listing.conference, "id": listing.id}
        tx.execute(schema.reviewers.update().filter_by(**key).values(person_id=target))
        versions.advance(tx, Scope(scope.organisation, listing.conference), REVIEWERS.name)
        conflict_backlog.note(tx, listing.conference, "members", [listing.id])


def _move_rows(
    tx: Tx, table: sa.Table, source: str, target: str, origins: Collection[str] | None
) -> int:
    held = _rows(tx, table, target)
    arriving, staying, gone = [], [], []
    for key, row in _rows(tx, table, source).items():
        leaving = {origin for origin in row["origins"] if origins is None or origin in origins}
        if not leaving:
            continue
        arrival = held.get(key, row | {"person_id": target, "origins": []})
        arriving.append(arrival | {"origins": sorted({*arrival["origins"], *leaving})})
        if remaining := sorted(set(row["origins"]) - leaving):
            staying.append(row | {"origins": remaining})
        else:
            gone.append(key)
    upsert(tx, table, arriving + staying)
    tx.execute(table.delete().filter_by(person_id=source).where(table.c.key.in_(gone)))
    return len(arriving)


def _rows(tx: Tx, table: sa.Table, person: str) -> dict[str, dict[str, Any]]:
    return {
        row.key: row._asdict() for row in tx.execute(table.select().filter_by(person_id=person))
    }
