import io
import json
import random
from xml.etree import ElementTree

import pytest
import xlsxwriter

from peerage.client import BadInputError
from tests.services.ingest.platforms import exports
from tests.support.folders import read_csv, zipped
from tests.support.notices import told


@pytest.fixture
def exported(client, conference, tmp_path):
    """Matches and decides, and gives the platform's files by name."""

    def exported(platform, **options):
        client.match(conference, reviewers_per_paper=1)
        client.decide(conference, acceptance_rate=0.5)
        run = client.export(conference, platform, **options).wait()
        return {name: client.download(run, name, tmp_path).read_text() for name in run.files}

    return exported


def test_cmt_from_its_exports_to_its_imports(
    client, conference, upload, listing, exported, tmp_path
):
    run = upload({f"Download/{name}": data for name, data in exports.CMT.items()})
    assert run.unrecognised == ["Submissions.zip/7/CameraReady/8.pdf"]
    assert (
        sum(
            "1 row was skipped" in each and "not in the conference" in each for each in run.warnings
        )
        == 3
    )
    assert listing("papers", "id", "title", "abstract", "track", "status") == [
        ("7", "Moss & graphs", "We study moss.", "Main", "active"),
        ("8", "Fern trees", "", "Short", "active"),
        ("9", "Gone", "", "Main", "desk_rejected"),
    ]
    assert listing("reviewers", "id", "role", "max_load", "region") == [
        ("ac@y.example", "area_chair", None, ""),
        ("b@x.example", "reviewer", None, ""),
        ("outside@z.example", "reviewer", 0, ""),
        ("r1@east.example", "reviewer", 2, ""),
        ("r2@west.example", "reviewer", None, "Kenya"),
    ]
    assert listing("reviews", "score", "confidence", "text") == [
        (1, 1.2, "Sound work."),
        (-2, 0.8, "Thin."),
    ]
    assert listing("meta-reviews", "recommendation") == [(2,)]
    found = read_csv(client.download_current(conference, "found-conflicts.csv", tmp_path))
    assert [row["reason"] for row in found] == [
        "Syn Five is an author",
        "Syn Three shares the domain north.example with an author",
        "Syn Five has an address at x.example, an author's domain",
        "declared in CMT",
    ]
    files = exported("cmt")
    panels = ElementTree.fromstring(files["cmt-assignments.xml"])
    assert [(s.get("submissionId"), s[0].get("email")) for s in panels] == [
        ("7", "r1@east.example"),
        ("8", "outside@z.example"),  # who has reviewed it
    ]
    assert files["cmt-statuses.txt"] == "7\tAccept\n8\tReject\n"


def test_cmts_questions_map_onto_ijcnns_form(upload, listing):
    questions = (
        "Confidence,Relevance to IJCNN,Technical quality,Novelty,Quality of presentation,"
        "Best paper award?,Overall recommendation"
    )
    header = [
        "Paper ID",
        "Reviewer Email",
        *(f"Q{n} ({q})" for n, q in enumerate(questions.split(","), 1)),
    ]
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, header)
        sheet.write_row(
            1,
            0,
            [7, "r@x.example", "Fair", "Good", "Poor", "Excellent", "Very good", "Yes", "Accept"],
        )
    upload({"Reviews.xlsx": buffer.getvalue()})
    fields = (
        "confidence",
        "relevance",
        "technical",
        "novelty",
        "presentation",
        "award",
        "recommendation",
    )
    assert listing("reviews", *fields) == [
        ("fair", "good", "poor", "excellent", "very good", "yes", "accept")
    ]


def test_a_question_that_cannot_be_told_has_to_be_named(upload, listing):
    files = {
        "Reviews.txt": "Paper ID\tReviewer Email\tQ1 (Depth)\tQ2 (Width)\n7\tr@x.example\t3\t4\n"
    }
    with pytest.raises(BadInputError) as refusal:
        upload(files)
    assert "'Q1 (Depth)', 'Q2 (Width)'" in refusal.value.faults[0].message
    upload(files | {"conference.toml": 'decisions.form.questions.score.column = "Q2"'})
    assert listing("reviews", "score") == [(4,)]


