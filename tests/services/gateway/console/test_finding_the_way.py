"""The menu, the overview, the search, and the pictures that lead to papers."""

from tests.services.gateway.console.conftest import SMALL
from tests.support.folders import imported, scores_csv

REVIEWS = "paper,reviewer,score\np0,r0,9\np0,r1,8\np1,r2,5\np1,r3,5\np2,r4,2\np2,r5,1\n"


def due(person):
    return person.page.locator(".menu .due").get_attribute("aria-label")


def test_the_stage_that_is_due_and_the_next_step_follow_the_calendar(chair, api):
    conference = api.create_conference("Synthetic").id
    steps = [
        ("Committee", "no committee yet", {"reviewers.csv": SMALL["reviewers.csv"]}),
        ("Submissions", "no papers yet", SMALL),
        ("Assignment", "No reviewers are assigned", None),
        ("Reviews", "Nothing has been exported", {"reviews.csv": REVIEWS}),
        ("Decisions", "nothing decided", None),
    ]
    for stage, step, files in steps:
        chair.go(f"/conferences/{conference}")
        assert (due(chair), step in chair.page.locator(".next").inner_text()) == (stage, True)
        if files:
            imported(api, conference, files)
        else:
            api.match(conference).wait()


def test_one_box_finds_any_paper_or_person(chair, small):
    conference = small()
    box = chair.page.get_by_label("Find a paper or a person")
    for typed, page in {
        "ozdemir": "reviewers/r1",
        "ann@n": "papers/p0",
        "Paper #p2": "papers/p2",
    }.items():
        chair.go(conference.url)
        box.fill(typed)
        with chair.page.expect_navigation():
            box.press("Enter")
        assert chair.page.url.endswith(page)
    with chair.page.expect_navigation():
        chair.pick("Find a paper", "mos")
    assert chair.page.url.endswith("papers/p1")
    chair.go(f"{conference.url}/search?q=ada")
    chair.sees("2 members")
    chair.go(f"{conference.url}/search?q=<b>nobody")
    chair.sees("No paper or member has all of those words")


def test_the_map_shows_thin_cover_and_leads_to_its_papers(chair, api):
    conference = api.create_conference("Synthetic").id
    papers = "".join(f"p{p},Study {p},{'Moss & <ferns>' if p < 4 else 'Algae'}\n" for p in range(8))
    scores = scores_csv([[0.1 if p < 4 else 0.9] * 6 for p in range(8)])
    files = {"papers.csv": f"id,title,subjects\n{papers}", "scores.csv": scores}
    imported(api, conference, SMALL | files, check=False)
    chair.go(f"/conferences/{conference}/topics")
    assert chair.row("Moss & <ferns>").inner_text().split()[-3:] == ["4", "0", "thin"]
    assert chair.row("Algae").inner_text().split()[-3:] == ["4", "6", "ample"]
    with chair.page.expect_navigation():
        chair.page.locator(".map .thin rect:visible").click()
    assert chair.section("papers").locator("tbody a").all_inner_texts() == [
        f"Study {p}" for p in range(4)
    ]


def test_a_bar_of_scores_leads_to_the_papers_that_it_counts(chair, small):
    conference = small(reviews=REVIEWS)
    conference.api.decide(conference.id, draws=100).wait()
    for bar, title in enumerate(["Lichens", "Moss", "Ferns"]):
        chair.go(conference.url)
        with chair.page.expect_navigation():
            chair.page.locator("figure", has_text="cut-off").locator("svg a").nth(bar).click()
        assert chair.section("ranking").locator("tbody a").all_inner_texts() == [title]


def test_a_file_that_was_corrected_after_it_was_chosen_is_asked_for_again(chair, small, tmp_path):
    bids = tmp_path / "bids.csv"
    bids.write_text("paper,reviewer,bid\np0,nobody,eager\n")
    chair.go(f"{small().url}/import")
    chair.field("Or choose files").set_input_files(bids)
    chair.press("Check the files")
    chair.sees("nobody")
    bids.unlink()
    chair.press("Check the files")
    chair.sees("Choose the files again")
    bids.write_text("paper,reviewer,bid\np0,r1,eager\n")
    chair.field("Or choose files").set_input_files(bids)
    chair.press("Check the files")
    chair.sees("nothing has changed yet")


