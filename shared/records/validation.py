"""The checks that need the stored records: a batch may be right alone, and wrong beside them."""

from functools import partial

from peerage.shared.api.settings import checked
from peerage.shared.domain import answers
from peerage.shared.domain.people import load_contradiction
from peerage.shared.errors import BadInputError, Place, shown
from peerage.shared.records import merging, queries
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import ARCHIVES, REVIEWERS, REVIEWS
from peerage.shared.storage.database import Tx


def validate(tx: Tx, batch: RecordBatch) -> None:
    """Raises BadInputError with every fault of the batch, as it would be once it is merged."""
    _check_loads(tx, batch)
    _check_reviews(tx, batch)
    if batch.settings:
        merged = batch.settings_over(queries.stored_settings(tx, batch.scope))
        checked(merged, batch.report, Place())
    batch.report.raise_faults()
    if batch.entries[ARCHIVES] and not batch.may_change_archives:
        raise BadInputError(
            "Archives belong to the whole organisation, so a key that is limited to one "
            "conference cannot change them; nothing was changed."
        )


def _check_loads(tx: Tx, batch: RecordBatch) -> None:
    """Checks those whose loads the batch sets. Wrong stored loads block no other change."""
    setting_loads = {
        key: entry
        for key, entry in batch.entries[REVIEWERS].items()
        if "min_load" in entry.values or "max_load" in entry.values
    }
    merged = merging.reviewers(tx, batch).after if setting_loads else {}
    for key, (place, values) in setting_loads.items():
        if contradiction := load_contradiction(merged[key]["min_load"], merged[key]["max_load"]):
            given, stored = (
                ("max_load", "min_load") if "max_load" in values else ("min_load", "max_load")
            )
            advice = f"reviewer {shown(key[0])} has that {stored} already, so give both"
            batch.report.fault(place, given, f"{contradiction}: {advice}")


def _check_reviews(tx: Tx, batch: RecordBatch) -> None:
    merged = merging.pairs(tx, batch, REVIEWS).after
    for key, entry in batch.entries[REVIEWS].items():
        answers.require_complete(merged[key], batch.form, partial(batch.report.fault, entry.place))
