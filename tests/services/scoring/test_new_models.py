"""A new scoring model is one module and one name."""

import pytest

from peerage.services.scoring.models import selection
from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.learned import LEARNED
from tests.services.scoring.extended import extended_stack
from tests.services.scoring.jobs.test_scores import FILES
from tests.services.scoring.models.studies import random_study

MODULES = {
    "services/scoring/models/initial/shared_words.py": """
        def score(study):
            papers, archives = study.counts[study.papers], study.archives @ study.counts
            return study.with_gaps((papers @ archives.T).toarray())
    """,
    "services/scoring/models/initial/centroid.py": """
        NEEDS_ENCODER = True

        def score(study):
            return study.with_gaps(study.vectors[study.papers] @ (study.archives @ study.vectors).T)
    """,
    "services/scoring/models/learned/own_level.py": """
        from peerage.services.scoring.models.learned.learner import Method
        from peerage.services.scoring.models.learned.ridge import VARIANCES, Ridge, reviewer_bias

        def learner(study, ratings):
            terms = [("bias", reviewer_bias(study, ratings))]
            return Ridge(study.shape, terms, {"bias": VARIANCES})

        METHOD = Method(learner, initial="centroid", corrects=True)
    """,
}
ENTRIES = {"INITIAL_MODELS": '"shared-words", "centroid"', "LEARNED_MODELS": '"own-level"'}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with extended_stack(tmp_path_factory.mktemp("extended"), MODULES, ENTRIES) as stack:
        yield stack


@pytest.mark.parametrize(("model", "embeds"), [("shared-words", False), ("centroid", True)])
def test_an_initial_model_is_a_module_and_a_name(client, conference, upload, model, embeds):
    upload(FILES)
    run = client.score(conference, model=model).wait()
    assert (run.model, run.embeddings is not None) == (model, embeds)
    assert next(client.papers_for(conference, "eye")).paper == "vision"
    [compared] = client.evaluate(conference, models=[model], reference=model).wait().models
    assert compared.ndcg_at_5 == pytest.approx(1)


def test_a_learned_model_is_a_module_and_a_name(client, conference, upload):
    ratings = "paper,reviewer,expertise\nvision,eye,5\nsyntax,eye,1\nsyntax,ear,4\n"
    upload(FILES | {"expertise.csv": ratings})
    run = client.score(conference, model="own-level").wait()
    assert (run.model, run.self_assessments, list(run.regularisation)) == ("own-level", 3, ["bias"])
    assert run.embeddings  # for the model that it starts from


def test_a_function_put_into_the_released_dict_is_used(monkeypatch):
    study = random_study(0)
    scores = INITIAL["tfidf"](study)
    monkeypatch.setitem(INITIAL, "mine", lambda _: scores)
    assert selection.score("mine", study, None).scores is scores
    assert not selection.needs_encoder("mine")


def test_the_released_models_keep_their_order_and_their_need_of_an_encoder():
    released = "hybrid embedding tfidf lm lda supervised shared-regression regression pmf".split()
    assert [model for model in [*INITIAL, *LEARNED] if model in released] == released
    embedding = [model for model in released if selection.needs_encoder(model)]
    assert embedding == ["hybrid", "embedding", "supervised"]
