"""With no setting, a decision is right, or the paper is undecided and stays out of exports."""

import pytest

from peerage.client import ApiError, BadInputError
from tests.support.folders import read_csv

# Ten papers, from the best. The default cap accepts the first four.
SCORES = ["998", "888", "878", "776", "666", "655", "545", "443", "332", "221"]
BY_CHAIR = {"note": "Agreed", "author": "PC"}


@pytest.fixture
def stack(embedded):
    return embedded


def reviews(changed=(), extra=""):
    """Paper n is reviewed by r(n), r(n + 1) and r(n + 2), of six."""
    scores = dict(enumerate(SCORES, 1)) | dict(changed)
    rows = (
        f"{paper},r{(paper + n) % 6},{score}\n"
        for paper, own in scores.items()
        for n, score in enumerate(own)
    )
    return {
        "papers.csv": "id\n" + "".join(f"{paper}\n" for paper in scores),
        "reviews.csv": "paper,reviewer,score\n" + "".join(rows) + extra,
    }


TWINS = reviews({5: ""}, "5,r4,7\n5,r5,7\n5,r0,6\n")  # Paper 5 has the very reviews of paper 4.


def having(rows, decision):
    return sorted(int(paper) for paper, row in rows.items() if row.decision == decision)


@pytest.fixture
def exported(client, conference, tmp_path):
    """Exports for HotCRP, and returns the first warning with each paper's decision."""

    def exported(**options):
        run = client.export(conference, "hotcrp", **options).wait()
        name = "hotcrp-decisions.csv"
        rows = read_csv(client.download(run, name, tmp_path)) if name in run.files else []
        return next(iter(run.warnings), ""), {int(row["paper"]): row["decision"] for row in rows}

    return exported


def test_a_review_in_certain_conflict_is_kept_and_counts_for_nothing(
    client, conference, upload, decided
):
    upload(reviews(extra="5,author,10\n"))
    before, _ = decided()
    client.save(conference, "conflicts", [{"paper": "5", "reviewer": "author"}])
    assert [each.kind for each in client.current(conference, type(before)).stale] == [
        "conflicted_review"
    ]
    run, rows = decided()
    assert (having(rows, "accept"), rows["5"].review_score, run.stale) == ([1, 2, 3, 4], 6, [])
    assert len(list(client.records(conference, "reviews"))) == run.reviews + 1


@pytest.mark.parametrize(
    "files",
    [
        {
            "reviews.csv": "paper,reviewer,recommendation\n"
            + "".join(
                f"{paper},r{n},{label}\n"
                for paper, label in enumerate(["accept"] * 2 + ["weak reject"] + ["reject"] * 7, 1)
                for n in range(2)
            )
        },
        reviews()
        | {
            "meta_reviews.csv": "paper,reviewer,recommendation\n"
            + "".join(f"{p},ac,{'accept' if p < 3 else 'reject'}\n" for p in range(1, 11))
        },
        {
            "conference.toml": "[decisions.form.questions]\n"
            "verdict = { labels = { reject = 1, unsure = 2, accept = 3 } }",
            "reviews.csv": "paper,reviewer,verdict\n1,r,accept\n2,r,unsure\n"
            + "".join(f"{paper},r,reject\n" for paper in range(3, 11)),
        },
        {
            "reviews.csv": "paper,reviewer,score\n1,r,8: Accept\n2,r,6: Weak accept\n"
            + "".join(f"{paper},r,3: Weak reject\n" for paper in range(3, 11)),
        },
    ],
    ids=["reviews", "meta-reviews", "own form", "scores in words"],
)
def test_the_cap_is_a_ceiling(client, conference, upload, decided, files):
    upload(files)
    run, rows = decided()
    assert (having(rows, "accept"), run.undecided) == ([1, 2], 0)
    assert rows["3"].accept_probability == 0
    assert "ranks high enough for a place, but" in rows["3"].reasons[0]
    assert client.override(conference, "3", "accept", **BY_CHAIR).wait().accepted == 3


