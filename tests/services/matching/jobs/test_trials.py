"""A trial counts for nothing until it is adopted."""

import pytest

from peerage.client import ApiError, BadInputError, Undo
from tests.support.folders import scores_csv

FOLDER = {
    "reviewers.csv": "id,email,institution\nr0,r0@gmail.com,Yew University\n"
    "r1,r1@gmail.com,Yew University\nr2,r2@gmail.com,\nr3,r3@gmail.com,\n",
    "scores.csv": scores_csv([[0.9, 0.8, 0.6, 0.1], [0.1, 0.2, 0.8, 0.9]]),
}


def seats(client, run):
    return sorted((pair.paper, pair.reviewer, pair.score, pair.parts) for pair in client.pairs(run))


def status_of(call, *arguments, **options):
    with pytest.raises(ApiError) as raised:
        call(*arguments, **options).wait()
    return raised.value.problem.status


@pytest.fixture
def first(client, conference, upload):
    upload(FOLDER)
    return client.match(conference, reviewers_per_paper=2).wait()


@pytest.mark.everywhere
def test_a_trial_shows_what_it_would_move_and_is_adopted_as_it_was_shown(client, conference, first):
    trial = client.trial(conference, distinct=["institution"]).wait()
    compared = client.compare(first, trial)
    assert (trial.beside, trial.settings.reviewers_per_paper) == (first.id, 2)
    assert [(c.change, c.reviewer) for c in compared.changes] == [
        ("removed", "r1"),
        ("added", "r2"),
    ]
    assert compared.fit == pytest.approx((3.4 / 4, 3.2 / 4))
    assert compared.weakest_fit == pytest.approx((0.85, 0.75))
    assert compared.concerns == {"colleagues": (1, 0)}
    assert compared.settings == {"distinct": ([], ["institution"])}
    own = client.session.call("GET", f"/v1/conferences/{conference}/trials/{trial.id}/changes")
    assert own == compared.model_dump(mode="json")

    adopted = client.adopt(trial).wait()
    assert (client.assignment(conference).id, adopted.stale) == (adopted.id, [])
    assert (seats(client, adopted), adopted.settings) == (seats(client, trial), trial.settings)
    assert {"assignment.csv", "alternates.csv", "panels.csv"} <= adopted.files.keys()
    assert status_of(client.adopt, trial) == 409
    swapped = client.swap(conference, {"paper": "p0", "remove": "r2", "add": "r3"}).wait()
    assert swapped.base == adopted.id
    client.undo(conference, Undo(made=swapped.id, earlier=first.id))
    assert client.assignment(conference).id == first.id


def test_nothing_else_sees_a_trial(client, conference, first):
    export, owed = client.export(conference, "easychair").wait(), client.progress(conference)
    trial = client.trial(conference, reviewers_per_paper=3).wait()
    failed = client.trial(conference, reviewers_per_paper=5).wait()
    assert (trial.pairs, failed.status, list(trial.files)) == (6, "infeasible", ["trial.json"])
    assert client.assignment(conference) == client.reread(first) == first
    assert (client.reread(export).stale, client.progress(conference)) == ([], owed)
    listed = client.session.items(f"/v1/conferences/{conference}/assignments")
    assert [run["id"] for run in listed] == [first.id]
    assert client.export(conference, "easychair").wait().warnings == export.warnings
    assert client.draft_letters(conference, "assignment").wait().letters == 4
    assert status_of(client.export, conference, "easychair", assignment=trial.id) == 404
    assert status_of(client.restore, trial) == 404
    with pytest.raises(ApiError, match="no assignment run"):
        client.refill(conference, base=trial.id).wait()
    with pytest.raises(BadInputError, match="nothing to adopt"):
        client.adopt(failed)
    assert client.assignment(conference).id == first.id


def test_a_trial_does_not_score_as_new_scores_would_outdate_the_current_run(
    client, conference, upload
):
    upload({"papers.csv": "id,title\np0,Moss\n", "reviewers.csv": "id\nr0\nr1\n"})
    first = client.match(conference, reviewers_per_paper=1).wait()
    upload({"archives/r0.jsonl": '{"title": "Moss"}'}, prepare=False)
    before = client.reread(first).stale
    client.trial(conference).wait()
    assert client.reread(first).stale == before
    assert "scores" not in {job.kind for job in client.jobs(conference)}


def test_a_trial_that_would_undo_a_later_swap_or_review_is_refused(client, conference, first):
    trial = client.trial(conference, distinct=["institution"]).wait()
    swapped = client.swap(conference, {"paper": "p1", "remove": "r2", "add": "r1"}).wait()
    assert status_of(client.adopt, trial) == 409
    assert client.assignment(conference).id == swapped.id
    client.restore(first)
    client.save(conference, "reviews", [{"paper": "p0", "reviewer": "r1", "score": 3}])
    with pytest.raises(ApiError, match="review is written: r1 on paper p0"):
        client.adopt(trial)


def test_a_trial_needs_a_current_run_and_settings_that_agree(client, conference, upload):
    upload(FOLDER)
    with pytest.raises(BadInputError, match="no assignment yet"):
        client.trial(conference)
    client.match(conference, max_load=2).wait()
    for wrong in ({"min_load": 3}, {"soft": {"distinct.region": 1}}, {"max_lod": 2}):
        with pytest.raises(BadInputError):
            client.trial(conference, **wrong)
