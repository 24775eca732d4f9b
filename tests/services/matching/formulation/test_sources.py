"""Each source counts as the chair would expect, whatever its scale."""

import numpy as np
import pytest

from peerage.client import BadInputError
from peerage.shared.domain.scales import plain_scale
from tests.support.folders import scores_csv

ONE_EACH = {"reviewers_per_paper": 1, "max_load": 1}


@pytest.fixture
def stack(embedded):
    return embedded


@pytest.mark.parametrize("times", [1, 10, 100])
def test_scores_on_another_scale_do_not_drown_the_bids(client, upload, panel, times):
    scores = times * np.array([[0.9, 0.7], [0.3, 0.2]])
    upload({"scores.csv": scores_csv(scores), "bids.csv": "paper,reviewer,bid\np0,r1,eager\n"})
    run, pairs = panel(**ONE_EACH)
    assert pairs == [("p0", "r1"), ("p1", "r0")]
    assert [pair.parts["text"] for pair in client.pairs(run)] == pytest.approx([0.7, 0.3])


@pytest.mark.parametrize("name", ["scores.csv", "signals/affinity.csv"])
def test_an_absent_pair_never_outranks_a_negative_score(upload, panel, name):
    upload({name: "paper,reviewer,score\np0,r1,-5\np1,r0,-7\n"})
    run, pairs = panel(**ONE_EACH)
    assert (pairs, run.total) == ([("p0", "r1"), ("p1", "r0")], -12)


def test_a_signal_needs_a_weight(upload, panel):
    crossed = scores_csv([[0, 1], [1, 0]])
    upload({"scores.csv": scores_csv([[0.6, 0.5], [0.5, 0.6]]), "signals/affinity.csv": crossed})
    with pytest.raises(BadInputError, match=r"matching\.weights\.affinity"):
        panel(**ONE_EACH)
    for weight, reviewer in ((0, "r0"), (1, "r1")):
        assert panel(**ONE_EACH, weights={"text": 1, "affinity": weight})[1][0] == ("p0", reviewer)


def test_ratings_replace_uploaded_scores_on_their_scale(upload, panel):
    ratings = "paper,reviewer,expertise\np0,r0,1\np0,r1,5\n"
    upload({"scores.csv": scores_csv([[90, 10], [50, 50]]), "expertise.csv": ratings})
    run, pairs = panel(**ONE_EACH)
    assert (pairs, run.total) == ([("p0", "r1"), ("p1", "r0")], 150)


@pytest.mark.parametrize(
    ("values", "scale"),
    [([1, 2], (1, 5)), ([0, 0.4], (0, 1)), ([-1, 1], (-1, 1)), ([5, 55], None), ([0, 3], None)],
)
def test_a_scale_of_ratings_is_plain_or_asked_for(values, scale):
    assert plain_scale(values) == scale


@pytest.mark.parametrize(
    "source",
    [{"scores.csv": scores_csv([[0.1, 0.2]])}, {"archives/r0.jsonl": '{"title": "Moss graphs"}'}],
    ids=["uploaded", "computed"],
)
def test_a_rating_off_the_scale_is_named(client, conference, upload, panel, source):
    ratings = "paper,reviewer,expertise\np0,r0,5\np0,r1,55\n"
    upload(source | {"papers.csv": "id,title\np0,Moss\n", "expertise.csv": ratings})
    client.configure(conference, {"scoring": {"model": "lm"}})
    with pytest.raises(BadInputError, match="expertise_scale") as refusal:
        panel(**ONE_EACH)
    assert "r1 rates their expertise on paper p0 as 55" in str(refusal.value.faults)
    client.configure(conference, {"scoring": {"expertise_scale": [0, 100]}})
    assert panel(**ONE_EACH)[1] == [("p0", "r1")]


def test_free_keywords_among_the_subjects_take_no_weight(upload, panel):
    upload(
        {
            "papers.csv": "id,subjects\np0,moss;peat;bogs\np1,spores;ferns\n",
            "reviewers.csv": "id,subjects\nr0,algae\nr1,moss\n",
            "scores.csv": scores_csv([[0.6, 0.5], [0.5, 0.6]]),
        }
    )
    run, pairs = panel(**ONE_EACH)
    assert (run.weights, pairs) == ({"text": 1}, [("p0", "r0"), ("p1", "r1")])


def test_keywords_are_scored_with_the_abstract(upload, panel):
    upload(
        {
            "papers.csv": "id,title,keywords\np0,A study,ferns\np1,A study,moss\n",
            "archives/r0.jsonl": '{"title": "Moss and more moss"}',
            "archives/r1.jsonl": '{"title": "Ferns and more ferns"}',
            "conference.toml": '[scoring]\nmodel = "lm"\n',
        }
    )
    run, pairs = panel(**ONE_EACH)
    assert (run.weights, pairs) == ({"text": 1}, [("p0", "r1"), ("p1", "r0")])
