"""Of configuring a model and scoring with one, the later decides which scores are matched on."""

import pytest

from tests.services.scoring.jobs.test_scores import FILES


@pytest.fixture
def match(client, http, conference, upload):
    """Returns the run, the model of its text scores, and how often the conference was scored."""
    upload(FILES | {"conference.toml": "[matching]\nreviewers_per_paper = 1\n"})

    def match(**settings):
        run = client.match(conference, **settings).wait()
        for pair in client.pairs(run):
            [[score]] = client.scores_of(conference, [pair.paper], [pair.reviewer]).scores
            assert score is None or pair.parts["text"] == pytest.approx(score, abs=1e-6)
        model = http.get(f"/v1/conferences/{conference}/scores/current").json()["model"]
        return run, model, [job.kind for job in client.jobs(conference)].count("scores")

    return match


def of_models(run):
    return [warning for warning in run.warnings if "scoring.model" in warning]


def test_the_configured_model_is_used_and_scores_only_once(client, conference, match):
    for scorings, model in enumerate(["lm", "tfidf"], 1):
        client.configure(conference, {"scoring": {"model": model}})
        for _ in range(2):
            run, *used = match()
            assert (used, of_models(run)) == ([model, scorings], [])


def test_configuring_wins_over_an_earlier_scoring(client, conference, match):
    client.score(conference, model="tfidf").wait()
    run, *used = match()
    assert (used, of_models(run)) == (["tfidf", 1], [])
    client.configure(conference, {"scoring": {"model": "lm"}})
    run, *used = match()
    assert (used, of_models(run)) == (["lm", 2], [])


def test_configuring_the_same_model_again_is_a_choice_too(client, conference, match):
    client.configure(conference, {"scoring": {"model": "lm"}})
    client.score(conference, model="tfidf").wait()
    client.configure(conference, {"matching": {"seed": 3}})
    assert match()[1] == "tfidf"
    client.configure(conference, {"scoring": {"model": "lm"}})
    assert match()[1] == "lm"


def test_a_later_scoring_wins_and_each_run_says_so(client, conference, match):
    client.configure(conference, {"scoring": {"model": "lm"}})
    client.score(conference, model="tfidf").wait()
    run, *used = match()
    assert used == ["tfidf", 1]
    [warning] = of_models(run)
    assert warning.startswith(
        "The scores come from the model tfidf, although `scoring.model` is lm"
    )
    pairs = [{"paper": "vision", "reviewer": "eye"}]
    for pending in client.refill(conference), client.elicit(conference):
        assert of_models(pending.wait()) == [warning]
    assert of_models(client.audit(conference, pairs=pairs).wait()) == [warning]

    client.save(conference, "papers", [{"id": "late", "title": "A late paper on images"}])
    assert match()[1:] == ("tfidf", 2)
    client.score(conference).wait()
    run, *used = match()
    assert (used, of_models(run)) == (["lm", 3], [])


def test_the_model_that_auto_chose_is_no_other_model(client, conference, match, tmp_path):
    client.configure(conference, {"scoring": {"model": "auto", "encoder": str(tmp_path)}})
    run, *used = match()
    assert (used, of_models(run)) == (["lm", 1], [])


def test_a_refill_has_todays_scores_for_late_papers_and_for_rewritten_ones(
    client, conference, match
):
    def text_scores(run):
        return {(p.paper, p.reviewer): p.parts["text"] for p in client.pairs(run)}

    def refilled_after(paper):
        client.save(conference, "papers", [paper])
        seats = text_scores(client.refill(conference).wait())
        [reviewer] = [reviewer for own, reviewer in seats if own == paper["id"]]
        [[today]] = client.scores_of(conference, [paper["id"]], [reviewer]).scores
        assert seats[paper["id"], reviewer] == pytest.approx(today, abs=1e-6)
        return seats

    client.configure(conference, {"scoring": {"model": "lm"}})
    first = text_scores(match()[0])
    late = refilled_after({"id": "late", "title": "Grammars for sentences"})
    assert first.items() < late.items()
    rewritten = refilled_after({"id": "vision", "title": "Glazes of kilns"})
    assert {pair[0] for pair in late if late[pair] != rewritten[pair]} >= {"vision"}
