"""Opening the sources of pairs' scores for one role, and rescaling the uploaded ones."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import compress

import numpy as np

from peerage.services.matching.formulation.areas import parent_area
from peerage.services.matching.formulation.bids import Bids
from peerage.services.matching.formulation.blend import Blend, Shape, Source, shares
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import MatchingSnapshot
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.affinity import BIDS, SUBJECTS, TEXT
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Fault, ValidationReport, listed
from peerage.shared.notices import MatchNotice, Notice, ScoreNotice
from peerage.shared.numerics.arrays import Floats
from peerage.shared.records import corpus, queries
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import ScoreMatrix

# CMT's and HotCRP's exports always include these signals, so they count only if given a weight.
_OF_PLATFORMS = "suggestions", "topics"
Bounds = tuple[float, float]  # the ends of a source's scale

_UNIT: Bounds = 0, 1

_MOST_KEPT = 64
_bounds_by_blob: dict[str, Bounds] = {}


@contextmanager
def open_blend(
    formulation: Formulation,
    settings: MatchingSettings,
    blobs: Blobs,
    report: ValidationReport | None = None,
) -> Iterator[Blend]:
    """Yields one role's blended scores, with their files held open. Notices go to `report`."""
    snapshot, report = formulation.snapshot, report or ValidationReport()
    ids = list(formulation.row_of), list(formulation.column_of)
    if not all(ids):
        lacking = f"{formulation.noun}s" if formulation.papers else "papers"
        raise BadInputError(f"There are no {lacking} to match.")
    with ExitStack() as stack:
        matrices = {
            name: stack.enter_context(ScoreMatrix.open(blobs, blob))
            for name, blob in snapshot.matrices.items()
        }
        sources: dict[str, Source] = {name: own.aligned(*ids) for name, own in matrices.items()}
        if snapshot.ratings:
            sources.setdefault(TEXT, _nothing_known(formulation.shape))
        others = [*sources, BIDS] if snapshot.bids else [*sources]
        if _has_subjects(formulation, settings, others, report):
            from peerage.services.matching.formulation.subjects import relevance_of

            ours, theirs = (
                tuple(tuple(row.subjects) for row in rows)
                for rows in (formulation.papers, formulation.members)
            )
            sources[SUBJECTS] = relevance_of(ours, theirs, settings.has_primary_subjects).rows
        if snapshot.bids:
            bids = Bids(formulation, settings)
            sources[BIDS] = bids.rows
            for name in (formulation.members[column].id for column in bids.ignored):
                report.note(MatchNotice.BIDS_IGNORED(person=name, least=settings.min_positive_bids))
        if not sources:
            report.note(MatchNotice.NO_EVIDENCE())
        weights = shares(list(sources), settings.weights)
        _fit_uploads(formulation, sources, matrices, is_blended=len(weights) > 1)
        blend = Blend(sources, weights, formulation.shape)
        report.note(*model_notices(snapshot, blend))
        yield blend


def estimated_among(
    snapshot: MatchingSnapshot, blobs: Blobs, paper: str, members: Sequence[str]
) -> set[str]:
    """Returns the members whose text score for a paper has no evidence, and so is estimated."""
    unrated = [member for member in members if (paper, member) not in snapshot.ratings]
    if TEXT not in snapshot.matrices or not unrated:
        return set(unrated)
    with ScoreMatrix.open(blobs, snapshot.matrices[TEXT]) as matrix:
        return set(compress(unrated, np.isnan(matrix.pick([paper], unrated)[0])))


def require_usable(
    tx: Tx, scope: Scope, snapshot: MatchingSnapshot, settings: MatchingSettings
) -> None:
    """Refuses a match if a signal has no weight, or self-assessments do not fit their scale."""
    stored = queries.settings(tx, scope, {})
    if snapshot.ratings:
        corpus.require_rating_scale(tx, scope, stored.scoring)
    has_subjects = all(
        any(r.subjects for r in own) for own in (snapshot.papers, snapshot.committee)
    )
    others = snapshot.bids or snapshot.ratings or has_subjects or len(snapshot.matrices) > 1
    optional = {TEXT, *_OF_PLATFORMS, (stored.elicitation.suggested_by or "").lower()}
    if others and (idle := sorted(snapshot.matrices.keys() - settings.weights.keys() - optional)):
        raise BadInputError(
            f"`matching.weights` gives no weight to the signal {listed(idle)}. Give it one, as in "
            f"--set matching.weights.{idle[0]}=0.3, or 0 to leave it out.",
            [Fault(field="matching.weights", message=f"does not name {name}") for name in idle],
        )