def test_hotcrp(upload, listing, exported):
    assert upload(exports.HOTCRP).unrecognised == []
    assert listing("papers", "id", "abstract")[0] == ("7", "We study moss.")
    assert listing("reviewers", "id", "groups", "subjects")[1:] == [
        ("r1@east.example", ["heavy"], ["Trees", "Graphs"]),
        ("r2@west.example", [], []),
    ]
    assert listing("bids", "paper", "bid") == [("7", 1), ("8", 0)]
    assert listing("expertise", "expertise") == [(3,), (1,)]
    assert listing("reviews", "score", "confidence", "text") == [
        (4, 1, "Sound work."),
        (2, 0.8, "Thin."),
    ]
    assert exported("hotcrp") == {
        "hotcrp-assignments.csv": "paper,action,email\n"
        "7,primary,r1@east.example\n8,primary,r2@west.example\n",
        "hotcrp-decisions.csv": "paper,action,decision\n7,decision,Accepted\n8,decision,Rejected\n",
    }


def test_easychairs_two_families_are_joined_by_address(upload, listing, exported):
    assert upload(exports.EASYCHAIR).unrecognised == []
    assert listing("bids", "paper", "reviewer", "bid") == [("7", "31", "yes"), ("8", "32", "maybe")]
    assert listing("conflicts", "paper", "reviewer") == [("7", "32"), ("8", "31")]
    assert listing("reviews", "reviewer", "score", "text") == [
        ("31", 2, "Sound work."),
        ("32", -2, "Thin."),
    ]
    assert listing("meta-reviews", "recommendation") == [(1,)]
    assert exported("easychair") == {"easychair-assignments.csv": "31,7\n32,8\n"}


def test_openreview(upload, listing, exported):
    assert upload(exports.OPENREVIEW).unrecognised == []
    assert listing("bids", "bid") == [("very high",)]
    files = exported("openreview")
    panels = json.loads(files["openreview-assignments.json"])
    assert {paper: panel[0]["user"] for paper, panel in panels.items()} == {
        "aB": "~Syn_Two1",
        "kQ": "~Syn_Two1",  # who has reviewed both, and so passes their limit
    }
    assert files["openreview-decisions.csv"] == "7,Accept (Poster),\n8,Reject,\n"


@pytest.mark.parametrize("platform", ["cmt", "hotcrp", "easychair", "openreview"])
@pytest.mark.everywhere
def test_an_exported_assignment_reads_back_and_changes_are_only_the_changes(
    client, conference, upload, listing, tmp_path, platform
):
    rng = random.Random(platform)
    names = [str(n) if platform == "easychair" else f"o'{n}&@x.example" for n in range(9)]
    rows = "".join(
        f"{p},{r},{rng.random()}\n" for p in rng.sample(range(1, 999), 12) for r in names
    )
    upload({"scores.csv": f"paper,reviewer,score\n{rows}"})
    pairs = sorted(
        (pair.paper, pair.reviewer) for pair in client.pairs(client.match(conference).wait())
    )
    run = client.export(conference, platform).wait()
    upload({name: client.download(run, name, tmp_path).read_bytes() for name in run.files})
    assert listing("proposed", "paper", "reviewer") == pairs

    client.refill(conference, declines=[{"paper": pairs[0][0], "reviewer": pairs[0][1]}])
    run = client.export(conference, platform, changes_since="proposed").wait()
    changes = {
        n: client.download(run, n, tmp_path).read_bytes() for n in run.files if n != "removals.csv"
    }
    assert upload(changes).changes["proposed"].model_dump(include={"added", "unchanged"}) == {
        "added": 1,
        "unchanged": 0,
    }


