"""Who gets which letter, what it says, and what it must never say."""

import pytest

from peerage.client import BadInputError
from tests.letters.conftest import Office
from tests.support import mail
from tests.support.folders import read_csv

PAST, FUTURE = "2020-03-01", "2090-03-01"


def test_each_member_gets_one_letter_with_all_their_papers_and_no_author(client, mailbox):
    office = Office(client, {"assigned.csv": "paper,reviewer\np1,r0\np0,r0\n"})
    office.configure(dates={"reviews_due": FUTURE})
    letters = office.drafts("assignment")
    assert letters["r0@u0.example"].facts == {"p0": "reviewer", "p1": "reviewer"}
    body = letters["r0@u0.example"].body
    assert "Dear Ada Quill" in body
    assert "Paper p1: Moss\n  As reviewer, due on 1 March 2090, 23:59 anywhere on earth" in body
    assert sum(len(letter.facts) for letter in letters.values()) == 6
    for word in ("ann@", "Author", "Writer", "Scribe"):
        assert not any(word in letter.body for letter in letters.values())
    assert mailbox.received == []


def test_a_change_goes_only_to_those_who_gain_or_lose_a_paper_and_only_once(office):
    office.send(office.draft("assignment"))
    assert office.draft("change").letters == office.draft("assignment").letters == 0
    office.client.swap(office.id, {"paper": "p0", "remove": "r1", "add": "r2"}).wait()
    changes = office.draft("change")
    letters = office.letters(changes)
    assert {to: letter.facts for to, letter in letters.items()} == {
        "r1@u1.example": {"p0": "removed"},
        "r2@u2.example": {"p0": "reviewer"},
    }
    assert "No longer yours" in letters["r1@u1.example"].body
    office.send(changes)
    assert office.draft("change").letters == office.draft("assignment").letters == 0


def test_a_member_who_has_moved_is_told_only_what_is_new(office):
    office.send(office.draft("assignment"))
    moved = {"id": "r1", "email": "berk@new.example", "aliases": ["r1@u1.example"]}
    office.client.save(office.id, "reviewers", [moved])
    office.client.refill(office.id).wait()
    assert office.drafts("change") == {}
    office.client.swap(office.id, {"paper": "p0", "remove": "r1", "add": "r2"}).wait()
    assert office.drafts("change")["berk@new.example"].facts == {"p0": "removed"}


def test_a_draft_names_the_papers_that_are_still_in_doubt(office):
    office.decide("paper,reviewer,score\np0,r0,9\np1,r2,5\np2,r4,2\n")
    assert "decisions_in_doubt" in [notice.code for notice in office.draft("decision").notices]


def test_changes_count_from_the_first_match_if_the_platform_told_of_that(office):
    office.client.swap(office.id, {"paper": "p0", "remove": "r1", "add": "r2"}).wait()
    assert set(office.drafts("change")) == {"r1@u1.example", "r2@u2.example"}


def test_reminders_skip_who_has_delivered_and_late_ones_who_has_an_extension(office):
    with pytest.raises(BadInputError, match="no date is set"):
        office.draft("reminder", only="late")
    office.configure(dates={"reviews_due": PAST})
    office.upload(
        {
            "reviews.csv": "paper,reviewer,score\np0,r0,5\n",
            "extensions.csv": f"paper,reviewer,due\np0,r1,{FUTURE}\n",
        }
    )
    office.client.save(office.id, "reviewers", [{"id": "r2", "due": FUTURE}])
    assert sorted(office.drafts("reminder")) == mail.COMMITTEE[1:]
    late = office.draft("reminder", only="late")
    assert sorted(office.letters(late)) == mail.COMMITTEE[3:]
    assert "was due on 1 March 2020" in office.letters(late)["r3@u3.example"].body
    office.send(late)
    again = office.draft("reminder", only="late")
    assert (again.letters, again.told_before) == (0, 3)


