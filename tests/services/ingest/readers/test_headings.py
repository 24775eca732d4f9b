"""Whatever heading is reported as read, its value is in the stored records."""

import csv
import io

import pytest

from peerage.services.ingest.platforms import all_formats
from peerage.services.ingest.readers.record_columns import EARLIER, FINAL, columns_of
from peerage.services.ingest.uploads.layout import TABLES
from peerage.shared.records import queries
from peerage.shared.records.kinds import PAPERS, REVIEWERS

PAPER, MEMBER = "7041", "ada@moss.example"
CONTEXT = {
    "papers.csv": f"id\n{PAPER}\n",
    "reviewers.csv": f"id,role\n{MEMBER},\n3517,\nbo@moss.example,\nsy,senior_area_chair\n",
}
SEATS = "reviewer_emails", "metareviewer_emails", "senior_metareviewer_emails"
# By column: a valid cell, and what is then stored. Any other column takes a word of its own.
CELLS = {
    **dict.fromkeys(("paper", "paper_id", "paperid", "submission_#"), (PAPER, PAPER)),
    **dict.fromkeys(("reviewer", "first", "email", "reviewer_email"), (MEMBER, MEMBER)),
    **dict.fromkeys(("#", "member_#"), ("3517", "3517")),
    **dict.fromkeys(SEATS, ("bo@moss.example", "'reviewer': 'bo@moss.example'")),
    "second": ("bo@moss.example", "'second': 'bo@moss.example'"),
    **dict.fromkeys(("reviewers_needed", "max_load", "quota"), ("913", "913")),
    **dict.fromkeys(("bid", "bidvalue"), ("in a pinch", "in a pinch")),
    **dict.fromkeys(("relevance", "technical", "novelty", "presentation"), ("poor", "poor")),
    **dict.fromkeys(("status", "decision"), ("Withdrawn", "withdrawn")),
    "min_load": ("812", "812"),
    "role": ("Area chair", "'area_chair'"),
    "roles": ("pc", "'reviewer'"),
    "senior_area_chair": ("sy", "'senior_area_chair': 'sy'"),
    "dropped_out": ("true", "'dropped_out': True"),
    "set_aside": ("true", "'set_aside': True"),
    "due": ("2027-03-01", "2027-03-01T23:59"),
    "reply": ("Declined", "'dropped_out': True"),
    "disabled": ("yes", "'max_load': 0"),
    "deleted": ("yes", "withdrawn"),
    "expertise": ("2.75", "2.75"),
    "score": ("3.25", "3.25"),
    "scores": ("Overall: 3.25", "3.25"),
    "confidence": ("4", "'confidence': 4"),
    "recommendation": ("reject", "'recommendation'"),
    "award": ("yes", "'award': 'yes'"),
    "action": ("primary", "proposed"),
    "preference": ("5", "'bid': 1"),
    "conflict": ("conflict", "conflicts"),
}
# These are in no record, but choose among rows, or join files. Other tests have them.
NOT_STORED = {"person_#", "version", "is_primary", "iscontact", "rejected_early"}
OF_MATRICES = {"rank", "entitya"}


def cell_of(column):
    word = "".join(filter(str.isalpha, column)) + "mark"
    if "mail" in column or "aliases" in column:
        word += "@moss.example"
    return CELLS.get(column, (f"https://{word}" if "url" in column else word, word))


def table(cells):
    text = io.StringIO()
    csv.writer(text).writerows([cells, cells.values()])
    return text.getvalue()


def stored(store):
    rows = (
        f"{kind.name} {dict(row)}"
        for kind in TABLES.values()
        for row in store.tx.execute(queries.pairs(store.scope, kind.table)).mappings()
    )
    return "\n".join(rows)


def typed_otherwise(heading):
    return heading.title().replace("_", "") if heading != "#" else heading