def _fit_uploads(
    formulation: Formulation,
    sources: dict[str, Source],
    matrices: dict[str, ScoreMatrix],
    *,
    is_blended: bool,
) -> None:
    """Rescales uploaded sources for the blend, and puts self-assessments into the text scores."""
    snapshot = formulation.snapshot
    for name in sources.keys() & {TEXT, *snapshot.uploaded}:
        if name == TEXT and not (is_blended or snapshot.ratings):
            continue  # It is used as it is, and finding its scale would read all of it.
        is_uploaded = name in snapshot.uploaded
        bounds = _bounds(snapshot.matrices[name], matrices[name]) if is_uploaded else _UNIT
        if is_blended:
            sources[name], bounds = _from_0_to_1(sources[name], bounds), _UNIT
        elif name != TEXT and bounds[0] < 0:
            sources[name] = _lowest_where_unknown(sources[name], bounds[0])
        if name == TEXT and snapshot.ratings:
            sources[name] = _with_ratings(sources[name], bounds, formulation)


def _has_subjects(
    formulation: Formulation,
    settings: MatchingSettings,
    others: list[str],
    report: ValidationReport,
) -> bool:
    """Returns whether to use subjects as a source of scores.

    If most of the papers' subjects are free keywords that no member has, subjects are used only
    when no other source has a weight.
    """
    snapshot = formulation.snapshot
    # Area chairs go by the whole committee's subjects, so that they can be assigned whenever
    # reviewers can, if need be with no evidence.
    members = formulation.members if formulation.role == "reviewer" else snapshot.committee
    known = {parent_area(subject) for member in members for subject in member.subjects}
    is_known = [parent_area(s) in known for paper in formulation.papers for s in paper.subjects]
    if not (known and is_known):
        return False
    if 2 * sum(is_known) >= len(is_known) or not any(map(settings.weights.get, others)):
        return True
    report.note(MatchNotice.SUBJECTS_NOT_USED(known=sum(is_known), given=len(is_known)))
    return False


def model_notices(snapshot: MatchingSnapshot, blend: Blend) -> list[Notice]:
    """Returns a notice if the text scores come from a model other than the configured one."""
    if snapshot.model_mismatch is None or TEXT not in blend.weights:
        return []
    used, configured = snapshot.model_mismatch
    return [ScoreNotice.OTHER_MODEL(used=used, configured=configured)]


def _bounds(blob: str, matrix: ScoreMatrix) -> Bounds:
    """Returns the ends of a matrix's scale. They are cached, as finding them reads all of it."""
    if (found := _bounds_by_blob.get(blob)) is None:
        if len(_bounds_by_blob) >= _MOST_KEPT:
            _bounds_by_blob.clear()
        found = _bounds_by_blob[blob] = _scale_of(*matrix.bounds())
    return found


def _scale_of(lowest: float, highest: float) -> Bounds:
    """Guesses the scale: 0 to a power of ten if the scores span most of that, else their range."""
    if lowest >= 0 and highest <= 1:
        return _UNIT
    if lowest == highest:
        return min(lowest, 0), max(highest, 0)
    power = 10.0 ** math.ceil(math.log10(highest)) if highest > 0 else 0
    return (0, power) if 0 <= lowest < 0.4 * power and highest > 0.6 * power else (lowest, highest)


def _from_0_to_1(source: Source, scale: Bounds) -> Source:
    low, high = scale
    return source if scale == _UNIT else lambda rows: (source(rows) - low) / (high - low)


def _lowest_where_unknown(source: Source, lowest: float) -> Source:
    return lambda rows: np.nan_to_num(source(rows), nan=lowest)


def _nothing_known(shape: Shape) -> Source:
    return lambda rows: np.full((rows.stop - rows.start, shape[1]), np.nan, np.float32)


def _with_ratings(source: Source, scale: Bounds, formulation: Formulation) -> Source:
    """Returns the source with each self-assessed pair's score replaced by the rescaled rating."""
    low, high = scale
    by_row: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (paper, reviewer), share in formulation.snapshot.ratings.items():
        if paper in formulation.row_of and reviewer in formulation.column_of:
            row, column = formulation.row_of[paper], formulation.column_of[reviewer]
            by_row[row][column] = low + share * (high - low)

    def rated(rows: slice) -> Floats:
        scores = source(rows)
        for row in range(rows.start, rows.stop):
            if own := by_row.get(row):
                scores[row - rows.start, list(own)] = list(own.values())
        return scores

    return rated