@pytest.mark.everywhere
def test_a_dry_run_changes_nothing_and_a_repeat_says_what_changed(
    client, conference, upload, listing, tmp_path
):
    def run(bids, **options):
        (tmp_path / "bids.zip").write_bytes(zipped({"bids.csv": f"paper,reviewer,bid\n{bids}"}))
        return (
            client.import_folder(conference, tmp_path / "bids.zip", **options)
            .wait()
            .changes["bids"]
        )

    assert run("1,a,yes\n2,a,yes\n", dry_run=True).added == 2
    assert listing("papers", "id") == []
    run("1,a,yes\n2,a,yes\n")
    assert run("1,a,no\n2,a,yes\n").details == ["1, a: bid"]
    assert run("1,a,no\n", replace=True).removed == 1
    assert listing("bids", "paper", "bid") == [("1", "no")]


def test_interests_are_numbers_however_written_or_else_reported(upload, listing):
    header = "email,roles,affiliation,given_name,family_name,topic: Graphs,topic: Trees,topic: Moss"
    row = "r1@east.example,pc,East U,Syn,Two,1e0,\N{FULLWIDTH DIGIT TWO},much"
    run = upload({"pcinfo.csv": f"{header}\n{row}\n"})
    assert listing("reviewers", "subjects") == [(["Trees", "Graphs"],)]
    assert any("1 topic interest was skipped" in warning for warning in run.warnings)


def test_a_file_without_a_header_may_start_with_excels_hint(upload, listing):
    upload({"reviewer.csv": "sep=,\r\n" + exports.EASYCHAIR["reviewer.csv"]})
    assert listing("reviewers", "id") == [("31",), ("32",), ("33",)]


@pytest.mark.parametrize("above", ["Synthetic committee\n\n", "Committee,,,\n", "```csv\n"])
def test_a_file_without_a_header_is_found_under_a_title(upload, listing, above):
    below = "```\n" if "```" in above else ""
    run = upload({"reviewer.csv": above + exports.EASYCHAIR["reviewer.csv"] + below})
    assert listing("reviewers", "id") == [("31",), ("32",), ("33",)]
    assert "rows_above_header" in told(run)


def test_a_record_with_another_delimiter_is_no_title(upload, listing):
    committee = {"reviewer.csv": exports.EASYCHAIR["reviewer.csv"]}
    upload(committee | {"reviewer_topic.csv": "31,Vision\n32,Graphs\n33,Logic; sets; types\n"})
    assert listing("reviewers", "subjects")[0] == (["Vision"],)
    with pytest.raises(BadInputError) as refusal:
        upload(committee | {"conflict.csv": "31;7\n32,7\n33,7\n33,8\n"})
    assert {fault.file for fault in refusal.value.faults} == {"conflict.csv"}


def test_an_export_leaves_out_what_has_become_wrong_since_the_run(
    client, conference, upload, tmp_path
):
    bids = "".join(f"{n},{n}@x.example,yes\n" for n in range(1, 5))
    upload({"bids.csv": f"paper,reviewer,bid\n{bids}"})
    client.save(conference, "reviews", [{"paper": "1", "reviewer": "1@x.example", "score": 1}])
    assigned = client.match(conference, reviewers_per_paper=1, bid_values={"no bid": -1}).wait()
    assert told(assigned) == {
        "conflicts_partly_checked": [f"paper {number}" for number in range(1, 5)],
        "not_used_for_conflicts": ["'x.example'"],
    }
    client.decide(conference, acceptance_count=1).wait()
    client.save(conference, "conflicts", [{"paper": "2", "reviewer": "2@x.example"}])
    client.save(conference, "papers", [{"id": "3", "status": "withdrawn"}])
    run = client.export(conference, "hotcrp").wait()
    pairs, decisions = (read_csv(client.download(run, name, tmp_path)) for name in run.files)
    assert [row["paper"] for row in pairs] == ["1", "4"]
    assert [row["paper"] for row in decisions] == ["1"]
    assert told(run) == {
        "seats_left_out": ["2@x.example on paper 2", "3@x.example on paper 3"],
        "papers_undecided": ["paper 2", "paper 4"],
        "out_of_date": ["paper 2 lacks 1 reviewer", "paper 3 no longer takes part"],
        "papers_gone": ["paper 3"],
    }
    assert run.notices[0].severity == "held_back"


