"""Senior area chairs, from the first match to the export."""

import json

import pytest

from peerage.client import BadInputError
from tests.change.conftest import changes, pair, stale, text_of
from tests.support import folders
from tests.support.commands import peerage
from tests.support.folders import read_csv

# Paper n fits area chair n best, and then the next. s1 knows papers 1 and 2, and s2 the others.
FIT = {"a1": "9145", "a2": "8912", "a3": "1893", "a4": "2179", "s1": "9911", "s2": "1199"}
FIT |= {"r1": "5555", "r2": "4444"}
ROLES = {"a": "area_chair", "s": "Senior Area Chair", "r": "reviewer"}
FILES = {
    "conference.toml": "[matching]\nreviewers_per_paper = 1\nmax_load = 4\n",
    "reviewers.csv": "id,email,role,senior_area_chair\n"
    + "".join(f"{name},{name}@{name}.example,{ROLES[name[0]]},\n" for name in FIT),
    "scores.csv": "paper,reviewer,score\n"
    + "".join(f"{p},{name},{s}\n" for name, own in FIT.items() for p, s in enumerate(own, 1)),
}
USUAL = {"a1": "s1", "a2": "s1", "a3": "s2", "a4": "s2"}


def fixing(**seniors):
    table = FILES["reviewers.csv"]
    for chair, senior in seniors.items():
        table = table.replace(
            f"{chair}.example,area_chair,", f"{chair}.example,area_chair,{senior}"
        )
    return FILES | {"reviewers.csv": table}


def chain(client, run):
    """Each paper's area chairs and seniors, which must agree with the run's hierarchy."""
    seats = [seat for seat in client.pairs(run) if seat.role != "reviewer"]
    above = {(s.paper, run.seniors.get(s.reviewer)) for s in seats if s.role == "area_chair"}
    assert above == {(s.paper, s.reviewer) for s in seats if s.role == "senior_area_chair"}
    return {p: " ".join(seat.reviewer for seat in seats if seat.paper == p) for p in "1234"}


def problems(client, run):
    return {f"{s.paper} {s.reviewer}": s.problem for s in client.pairs(run) if s.problem}


@pytest.fixture
def first(client, conference, upload):
    upload(FILES)
    return client.match(conference).wait()


def test_each_area_chair_gets_the_senior_who_fits_their_papers(client, first):
    assert chain(client, first) == {"1": "a1 s1", "2": "a2 s1", "3": "a3 s2", "4": "a4 s2"}
    assert (first.seniors, first.status, first.pairs, first.stale) == (USUAL, "optimal", 4, [])
    lines = text_of(client, first, "seniors.csv").split()
    assert lines == ["area_chair,senior", "a1,s1", "a2,s1", "a3,s2", "a4,s2"]


def test_a_fixed_senior_holds_and_closes_their_conflicts_to_the_area_chair(
    client, conference, upload
):
    upload(fixing(a1="S2@s2.example") | {"conflicts.csv": "paper,reviewer\n1,s2"})
    run = client.match(conference).wait()
    assert (run.seniors["a1"], chain(client, run)["1"]) == ("s2", "a2 s1")


def test_a_suspected_conflict_of_a_senior_is_avoided_too(client, conference, upload):
    papers = "id,authors\n1,somebody@s1.example\n2,\n3,\n4,"
    upload(FILES | {"papers.csv": papers})
    assert chain(client, client.match(conference).wait())["1"] == "a1 s2"


def test_nobody_is_their_own_senior_or_on_a_paper_in_two_roles(client, conference, upload):
    upload(FILES)
    client.save(conference, "apart", [{"first": "a1", "second": "s1"}])
    client.save(conference, "reviewers", [{"id": "a4", "email": "s2@s2.example"}])
    run = client.match(conference).wait()
    assert (run.seniors["a1"], run.seniors["a4"]) == ("s2", "s1")


@pytest.mark.parametrize("named", ["a2", "s9"])
def test_a_senior_who_is_not_one_is_refused_by_name(upload, named):
    with pytest.raises(BadInputError, match=f"'{named}' is not one of the senior .* s1, s2"):
        upload(fixing(a1=named))


def test_too_few_seniors_are_explained_with_a_fix_that_works(client, conference, upload):
    upload(FILES)
    run = client.match(conference, senior_area_chair_max_load=1).wait()
    shortage = run.shortage
    assert (run.status, shortage.role, shortage.missing) == ("infeasible", "senior_area_chair", 2)
    assert shortage.fixes[0].settings == {"senior_area_chair_max_load": 2}
    assert client.match(conference, **shortage.fixes[0].settings).wait().seniors == USUAL