def test_authors_get_one_letter_and_no_review_unless_its_part_is_marked(office):
    office.decide()
    mailing = office.draft("decision")
    letters = office.letters(mailing)
    assert letters["ann@n.example"].facts == {"p0": "accept", "p1": "reject"}
    assert letters["bo@m.example"].facts == {"p0": "accept"}
    assert "Lovely" not in letters["bo@m.example"].body
    assert "no_reviews_sent" in [notice.code for notice in mailing.notices]

    office.configure(letters={"review_fields": ["for Authors", "score"]})
    body = office.drafts("decision")["bo@m.example"].body
    assert "Score: 9\n\nFor authors: Lovely ferns. Signed, [removed]" in body
    assert not any(word in body for word in ("secret", "Quill", "r0", "Özdemir"))

    office.configure(letters={"review_fields": ["For autors"]})
    with pytest.raises(BadInputError, match="part named 'For autors'"):
        office.draft("decision")


def test_an_undecided_paper_gets_no_letter_and_a_changed_decision_a_correction(office):
    office.decide(mail.REVIEWS.partition("p2,r4")[0])
    mailing = office.draft("decision")
    assert sorted(office.letters(mailing)) == ["ann@n.example", "bo@m.example"]
    assert "decisions_not_final" in [notice.code for notice in mailing.notices]
    office.send(mailing)
    office.client.override(office.id, "p0", "reject", note="Plagiarism", author="chair").wait()
    body = office.drafts("decision")["bo@m.example"].body
    assert ("This corrects our earlier letter" in body, "Plagiarism" in body) == (True, False)


def test_no_letter_comes_from_a_stale_run(office, mailbox):
    with pytest.raises(BadInputError, match="Decide first"):
        office.draft("decision")
    office.decide()
    decisions = office.draft("decision")
    office.upload({"reviews.csv": "paper,reviewer,score\np0,r0,1\np0,r1,1\n"})
    for refused in (lambda: office.send(decisions), lambda: office.draft("decision")):
        with pytest.raises(BadInputError, match="decisions are out of date"):
            refused()
    assert mailbox.received == []


def test_a_seat_in_conflict_stops_the_assignment_letters(office):
    drafted = office.draft("assignment")
    office.upload({"conflicts.csv": "paper,reviewer\np0,r0\n"})
    with pytest.raises(BadInputError, match="assignment is out of date"):
        office.send(drafted)


def test_members_without_an_address_of_their_own_are_named_and_stop_nobody(office):
    changed = [{"id": "r0", "email": ""}, {"id": "r1", "email": "ü@u1.example"}]
    office.client.save(office.id, "reviewers", changed)
    mailing = office.draft("assignment")
    assert sorted(office.letters(mailing)) == mail.COMMITTEE[2:]
    assert {notice.code for notice in mailing.notices} == {"no_address", "address_unusable"}


def test_the_chairs_template_is_used_and_a_mistake_in_it_drafts_nothing(office):
    def use(body):
        office.configure(letters={"templates": {"assignment": {"body": body}}})

    use("Hi {{ name }}: {% for paper in papers %}{{ paper.title }}{% endfor %}")
    assert office.drafts("assignment")["r0@u0.example"].body == "Hi Ada Quill: Ferns\n"
    with pytest.raises(BadInputError, match="uses `nmae`"):
        use("Hi {{ nmae }}")
    use("{% for paper in papers %}{{ paper.authors }}{% endfor %}")
    with pytest.raises(BadInputError, match="authors"):
        office.draft("assignment")


def test_only_a_chairs_own_decision_is_mailed_against_the_platforms(office):
    opposite = [{"id": "p0", "decided_as": "Reject"}, {"id": "p2", "decided_as": "Accept (Oral)"}]
    office.client.save(office.id, "papers", opposite)
    office.decide()
    mailing = office.draft("decision")
    assert [letter.facts for letter in office.letters(mailing).values()] == [{"p1": "reject"}]
    [held] = (group for group in mailing.notices if group.code == "decisions_overturn_platform")
    assert [item.papers for item in held.items] == [["p0"], ["p2"]]
    office.client.override(office.id, "p2", "reject", note="Agreed", author="PC").wait()
    assert office.drafts("decision")["cy@k.example"].facts == {"p2": "reject"}


