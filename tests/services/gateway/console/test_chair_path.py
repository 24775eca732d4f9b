"""A chair's way through the console, in Chromium, from the first start."""

import pytest

from peerage.shared.synthetic import sample

pytestmark = pytest.mark.own_console


def test_a_chair_goes_from_a_folder_to_exported_decisions(chair, tmp_path):
    folder = sample.draw(20).write(tmp_path / "my conference")
    chair.go("/")
    chair.fill(Name="Synthetic first day")
    chair.press("Create")
    chair.follow("Import papers and reviewers")
    chair.field("Or choose a folder").set_input_files(folder)
    chair.press("Check the files")
    chair.sees("Check of my conference", "import-check")
    assert "archives/" in chair.row("archives").inner_text()
    chair.press("Confirm the import")
    chair.wait_for_jobs()
    chair.follow("Score expertise")
    chair.choose(Method="Word frequencies, as in TPMS (fastest)")
    chair.press("Score")

    chair.follow("Assignment")
    chair.open("Start from a recipe")
    chair.follow("IJCNN 2025")
    chair.fill(Most_papers=1)
    chair.press("Assign")
    chair.sees("no full assignment", "shortage")
    assert "max_load" not in chair.text
    chair.press("Run again, and raise “Most papers”")
    chair.sees("Run 2: With the suggested fix")
    chair.follow("Overview")
    chair.sees("80 reviews owed")

    chair.press("Let the reviews arrive")
    chair.sees("3 reviews owed")
    chair.press("Let the reviews arrive")
    chair.follow("Rank the papers")
    chair.press("Rank the papers")
    chair.follow("Hold the meeting")
    while "No paper is left" not in chair.text:
        chair.fill(Note="Agreed as it stands")
        chair.press("Save the decision")
    chair.follow("Export the decisions")
    chair.press("Export")
    statuses = chair.download("cmt-statuses.txt").read_text()
    assert (statuses.count("Accept"), statuses.count("Reject")) == (8, 12)
    chair.follow("Overview")
    assert "discuss" not in chair.section("tasks").inner_text()
