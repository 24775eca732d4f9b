"""The blended scores that queries read, kept open until a source of scores changes."""

from peerage.services.matching.formulation.blend import Blend
from peerage.services.matching.formulation.roles import Formulation
from peerage.services.matching.formulation.snapshot import load_snapshot
from peerage.services.matching.formulation.sources import open_blend
from peerage.shared.api.records import Role
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.records import versions
from peerage.shared.records.conflicts import CONFLICT_KINDS
from peerage.shared.records.participants import PARTICIPANT_KINDS
from peerage.shared.results import runs
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

SCORE_KINDS = *PARTICIPANT_KINDS, "bids", "expertise", versions.SIGNALS, versions.SETTINGS


def blend_of(tx: Tx, scope: Scope, blobs: Blobs, role: Role, settings: MatchingSettings) -> Blend:
    """Returns today's scores of all papers by the members of one role."""
    scored = runs.SCORES.latest(tx, scope.conference)
    # Conflicts bear on the scores only through `min_positive_bids`.
    conflicts = CONFLICT_KINDS if settings.min_positive_bids else ()
    key = scored and scored.id, *map(versions.current(tx, scope).get, conflicts)
    return _blend(tx, scope, blobs, role, settings.model_dump_json(exclude_unset=True), key)


@versions.cached_until_changed(*SCORE_KINDS)
def _blend(
    tx: Tx, scope: Scope, blobs: Blobs, role: Role, settings_json: str, _key: object
) -> Blend:
    settings = MatchingSettings.model_validate_json(settings_json)
    with_conflicts = None if settings.min_positive_bids else ()
    snapshot = load_snapshot(tx, scope, settings, conflicts_of=with_conflicts)
    # The blend stays usable after this block, as a memory map outlives its file.
    with open_blend(Formulation(snapshot, role), settings, blobs) as blend:
        return blend
