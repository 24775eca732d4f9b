"""Judging an assignment in the console: concerns, pictures, trials, and what a chair must see."""

import re

from tests.services.gateway.console.browsing import NARROW, WIDE
from tests.services.gateway.console.conftest import NAMES, SMALL, Small

COLLEAGUES = "id,name,institution\n" + "".join(
    f"r{n},{name},{'Yew University' if n < 2 else ''}\n" for n, name in enumerate(NAMES)
)


def test_the_worst_panel_comes_first_and_one_click_mends_it(chair, small):
    conference = small(reviewers=COLLEAGUES)
    chair.go(f"{conference.url}/assignment")
    chair.sees("1 of 3 panels has a concern", "concerns")
    first = chair.section("panels").locator("tbody tr").first.inner_text()
    assert "Ada Quill and Berk Özdemir are colleagues at Yew University" in first
    assert "Replace Berk Özdemir with adam reed. The fit goes from 0.85 to 0.80" in first
    assert "Scores 0.90 for expertise" in first
    chair.follow("Colleagues: 1")
    assert chair.section("panels").locator("tbody tr").count() == 1
    chair.press("Make this swap")
    chair.sees("No panel has a concern")
    chair.sees("adam reed replaced Berk Özdemir on paper p0.")
    assert conference.panel("p0") == {"r0", "r2"}
    chair.press("Undo")
    assert conference.panel("p0") == {"r0", "r1"}
    chair.go(f"{conference.url}/papers/p0")
    chair.sees("are colleagues at Yew University", "paper-concern")
    chair.press("Make this swap")
    assert conference.panel("p0") == {"r0", "r2"}
    assert "/papers/p0" in chair.page.url


def test_fit_has_one_scale_and_each_bar_leads_to_what_it_counts(chair, small):
    conference = small()
    conference.api.swap(conference.id, {"paper": "p0", "remove": "r1", "add": "r5"}).wait()
    chair.go(f"{conference.url}/assignment")
    assert re.search(r"Average fit\s+0.78\s+Weakest panel\s+0.65", chair.text)
    assert "0.65 fair" in chair.row("Ferns", chair.section("panels")).inner_text()
    bars = (
        chair.section("pictures")
        .locator("svg a")
        .evaluate_all("bars => bars.map(bar => [bar.getAttribute('href'), bar.ariaLabel])")
    )
    counted = {}
    for address, label in bars:
        chair.go(address)
        rows = (chair.section("panels") if "fit_from" in address else chair.page).locator(
            "tbody tr"
        )
        counted[label] = [row.split("\t")[0].strip() for row in rows.all_inner_texts()]
    assert counted == {
        "0.65 to 0.7: 1": ["p0"],
        "0.85 to 0.9: 2": ["p1", "p2"],
        "0: 1": ["Berk Özdemir"],
        "1: 4": ["Ada Quill", "adam reed", "Ines Vale", "Zoë Marsh"],
        "2: 1": ["Omar Finch"],
    }
    chair.sees("Reviewers with 2 papers", "loads")


def test_a_trial_is_seen_beside_the_current_run_adopted_and_undone(chair, small):
    conference = small(reviewers=COLLEAGUES)
    chair.go(f"{conference.url}/assignment/new")
    chair.field("Different institutions").check()
    chair.fill(Name_of_this_run="Apart")
    chair.press("Try it first")
    chair.sees("What it would move and cost", "trial")
    assert "Average fit\t0.850\t0.833\t-0.017" in chair.text
    assert "Panels marked “Colleagues”\t1\t0\t-1" in chair.text
    assert conference.panel("p0") == {"r0", "r1"}
    chair.go(f"{conference.url}/assignment/runs")
    chair.sees("A trial counts for nothing", "runs-with-trial")
    chair.follow("Apart")
    trial = chair.page.url
    chair.press("Adopt this trial")
    chair.sees("Run 2: Apart")
    assert conference.panel("p0") == {"r0", "r2"}
    chair.press("Undo")
    assert conference.panel("p0") == {"r0", "r1"}

    chair.go(trial)
    conference.api.swap(conference.id, {"paper": "p2", "remove": "r5"}).wait()
    chair.press("Adopt this trial")
    chair.sees("adopting it would undo that change")
    chair.go(trial)
    assert "Adopt this trial" not in chair.text


