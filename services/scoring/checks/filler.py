"""Recognises text that only holds a place: "TBD", lorem ipsum, or a template's instructions."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum

from peerage.shared.domain.texts.words import words_in

_START = 600  # characters. Filler shows at the start of a text.
_FEWEST_WORDS_OF_AN_ABSTRACT, _FEWEST_WORDS_OF_A_BODY = 10, 30  # distinct words
_MOST_COPIES = 9  # More papers than this with one text have it from a template.
_FEWEST_LATIN_WORDS = 5

_MARKS = frozenset(
    """
    tbd tba tbc todo test testing placeholder dummy none na nil null xx xxx xxxx asdf abc foo bla
    blah untitled abstract title coming soon later here follow added determined announced written
    pending 待 定 测 试
    """.split()
)
_AROUND_MARKS = frozenset(
    """
    to be do is this the an my our your will goes just only paper submission please ignore insert
    enter text no not yet
    """.split()
)
_LATIN = frozenset(
    "lorem ipsum dolor sit amet consectetur consectetuer adipiscing elit eiusmod tempor".split()
)
# From the templates of IEEE, Springer, ACM, NeurIPS and ICLR, ICML, ACL, CVPR and AAAI.
_INSTRUCTIONS = re.compile(
    "this document is model and instructions for|this electronic document is live template"
    "|the abstract should (briefly )?summari[sz]e the contents of the paper"
    "|clear and well documented la ?tex document is presented"
    "|the abstract paragraph should be indented|this document provides basic paper template"
    "|this document is supplement to the general instructions"
    "|the abstract is to be in fully justified|aaai creates proceedings working notes"
    "|^(your |the )?abstract (text )?goes here|^(insert|enter|put|type|write) (your|the) abstract"
)


class Filler(Enum):
    """Each value completes a sentence that starts with "The abstract" or "The PDF's main text"."""

    MARK = "only marks its place"
    LATIN = "is lorem ipsum"
    INSTRUCTIONS = "is the instructions of a template"
    TITLE = "only repeats the title"
    COMMON = f"is word for word that of at least {_MOST_COPIES} other submissions"
    SHORT = "has almost no words"
    MISSING = "is missing"

    @property
    def is_certain(self) -> bool:
        return self in (Filler.MARK, Filler.LATIN, Filler.INSTRUCTIONS)


def in_abstracts(papers: Sequence[tuple[str, str]]) -> list[Filler | None]:
    """Returns the filler in each abstract, given with its title."""
    copies = Counter(abstract for _, abstract in papers)

    def in_one(title: str, abstract: str) -> Filler | None:
        if not abstract.strip():
            return Filler.MISSING
        found = _in_text(abstract, _FEWEST_WORDS_OF_AN_ABSTRACT, copies[abstract])
        if (found and found.is_certain) or len(abstract) > 2 * len(title):
            return found
        return Filler.TITLE if words_in(abstract) == words_in(title) else found

    return [in_one(*paper) for paper in papers]


def in_bodies(bodies: Sequence[str | None]) -> list[Filler | None]:
    """Returns the filler in each PDF's main text."""
    copies = Counter(bodies)
    return [
        Filler.MISSING if body is None else _in_text(body, _FEWEST_WORDS_OF_A_BODY, copies[body])
        for body in bodies
    ]


def is_mark(text: str) -> bool:
    """Returns whether a text says no more than "TBD" or "this is a test"."""
    said = set(words_in(text)) - _AROUND_MARKS
    return bool(said) and said <= _MARKS


def _in_text(text: str, fewest_words: int, copies: int) -> Filler | None:
    words = words_in(text[:_START])
    if len(_LATIN.intersection(words)) >= _FEWEST_LATIN_WORDS or set(words) == {"lorem", "ipsum"}:
        return Filler.LATIN
    if _INSTRUCTIONS.search(" ".join(words)):
        return Filler.INSTRUCTIONS
    if len(set(words)) < fewest_words and len(set(words_in(text))) < fewest_words:
        return Filler.MARK if is_mark(text.partition(". ")[0]) else Filler.SHORT
    return Filler.COMMON if copies > _MOST_COPIES else None
