import json

import numpy as np
import pytest
import sqlalchemy as sa

from peerage.client import ApiError, BadInputError, JobFailedError
from peerage.shared.identity import keys
from peerage.shared.storage import schema
from tests.support.processes import until


def archive(*titles):
    return "".join(json.dumps({"title": title}) + "\n" for title in titles)


VISION = ["Segmenting images with convolutions", "Detecting objects in photographs", "Image depth"]
FILES = {
    "papers.csv": """
        id,title,authors
        vision,Convolutions that detect objects in images,
        syntax,Parsing sentences with grammars,own@synthetic.example
        pottery,Glazes of medieval pottery kilns,
        blank,,
    """,
    "reviewers.csv": "id,email\neye,\near,\npadded,\nown,own@synthetic.example\nnew,\n",
    "archives/eye.jsonl": archive(*VISION),
    "archives/ear.jsonl": archive("Grammars for sentences"),
    "archives/padded.jsonl": archive("Grammars for sentences", "", "", "", " ", "?"),
    "archives/own.jsonl": archive("Parsing sentences with grammars"),
}


@pytest.fixture
def scored(client, conference, upload):
    upload(FILES)
    return client.score(conference).wait()


@pytest.fixture
def embedded_documents(stack, client):
    def count():
        packs = schema.feature_packs.c
        with stack.database.read() as tx:
            key = keys.find(tx, client.session.http.headers["Authorization"].split()[1])
            query = sa.select(packs["keys"]).filter_by(organisation_id=key.organisation)
            return sum(map(len, tx.scalars(query.where(packs.extractor.startswith("embedding")))))

    return count


def test_what_is_unknown_is_reported_and_not_scored_low(client, scored, tmp_path):
    assert scored.model == "hybrid"
    assert scored.coverage.model_dump() == {
        "papers_without_text": ["blank"],
        "papers_nobody_knows": ["pottery"],
        "reviewers_without_archive": ["new"],
        "reviewers_with_thin_archive": ["ear", "own", "padded"],
    }
    with np.load(client.download(scored, "scores.npz", tmp_path)) as file:
        of = dict(zip(file["reviewers"], file["scores"].T, strict=True))
    assert np.isnan([*of["new"], of["eye"][0]]).all()
    assert of["padded"][1:] == pytest.approx(of["ear"][1:])


@pytest.mark.everywhere
def test_ranked_lists_are_paged_and_never_show_a_conflict(client, http, conference, scored):
    url, found, cursor = f"/v1/conferences/{conference}/papers/syntax/reviewers", [], ""
    while cursor is not None:
        page = http.get(url, params={"limit": 1, "cursor": cursor}).json()
        found, cursor = found + page["items"], page["next_cursor"]
    assert [pair["reviewer"] for pair in found] == ["ear", "padded", "eye", "new"]
    assert found[-1]["score"] is None
    assert next(client.papers_for(conference, "eye")).paper == "vision"
    assert "syntax" not in [pair.paper for pair in client.papers_for(conference, "own")]
    with pytest.raises(ApiError, match="No paper 'other'"):
        next(client.reviewers_for(conference, "other"))


def test_the_latest_scores_are_the_current_ones(http, conference, scored):
    assert http.get(f"/v1/conferences/{conference}/scores/current").json()["id"] == scored.id


@pytest.mark.everywhere
def test_a_score_request_and_why(client, conference, scored):
    table = client.scores_of(conference, ["syntax", "vision"], ["own", "new", "eye"])
    best = pytest.approx(0.99)
    assert (table.scores[0][:2], table.conflicts) == ([best, None], [("syntax", "own")])
    why = client.explain(conference, "vision", "eye")
    assert why.score == table.scores[1][2]
    assert why.publications[-1].title == "Image depth"
    assert {word.word for word in why.words} == {"convolutions", "detect", "objects", "images"}
    with pytest.raises(BadInputError, match="reviewer 'nobody'"):
        client.scores_of(conference, ["syntax"], ["nobody"])


def test_why_says_when_its_score_is_older_than_its_evidence(client, conference, scored):
    def outdated():
        pairs = ("vision", "eye"), ("syntax", "eye"), ("syntax", "own")
        return [client.explain(conference, *pair).is_outdated for pair in pairs]

    assert outdated() == [False, False, False]
    client.save(conference, "papers", [{"id": "vision", "title": "Mosses", "abstract": "Peat"}])
    assert outdated() == [True, False, False]
    client.save(conference, "archives", [{"reviewer": "eye", "title": "Peat bogs"}])
    assert outdated() == [True, True, False]


def test_each_document_is_embedded_once_and_on_arrival(
    client, conference, upload, embedded_documents
):
    upload(FILES)
    until(lambda: all(job.finished for job in client.jobs(conference)))
    distinct = embedded_documents()
    assert distinct == 9
    second = client.create_conference("Synthetic second").id
    upload(FILES, into=second)
    client.save(second, "papers", [{"id": "late", "title": "A late paper on images"}])
    assert client.score(second).wait().papers == 5
    until(lambda: all(job.finished for job in client.jobs(second)))
    assert embedded_documents() == distinct + 1