@pytest.mark.parametrize("kind", TABLES.values(), ids=TABLES)
def test_every_heading_of_a_folders_table_is_stored(store, kind):
    store.upload(CONTEXT)
    columns = columns_of(kind)
    known = [*columns.required, *columns.optional]
    # A question's answers before and after a rebuttal are followed in test_rebuttals.py.
    known = [name for name in known if not name.startswith((EARLIER, FINAL))]
    cells = {name: cell_of(name) for name in known}
    if kind.name == "overrides":
        cells["decision"] = "accept", "'accept'"
    if kind is REVIEWERS:
        cells["email"] = "cy@moss.example", "cy@moss.example"
    synonyms = {heading: name for heading, name in columns.synonyms.items() if name in known}
    for heading, name in ({name: name for name in known} | synonyms).items():
        row = {each: cells[each][0] for each in known if each != name}
        row[typed_otherwise(heading)] = cells[name][0]
        with store.tx.begin_nested() as trial:
            store.upload({f"{kind.name}.csv": table(row)})
            records = stored(store)
            trial.rollback()
        read = store.report.columns[f"{kind.name}.csv"]
        assert read[typed_otherwise(heading)], heading
        lost = [each for each in known if read.get(each, True) and cells[each][1] not in records]
        assert lost == [], heading


def of_tables(file_format):
    columns = file_format.columns
    return columns and "TPMS" not in file_format.name and OF_MATRICES.isdisjoint(columns.required)


@pytest.mark.parametrize("wanted", [*filter(of_tables, all_formats())], ids=lambda each: each.name)
def test_every_heading_of_a_platforms_table_is_stored(store, wanted, monkeypatch):
    store.upload(CONTEXT)
    monkeypatch.setattr(
        "peerage.services.ingest.platforms.recognition.formats_of", lambda _: [wanted]
    )
    known = [*wanted.columns.required, *wanted.columns.optional]
    cells = {name: cell_of(name) for name in known}
    cells |= {name: (PAPER, PAPER) for name in ("id", "#") if {name, "title"} <= set(known)}
    cells |= {"expertise": ("X", "'expertise': 3")} if "expertise" in known else {}
    if "reviews" in wanted.name and "EasyChair" not in wanted.name:
        cells["Q1 (Overall)"] = "3.25", "3.25"
    missing, optional = [], {*wanted.columns.optional} - {*wanted.columns.required}
    # A conflict leaves no room for a preference, so each optional column is tried by itself too.
    for name in cells:
        row = {each: cells[each][0] for each in cells if each == name or each not in optional}
        with store.tx.begin_nested() as trial:
            store.upload({"export.csv": table(row)})
            missing += [name] * (cells[name][1] not in stored(store) and name not in NOT_STORED)
            trial.rollback()
    assert missing == []


@pytest.mark.parametrize(
    "header",
    ["PaperID,PaperTitle", "paper.id,PAPER-TITLE", "Paper No.,Title:", "\uff29\uff24,(title)"],
)
def test_spaces_case_and_punctuation_make_no_difference(store, header):
    store.upload({"papers.csv": f"{header}\n1,Moss\n"})
    assert store.read(PAPERS, "title") == {"1": "Moss"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Name,Surname\nOda,Brisk", "Oda Brisk"),
        ("Firstname;Name\nOda;Brisk", "Oda Brisk"),
        ("Name,Surname\nWei,Wei", "Wei Wei"),
        ("Name,Last name\nOda Brisk,Brisk", "Oda Brisk"),
        ("Given name,Middle initial,Family name\nOda,K,Brisk", "Oda K Brisk"),
        ('Full name,First,Last\n"Brisk, Oda",Oda,Brisk', "Brisk, Oda"),
    ],
)
def test_a_name_comes_in_one_column_or_in_several(store, text, name):
    store.upload({"reviewers.csv": text})
    assert store.read(REVIEWERS, "name") == {name: name}


@pytest.mark.parametrize("name", ["papers.csv", "Submissions.csv"])
def test_headings_without_spaces_give_their_conflict(client, conference, upload, name):
    header = "PaperID,PaperTitle,Abstract,AuthorNames,AuthorEmails"
    row = '1,On sedge,Sedge grows.,"Brisk, Oda*; Petrak, Ivo",oda@one.example; ivo@two.example'
    upload({name: f"{header}\n{row}\n", "reviewers.csv": "id,email\nr1,oda@one.example\n"})
    [found] = client.session.items(f"/v1/conferences/{conference}/found-conflicts")
    assert (found["paper"], found["reviewer"], found["certainty"]) == ("1", "r1", "certain")
