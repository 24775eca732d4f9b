"""The decision meeting."""

import pytest

from peerage.client import DecisionsRun

# With one review each, all three are to be discussed.
REVIEWS = "paper,reviewer,score\np0,r0,9\np1,r2,5\np2,r4,2\n"


@pytest.fixture
def conference(small):
    conference = small(reviews=REVIEWS)
    conference.api.decide(conference.id, acceptance_count=1, tiers={"oral": 1}).wait()
    return conference


@pytest.fixture(scope="module")
def deputy(chair, newcomer):
    chair.go("/people")
    chair.fill(mail_address="deputy@synthetic.example")
    chair.field("As a co-chair").check()
    chair.press("Make a link")
    return newcomer().join(chair.page.locator("code").inner_text())


def outcomes(conference):
    rows = conference.api.decisions(conference.api.current(conference.id, DecisionsRun))
    return {row.paper: (row.tier or row.decision, row.override) for row in rows}


def test_papers_are_decided_by_keyboard_and_the_displaced_one_is_shown(chair, conference):
    chair.go(f"{conference.url}/decisions/meeting")
    for key, title in (("k", "Lichens"), ("j", "Ferns"), ("j", "Moss")):
        with chair.page.expect_navigation():
            chair.page.keyboard.press(key)
        assert title in chair.page.locator("h2").first.inner_text()
    chair.page.keyboard.press("1")
    chair.page.keyboard.type("a rare jewel")
    chair.page.keyboard.press("Enter")
    chair.sees("Paper p1 is accepted as oral.", "meeting-decided")
    assert "Paper p0, Ferns: from accepted as oral to rejected" in chair.text
    assert "Paper p2: Lichens" in chair.text
    assert outcomes(conference)["p1"] == ("oral", "a rare jewel")
    chair.press("Undo")
    assert outcomes(conference) == {
        "p0": ("oral", None),
        "p1": ("reject", None),
        "p2": ("reject", None),
    }


def test_an_undecided_paper_is_on_the_to_do_list_until_the_meeting_settles_it(chair, small):
    conference = small(reviews="paper,reviewer,score\np0,r0,9\np1,r2,5\n")
    conference.api.decide(conference.id, acceptance_count=1).wait()
    chair.go(conference.url)
    chair.sees("1 paper undecided: paper p2 has no reviews. Add a review")
    chair.follow("See the undecided papers")
    assert ("Lichens" in chair.text, "Ferns" in chair.text) == (True, False)
    chair.go(f"{conference.url}/decisions/meeting?paper=p2")
    chair.sees("This paper is undecided, and in no export.")
    chair.field("Reject").check()
    chair.fill(Note="nobody would review it")
    chair.press("Save the decision")
    assert "Paper p2, Lichens: from undecided to rejected" in chair.text


def test_the_end_of_the_agenda_is_told(chair, conference):
    chair.go(f"{conference.url}/decisions/meeting")
    chair.follow("Next paper")
    for is_last in (False, True):
        chair.fill(Note="as it stands")
        chair.press("Save the decision")
        assert ("It starts again with the 1 paper that" in chair.text) == is_last


def test_a_track_is_one_track_however_it_is_spelt(chair, conference):
    conference.api.save(conference.id, "papers", [{"id": "p1", "track": "a"}])
    conference.api.decide(conference.id).wait()
    for page in ("papers", "decisions"):
        chair.go(f"{conference.url}/{page}?track=a")
        assert chair.page.locator("select[name=track] option").count() == 3
        chair.sees("1 to 2 of 2")


def test_nobody_is_offered_for_a_seat_whose_review_is_written(chair, conference):
    chair.go(f"{conference.url}/papers/p0?replacing=r0")
    chair.sees("Review by Ada Quill")
    assert "Swap in" not in chair.text


def test_two_chairs_work_side_by_side_and_never_overwrite_each_other(chair, deputy, conference):
    def prepare(person, paper, note):
        person.go(f"{conference.url}/decisions/meeting?paper={paper}")
        person.fill(Note=note)

    prepare(chair, "p1", "too thin")
    prepare(deputy, "p2", "out of scope")
    for person in (chair, deputy):
        person.press("Save the decision")
    assert [outcomes(conference)[p][1] for p in ("p1", "p2")] == ["too thin", "out of scope"]

    prepare(chair, "p0", "the best")
    prepare(deputy, "p0", "plagiarised")
    deputy.field("Reject").check()
    for person in (chair, deputy):
        person.press("Save the decision")
    deputy.sees("paper p0 was accepted by chair@synthetic.example, with the note 'the best'")
    assert deputy.field("Note").input_value() == "plagiarised"
    assert outcomes(conference)["p0"] == ("oral", "the best")


def test_deciding_again_keeps_the_cap_and_the_tiers(chair, conference):
    conference.api.save(conference.id, "reviews", [{"paper": "p2", "reviewer": "r4", "score": 10}])
    chair.go(conference.url)
    chair.press("Decide again")
    assert [outcomes(conference)[p][0] for p in ("p0", "p1", "p2")] == ["reject", "reject", "oral"]


def test_the_report_names_each_override_and_counts_it_in_the_lowest_index(chair, conference):
    conference.api.override(conference.id, "p2", "accept", note="A hidden gem", author="PC").wait()
    chair.go(f"{conference.url}/report.html")
    assert all(word in chair.row("A hidden gem").inner_text() for word in ("Lichens", "PC"))
    chair.sees("the lowest index of an accepted paper is 0.0")
