"""An import never undoes an edit, and never erases a review."""

import pytest
from alembic import command

from peerage.shared.records import queries, writer
from peerage.shared.records.kinds import (
    ASSIGNED,
    BIDS,
    CONFLICTS,
    OVERRIDES,
    PAPERS,
    REVIEWERS,
    REVIEWS,
)
from peerage.shared.storage import schema
from peerage.shared.storage.database import now
from peerage.shared.storage.migrations import alembic_config
from tests.support.stores import Store

FILES = {
    "papers.csv": "id,title,status\n1,Moss,Submitted\n2,Fern,Submitted\n3,Lichen,Submitted\n",
    "reviewers.csv": "id,max_load,dropped_out\na,5,no\nb,5,no\nc,5,no\n",
    "reviews.csv": "paper,reviewer,score,text\n1,a,55,Sound.\n2,b,4,Thin.\n",
    "assigned.csv": "paper,reviewer\n3,c\n",
    "conflicts.csv": "paper,reviewer\n2,c\n",
    "overrides.csv": "paper,decision,note,author\n2,reject,Thin,PC\n",
    "conference.toml": "[matching]\nreviewers_per_paper = 2\n",
}
BEFORE_TRACES = "0011"
MODES = pytest.mark.parametrize("mode", [{}, {"replace": True}, {"sync": True}], ids=str)


@pytest.fixture
def store(store):
    assert store.upload(FILES) == []
    return store


def everything(store):
    tables = (PAPERS, REVIEWERS, REVIEWS, ASSIGNED, CONFLICTS, OVERRIDES)
    rows = [store.tx.execute(queries.pairs(store.scope, kind.table)).all() for kind in tables]
    return [sorted(map(str, own)) for own in rows], queries.stored_settings(store.tx, store.scope)


@MODES
def test_the_same_files_undo_no_edit_however_often_they_come(store, mode):
    store.edit(PAPERS, id="2", status="desk_rejected")
    store.edit(PAPERS, id="4", title="Late")
    store.edit(REVIEWERS, id="b", dropped_out=True, max_load=2)
    store.edit(REVIEWS, paper="1", reviewer="a", score=5)
    store.edit(ASSIGNED, paper="1", reviewer="c")
    store.edit(OVERRIDES, paper="2", decision="accept", note="Rebutted", author="PC", tier="oral")
    store.delete(ASSIGNED, paper="3", reviewer="c")
    writer.change_conference(store.tx, store.scope, None, {"matching": {"reviewers_per_paper": 4}})
    edited = everything(store)
    for _ in range(2):
        store.upload(FILES, **mode)
        assert everything(store) == edited


def test_a_blank_cell_erases_an_imported_value_but_no_edit(store):
    store.edit(REVIEWERS, id="a", max_load=2)
    store.edit(PAPERS, id="1", status="withdrawn")
    store.upload({"reviewers.csv": "id,max_load\na,\nb,\n", "papers.csv": "id,status\n1,\n"})
    assert store.read(REVIEWERS, "max_load") == {"a": 2, "b": None, "c": 5}
    store.upload(FILES)
    assert store.read(REVIEWERS, "max_load") == {"a": 2, "b": 5, "c": 5}
    assert store.read(PAPERS, "status")["1"] == "withdrawn"


def test_where_both_have_changed_the_file_wins_and_the_import_says_so(store):
    store.edit(REVIEWERS, id="a", max_load=2)
    [warning] = store.upload({"reviewers.csv": "id,max_load\na,7\n"})
    assert "the max_load of a, from '2' to '7'" in warning
    assert store.upload({"reviewers.csv": "id,max_load\na,5\n"}) == []
    assert store.read(REVIEWERS, "max_load")["a"] == 5

    writer.change_conference(store.tx, store.scope, None, {"matching": {"reviewers_per_paper": 4}})
    [warning] = store.upload({"conference.toml": "[matching]\nreviewers_per_paper = 5\n"})
    assert "matching.reviewers_per_paper" in warning
    assert queries.settings(store.tx, store.scope, {}).matching.reviewers_per_paper == 5


@pytest.mark.parametrize("mode", ["replace", "sync"])
def test_an_import_removes_only_what_imports_brought(store, mode):
    store.upload({"conflicts.csv": "paper,reviewer\n3,b\n"})
    store.edit(CONFLICTS, paper="1", reviewer="c", reason="my student")
    store.edit(CONFLICTS, paper="3", reviewer="b")
    for table in ("paper,reviewer,reason\n1,c,listed\n", "paper,reviewer\n3,a\n"):
        store.upload({"conflicts.csv": table}, **{mode: True})
    assert store.read(CONFLICTS, "reason") == {"1 c": "my student", "3 a": "", "3 b": ""}


