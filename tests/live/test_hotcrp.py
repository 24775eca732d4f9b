import json
import re

import pytest

from peerage.cli import pushing
from peerage.client import BadInputError, PeerageError
from peerage.live.hotcrp import site as hotcrp_site
from tests.support.folders import read_csv
from tests.support.platforms.hotcrp import HotCrp
from tests.support.stacks import peerage

PRIMARY = 4, None


@pytest.fixture
def site():
    with HotCrp().running() as site:
        site.members[5] = "-r5@u5.example"
        yield site


@pytest.fixture
def chair(site, chair_of):
    return chair_of(site, "hotcrp")


def refusal(action, *arguments, **options):
    with pytest.raises(BadInputError) as caught:
        action(*arguments, **options)
    return " ".join([str(caught.value), *map(str, caught.value.faults)])


def test_from_the_first_pull_to_the_decisions(site, chair):
    site.seats[1] = {site.members[0]: PRIMARY}
    site.seats[2] = {site.members[1]: (4, 5)}
    site.preferences[1] = {site.members[0]: -20}
    site.preferences[2] = {site.members[1]: -20}
    site.preferences[3] = {site.members[2]: 20, site.members[5]: 20}
    site.possible_conflicts[3] = {site.members[2]: "collaborator Ria Vale ≈ author Ria Vale"}
    chair.pull()
    assert chair.stage("match") >= {("1", site.members[0]), ("2", site.members[1])}
    ours = chair.stage("match", "--set", "matching.keep_proposed=false")
    assert ours >= {("3", site.members[5]), ("2", site.members[1])}  # That review is written.
    assert ours.isdisjoint({("1", site.members[0]), ("3", site.members[2])})
    before = site.held()
    assert "add --yes" in refusal(chair.push, is_confirmed=False)
    chair.push(dry_run=True)
    assert site.held() == before
    assert [
        row["paper"]
        for row in read_csv(chair.out / "push-changes.csv")
        if row["change"] == "remove"
    ] == ["1"]
    chair.push()
    assert site.held() == ours

    declined = next(iter(site.seats[4]))
    del site.seats[4][declined]
    assert f"{declined} on 4 was taken off" in refusal(chair.push)
    chair.pull()
    assert "hotcrp-pcassignments.csv has changed since the run" in refusal(chair.push)
    refilled = chair.stage("match", "--since", chair.out)
    assert ours - refilled == {("4", declined)}
    chair.push()
    assert site.held() == refilled

    for paper, own in site.seats.items():
        own |= dict.fromkeys(own, (4, paper))
    chair.pull()
    chair.stage("decide", "--set", "decisions.acceptance_count=1")
    site.seats[1][next(iter(site.seats[1]))] = 4, 5
    assert "the review of paper 1" in refusal(chair.push, "decisions")
    site.seats[1][next(iter(site.seats[1]))] = 4, 1
    chair.push("decisions")
    assert [paper["decision"] for paper in site.papers.values()] == [
        *["Declined"] * 3,
        "Accept (talk)",
    ]
    sent = site.requests.count("post_api_assign")
    chair.push("decisions")
    assert site.requests.count("post_api_assign") == sent


def test_a_push_is_checked_and_can_be_repeated_after_a_failure(site, chair, monkeypatch):
    monkeypatch.setattr(hotcrp_site, "_PAGE", 2)
    chair.pull()
    ours = chair.stage("match")
    table = chair.out / "assignment.csv"
    written = table.read_bytes()
    table.write_bytes(written + b"1,r0@u0.example\n")
    assert "match --since" in refusal(chair.push)
    table.write_bytes(written)
    site.papers[2]["pc_conflicts"] = {"r0@u0.example": True}
    assert "r0@u0.example is now in conflict with paper 2" in refusal(chair.push)
    site.papers[2]["pc_conflicts"] = {}

    site.mishap = lambda name: name == "post_api_assign" and site.held() and (503, b"")
    with pytest.raises(PeerageError, match="status 503"):
        chair.push()
    assert {paper for paper, _ in site.held()} == {"1", "2"}
    site.mishap = lambda name: name == "post_api_assign" and (200, {"ok": True})
    with pytest.raises(PeerageError, match="still differs"):
        chair.push()
    site.mishap = lambda name: None
    chair.push()
    assert site.held() == ours


