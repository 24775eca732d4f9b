"""The registry of models keeps what the release offered."""

from peerage.services.scoring.models import selection
from peerage.services.scoring.models.initial import INITIAL
from peerage.services.scoring.models.learned import LEARNED
from tests.services.scoring.models.studies import random_study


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
