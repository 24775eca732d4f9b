"""Panels in words, for REST, panels.csv and pages: their concerns, reasons and best swaps."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import Protocol

from peerage.services.gateway.reporting import glossary, seat_reasons
from peerage.services.gateway.reporting.names import Names
from peerage.services.gateway.reporting.panels import PanelList, PanelRow
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.base import Reply, ServiceQuery
from peerage.shared.api.panels import (
    BestSwap,
    BestSwapsQuery,
    ClosestPublicationsQuery,
    Panel,
    PanelConcern,
    PanelSeat,
)
from peerage.shared.domain.concerns import Concern
from peerage.shared.domain.conflicts.detection import collector_paused
from peerage.shared.files.spreadsheets import csv_chunks, rounded
from peerage.shared.records import inventory
from peerage.shared.storage.database import Database

COLUMNS = (
    *("paper", "title", "people", "fit", "concerns", "best_swap", "fit_in_words", "reasons"),
    *("concern_kinds", "reviewers", "area_chairs", "fit_after_swap"),
)

_MOST_PUBLICATIONS_SOUGHT = 1000  # seats in one reply: each needs a whole archive read
_SENTENCES = {
    "lost_seat": "{who} {lost} {detail}",
    "open_seat": "{who} {detail}",
    "broken_rule": "{who} {detail}",
    "suspected_conflict": "{who} may be in conflict with it: the conflict is suspected",
    "far_from_topic": "Nobody on the panel is close to its topic",
    "unwilling": "{who} is unwilling: their bid said no",
    "colleagues": "{who} are colleagues at {detail}",
    "coauthors": "{who} are co-authors",
    "newcomers": "All its reviewers are newcomers",
}
_LOST = {
    "conflict": "is in conflict with it",
    "declined": "has declined it",
    "dropped_out": "has dropped out, or has too many papers",
    "removed": "has left the committee, or that role",
}


class Asker(Protocol):
    def __call__(self, question: ServiceQuery[Reply], /) -> Reply: ...
    def soon(self, question: ServiceQuery[Reply], /) -> Future[Reply]: ...


@collector_paused()
def views(
    database: Database,
    ask: Asker | None,
    viewer: Viewer,
    listed: PanelList,
    rows: Sequence[PanelRow],
    *,
    with_swaps: bool = True,
) -> list[Panel]:
    """Returns some of a run's panels in full. Only these are searched for swaps and reasons.

    Without `ask`, no worker is asked, so they lack the swaps and the closest publications.
    """
    run, scope, hidden = listed.run, viewer.scope, viewer.screen.hidden
    with database.read() as tx:
        names, archives = Names.of(tx, scope), inventory.publications_by_member(tx, scope)
        reasons = seat_reasons.SeatReasons.load(tx, viewer, run)
    troubled = {row.paper: list(row.concerns) for row in rows if row.concerns}
    sought = [(row.paper, name) for row in rows for name in row.seats if name in archives]
    if len(sought) > _MOST_PUBLICATIONS_SOUGHT:
        sought = [pair for pair in sought if pair[0] in troubled][:_MOST_PUBLICATIONS_SOUGHT]
    of_scoring = ask.soon(ClosestPublicationsQuery(pairs=sought)) if ask and sought else None
    swaps = {}
    if ask and with_swaps and troubled:
        swaps = ask(BestSwapsQuery(run=run.id, concerns=troubled, hidden=hidden)).by_paper
    found = of_scoring.result().found if of_scoring else []
    closest = {(paper, name): (title, year) for paper, name, title, year in found}
    return [
        Panel(
            paper=row.paper,
            title=row.title,
            fit=row.fit,
            fit_in_words=listed.scale.word(row.fit),
            seats=[
                PanelSeat(
                    reviewer=name,
                    name=names.person(name),
                    role=seat.role,
                    fit=seat.score,
                    reason=reasons.line((row.paper, name), seat, closest.get((row.paper, name))),
                )
                for name, seat in row.seats.items()
            ],
            concerns=[
                PanelConcern(kind=each.kind, people=each.people, text=_told(each, row, names))
                for each in row.concerns
            ],
            best_swap=_with_text(swaps[row.paper], names) if row.paper in swaps else None,
        )
        for row in rows
    ]


def as_csv(panels: Sequence[Panel]) -> Iterator[bytes]:
    def cells(panel: Panel) -> tuple[object, ...]:
        seats = panel.seats
        return (
            panel.paper,
            panel.title,
            "; ".join(_with_role(seat.name, seat.role) for seat in seats),
            rounded(panel.fit, 3),
            "; ".join(concern.text for concern in panel.concerns),
            panel.best_swap.text if panel.best_swap else "",
            panel.fit_in_words,
            " | ".join(f"{seat.name}: {seat.reason}" for seat in seats),
            "; ".join(dict.fromkeys(concern.kind for concern in panel.concerns)),
            "; ".join(seat.reviewer for seat in seats if seat.role == "reviewer"),
            "; ".join(seat.reviewer for seat in seats if seat.role == "area_chair"),
            rounded(panel.best_swap.fit if panel.best_swap else None, 3),
        )

    return csv_chunks(COLUMNS, map(cells, panels))


def _with_role(name: str, role: str) -> str:
    return name if role == "reviewer" else f"{name} ({role.replace('_', ' ')})"


def _told(concern: Concern, row: PanelRow, names: Names) -> str:
    """Words a concern as a sentence without its full stop."""
    roles = {name: seat.role for name, seat in row.seats.items()}
    *others, last = [
        _with_role(names.person(name), roles.get(name, "reviewer")) for name in concern.people
    ] or ["It"]
    who, detail = f"{', '.join(others)} and {last}" if others else last, concern.detail
    if (rule := detail.removeprefix("breaks ")) != detail:
        detail = f"breaks the rule “{glossary.setting(rule)}”"
    if concern.kind == "open_seat" and concern.people:
        detail = "is pinned to it or has it on the platform, but is not on the panel"
    text = _SENTENCES[concern.kind].format(who=who, detail=detail, lost=_LOST.get(concern.problem))
    return text.strip()


def _with_text(best: BestSwap, names: Names) -> BestSwap:
    own, *other = best.swaps
    leaving, joining = (names.person(name or "") for name in (own.remove, own.add))
    text = f"Replace {leaving} with {joining}" if own.remove else f"Add {joining}"
    if other:
        text = f"Exchange {leaving} for {joining} of paper {other[0].paper}"
    return best.model_copy(update={"text": text})
