import pytest

from peerage.services.gateway.reporting import glossary
from peerage.shared.api import extensions


@pytest.mark.parametrize(
    ("message", "plain"),
    [
        ("turn on `decisions.confidence_is_scale`.", "turn on “Confidence is a level”."),
        ("raise `max_load` to 4.", "raise “Most papers” to 4."),
        ("breaks `group_max.first-timer`.", "breaks “Most of the group first-timer”."),
        (
            "set `matching.seed`, or `distinct.region`",
            "set “Seed of the draw”, or “Different regions”",
        ),
    ],
)
def test_a_setting_is_called_by_its_label(message, plain):
    assert glossary.with_labels(message) == plain


@pytest.mark.parametrize(
    "message",
    [
        "the gap in the model",
        "got 'max_load'",
        "max_load.csv",
        "max_load@one.example",
        "decisions.csv",
        "the `encoding` option",
    ],
)
def test_ordinary_words_and_users_text_stay(message):
    assert glossary.with_labels(message) == message


def test_every_model_and_every_exported_file_has_its_words():
    assert {*extensions.INITIAL_MODELS, *extensions.LEARNED_MODELS} <= glossary.MODELS.keys()
    for platform in extensions.PLATFORMS.values():
        for name in f"{platform.assignment_files} {platform.decision_files}".split():
            assert glossary.file(name).endswith("to upload")
