"""Each committee role's way through the console, in Chromium."""

import re

import pytest

from peerage.shared.records import dblp_namesakes
from peerage.shared.storage import schema
from peerage.shared.synthetic.sample import draw
from peerage.shared.synthetic.typesetting import typeset
from tests.services.gateway.console.browsing import PASSWORD, file
from tests.services.gateway.console.conftest import SMALL
from tests.support import web

pytestmark = pytest.mark.own_console

ADDRESSES = {member["id"]: member["email"] for member in draw().reviewers()}


def papers_of(person):
    return set(re.findall(r"/papers/(\d+)", person.page.content()))


def test_a_member_says_which_namesake_in_dblp_they_are(invited, sample, server):
    found = {"title": "Synthetic moss graphs", "year": "2024", "authors": []}
    with server.database.write() as tx:
        mine = schema.reviewers.select().filter_by(conference_id=sample.rpartition("/")[2], id="r7")
        person = tx.execute(mine).one().person_id
        about = {"person_id": person, "affiliations": ["North Lab"], "publications": [found]}
        pages = [about | {"pid": f"1/{n}", "name": f"Mei Lin 000{n}"} for n in (1, 2)]
        dblp_namesakes.offer(tx, [person], pages)
    reviewer = invited(sample, ADDRESSES["r7"])
    reviewer.follow("Keep your archive")
    reviewer.sees("Which of these people in DBLP are you?", "namesakes")
    reviewer.press("This is me", reviewer.row("Mei Lin 0002"))
    reviewer.sees("1 publication added")
    assert "Which of these people" not in reviewer.text


def test_a_reviewer_keeps_an_archive_rates_papers_and_declares_a_conflict(chair, invited, sample):
    reviewer = invited(sample, ADDRESSES["r1"])
    reviewer.sees("Rate your expertise on 8 papers", "me")
    reviewer.follow("Keep your archive")
    pdfs = [
        typeset(f"Synthetic {word} of mosses", f"On the {word} of mosses.", [])
        for word in ("growth", "spores")
    ]
    reviewer.field("Files of publications").set_input_files([file("own.pdf", pdfs[0])])
    reviewer.press("Upload")
    reviewer.sees("1 publication added")
    links = "".join(f'<a href="{name}.pdf">paper</a>' for name in ("a", "gone", "lost"))
    with web.site({"/": links, "/a.pdf": pdfs[1]}) as site:
        reviewer.fill(Or_give_a_link=site.url)
        reviewer.press("Fetch")
    assert all(told in reviewer.text for told in ("1 publication added", "gone.pdf", "lost.pdf"))
    reviewer.press("Exclude")
    reviewer.open("Delete…")
    reviewer.press("Yes, delete")
    reviewer.sees("1 to 6 of 6", "archive")
    assert "spores of mosses" in reviewer.page.request.get("/me/archive.jsonl").text()

    reviewer.follow("My reviewing")
    reviewer.follow("Rate your expertise")
    assert "@" not in reviewer.text
    reviewer.field("Expert").check()
    last = reviewer.page.get_by_label("I have a conflict").last
    last.check()
    conflicted = last.get_attribute("value")
    reviewer.sees("Rate your expertise, not", "ratings")
    reviewer.press("Save")
    reviewer.sees(f"You have declared a conflict with paper {conflicted}.")
    reviewer.follow("Rate your expertise on 7 papers")
    assert reviewer.field("Expert").is_checked()
    chair.go(f"{sample}/papers/{conflicted}")
    assert "declared it themselves" in chair.section("conflicts").text_content()
    for path in ("", "/papers", "/reviewers", "/reviewers/r2", "/decisions", "/report.html"):
        assert reviewer.status(sample + path) == 403
    others = f"{sample}/papers/1", f"{sample}/papers/1/pdf", "/keys", "/v1/conferences"
    assert [reviewer.status(url) for url in others] == [404, 404, 403, 401]

    reviewer.go("/me/archive")
    reviewer.open("Erase your archive")
    reviewer.sees("deleted 7 days after their upload")
    reviewer.fill(Type_erase="erase")
    reviewer.press("Erase for good")
    reviewer.sees("Your archive is empty")
    reviewer.press("Log out")
    reviewer.fill(mail_address=ADDRESSES["r1"].upper(), Password=PASSWORD)
    reviewer.press("Log in")
    reviewer.sees("Your archive")


