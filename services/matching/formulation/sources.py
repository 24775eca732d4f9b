"""The sources of a pair's score, lined up with the papers and members that are being matched."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from peerage.services.matching.formulation.bids import Bids
from peerage.services.matching.formulation.blend import Blend, Source, shares
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import Snapshot
from peerage.shared.api.settings import MatchingSettings
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.sources import BIDS, SUBJECTS, TEXT
from peerage.shared.errors import BadInputError, ValidationReport, counted, listed
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.score_matrix import ScoreMatrix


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
        sources: dict[str, Source] = {
            name: stack.enter_context(ScoreMatrix.open(blobs, blob)).aligned(*ids)
            for name, blob in snapshot.matrices.items()
        }
        # Area chairs are assigned whenever reviewers can be, if need be on no evidence.
        members = formulation.members if formulation.role == "reviewer" else snapshot.committee
        if all(any(row.subjects for row in rows) for rows in (formulation.papers, members)):
            from peerage.services.matching.formulation.subjects import relevance_of

            ours, theirs = (
                tuple(tuple(row.subjects) for row in rows)
                for rows in (formulation.papers, formulation.members)
            )
            sources[SUBJECTS] = relevance_of(ours, theirs, settings.has_primary_subjects).rows
        if snapshot.bids:
            bids = Bids(formulation, settings)
            sources[BIDS] = bids.rows
            if bids.ignored:
                report.warn(
                    f"The positive bids of {counted(len(bids.ignored), 'reviewer')} are ignored, "
                    f"as each made fewer than {settings.min_positive_bids}: "
                    f"{listed(sorted(bids.ignored, key=natural_key))}"
                )
        if not sources:
            report.warn(
                "The conference has no scores, no subject areas on both sides and no bids, so "
                "papers are assigned by loads and conflicts alone, whoever knows the topic. To "
                "compute scores, it needs papers with text and reviewers with archives"
            )
        blend = Blend(sources, shares(list(sources), settings.weights, report), formulation.shape)
        for warning in model_warnings(snapshot, blend):
            report.warn(warning)
        if snapshot.has_unused_ratings:
            report.warn(
                "Self-assessments are not used, as they count only among text scores that peerage "
                "computes. To weigh them here, import them as bids or as a signal"
            )
        yield blend


def model_warnings(snapshot: Snapshot, blend: Blend) -> list[str]:
    """Returns a warning if the blend has text scores of another model than the configured one."""
    if snapshot.model_mismatch is None or TEXT not in blend.weights:
        return []
    used, configured = snapshot.model_mismatch
    return [
        f"The scores are those of {used}, although scoring.model is {configured}. To use "
        f"{configured}, score again without naming a model"
    ]
