"""The sources of a pair's score, lined up with the papers and members that are being matched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from peerage.services.matching.formulation import uploads
from peerage.services.matching.formulation.areas import parent_area
from peerage.services.matching.formulation.bids import Bids
from peerage.services.matching.formulation.blend import Blend, Source, shares
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import Snapshot
from peerage.services.matching.formulation.uploads import UNIT
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.affinity import BIDS, SUBJECTS, TEXT
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Fault, ValidationReport, listed
from peerage.shared.notices import MatchNotice, Notice, ScoreNotice
from peerage.shared.records import corpus, queries
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx
from peerage.shared.storage.score_matrix import ScoreMatrix

# These come with CMT's and HotCRP's exports unasked, and count only if they are given a weight.
_OF_PLATFORMS = "suggestions", "topics"


@contextmanager
def open_blend(
    formulation: Formulation, settings: MatchingSettings, blobs: Blobs, report: ValidationReport
) -> Iterator[Blend]:
    """Yields the blend of the conference's sources for one role, with their files held open."""
    snapshot = formulation.snapshot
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
            sources.setdefault(TEXT, uploads.nothing_known(formulation.shape))
        if _has_subjects(
            formulation, settings, [*sources, BIDS] if snapshot.bids else [*sources], report
        ):
            from peerage.services.matching.formulation.subjects import relevance_of

            ours, theirs = (
                tuple(tuple(row.subjects) for row in rows)
                for rows in (formulation.papers, formulation.members)
            )
            sources[SUBJECTS] = relevance_of(ours, theirs, settings.has_primary_subjects).rows
        if snapshot.bids:
            bids = Bids(formulation, settings)
            sources[BIDS] = bids.rows
            for name in sorted(bids.ignored, key=natural_key):
                report.note(MatchNotice.BIDS_IGNORED(person=name, least=settings.min_positive_bids))
        if not sources:
            report.note(MatchNotice.NO_EVIDENCE())
        weights = shares(list(sources), settings.weights)
        _fit_uploads(formulation, sources, matrices, is_blended=len(weights) > 1)
        blend = Blend(sources, weights, formulation.shape)
        report.note(*model_notices(snapshot, blend))
        yield blend


def require_usable(tx: Tx, scope: Scope, snapshot: Snapshot, settings: MatchingSettings) -> None:
    """Refuses a match that would leave out a signal, or put self-assessments on a wrong scale."""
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
    """Puts uploaded sources on the blend's scale, and self-assessments among the text scores."""
    snapshot = formulation.snapshot
    for name in sources.keys() & {TEXT, *snapshot.uploaded}:
        is_uploaded = name in snapshot.uploaded
        bounds = uploads.bounds(snapshot.matrices[name], matrices[name]) if is_uploaded else UNIT
        if is_blended:
            sources[name], bounds = uploads.from_0_to_1(sources[name], bounds), UNIT
        elif name != TEXT and bounds[0] < 0:
            sources[name] = uploads.lowest_where_unknown(sources[name], bounds[0])
        if name == TEXT and snapshot.ratings:
            sources[name] = uploads.with_ratings(sources[name], bounds, formulation)


def _has_subjects(
    formulation: Formulation,
    settings: MatchingSettings,
    others: list[str],
    report: ValidationReport,
) -> bool:
    """Returns whether subjects are a source. Free keywords are none, if there is any other."""
    snapshot = formulation.snapshot
    # Area chairs are assigned whenever reviewers can be, if need be on no evidence.
    members = formulation.members if formulation.role == "reviewer" else snapshot.committee
    known = {parent_area(subject) for member in members for subject in member.subjects}
    is_known = [parent_area(s) in known for paper in formulation.papers for s in paper.subjects]
    if not (known and is_known):
        return False
    if 2 * sum(is_known) >= len(is_known) or not any(map(settings.weights.get, others)):
        return True
    report.note(MatchNotice.SUBJECTS_NOT_USED(known=sum(is_known), given=len(is_known)))
    return False


def model_notices(snapshot: Snapshot, blend: Blend) -> list[Notice]:
    """Returns a notice if the blend has text scores of another model than the configured one."""
    if snapshot.model_mismatch is None or TEXT not in blend.weights:
        return []
    used, configured = snapshot.model_mismatch
    return [ScoreNotice.OTHER_MODEL(used=used, configured=configured)]
