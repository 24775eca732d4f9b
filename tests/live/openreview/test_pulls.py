"""What a pull fetches, and how it copes with limits, log-ins and failures."""

import pytest

from peerage.client import BadInputError, PeerageError
from peerage.live import folder as pulled
from peerage.live.openreview import connection
from tests.support.folders import read_csv
from tests.support.platforms.openreview import AREA_CHAIRS, CHAIRS, REVIEWERS, VENUE

LARGE = pytest.mark.parametrize("site", [{"papers": 101, "members": 2}], indirect=True, ids=[""])


def files(chair, subfolder):
    return {path.stem: path.read_bytes() for path in chair.folder.glob(f"{subfolder}/*")}


def vary_pdfs(site):
    site.pdfs = {paper: site.pdf + paper.encode() for paper in site.papers}


@LARGE
def test_pdfs_come_fifty_at_once_and_each_goes_to_its_paper(site, chair):
    vary_pdfs(site)
    chair.pull()
    assert files(chair, "pdfs") == site.pdfs
    assert site.requests.count("get_attachment") == 3


def test_other_users_of_the_machine_can_read_nothing(chair):
    chair.folder.mkdir(mode=0o755)
    chair.pull()
    assert {path.stat().st_mode & 0o077 for path in chair.folder.rglob("*")} == {0}


def test_a_lost_pdf_costs_no_other(site, chair, capsys):
    vary_pdfs(site)
    site.pdfs["p00003"] = None
    chair.pull()
    assert files(chair, "pdfs") == {paper: pdf for paper, pdf in site.pdfs.items() if pdf}
    assert "no file for pdfs/p00003.pdf" in capsys.readouterr().err


def test_a_zip_with_other_names_is_not_trusted(site, chair, monkeypatch):
    vary_pdfs(site)
    names = {1: "2_ways_to_count.pdf", 2: "Moss.pdf", 3: "Fern.pdf", 4: "Lichen.pdf"}
    stand_in = "tests.support.platforms.openreview.api"
    monkeypatch.setattr(f"{stand_in}._file_name", lambda paper: names[paper["number"]])
    chair.pull()
    assert files(chair, "pdfs") == site.pdfs


@LARGE
@pytest.mark.parametrize("sends_retry_after", [True, False])
def test_a_pull_says_why_it_waits_and_logs_in_again(
    site, chair, with_password, capsys, sends_retry_after
):
    site.limits.set("get_attachment", 2)
    site.limits.sends_retry_after = sends_retry_after
    site.logins.longest = 1800
    chair.pull()
    assert len(files(chair, "pdfs")) == 101
    assert (site.clock.sleeps, site.requests.count("post_login")) == ([3601], 2)
    said = capsys.readouterr().err
    assert "Waiting: 60 minutes, until" in said
    assert "OpenReview allows only 2 requests for attachment" in said


@LARGE
def test_one_login_lasts_through_the_waits(site, chair, with_password):
    site.limits.set("get_attachment", 1)
    chair.pull()
    assert (len(files(chair, "pdfs")), site.requests.count("post_login")) == (101, 1)


@LARGE
def test_a_pull_that_outlives_its_token_has_its_tables_and_resumes(site, chair, monkeypatch):
    site.limits.set("get_attachment", 2)
    with pytest.raises(BadInputError, match="OPENREVIEW_USERNAME"):
        chair.pull()
    assert len(pulled.load_state(chair.folder).snapshot.papers) == 101
    assert (len(files(chair, "archives")), files(chair, "pdfs")) == (2, {})
    monkeypatch.setenv("OPENREVIEW_TOKEN", site.logins.issue())
    chair.pull(pdfs=False)
    site.requests.clear()
    chair.pull()
    assert (len(files(chair, "pdfs")), site.requests.count("get_attachment")) == (101, 1)


