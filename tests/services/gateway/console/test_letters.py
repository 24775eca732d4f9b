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
    chair.fill(row, Until="2019-01-01")
    chair.press("This paper", row)
    chair.sees("That is no extension, as reviews are due on 1 March 2020")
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


def test_a_decision_that_changes_after_its_letter_is_the_next_step(chair, api, conference):
    imported(api, conference, {"reviews.csv": mail.REVIEWS}, check=False)
    api.decide(conference, draws=100).wait()
    api.send_letters(api.draft_letters(conference, "decision").wait(), by_hand=True)
    chair.go(f"/conferences/{conference}/decisions/meeting?paper=p2")
    chair.sees("Authors have been told their decisions")
    api.override(conference, "p2", "accept", note="Agreed", author="PC").wait()
    chair.go(f"/conferences/{conference}/decisions/meeting")
    chair.sees("The authors of papers p0, p2 have been told another decision", "told")
    chair.go(f"/conferences/{conference}/papers/p2")
    chair.sees("The authors of papers p0, p2 have been told another decision")
    chair.go(f"/conferences/{conference}")
    chair.sees("2 decisions changed after the authors were told: paper p0, paper p2")
    api.send_letters(api.draft_letters(conference, "decision").wait(), by_hand=True)
    chair.go(f"/conferences/{conference}")
    assert "changed after" not in chair.text
