"""Going through the findings from the keyboard."""

import pytest

from tests.support import suspects
from tests.support.folders import imported


@pytest.fixture
def conference(api):
    conference = api.create_conference("Synthetic").id
    imported(api, conference, suspects.folder(), check=False)
    return conference


@pytest.fixture
def page(api, conference):
    api.check(conference).wait()
    return f"/conferences/{conference}"


def key(chair, name):
    with chair.page.expect_navigation():
        chair.page.keyboard.press(name)
    chair.settle()


def states(api, conference, check):
    return sorted(each.state for each in api.findings(conference, check=check))


def test_a_paper_is_desk_rejected_by_keyboard_and_that_is_undone(chair, api, conference, page):
    chair.go(page)
    chair.follow("Go through the findings")
    chair.follow("Hidden text")
    chair.sees("1 of 2", "findings-page")
    assert chair.page.locator(".page img").evaluate("it => it.decode().then(() => it.width)") > 300
    key(chair, "j")
    chair.page.keyboard.press("r")
    chair.page.keyboard.type("a hidden prompt")
    key(chair, "Enter")
    chair.sees("is desk-rejected")
    chair.sees("1 of 1")
    assert states(api, conference, "hidden_text") == ["desk_rejected", "open"]
    key(chair, "u")
    chair.sees("2 of 2")
    key(chair, "D")
    chair.sees("2 findings dismissed")
    assert states(api, conference, "hidden_text") == ["dismissed", "dismissed"]
    chair.follow("Settled")
    key(chair, "o")
    assert states(api, conference, "hidden_text") == ["dismissed", "open"]


def test_a_finding_is_shown_before_export_and_in_the_meeting_until_it_is_settled(
    chair, api, conference, page
):
    api.match(conference).wait()
    api.decide(conference, draws=100).wait()
    chair.go(f"{page}/decisions/meeting?paper=p1")
    chair.sees("Duplicate, paper p9, and paper p1")
    chair.follow("Exports")
    chair.follow("Copied review")
    chair.sees("Compared with a review of paper p0", "findings-texts")
    assert chair.page.locator("blockquote:has(mark)").count() == 2
    key(chair, "s")
    chair.sees("1 review set aside")
    chair.go(f"{page}/papers/p4")
    chair.sees("set aside, and not counted")
    chair.follow("Exports")
    assert "Copied review" not in chair.text


def test_a_chair_gives_the_page_limit_and_checks(chair, api, conference):
    chair.go(f"/conferences/{conference}")
    chair.press("Check them")
    chair.fill(Page_limit=1, Required_sections="Limitations, Ethics")
    chair.field("Submissions are anonymous").uncheck()
    chair.press("Save and check")
    chair.follow("Too long")
    saved = api.conference(conference).settings.checks
    assert saved.chosen().items() >= {"max_pages": 1, "anonymous": False}.items()
    assert saved.required_sections == ["Limitations", "Ethics"]
    chair.fill(Page_limit="")
    chair.press("Save and check")
    assert "Too long" not in chair.text