def test_a_mistyped_score_stops_the_decisions_until_its_scale_is_declared(upload, decided):
    upload(reviews({8: (4, 44, 3)}))
    with pytest.raises(BadInputError) as refusal:
        decided()
    [fault] = refusal.value.faults
    assert "r3's review of paper 8, got 44" in fault.message
    assert "decisions.form.questions.score" in fault.message
    assert decided(form={"questions": {"score": {"min": 1, "max": 50}}})[1]["8"].rank == 1


def test_a_paper_with_no_review_is_undecided_until_a_chair_decides(
    client, conference, upload, decided, exported, tmp_path
):
    upload(reviews({1: ""}))
    run, rows = decided()
    assert (having(rows, "undecided"), run.undecided, run.accepted) == ([1], 1, 3)
    assert (rows["1"].reasons, rows["1"].agenda) == (["has no reviews"], 1)
    report = client.download_current(conference, "report.html", tmp_path).read_text()
    assert rows["1"].next_step in report
    first, sent = exported()
    assert (sorted(sent), "undecided, and left out: paper 1." in first) == ([*range(2, 11)], True)
    assert client.override(conference, "1", "reject", **BY_CHAIR).wait().undecided == 0
    assert exported()[1][1] == "Rejected"


def test_equal_papers_at_the_cut_off_are_undecided(client, conference, upload, decided, exported):
    upload(TWINS)
    _, rows = decided()
    assert (having(rows, "accept"), having(rows, "undecided")) == ([1, 2, 3], [4, 5])
    assert rows["4"].accept_probability == rows["5"].accept_probability
    assert exported()[1].keys().isdisjoint({4, 5})
    client.override(conference, "5", "accept", **BY_CHAIR).wait()
    assert [exported()[1][paper] for paper in (4, 5)] == ["Rejected", "Accepted"]


@pytest.mark.parametrize("winner", [4, 5])
def test_calibration_breaks_a_tie_and_says_so(upload, decided, winner):
    quality = {1: 9, 2: 8, 3: 7, 6: 3, 7: 3, 8: 2, 9: 2, 10: 1}
    biases = {"harsh": -1, "kind": 1}
    lines = [f"{p},{r},{q + bias}" for p, q in quality.items() for r, bias in biases.items()]
    lines += [f"{winner},harsh,5", f"{9 - winner},kind,5", "10,other,2"]
    upload({"reviews.csv": "\n".join(["paper,reviewer,score", *lines])})
    run, rows = decided()
    assert (having(rows, "accept"), run.ties_broken) == ([1, 2, 3, winner], 2)
    assert "its calibrated estimate decides" in rows[str(winner)].reasons[0]


def test_equal_papers_between_tiers_have_the_lower_one(upload, decided):
    upload(TWINS)
    _, rows = decided(acceptance_count=5, tiers={"oral": 0.8})
    assert [rows[paper].tier for paper in "12345"] == ["oral"] * 3 + ["poster"] * 2
    assert all("ties for the tier oral" in rows[paper].reasons[0] for paper in "45")


@pytest.mark.parametrize(("settings", "best"), [({}, "b"), ({"confidence_is_scale": False}, "a")])
def test_whole_numbers_of_confidence_are_levels(upload, decided, settings, best):
    table = "a,1,8,5 a,2,4,1 a,3,4,1 b,1,7,3 b,2,7,3 b,3,6,3"
    upload({"reviews.csv": "\n".join(["paper,reviewer,score,confidence", *table.split()])})
    assert decided(acceptance_count=1, **settings)[1][best].decision == "accept"


def test_an_export_leaves_out_what_changed_reviews_have_outdated(upload, decided, exported):
    upload(reviews())
    decided()
    assert exported() == ("", {p: "Accepted" if p < 5 else "Rejected" for p in range(1, 11)})
    upload({"reviews.csv": "paper,reviewer,score\n4,r4,1\n4,r5,2\n"})
    first, sent = exported()
    assert (sorted(sent), "out of date, and left out: paper 4, paper 5." in first) == (
        [1, 2, 3, 6, 7, 8, 9, 10],
        True,
    )
    decided()
    assert [exported()[1][paper] for paper in (4, 5)] == ["Rejected", "Accepted"]