def test_a_paper_that_no_senior_can_take_is_explained(client, conference, upload):
    upload(FILES | {"conflicts.csv": "paper,reviewer\n3,s1\n3,s2"})
    shortage = client.match(conference).wait().shortage
    assert (shortage.papers, shortage.proven) == (["3"], True)
    assert "senior area chair cannot take the paper, which is so for paper 3 (s1" in (
        shortage.explanation
    )


def test_a_fix_mends_every_role_that_is_short(client, conference, upload):
    upload(FILES)
    short = client.match(conference, max_load=1, senior_area_chair_max_load=1).wait()
    assert "Also short of senior area chairs" in short.shortage.explanation
    assert client.apply_fix(short, 0).wait().shortage is None


def test_no_fix_is_offered_while_another_role_has_none(client, conference, upload):
    upload(FILES | {"conflicts.csv": "paper,reviewer\n3,s1\n3,s2"})
    shortage = client.match(conference, max_load=1).wait().shortage
    assert (shortage.role, shortage.fixes) == ("reviewer", [])
    assert "No area chair can take 1 paper" in shortage.explanation


def test_a_late_conflict_of_a_senior_moves_that_paper_alone(client, conference, first):
    client.save(conference, "conflicts", [pair("2", "s1")])
    assert problems(client, first) == {"2 a2": "conflict", "2 s1": "conflict"}
    assert "a2 on paper 2 through their senior area chair" in stale(client, first)["conflict"]
    export = client.export(conference, "hotcrp").wait()
    assert "a2@" not in text_of(client, export, "hotcrp-assignments.csv")
    run = client.refill(conference).wait()
    assert changes(run) == ["removed 2 a2", "removed 2 s1", "added 2 a3", "added 2 s2"]
    assert (run.seniors, run.stale) == (USUAL, [])


def test_a_refill_offers_another_senior_where_that_alone_fills_a_seat(client, conference, first):
    client.save(conference, "conflicts", [pair("2", each) for each in ("s1", "a2", "a3", "a4")])
    short = client.refill(conference).wait()
    assert [fix.description for fix in short.shortage.fixes] == ["put a1 under s2"]
    run = client.apply_fix(short, 0).wait()
    assert chain(client, run) == {"1": "a1 s2", "2": "a1 s2", "3": "a3 s2", "4": "a4 s2"}


@pytest.mark.parametrize(
    ("kind", "record"),
    [("conflicts", pair("1", "s2")), ("reviewers", {"id": "a1", "senior_area_chair": "s1"})],
    ids=["would lose a paper", "is fixed"],
)
def test_no_other_senior_is_offered_for_an_area_chair_who(client, conference, first, kind, record):
    client.save(conference, kind, [record])
    client.save(conference, "conflicts", [pair("2", each) for each in ("s1", "a2", "a3", "a4")])
    assert client.refill(conference).wait().shortage.fixes == []


def test_an_area_chair_who_has_written_stays_and_gets_another_senior(client, conference, first):
    client.save(conference, "conflicts", [pair("2", "s1")])
    client.save(conference, "meta-reviews", [pair("2", "a2", recommendation="accept")])
    assert problems(client, first) == {"2 s1": "conflict"}
    run = client.refill(conference).wait()
    assert (changes(run), run.seniors["a2"]) == (["removed 2 s1", "added 2 s2"], "s2")

    client.save(conference, "reviewers", [{"id": "a2", "senior_area_chair": "s1"}])
    shortage = client.refill(conference).wait().shortage
    assert "a2 is under the senior area chair s1, who has a conflict" in shortage.explanation


def test_a_senior_who_drops_out_hands_their_area_chairs_on(client, conference, first):
    client.save(conference, "reviewers", [{"id": "s1", "max_load": 0}])
    assert problems(client, first) == {"1 s1": "dropped_out", "2 s1": "dropped_out"}
    run = client.refill(conference).wait()
    assert chain(client, run) == {"1": "a1 s2", "2": "a2 s2", "3": "a3 s2", "4": "a4 s2"}
    assert run.stale == []


def test_fixing_a_senior_later_makes_the_run_stale_only_if_it_differs(client, conference, first):
    client.save(conference, "reviewers", [{"id": "a1", "senior_area_chair": "s1"}])
    assert stale(client, first) == {}
    client.save(conference, "reviewers", [{"id": "a1", "senior_area_chair": "s2"}])
    assert "a1 is now under s2" in stale(client, first)["reviewers"]
    assert changes(client.refill(conference).wait()) == ["removed 1 s1", "added 1 s2"]


