"""The columns of a decisions run, as somebody sees them who is in conflict with some papers."""

import json
from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.decisions import DISPLACED, PROMOTED
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query

Column = sa.ColumnElement[Any]

# An estimate rests on all reviews, so many digits would give away the sum of the hidden ones.
_STEPS_IN_A_UNIT = {"calibrated_index": 1, "accept_probability": 20, "change_probability": 20}
_STEPS_IN_A_UNIT |= dict.fromkeys(("quality", "quality_low", "quality_high"), 10)
_STEPS_IN_A_UNIT |= dict.fromkeys(("dequantized", "calibrated"), 10)


class _JsonText(sa.TypeDecorator[Any]):
    impl = sa.Text
    cache_ok = True

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return value and json.loads(value)


def rounded(visible: Query) -> Query:
    """Selects the same rows, with their estimates rounded."""
    columns = visible.selected_columns
    return _with(
        visible,
        {
            name: sa.func.round(columns[name] * steps, type_=sa.Double) / float(steps)
            for name, steps in _STEPS_IN_A_UNIT.items()
            if name in columns
        },
    )


def among_themselves(visible: Query, run: str) -> Query:
    """Selects the visible papers' decisions so that they reveal nothing of the hidden papers.

    An index is scaled by the best and the worst paper, so it is scaled anew. A reason that comes of
    another paper's override is left out. The agenda goes by rank, as the order of doubt moves with
    every hidden review.
    """
    papers = visible.selected_columns
    is_reversed = schema.runs.c.summary["settings", "lower_is_better"].as_boolean()
    sign = sa.select(sa.case((is_reversed, -1), else_=1)).filter_by(id=run).scalar_subquery()
    low, high = (
        sa.select(schema.runs.c.summary["meta_review_range", end].as_float())
        .filter_by(id=run)
        .scalar_subquery()
        for end in (0, 1)
    )
    over_range = 100 * (sign * papers.meta_score - low) / (high - low)
    reviews = _normalised(sign * papers.review_score)
    metas = sa.func.coalesce(over_range, _normalised(sign * papers.meta_score), type_=sa.Double)
    harmonic = sa.func.coalesce(2 * reviews * metas / sa.func.nullif(reviews + metas, 0), 0.0)
    index = sa.case((papers.meta_score.is_(None), reviews), else_=harmonic)
    calibrated = _normalised(sa.case((papers.reviews > 0, papers.calibrated_index)))

    reasons: Column = sa.cast(papers.reasons, sa.Text)
    for reason in map(json.dumps, (DISPLACED, PROMOTED)):  # Either can only be the last reason.
        for before in (", ", ",", ""):  # Stored JSON may or may not have spaces.
            reasons = sa.func.replace(reasons, before + reason, "")
    return _with(
        visible,
        {
            "score_index": sa.func.coalesce(index, 0.0, type_=sa.Double),
            "calibrated_index": sa.func.coalesce(calibrated, 0.0, type_=sa.Double),
            "reasons": sa.type_coerce(reasons, _JsonText),
            "discuss": reasons != "[]",
            "agenda": sa.case((reasons != "[]", papers.rank)),
        },
    )


def _normalised(score: Column) -> Column:
    low, high = sa.func.min(score).over(), sa.func.max(score).over()
    spread = sa.func.nullif(high - low, 0, type_=sa.Double)
    return sa.func.coalesce(100 * (score - low) / spread, 50 + 0 * score, type_=sa.Double)


def _with(query: Query, replacements: Mapping[str, Column]) -> Query:
    columns = (
        replacements.get(name, own).label(name) for name, own in query.selected_columns.items()
    )
    return sa.select(query.order_by(None).with_only_columns(*columns).subquery())
