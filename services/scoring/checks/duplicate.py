"""Finds two submissions of one work, by their files, main texts, abstracts and titles."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from peerage.services.scoring.checks.filler import Filler, is_mark
from peerage.services.scoring.checks.submissions import Submissions
from peerage.shared.domain.findings import Finding
from peerage.shared.domain.names import fold
from peerage.shared.domain.texts import runs, tfidf
from peerage.shared.domain.texts.sequences import Sequences
from peerage.shared.domain.texts.words import words_in

_FEWEST_SHARED_WORDS, _FEWEST_FOR_STRONG = 20, 30
_FEWEST_STEMS = 15
_FEWEST_WORDS_IN_A_TITLE = 4

# Shares of a text that are in runs of words which the other text has too.
_BODY_SHARE, _STRONG_BODY_SHARE = 0.35, 0.6
_ABSTRACT_SHARE, _STRONG_ABSTRACT_SHARE = 0.35, 0.65
# Cosines of abstracts: with such a share, for a strong finding, and enough by itself.
_COSINE, _STRONG_COSINE, _COSINE_ALONE = 0.55, 0.65, 0.7


class Link(NamedTuple):
    """A sign that two papers, given by their places in `Submissions.everywhere`, are one work."""

    first: int
    second: int
    is_strong: bool
    weight: float
    evidence: str  # names the other paper as {other}
    is_of_bodies: bool = False


def find(subject: Submissions) -> Iterator[Finding]:
    """Yields a paper's earliest duplicate in this conference, and in each other conference."""
    papers, own_count = subject.everywhere, len(subject.papers)
    links = chain(_files(subject), _abstracts(subject), _bodies(subject), _titles(subject))
    seen = set()
    for link in sorted(links, key=lambda link: (not link.is_strong, link.first, -link.weight)):
        if link.first >= own_count:
            continue
        paper, other = papers[link.second], papers[link.first]
        if paper.conference:
            paper, other = other, paper
        if (paper.id, other.conference) in seen:
            continue
        seen.add((paper.id, other.conference))
        text, other_text = (
            (each.body or "") if link.is_of_bodies else each.heading for each in (paper, other)
        )
        which = "a submission to another conference" if other.conference else "another submission"
        yield Finding(
            paper=paper.id,
            is_strong=link.is_strong,
            weight=link.weight,
            evidence=link.evidence.format(other=which),
            grounds="\n".join(f"{each.heading}\n{each.body or ''}" for each in (paper, other)),
            text=text,
            other_text=other_text,
            other_paper=other.id,
            other_conference=other.conference,
        )


def _files(subject: Submissions) -> Iterator[Link]:
    """Links identical files. One that could not be read may be empty, so that link is weak."""
    papers, fillers = subject.everywhere, subject.body_filler
    files = [
        paper.pdf if found in (None, Filler.MISSING) else None
        for paper, found in zip(papers, fillers, strict=True)
    ]
    for first, second in _equal(files):
        is_read = papers[second].body is not None
        yield Link(first, second, is_read, 1.0, "The PDF is the same file as that of {other}.")


def _abstracts(subject: Submissions) -> Iterator[Link]:
    """Links abstracts that share runs of words, or use nearly the same words in another order."""
    pairs = set(_proposals(subject.abstracts))
    for paper, (other, cosine) in enumerate(zip(*subject.nearest, strict=True)):
        if cosine >= _COSINE:
            pairs.add((min(paper, int(other)), max(paper, int(other))))
    firsts, seconds = np.array(sorted(pairs), int).reshape(-1, 2).T
    cosines = tfidf.cosines(subject.vectors, firsts, subject.vectors, seconds)
    stems = np.diff(subject.vectors.indptr)
    for first, second, cosine in zip(
        *(a.tolist() for a in (firsts, seconds, cosines)), strict=True
    ):
        if cosine < _COSINE:
            continue
        words, share = _shared(subject.abstracts, first, second)
        if share >= _ABSTRACT_SHARE and words >= _FEWEST_SHARED_WORDS:
            is_strong = share >= _STRONG_ABSTRACT_SHARE and cosine >= _STRONG_COSINE
            evidence = _sharing("The abstract", words, share)
            yield Link(first, second, is_strong and words >= _FEWEST_FOR_STRONG, share, evidence)
        elif cosine >= _COSINE_ALONE and min(stems[first], stems[second]) >= _FEWEST_STEMS:
            evidence = f"The abstract's vocabulary is {cosine:.0%} like that of {{other}}."
            yield Link(first, second, False, cosine / 2, evidence)


def _bodies(subject: Submissions) -> Iterator[Link]:
    bodies = subject.bodies()
    for first, second in _proposals(bodies):
        words, share = _shared(bodies, first, second)
        if share >= _BODY_SHARE and words >= _FEWEST_FOR_STRONG:
            evidence = _sharing("The start of the main text", words, share)
            yield Link(first, second, share >= _STRONG_BODY_SHARE, share, evidence, True)


def _titles(subject: Submissions) -> Iterator[Link]:
    """Links equal titles, unless they are too short to be distinctive, or are a template's."""
    titles = []
    for paper, found in zip(subject.everywhere, subject.abstract_filler, strict=True):
        words = words_in(paper.title)
        is_real = found in (None, Filler.MISSING) and not is_mark(paper.title)
        is_distinctive = is_real and len(words) >= _FEWEST_WORDS_IN_A_TITLE
        titles.append(fold(paper.title) if is_distinctive else None)
    for first, second in _equal(titles):
        yield Link(first, second, False, 0.2, "The title is the same as that of {other}.")


def _sharing(part: str, words: int, share: float) -> str:
    return f"{part} shares {share:.0%} of its wording ({words:,} words) with that of {{other}}."


def _equal(values: Sequence[Hashable | None]) -> Iterator[tuple[int, int]]:
    """Yields the place of each value that repeats, after the place where it first occurs."""
    firsts: dict[Hashable, int] = {}
    for at, value in enumerate(values):
        if value is not None and firsts.setdefault(value, at) != at:
            yield firsts[value], at


def _proposals(texts: Sequences) -> list[tuple[int, int]]:
    return runs.proposals(texts, runs.repeats(texts), np.arange(len(texts)))


def _shared(texts: Sequences, first: int, second: int) -> tuple[int, float]:
    """Returns how many words two texts share in runs, and their share of the texts' mean length."""
    one, other = runs.runs_in(texts, first), runs.runs_in(texts, second)
    words = min(int(one.words_in(other).sum()), int(other.words_in(one).sum()))
    return words, 2 * words / max(len(one.hashes) + len(other.hashes), 1)
