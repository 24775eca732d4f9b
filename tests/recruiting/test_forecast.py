"""The forecast, the gaps, and the authors' duties."""

import pytest

from peerage.client import BadInputError
from tests.support import prospects


@pytest.mark.everywhere
def test_the_forecast_follows_the_answers(client, conference, load):
    def figures():
        own = client.forecast(conference)
        return own.capacity, own.reviewers_missing, own.awaited, own.to_invite

    load()
    assert (client.forecast(conference).reviews_needed, *figures()) == (16, 12, 2, 0, 4)
    client.invite_prospects(conference, "val", "vic", by="platform")
    assert figures() == (12, 2, 2, 2)
    client.record_answers(conference, "accepted", "val")
    assert figures() == (15, 1, 1, 1)
    client.record_answers(conference, "declined", "vic")
    assert figures() == (15, 1, 0, 2)


def test_a_track_can_be_short_in_a_committee_that_is_large_enough(client, conference, load):
    members = "id,tracks,max_load,role,groups\nr0,Main,50,,\nr1,Main,50,,\nr2,demo,4,,\n"
    load({"papers.csv": None, "reviewers.csv": members + "r3,,9,,spare\nac,,10,area_chair,\n"})
    recruiting = {"expected_papers": 30, "track_papers": {"Main": 20, "Demo": 10}}
    client.configure(conference, {"recruiting": recruiting, "matching": {"reserve_group": "spare"}})
    forecast = client.forecast(conference)
    assert (forecast.reviews_needed, forecast.capacity, forecast.reviewers_missing) == (60, 104, 6)
    assert [(t.track, t.members, t.reviews_missing) for t in forecast.tracks] == [
        ("Demo", 1, 16),
        ("Main", 2, 0),
    ]
    assert (forecast.area_chairs.reviews_missing, forecast.area_chairs.reviewers_missing) == (20, 2)


@pytest.mark.parametrize(
    ("tracks", "refusal"), [({"Shrot": 30}, "did you mean 'Short'"), ({"Short": 80}, "than the 60")]
)
def test_a_slip_in_the_tracks_papers_is_refused(client, conference, load, tracks, refusal):
    def expect(tracks):
        own = {"expected_papers": 60, "track_papers": tracks}
        client.configure(conference, {"recruiting": own})

    load()
    client.save(conference, "papers", [{"id": "v0", "track": "Short"}])
    with pytest.raises(BadInputError, match=refusal):
        expect(tracks)
    expect({"short": 30, "Shorter": 5, "Demo": 10})
    assert client.forecast(conference).papers == 60


def test_the_gap_is_named_by_its_words_and_a_new_member_makes_the_run_stale(
    client, conference, load
):
    load()
    run = client.recruit(conference).wait()
    [gap] = run.gaps
    assert (gap.papers, gap.seats_missing) == (["v0", "v1", "v2", "v3"], 8)
    assert set(gap.topic.split(", ")) <= set(prospects.VOLCANOES)
    client.record_answers(conference, "accepted", "val")
    assert {each.kind for each in client.current(conference, type(run)).stale} == {
        "reviewers",
        "prospects",
    }
    assert sum(gap.seats_missing for gap in client.recruit(conference).wait().gaps) == 5


def test_an_empty_committee_and_an_unset_load_are_no_obstacle(client, conference, load):
    nobody = dict.fromkeys(["reviewers.csv", *(f"archives/r{n}.jsonl" for n in range(4))])
    load(nobody | {"conference.toml": '[scoring]\nmodel = "lm"\n'})
    run = client.recruit(conference).wait()
    assert (run.forecast.reviewers_missing, len(run.recruits)) == (5, 3)
    assert sorted(gap.papers[0] for gap in run.gaps) == ["f0", "v0"]
    assert [notice.code for notice in run.notices] == ["too_few_prospects"]


def test_duties_tell_who_owes_who_has_not_joined_and_who_has_not_delivered(
    client, conference, load
):
    authors = [
        "cleo@r0.example",
        "dov@r1.example",
        "dov@r1.example",
        "val@two.example",
        "new@n.example",
    ]
    papers = "".join(f"p{n},Fern {n},{author}\n" for n, author in enumerate(authors))
    load({"papers.csv": "id,title,authors\n" + papers})

    def problems():
        run = client.recruit(conference, reviews_per_submission=2, min_publications=2).wait()
        return sorted((duty.problem, *duty.people) for duty in run.duties)

    unjoined = [("no_reviewer",), ("not_joined", "val@two.example")]
    assert problems() == [("load_too_low", "r1"), *unjoined]
    client.save(conference, "reviewers", [{"id": "r1", "max_load": 4}])
    seats = [{"paper": p, "reviewer": r} for p in ("p3", "p4") for r in ("r0", "r1")]
    client.save(conference, "proposed", seats)
    client.save(conference, "reviews", [seat | {"score": 3} for seat in seats[1:]])
    assert problems() == [unjoined[0], ("not_delivered", "r0"), unjoined[1]]
    client.configure(conference, {"dates": {"reviews_due": "2199-01-01"}})
    assert problems() == unjoined
