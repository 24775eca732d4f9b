"""Tables as people name, head and fill them."""

import io

import pytest
import xlsxwriter

from peerage.client import BadInputError
from tests.support.notices import told

PAPERS = "id,title\n1,Moss\n2,Fern\n"
SIGN_UP = (
    "Timestamp,Email Address,Full name,Affiliation\n3/4/2026,Ida@Fir.test,Ida Fern,Fir College"
)


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("reviewers (1).csv", "id,name\nann,Ann Lee", "reviewers"),
        ("papers-corrected.csv", "Paper ID,Paper Title,Subjects\n1,Moss,Botany", "papers"),
        ("Submissions final.csv", "Paper ID,Paper Title,Topics\n1,Moss,Botany", "papers"),
        ("Form responses 1.csv", SIGN_UP, "reviewers"),
        ("reviewer bids.csv", "paper,reviewer,bid\n1,ann,yes", "bids"),
        ("export.csv", "paper,reviewer,bid\n1,ann,yes", "bids"),
        ("Paper conflicts v2.csv", "paper,reviewer\n1,ann", "conflicts"),
        ("conflicts cleared.csv", "paper,reviewer\n1,ann", "cleared"),
        ("final meta-reviews.csv", "paper,reviewer,recommendation\n1,ann,accept", "meta_reviews"),
        ("reviews_final.csv", "paper,reviewer,rating\n1,ann,4", "reviews"),
        ("scores (2).csv", "paper,reviewer,score\n1,ann,0.4", "scores"),
    ],
)
def test_a_table_is_told_by_its_columns_and_the_words_of_its_name(upload, name, text, kind):
    run = upload({name: text})
    assert run.recognised == {kind: [name]}
    assert told(run)["file_told_by_columns"] == [f"{name} as {kind}"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pairs.csv", "paper,reviewer\n1,ann"),
        ("numbers.csv", "paper,reviewer,score\n1,ann,4"),
        ("found-conflicts.csv", "paper,reviewer,reason,certainty\n1,ann,x,suspected"),
        ("not declined.csv", "paper,reviewer\n1,ann"),
        ("Reviewers 2025 (old).csv", "id,name\nann,Ann Lee"),
        ("authors.csv", "name,email\nAnn Lee,ann@x.test"),
    ],
)
def test_a_table_that_could_be_something_else_is_not_guessed(upload, name, text):
    run = upload({"papers.csv": PAPERS, name: text})
    assert run.unrecognised == [name]
    assert told(run)["files_not_read"][-1].startswith(
        f"{name}: has the columns {text.partition(',')[0]!r}"
    )


def test_the_exact_name_takes_the_place_of_a_copy(upload, listing):
    run = upload({"papers.csv": PAPERS, "papers (1).csv": "id,title\n3,Gone"})
    assert told(run)["files_superseded"] == ["papers (1).csv (papers.csv was read)"]
    assert listing("papers", "id") == [("1",), ("2",)]


def test_with_no_ids_the_address_is_the_id(upload, listing):
    run = upload({"reviewers.csv": SIGN_UP})
    assert listing("reviewers", "id", "name", "institution") == [
        ("ida@fir.test", "Ida Fern", "Fir College")
    ]
    assert run.columns["reviewers.csv"] == {
        "Timestamp": "",
        "Email Address": "email",
        "Full name": "name",
        "Affiliation": "institution",
    }
    with pytest.raises(BadInputError) as refusal:
        upload({"reviewers.csv": "name,email,institution\n,,Fir College\n"})
    assert str(refusal.value.faults[0]).startswith("reviewers.csv, row 2, name: a member needs")


def test_a_heading_can_be_mapped_without_touching_the_file(upload, listing):
    files = {"papers.csv": PAPERS, "reviews.csv": "ID,Who,score,Final\n1,ann,9,4\n"}
    with pytest.raises(BadInputError) as refusal:
        upload(files)
    assert "'ID', 'Who', 'score', 'Final'" in refusal.value.faults[0].message
    assert refusal.value.faults[0].message.endswith("--column ID=paper --column Who=reviewer")
    mapping = {"id": "paper", "Who": "reviewer", "Final": "score", "Fnial": "text"}
    run = upload(files, columns=mapping)
    assert listing("reviews", "paper", "reviewer", "score") == [("1", "ann", 4)]
    assert listing("papers", "id") == [("1",), ("2",)]
    mistyped, unused = run.warnings
    assert unused == "reviews.csv: 1 column is not used: 'score'"
    assert "did nothing for 'Fnial'" in mistyped


