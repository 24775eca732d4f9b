"""Carrying the due dates that a refill gave its late seats from one command to the next."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from peerage.cli.context import Context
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


def restore(context: Context, extensions: Sequence[Extension]) -> None:
    """Saves earlier commands' extensions, unless the folder has its own for a seat, or lacks it."""
    if not extensions:
        return
    client, conference = context.client, context.conference
    known, stored = context.known(extensions), _stored(client, conference)
    if new := [each for each in known if (each.paper, each.reviewer) not in stored]:
        client.save(conference, "extensions", new)


def _stored(client: Client, conference: str) -> dict[tuple[str, str], Extension]:
    records = client.records(conference, "extensions")
    return {(each["paper"], each["reviewer"]): Extension(**each) for each in records}
