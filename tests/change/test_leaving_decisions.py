"""No decision leaves that a second phase could overturn, and none is reversed in silence."""

import csv

import pytest

from tests.change.conftest import stale, text_of
from tests.support.notices import told


@pytest.fixture
def stack(embedded):
    return embedded


@pytest.fixture(autouse=True)
def _reviewed(upload):
    """Paper 1 is the best of eight, and three are accepted."""
    reviews = (
        f"{p},r{p}{n},{7 - p / 4 + n * (-1) ** p}\n" for p in range(1, 9) for n in (-1, 0, 1)
    )
    settings = "[decisions]\nacceptance_count = 3\n"
    upload(
        {"reviews.csv": "paper,reviewer,score\n" + "".join(reviews), "conference.toml": settings}
    )


def exported(client, conference):
    client.decide(conference).wait()
    run = client.export(conference, "hotcrp").wait()
    rows = csv.DictReader(text_of(client, run, "hotcrp-decisions.csv").splitlines())
    return {row["paper"] for row in rows}, told(run)


@pytest.mark.parametrize(("waiting", "contested"), [("2", "4"), ("6", "3")])
def test_the_paper_that_a_waiting_one_could_change_places_with_stays(
    client, conference, waiting, contested
):
    client.save(conference, "papers", [{"id": waiting, "reviewers_needed": 4}])
    leaving, notices = exported(client, conference)
    assert set("12345678") - leaving == {waiting, contested}
    assert notices["decisions_contested"] == [f"paper {contested}"]


def test_a_decision_that_differs_from_an_earlier_export_is_named(client, conference):
    assert exported(client, conference)[1] == {}
    client.override(conference, "5", "accept", note="Agreed", author="PC").wait()
    assert exported(client, conference)[1] == {
        "decisions_changed": ["paper 3 from accept to reject", "paper 5 from reject to accept"]
    }
    assert exported(client, conference)[1] == {}


def test_a_meta_review_is_not_called_new_when_its_papers_reviews_arrive(client, conference, upload):
    upload(
        {
            "papers.csv": "id\np0\np1\np2\n",
            "reviewers.csv": "id,role\nr,\nac,area_chair\n",
            "reviews.csv": "paper,reviewer,score\np0,r,3\np1,r,7\n",
            "meta_reviews.csv": "paper,reviewer,recommendation\np2,ac,accept\n",
        }
    )
    run = client.decide(conference, draws=100).wait()
    client.save(conference, "reviews", [{"paper": "p2", "reviewer": "r", "score": 5}])
    meta = {"paper": "p1", "reviewer": "ac", "recommendation": "accept"}
    client.save(conference, "meta-reviews", [meta])
    assert "changed: ac on paper p1 is new, r on paper p2 is new." in stale(client, run)["reviews"]
