"""A chair's second day in the console."""

from tests.change.conftest import FILES
from tests.services.gateway.console.test_paths import file


def import_files(chair, files, sync=False):
    chair.follow("Import")
    chair.page.set_input_files("[type=file]", [file(*entry) for entry in files.items()])
    chair.page.get_by_label("Replace each table whole").set_checked(sync)
    chair.press("Check them")


def test_a_chair_mends_an_assignment_that_has_gone_stale(chair):
    chair.page.goto("/")
    chair.fill(Name="Synthetic second day")
    chair.press("Create")
    here = chair.page.url
    import_files(chair, FILES)
    chair.press("Confirm")
    chair.follow("Assignment")
    chair.press("Assign")

    corrected = {
        "papers.csv": "id,title,number\np0,Tree ferns,1\np1,Moss,2\n",
        "conflicts.csv": "paper,reviewer\np0,r1\n",
    }
    import_files(chair, corrected, sync=True)
    chair.sees("Removed for good, with all bids, conflicts and reviews: 1 paper (paper p2)")
    assert "Ferns\tTree ferns" in chair.text
    chair.press("Confirm")
    chair.follow("Assignment")
    chair.sees("In conflict now: r1 on paper p0", "stale")
    assert "optimal" not in chair.text
    chair.press("Bring it up to date")
    chair.sees("fills an open seat")
    assert "Stale" not in chair.text

    chair.page.goto(f"{here}/papers/p0")
    earlier = chair.page.locator("[name=if_current]").first.get_attribute("value")
    chair.press("Add, and raise its need")
    assert chair.page.get_by_role("button", name="Declined").count() == 3
    assert chair.status(f"{here}/papers/p0/swaps", remove="r0", if_current=earlier) == 409

    chair.page.goto(f"{here}/reviewers/r0")
    chair.page.get_by_text("Delete this reviewer").click()
    chair.sees("erases their 0 written reviews")
    chair.fill(Type_delete="delete")
    chair.press("Delete for good")
    chair.follow("Assignment")
    chair.sees("No longer in the conference, or no longer in that role: r0 on paper p0")
