"""Each role's way through the console, in Chromium."""

import re

import httpx

from peerage.shared.synthetic.typesetting import typeset
from tests.services.gateway.console.conftest import PASSWORD
from tests.support import web
from tests.support.folders import read_csv

HOSTILE = "<script>alert(1)</script> & <b>bold</b>"


def file(name, text):
    data = text if isinstance(text, bytes) else text.encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def invited(chair, newcomer, sample, member):
    chair.page.goto(f"{sample}/reviewers")
    with chair.page.expect_download() as download:
        chair.page.get_by_role("button", name="Download invitations").click()
    links = {row["email"]: row["link"] for row in read_csv(download.value.path())}
    return newcomer().join(links[f"{member}@synthetic.example"])


def test_an_import_is_tried_first_and_text_stays_text(chair):
    chair.page.goto("/")
    chair.fill(Name=HOSTILE)
    chair.press("Create")
    chair.follow("Import papers")
    papers = file("papers.csv", f"id,title\na/1,{HOSTILE}\n")
    for score, shown in [("many", "got 'many'"), ("3", "Dry run")]:
        chair.follow("Import")
        reviews = file("reviews.csv", f"paper,reviewer,score,text\na/1,r,{score},{HOSTILE}\n")
        chair.page.set_input_files("[type=file]", [papers, reviews, file("notes.md", "x")])
        chair.press("Check them")
        chair.sees(shown, f"import-{score}")
    assert "notes.md" in chair.text
    chair.press("Confirm")
    chair.follow("Rank the papers")
    chair.press("Decide")
    chair.follow("<script>")
    assert chair.text.count(HOSTILE) == 2
    assert not chair.errors


def test_a_chair_goes_from_a_shortage_to_exported_decisions(chair, sample):
    chair.page.goto(f"{sample}/assignment")
    chair.fill(Most_load=1, At_most="author = 1")
    chair.press("Assign")
    chair.sees("missing", "shortage")
    chair.press("Run again, and raise max_load")
    chair.sees("served worst", "assignment")
    chair.follow("Compare")
    chair.sees("max_load: –")
    chair.press("Make current")

    chair.follow("Papers")
    chair.page.get_by_label("Search").fill("17")
    chair.press("Search")
    chair.sees("1 to 1 of 1", "papers")
    chair.follow("Synthetic:")
    paper, panel = chair.page.url, chair.page.locator("section", has_text="Panel").first
    before = panel.inner_text()
    chair.follow("Replace")
    chair.press("Swap in")
    assert panel.inner_text() != before
    panel.locator("tr", has_text="reviewed").get_by_role("button", name="Declined").first.click()
    chair.sees("declined paper 17 but has reviewed it")
    chair.page.goto(paper)
    unwritten = panel.locator("tr", has_text="reviewer", has_not_text="reviewed")
    unwritten.get_by_role("button", name="Declined").first.click()
    chair.sees("What it changed")
    chair.page.goto(paper)
    chair.follow("Why this score")
    chair.sees("closest publications", "why")

    chair.follow("Decisions")
    chair.press("Decide")
    chair.sees("second committee", "decisions")
    chair.page.goto(paper)
    chair.fill(Because="Agreed in discussion")
    chair.press("Override")
    chair.sees("Overridden by chair@synthetic.example", "paper")
    for tab, text in {
        "Overview": "Next:",
        "Reviewers": "1 to 50 of 90",
        "Jobs": "Override",
    }.items():
        chair.follow(tab)
        chair.sees(text, tab.lower())
    chair.follow("Exports")
    chair.press("Export")
    with chair.page.expect_download() as download:
        chair.page.get_by_role("link", name="cmt-statuses.txt").click()
    assert download.value.path().read_text().count("Accept") == 24
    chair.sees("cmt-assignments.xml", "exports")


def test_a_reviewer_keeps_an_archive_and_rates_papers(chair, newcomer, sample):
    reviewer = invited(chair, newcomer, sample, "r1")
    reviewer.sees("Rate your expertise on 8 papers", "me")
    reviewer.follow("Keep your archive")
    pdfs = [
        typeset(f"Synthetic {word} of mosses", f"On the {word} of mosses.", [])
        for word in ("growth", "spores")
    ]
    reviewer.page.set_input_files("[type=file]", [file("own.pdf", pdfs[0])])
    reviewer.press("Upload")
    with web.site({"/": '<a href="a.pdf">paper</a>', "/a.pdf": pdfs[1]}) as site:
        reviewer.fill(Your_publications_page=site.url)
        reviewer.press("Fetch")
    reviewer.press("Exclude")
    reviewer.press("Delete")
    reviewer.sees("1 to 6 of 6", "archive")
    assert "spores of mosses" in reviewer.page.request.get("/me/archive.jsonl").text()

    reviewer.follow("My reviewing")
    reviewer.follow("Rate your expertise")
    assert "@" not in reviewer.text
    reviewer.page.get_by_label("Expert", exact=True).first.check()
    reviewer.press("Save")
    reviewer.sees("ratings are saved", "ratings")
    assert reviewer.page.get_by_label("Expert", exact=True).first.is_checked()
    for path in ("", "/papers", "/reviewers", "/reviewers/r2", "/decisions", "/report.html"):
        assert reviewer.status(sample + path) == 403
    assert [reviewer.status(url) for url in (f"{sample}/papers/1", "/keys", "/v1/conferences")] == [
        404,
        403,
        401,
    ]

    reviewer.page.goto("/me/archive")
    reviewer.page.get_by_text("Erase your archive").click()
    reviewer.fill(Type_erase="erase")
    reviewer.press("Erase for good")
    reviewer.sees("Your archive is empty")
    reviewer.press("Log out")
    reviewer.sees("ask an organizer", "login")
    reviewer.fill(mail_address="R1@synthetic.example", Password=PASSWORD)
    reviewer.press("Log in")
    reviewer.sees("Your archive")