def test_seniors_who_join_later_are_seated_by_a_refill(client, conference, upload):
    upload({name: text.replace("Senior Area Chair", "reviewer") for name, text in FILES.items()})
    client.save(conference, "reviewers", [{"id": s, "max_load": 0} for s in ("s1", "s2")])
    before = client.match(conference).wait()
    promoted = [{"id": s, "role": "sac", "max_load": None} for s in ("s1", "s2")]
    client.save(conference, "reviewers", promoted)
    assert "lacks 1 senior area chair" in stale(client, before)["open_seats"]
    run = client.refill(conference).wait()
    assert changes(run) == ["added 1 s1", "added 2 s1", "added 3 s2", "added 4 s2"]


@pytest.mark.everywhere
def test_the_senior_goes_with_a_swapped_area_chair(client, conference, first):
    client.save(conference, "conflicts", [pair("1", "s2")])
    verdict = client.check_swaps(conference, {"paper": "1", "remove": "a1", "add": "a3"})
    assert "a3 is under the senior area chair s2, who has a conflict" in verdict.breaches[0].message
    offered = client.candidates(first, "1", replacing="a1")
    assert [each.reviewer for each in offered if not each.breaks] == ["a2"]
    with pytest.raises(BadInputError, match="goes with the area chair"):
        client.check_swaps(conference, {"paper": "2", "remove": "s1", "add": "s2"})
    run = client.swap(conference, {"paper": "2", "remove": "a2", "add": "a3"}).wait()
    assert (chain(client, run)["2"], run.stale) == ("a3 s2", [])

    export = client.export(conference, "hotcrp", changes_since=first.id).wait()
    assert text_of(client, export, "hotcrp-assignments.csv").split()[1:] == [
        "2,clearreview,a2@a2.example",
        "2,clearlead,s1@s1.example",
        "2,metareview,a3@a3.example",
        "2,lead,s2@s2.example",
    ]


def test_each_platform_gets_the_seniors_in_its_own_way(client, conference, first):
    def exported(platform, name):
        run = client.export(conference, platform).wait()
        return text_of(client, run, name), run.warnings

    assert exported("cmt", "cmt-senior-meta-assignments.xml")[0].count("s1@s1.example") == 2
    links, _ = exported("openreview", "openreview-senior-area-chair-assignments.json")
    assert {chair: own[0]["user"] for chair, own in json.loads(links).items()} == USUAL
    table, _ = exported("easychair", "easychair-assignments.csv")
    assert [row for row in table.split() if row.startswith("s1,")] == ["s1,1", "s1,2"]


def test_an_audit_finds_an_area_chair_under_two_seniors(client, conference, upload):
    upload(FILES)
    seats = ["1 a1", "1 s1", "2 a1", "2 s1", "3 a1", "3 s2"]
    run = client.audit(conference, pairs=[pair(*seat.split()) for seat in seats]).wait()
    assert "a1 is under s1, who is not on paper 3" in [each.message for each in run.breaches]


@pytest.mark.usefixtures("warm_server")
def test_the_command_line_keeps_hand_edits_of_area_chairs_and_of_seniors(tmp_path):
    folder, out = folders.write(tmp_path / "conference", FILES), tmp_path / "out"

    def match(*more):
        done = peerage("match", folder, "--out", out, *more)
        assert done.returncode == 0, done.stderr

    def edit(name, old, new):
        (out / name).write_text((out / name).read_text().replace(old, new))

    match()
    edit("assignment.csv", "\n1,a1,", "\n1,a4,")
    edit("seniors.csv", "a3,s2", "a3,s1")
    match("--since", out)
    seats = [(row["paper"], row["reviewer"]) for row in read_csv(out / "assignment.csv")]
    assert [" ".join(seat) for seat in seats if seat[1] != "r1"] == [
        *("1 a4", "1 s2", "2 a2", "2 s1", "3 a3", "3 s1", "4 a4", "4 s2"),
    ]
    match("--since", out)
    assert read_csv(out / "changes.csv") == []


def test_a_platforms_senior_gives_way_to_a_late_conflict(client, conference, upload):
    roles = "r,reviewer\nac,area_chair\nsam,senior_area_chair\nsue,senior_area_chair"
    upload(
        {
            "reviewers.csv": f"id,role\n{roles}",
            "proposed.csv": "paper,reviewer\n1,ac\n2,ac\n1,sue\n2,sue",
        }
    )
    settings = {"reviewers_per_paper": 1, "keep_proposed": True}
    assert client.match(conference, **settings).wait().seniors == {"ac": "sue"}
    upload({"conflicts.csv": "paper,reviewer\n1,sue"})
    run = client.refill(conference).wait()
    assert (run.shortage, run.seniors) == (None, {"ac": "sam"})
