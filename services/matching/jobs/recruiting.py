"""The recruiting job: the forecast, the gaps, the choice of prospects, and the authors' duties."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from peerage.services.matching.formulation import duties, forecast
from peerage.services.matching.formulation.forecast import Staffing
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot, load_snapshot
from peerage.services.matching.formulation.sources import open_blend
from peerage.services.matching.jobs import inputs
from peerage.services.matching.solvers import recruits
from peerage.services.matching.solvers.pairs import no_pairs
from peerage.services.matching.solvers.problem import FORBIDDEN
from peerage.shared.api.records import ROLES
from peerage.shared.api.recruiting import ProspectSource, Recruit
from peerage.shared.api.settings import Settings
from peerage.shared.domain.affinity import TEXT, too_many_pairs
from peerage.shared.domain.conflicts.pairs import Conflicts
from peerage.shared.domain.people import PairIds, Paper, Participants
from peerage.shared.errors import BadInputError
from peerage.shared.notices import Notice, RecruitingNotice
from peerage.shared.numerics.arrays import Floats, Ints
from peerage.shared.records import corpus, prospect_pool, queries, versions
from peerage.shared.records.calendar import calendar_of
from peerage.shared.records.prospect_pool import Candidate
from peerage.shared.results import prospect_scores, runs, seating
from peerage.shared.results.runs import Basis, StoredRecruitingSummary
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import ProspectScoresRequest, RecruitingRequest
from peerage.shared.runtime.jobs.work import Done, Wait, Work
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import ScoreMatrix

_WELL_SERVED = 75  # the percentile of papers whose fit the default `min_fit` is measured from


def run_recruiting(work: Work, request: RecruitingRequest) -> Done | Wait:
    """Works from the papers that are not hidden from whoever started the job."""
    scope, notices = work.scope, list[Notice]()
    with work.database.read() as tx:
        settings = queries.settings(tx, scope, {"recruiting": request.settings.chosen()})
        own, hidden = settings.recruiting, inputs.hidden_papers(tx, work)
        basis = Basis(versions=versions.current(tx, scope))
        sources = prospect_pool.sources_of(tx, scope, own, limited=request.limited)
        drawn = [*sources, "authors"] if own.reviews_per_submission else sources
        pool = list(prospect_pool.load(tx, scope, drawn, hidden).values())
        snapshot = load_snapshot(tx, scope, settings.matching)
        own.require_plausible_tracks({paper.track for paper in snapshot.papers})
        papers = [p for p in snapshot.papers if p.id not in hidden and not p.is_closed]
        candidates = prospect_pool.scored_among(pool, own, sources) if papers else []
        shard = ProspectScoresRequest(settings=own, sources=sources, hidden=sorted(hidden))
        scored = (
            _with_prospects(tx, work, snapshot, candidates, shard, notices) if papers else snapshot
        )
        if isinstance(scored, Wait):
            return scored
        work.progress(0.6, "Finding the prospects' conflicts")
        conflicts = prospect_pool.conflicts_with(tx, scope, candidates)
        seats = _seats(tx, work, snapshot) if own.reviews_per_submission else set()
        calendar = calendar_of(tx, scope)

    participants, authors = snapshot.participants, {member for _, member in snapshot.authors}
    staffings: dict[str, Staffing] = {
        role: Staffing.of(role, settings, participants, authors) for role in ROLES
    }
    shown = [paper for paper in snapshot.papers if paper.id not in hidden]
    summary = StoredRecruitingSummary(
        settings=own,
        forecast=forecast.forecast(participants, settings, authors, pool),
        papers=len(papers),
        candidates=sum(each.state == "listed" for each in candidates),
        duties=list(duties.unmet_duties(shown, snapshot, staffings, pool, seats, calendar)),
        left_out=sorted(hidden),
    )
    if papers:
        staffing = staffings[own.recruit_role]
        scores = _scores(work, Formulation(scored, own.recruit_role, papers), staffing, conflicts)
        demand = np.array([staffing.seats(paper) for paper in papers])
        work.progress(0.7, "Finding the gaps")
        _add_gaps(summary, papers, scores[:, : len(staffing.members)], demand, staffing)
        notices += _add_recruits(work, summary, papers, scores, demand, staffing, candidates)
        notices += _without_evidence(work, scored, summary.recruits, candidates)
    notices += (notice for staffing in staffings.values() for notice in staffing.notices())
    notices += _of_pool(pool, settings, sources)
    if not summary.forecast.papers:
        notices.append(RecruitingNotice.NO_PAPERS_EXPECTED())
    return Done(lambda tx: runs.RECRUITING.save(tx, work, summary, notices, {}, basis))


def _with_prospects(
    tx: Tx,
    work: Work,
    snapshot: MatchingSnapshot,
    candidates: list[Candidate],
    shard: ProspectScoresRequest,
    notices: list[Notice],
) -> MatchingSnapshot | Wait:
    """Returns the snapshot with the prospects as members, or the job that has to score them."""
    papers, committee = snapshot.participants.papers, snapshot.participants.committee
    committee = committee | {each.member.id: each.member for each in candidates}
    if excess := too_many_pairs(len(papers), len(committee), work.config.max_pairs):
        raise BadInputError(
            f"With its prospects, the conference has {excess}. Narrow `recruiting.sources`, or "
            "raise `recruiting.min_publications`."
        )
    snapshot = replace(snapshot, participants=Participants(papers, committee))
    scoring = prospect_scores.settings_of(tx, work.scope)
    texts = prospect_pool.corpus_with(corpus.load(tx, work.scope, scoring), candidates)
    has_texts = any(texts.archives.values()) and any(p.title or p.abstract for p in papers.values())
    if TEXT in snapshot.uploaded:
        if _uploaded_for(work, snapshot, candidates) or not any(c.documents for c in candidates):
            return snapshot
        notices += [RecruitingNotice.UPLOADED_SCORES_LACK_PROSPECTS()] * has_texts
    if not has_texts:
        return snapshot
    blob = prospect_scores.find(tx, work.scope, prospect_scores.digest(texts, scoring))
    if blob is None:
        return Wait([specs.PROSPECT_SCORES.job(shard)], "Scoring", until=0.6)
    matrices, uploaded = snapshot.matrices | {TEXT: blob}, set(snapshot.uploaded) - {TEXT}
    return replace(snapshot, matrices=matrices, uploaded=uploaded, ratings={})


def _uploaded_for(work: Work, snapshot: MatchingSnapshot, candidates: list[Candidate]) -> set[str]:
    """Returns the prospects whom the uploaded text scores cover."""
    with ScoreMatrix.open(work.blobs, snapshot.matrices[TEXT]) as matrix:
        return {each.member.id for each in candidates}.intersection(matrix.reviewers)


def _seats(tx: Tx, work: Work, snapshot: MatchingSnapshot) -> set[PairIds]:
    """Returns the current assignment's seats that still hold, or else the platform's."""
    if (run := runs.ASSIGNMENT.current(tx, work.scope.conference)) is None:
        return snapshot.proposed | snapshot.assigned
    seats = seating.seats_of(tx, work.scope, run.id)
    return seats.keys() - snapshot.problems(seats).keys()


def _scores(work: Work, everybody: Formulation, staffing: Staffing, theirs: Conflicts) -> Floats:
    """Returns the scores of the members and then the prospects, whose conflicts are `theirs`."""
    settings, members = staffing.settings, len(staffing.members)
    if not everybody.members:
        return np.zeros(everybody.shape, np.float32)
    with open_blend(everybody, settings.matching, work.blobs) as blend:
        scores = blend.scores()
    everybody.forbid(scores, (), no_pairs())
    scores.flat[everybody.numbers_of(everybody.snapshot.conflicts.kept_apart)] = FORBIDDEN
    found = everybody.numbers_of(theirs.kept_apart)
    scores.flat[found[found % len(everybody.members) >= members]] = FORBIDDEN
    return scores


def _add_gaps(
    summary: StoredRecruitingSummary,
    papers: list[Paper],
    scores: Floats,
    demand: Ints,
    staffing: Staffing,
) -> None:
    from peerage.services.matching.formulation import topics  # It is slow to import.

    loads = np.array([staffing.load(member) for member in staffing.members], np.int64)
    scores, loads = scores[:, loads > 0], loads[loads > 0]
    given = summary.settings.min_fit
    summary.min_fit = _usual_min_fit(scores, staffing.seats()) if given is None else given
    summary.gaps = topics.gaps(papers, recruits.open_seats(scores, demand, loads, summary.min_fit))


def _usual_min_fit(scores: Floats, seats: int) -> float:
    """Returns the score halfway from an average pair to the last seat of a well-served paper."""
    if not (is_allowed := np.isfinite(scores)).any():
        return 0
    average = float(scores.mean(where=is_allowed, dtype=np.float64))
    last = np.partition(scores, place := -min(max(seats, 1), scores.shape[1]), axis=1)[:, place]
    well_served = float(np.percentile(last.clip(average), _WELL_SERVED))
    return math.floor(500 * (average + well_served)) / 1000


def _add_recruits(
    work: Work,
    summary: StoredRecruitingSummary,
    papers: list[Paper],
    scores: Floats,
    demand: Ints,
    staffing: Staffing,
    candidates: list[Candidate],
) -> Iterator[Notice]:
    """Chooses as if everybody who has been invited will join. Yields what the chair should know."""
    if (count := summary.settings.count) is None:
        count = forecast.still_to_choose(summary.forecast.of(staffing.role), staffing.settings)
        if not count and summary.gaps:
            yield RecruitingNotice.NOBODY_MISSING()
    people = [*staffing.members, *(each.member for each in candidates)]
    loads = np.array([staffing.load(person) for person in people], np.int64)
    unasked = [each for each in candidates if each.state == "listed"]
    first = len(people) - len(unasked)  # They come last.
    if count and unasked:
        choices = recruits.choose(
            *(scores[:, :first], scores[:, first:], demand, loads[:first], loads[first:], count),
            progress=lambda share: work.progress(0.75 + 0.25 * share, "Choosing prospects"),
        )
        for prospect, gain, rows in choices:
            chosen = unasked[prospect].shown()
            summary.recruits.append(
                Recruit(
                    **chosen.model_dump(include={"name", "email", "institution", "source"}),
                    prospect=chosen.id,
                    gain=round(gain, 4),
                    papers=[papers[row].id for row in rows],
                )
            )
    if idle := sum(not each.gain for each in summary.recruits):
        yield RecruitingNotice.RECRUITS_WITHOUT_GAIN(count=idle)
    if len(summary.recruits) < count:
        yield RecruitingNotice.TOO_FEW_PROSPECTS(chosen=len(summary.recruits), wanted=count)


def _without_evidence(
    work: Work, snapshot: MatchingSnapshot, chosen: list[Recruit], candidates: list[Candidate]
) -> Iterator[Notice]:
    known = {each.member.id for each in candidates if each.documents}
    if TEXT in snapshot.uploaded:
        known = _uploaded_for(work, snapshot, candidates)
    for recruit in chosen:
        if recruit.prospect not in known:
            yield RecruitingNotice.RECRUITS_WITHOUT_EVIDENCE(prospect=recruit.prospect)


def _of_pool(
    pool: list[Candidate], settings: Settings, sources: list[ProspectSource]
) -> Iterator[Notice]:
    least = settings.recruiting.min_publications
    for each in (each for each in pool if not each.is_member):
        if each.is_repeat:
            yield RecruitingNotice.PROSPECTS_REPEATED(prospect=each.member.id)
        elif each.state == "accepted":
            yield RecruitingNotice.ACCEPTED_BUT_NO_MEMBER(prospect=each.member.id)
        elif each.state == "listed" and each.source in sources and len(each.documents) < least:
            yield RecruitingNotice.PROSPECTS_UNQUALIFIED()
