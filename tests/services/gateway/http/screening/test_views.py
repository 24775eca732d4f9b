"""What an organizer in conflict with a paper is shown does not depend on that paper's review."""

import re

import pytest

from peerage.client import BadInputError, DecisionsRun
from tests.services.gateway.http.screening.conftest import ACCOUNTS, FOLDER, OWN
from tests.support.commands import peerage
from tests.support.folders import imported, write
from tests.support.stacks import key_of

pytestmark = pytest.mark.everywhere


def test_no_figure_gives_it_away_by_subtraction(world):
    deputy, conference = world.deputy, world.conference
    run = deputy.assignment(conference)
    pairs = [pair for pair in deputy.pairs(run) if pair.role == "reviewer"]
    assert (run.pairs, run.total) == (3, pytest.approx(sum(pair.score for pair in pairs)))
    assert sum(load * count for load, count in run.loads.items()) == 3
    for candidate in deputy.candidates(run, "p1", replacing="r1"):
        assert candidate.load == sum(pair.reviewer == candidate.reviewer for pair in pairs)

    base = f"/v1/conferences/{conference}"
    decided = deputy.session.call("GET", f"{base}/decisions/current")
    rows = list(deputy.session.items(f"{base}/decisions/current/papers", limit=1))
    assert [(row["paper"], row["rank"]) for row in rows] == [("p1", 1), ("p2", 2), ("p3", 3)]
    assert [row["quality"] for row in rows] == [round(row["quality"], 1) for row in rows]
    assert (decided["accepted"], decided["reviews"]) == (1, 3)
    assert deputy.inventory(conference).counts["reviews"] == 3
    assert deputy.session.http.get(f"{base}/decisions/current/biases").status_code == 403


def test_the_index_of_the_others_does_not_show_that_it_leads(world):
    rows = world.deputy.decisions(world.deputy.current(world.conference, DecisionsRun))
    assert [row.score_index for row in rows] == pytest.approx([100, 60, 0])


def test_a_conflicted_review_of_it_shows_in_nothing_that_they_see(world):
    operator, deputy = world.operator, world.deputy
    conference = operator.create_conference("Another").id
    imported(operator, conference, FOLDER)
    earlier = operator.decide(conference).wait()

    def seen():
        stale = deputy.reread(earlier).stale
        decided = deputy.reread(operator.decide(conference).wait())
        others = deputy.reread(operator.export(conference, "easychair").wait())
        own = deputy.export(conference, "easychair").wait()
        rows = [(row.paper, row.reasons, row.agenda) for row in deputy.decisions(decided)]
        return stale, decided.warnings, decided.discuss, rows, others.warnings, own.warnings

    before = seen()
    operator.save(conference, "conflicts", [{"paper": OWN, "reviewer": "r0"}])
    assert operator.reread(earlier).stale
    assert seen() == before


def test_their_sync_answers_the_same_whoever_reviews_it(world):
    def answers(hidden_pair):
        conference = world.operator.create_conference("Another").id
        pairs = {
            "reviews.csv": f"paper,reviewer,score\np1,r1,7\n{hidden_pair and hidden_pair + ',3'}",
            "assigned.csv": f"paper,reviewer\n{hidden_pair and OWN + ',r1'}",
        }
        imported(world.operator, conference, FOLDER | pairs)
        for name in ("r0", "r1"):
            committee = {"reviewers.csv": re.sub(f"(?m)^{name},.*\n", "", FOLDER["reviewers.csv"])}
            run = imported(world.deputy, conference, committee, sync=True, dry_run=True)
            yield run.warnings, run.changes, run.differences

    idle, writer = answers("")
    assert "dropped out. The reviews stay: r0" in str(idle)
    assert "dropped out. The reviews stay: r1" in str(writer)
    assert list(answers(f"{OWN},r0")) == [idle, writer]


