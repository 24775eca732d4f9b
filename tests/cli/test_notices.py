import csv

from tests.support.commands import peerage
from tests.support.folders import write


def test_a_long_list_is_in_a_file_and_what_was_acknowledged_is_not_repeated(tmp_path, warm_server):
    columns = [f"extra {letter}" for letter in "abcdefghijkl"]
    folder = write(tmp_path / "folder", {"papers.csv": f"id,title,{','.join(columns)}\n1,Moss\n"})
    command = "ingest", folder, "--out", tmp_path / "out"
    said = peerage(*command, "--acknowledge").stderr
    assert "Note: papers.csv: 12 columns are not used" in said
    assert "and 2 more. notices.csv lists all" in said
    with (tmp_path / "out/notices.csv").open() as file:
        assert [row["item"].strip("'") for row in csv.DictReader(file)] == columns
    assert "not used" not in peerage(*command).stderr
    assert not (tmp_path / "out/notices.csv").exists()