def test_an_export_leaves_out_what_a_changed_cap_has_outdated(
    client, conference, upload, decided, exported
):
    upload(reviews())
    decided()
    client.configure(conference, {"decisions": {"acceptance_rate": 0.3}})
    assert {*range(1, 11)} - exported()[1].keys() == {4}


def test_no_decision_leaves_after_a_failed_import(upload, decided, exported):
    upload(reviews())
    decided()
    with pytest.raises(BadInputError):
        upload({"reviews.csv": "paper,reviewer,score\n1,r1,1\n1,r2,low\n"})
    first, sent = exported()
    assert (sent, first.startswith("No decision is exported: the import")) == ({}, True)
    decided()
    assert len(exported()[1]) == 10


def test_a_tier_with_no_name_is_not_exported_as_a_plain_acceptance(
    client, conference, upload, decided, exported
):
    upload(reviews())
    decided(tiers={"oral": 0.25})
    first, sent = exported()
    assert (1 in sent, sent[2], "export.decision_names.oral" in first) == (False, "Accepted", True)
    client.configure(conference, {"export": {"decision_names": {"oral": "Talk"}}})
    assert exported()[1][1] == "Talk"
    client.configure(conference, {"export": {"decision_names": {"oral": "Rejected"}}})
    with pytest.raises(BadInputError):
        exported()


def test_a_mistyped_tier_in_an_override_is_not_exported_as_another(upload, decided, exported):
    override = "paper,decision,tier,note,author\n4,accept,orall,Agreed,PC\n"
    upload(reviews() | {"overrides.csv": override})
    decided()
    first, sent = exported()
    assert (4 in sent, "orall has no name on the platform: paper 4." in first) == (False, True)


@pytest.mark.parametrize(
    ("paper", "there", "decision"), [(2, "Rejected", "accept"), (9, "Accepted", "reject")]
)
def test_only_an_override_overturns_the_platforms_decision(
    client, conference, upload, decided, exported, paper, there, decision
):
    upload(reviews())
    client.save(conference, "papers", [{"id": str(paper), "decided_as": there}])
    decided()
    first, sent = exported()
    assert (paper in sent, f"paper {paper} is '{there}' there" in first) == (False, True)
    client.override(conference, str(paper), decision, **BY_CHAIR).wait()
    assert exported()[1][paper] == f"{decision.title()}ed"


@pytest.mark.parametrize(
    ("on_platform", "sent"),
    [("Awaiting Decision", {9: "Rejected"}), ("Rejected", {})],
)
def test_an_early_rejection_is_exported_until_the_platform_has_it(
    client, conference, upload, decided, exported, on_platform, sent
):
    upload(reviews())
    paper = {"id": "9", "status": "early_rejected", "decided_as": on_platform}
    client.save(conference, "papers", [paper])
    decided()
    assert exported(only_early_rejections=True)[1] == sent


def test_a_decision_has_the_name_that_the_platform_uses_on_another_paper(
    client, conference, upload, decided, exported
):
    upload(reviews())
    early = [{"id": "9", "status": "early_rejected", "decided_as": "Reject"}]
    client.save(conference, "papers", early)
    decided()
    assert exported()[1][10] == "Reject"


def test_a_slip_is_refused_where_it_is_entered(client, conference, upload):
    labels = "".join(f"{paper},ac,accept\n" for paper in (1, 2))
    upload(reviews() | {"meta_reviews.csv": f"paper,reviewer,recommendation\n{labels}"})
    for kind, record in [
        ("meta-reviews", {"reviewer": "ac", "recommendation": 7}),
        ("reviews", {"reviewer": "r3", "score": 44}),
    ]:
        with pytest.raises(BadInputError) as refusal:
            client.save(conference, kind, [{"paper": "3", **record}])
        assert "decisions.form." in refusal.value.faults[0].message
    client.save(conference, "reviews", [{"paper": "3", "reviewer": "r3", "score": 10}])


