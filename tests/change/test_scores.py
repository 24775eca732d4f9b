"""Scores after late papers, new reviewers and people's own ratings."""

import numpy as np
import pytest

from peerage.client import ScoresRun
from peerage.shared import synthetic
from peerage.shared.storage import schema
from tests.change.conftest import changes, pair, stale


@pytest.fixture(scope="module")
def folder(request, tmp_path_factory):
    papers, reviewers = getattr(request, "param", (40, 60))
    sample = synthetic.generate(papers, reviewers, area_chairs=0, publications=4)
    folder = sample.write(tmp_path_factory.mktemp("sample"))
    (folder / "reviews.csv").unlink()  # They would keep their seats.
    return folder


@pytest.fixture
def scored(client, conference, folder):
    client.import_folder(conference, folder, prepare=False).wait()
    client.configure(conference, {"scoring": {"model": "lm"}})
    return client.score(conference).wait()


def matrix(client, run, tmp_path):
    with np.load(client.download(run, "scores.npz", tmp_path)) as file:
        rows = zip(file["papers"].tolist(), file["scores"].tolist(), strict=True)
        reviewers = file["reviewers"].tolist()
    return {(p, r): score for p, row in rows for r, score in zip(reviewers, row, strict=True)}


def test_a_new_or_rewritten_paper_makes_them_stale(client, conference, scored):
    client.save(conference, "papers", [{"id": "1", "track": "main"}])
    assert not stale(client, scored)
    client.save(conference, "papers", [{"id": "2", "title": "Kilns"}, {"id": "x", "title": "Moss"}])
    assert "paper 2 was rewritten, paper x is new" in stale(client, scored)["papers"]


def test_a_refill_scores_only_what_is_new_and_moves_nobody(client, conference, folder, tmp_path):
    # Not the run's model, which the refill must keep; and not one whose preparation embeds texts.
    client.configure(conference, {"scoring": {"model": "tfidf"}})
    client.import_folder(conference, folder, prepare=False).wait()
    client.delete(conference, "papers", "7")
    client.delete(conference, "reviewers", "r7")
    before = matrix(client, client.score(conference, model="lm").wait(), tmp_path)
    client.match(conference, max_load=4).wait()
    client.save(conference, "papers", [{"id": "7"}])  # An import alone leaves them deleted.
    client.save(conference, "reviewers", [{"id": "r7"}])
    client.import_folder(conference, folder, prepare=False).wait()

    refilled = client.refill(conference).wait()
    assert [change.rpartition(" ")[0] for change in changes(refilled)] == ["added 7"] * 3
    extended = matrix(client, client.current(conference, ScoresRun), tmp_path)
    assert {key: extended[key] for key in before} == pytest.approx(before, abs=0, nan_ok=True)
    afresh = matrix(client, client.score(conference, model="lm").wait(), tmp_path)
    assert extended == pytest.approx(afresh, abs=0.03, nan_ok=True)


@pytest.mark.parametrize("folder", [(8, 12)], indirect=True, ids=["small"])  # "auto" embeds it.
@pytest.mark.parametrize("model", ["auto", "lm", "tfidf"])
def test_somebody_who_says_not_my_field_does_not_get_the_paper(client, conference, scored, model):
    client.configure(conference, {"scoring": {"model": model}})
    rules = {"weights": {"text": 1, "bids": 0, "subjects": 0}}
    best = max(client.pairs(client.match(conference, **rules).wait()), key=lambda each: each.score)
    client.save(conference, "expertise", [pair(best.paper, best.reviewer, expertise=1)])
    run = client.match(conference, **rules).wait()
    assert best.reviewer not in {each.reviewer for each in client.pairs(run, paper=best.paper)}


def test_each_source_of_ratings_has_its_own_scale(stack, client, conference, scored, tmp_path):
    ratings = {"r1": 5, "r2": 1, "r3": 100, "r4": 50, "r5": 0}
    client.save(
        conference, "expertise", [pair("1", r, expertise=own) for r, own in ratings.items()]
    )
    with stack.database.write() as tx:
        ours = schema.expertise.update().filter_by(conference_id=conference)
        tx.execute(
            ours.where(schema.expertise.c.reviewer.in_(["r1", "r2"])).values(in_console=True)
        )
    scores = matrix(client, client.score(conference, expertise_scale=[0, 100]).wait(), tmp_path)
    assert [scores["1", r] for r in ratings] == pytest.approx([1, 0, 1, 0.5, 0], abs=1e-3)


def test_a_rating_beside_uploaded_scores_makes_the_assignment_stale(client, conference, first):
    client.save(conference, "expertise", [pair("p0", "r0", expertise=1)])
    assert [reason.kind for reason in client.reread(first).stale] == ["scores"]
