"""The option `--export`: a platform's import files, and a record of the seats that they send."""

from collections.abc import Iterator

from peerage.cli import push_files
from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.result_files import ASSIGNMENT
from peerage.client import Client
from peerage.shared.api.resources import ExportedSeat
from peerage.shared.api.results import AssignmentRun


def export(context: Context) -> None:
    client, conference, platform = context.client, context.conference, str(context.options.export)
    # A stored conference keeps its own record of earlier exports.
    sent = [] if context.options.conference else context.inheritance.exported.get(platform, [])
    known = {"exported_before": [seat.model_dump() for seat in sent]} if sent else {}
    run = follow("Exporting", lambda: client.export(conference, platform, **known))
    context.save_results(run, {"Export": ", ".join(run.files) or "no files"}, "export")
    if (context.out.scratch / ASSIGNMENT).is_file():
        seats = {tuple(dict(seat).values()): seat for seat in (*sent, *_seats(client, conference))}
        context.out.history.inheritance.exported[platform] = list(seats.values())


def _seats(client: Client, conference: str) -> Iterator[ExportedSeat]:
    """Yields the current assignment's seats, each with its reviewer's email address."""
    address_of = push_files.addresses(client, conference)
    for pair in client.pairs(client.current(conference, AssignmentRun)):
        address = address_of.get(pair.reviewer, "")
        yield ExportedSeat(
            paper=pair.paper, reviewer=pair.reviewer, role=pair.role, address=address
        )
