"""Validating a batch against the stored records, which it may contradict."""

from collections.abc import Iterator, Sequence

from peerage.shared.api.settings import checked
from peerage.shared.domain import answers, outliers
from peerage.shared.domain.forms import Form
from peerage.shared.domain.hierarchy import SENIOR, SeniorIndex
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.outliers import Outlier, Record
from peerage.shared.domain.people import Member, PairIds, load_contradiction
from peerage.shared.errors import Place, listed, shown
from peerage.shared.notices import RecordNotice
from peerage.shared.numerics.columns import Column
from peerage.shared.records import calendar, merging, pairs, queries
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import META_REVIEWS, REVIEWERS, REVIEWS, RecordKind
from peerage.shared.records.participants import participants_of
from peerage.shared.records.reconciliation import Reconciliation
from peerage.shared.storage.database import Tx


def validate(tx: Tx, batch: RecordBatch) -> None:
    """Raises BadInputError with every fault that the batch has once merged with what is stored."""
    _check_loads(tx, batch)
    _check_seniors(tx, batch)
    _check_reviews(tx, batch)
    _check_outliers(tx, batch)
    if batch.settings:
        merged = batch.settings_over(queries.stored_settings(tx, batch.scope))
        settings = checked(merged, batch.report, Place())
        if "dates" in batch.settings:
            batch.report.note(*calendar.order_notices(settings.dates))
    batch.report.raise_faults()


def _check_loads(tx: Tx, batch: RecordBatch) -> None:
    """Checks the members whose loads the batch sets. Bad stored loads block no other change."""
    setting_loads = {
        key: entry
        for key, entry in batch.entries[REVIEWERS].items()
        if "min_load" in entry.values or "max_load" in entry.values
    }
    merged = merging.preview(tx, batch, REVIEWERS).after if setting_loads else {}
    for key, (place, values) in setting_loads.items():
        row = merged.get(key, {})  # A member who was deleted by hand has no merged row.
        if contradiction := load_contradiction(row.get("min_load"), row.get("max_load")):
            given, stored = (
                ("max_load", "min_load") if "max_load" in values else ("min_load", "max_load")
            )
            advice = f"reviewer {shown(key[0])} has that `{stored}` already, so change both"
            batch.report.fault(place, given, f"{contradiction}: {advice}")


def _check_seniors(tx: Tx, batch: RecordBatch) -> None:
    """Checks newly named senior area chairs. A stored senior who has left blocks no change."""
    entries = batch.entries[REVIEWERS]
    naming = {key: entry for key, entry in entries.items() if entry.values.get(SENIOR)}
    if not naming:
        return
    rows, is_whole_list = merging.preview(tx, batch, REVIEWERS), batch.replaces(REVIEWERS)
    committee = {} if is_whole_list else dict(participants_of(tx, batch.scope).committee)
    for (name,), row in rows.after.items():
        committee[name] = Member(*(row[field] for field in Member._fields))
    index = SeniorIndex(committee.values())
    for key, (place, values) in naming.items():
        named = values[SENIOR]
        if key not in rows.after:
            continue
        if committee[key[0]].role != "area_chair":
            reason = "only an area chair has one"
            batch.report.skip(place.file or REVIEWERS.name, f"{SENIOR} value", reason)
        elif index.find(named) is None and (
            is_whole_list or rows.before.get(key, {}).get(SENIOR) != named
        ):
            known = listed(sorted(index.seniors, key=natural_key))
            advice = f"they are {known}" if known else f"nobody has the role {SENIOR}"
            message = f"{shown(named)} is not one of the senior area chairs: {advice}"
            batch.report.fault(place, SENIOR, message)


def _check_reviews(tx: Tx, batch: RecordBatch) -> None:
    if not batch.pairs[REVIEWS]:
        return
    merged = merging.of_pairs(tx, Reconciliation(tx, batch, REVIEWS)).after
    reviews = merged.others.distinct
    advice = "a value is required; if the reviewer gave none, write N/A"
    missed = [(name, advice) for name in answers.never_answered(reviews, batch.form)]
    faults = [answers.missing(review, batch.form) or missed for review in reviews]
    by_row = Column(faults, merged.others.codes)
    is_faulty = by_row.where(bool)
    for key, own in zip(merged.take(is_faulty), by_row.take(is_faulty), strict=True):
        for field, message in own:
            batch.report.fault(batch.pairs[REVIEWS][key].place, field, message)


def _check_outliers(tx: Tx, batch: RecordBatch) -> None:
    """Reports each hand-entered answer that cannot be on the same scale as the other answers.

    Answers from files get only a warning, because their scale may be declared after the import, and
    matching does not need them.
    """
    entered = {
        kind: batch.pairs[kind].take(~batch.pairs[kind].files.where(bool))
        for kind in (REVIEWS, META_REVIEWS)
    }
    if batch.report.fault_count or not any(entered.values()):
        return
    metas = _merged_reviews(tx, batch, META_REVIEWS) if entered[META_REVIEWS] else []
    for kind, outlier in _outliers(_merged_reviews(tx, batch, REVIEWS), metas, batch.form):
        if entry := entered[kind].get((outlier.paper, outlier.reviewer)):
            batch.report.fault(entry.place, outlier.field, outlier.message)


def warn_of_outliers(tx: Tx, batch: RecordBatch) -> None:
    """Once an import's reviews are written, names the answers that a ranking would refuse.

    That includes earlier answers, whose scale only the new ones show.
    """
    if not (batch.is_import and (batch.pairs[REVIEWS] or batch.pairs[META_REVIEWS])):
        return
    aside = pairs.set_aside(tx, batch.scope)
    reviews, metas = (
        [row for pair, row in _stored_reviews(tx, batch, kind).items() if pair not in aside]
        for kind in (REVIEWS, META_REVIEWS)
    )
    for kind, (paper, reviewer, field, problem, advice) in _outliers(reviews, metas, batch.form):
        entry = batch.pairs[kind].get((paper, reviewer))
        place = f" in {entry.place}" if entry and entry.place.file else ""
        batch.report.note(
            RecordNotice.SCORES_OFF_SCALE(
                paper, reviewer, field=field, place=place, problem=problem, advice=advice
            )
        )


def _outliers(
    reviews: Sequence[Record], metas: Sequence[Record], chosen: Form | None
) -> Iterator[tuple[RecordKind, Outlier]]:
    if reviews:
        form = answers.form_of(reviews[0], chosen)
        scores = [each["score"] for each in reviews if isinstance(each["score"], int | float)]
        yield from ((REVIEWS, each) for each in outliers.of_reviews(reviews, form))
        yield from ((META_REVIEWS, each) for each in outliers.of_meta_reviews(metas, form, scores))


def _stored_reviews(tx: Tx, batch: RecordBatch, kind: RecordKind) -> dict[PairIds, Record]:
    """Returns the stored reviews or meta-reviews, without their texts."""
    columns = [column for column in kind.table.c if column.name != "text"]
    query = queries.active_pairs(batch.scope, kind.table).with_only_columns(*columns)
    return {(row["paper"], row["reviewer"]): dict(row) for row in tx.execute(query).mappings()}


def _merged_reviews(tx: Tx, batch: RecordBatch, kind: RecordKind) -> list[Record]:
    """Returns the stored reviews or meta-reviews, updated by the batch."""
    rows = {} if batch.replaces(kind) else _stored_reviews(tx, batch, kind)
    for key, entry in batch.pairs[kind].items():
        pair = key[0], key[1]
        before = rows.get(pair, kind.defaults)
        rows[pair] = {**before, **entry.values, "paper": key[0], "reviewer": key[1]}
    return list(rows.values())
