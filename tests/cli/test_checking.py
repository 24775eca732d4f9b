"""`peerage check`, and dismissing findings in its findings.csv."""

import csv

import pytest

from tests.support import suspects
from tests.support.folders import read_csv, write


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "conference", suspects.folder())


@pytest.fixture
def table(tmp_path):
    return tmp_path / "out" / "findings.csv"


def edit(table, paper, **cells):
    """Fills in a paper's rows, and saves the table as a spreadsheet in Germany would."""
    rows = [row | (cells if row["paper"] == paper else {}) for row in read_csv(table)]
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0] | cells), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def row_of(table, paper):
    return next(row for row in read_csv(table) if row["paper"] == paper)


@pytest.mark.everywhere
def test_check_writes_the_queue_and_a_page_with_its_evidence(command, folder, table):
    printed = command("check", folder).stdout
    assert "2 PDFs, 10 abstracts, 20 reviews" in printed
    assert "paper p9, duplicate (see paper p1)" in printed
    columns = "paper reviewer check strength page evidence other".split()
    assert list(row_of(table, "p2"))[:7] == columns
    page = table.with_suffix(".html").read_text()
    assert (page.count('src="data:image/png'), "<mark>" in page) == (2, True)


def test_a_second_check_and_a_run_from_its_results_keep_the_limit(command, folder, table):
    command("check", folder, "--set", "checks.max_pages=1")
    for later in (["check"], ["run", "--since", table.parent]):
        command(*later, folder)
        assert "length" in {row["check"] for row in read_csv(table)}


def test_a_pinned_reviewers_review_can_be_set_aside(command, folder, table):
    aside = {"declines.csv": "paper,reviewer,set_aside\np4,r5,true\n"}
    command("check", write(folder, aside | {"assigned.csv": "paper,reviewer\np4,r5\n"}))
    assert row_of(table, "p4")["state"] == "set_aside"


def test_a_dismissal_in_the_table_lasts_through_later_commands(command, folder, table):
    command("check", folder, "--set", "checks.max_pages=20")
    edit(table, "p9", state="Dismissed", note="Two parts", asked="by Kim")
    done = command("match", folder, "--export", "easychair")
    assert "checks.max_pages=20" in done.stdout
    [shown] = [line for line in done.stderr.splitlines() if "still open" in line]
    assert ("paper p2" in shown, "paper p9" in shown) == (True, False)
    command("run", folder)
    kept = row_of(table, "p9")
    assert (kept["state"], kept["note"], kept["asked"]) == ("dismissed", "Two parts", "by Kim")
    edit(table, "p9", state="open", note="")
    command("check", folder)
    assert row_of(table, "p9")["state"] == "open"


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ({"state": "dismised"}, "should be `dismissed` or `open`"),
        ({"state": "desk_rejected"}, "papers.csv"),
        ({"note": "ask the authors"}, "Add a column"),
    ],
)
def test_an_edit_that_would_be_lost_is_refused(command, folder, table, cells, advice):
    command("check", folder)
    edit(table, "p9", **cells)
    edited = table.read_bytes()
    assert advice in command("check", folder, status=2).stderr
    assert table.read_bytes() == edited


def test_a_folder_sets_a_review_aside_in_its_declines(command, folder, table):
    write(folder, {"declines.csv": "paper,reviewer,set_aside\np4,r5,true\np5,r5,\n"})
    command("run", folder)
    assert row_of(table, "p4")["state"] == "set_aside"
    reviews = read_csv(table.with_name("calibrated_reviews.csv"))
    counted = {(row["paper"], row["reviewer"]) for row in reviews}
    assert suspects.reviews().keys() - counted == {("p4", "r5")}