def test_an_export_keeps_an_area_chair_who_declined_after_writing(client, conference, tmp_path):
    chair = {"paper": "1", "reviewer": "chair@x.example"}
    client.save(conference, "reviewers", [{"id": chair["reviewer"], "role": "area_chair"}])
    client.save(conference, "reviewers", [{"id": "r@x.example"}])
    client.save(conference, "bids", [{"paper": "1", "reviewer": "r@x.example", "bid": "yes"}])
    client.match(conference, reviewers_per_paper=1).wait()
    client.save(conference, "meta-reviews", [chair | {"recommendation": 1}])
    client.save(conference, "declines", [chair])
    run = client.export(conference, "hotcrp").wait()
    pairs = read_csv(client.download(run, "hotcrp-assignments.csv", tmp_path))
    assert {row["email"] for row in pairs} == {"chair@x.example", "r@x.example"}


def test_hotcrps_collaborators_are_conflicts(client, conference, upload):
    def paper(number, name, place):
        return {"pid": number, "title": "Moss", "authors": [{"name": name, "affiliation": place}]}

    papers = [
        paper(1, "Ria Vale", "North Lab"),
        paper(2, "Tom Ash", "South Lab"),
        paper(3, "Eve Oak", ""),
    ]
    committee = (
        "given_name,family_name,email,affiliation,roles,collaborators\n"
        'Syn,One,one@a.example,West College,pc,"Ria Vale (East Lab)\nAll (South Lab)"\n'
    )
    upload({"conf-data.json": json.dumps(papers), "conf-pcinfo.csv": committee})
    found = client.found_conflicts(conference)
    assert [(each.paper, each.certainty) for each in found] == [
        ("1", "suspected"),
        ("2", "certain"),
    ]


def test_two_easychair_members_with_one_address_stay_two(client, conference, upload):
    run = upload(
        {
            "committee.csv": "#,person #,first name,last name,email,role\n"
            "1,11,Ria,Vale,desk@a.example,PC member\n"
            "2,12,Tom,Ash,desk@a.example,senior PC member\n",
            "bidding.csv": "member #,member name,submission #,bid\n"
            "1,Ria Vale,1,yes\n2,Tom Ash,2,yes\n",
        }
    )
    assert any("desk@a.example" in warning for warning in run.warnings)
    roles = {member["id"]: member["role"] for member in client.records(conference, "reviewers")}
    assert roles == {"1": "reviewer", "2": "area_chair"}
    bids = [(bid["paper"], bid["reviewer"]) for bid in client.records(conference, "bids")]
    assert bids == [("1", "1"), ("2", "2")]


def test_names_that_differ_in_a_number_are_different_people(client, conference):
    names = ["Writer1 Reed", "Writer2 Reed", "Syn Writer1", "Syn Writer2"]
    papers = [{"id": str(number), "author_names": [name]} for number, name in enumerate(names)]
    client.save(conference, "papers", papers)
    client.save(conference, "reviewers", [{"id": "r", "collaborators": names[1::2]}])
    assert [each.paper for each in client.found_conflicts(conference)] == ["1", "3"]


def test_subjects_without_a_primary_one_count_as_sets(client, conference, upload):
    topics = {1: "Auctions Causality Planning Robotics Vision", 2: "Causality Databases"}
    upload(
        {
            "reviewer.csv": "1,All Four,a@a.example,pc\n2,Only One,b@b.example,pc\n",
            "reviewer_topic.csv": "".join(f"{n},{t}\n" for n in topics for t in topics[n].split()),
            "submission_topic.csv": "7,Causality\n7,Planning\n7,Robotics\n7,Vision\n",
        }
    )

    def scores(**settings):
        run = client.match(conference, reviewers_per_paper=2, **settings).wait()
        return {pair.reviewer: pair.score for pair in client.pairs(run)}

    assert scores() == pytest.approx({"1": 4 / 20**0.5, "2": 1 / 8**0.5}, abs=1e-5)
    ordered = scores(unordered_subjects=False)
    assert ordered["2"] > ordered["1"]
