"""Life after the first run: swaps by hand, and refilling the seats that have come open."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from peerage.services.matching import breaches, inputs
from peerage.services.matching.assigning import assign
from peerage.services.matching.formulation import Formulation
from peerage.services.matching.panels import Brief
from peerage.shared import assignments, runs, schema
from peerage.shared.api.assignments import Breach, Refill, Swap, SwapCheck, Swaps, SwapVerdict
from peerage.shared.api.settings import MatchingSettings, resolved
from peerage.shared.catalogue import views
from peerage.shared.catalogue.conflicts import Pair
from peerage.shared.database import Row, Tx
from peerage.shared.errors import BadInputError, Fault, Findings, Place, shown
from peerage.shared.jobs.kinds import Kind
from peerage.shared.jobs.work import Done, Wait, Work
from peerage.shared.questions import Desk
from peerage.shared.scope import Scope


class _Base:
    """A run, seen from the conference as it is now."""

    def __init__(self, tx: Tx, scope: Scope, run: str) -> None:
        self.run = assignments.usable(tx, scope.conference, run)
        self.settings = MatchingSettings(**self.run.summary["settings"])
        self.inputs = inputs.load(tx, scope)
        self.papers = {paper.id for paper in self.inputs.papers}
        self.roles = {member.id: member.role for member in self.inputs.committee}
        columns = schema.assignment_pairs.c["paper", "reviewer", "role", "score"]
        rows = tx.execute(runs.rows(Kind.ASSIGNMENT, self.run.id).with_only_columns(*columns)).all()
        self.scores: dict[Pair, float] = {
            (paper, reviewer): score
            for paper, reviewer, role, score in rows
            if paper in self.papers and self.roles.get(reviewer) == role
        }

    def swapped(self, swaps: Sequence[Swap]) -> tuple[set[Pair], list[Breach]]:
        """The pairs after the swaps, and the breaches that those bring about."""
        findings, pairs = Findings(), set(self.scores)
        for number, swap in enumerate(swaps, 1):
            if swap.paper not in self.papers:
                findings.fault(Place(row=number), "paper", f"{shown(swap.paper)} takes no part")
            elif swap.remove and (swap.paper, swap.remove) not in pairs:
                findings.fault(Place(row=number), "remove", f"{shown(swap.remove)} is not on it")
            elif swap.add and swap.add not in self.roles:
                findings.fault(
                    Place(row=number), "add", f"{shown(swap.add)} is not on the committee"
                )
            elif (swap.paper, swap.add) in pairs:
                findings.fault(Place(row=number), "add", f"{shown(swap.add)} is on it already")
            pairs.discard((swap.paper, swap.remove))
            pairs.update([(swap.paper, swap.add)] if swap.add else [])
        findings.raise_faults()
        added, removed = pairs - self.scores.keys(), self.scores.keys() - pairs
        return pairs, [
            breach
            for breach in breaches.find(self.inputs, self.settings, pairs)
            if breach.rule != "open_seats" and _involves(breach, added, removed)
        ]


def _involves(breach: Breach, added: Collection[Pair], removed: Collection[Pair]) -> bool:
    if breach.rule == "min_load":
        lost = Counter(r for _, r in removed) - Counter(r for _, r in added)
        return breach.reviewers[0] in lost
    changed = removed if breach.rule == "assigned" else added
    return any(
        paper in breach.papers and reviewer in breach.reviewers for paper, reviewer in changed
    )


def check_swaps(desk: Desk, question: SwapCheck) -> SwapVerdict:
    _, found = _Base(desk.tx, desk.scope, question.base).swapped(question.swaps)
    return SwapVerdict(allowed=not found, breaches=found)


def run_swaps(work: Work) -> Done:
    request, findings = Swaps.model_validate(work.request), Findings()
    with work.database.read() as tx:
        base, written = _Base(tx, work.scope, request.base), views.written(tx, work.scope)
    pairs, found = base.swapped(request.swaps)
    if found:
        faults = [Fault(field=breach.rule, message=breach.message) for breach in found]
        raise BadInputError("The swaps would break the rules; nothing was changed.", faults)
    for paper, reviewer in sorted(written & base.scores.keys() - pairs):
        findings.warn(
            f"{reviewer} was taken off paper {paper}, but their review of it still counts"
        )
    return assign(work, base.inputs, base.settings, Brief(pairs, base.run, fill=False), findings)


def run_refill(work: Work) -> Done | Wait:
    request, findings = Refill.model_validate(work.request), Findings()
    with work.database.read() as tx:
        if wait := inputs.scoring_first(tx, work.scope):
            return wait
        base, written = _Base(tx, work.scope, request.base), views.written(tx, work.scope)
        swapped_out = set(_swapped_out(tx, base.run))
    earlier, given = base.run.summary["settings"], request.settings.chosen()
    settings = resolved({"matching": earlier}, {"matching": given}).matching
    groups = Formulation(base.inputs, "reviewer").groups
    if request.group and not groups.members(request.group).any():
        raise BadInputError(f"No reviewer is in the group {shown(request.group)}.")
    brief = Brief(
        _staying(base, written, findings), base.run, barred=swapped_out, group=request.group
    )
    return assign(work, base.inputs, settings, brief, findings)


def _swapped_out(tx: Tx, run: Row) -> Iterator[Pair]:
    """The pairs that someone took apart on the way to this run. A refill must not undo that."""
    while run.summary["base"]:
        job = tx.execute(schema.jobs.select().filter_by(id=run.id)).one()
        swaps = Swaps.model_validate(job.request).swaps if job.kind == Kind.SWAP else []
        yield from ((swap.paper, swap.remove) for swap in swaps if swap.remove)
        run = assignments.find(tx, run.conference_id, run.summary["base"])


def _staying(base: _Base, reviewed: set[Pair], findings: Findings) -> set[Pair]:
    """All but those in conflict, those declined, and the weakest of a load that is too high now."""
    found, written = base.inputs, reviewed & base.scores.keys()
    for paper, reviewer in sorted(written & found.conflicts.keys()):
        findings.warn(
            f"{reviewer} has reviewed paper {paper} but has a conflict: delete the review"
        )
    for paper, reviewer in sorted(written & found.declines):
        findings.warn(f"{reviewer} declined paper {paper} but has reviewed it, and so stays")
    firm = written | (found.assigned - found.declines)
    staying = (firm | (base.scores.keys() - found.declines)) - found.conflicts.keys()
    load = Counter(reviewer for _, reviewer in staying)
    # The conference's own limit moves with the number of papers, and is no reason to move anyone.
    limits = {member.id: member.max_load for member in found.committee}
    for pair in sorted(staying - firm, key=lambda pair: (base.scores[pair], pair)):
        if (limit := limits[pair[1]]) is not None and load[pair[1]] > limit:
            staying.remove(pair)
            load[pair[1]] -= 1
    return staying
