"""People: a reviewer is recognised by address across an organisation's conferences."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared.domain.ids import new_id
from peerage.shared.domain.people import addresses_of
from peerage.shared.domain.scope import Scope
from peerage.shared.records import versions
from peerage.shared.records.kinds import ARCHIVES
from peerage.shared.storage.database import Tx, among, insert_many
from peerage.shared.storage.schema import addresses, people, publications


def recognise(tx: Tx, scope: Scope, reviewers: Collection[dict[str, Any]]) -> None:
    """Set each reviewer's `person_id`, adding the people and addresses that are new."""
    organisation = scope.organisation
    query = sa.select(addresses).filter_by(organisation_id=organisation)
    given = {address for reviewer in reviewers for address in _addresses(reviewer)}
    owner = {row.address: row.person_id for row in among(tx, query, "address", given)}
    known = {reviewer["person_id"] for reviewer in reviewers} - {None}
    has_address = {row.person_id for row in among(tx, query, "person_id", known)}
    new_people, new_addresses, moves = [], [], []
    for reviewer in reviewers:
        own, earlier = _addresses(reviewer), reviewer["person_id"]
        person = next((owner[address] for address in own if address in owner), earlier)
        if person is None:
            person = new_id("per")
            new_people.append({"id": person, "organisation_id": organisation})
        elif earlier not in (None, person) and earlier not in has_address:
            moves.append((earlier, person))  # The archive came before the address did.
        reviewer["person_id"] = person
        for address in own:
            if address not in owner:
                owner[address] = person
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
    theirs = sa.select(publications.c.key).filter_by(person_id=target).correlate(None)
    move = publications.update().filter_by(person_id=source).values(person_id=target)
    tx.execute(move.where(publications.c.key.not_in(theirs)))
