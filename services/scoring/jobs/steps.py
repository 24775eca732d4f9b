"""The words of the step of a job that waits for embeddings.

Its first sentence is the state of the work. Any others are advice, which does not change.
"""

from peerage.shared.api.settings import DEFAULT_ENCODER, ScoringSettings
from peerage.shared.errors import counted

_LONG_SECONDS = 600

# The losses and the speed are those of "Expertise" in docs/benchmarks.md.
_ADVICE_BY_DEFAULT = (
    "To finish sooner, cancel this and configure scoring.quick = true, which takes about half the "
    'time, or scoring.model = "tfidf", which embeds nothing. On researchers\' ratings of their own '
    "expertise, these put 15.8% and 17.2% of pairs of papers in the wrong order, and the default "
    "14.9%."
)
_ADVICE_WHEN_QUICK = (
    'To finish sooner, cancel this and configure scoring.model = "tfidf", which embeds nothing. '
    "On researchers' ratings of their own expertise, it puts 17.2% of pairs of papers in the wrong "
    "order, and scoring.quick 15.8%."
)
_ADVICE_FOR_OTHER_ENCODERS = (
    'To finish sooner, cancel this and configure scoring.model = "tfidf", which embeds nothing. '
    "What that costs in quality beside this encoder has not been measured."
)


def embedding(documents: int, seconds_left: float | None, settings: ScoringSettings) -> str:
    """Returns the step, with advice if it has long to go."""
    step = f"Embedding {counted(documents, 'document')}"
    if seconds_left is None:
        return step
    step += f": {_roughly(seconds_left)} left"
    return f"{step}. {_advice(settings)}" if seconds_left >= _LONG_SECONDS else step


def _advice(settings: ScoringSettings) -> str:
    if (settings.encoder, settings.pooling) != (DEFAULT_ENCODER, "mean"):
        return _ADVICE_FOR_OTHER_ENCODERS
    return _ADVICE_WHEN_QUICK if settings.quick else _ADVICE_BY_DEFAULT


def _roughly(seconds: float) -> str:
    """Returns a time in words. It is coarse, as a log gets a line for each new step."""
    if seconds < 60:
        return "less than a minute"
    unit = 1 if seconds < 900 else 5 if seconds < 3600 else 10
    hours, minutes = divmod(unit * round(seconds / 60 / unit), 60)
    parts = [
        counted(count, noun) for count, noun in ((hours, "hour"), (minutes, "minute")) if count
    ]
    return f"about {' '.join(parts)}"
