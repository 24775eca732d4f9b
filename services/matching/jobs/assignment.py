"""The assignment job: reviewers first, then area chairs with their seniors."""

import json
import secrets
from collections.abc import Collection

from peerage.services.matching.formulation import alternates, integrity, kept_seats, panels, seniors
from peerage.services.matching.formulation.panels import AssignmentRequest, PanelFiller, Panels
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot, load_snapshot
from peerage.services.matching.formulation.sources import open_blend, require_usable
from peerage.services.matching.jobs import inputs, notices, recording
from peerage.services.matching.jobs.inputs import Provenance
from peerage.services.matching.solvers import objectives
from peerage.shared.api.records import ROLES
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain import duplicates, hierarchy
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import PairIds, by_paper, load_contradiction
from peerage.shared.domain.seats import SeatHistory
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import MatchNotice
from peerage.shared.records import queries
from peerage.shared.results import assignments, runs, seating
from peerage.shared.runtime.jobs import missed
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx

_SEED_BITS = 53  # JavaScript would round a larger seed in a JSON reply.


def run_assignment(work: Work, request: MatchingSettings) -> Done | Wait:
    """Makes a new assignment, once the scores are up to date."""
    with work.database.read() as tx:
        settings = queries.settings(tx, work.scope, {"matching": request.chosen()}).matching
        if wait := inputs.wait_for_scores(tx, work):
            return wait
    return match_afresh(work, settings)


def match_afresh(work: Work, settings: MatchingSettings, beside: str | None = None) -> Done:
    """Fills every seat to which nobody has a claim. With `beside`, the result is only a trial."""
    with work.database.read() as tx:
        snapshot = load_snapshot(tx, work.scope, settings)
        read = inputs.store(tx, work)
        held, senior_of = _hidden_panels(tx, work, snapshot)
        current = runs.ASSIGNMENT.current(tx, work.scope.conference)
        history = assignments.history(tx, current.id) if current else SeatHistory()
        earlier = seating.seats_of(tx, work.scope, current.id) if current else {}
    kept_seats.require_room_for_pins(snapshot, settings)
    frozen = {paper for paper, _ in held}
    written = {pair: earlier[pair] for pair in earlier.keys() & snapshot.written}
    kept = kept_seats.seats_to_keep(snapshot, settings, written, history)
    kept = {pair for pair in kept if pair[0] not in frozen} | held
    closed = {paper.id for paper in snapshot.papers if paper.is_closed}
    senior_of = _seniors_among(snapshot, kept) | senior_of
    wanted = AssignmentRequest(kept, frozen=frozen | closed, seniors=senior_of, beside=beside)
    return assign(work, snapshot, settings, wanted, read, ValidationReport())


def _seniors_among(snapshot: MatchingSnapshot, kept: Collection[PairIds]) -> dict[str, str]:
    """Infers each area chair's senior from the kept seats, where that link can still hold."""
    committee = snapshot.participants.committee
    roles = {pair: committee[pair[1]].role for pair in kept} if snapshot.has_seniors else {}
    return hierarchy.lasting_seniors(committee, hierarchy.inferred_seniors(roles))


def _hidden_panels(
    tx: Tx, work: Work, snapshot: MatchingSnapshot
) -> tuple[set[PairIds], dict[str, str]]:
    """Returns the current seats of the papers that are hidden from whoever started the job.

    It also returns every area chair's senior: keeping only some of these links would reveal which
    area chairs have a hidden paper.
    """
    hidden = inputs.hidden_papers(tx, work)
    if not hidden or (current := runs.ASSIGNMENT.current(tx, work.scope.conference)) is None:
        return set(), {}
    all_seats = seating.seats_of(tx, work.scope, current.id)
    seats = {pair: seat for pair, seat in all_seats.items() if pair[0] in hidden}
    lost = snapshot.problems(seats)
    held = {pair for pair in seats if lost.get(pair) not in ("removed", "withdrawn")}
    committee = snapshot.participants.committee
    return held, hierarchy.lasting_seniors(committee, current.summary.seniors)


def assign(
    work: Work,
    snapshot: MatchingSnapshot,
    settings: MatchingSettings,
    request: AssignmentRequest,
    read: Provenance,
    report: ValidationReport,
) -> Done:
    """Fills the seats of each role in turn, and records the result as a run."""
    settings.require_soft_rules_set()
    if settings.is_drawn and settings.seed is None:
        settings = settings.model_copy(update={"seed": secrets.randbits(_SEED_BITS)})
    with work.database.read() as tx:
        if request.base is None:  # A revision uses the same score sources as its base run.
            require_usable(tx, work.scope, snapshot, settings)
        report.note(*missed.notices(tx, work.id))
    for member in snapshot.committee:
        if contradiction := load_contradiction(member.min_load, member.max_load):
            report.note(MatchNotice.LOADS_CONTRADICT(person=member.id, problem=contradiction))
    notices.warn_of_overruled_pins(snapshot, report)
    budget = objectives.budget_of(settings)
    others = duplicates.other_ids(snapshot.committee)
    taken = set(request.kept)
    filled: list[Panels] = []
    revised = request.base.run if request.base else None
    suspects: list[PairIds] = []
    for done, role in enumerate(ROLES):
        formulation = Formulation(snapshot, role)
        has_seats = settings.area_chairs_per_paper or len(formulation.pair_numbers(request.kept))
        if role == "reviewer":
            notices.warn_of_idle_rules(formulation, settings, report)
        elif not (formulation.members and has_seats):
            continue
        work.progress(0.6 + 0.3 * done, f"Assigning {formulation.noun}s")
        in_another_role = [(paper, other) for paper, r in taken for other in others.get(r, ())]
        barred = [*request.barred, *in_another_role, *snapshot.apart_from(taken)]
        # All roles have the same score sources, so only the first role reports their notices.
        with open_blend(formulation, settings, work.blobs, None if filled else report) as blend:
            filler = PanelFiller(formulation, blend, settings, request, barred, budget)
            has_seniors = role == "area_chair" and snapshot.has_seniors
            filled += _fill_with_seniors(work, filler) if has_seniors else [panels.fill(filler)]
            if revised is None:
                own = next(each for each in filled if each.formulation is formulation)
                suspects += alternates.wanted_suspects(own, blend)
            if role == "reviewer":
                findings = integrity.for_run(filled[0], blend, settings, request.base)
                notices.warn_of_papers_without_evidence(filled[0], blend, report)
        taken.update(filled[-1].parts)  # `parts` has every new pair.
    notices.warn_of_seniors(snapshot, settings, filled[-1], report)
    wanted = revised.blobs.get(runs.WANTED) if revised else None
    read.blobs[runs.WANTED] = wanted or work.blobs.put(json.dumps(by_paper(suspects)).encode())
    return recording.record(work, filled, findings, settings, request, read, budget, report)


def _fill_with_seniors(work: Work, chairs: PanelFiller) -> list[Panels]:
    formulation = Formulation(chairs.formulation.snapshot, SENIOR)
    with open_blend(formulation, chairs.settings, work.blobs) as blend:
        return seniors.fill(chairs, formulation, blend)