def test_the_older_api_shares_each_new_login(site, chair, with_password, monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_API", {site.url: site.url})
    site.logins.longest = 1800
    site.limits.set("get_notes", 8)
    chair.pull()
    assert [archive.count(b"\n") for archive in files(chair, "archives").values()] == [2] * 6
    assert site.requests.count("post_login") == 3


def test_a_match_and_a_push_can_run_while_the_pdfs_come(site, chair):
    site.add_edge("Assignment", "p00001", "~Member0")
    site.add_edge("Assignment", "p00001", "~Member1")
    fetch = site.answer

    def work_meanwhile(name, *request):
        if name == "get_attachment":
            site._lock.release()
            chair.choose(seats={"p00001": [("~Member0", "reviewer", 1)]})
            chair.push()
            site._lock.acquire()
        return fetch(name, *request)

    site.answer = work_meanwhile
    chair.pull()
    site.answer = fetch
    assert (site.held(), len(files(chair, "pdfs"))) == ([("p00001", "~Member0")], 4)
    chair.pull()
    assert pulled.load_state(chair.folder).declined == set()


def test_the_tables_can_be_matched_when_the_pdfs_have_failed(site, chair):
    chair.pull()
    del site.papers["p00004"]
    site.groups[REVIEWERS].pop()
    site.papers["p00002"]["content"]["pdf"]["value"] = "/pdf/second.pdf"
    site.faults.fail("get_attachment", 403)
    with pytest.raises(BadInputError, match="refused the request"):
        chair.pull()
    assert {paper for paper, _ in chair.stage("match")} == site.papers.keys()


def test_a_second_pull_asks_only_for_the_files_that_changed(site, chair):
    chair.pull()
    site.papers["p00002"]["content"]["pdf"]["value"] = "/pdf/second.pdf"
    site.pdfs["p00002"] = site.pdf + b"\n"
    site.requests.clear()
    chair.pull()
    assert site.requests.count("get_attachment") == 1
    assert site.requests.count("get_notes") == 2 + 3  # pages of papers, and committees' proposals
    assert files(chair, "pdfs") == dict.fromkeys(site.papers, site.pdf) | site.pdfs


@pytest.mark.parametrize("status", [429, 502, None])
@pytest.mark.parametrize("request_name", ["post_profiles_search", "get_edges", "get_attachment"])
def test_every_kind_of_request_is_tried_again(site, chair, capsys, request_name, status):
    site.faults.fail(request_name, status, times=2)
    chair.pull()
    assert (len(files(chair, "pdfs")), len(files(chair, "archives"))) == (4, 6)
    assert capsys.readouterr().err.count("Waiting") == 2


def test_a_site_that_stays_down_is_named_and_the_folder_is_unchanged(site, chair):
    chair.pull()
    before = pulled.fingerprint(chair.folder)
    site.add_edge("Bid", "p00001", "~Member0", label="High")
    site.faults.fail("post_profiles_search", 503, after=1, times=100)
    with pytest.raises(PeerageError, match="status 503"):
        chair.pull()
    assert pulled.fingerprint(chair.folder) == before


def test_every_committee_and_every_review_form_is_read(site, chair):
    experts = site.add_committee("Track2_Experts", ["~Ex1"], is_separate=True)
    site.add_committee("More_Chairs", ["~Area2"], "area_chairs")
    site.groups[AREA_CHAIRS] = ["~Area1"]
    seats = set()
    for number, paper in enumerate(site.papers, 1):
        for person, group in (("~Member0", REVIEWERS), ("~Ex1", experts)):
            site.add_edge("Assignment", paper, person, group)
            site.add_review(paper, person, number, group)
            seats.add((paper, person))
    chair.pull()
    assert {person for _, person in chair.stage("match") - seats} == {"~Area1", "~Area2"}
    chair.stage("decide", "--set", "decisions.acceptance_count=1")
    reviews = read_csv(chair.out / "calibrated_reviews.csv")
    assert {(row["paper"], row["reviewer"]) for row in reviews} == seats


def test_quotas_weights_and_chosen_publications_reach_the_match(site, chair):
    site.set_default_quota(1)
    site.add_edge("Custom_Max_Papers", REVIEWERS, "~Member0", weight=3)
    site.add_edge("Conflict", "p00001", "~Member1", weight=1)
    site.add_edge("Conflict", "p00002", "~Member0", weight=0)
    site.add_edge("Conflict", "p00003", "~Member0")
    site.add_publication("~Member0", "Counting moss")
    site.select_expertise("~Member0", site.add_publication("~Member0", "Ferns"))
    chair.pull()
    ours = chair.stage("match")
    assert {paper for paper, person in ours if person == "~Member0"} == {
        "p00001",
        "p00002",
        "p00004",
    }
    assert ("p00001", "~Member1") in ours
    assert read_csv(chair.out / "reviewers.csv")[0]["publications"] == "1"
    chair.push()
    site.deploy()
    assert site.held() == sorted(ours)


def test_a_refill_follows_the_default_quota_as_it_is_now(site, chair):
    site.groups[REVIEWERS] = ["~Member0", "~Member1", "~Member2"]
    site.set_default_quota(3)
    chair.pull()
    chair.stage("match")
    chair.push()
    site.deploy()
    site.papers["p00005"] = site._paper(5)
    site.set_default_quota(4)
    chair.pull()
    ours = chair.stage("match", "--since", chair.out)
    chair.push()
    assert (len(ours), site.admitted()) == (10, sorted(ours))


def test_an_address_that_is_not_openreviews_fails_at_once(site, chair):
    site.mishap = lambda name: (200, b"<html>")
    with pytest.raises(PeerageError, match="Check --site"):
        chair.pull()
    assert site.clock.sleeps == []


def test_an_export_has_the_decisions_that_the_venue_offers(site, chair):
    site.offer_decisions("Accept", "Rejected")
    for number, paper in enumerate(site.papers, 1):
        site.add_edge("Assignment", paper, "~Member0")
        site.add_review(paper, "~Member0", number)
    chair.pull()
    chair.stage("decide", "--set", "decisions.acceptance_count=1", "--export", "openreview")
    [exported] = chair.out.rglob("openreview-decisions.csv")
    rows = sorted(exported.read_text().split())
    assert rows == ["1,Rejected,", "2,Rejected,", "3,Rejected,", "4,Accept,"]


def test_logins_and_venues_that_will_not_do(site, chair, monkeypatch):
    monkeypatch.setenv("OPENREVIEW_TOKEN", "expired-secret")
    with pytest.raises(BadInputError, match="rejected the login") as caught:
        chair.pull()
    assert "secret" not in str(caught.value)
    monkeypatch.delenv("OPENREVIEW_TOKEN")
    monkeypatch.setenv("OPENREVIEW_USERNAME", "chair@conf.example")
    monkeypatch.setenv("OPENREVIEW_PASSWORD", "mistyped")
    with pytest.raises(BadInputError, match="password is wrong"):
        chair.pull()
    assert (site.requests.count("post_login"), site.clock.sleeps) == (1, [])
    monkeypatch.setenv("OPENREVIEW_PASSWORD", site.password)
    chair.venue = "Mos.example"
    with pytest.raises(BadInputError, match="has no venue Mos"):
        chair.pull()
    chair.venue, site.groups[CHAIRS] = VENUE, ["~Other1"]
    with pytest.raises(BadInputError, match="not among"):
        chair.pull()
