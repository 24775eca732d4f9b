"""Meaningless text with topics and a natural spread of word frequencies, for benchmarks."""

import numpy as np

from peerage.shared.numerics.arrays import Floats, Ints

_FIELDS = {
    "Vision": "image pixel camera segmentation texture depth video object scene lighting",
    "Language": "sentence translation grammar dialogue corpus syntax token parsing speech lexicon",
    "Control": "reward policy agent planning robot trajectory exploration feedback torque horizon",
    "Theory": "bound theorem proof regret complexity lemma convergence risk margin dimension",
    "Graphs": "node edge graph community spectral path clique vertex matching walk",
    "Biology": "protein gene cell molecule neuron sequence tissue genome enzyme cortex",
    "Inference": "posterior prior sampling likelihood latent variational causal entropy chain bias",
    "Systems": "compiler cache latency cluster memory throughput hardware scheduler storage chip",
}
_GENERAL = (
    "the of and we a to in that for with on this method results model data show approach propose "
    "study new experiments performance problem using analysis large simple efficient general"
).split()
_SYLLABLES = [c + v for c in "bdfgklmnprtvz" for v in "aeiou"]
_WORDS_PER_TOPIC = 400
_GENERAL_WORDS = 3000
_TOPICAL_SHARE = 0.4


class Language:
    """A vocabulary of general words, and of words for each topic."""

    def __init__(self, topics: int, rng: np.random.Generator) -> None:
        fields = list(_FIELDS)
        self.subjects = [
            f"{fields[topic % len(fields)]} -> Area {topic // len(fields) + 1}"
            for topic in range(topics)
        ]
        words = [*_GENERAL, *_invented(_GENERAL_WORDS - len(_GENERAL), rng)]
        for topic in range(topics):
            # Areas of one field share its real words, and differ in the invented ones.
            shared = _FIELDS[fields[topic % len(fields)]].split()
            words += [*rng.permutation(shared), *_invented(_WORDS_PER_TOPIC - len(shared), rng)]
        self._words = np.array([str(word) for word in words], object)

    def text(self, mixture: Floats, length: int, rng: np.random.Generator) -> str:
        """Draws a text of `length` words, on a mixture of topics."""
        topics = np.searchsorted(mixture.cumsum()[:-1], rng.random(length))
        topical = _GENERAL_WORDS + topics * _WORDS_PER_TOPIC + _zipf(_WORDS_PER_TOPIC, length, rng)
        general = _zipf(_GENERAL_WORDS, length, rng)
        chosen = np.where(rng.random(length) < _TOPICAL_SHARE, topical, general)
        return " ".join(self._words[chosen]).capitalize() + "."

    def title(self, mixture: Floats, rng: np.random.Generator) -> str:
        """Draws a title from the commonest words of the mixture's main topic."""
        start = _GENERAL_WORDS + int(mixture.argmax()) * _WORDS_PER_TOPIC
        first, second, third, fourth = self._words[start + rng.choice(12, 4, replace=False)]
        return f"Synthetic: {first.title()} {second} for {third} {fourth}"


def _zipf(size: int, count: int, rng: np.random.Generator) -> Ints:
    """Draws ranks below `size`, the k-th about 1/k as often as the first."""
    return np.asarray(((size + 1) ** rng.random(count)).astype(int) - 1)


def _invented(count: int, rng: np.random.Generator) -> list[str]:
    return ["".join(word) + "n" for word in rng.choice(_SYLLABLES, (count, 3))]
