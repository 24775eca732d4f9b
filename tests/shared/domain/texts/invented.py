"""Seeded abstracts and reviews in invented words. Each numbered paper has terms of its own."""

import zlib

import numpy as np

from peerage.services.decisions.checks.written import PaperText, Review

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
_STOP_WORDS = "the of and to in that for with".split()


def _word(number):
    return "".join(_SYLLABLES[digit] for digit in np.unravel_index(number, (52, 52, 52))) + "k"


GENERAL = [_word(number) for number in range(400)]


def terms(paper):
    return [_word(1000 + 20 * paper + number) for number in range(20)]


def text(paper, length, seed=0, general=GENERAL):
    """Sentences of 12 words, a fourth of them the paper's terms. With no paper, it is generic."""
    rng = np.random.default_rng([seed, length, 0 if paper is None else paper + 1])
    pools = [_STOP_WORDS, general, general, general if paper is None else terms(paper)]
    words = [str(rng.choice(pools[pool])) for pool in rng.integers(4, size=length)]
    return " ".join(" ".join(words[at : at + 12]) + "." for at in range(0, length, 12))


def title(paper):
    return " ".join(terms(paper)[:5]).title()


def abstract(paper):
    return text(paper, 132)


def papers(count):
    return [PaperText(str(paper), title(paper), abstract(paper)) for paper in range(count)]


def reviews(count, each=3, length=180):
    """Reviews of `count` papers. Paper 4's are by r4a, r4b and r4c."""
    return [
        Review(str(paper), f"r{paper}{'abcd'[seat]}", text(paper, length, seat + 1))
        for paper in range(count)
        for seat in range(each)
    ]


def edited(original, every=0):
    """Reverses the order of the sentences, and changes one word in `every`."""
    words = ". ".join(reversed(original.rstrip(".").split(". "))).split()
    return " ".join("other" if every and at % every == 3 else word for at, word in enumerate(words))


def in_chinese(original):
    """Writes each word as two characters, with no spaces."""
    codes = (zlib.crc32(word.strip(".").lower().encode()) for word in original.split())
    return "".join(chr(0x4E00 + code % 5000) + chr(0x4E00 + code // 5000 % 5000) for code in codes)


def rewritten(all_reviews, **texts):
    """Replaces the texts of these reviewers' reviews."""
    return [review._replace(text=texts.get(review.reviewer, review.text)) for review in all_reviews]