def test_everyday_words_and_empty_cells(client, conference, upload, listing):
    run = upload(
        {
            "conference.toml": '[matching]\nobjective = "TOTAL"\ndistinct = ["Region"]',
            "reviewers.csv": "id,first name,last name,role\na,Ann,Lee,PC member\nb,Bo,,Senior PC",
            "bids.csv": "paper,reviewer,bid\n1,a,Conflict\n2,a,yes\n3,a,",
            "reviews.csv": "paper,reviewer,rating,confidence\n2,a,6,4: Quite sure\n3,a,,3",
        }
    )
    assert listing("reviewers", "name", "role") == [("Ann Lee", "reviewer"), ("Bo", "area_chair")]
    assert listing("bids", "paper") == [("2",)]
    assert listing("conflicts", "paper", "reason") == [("1", "declared as a bid")]
    assert listing("reviews", "paper", "score", "confidence") == [("2", 6, 4)]
    assert "reviews.csv: 1 row was skipped, as the score is empty: row" in " ".join(run.warnings)
    settings = client.conference(conference).settings.matching
    assert (settings.objective, settings.distinct) == ("total", ["region"])


def test_a_conflict_among_bids_replaces_no_other_conflicts(upload, listing):
    upload({"conflicts.csv": "paper,reviewer\n1,a"})
    upload({"bids.csv": "paper,reviewer,bid\n2,a,conflict"}, replace=True)
    assert listing("conflicts", "paper") == [("1",), ("2",)]


def test_a_list_is_split_at_commas_where_its_parts_are_known(upload, listing):
    upload({"papers.csv": 'id,subjects,track\n1,Geology,Main\n2,"Law, ethics",Short'})
    rows = 'a,"Geology, Botany","Main, Short"\nb,"Law, ethics",Main\nc,"Art, craft",Mian\nd,Law,'
    run = upload({"reviewers.csv": f"id,subjects,tracks\n{rows}"})
    assert listing("reviewers", "subjects", "tracks") == [
        (["Geology", "Botany"], ["Main", "Short"]),
        (["Law, ethics"], ["Main"]),
        (["Art, craft"], ["Mian"]),
        (["Law"], []),
    ]
    assert told(run)["values_unmatched"] == ["'Art, craft'", "'Botany'", "'Law'", "'Mian'"]


def test_the_setting_says_whether_confidences_are_weights_or_a_scale(client, conference, upload):
    rows = "1,a,9,1 1,b,9,1 1,c,4,5 2,a,6,3 2,b,6,3 2,c,6,3 3,a,2,3 3,b,3,3 3,c,2,3".split()
    upload({"reviews.csv": "\n".join(["paper,reviewer,score,confidence", *rows])})
    for is_scale, best in ((False, "2"), (True, "1")):
        run = client.decide(conference, acceptance_count=1, confidence_is_scale=is_scale).wait()
        assert [row.paper for row in client.decisions(run) if row.decision == "accept"] == [best]
        assert not any("confidence_is_scale" in each for each in run.warnings)


def test_a_bad_archive_is_refused_alone_and_a_warning_among_others(upload, listing):
    bad = {"archives/ann.jsonl": '{"title": "Moss"}\n{"title": \n'}
    with pytest.raises(BadInputError):
        upload(bad)
    run = upload(bad | {"papers.csv": PAPERS})
    assert told(run)["archives_partly_read"][0].startswith(
        "archives/ann.jsonl, row 3: is not valid JSON"
    )
    assert listing("reviewers", "publications") == [(1,)]


def test_the_sheets_and_columns_of_an_export_that_are_not_read_are_named(upload):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("Main").write_row(0, 0, ["Paper ID", "Paper Title", "Created"])
        book.get_worksheet_by_name("Main").write_row(1, 0, [7, "Moss", "today"])
        book.add_worksheet("Notes").write_row(0, 0, ["Ask about", 7])
        book.add_worksheet("Empty")
    assert told(upload({"Papers.xlsx": buffer.getvalue()})) == {
        "files_not_read": ["Papers.xlsx, sheet Notes: its columns are those of no known export"],
        "columns_not_used": ["'Created'"],
    }


def test_what_says_rejected_or_withdrawn_is_never_active_in_silence(upload, listing):
    buffer = io.BytesIO()
    words = ["Reject (Phase 1)", "Rejected without review", "Rejected", "Withdrawal requested"]
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Papers")
        sheet.write_column(0, 0, ["id", 1, 2, 3, 4])
        sheet.write_column(0, 1, ["status", *words])
        book.add_worksheet("Withdrawn").write_column(0, 0, ["id", 5])
    files = {"papers.xlsx": buffer.getvalue()}
    with pytest.raises(BadInputError) as refusal:
        upload(files)
    assert [fault.word for fault in refusal.value.faults] == ["Withdrawal requested"]
    upload(files | {"conference.toml": '[statuses]\n"Withdrawal requested" = "active"\n'})
    statuses = [status for (status,) in listing("papers", "status")]
    assert statuses == ["early_rejected", "desk_rejected", "desk_rejected", "active", "withdrawn"]


def test_a_removed_pair_is_listed_with_what_it_said(upload):
    upload({"bids.csv": "paper,reviewer,bid\n1,a,eager\n2,a,willing\n"})
    run = upload({"bids.csv": "paper,reviewer,bid\n2,a,willing\n"}, replace=True)
    assert [(each.change, each.paper, each.old) for each in run.differences] == [
        ("removed", "1", "eager")
    ]
