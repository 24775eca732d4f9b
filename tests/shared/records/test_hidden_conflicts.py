"""No conflict of interest is lost to an unread table, an encoding or an old clearance."""

import pytest

from peerage.shared.errors import BadInputError
from peerage.shared.records.conflicts import conflicts_of
from peerage.shared.records.kinds import CLEARED, CONFLICTS, PAPERS, REVIEWERS, REVIEWS
from peerage.shared.storage import schema

CONFLICT = {"conflicts.csv": "paper,reviewer\n2,b\n"}


@pytest.mark.parametrize("name", ["conflicts-late.csv", "Author COIs.csv", "late/conflicts.csv"])
def test_tables_of_conflicts_add_up(store, name):
    store.upload(CONFLICT | {name: "paper,reviewer\n1,a\n", "COI policy.txt": "Be fair."})
    assert store.read(CONFLICTS) == ["1 a", "2 b"]


@pytest.mark.parametrize(
    "files",
    [
        {"conflicts-late.csv": "submission title,who\nMoss,a\n"},
        {"conflicts (old).csv": "paper,reviewer\n1,a\n"},
        {"more conflicts.ods": b"PK\x03\x04\x00\x01"},
    ],
)
def test_a_table_of_conflicts_that_cannot_be_read_stops_the_import(store, files):
    with pytest.raises(BadInputError) as refusal:
        store.upload(CONFLICT | files)
    assert {fault.file for fault in refusal.value.faults} == files.keys()


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Michał Wilk", "cp1250"), ("Łucja Kos", "cp1250"), ("Иван Щукин", "cp1251")],
)
def test_a_name_that_the_guessed_encoding_garbles_is_refused(store, name, encoding):
    files = {"reviewers.csv": f"id,name\na,{name}\n".encode(encoding)}
    with pytest.raises(BadInputError) as refusal:
        store.upload(files)
    assert "--encoding" in refusal.value.faults[0].message
    store.upload(files, encoding=encoding)
    assert store.read(REVIEWERS, "name") == {"a": name}


def test_western_names_and_footnote_marks_are_not_refused(store):
    store.upload(
        {
            "reviewers.csv": "id,name\na,Mª José Muñoz\nb,Þórður O´Neill\n".encode("cp1252"),
            "papers.csv": "id,author_names\n1,Ada Quill¹;²Tom Vale\n",
        }
    )


@pytest.mark.parametrize("is_from_an_earlier_version", [False, True])
def test_a_clearance_covers_only_the_evidence_that_there_was(store, is_from_an_earlier_version):
    def suspicions():
        return [each.text for each in conflicts_of(store.tx, store.scope).suspected.values()]

    cleared = {"cleared.csv": "paper,reviewer\n1,a\n"}
    store.edit(PAPERS, id="1", authors=["oren@lab.example"], author_names=["Oren Pike"])
    store.upload({"reviewers.csv": "id,name,email\na,Alba Quill,a@lab.example\n"} | cleared)
    if is_from_an_earlier_version:
        store.tx.execute(schema.cleared.update().values(evidence=None))
    store.edit(PAPERS, id="1", title="Moss")
    assert suspicions() == []

    authors = "1,oren@lab.example;aq@gmail.com,Oren Pike;Alba Quill\n"
    store.upload({"papers.csv": "id,authors,author_names\n" + authors} | cleared)
    [text] = suspicions()
    assert "may be its author Alba Quill" in text
    store.edit(CLEARED, paper="1", reviewer="a")
    assert suspicions() == []


@pytest.mark.parametrize("heading", ["Conflicts", "PC COI", "Withdrawn?"])
def test_a_column_that_may_rule_out_a_pair_is_not_skipped(store, heading):
    with pytest.raises(BadInputError) as refusal:
        store.upload({"papers.csv": f"id,title,{heading}\n1,Moss,a\n"})
    assert [fault.field for fault in refusal.value.faults] == [heading]


def test_a_further_table_adds_its_rows_and_a_copy_does_not(store):
    tables = {"reviews.csv": "1,a,3", "reviews-late.csv": "2,a,4", "reviews (1).csv": "3,a,5"}
    store.upload({name: f"paper,reviewer,score\n{row}\n" for name, row in tables.items()})
    assert store.read(REVIEWS) == ["1 a", "2 a"]
