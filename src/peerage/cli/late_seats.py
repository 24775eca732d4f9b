"""Carrying the due dates that a refill gave its late seats from one command to the next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from peerage.cli.history import Inheritance
from peerage.client import Client, Extension


@contextmanager
def noted(client: Client, conference: str, inheritance: Inheritance) -> Iterator[None]:
    """Adds to the `inheritance` the extensions that the block makes."""
    before = _stored(client, conference)
    yield
    made = {
        pair: own for pair, own in _stored(client, conference).items() if before.get(pair) != own
    }
    earlier = (each for each in inheritance.late_seats if (each.paper, each.reviewer) not in made)
    inheritance.late_seats = [*earlier, *made.values()]


def restore(client: Client, conference: str, extensions: Sequence[Extension]) -> None:
    """Saves earlier commands' extensions, unless the folder has its own for a seat, or lacks it."""
    if not extensions:
        return
    papers, members = (
        {record["id"] for record in client.records(conference, kind)}
        for kind in ("papers", "reviewers")
    )
    stored = _stored(client, conference)
    known = (each for each in extensions if each.paper in papers and each.reviewer in members)
    if new := [each for each in known if (each.paper, each.reviewer) not in stored]:
        client.save(conference, "extensions", new)


def _stored(client: Client, conference: str) -> dict[tuple[str, str], Extension]:
    records = client.records(conference, "extensions")
    return {(each["paper"], each["reviewer"]): Extension(**each) for each in records}