def test_a_correction_names_what_it_reverses_and_no_paper_that_it_leaves_alone(office):
    office.decide("paper,reviewer,score\np0,r0,9\np1,r2,5\np2,r4,2\n")  # All are in doubt.
    office.send(office.draft("decision"))
    office.client.override(office.id, "p1", "accept", note="Agreed", author="PC").wait()
    told = {g.code: [item.text for item in g.items] for g in office.draft("decision").notices}
    assert told["decisions_reversed"] == [
        "paper p0 from accept to reject",
        "paper p1 from reject to accept",
    ]
    assert told["decisions_in_doubt"] == ["paper p0"]


def test_nobody_is_chased_once_the_authors_have_their_decisions(office):
    def owed():
        return [each.reviewer for each in office.client.progress(office.id).owed]

    office.decide(mail.REVIEWS.replace("p2,r5,3,\n", ""))
    office.client.override(office.id, "p2", "reject", note="Agreed", author="PC").wait()
    assert (list(office.drafts("reminder")), owed()) == (["r5@u5.example"], ["r5"])
    plan = office.client.decide(office.id, extra_reviews=2).wait()
    office.client.decide(office.id, extra_reviews=0).wait()
    office.send(office.draft("decision"))
    assert (office.drafts("reminder"), owed()) == ({}, [])
    with pytest.raises(BadInputError, match="too late for a second phase"):
        office.client.start_next_phase(plan)


def test_no_seat_is_announced_on_a_paper_whose_authors_have_their_decision(office):
    office.send(office.draft("assignment"))
    office.client.swap(office.id, {"paper": "p0", "remove": "r1", "add": "r2"}).wait()
    assert sorted(office.drafts("change")) == ["r1@u1.example", "r2@u2.example"]
    office.decide(mail.REVIEWS.replace("p0,r1", "p0,r2"))
    office.client.override(office.id, "p0", "accept", note="Agreed", author="PC").wait()
    office.send(office.draft("decision"))
    assert office.drafts("change") == office.drafts("assignment") == {}


def test_a_desk_rejection_after_an_acceptance_letter_is_a_correction(office):
    office.decide()
    office.send(office.draft("decision"))
    out = [{"id": paper, "status": "desk_rejected"} for paper in ("p0", "p2")]
    office.client.save(office.id, "papers", out)
    office.client.decide(office.id, acceptance_count=0).wait()
    letters = office.drafts("decision")
    assert {to: letter.facts for to, letter in letters.items()} == {
        "ann@n.example": {"p0": "desk_reject"},
        "bo@m.example": {"p0": "desk_reject"},
    }
    assert "This corrects" in letters["bo@m.example"].body
    assert "without review" not in letters["bo@m.example"].body


def test_an_export_reverses_no_letter_by_rank_until_the_correction_is_sent(office, tmp_path):
    def exported():
        run = office.client.export(office.id, "hotcrp").wait()
        rows = read_csv(office.client.download(run, "hotcrp-decisions.csv", tmp_path))
        return {row["paper"]: row["decision"] for row in rows}

    office.decide()
    office.send(office.draft("decision"))
    office.client.override(office.id, "p2", "accept", note="Agreed", author="PC").wait()
    assert exported() == {"p1": "Rejected", "p2": "Accepted"}
    office.send(office.draft("decision"))
    assert exported()["p0"] == "Rejected"


@pytest.mark.parametrize(("due", "named"), [(FUTURE, [["p2"]]), (PAST, [])])
def test_a_draft_names_the_papers_with_a_review_that_is_not_due_yet(office, due, named):
    office.configure(dates={"reviews_due": due}, decisions={"min_reviews": 1})
    office.decide(mail.REVIEWS.replace("p2,r5,3,\n", ""))
    groups = (g for g in office.draft("decision").notices if g.code == "decisions_before_reviews")
    assert [item.papers for group in groups for item in group.items] == named
