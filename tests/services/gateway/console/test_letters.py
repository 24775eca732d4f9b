"""Setting the dates, chasing the late and sending letters, in the browser."""

import pytest

from tests.services.gateway.console.conftest import new_console
from tests.support import mail
from tests.support.folders import imported
from tests.support.processes import until


@pytest.fixture(scope="module")
def mailbox():
    with mail.server() as mailbox:
        yield mailbox


@pytest.fixture(scope="module")
def console(browser, tmp_path_factory, mailbox):
    folder = tmp_path_factory.mktemp("console")
    with new_console(browser, folder, **mail.settings(mailbox)) as console:
        yield console


@pytest.fixture
def conference(api, mailbox):
    mailbox.clear()
    conference = api.create_conference("Synthetic").id
    imported(api, conference, mail.FOLDER, check=False)
    api.match(conference).wait()
    return conference


def test_a_chair_sets_a_date_extends_one_seat_and_reminds_the_late(chair, api, conference, mailbox):
    imported(api, conference, {"reviews.csv": "paper,reviewer,score\np0,r0,5\n"}, check=False)
    chair.go(f"/conferences/{conference}/progress")
    chair.fill(Reviews_are_due="01/03/2020")
    chair.press("Save the dates")
    chair.sees("should be a date such as")
    chair.fill(Reviews_are_due="2020-03-01")
    chair.press("Save the dates")
    chair.sees("1 March 2020, 23:59 anywhere on earth")
    row = chair.row("Berk Özdemir", chair.page.locator("table", has_text="Who could step in"))
    chair.open("Extend", row)
    chair.fill(row, Until="2090-01-01")
    chair.press("This paper", row)
    chair.sees("Berk Özdemir has an extension for paper p0", "progress-dates")
    chair.press("Remind the late")
    chair.sees("to 4 reviewers", "mailing")
    chair.press("Send a copy to me")
    until(lambda: mailbox.recipients == ["chair@synthetic.example"])
    chair.open("Send 4 letters")
    chair.press("Yes, send 4 letters")
    until(lambda: mailbox.recipients[1:] == mail.COMMITTEE[2:])
    chair.follow("Letters")
    chair.sees("4 sent", "letters")


def test_a_chair_edits_the_text_and_marks_the_parts_for_authors(chair, api, conference):
    imported(api, conference, {"reviews.csv": mail.REVIEWS}, check=False)
    api.decide(conference, draws=100).wait()
    chair.go(f"/conferences/{conference}/letters")
    chair.press("Draft", chair.page.locator("li", has_text="every paper that is decided"))
    chair.sees("The letters have no reviews")
    chair.field("For authors").check()
    chair.fill(Subject="{{ conferense }}")
    chair.press("Save, and draft again")
    chair.sees("which that letter does not have")
    chair.fill(Subject="News from {{ conference }}")
    chair.press("Save, and draft again")
    chair.sees("News from Synthetic")
    assert ("Lovely ferns" in chair.text, "A secret" in chair.text) == (True, False)
