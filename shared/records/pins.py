"""Refusing a change that contradicts a pin: a pair that a chair has fixed in the assignment."""

from collections import Counter
from collections.abc import Collection, Iterator

from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import Member, PairIds, by_paper
from peerage.shared.errors import Place, counted, listed, shown
from peerage.shared.records import conflicts, pairs
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import ASSIGNED, REVIEWERS
from peerage.shared.records.participants import participants_of
from peerage.shared.records.row_changes import RowChanges
from peerage.shared.storage.database import Tx


def refuse_contradictions(
    tx: Tx, batch: RecordBatch, written: list[tuple[str, RowChanges]]
) -> None:
    """Raises BadInputError if the written batch has made a pin impossible.

    A conflict or a decline that comes after the pin is never refused: it frees the seat.
    """
    new_pins, limited = set[PairIds](), set[str]()
    for kind, rows in written:
        if kind == ASSIGNED.name:
            new_pins |= {(key[0], key[1]) for key in rows.after.keys() - rows.before.keys()}
        elif kind == REVIEWERS.name:
            limited.update(_with_another_limit(rows))
    if not new_pins and not (limited and pairs.assigned(tx, batch.scope)):
        return
    participants = participants_of(tx, batch.scope)
    pinned_papers = {paper for paper, _ in pairs.assigned(tx, batch.scope)}
    barred = conflicts.of_papers(tx, batch.scope, pinned_papers).barred
    reviewed = pairs.reviewed_and_kept(tx, batch.scope)
    declined = pairs.declines(tx, batch.scope) - reviewed
    for pair in sorted(new_pins & batch.pairs[ASSIGNED].keys()):
        place = batch.pairs[ASSIGNED][pair].place
        pinning = f"{shown(pair[1])} cannot be pinned to paper {shown(pair[0])}"
        if evidence := barred.get(pair):
            why = f"they are in conflict with it ({evidence.text}): remove the pin or the conflict"
            batch.report.fault(place, None, f"{pinning}, as {why}", papers=pair[:1])
        elif pair in declined and pair not in pairs.set_aside(tx, batch.scope):
            why = "they have declined it: remove the pin or the decline"
            batch.report.fault(place, None, f"{pinning}, as {why}", papers=pair[:1])
    shown_papers = participants.papers.keys() - batch.hidden
    holding = {pair for pair in pairs.assigned(tx, batch.scope) if pair[0] in shown_papers}
    holding = {pair for pair in holding - declined if pair not in barred}
    written_pins = Counter(reviewer for _, reviewer in holding & reviewed)
    owed_papers = by_paper((reviewer, paper) for paper, reviewer in holding - reviewed)
    for name in sorted(owed_papers.keys() & {*limited, *(reviewer for _, reviewer in new_pins)}):
        member, entry = participants.committee[name], batch.entries[REVIEWERS].get((name,))
        if fault := _over_limit(member, owed_papers[name], written_pins[name]):
            place = entry.place if entry else Place()
            batch.report.fault(place, None, fault, papers=owed_papers[name])
    batch.report.raise_faults()


def _with_another_limit(rows: RowChanges) -> Iterator[str]:
    for key, row in rows.after.items():
        before = rows.before.get(key, row)
        if any(row[field] != before[field] for field in ("dropped_out", "max_load")):
            yield key[0]


def _over_limit(member: Member, papers: Collection[str], written: int) -> str | None:
    """Returns an error message if a member's pins, owed and written, exceed their limit."""
    limit = member.limit
    if limit is None or len(papers) + written <= limit or (limit and member.role == SENIOR):
        return None
    state = "dropped out" if member.dropped_out else f"limited to {counted(limit, 'paper')}"
    return (
        f"{shown(member.id)} cannot be both {state} and pinned to paper {listed(papers)}: "
        "remove the pin, or record a decline of that paper"
    )
