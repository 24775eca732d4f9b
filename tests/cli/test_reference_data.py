"""Real conferences whose right answers are known. They are skipped where the data is absent."""

import json
from collections import Counter, defaultdict
from itertools import combinations

import pytest

from tests.support.folders import read_csv, reference


def gold_loss(scores):
    """The share of pairs of one reviewer's papers in the wrong order, weighted by their gap."""
    rated = defaultdict(list)
    for row in read_csv(reference("gold-ratings.csv")):
        rated[row["reviewer"]].append(
            (float(row["expertise"]), scores[row["paper"], row["reviewer"]])
        )
    pairs = [(a - b, x - y) for own in rated.values() for (a, x), (b, y) in combinations(own, 2)]
    wrong = sum(abs(gap) * (0.5 if lead == 0 else gap * lead < 0) for gap, lead in pairs)
    return wrong / sum(abs(gap) for gap, _ in pairs)


def test_icml_2013_goes_from_pdfs_to_panels(command, tmp_path):
    folder = reference("icml2013")
    command("run", folder, "--set", "scoring.model=lm")
    pairs = read_csv(tmp_path / "out/assignment.csv")
    assert list(Counter(pair["paper"] for pair in pairs).values()) == [3] * 48
    assert max(Counter(pair["reviewer"] for pair in pairs).values()) <= 2
    authors = {row["id"]: row["authors"] for row in read_csv(folder / "papers.csv")}
    address = {row["id"]: row["email"] for row in read_csv(folder / "reviewers.csv")}
    assert not [p for p in pairs if address[p["reviewer"]] in authors[p["paper"]].split(";")]


def test_the_language_model_orders_researchers_own_ratings(command, tmp_path):
    command("score", reference("gold"), "--set", "scoring.model=lm")
    rows = read_csv(tmp_path / "out/scores.csv")
    assert gold_loss({(r["paper"], r["reviewer"]): float(r["score"]) for r in rows}) <= 0.20


@pytest.mark.parametrize(("name", "optimum"), [("aamas2015", 1406.25), ("midl", 150.043)])
@pytest.mark.everywhere
def test_the_known_optimum_is_reached(command, tmp_path, name, optimum):
    command("match", reference(name))
    result = json.loads((tmp_path / "out/assignment.json").read_text())
    assert result["status"] == "optimal"
    assert [result["total"], result["bound"]] == pytest.approx([optimum] * 2, abs=5e-4)


def test_nih_funds_a_fifth_of_its_proposals(command, tmp_path):
    command("decide", reference("nih"))
    run = json.loads((tmp_path / "out/decisions.json").read_text())
    # The last 38 places fall to 44 proposals that have equal scores from one-time reviewers.
    assert (run["pools"][0]["places"], run["accepted"], run["undecided"]) == (415, 377, 44)
    ours, lme4 = (
        {row["paper"]: float(row["quality"]) for row in read_csv(path)}
        for path in (tmp_path / "out/decisions.csv", reference("nih-lme4.csv"))
    )
    assert ours == pytest.approx(lme4, abs=0.005)


def test_the_supervised_models_predict_honest_bids(command, tmp_path):
    models = '["supervised", "shared-regression", "constant"]'
    command("evaluate", reference("bidding"), "--set", f"evaluation.models={models}")
    result = json.loads((tmp_path / "out/evaluation.json").read_text())
    supervised, shared, constant = (model["rmse"] for model in result["models"])
    assert supervised <= 0.70
    assert shared <= 0.73
    assert constant == pytest.approx(0.845, abs=0.003)


def test_a_floor_reaches_the_known_optimum_on_aamas(command, tmp_path):
    command("match", reference("aamas2015"), "--set", "matching.min_paper_score=1.25")
    result = json.loads((tmp_path / "out/assignment.json").read_text())
    assert (result["worst_paper"], result["total"]) == (1.25, 1403.75)


def test_spread_has_the_published_figures_on_aamas(command, tmp_path):
    settings = "--set", "matching.max_probability=0.8", "--set", "matching.spread=0.1"
    command("match", reference("aamas2015"), *settings)
    run = json.loads((tmp_path / "out/assignment.json").read_text())
    assert run["expected_total"] / 1406.25 == pytest.approx(0.949, abs=0.001)
    assert run["entropy"] == pytest.approx(1957, rel=0.002)
    assert len(read_csv(tmp_path / "out/probabilities.csv")) == pytest.approx(28_071, rel=0.02)
