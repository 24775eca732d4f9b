"""An export, applied to what the platform held, gives exactly the assignment."""

import json
import random
from xml.etree import ElementTree

import pytest

from tests.support.folders import read_csv


def applied(held, files):
    """Does what the platform, and for removals.csv the chair, would do."""
    seats = set(held)
    if "removals.csv" in files:
        seats -= {(row["paper"], row["reviewer"]) for row in read_csv(files["removals.csv"])}
    for name, path in files.items():
        if name == "hotcrp-assignments.csv":
            for row in read_csv(path):
                change = seats.remove if row["action"] == "clearreview" else seats.add
                change((row["paper"], row["email"]))
        elif name == "cmt-assignments.xml":
            panels = ElementTree.parse(path).getroot()
            seats |= {(p.get("submissionId"), user.get("email")) for p in panels for user in p}
        elif name == "openreview-assignments.json":
            panels = json.loads(path.read_text()).items()
            seats |= {(paper, seat["user"]) for paper, panel in panels for seat in panel}
        elif name == "easychair-assignments.csv":
            seats |= {tuple(line.split(",")[::-1]) for line in path.read_text().splitlines()}
    return seats


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("platform", ["cmt", "hotcrp", "easychair", "openreview"])
def test_the_platform_ends_with_the_assignment_and_its_written_reviews(
    client, conference, upload, tmp_path, platform, seed
):
    rng = random.Random(seed)
    names = [str(n) if platform == "easychair" else f"r{n}@u{n}.example" for n in range(7)]
    pairs = [(str(paper), name) for paper in range(1, 9) for name in names]
    held = rng.sample(pairs, 20)
    written = rng.sample(held, 2 * seed)
    upload(
        {
            "scores.csv": "paper,reviewer,score\n"
            + "".join(f"{p},{r},{rng.random()}\n" for p, r in pairs),
            "proposed.csv": "paper,reviewer\n" + "".join(f"{p},{r}\n" for p, r in held),
            "reviews.csv": "paper,reviewer,score\n" + "".join(f"{p},{r},1\n" for p, r in written),
        }
    )
    ours = {(pair.paper, pair.reviewer) for pair in client.pairs(client.match(conference).wait())}
    for options in ({}, {"changes_since": "proposed"}):
        run = client.export(conference, platform, **options).wait()
        files = {name: client.download(run, name, tmp_path) for name in run.files}
        assert applied(held, files) == ours | set(written)
        too_large = [warning for warning in run.warnings if "larger than assigned" in warning]
        for paper in {paper for paper, _ in set(written) - ours}:
            size = sum(paper == own for own, _ in ours | set(written))
            assert f"paper {paper} with {size}" in too_large[0]


def test_an_address_that_starts_with_a_sign_is_sent_as_it_is(client, conference, upload, tmp_path):
    upload({"bids.csv": "paper,reviewer,bid\n1,+ann@x.example,yes\n2,-bo@x.example,yes\n"})
    client.match(conference, reviewers_per_paper=1).wait()
    run = client.export(conference, "hotcrp").wait()
    sent = client.download(run, "hotcrp-assignments.csv", tmp_path).read_text().split()
    assert (sent[1:], run.warnings) == (["1,primary,+ann@x.example", "2,primary,-bo@x.example"], [])


def test_an_address_that_could_call_a_function_is_guarded_and_named(client, conference, upload):
    upload({"bids.csv": "paper,reviewer,bid\n1,-run()@x.example,yes\n"})
    client.match(conference, reviewers_per_paper=1).wait()
    (warning,) = client.export(conference, "hotcrp").wait().warnings
    assert "so that no spreadsheet runs them: -run()@x.example" in warning