def test_an_area_chair_mends_their_own_panels_and_no_others(chair, invited, sample):
    person = invited(sample, ADDRESSES["ac1"])
    person.sees("The papers that you chair", "me-area-chair")
    own = papers_of(person)
    others = {str(number) for number in range(1, 61)} - own
    assert own
    assert {person.status(f"{sample}/papers/{paper}") for paper in others} == {404}
    for action in ("swaps", "declines", "meta-reviews"):
        form = {"add": "r1", "reviewer": "r1", "answer recommendation": "accept"}
        assert person.status(f"{sample}/papers/{min(others)}/{action}", **form) == 404
    assert person.status(f"{sample}/papers/{min(own)}/swaps", remove="ac1") == 404
    assert person.status(f"{sample}/papers/{min(own)}/override", decision="accept", note="x") == 403

    person.follow("Who is late")
    person.sees("Reviews that are owed", "progress-area-chair")
    assert papers_of(person) <= own
    person.follow("Replace")
    person.sees("In place of", "paper-area-chair")
    assert not re.search("Decision|Authors|Addresses|Bids|Conflicts", person.text)
    before = person.section("panel").inner_text()
    person.press("Swap in")
    assert person.section("panel").inner_text() != before
    person.press("Undo")
    assert sorted(person.section("panel").inner_text().split()) == sorted(before.split())

    person.press("Record a decline")
    person.sees("Choose who takes the seat")
    person.press("Swap in")
    assert "declined" not in person.section("panel").inner_text()
    person.open("Give your recommendation")
    person.choose(Recommendation="strong accept")
    person.press("Save")
    chair.go(person.page.url)
    assert "strong accept" in chair.section("reviews").inner_text()


def test_a_senior_manages_the_papers_of_their_area_chairs_and_no_others(chair, invited, sample):
    chair.go(f"{sample}/assignment")
    chair.open("Senior area chairs")
    row = chair.page.locator("details tr", has=chair.page.locator("td:first-child [href$=sac1]"))
    own_chairs = set(re.findall(r"/reviewers/(ac\d+)", row.inner_html()))
    person = invited(sample, ADDRESSES["sac1"])
    own, theirs = papers_of(person), set()
    for name in own_chairs:
        chair.go(f"{sample}/reviewers/{name}")
        theirs.update(
            re.findall(r"/papers/(\d+)", chair.section("seats").locator("table").inner_html())
        )
    assert own == theirs
    names = {member["id"]: member["name"] for member in draw().reviewers()}
    listed = person.page.locator("tbody td:nth-child(3)").all_inner_texts()
    assert set(listed) == {names[name] for name in own_chairs}
    others = {str(number) for number in range(1, 61)} - own
    assert {person.status(f"{sample}/papers/{paper}") for paper in others} == {404}
    stranger = min({"ac1", "ac2", "ac3", "ac4"} - own_chairs)
    assert person.status(f"{sample}/papers/{min(own)}/swaps", add=stranger) == 404
    assert person.status(f"{sample}/progress") == 200
    person.go(f"{sample}/papers/{min(own)}")
    person.follow("Replace", person.row("area chair"))
    offered = set(re.findall(r'name="add" value="(\w+)"', person.page.content()))
    assert offered < own_chairs


def with_chairs(small, place, **files):
    """An area chair and their senior have all three papers. `place` makes their addresses new."""
    reviewers = SMALL["reviewers.csv"].replace("r0@u0", f"ada@{place}")
    reviewers += f"ac,Cy Chair,cy@{place}.example,area_chair\n"
    reviewers += f"sac,Sam Senior,sam@{place}.example,senior_area_chair\n"
    return small(reviewers=reviewers, **files)


