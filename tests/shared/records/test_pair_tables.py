"""Tables of pairs are read, merged and written in blocks. No row may notice where a block ends."""

import csv
import io

import pytest
import sqlalchemy as sa

from peerage.shared.errors import BadInputError
from peerage.shared.records import conflicts
from peerage.shared.records.kinds import BIDS, CONFLICTS, EXPERTISE
from peerage.shared.storage import database as storage
from tests.support.stores import Store

PAIRS = [(f"p{n % 40}", f"r{n // 40}") for n in range(1200)]


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(), *rows])
    return text.getvalue()


def bids(*more):
    return {"bids.csv": table("paper reviewer bid", [*((*p, "eager") for p in PAIRS), *more])}


def test_cells_of_several_lines_are_read_whole_across_blocks(store):
    reasons = {
        pair: f'first, "line"\n{"long " * (n % 9)}\nline {n}' for n, pair in enumerate(PAIRS)
    }
    rows = [(*pair, reason) for pair, reason in reasons.items()]
    store.upload({"conflicts.csv": table("paper reviewer reason", rows)})
    assert store.read(CONFLICTS, "reason") == {" ".join(p): own for p, own in reasons.items()}


def test_each_faulty_row_is_reported_with_its_number(store):
    faulty = [("p1", "x", "maybe not"), ("", "x", "eager"), ("p2", "x", "maybe not")]
    with pytest.raises(BadInputError) as refusal:
        store.upload(bids(*faulty, ("p0", "r0", "willing")))
    faults = refusal.value.faults
    assert [(f.row, f.field) for f in faults] == [
        *((1202, "bid"), (1203, "paper"), (1204, "bid"), (1205, "bid"))
    ]
    assert faults[-1].message == "'willing' contradicts 'eager' in bids.csv, row 2"


def test_merging_a_repeated_row_leaves_the_rows_with_the_same_values_alone(store):
    rows = [("p1", "r1", "advisor"), ("p2", "r1", "advisor"), ("p1", "r1", "friend")]
    store.upload({"conflicts.csv": table("paper reviewer reason", rows)})
    assert store.read(CONFLICTS, "reason") == {"p1 r1": "advisor; friend", "p2 r1": "advisor"}


def test_a_second_import_changes_only_its_own_rows_among_equal_ones(database):
    with database.write() as tx:
        store = Store(tx)
        store.upload(bids(("p0", "x", 0.1 + 0.2), ("p1", "x", 1), ("p2", "x", "eager")))
        store.edit(BIDS, paper="p3", reviewer="r3", bid="willing")
        store.delete(BIDS, paper="p4", reviewer="r4")
        store.upload(bids(("p0", "x", 0.1 + 0.2), ("p1", "x", 0), ("p5", "y", 1)), replace=True)
        expected = {" ".join(pair): "eager" for pair in PAIRS if pair != ("p4", "r4")}
        expected |= {"p3 r3": "willing", "p0 x": 0.1 + 0.2, "p1 x": 0, "p5 y": 1}
        assert store.read(BIDS, "bid") == expected


def test_sqlite_has_its_indexes_again_after_a_large_insert(store, monkeypatch):
    def indexes():
        return sa.inspect(store.tx).get_indexes(EXPERTISE.table.name)

    monkeypatch.setattr(storage, "_MANY_ROWS", 100)
    before = indexes()
    store.upload({"expertise.csv": table("paper reviewer expertise", [(*p, 3) for p in PAIRS])})
    assert indexes() == before != []
    assert len(store.read(EXPERTISE)) == len(PAIRS)


def test_conflicts_as_rows_and_columns_leave_out_what_the_matrix_lacks(store):
    store.upload({"conflicts.csv": "paper,reviewer\np1,r1\np1,r2\np2,r2\np3,r1\np2,r3\n"})
    found = conflicts.conflicts_of(store.tx, store.scope).kept_apart
    rows, columns = found.positions({"p2": 0, "p1": 1}, {"r2": 0, "r1": 1})
    assert sorted(zip(rows.tolist(), columns.tolist(), strict=True)) == [(0, 0), (1, 0), (1, 1)]


def test_a_number_in_full_width_digits_is_the_listed_paper(store):
    store.upload({"papers.csv": "id\n12\n", "conflicts.csv": "paper,reviewer\n\uff11\uff12,r1\n"})
    assert store.read(CONFLICTS) == ["12 r1"]