def test_a_deleted_row_comes_back_once_the_file_has_changed(store):
    store.upload({"bids.csv": "paper,reviewer,bid\n1,b,0.2\n"})
    store.delete(BIDS, paper="1", reviewer="b")
    store.delete(ASSIGNED, paper="3", reviewer="c")
    store.upload({"assigned.csv": "paper,reviewer\n"}, sync=True)
    store.upload(FILES | {"bids.csv": "paper,reviewer,bid\n1,b,0.9\n"})
    assert (store.read(BIDS), store.read(ASSIGNED)) == (["1 b"], ["3 c"])


def test_a_sync_sets_aside_what_has_reviews_until_it_is_listed_again(store):
    store.upload(
        {
            "papers.csv": "id\n1\n",
            "reviewers.csv": "id\nb\n",
            "reviews.csv": "paper,reviewer,score\n1,a,6\n",
        },
        sync=True,
    )
    assert store.read(PAPERS, "status") == {"1": "active", "2": "withdrawn"}
    assert store.read(PAPERS, "title")["1"] == "Moss"
    assert store.read(REVIEWERS, "dropped_out") == {"a": True, "b": False}
    assert store.read(REVIEWS, "text") == {"1 a": "Sound.", "2 b": "Thin."}
    store.upload({"papers.csv": "id\n1\n2\n", "reviewers.csv": "id\na\nb\n"}, sync=True)
    assert set(store.read(PAPERS, "status").values()) == {"active"}
    assert store.read(REVIEWERS, "dropped_out") == {"a": False, "b": False}


def test_a_paper_that_was_made_active_after_a_sync_stays_so(store):
    for _ in range(2):
        store.upload({"papers.csv": "id\n1\n"}, sync=True)
        statuses = store.read(PAPERS, "status")
        store.edit(PAPERS, id="2", status="active")
    assert statuses["2"] == "active"


def test_deleting_keeps_reviews_and_erasing_is_a_step_of_its_own(store):
    store.delete(REVIEWERS, id="a")
    store.delete(PAPERS, id="2")
    store.upload(FILES)
    assert store.read(REVIEWERS, "dropped_out")["a"]
    assert store.read(PAPERS, "status")["2"] == "withdrawn"
    assert store.read(REVIEWS) == ["1 a", "2 b"]

    store.delete(REVIEWERS, erase=True, id="a")
    assert any("deleted here" in warning for warning in store.upload(FILES))
    assert (store.read(REVIEWERS), store.read(REVIEWS)) == (["b", "c"], ["2 b"])
    store.edit(REVIEWERS, id="a")
    store.upload(FILES)
    assert (store.read(REVIEWERS, "max_load")["a"], store.read(REVIEWS)) == (5, ["1 a", "2 b"])


def test_records_that_an_earlier_version_may_have_edited_are_kept(database):
    with database.write() as tx:
        store = Store(tx)
        store.upload(FILES)
        store.edit(PAPERS, id="2", status="desk_rejected")
        store.edit(REVIEWS, paper="1", reviewer="a", score=5)
        store.edit(CONFLICTS, paper="1", reviewer="c")
        ids = {"organisation_id": store.scope.organisation, "conference_id": store.scope.conference}
        for action in ("change_papers", "save_reviews", "declare_conflict"):
            texts = dict.fromkeys(("id", "actor", "action", "target", "request_id"), action)
            tx.execute(schema.audit_log.insert().values(**ids, **texts, created_at=now()))
        schema.traces.drop(tx)
        command.stamp(alembic_config(tx), BEFORE_TRACES)
        command.upgrade(alembic_config(tx), "+1")

        edited = everything(store)
        for _ in range(2):
            store.upload(FILES, sync=True)
            assert everything(store) == edited
        store.upload({"reviewers.csv": "id,max_load\na,7\n", "papers.csv": "id,title\n1,Peat\n"})
        assert store.read(REVIEWERS, "max_load")["a"] == 7
        assert store.read(PAPERS, "title")["1"] == "Peat"


def test_a_files_dropout_counts_after_a_sync_lacked_the_member_and_an_edit_brought_them_back(store):
    def has_dropped_out():
        query = queries.pairs(store.scope, schema.reviewers).filter_by(id="a")
        return store.tx.execute(query).one().dropped_out

    without_a = {"reviewers.csv": "id,max_load,dropped_out\nb,5,no\nc,5,no\n"}
    store.upload(FILES)
    store.upload(without_a, sync=True)
    assert has_dropped_out()
    store.edit(REVIEWERS, id="a", dropped_out=False)
    store.upload(without_a, sync=True)
    assert not has_dropped_out()
    store.upload({"reviewers.csv": "id,dropped_out\na,yes\n"})
    assert has_dropped_out()
