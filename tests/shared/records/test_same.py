"""A chair's answers about conflicts and a registry of institutions, from files and by hand."""

import json

import pytest

from peerage.shared.api.questions import Same
from peerage.shared.errors import BadInputError
from peerage.shared.records import conflicts, same, writer
from tests.shared.domain.conflicts.records import certainty

FOLDER = {
    "papers.csv": "id,institutions\np,Vetch Labs\n",
    "reviewers.csv": "id,name,institution\nr,Ria Vale,Vetch\n",
}
HEADER = "kind,first,second,same\n"
REGISTRY = json.dumps([{"name": "Teasel Conservatory", "domains": ["k9.example"]}])


def answered(value):
    return {"same.csv": f"{HEADER}institution,Vetch,Vetch Labs,{value}\n"}


def by_hand(store, value):
    answer = Same(kind="institution", first="VETCH LABS", second="Vetch", same=value)
    return writer.save_answers(store.tx, store.scope, [answer])


def found(store, pair=("p", "r")):
    return certainty(conflicts.conflicts_of(store.tx, store.scope), pair)


@pytest.mark.parametrize(
    ("value", "expected"),
    [("true", "certain"), ("Yes", "certain"), ("FALSE", "none"), ("", "suspected")],
)
def test_an_answer_holds_for_later_papers_too(store, value, expected):
    assert not store.upload(FOLDER | answered(value))
    store.upload({"papers.csv": "id,institutions\nlate,Vetch Labs\n"})
    assert found(store) == found(store, ("late", "r")) == expected


def test_an_answer_given_by_hand_stands_until_the_file_changes(store):
    store.upload(FOLDER | answered("true"))
    for value, expected in ((None, "suspected"), (False, "none")):
        by_hand(store, value)
        store.upload(FOLDER | answered("true"), sync=True)
        assert found(store) == expected
    store.upload(answered(""))
    assert found(store) == "suspected"
    assert not same.listed(store.tx, store.scope)


def test_a_sync_takes_back_only_what_the_file_brought(store):
    store.upload(FOLDER | {"same.csv": f"{HEADER}person,r,Ria Vale,false\n"})
    by_hand(store, True)
    store.upload(FOLDER | {"same.csv": HEADER}, sync=True)
    assert [each.kind for each in same.listed(store.tx, store.scope)] == ["institution"]


def test_each_change_comes_with_its_undo(store):
    store.upload(FOLDER)
    first, second = by_hand(store, True), by_hand(store, False)
    assert not by_hand(store, False).undo
    for change, expected in ((second, "certain"), (first, "suspected")):
        writer.save_answers(store.tx, store.scope, change.undo)
        assert found(store) == expected


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("institution,Vetch,Vetch Labs,true\ndomain,vetch labs,Vetch,false", "opposite answer"),
        ("institution,Vetch,Vetch Labs,ture", "same"),
        ("company,Vetch,Vetch Labs,true", "kind"),
        ("institution,Vetch,,true", "second"),
    ],
)
def test_a_mistake_in_the_file_is_refused_with_its_row(store, rows, cause):
    with pytest.raises(BadInputError) as refusal:
        store.upload(FOLDER | {"same.csv": HEADER + rows})
    [fault] = refusal.value.faults
    assert (fault.file, fault.row) == ("same.csv", rows.count("\n") + 2)
    assert cause in str(fault)


def test_a_mistyped_name_is_pointed_out(store):
    rows = "institution,Vetch,Vtech Works,true\nperson,r9,Ria Vale,true\n"
    [warning] = store.upload(FOLDER | {"same.csv": HEADER + rows})
    assert "no member has: 'Vtech Works', 'r9'." in warning


def test_a_registry_links_a_domain_to_a_name_until_it_is_removed(store):
    store.upload(
        {
            "papers.csv": "id,authors\np,ann@cs.k9.example\n",
            "reviewers.csv": "id,institution\nr,Teasel Conservatory\n",
        }
    )
    assert found(store) == "none"
    store.upload({"institutions.json": REGISTRY})
    assert found(store) == "certain"
    assert writer.remove_registry(store.tx, store.scope)
    assert found(store) == "none"


@pytest.mark.parametrize("text", [REGISTRY[:-9], "{}", "[]", '[{"title": "Moss"}]'])
def test_a_file_that_is_no_registry_is_refused(store, text):
    with pytest.raises(BadInputError) as refusal:
        store.upload(FOLDER | {"institutions.json": text})
    assert [fault.file for fault in refusal.value.faults] == ["institutions.json"]