def test_the_rules_form_folds_what_is_at_its_default_and_opens_at_an_error(chair, small):
    conference = small()

    def open_parts():
        return chair.page.locator("details[open] > summary").all_inner_texts()

    chair.go(f"{conference.url}/assignment/new")
    assert open_parts() == []
    chair.open("Drawing panels at random")
    chair.fill(Highest_chance_of_a_pair=7)
    chair.open("Drawing panels at random")
    chair.press("Try it first")
    assert open_parts() == ["Drawing panels at random"]
    conference.api.match(conference.id, min_load=1, weights={"text": 1}).wait()
    chair.go(f"{conference.url}/assignment/new")
    assert [part[:13] for part in open_parts()] == ["What makes a ", "Minimum loads"]


def test_running_again_with_a_fix_warns_and_is_undone_with_its_edits(chair, small):
    conference = small()
    before = conference.api.assignment(conference.id).id
    limits = [{"id": f"r{n}", "max_load": 1} for n in range(6)]
    conference.api.save(conference.id, "reviewers", limits)
    conference.api.save(conference.id, "papers", [{"id": "p0", "reviewers_needed": 3}])
    records = conference.records("reviewers"), conference.records("papers")
    short = conference.api.match(conference.id).wait()
    [editing, *_] = (n for n, fix in enumerate(short.shortage.fixes) if fix.reviewers or fix.papers)
    chair.go(f"{conference.url}/assignment?run={short.id}")
    chair.sees("replaces the current assignment, and may move anybody")
    chair.page.get_by_role("button", name="Run again, and").nth(editing).click()
    chair.sees("This is the new run")
    assert (conference.records("reviewers"), conference.records("papers")) != records
    chair.press("Undo")
    assert conference.api.assignment(conference.id).id == before
    assert (conference.records("reviewers"), conference.records("papers")) == records


def test_one_seat_that_nobody_can_take_holds_up_no_other(chair, small):
    conference = small()
    api, members = conference.api, [each["id"] for each in conference.records("reviewers")]
    before = api.match(conference.id).wait()
    lost = next(seat for seat in api.pairs(before) if seat.paper == "p1")
    closing = [{"paper": "p0", "reviewer": member} for member in members]
    api.save(conference.id, "conflicts", [*closing, {"paper": "p1", "reviewer": lost.reviewer}])
    chair.go(f"{conference.url}/assignment?run={api.refill(conference.id).wait().id}")
    chair.press("Fill the seats that can be filled")
    chair.sees("This is the new run", "open-seats")
    run = api.assignment(conference.id)
    assert (run.base, {each.paper for each in run.open_seats}) == (before.id, {"p0"})
    assert [seat.problem for seat in api.pairs(run) if seat.paper == "p1"] == [None, None]


def test_a_broken_rule_is_told_whether_it_is_firm_or_has_a_price(chair, small):
    conference = small()
    api, north = conference.api, [{"id": name, "region": "North"} for name in ("r0", "r1")]
    api.match(conference.id, distinct=["region"]).wait()
    api.save(conference.id, "reviewers", north)
    api.refill(conference.id).wait()
    chair.go(f"{conference.url}/assignment")
    chair.sees("It breaks the rule “Different regions”")
    assert "breaks a rule" in chair.page.locator("h2").first.inner_text()
    assert not re.search("optimal|can reach more than", chair.text)
    chair.go(conference.url)
    assert ("Fix the panels" in chair.text, "Bring it up to date" in chair.text) == (True, False)
    api.match(conference.id, distinct=["region"], soft={"distinct.region": 0.01}).wait()
    chair.go(f"{conference.url}/assignment")
    assert "Rules that have a price are broken 1 time" in chair.section("panels").inner_text()


def test_a_conflict_is_marked_wherever_its_pair_is_shown(chair, api):
    files = {
        "papers.csv": "id,title,author_names\np0,Ferns,Zoë Marsh\np1,Moss,\np2,Lichens,\n",
        "conflicts.csv": "paper,reviewer\np0,r4\n",
        "bids.csv": "paper,reviewer,bid\np0,r4,eager\n",
        "conference.toml": SMALL["conference.toml"] + '[conflicts]\nsuspected = "warn"\n',
    }
    conference = Small(api, files)
    chair.go(f"{conference.url}/papers/p0")
    for section in ("candidates", "ranked"):
        assert "suspected conflict" in chair.row("Zoë", chair.section(section)).inner_text()
    assert "in conflict" in chair.row("Ines", chair.section("bids")).inner_text()
    chair.field("Anybody, by name").fill("vale")
    assert "In conflict" in chair.page.locator("[role=option]").first.inner_text()
    chair.go(f"{conference.url}/reviewers/r3")
    assert "suspected conflict" in chair.row("Ferns", chair.section("ranked")).inner_text()
    chair.field("Paper of the bid").fill("ferns")
    assert "Suspected conflict" in chair.page.locator("[role=option]").first.inner_text()
    chair.go(f"{conference.url}/papers/p0/reviewers/r4")
    chair.sees("in conflict", "why-conflict")
    assert api.explain(conference.id, "p0", "r4").conflict == "certain"