def test_a_finished_job_leads_to_its_result_in_its_true_state(chair, small):
    conference = small()
    chair.go(conference.url)
    chair.upload({"bids.csv": "paper,reviewer,bid\np0,r1,eager\n"})
    chair.press("Confirm the import")
    chair.follow("Jobs")
    chair.follow("Check of bids.csv")
    chair.follow("See the result")
    chair.sees("This check was confirmed")
    assert ("nothing has changed" in chair.text, "Confirm the" in chair.text) == (False, False)


def test_an_invitation_and_a_first_page_say_who_what_and_next(chair, api, newcomer):
    conference = api.create_conference("Synthetic Moss Days").id
    committee = SMALL["reviewers.csv"].replace("r0@u0", "first.page@u0")
    imported(api, conference, SMALL | {"reviewers.csv": committee}, check=False)
    chair.go("/people")
    chair.fill(mail_address="first.page@u0.example")
    chair.press("Make a link")
    reviewer, link = newcomer(), chair.page.locator("code").inner_text()
    reviewer.go(link)
    reviewer.sees("(chair@synthetic.example) invites you", "join")
    assert "to Synthetic Moss Days as reviewer" in reviewer.text
    reviewer.join(link)
    reviewer.sees("You have no papers yet")
    api.configure(conference, {"dates": {"reviews_due": "2090-03-01"}})
    api.match(conference).wait()
    reviewer.go("/me")
    reviewer.sees("Due 1 March 2090", "me")
    assert [title in reviewer.text for title in ("Ferns", "Lichens", "Berk")] == [
        True,
        False,
        False,
    ]


def test_the_meetings_form_is_in_view_on_a_laptop(chair, sample, api):
    api.decide(sample.rpartition("/")[2], draws=100).wait()
    chair.go(f"{sample}/decisions/meeting")
    button = chair.page.get_by_role("button", name="Save the decision").bounding_box()
    assert button["y"] + button["height"] < 800


def test_a_point_leads_to_its_paper_and_so_does_its_row_in_the_table(chair, small):
    conference = small(reviews=REVIEWS)
    conference.api.decide(conference.id, acceptance_count=1).wait()
    for caption, tooltip, rows in (
        ("How sure each decision is", "Ferns", 3),
        ("Reviews, before and after", "Ferns, reviewed by Ada Quill", 6),
    ):
        chair.go(f"{conference.url}/decisions")
        figure = chair.page.locator("figure", has_text=caption)
        with chair.page.expect_navigation():
            figure.locator("svg").get_by_role("link", name=tooltip).click()
        assert chair.page.url.endswith("papers/p0")
        chair.go(f"{conference.url}/decisions")
        chair.open("As a table", figure)
        assert figure.locator("tbody tr").count() == rows
        chair.follow("Lichens", figure.locator("table"))
        assert chair.page.url.endswith("papers/p2")

    chair.go(f"{conference.url}/report.html")
    figure = chair.page.locator("figure", has_text="How sure each decision is")
    counts = [figure.locator(part).count() for part in ("circle", "tbody tr", "a")]
    assert counts == [3, 3, 0]


def test_each_bar_of_the_best_experts_leads_to_as_many_papers_as_it_counts(chair, sample):
    chair.go(f"{sample}/expertise")
    bars = chair.page.locator("figure svg a").evaluate_all(
        "bars => bars.map(bar => [bar.getAttribute('href'), bar.ariaLabel])"
    )
    listed = []
    for address, label in bars:
        chair.go(address)
        papers = chair.page.locator("tbody tr td:first-child").all_inner_texts()
        assert len(papers) == int(label.rpartition(" ")[2])
        listed += papers
    assert len(set(listed)) == len(listed) == 60
    chair.sees("Its best expert", "best-experts")


def test_dates_in_the_wrong_order_are_saved_with_a_warning(chair, small):
    chair.go(f"{small().url}/progress")
    chair.page.fill("[name=reviews_due]", "2090-03-10")
    chair.page.fill("[name=meta_reviews_due]", "2090-03-01")
    chair.press("Save the dates")
    chair.sees("which is before the reviews are due on 10 March 2090")
