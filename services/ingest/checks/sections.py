"""Matches headings with the names of sections, and finds where a paper's main text ends."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from peerage.services.ingest.pdfs.citations import searchable
from peerage.services.ingest.pdfs.inspection import Heading

# Words that can be added to the name of a section without making it another section.
_FILLERS = frozenset(
    """
    a an and the of on for in about our this paper work study statement consideration declaration
    disclosure note broader wider societal social potential negative technical material use usage
    using assistance assisted tool writing information detail section
    """.split()
)
_SYNONYMS = {
    re.compile(pattern): word
    for pattern, word in {
        r"\backnowledge?ments?\b": "acknowledgement",
        r"\bethic(?:s|al)?\b": "ethic",
        r"\brepro[a-z]{3,5}b[a-z]{1,3}ty\b": "reproducibility",
        r"\bappendi(?:x|xes|ces)\b": "appendix",
        r"\bsupplement(?:ary|al)?\b": "supplement",
        r"\b(?:bibliography|(?:works|literature|references) cited)\b": "reference",
        r"\b(?:(?:large )?language models?|(?:generative )?ai|genai|llm s)\b": "llm",
        r"\bconcluding remarks\b": "conclusion",
    }.items()
}
# Whatever follows these words in a heading, it is still that section.
_OPEN_ENDED = frozenset({"appendix", "supplement", "acknowledgement"})
_MAIN_SECTION = re.compile(
    r"(?i)(?:introduction|background|related work|methods?|experiments?|evaluation|results"
    r"|discussions?|conclusions?|concluding remarks|future work)(?:$| and | & |, )"
)


@lru_cache(maxsize=2**16)
def words_of(heading: str) -> tuple[str, ...]:
    """Returns the words that tell which section a heading names, in their usual form."""
    text = searchable(re.sub(r"^(?:[0-9.]+ |([A-Z]) (?=[A-Z]{3}))", r"\1", heading))
    for pattern, word in _SYNONYMS.items():
        text = pattern.sub(word, text)
    words = [word.removesuffix("s") if len(word) > 3 else word for word in text.split()]
    return tuple(word for word in words if word not in _FILLERS) or tuple(words)


def mentions(heading: Heading, name: str) -> bool:
    """Returns whether a heading has a name's words, as "Limitations and Future Work" does."""
    return any(set(words_of(name)) <= set(words) for words in _readings(heading))


def matcher(names: Iterable[str]) -> Callable[[Heading], bool]:
    """Returns a test of whether a heading names one or more of these sections, and nothing else."""
    wanted = [own for name in names if (own := set(words_of(name)))]
    allowed = set().union(*wanted)

    @lru_cache(maxsize=2**16)
    def is_match(words: tuple[str, ...]) -> bool:
        if not any(name.issubset(words) for name in wanted):
            return False
        is_open_ended = words[0] in _OPEN_ENDED or words[-1] == "checklist"
        return allowed.issuperset(words) or (
            is_open_ended and {words[0], words[-1]} & allowed != set()
        )

    return lambda heading: any(map(is_match, _readings(heading)))


def _readings(heading: Heading) -> list[tuple[str, ...]]:
    """Small capitals can come as "R EFERENCES", whose first letter looks like a number."""
    if heading.number.isalpha() and heading.text.isupper():
        return [words_of(heading.text), words_of(heading.number + heading.text)]
    return [words_of(heading.text)]


def end_of_main_text(
    headings: Sequence[Heading], is_exempt: Callable[[Heading], bool]
) -> Heading | None:
    """Returns the first exempt heading that no section of the main text follows."""
    end: Heading | None = None
    last_section: Heading | None = None
    for heading in headings:
        is_appendix = _is_first_appendix(heading, last_section)
        if is_exempt(heading._replace(text="Appendix") if is_appendix else heading):
            end = end or heading
            if heading.starts_references or is_appendix:
                break
        elif end and _resumes_main_text(heading, end):
            end = None
        if heading.style == "own_line" and heading.number.isdecimal():
            last_section = heading
    return end


def _is_first_appendix(heading: Heading, last_section: Heading | None) -> bool:
    """Returns whether a heading is "Appendix", or has the letter A where sections had numbers."""
    if heading.style != "own_line" or heading.page == 1:
        return False
    if last_section and heading.size < last_section.size - 0.3:
        return False
    is_named = words_of(heading.text)[:1] in (("appendix",), ("supplement",))
    return is_named or (heading.number == "A" and last_section is not None)


def _resumes_main_text(heading: Heading, end: Heading) -> bool:
    if heading.starts_references:
        return True
    if heading.style == "plain":
        return False
    if end.number and heading.number.startswith(f"{end.number}."):
        return False
    is_numbered = bool(re.fullmatch(r"[0-9.]+|[IVX]{2,}|V", heading.number))
    if heading.style == "own_line" and is_numbered:
        return True
    # A paragraph called "Experiments" may be a part of a statement on reproducibility.
    is_as_high = heading.style == "own_line" or end.style != "own_line"
    return is_as_high and bool(_MAIN_SECTION.match(heading.text))