def test_the_commands_do_without_the_figures_that_are_withheld(world, tmp_path):
    conference = world.operator.create_conference("Another").id
    imported(world.operator, conference, FOLDER)
    options = [write(tmp_path / "folder", FOLDER), "--out", tmp_path / "out"]
    options += ["--server", str(world.deputy.session.http.base_url), "--conference", conference]
    for command in (["run", "--export", "easychair"], ["elicit"]):
        done = peerage(*command, *options, api_key=key_of(world.deputy))
        assert done.returncode == 0, done.stderr
        assert "None" not in done.stdout + (tmp_path / "out/report.html").read_text()
    done = peerage("match", *options, "--since", tmp_path / "out", api_key=key_of(world.deputy))
    assert "Refill the current assignment in the console" in " ".join(done.stderr.split())


def test_no_swap_tells_who_reviews_the_deputys_paper_by_a_ring(world):
    world.operator.refill(world.conference, settings={"forbid_rings": 2}).wait()
    deputy = {"id": "deputy", "email": ACCOUNTS["deputy"], "max_load": 1}
    world.operator.save(world.conference, "reviewers", [deputy])
    for path in ("swaps", "swap-checks"):
        url = f"/v1/conferences/{world.conference}/{path}"
        swaps = {"swaps": [{"paper": "p1", "add": "deputy"}]}
        reply = world.deputy.session.http.post(url, json=swaps)
        assert (reply.status_code, "would close a ring" in reply.text) == (403, True)


def test_a_few_meta_reviews_sink_no_paper_in_a_deputys_view_either(people):
    operator, deputy, _ = people
    conference = operator.create_conference("Synthetic").id
    metas = "paper,reviewer,recommendation\np1,ac,accept\np2,ac,strong accept"
    imported(operator, conference, FOLDER | {"meta_reviews.csv": metas})
    run = operator.decide(conference).wait()
    indexes = {row.paper: row.score_index for row in deputy.decisions(run)}
    assert indexes == pytest.approx({"p1": 1000 / 11, "p2": 75, "p3": 0})


def test_each_sees_their_own_part_of_who_is_late(people):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    pairs = f"paper,reviewer\n{OWN},r1\np1,r2\np2,r3\np1,ac"
    imported(
        operator, conference, FOLDER | {"assigned.csv": pairs, "conflicts.csv": "paper,reviewer"}
    )
    operator.match(conference, area_chair_max_load=1).wait()
    assert {OWN, "p1", "p2"} <= {each.paper for each in operator.progress(conference).owed}
    assert OWN not in {each.paper for each in deputy.progress(conference).owed}
    url = f"/conferences/{conference}/progress"
    owed = browsers["area chair"].get(f"{url}/owed.csv").text.splitlines()
    assert [line.split(",")[:3] for line in owed[1:]] == [["r2", "", "p1"]]
    page = browsers["area chair"].get(url).text
    assert ("Moss kernels" in page, "Fern graphs" in page) == (True, False)
    assert browsers["reviewer"].get(url).status_code == 404


def test_runs_and_jobs_do_not_show_what_was_done_to_a_hidden_paper(people):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    imported(operator, conference, {n: t for n, t in FOLDER.items() if n != "assigned.csv"})
    operator.match(conference).wait()
    operator.decide(conference).wait()

    def seen():
        pages = ("jobs", "assignment/runs")
        rows = [browsers["deputy"].get(f"/conferences/{conference}/{p}").text for p in pages]
        lists = ("jobs", "assignments", "decisions")
        items = [list(deputy.session.items(f"/v1/conferences/{conference}/{n}")) for n in lists]
        return [text.count("<tr>") for text in rows], [[i["id"] for i in own] for own in items]

    before = seen()
    added = {"paper": OWN, "add": "r2"}
    swapped = operator.swap(conference, added, raise_need=True).wait()
    overridden = operator.override(conference, OWN, "reject", note="No", author="chair").wait()
    assert seen() == before
    for run in (swapped, overridden):
        assert deputy.session.http.get(f"/v1/jobs/{run.id}").status_code == 404
    assert "Run 1:" in browsers["deputy"].get(f"/conferences/{conference}/assignment").text