@pytest.mark.parametrize("table", ["proposed.csv", "assigned.csv"])
def test_a_review_by_somebody_who_never_had_the_seat_counts_and_is_discussed(
    upload, decided, table
):
    seats = "paper,reviewer\n1,r1\n1,r2\n1,r3\n"
    upload(reviews(extra="1,r5,6\n") | {table: seats})
    upload({"assigned.csv": "paper,reviewer\n2,r2\n"})  # One pin tells nothing of the others.
    _, rows = decided()
    assert (rows["1"].review_score, rows["2"].reasons) == (8, [])
    assert rows["1"].reasons == ["has a review by r5, who was not assigned to it"]


@pytest.fixture
def planned(client, conference, upload, decided):
    """The first phase is assigned and reviewed, and a second is planned."""
    files = reviews({4: "756", 5: "764", 9: "119"})
    seats = [line.split(",")[:2] for line in files["reviews.csv"].split()[1:]]
    members = "id,email,max_load\n" + "".join(f"r{n},r@{n}.example,10\n" for n in range(12))
    upload(files | {"reviewers.csv": members})
    client.refill(conference, pairs=[{"paper": p, "reviewer": r} for p, r in seats]).wait()
    return decided(extra_reviews=6)


def test_a_paper_on_the_agenda_is_not_rejected_early(client, planned, tmp_path):
    run, rows = planned
    plan = read_csv(client.download(run, "next-phase.csv", tmp_path))
    early = {row["paper"] for row in plan if row["early_reject"] == "true"}
    hopeless = {paper for paper, row in rows.items() if row.accept_probability <= 0.02}
    assert "10" in early
    assert not [paper for paper in early if rows[paper].discuss]
    assert [paper for paper in hopeless if rows[paper].discuss]


def test_papers_in_a_second_phase_are_undecided_and_get_no_second_plan(
    client, conference, planned, decided, exported, tmp_path
):
    plan = read_csv(client.download(planned[0], "next-phase.csv", tmp_path))
    extra = {int(row["paper"]) for row in plan if row["extra_reviews"] != "0"}
    early = {int(row["paper"]) for row in plan if row["early_reject"] == "true"}
    second = client.start_next_phase(planned[0]).wait()
    assert extra.isdisjoint(exported()[1])

    run, rows = decided(extra_reviews=6)
    assert (having(rows, "undecided"), run.next_phase) == (sorted(extra), None)
    contested = {3, 6}  # the last that is accepted, and the first that is rejected
    assert exported()[1].keys() == {*range(1, 11)} - extra - contested
    assert exported(only_early_rejections=True)[1] == dict.fromkeys(early, "Rejected")
    with pytest.raises(ApiError, match="applied already"):
        client.start_next_phase(run)
    assert client.assignment(conference).id == second.id

    written = {(row["paper"], row["reviewer"]) for row in client.records(conference, "reviews")}
    owed = {(pair.paper, pair.reviewer) for pair in client.pairs(second)} - written
    late = [{"paper": p, "reviewer": r, "score": 9 - int(p) / 2} for p, r in owed]
    client.save(conference, "reviews", late)
    assert decided()[0].undecided == 0


def test_a_rejecting_meta_review_is_discussed_only_against_reviews_that_would_do(upload, decided):
    metas = "".join(f"{p},ac,{'accept' if p in (1, 2, 4, 5) else 'reject'}\n" for p in range(1, 11))
    upload(reviews() | {"meta_reviews.csv": f"paper,reviewer,recommendation\n{metas}"})
    _, rows = decided()
    assert [p for p, row in rows.items() if "index of 0" in " ".join(row.reasons)] == ["3"]


@pytest.mark.parametrize(("caps", "is_unused"), [({"A": 1, "B": 1}, True), ({"A": 1}, False)])
def test_a_number_to_accept_that_no_track_uses_is_named(upload, decided, caps, is_unused):
    papers = "id,track\n" + "".join(f"{n},{'AB'[n % 2]}\n" for n in range(1, 11))
    upload(reviews() | {"papers.csv": papers})
    run, _ = decided(acceptance_count=3, track_counts=caps)
    assert any("has no effect" in text for text in run.warnings) == is_unused
