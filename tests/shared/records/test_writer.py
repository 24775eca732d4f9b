"""The writer merges what is given into what is stored, and validates the result."""

import pytest

from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.identity import keys
from peerage.shared.records import queries, writer
from peerage.shared.records.kinds import CONFLICTS, REVIEWERS, REVIEWS
from peerage.shared.storage import schema

PAIR = {"paper": "1", "reviewer": "r"}


@pytest.fixture
def tx(database):
    with database.write() as tx:
        yield tx


@pytest.fixture
def scope(tx):
    organisation = keys.organisation_named(tx, "test")
    return Scope(organisation, writer.create_conference(tx, organisation, "Synthetic", {}))


def stored(tx, scope, kind, *fields):
    [row] = tx.execute(queries.pairs(scope, kind.table))
    return tuple(getattr(row, field) for field in fields)


@pytest.mark.parametrize("write", [writer.save_records, writer.amend])
@pytest.mark.parametrize("order", [1, -1])
def test_loads_that_contradict_each_other_are_refused_one_at_a_time_too(tx, scope, write, order):
    first, second = [{"min_load": 5}, {"max_load": 2}][::order]
    writer.save_records(tx, scope, REVIEWERS, [{"id": "r"} | first])
    with pytest.raises(BadInputError) as refusal:
        write(tx, scope, REVIEWERS, [{"id": "r"} | second])
    [fault] = refusal.value.faults
    assert (fault.row, fault.field) == (1, *second)
    assert "`min_load` (5) is above `max_load` (2): reviewer 'r' has that" in fault.message
    assert stored(tx, scope, REVIEWERS, *second) == (None,)


def test_wrong_stored_loads_block_no_other_change_and_can_be_corrected(tx, scope):
    writer.save_records(tx, scope, REVIEWERS, [{"id": "r"}])
    tx.execute(schema.reviewers.update().values(min_load=5, max_load=2))
    for change in ({"name": "Syn One"}, {"min_load": 1}):
        writer.save_records(tx, scope, REVIEWERS, [{"id": "r"} | change])
    assert stored(tx, scope, REVIEWERS, "name", "min_load", "max_load") == ("Syn One", 1, 2)


def test_a_pair_keeps_the_fields_that_are_not_named(tx, scope):
    for conflict in ({"reason": "advisor"}, {}):
        writer.save_records(tx, scope, CONFLICTS, [PAIR | conflict])
    for review in ({"score": 3.0, "text": "Sound."}, {"score": 4.0}, {"confidence": "good"}):
        writer.save_records(tx, scope, REVIEWS, [PAIR | review])
    assert stored(tx, scope, CONFLICTS, "reason") == ("advisor",)
    assert stored(tx, scope, REVIEWS, "score", "text", "confidence") == (4, "Sound.", "good")


def test_a_review_that_is_sent_again_on_the_other_form_loses_its_old_answers(tx, scope):
    fields = "score", "recommendation", "novelty", "text"
    writer.save_records(tx, scope, REVIEWS, [PAIR | {"score": 3.0, "text": "Sound."}])
    writer.save_records(
        tx, scope, REVIEWS, [PAIR | {"recommendation": "Reject", "novelty": "poor"}]
    )
    assert stored(tx, scope, REVIEWS, *fields) == (None, "reject", "poor", "Sound.")
    [warning] = writer.save_records(tx, scope, REVIEWS, [PAIR | {"score": 2.0}]).warnings
    assert "without their earlier answers" in warning
    assert stored(tx, scope, REVIEWS, *fields) == (2, None, None, "Sound.")


@pytest.mark.parametrize("before", [[], [PAIR | {"score": 3.0}]])
def test_a_review_cannot_end_up_without_a_verdict(tx, scope, before):
    writer.save_records(tx, scope, REVIEWS, before)
    with pytest.raises(BadInputError, match="a score or a recommendation is required"):
        writer.save_records(tx, scope, REVIEWS, [PAIR | {"score": None, "text": "Sound."}])


def test_amending_one_who_is_only_mentioned_makes_no_list_that_others_must_be_in(tx, scope):
    writer.save_records(tx, scope, CONFLICTS, [PAIR])
    writer.amend(tx, scope, REVIEWERS, [{"id": "r", "max_load": 0}])
    saved = writer.save_records(tx, scope, CONFLICTS, [PAIR | {"reviewer": "late"}])
    assert saved.changes["reviewers"].added == 1
    with pytest.raises(BadInputError, match="nothing in reviewers with the id 'nobody'"):
        writer.amend(tx, scope, REVIEWERS, [{"id": "nobody", "max_load": 0}])


def test_a_setting_is_held_against_the_stored_ones(tx, scope):
    writer.change_conference(tx, scope, None, {"matching": {"min_load": 5}})
    with pytest.raises(BadInputError, match=r"`min_load` \(5\) is above `max_load` \(2\)"):
        writer.change_conference(tx, scope, "Renamed", {"matching": {"max_load": 2}})
    assert queries.stored_settings(tx, scope) == {"matching": {"min_load": 5}}
