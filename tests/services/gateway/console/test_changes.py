"""The assignment's workbench, after the first run."""

import re

from tests.services.gateway.console.conftest import NAMES
from tests.support.folders import imported, scores_csv


def test_a_new_conflict_is_listed_first_and_a_refill_mends_it(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers/p2")
    chair.pick("Who is in conflict", "vale")
    chair.press("Declare a conflict")
    chair.follow("Overview")
    chair.sees("1 paper with open seats, after the loss of 1 seat")
    chair.follow("Assignment")
    chair.sees("now in conflict with their paper: Ines Vale (r4) on paper p2", "stale")
    assert "optimal" not in chair.text
    assert (
        "Ines Vale is in conflict" in chair.section("panels").locator("tbody tr").first.inner_text()
    )
    chair.press("Refill")
    chair.sees("fills an open seat")
    assert "Out of date" not in chair.text
    assert conference.panel("p2") == {"r5", "r0"}


def test_anybody_is_found_by_name_with_what_a_swap_would_cost_or_break(chair, small):
    conference = small(declines="paper,reviewer\np0,r3\n")
    conference.api.save(conference.id, "reviewers", [{"id": "r2", "max_load": 1}])
    chair.go(f"{conference.url}/papers/p0")
    chair.follow("Replace", chair.row("Ada Quill"))

    def looked_up(typed):
        chair.pick("Anybody, by name", typed)
        chair.press("See how they fit")
        return chair.section("candidates").locator("tbody").inner_text()

    assert "has 1 paper, and their limit is 1" in looked_up("ADAM")
    assert "has declined this paper" in looked_up("zoe")
    assert "on this panel already" in looked_up("ozdemir")
    assert "Swap in" not in chair.text
    assert "-0.50" in looked_up("finch")
    chair.press("Swap in")
    chair.sees("Omar Finch replaces Ada Quill on paper p0", "swapped")
    assert conference.panel("p0") == {"r1", "r5"}
    chair.press("Undo")
    assert conference.panel("p0") == {"r0", "r1"}


def test_a_refused_swap_names_the_person_and_the_limit_in_place(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers/p0?replacing=r0")
    conference.api.save(conference.id, "reviewers", [{"id": "r2", "max_load": 1}])
    chair.press("Swap in", chair.row("adam reed", chair.section("candidates")))
    chair.sees("adam reed has 1 paper, and their limit is 1.", "swap-refused")
    assert "replacing=r0" in chair.page.url


def test_a_swap_goes_ahead_unless_its_own_panel_has_changed(chair, small):
    conference = small()
    for paper, leaving, told in (("p1", "r3", "replaces"), ("p0", "r1", "changed this panel")):
        chair.go(f"{conference.url}/papers/p0")
        chair.follow("Replace")
        conference.api.swap(conference.id, {"paper": paper, "remove": leaving}).wait()
        chair.press("Swap in")
        chair.sees(told)
    assert len(conference.panel("p1")) == len(conference.panel("p0")) == 1


def test_a_double_click_swaps_once_without_a_false_failure(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers/p0?replacing=r0")
    chair.page.get_by_role("button", name="Swap in").first.dblclick()
    chair.sees("replaces Ada Quill")
    swaps = [job.state for job in conference.api.jobs(conference.id) if job.kind == "swap"]
    assert swaps == ["succeeded"]


def test_a_decline_a_dropout_and_one_more_reviewer_are_each_undone_whole(chair, small):
    conference = small()

    def stored():
        records = [conference.records(kind) for kind in ("papers", "reviewers", "declines")]
        return conference.api.assignment(conference.id).id, records

    before = stored()
    chair.go(f"{conference.url}/papers/p0")
    chair.press("Record a decline", chair.row("Ada Quill"))
    assert (conference.panel("p0"), len(conference.records("declines"))) == ({"r1", "r2"}, 1)
    chair.press("Undo")
    assert stored() == before

    chair.open("Somebody has dropped out")
    chair.pick("Who has dropped out", "özd")
    chair.press("Refill their seats")
    assert conference.panel("p0") == {"r0", "r2"}
    chair.press("Undo")
    assert stored() == before

    chair.go(f"{conference.url}/papers/p0")
    chair.press("Add as one more")
    assert len(conference.panel("p0")) == conference.record("papers", "p0")["reviewers_needed"] == 3
    chair.press("Undo")
    assert stored() == before


def test_an_undo_is_refused_once_another_change_has_built_on_it(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers/p0")
    chair.press("Record a decline", chair.row("Ada Quill"))
    conference.api.swap(conference.id, {"paper": "p2", "remove": "r5"}).wait()
    chair.press("Undo")
    chair.sees("Somebody has changed the assignment meanwhile")
    assert (conference.panel("p2"), len(conference.records("declines"))) == ({"r4"}, 1)


def test_a_pinned_reviewer_stays_and_any_two_named_runs_are_compared(chair, small):
    conference = small()
    chair.go(f"{conference.url}/papers/p0")
    chair.press("Pin", chair.row("Berk"))
    chair.go(f"{conference.url}/assignment/new")
    chair.fill(Reviewers_for_each_paper=1, Name_of_this_run="One each")
    chair.press("Assign")
    assert (conference.panel("p0"), conference.panel("p1")) == ({"r1"}, {"r2"})
    chair.follow("All runs")
    chair.open("Rename", chair.row("Assignment"))
    chair.fill(Name_of_run_1="Two each")
    chair.press("Save")
    chair.choose(From="Run 2: One each", To="Run 1: Two each")
    chair.press("Compare")
    chair.sees("Compared with Run 2: One each", "comparison")
    assert "Reviewers for each paper\t1\t2" in chair.text
    chair.press("Restore")
    assert conference.panel("p1") == {"r2", "r3"}


def test_a_papers_page_marks_estimates_and_says_that_full_reviewers_are_left_out(chair, small):
    known = [[0.9, 0.8, 0.1, 0.1], [0.1, 0.1, 0.9, 0.8], [0.9, 0.1, 0.1, 0.1]]
    conference = small(scores=scores_csv(known))  # Nothing is known of r4 and r5.
    [estimated] = conference.panel("p2") - {"r0"}
    [other] = {"r4", "r5"} - {estimated}
    chair.go(f"{conference.url}/papers/p2")
    for section, member in (("panel", estimated), ("candidates", other)):
        rows = chair.section(section).locator("tbody tr").all_inner_texts()
        [marked] = [row for row in rows if "(estimated)" in row]
        assert NAMES[int(member[1])] in marked
    chair.sees("Somebody who is full may fit better", "candidates")


def test_a_large_conferences_page_comes_first_and_its_slow_parts_follow(chair, small, api):
    conference = small()
    late = {
        "papers.csv": "id\n" + "".join(f"x{n}\n" for n in range(1000)),
        "reviewers.csv": "id\n" + "".join(f"y{n}\n" for n in range(1000)),
        "conflicts.csv": "paper,reviewer\np0,r0\n",
    }
    imported(api, conference.id, late)
    first = chair.page.request.get(f"{conference.url}/papers/p0").text()
    assert "Ada Quill" in first
    assert "Checking the panel for new conflicts" in first.replace("&#39;", "'")
    chair.go(f"{conference.url}/papers/p0")
    chair.sees("Ada Quill is in conflict with it")
    chair.press("Add", chair.section("candidates"))
    assert len(conference.panel("p0") - {"r0"}) == 2
    chair.follow("Overview")
    chair.sees("1,000 papers with open seats")


def test_a_pinned_member_is_unpinned_as_they_drop_out_and_comes_back_with_their_limit(chair, small):
    conference = small(assigned="paper,reviewer\np0,r0\n")
    conference.api.save(conference.id, "reviewers", [{"id": "r0", "max_load": 2}])
    chair.go(f"{conference.url}/reviewers/r0")
    chair.press("Unpin them from paper p0, and drop out")
    chair.sees("Ada Quill has dropped out")
    assert "r0" not in conference.panel("p0")
    chair.go(f"{conference.url}/reviewers/r0")
    chair.press("Give them papers again")
    chair.sees("can be given papers again")
    stored = next(conference.api.records(conference.id, "reviewers"))
    assert (stored["id"], stored["dropped_out"], stored["max_load"]) == ("r0", False, 2)


def test_a_notice_names_people_and_stays_quiet_once_acknowledged(chair, small):
    conference = small()
    everybody = [
        {"paper": f"p{p}", "reviewer": f"r{r}", "bid": 0} for p in range(3) for r in range(6)
    ]
    conference.api.save(conference.id, "bids", everybody)
    conference.api.match(conference.id).wait()
    chair.go(f"{conference.url}/assignment")
    chair.sees("6 reviewers are assigned although their bid said no", "notices")
    notice = chair.page.locator("[data-code=unwilling_seats]")
    chair.open("All 6")
    assert notice.locator("li").count() == 6
    assert re.fullmatch(r"\w+ \w+ \(r\d\) on paper p0", notice.locator("li").first.inner_text())
    chair.press("Acknowledge", notice)
    assert "their bid said no" not in " ".join(conference.api.assignment(conference.id).warnings)
    assert not notice.is_visible()
    chair.open("1 acknowledged notice")
    chair.press("Show again")
    assert notice.is_visible()
