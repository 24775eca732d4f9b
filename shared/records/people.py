"""People: a reviewer is recognised by address across an organisation's conferences."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared.domain.ids import new_id
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.records import versions
from peerage.shared.records.kinds import ARCHIVES
from peerage.shared.storage.database import Tx, insert_many, rows_in
from peerage.shared.storage.schema import addresses, people, publications


def recognise(tx: Tx, scope: Scope, reviewers: Collection[dict[str, Any]]) -> None:
    """Sets each reviewer's `person_id`, adding the people and addresses that are new."""
    organisation = scope.organisation
    query = sa.select(addresses).filter_by(organisation_id=organisation)
    given = {address for reviewer in reviewers for address in _addresses(reviewer)}
    person_by_address = {row.address: row.person_id for row in rows_in(tx, query, "address", given)}
    known = {reviewer["person_id"] for reviewer in reviewers} - {None}
    has_address = {row.person_id for row in rows_in(tx, query, "person_id", known)}
    new_people, new_addresses, moves = [], [], []
    for reviewer in reviewers:
        own_addresses, earlier_person = _addresses(reviewer), reviewer["person_id"]
        person = next(
            (
                person_by_address[address]
                for address in own_addresses
                if address in person_by_address
            ),
            earlier_person,
        )
        if person is None:
            person = new_id("per")
            new_people.append({"id": person, "organisation_id": organisation})
        elif earlier_person not in (None, person) and earlier_person not in has_address:
            moves.append((earlier_person, person))  # The archive came before the address did.
        reviewer["person_id"] = person
        for address in own_addresses:
            if address not in person_by_address:
                person_by_address[address] = person
                new_addresses.append(
                    {"organisation_id": organisation, "address": address, "person_id": person}
                )
    insert_many(tx, people, new_people)
    insert_many(tx, addresses, new_addresses)
    for source, target in moves:
        _move_archive(tx, source, target)
        versions.advance(tx, scope, ARCHIVES.name)


def _addresses(reviewer: Mapping[str, Any]) -> list[str]:
    return addresses_of(reviewer["id"], reviewer["email"], reviewer["aliases"])


def _move_archive(tx: Tx, source: str, target: str) -> None:
    """Moves one person's publications to another, except those that the other has."""
    target_keys = sa.select(publications.c.key).filter_by(person_id=target).correlate(None)
    move = publications.update().filter_by(person_id=source).values(person_id=target)
    tx.execute(move.where(publications.c.key.not_in(target_keys)))
