import numpy as np

from peerage.shared.domain.texts import spellings


def test_every_word_gets_its_own_number_however_long_and_however_full_the_table(monkeypatch):
    monkeypatch.setattr(spellings, "_FEWEST_SLOT_BITS", 2)
    monkeypatch.setattr(spellings, "_MOST_SLOT_BITS", 4)
    rng, found = np.random.default_rng(0), spellings.Spellings()
    words = ["é" * n + end for n in range(10) for end in ("a", "b", "ab", "aa")]
    for _ in range(20):
        texts = [rng.choice(words, rng.integers(6)).tolist() for _ in range(5)]
        numbers, lengths = found.number(["  ".join(text).encode() for text in texts])
        assert lengths.tolist() == list(map(len, texts))
        assert [found.words[n] for n in numbers] == [word for text in texts for word in text]
    assert len(found.words) == len(set(found.words)) > 30