def test_another_persons_job_has_no_name_or_error_and_a_draw_no_seed(world):
    operator, deputy = world.operator, world.deputy
    conference = operator.create_conference("Another").id
    imported(operator, conference, FOLDER)
    operator.decide(conference, acceptance_count=2).wait()
    draws = [operator.match(conference, max_probability=0.9).wait() for _ in range(2)]
    assert "seed" in operator.compare(*draws).settings
    assert deputy.compare(*draws).settings == {}

    def as_the_deputy_sees(client):
        pending = client.swap(conference, {"paper": "p1", "add": "nobody"})
        with pytest.raises(BadInputError):
            pending.wait()
        client.rename(pending.job.id, "A try")
        job = deputy.session.call("GET", f"/v1/jobs/{pending.job.id}")
        return job["name"], [fault["field"] for fault in job["error"]["errors"]]

    assert as_the_deputy_sees(deputy) == ("A try", ["add"])
    assert as_the_deputy_sees(operator) == ("", [])
    assert (
        deputy.session.http.patch(f"/v1/jobs/{draws[0].id}", json={"name": "x"}).status_code == 403
    )
    for paper, client in ((OWN, operator), ("p1", deputy)):
        client.override(conference, paper, "accept", note="Agreed", author="PC").wait()
    with pytest.raises(BadInputError) as refusal:
        deputy.decide(conference, acceptance_count=1).wait()
    assert "verride" not in f"{refusal.value} {refusal.value.faults}"


def test_a_displaced_paper_with_other_reasons_keeps_only_those(people):
    operator, deputy, _ = people
    conference = operator.create_conference("Synthetic").id
    imported(operator, conference, FOLDER)
    operator.decide(conference).wait()
    run = operator.override(conference, "p3", "accept", note="Agreed", author="PC").wait()
    whole, shown = (
        next(row.reasons for row in client.decisions(run) if row.paper == "p1")
        for client in (operator, deputy)
    )
    assert (whole[-1], len(whole) > 1) == ("lost its place to an override", True)
    assert shown == whole[:-1]


def test_its_record_does_not_show_how_its_reviewing_went(people):
    operator, deputy, browsers = people
    conference = operator.create_conference("Synthetic").id
    imported(operator, conference, FOLDER)

    def seen(http):
        paths = "papers", f"papers/{OWN}", "papers.csv", "forecast"
        return [http.get(f"/v1/conferences/{conference}/{path}").text for path in paths]

    before = seen(deputy.session.http), seen(operator.session.http)
    outcome = {"status": "early_rejected", "decided_as": "Reject", "reviewers_needed": 3}
    operator.save(conference, "papers", [{"id": OWN} | outcome])
    assert seen(deputy.session.http) == before[0]
    assert not set(seen(operator.session.http)) & set(before[1])
    page = f"/conferences/{conference}/papers?status=early_rejected"
    assert [OWN in browsers[who].get(page).text for who in ("chair", "deputy")] == [True, False]


@pytest.mark.parametrize("page", ["decisions", "report.html"])
def test_a_hidden_paper_is_no_point_of_a_picture_and_no_row_of_its_table(world, page):
    def scatter_plots(role):
        text = world.browsers[role].get(f"/conferences/{world.conference}/{page}").text
        return "".join(f for f in re.findall("(?s)<figure>.*?</figure>", text) if "<circle" in f)

    whole, shown = scatter_plots("chair"), scatter_plots("deputy")
    assert (whole.count("<circle"), "Moss graphs" in whole) == (8, True)
    assert (shown.count("<circle"), "Moss graphs" in shown, OWN in shown) == (6, False, False)