def test_without_its_encoder_auto_falls_back_and_a_named_model_fails(
    client, conference, upload, tmp_path
):
    upload(FILES)
    run = client.score(conference, encoder=str(tmp_path)).wait()
    assert run.model == "lm"
    assert "cannot be loaded" in run.warnings[0]
    with pytest.raises(JobFailedError, match="cannot be loaded"):
        client.score(conference, model="hybrid", encoder=str(tmp_path)).wait()


@pytest.mark.everywhere
def test_ratings_and_bids_feed_the_next_scores(client, conference, scored):
    with pytest.raises(BadInputError, match="self-assessments"):
        client.score(conference, model="supervised").wait()
    bids = [("pottery", "eager"), ("vision", "not willing"), ("syntax", "no bid")]
    client.save(conference, "bids", [{"paper": p, "reviewer": "new", "bid": b} for p, b in bids])
    run = client.score(conference, model="supervised", learn_from_bids=True).wait()
    assert run.self_assessments == 2
    assert next(client.papers_for(conference, "new")).paper == "pottery"

    client.save(conference, "expertise", [{"paper": "syntax", "reviewer": "new", "expertise": 5}])
    client.match(conference, reviewers_per_paper=1).wait()  # It finds the scores out of date.
    assert client.explain(conference, "syntax", "new").score is not None
    assert [job.kind for job in client.jobs(conference)].count("scores") == 4


def test_without_ratings_models_are_compared_with_each_other(client, http, conference, scored):
    run = client.evaluate(conference, models=["lm", "tfidf"]).wait()
    assert [(m.model, m.loss, len(m.top_scores)) for m in run.models] == [
        ("lm", None, 3),
        ("tfidf", None, 3),
    ]
    assert run.models[0].ndcg_at_5 == pytest.approx(1)
    assert "<polyline" in http.get(f"/v1/conferences/{conference}/report.html").text


@pytest.mark.everywhere
def test_a_model_that_lacks_ratings_is_named_by_its_setting(client, conference, upload):
    upload(FILES)
    client.configure(conference, {"scoring": {"model": "pmf"}, "evaluation": {"models": ["pmf"]}})
    for start, field in [
        (client.score, "scoring.model"),
        (client.match, "scoring.model"),
        (client.evaluate, "evaluation.models"),
    ]:
        with pytest.raises(BadInputError, match="self-assessments") as refusal:
            start(conference).wait()
        assert [fault.field for fault in refusal.value.faults] == [field]


@pytest.mark.parametrize(
    "settings",
    [
        {"model": "lm", "smoothing": 5e-324},
        {"model": "hybrid", "smoothing": 5e-324},
        {"model": "lm", "smoothing": 1e15},
        {"model": "lm", "smoothing": 1e6, "lm_form": "raw"},
    ],
    ids=str,
)
def test_settings_at_their_limits_still_find_the_expert(client, conference, upload, settings):
    upload(FILES)
    client.score(conference, **settings).wait()
    best, second, *_ = client.reviewers_for(conference, "vision")
    assert best.reviewer == "eye"
    assert best.score > second.score
    shares = [word.share for word in client.explain(conference, "vision", "eye").words]
    assert sum(shares) == pytest.approx(1)


@pytest.mark.everywhere
def test_the_most_topics_and_the_largest_seed_give_scores(client, conference, upload):
    upload(FILES)
    client.score(conference, model="lda", topics=1000, seed=2**63 - 1).wait()
    table = client.scores_of(conference, ["vision", "syntax", "pottery"], ["eye", "ear", "own"])
    assert all(0 <= score <= 1 for row in table.scores for score in row)


@pytest.mark.parametrize(
    "settings",
    [
        {"smoothing": 1.7e308},
        {"smoothing": 1e9, "lm_form": "kl"},
        {"topics": 10**12},
        {"seed": 2**64},
        {"expertise_scale": [0, 5e-324]},
        {"expertise_scale": [1e15 - 1, 1e15]},
        {"expertise_scale": [-1e15, 1e15]},
    ],
    ids=str,
)
def test_a_number_that_cannot_give_scores_is_named(client, conference, upload, settings):
    upload(FILES | {"expertise.csv": "paper,reviewer,expertise\nvision,eye,5\nsyntax,eye,1\n"})
    with pytest.raises(BadInputError) as refusal:
        client.score(conference, **settings).wait()
    [fault] = refusal.value.faults
    assert next(iter(settings)) in f"{fault.field} {fault.message}"


def test_a_run_that_turned_quick_off_holds_for_the_next_match(client, http, conference, upload):
    url = f"/v1/conferences/{conference}/scores/current"
    client.configure(conference, {"scoring": {"quick": True}})
    upload(FILES, prepare=False)
    client.score(conference, quick=False).wait()
    client.save(conference, "papers", [{"id": "late", "title": "A late paper on images"}])
    client.match(conference, reviewers_per_paper=1).wait()
    assert http.get(url).json()["papers"] == 5
    assert http.get(url).json()["settings"]["quick"] is False
    client.score(conference).wait()
    assert http.get(url).json()["settings"]["quick"] is True