def test_an_area_chair_reaches_only_their_own_papers(chair, newcomer, sample):
    person = invited(chair, newcomer, sample, "ac1")
    own = set(re.findall(r"/papers/(\d+)", person.page.content()))
    others = {str(number) for number in range(1, 61)} - own
    assert own
    assert {person.status(f"{sample}/papers/{paper}") for paper in others} == {404}
    assert person.status(f"{sample}/papers/{min(others)}/swaps", add="r1") == 404
    assert person.status(f"{sample}/papers/{min(own)}/swaps", remove="ac1") == 404
    assert person.status(f"{sample}/papers/{min(own)}/override", decision="accept", note="x") == 403
    person.follow("Synthetic:")
    person.follow("Replace")
    person.sees("In place of", "area-chair")
    before = person.text
    person.press("Swap in")
    assert "Alternates" in person.text != before
    assert "Decision" not in person.text


def test_a_senior_manages_the_papers_of_their_area_chairs_and_no_others(chair, newcomer, sample):
    chair.page.goto(f"{sample}/assignment")
    chair.page.get_by_text("Senior area chairs", exact=True).click()
    row = chair.page.locator("details tr", has=chair.page.locator("td:first-child [href$=sac1]"))
    own_chairs = set(re.findall(r"/reviewers/(ac\d+)", row.inner_html()))
    person = invited(chair, newcomer, sample, "sac1")
    own = set(re.findall(r"/papers/(\d+)", person.page.content()))
    theirs = set()
    for name in own_chairs:
        page = chair.page.request.get(f"{sample}/reviewers/{name}").text()
        theirs.update(re.findall(r"/papers/(\d+)", page.partition("Papers by expertise")[0]))
    assert own == theirs
    others = {str(number) for number in range(1, 61)} - own
    assert {person.status(f"{sample}/papers/{paper}") for paper in others} == {404}
    stranger = min({"ac1", "ac2", "ac3", "ac4"} - own_chairs)
    assert person.status(f"{sample}/papers/{min(own)}/swaps", add=stranger) == 404
    assert person.status(f"{sample}/progress") == 200
    person.follow("Synthetic:")
    with person.page.expect_navigation():
        person.page.get_by_role("link", name="Replace").last.click()
    offered = set(re.findall(r'name="add" value="(\w+)"', person.page.content()))
    assert offered < own_chairs


def test_keys_are_made_with_limits_and_revoked(chair, sample, server):
    chair.page.goto("/keys")
    chair.fill(What_it_is_for="Synthetic platform")
    chair.page.get_by_label("Only to read").check()
    chair.press("Create a key")
    chair.sees("not shown again", "keys")
    with server.client(chair.page.locator("code").inner_text()) as client:
        http = client.session.http
        assert [
            http.get("/v1/conferences").status_code,
            http.post("/v1/conferences").status_code,
        ] == [200, 403]
        chair.press("Revoke")
        assert http.get("/v1/conferences").status_code == 401


def test_a_reset_link_ends_other_sessions_and_forms_cannot_be_forged(chair, newcomer, server):
    def link():
        chair.page.goto("/people")
        chair.fill(mail_address="co@synthetic.example")
        chair.press("Make a link")
        chair.sees("works once", "people")
        return chair.page.locator("code").inner_text()

    first = newcomer().join(link())
    second = newcomer().join(link())
    assert (first.status("/me"), second.status("/me")) == (401, 200)
    [cookie] = chair.page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert chair.page.request.post("/conferences", form={"name": "Forged"}).status == 403

    with httpx.Client(base_url=server.url, trust_env=False) as http:
        login = {"email": "co@synthetic.example", "password": PASSWORD}
        assert (
            http.post("/login", data=login, headers={"Origin": "http://other.example"}).status_code
            == 403
        )
        wrong = [
            http.post("/login", data=login | {"password": "wrong"}).status_code for _ in range(10)
        ]
        assert (wrong, http.post("/login", data=login).status_code) == ([401] * 10, 429)


def test_a_chair_settles_suspected_conflicts_and_duplicates(chair):
    chair.page.goto("/")
    chair.fill(Name="Synthetic doubts")
    chair.press("Create")
    chair.follow("Import papers")
    committee = "id,name,email,institution\n" + "".join(
        f"r{n},Ria Vale,ria{n}@{host}.example,South College\n" for n, host in enumerate("ab")
    )
    papers = "id,authors\n1,ann@a.example\n2,bob@b.example\n"
    files = [file("papers.csv", papers), file("reviewers.csv", committee)]
    chair.page.set_input_files("[type=file]", files)
    chair.press("Check them")
    chair.press("Confirm")
    chair.follow("Conflicts")
    chair.sees("2 suspected conflicts", "conflicts")
    chair.press("Clear")
    chair.sees("1 cleared pair")
    chair.press("Different people")
    chair.sees("Nothing has changed yet")
    chair.press("Go ahead")
    assert "twice" not in chair.text
    chair.press("Confirm")
    chair.sees("0 suspected conflicts")
    chair.page.get_by_label("Certainty").select_option("certain")
    chair.press("Show")
    chair.sees("1 certain conflict")