def test_each_role_sees_first_what_it_owes_and_by_when(chair, small, invited):
    conference = with_chairs(small, "owing", meta_reviews="paper,reviewer,recommendation\np1,ac,2")
    dates = {"reviews_due": "2020-03-01", "meta_reviews_due": "2020-03-20"}
    conference.api.configure(conference.id, {"dates": dates})
    due = "due 20 March 2020, 23:59 anywhere on earth. 2 are late."
    area_chair, senior, reviewer = (
        invited(conference.url, f"{name}@owing.example") for name in ("cy", "sam", "ada")
    )
    assert f"You owe 2 meta-reviews, {due}" in area_chair.text
    assert f"Your area chairs owe 2 meta-reviews, {due}" in senior.text
    assert "You owe 1 review, due 1 March 2020, 23:59 anywhere on earth. 1 is late" in reviewer.text
    assert "late Due 20 March" in area_chair.row("Ferns").inner_text()
    assert "received" in area_chair.row("Moss").inner_text()
    for person in (area_chair, senior, chair):
        person.go(f"{conference.url}/progress")
        assert re.search(r"Meta-reviews owed\s+2.*Cy Chair\s+p0, p2\s+late", person.text, re.S)
    area_chair.sees("Meta-reviews that are owed", "progress-meta-reviews")

    conference.api.save(conference.id, "papers", [{"id": "p0", "status": "early_rejected"}])
    for person, owed in ((area_chair, "1 meta-review"), (reviewer, "no review")):
        person.go("/me")
        assert f"You owe {owed}" in person.text
        assert "Not needed" in person.row("Ferns").inner_text()


def test_a_recommendation_is_chosen_on_the_scale_in_use(small, invited):
    reviews = "paper,reviewer,score\n" + "".join(f"p{n // 2},r{n},{n + 3}\n" for n in range(6))
    metas = "paper,reviewer,recommendation\np1,ac,accept\np2,ac,reject\n"
    conference = with_chairs(small, "scales", reviews=reviews, meta_reviews=metas)
    person, page = invited(conference.url, "cy@scales.example"), f"{conference.url}/papers/p0"

    def refusal(typed):
        token = person.page.locator("[name=token]").first.get_attribute("value")
        form = {"token": token, "answer recommendation": typed}
        reply = person.page.request.post(f"{page}/meta-reviews", form=form)
        assert reply.status == 422
        assert not re.search(r"-1000|decisions\.form", reply.text())
        return reply.text()

    person.go(page)
    for typed in ("acept", "7", ""):
        assert "Choose a recommendation: strong accept, accept, weak" in refusal(typed)
    person.open("Give your recommendation")
    person.choose(Recommendation="weak accept")
    person.press("Save")
    person.open("Change your recommendation")
    assert person.field("Recommendation").input_value() == "weak accept"

    numbers = [{"paper": f"p{n}", "reviewer": "ac", "recommendation": 2.5 + n} for n in range(3)]
    conference.api.save(conference.id, "meta-reviews", numbers)
    for typed in ("acept", "accept", "77"):
        assert "Give your recommendation as a number" in refusal(typed)
    form = {"questions": {"score": {}}, "meta_review": {"min": 1, "max": 5}}
    conference.api.configure(conference.id, {"decisions": {"form": form}})
    person.go(page)
    person.open("Change your recommendation")
    assert person.field("Recommendation").inner_text().split() == ["2.5", *"54321"]
    assert person.field("Recommendation").input_value() == "2.5"


def test_a_member_changes_their_name_and_password(chair, invited, newcomer, sample):
    def logged_in(password):
        person = newcomer()
        person.go("/login")
        person.fill(mail_address=ADDRESSES["r31"], Password=password)
        person.press("Log in")
        return person

    member, elsewhere = invited(sample, ADDRESSES["r31"]), logged_in(PASSWORD)
    member.follow("Account")
    member.fill(Your_name="Synthetic Renamed")
    member.press("Save the name")
    member.fill(Current_password="not the password", New_password="another synthetic one")
    member.fill(Type_it_again="another synthetic eno")
    member.press("Change the password")
    member.sees("not typed the same")
    member.fill(Type_it_again="another synthetic one")
    member.press("Change the password")
    member.sees("The current password is wrong")
    member.fill(Current_password=PASSWORD)
    member.press("Change the password")
    member.sees("Your password is changed", "account")
    assert (member.status("/me"), elsewhere.status("/me")) == (200, 401)
    logged_in(PASSWORD).sees("password is wrong")
    logged_in("another synthetic one").sees("Log out")
    chair.go("/people")
    chair.sees("Synthetic Renamed")
    chair.go("/me/account")
    assert "Save the name" not in chair.text


def test_a_member_chooses_the_paper_of_a_conflict(invited, sample):
    member = invited(sample, ADDRESSES["ac2"])
    member.open("Declare a conflict")
    member.press("Declare it")
    member.sees("Choose one of your papers")
    [paper] = member.field("One of your papers").select_option(index=1)
    member.press("Declare it")
    member.sees(f"You have declared a conflict with paper {paper}.")