def test_the_suggestions_for_a_pin_mark_a_conflict(chair, api):
    conference = api.create_conference("Synthetic").id
    api.save(conference, "papers", [{"id": "p0"}])
    api.save(conference, "reviewers", [{"id": "r0", "name": "Ada Quill"}])
    api.save(conference, "conflicts", [{"paper": "p0", "reviewer": "r0"}])
    chair.go(f"/conferences/{conference}/papers/p0")
    chair.field("Who has to review it").fill("ada")
    assert "In conflict" in chair.page.locator("[role=option]").first.inner_text()


def test_an_area_chair_undoes_the_swap_after_a_decline_and_sees_no_hint_of_authors(api, invited):
    files = {
        "papers.csv": "id,title,author_names\np0,Ferns,Zoë Marsh\n"
        "p1,Moss,Ada Quill; Berk Özdemir\n",
        "reviewers.csv": SMALL["reviewers.csv"] + "ac,Cy Chair,judge@u9.example,area_chair\n",
        "scores.csv": SMALL["scores.csv"].partition("p2")[0],
        "conference.toml": SMALL["conference.toml"] + '[conflicts]\nsuspected = "warn"\n',
    }
    conference = Small(api, files)
    [panel] = api.panels(api.assignment(conference.id), paper="p0")
    assert [each.kind for each in panel.concerns] == ["coauthors"]
    person = invited(conference.url, "judge@u9.example")
    person.go(f"{conference.url}/papers/p0")
    assert not re.search("uspected|o-authors|Make this swap", person.text)
    for address in ("suggestions?q=zoe", "reviewers/r3"):
        reply = person.page.request.get(f"{conference.url}/papers/p0/{address}")
        assert "Marsh" in reply.text()
        assert "uspected" not in reply.text()
    person.press("Record a decline", person.row("Ada Quill"))
    person.press("Swap in")
    assert conference.panel("p0") == {"r1", "r2", "ac"}
    person.press("Undo")
    person.sees("adam reed leaves paper p0")
    assert conference.panel("p0") == {"r1", "ac"}


def test_the_buttons_of_a_seat_are_in_view_on_a_phone(chair, small):
    conference = small(reviewers=COLLEAGUES)
    chair.page.set_viewport_size(NARROW)
    for path in ("papers/p0?replacing=r0", "reviewers/r0", "assignment"):
        chair.go(f"{conference.url}/{path}")
        buttons = chair.page.locator(".seats :is(button, .button)").all()
        assert buttons
        for box in (button.bounding_box() for button in buttons):
            assert 0 <= box["x"] < box["x"] + box["width"] <= NARROW["width"]
    chair.page.set_viewport_size(WIDE)


def test_assign_and_a_trial_say_first_which_swaps_they_would_undo(chair, small):
    conference = small(reviewers=SMALL["reviewers.csv"] + "ac,Cy Chair,,area_chair\n")
    api = conference.api
    for paper, leaving, joining in (("p0", "r1", "r2"), ("p1", "r3", "r4"), ("p1", "r4", "r3")):
        api.swap(conference.id, {"paper": paper, "remove": leaving, "add": joining}).wait()
    chair.go(f"{conference.url}/assignment/new")
    chair.sees("may undo 2 changes made by hand", "swaps-at-stake")
    chair.press("Try it first")
    assert chair.page.locator(".notice").first.locator("li").all_inner_texts() == [
        "Berk Özdemir was taken off paper p0, and would come back.",
        "adam reed was swapped in on paper p0, and would leave it.",
    ]
    assert re.search(r"Reviewers\s+5\s+1\s+1\s+Area chairs\s+3\s+0\s+0", chair.text)
    compared = api.compare(api.assignment(conference.id), api.trial(conference.id).wait())
    assert [each.reviewer for each in compared.swaps_undone] == ["r1", "r2"]
    chair.follow("Change its rules")
    chair.press("Pin")
    assert "adam reed was swapped in" not in chair.text
    chair.press("Try it first")
    assert "would undo" not in chair.text
