"""The seats that a platform already has, from its own assignment or from earlier exports."""

from collections.abc import Mapping
from typing import NamedTuple

from peerage.shared.api.jobs import Kind
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.records import pairs, queries, versions
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, runs
from peerage.shared.results.freshness.exports import sent_seats
from peerage.shared.storage import schema
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

PROPOSED = "proposed"


class PlatformSeat(NamedTuple):
    paper: str
    reviewer: str
    role: str
    address: str  # empty if unknown, or if the platform identifies reviewers by id


def addresses(tx: Tx, scope: Scope) -> dict[str, str]:
    """Returns each reviewer's main email address, including reviewers who were deleted."""
    former = tx.execute(queries.pairs(scope, schema.former_reviewers))
    known = {row.id: row.address for row in former if row.address}
    for name, member in participants_of(tx, scope).committee.items():
        known.pop(name, None)
        if member.addresses:
            known[name] = member.addresses[0]
    return known


def written(tx: Tx, scope: Scope) -> set[PairIds]:
    """Returns the pairs with a written review, including deleted papers and reviewers."""
    erased = tx.execute(queries.pairs(scope, schema.erased_reviews))
    return pairs.reviewed(tx, scope) | {(row.paper, row.reviewer) for row in erased}


def held(
    tx: Tx, scope: Scope, blobs: Blobs, since: str, platform: str, address_of: Mapping[str, str]
) -> set[PlatformSeat]:
    """Returns the seats that the platform is taken to have, according to `since`.

    `since` is an export's id, an assignment's id, or PROPOSED for the platform's own list.
    """
    if since == PROPOSED:
        seats = _proposed(tx, scope)
    else:
        exports = runs.EXPORT.all(tx, scope.conference)
        if export := next((each for each in exports if each.id == since), None):
            if (other := export.summary.platform) != platform:
                raise BadInputError(
                    f"Export {since} was for {other}. Name an earlier export for {platform}."
                )
            if runs.SENT not in export.blobs:
                raise BadInputError(
                    f"Export {since} has no record of its seats. Name the assignment that it "
                    "exported instead."
                )
            return {PlatformSeat(*seat) for seat in sent_seats(blobs, export)}
        run = runs.ASSIGNMENT.find(tx, scope.conference, since)
        seats = assignments.seats(tx, run.id)
        # The platform knows these reviewers by the addresses in the run's first export.
        of_run = [each for each in exports if each.basis.sources.get(Kind.ASSIGNMENT) == run.id]
        of_run = [each for each in of_run if each.summary.platform == platform]
        sent = sent_seats(blobs, of_run[-1]) if of_run else []
        address_of = {**address_of, **{name: address for _, name, _, address in sent if address}}
    return {PlatformSeat(*seat, address_of.get(seat[1], "")) for seat in seats}


def possibly_held(tx: Tx, scope: Scope, blobs: Blobs, platform: str) -> set[PlatformSeat]:
    """Returns every seat that earlier exports may have left on the platform.

    peerage cannot know which exports were uploaded. So it counts every export since the platform's
    own list of seats last changed, and the last export before that change.
    """
    listing, seats = versions.current(tx, scope).get(PROPOSED), set[PlatformSeat]()
    for export in runs.EXPORT.all(tx, scope.conference):
        if export.summary.platform == platform and (sent := sent_seats(blobs, export)):
            seats.update(PlatformSeat(*seat) for seat in sent)
            if (export.basis.versions or {}).get(PROPOSED) != listing:
                break
    return seats


def listed_since(tx: Tx, scope: Scope, export: str) -> bool:
    """Returns whether the platform's own list of seats has changed since an export."""
    row = runs.EXPORT.first(tx, scope.conference, schema.runs.c.id == export)
    return row is not None and not row.has_read(tx, scope, [PROPOSED])


def _proposed(tx: Tx, scope: Scope) -> set[tuple[str, str, str]]:
    committee = participants_of(tx, scope).committee
    former = tx.execute(queries.pairs(scope, schema.former_reviewers))
    seats = {(paper, row.id, row.role) for row in former for paper in row.proposed}
    return seats | {(paper, r, committee[r].role) for paper, r in pairs.proposed(tx, scope)}