def test_a_stored_conference_is_pushed_from_its_store(site, chair, tmp_path):
    chair.pull()
    ours = chair.stage("match", "--data", tmp_path / "store")
    conference = re.search(r"--conference (\w+)", refusal(chair.push))[1]
    source = pushing.Source(None, conference, tmp_path / "store", None)
    conflicts = chair.folder / "conflicts.csv"
    conflicts.write_text("paper,reviewer\n1,r0@u0.example\n")
    assert "lacks 1 of the folder's conflicts" in refusal(chair.push, source=source)
    conflicts.unlink()
    chair.push(source=source)
    assert site.held() == ours


def test_a_second_pull_fetches_what_changed_and_loses_nothing(site, chair, capsys):
    chair.pull()
    edited = chair.folder / "hotcrp-pcinfo.csv"
    edited.write_text("my own")
    site.pdfs[2] += b"\n"
    site.papers[3]["status"] = "withdrawn"
    site.others_papers = {4}
    first = (chair.folder / "pdfs" / "1.pdf").stat().st_ino
    chair.pull()
    assert sorted(path.name for path in (chair.folder / "pdfs").iterdir()) == ["1.pdf", "2.pdf"]
    assert (chair.folder / "pdfs" / "1.pdf").stat().st_ino == first
    assert (chair.folder / "pdfs" / "2.pdf").read_bytes() == site.pdfs[2]
    assert [path.read_text() for path in chair.folder.glob(".peerage/replaced/*")] == ["my own"]
    pulled = json.loads((chair.folder / "hotcrp-data.json").read_text())
    assert [paper["status"] for paper in pulled] == ["submitted", "submitted", "withdrawn"]
    assert "Papers 4 are left out" in capsys.readouterr().err


def test_a_pull_waits_when_told_to_and_changes_nothing_if_it_fails(site, chair):
    site.mishap = lambda name: len(site.requests) % 3 == 0 and (429, b"")
    chair.pull()
    before = (chair.folder / "hotcrp-data.json").read_bytes()
    site.papers[1]["title"] = "Fern"
    site.mishap = lambda name: name == "get_api_searchaction" and (500, b"")
    with pytest.raises(PeerageError, match="does not answer"):
        chair.pull()
    assert (chair.folder / "hotcrp-data.json").read_bytes() == before


def test_only_a_chairs_token_will_do_and_it_is_never_shown(site, chair, monkeypatch):
    chair.pull()
    files = [path for path in chair.folder.rglob("*") if path.is_file()]
    assert not any(site.token.encode() in path.read_bytes() for path in files)
    site.roles = ["pc"]
    assert "not a chair of the site" in refusal(chair.pull)
    for token in ("expired-secret", "broken-secret\nline"):
        monkeypatch.setenv("HOTCRP_TOKEN", token)
        result = peerage("pull", "hotcrp", chair.folder)
        assert (result.returncode, "token" in result.stderr) == (2, True)
        assert "secret" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("http://site.invalid", "https://"),
        ("https://chair:secret@site.invalid", "no password"),
        ("http://127.0.0.1:1/another", "a folder of its own"),
    ],
)
def test_another_or_an_unsafe_address_is_refused_before_any_request(chair, url, reason):
    chair.pull()
    chair.url = url
    assert reason in refusal(chair.pull)


def test_early_rejections_stay_once_everything_is_decided(site, chair, tmp_path):
    for paper, own in site.seats.items():
        own |= dict.fromkeys(site.members[:2], (4, paper))
    site.papers[4] |= {"status": "reject", "decision": "Declined"}
    (tmp_path / "plan.csv").write_text(
        "paper,extra_reviews,early_reject,reviewers_needed\n3,0,true,\n"
    )
    cap = "--set", "decisions.acceptance_count=1"
    chair.pull()
    first = chair.stage("decide", *cap, "--plan", tmp_path / "plan.csv")
    assert [paper for paper in first if first[paper] == "accept"] == ["2"]
    chair.push("decisions", pushing.Source(chair.out, None, None, None, only_early=True))
    assert ["decision" in paper for paper in site.papers.values()] == [False, False, True, True]
    chair.push("decisions")
    chair.pull()
    assert chair.stage("decide", *cap) == first
