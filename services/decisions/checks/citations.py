"""Finds reviews that name several of their writer's own publications.

No finding is strong: the works may be the right ones, or the paper may already cite them.
"""

from collections.abc import Iterator

from peerage.services.decisions.checks.written import WrittenReviews
from peerage.shared.domain.findings import Finding

_FEWEST_WORKS = 2
_FEWEST_WORDS_IN_A_TITLE = 4  # A shorter title, such as "Graph neural networks", is also a phrase.
_WORKS_AT_FULL_WEIGHT = 5


def find(subject: WrittenReviews) -> Iterator[Finding]:
    words, texts = subject.title_words, subject.texts
    first_title, count = {}, 0
    for reviewer, titles in subject.titles.items():
        first_title[reviewer], count = count, count + len(titles)
    # As bytes, one sequence of words can be searched for in another.
    all_titles, starts = words.numbers.tobytes(), (words.starts * words.numbers.itemsize).tolist()
    is_distinctive = (words.lengths >= _FEWEST_WORDS_IN_A_TITLE).tolist()

    for at, review in enumerate(subject.reviews):
        if len(titles := subject.titles.get(review.reviewer, ())) < _FEWEST_WORKS:
            continue
        text, named = texts.reviews[at].tobytes(), {}
        for number, title in enumerate(titles, first_title[review.reviewer]):
            wording = all_titles[starts[number] : starts[number + 1]]
            if is_distinctive[number] and wording in text:
                named[wording] = title
        if (
            len(works := _new_works(named, texts.papers[texts.paper_of[at]].tobytes()))
            >= _FEWEST_WORKS
        ):
            yield review.finding(
                f"The review names {len(works)} of its writer's own publications by their titles. "
                "Whether the paper cites them already was not checked.",
                weight=len(works) / _WORKS_AT_FULL_WEIGHT,
                phrases=works,
            )


def _new_works(named: dict[bytes, str], paper: bytes) -> list[str]:
    """Returns the titles that are neither in the paper's own text nor a part of another title."""
    return sorted(
        title
        for wording, title in named.items()
        if wording not in paper and sum(wording in other for other in named) == 1
    )
