"""Matches headings with the names of sections, and finds where a paper's main text ends."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from peerage.services.ingest.pdfs.citations import searchable
from peerage.services.ingest.pdfs.inspection import Heading

_SIZE_TOLERANCE = 0.3  # points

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
    text = searchable(re.sub(r"^[0-9.]+ ", "", heading))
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
        is_open_ended = words[0] in _OPEN_ENDED & allowed or words[-1] in {"checklist"} & allowed
        return is_open_ended or allowed.issuperset(words)

    return lambda heading: any(map(is_match, _readings(heading)))


def _readings(heading: Heading) -> list[tuple[str, ...]]:
    """Small capitals can come as "R EFERENCES", whose first letter looks like a number."""
    if heading.number.isalpha() and heading.text.isupper():
        joined = re.sub(r"\b([A-Z]) (?=[A-Z]{2})", r"\1", f"{heading.number} {heading.text}")
        return [words_of(heading.text), words_of(joined)]
    return [words_of(heading.text)]


def end_of_main_text(
    headings: Sequence[Heading], is_exempt: Callable[[Heading], bool]
) -> Heading | None:
    """Returns the first exempt heading that no section of the main text follows."""
    numbered = [h for h in headings if h.style == "own_line" and h.number.isdecimal()]
    first = [h for h in numbered if _MAIN_SECTION.match(h.text)] or numbered
    section_size = first[0].size if first else None
    appendix = _first_appendix(headings, section_size)
    end: Heading | None = None
    for heading in headings:
        if is_exempt(heading._replace(text="Appendix") if heading is appendix else heading):
            end = end or heading
            if heading.starts_references or heading is appendix:
                break
        elif end and _resumes_main_text(heading, end, section_size):
            end = None
    return end


def _first_appendix(headings: Sequence[Heading], section_size: float | None) -> Heading | None:
    """Returns the heading "Appendix", or the one lettered A that follows the numbered sections."""
    lettered = None
    for heading in headings:
        if heading.starts_references and lettered:
            break
        if heading.page == 1 or not _is_section(heading, section_size):
            continue
        if words_of(heading.text)[:1] in (("appendix",), ("supplement",)):
            return lettered or heading
        if heading.number.isdecimal():
            lettered = None
        elif heading.number == "A" and section_size:
            lettered = lettered or heading
    return lettered


def _is_section(heading: Heading, section_size: float | None) -> bool:
    """Returns whether a heading is as large as a section's, unlike a bold item of a list."""
    return heading.style == "own_line" and heading.size > (section_size or 0) - _SIZE_TOLERANCE


def _resumes_main_text(heading: Heading, end: Heading, section_size: float | None) -> bool:
    if heading.starts_references:
        return True
    if heading.style == "plain" or (end.number and heading.number.startswith(f"{end.number}.")):
        return False
    if re.fullmatch(r"[0-9]+|[IVX]{2,}|V", heading.number):
        return _is_section(heading, section_size)
    if re.fullmatch(r"[0-9]+\.[0-9.]+", heading.number):
        return heading.style == "own_line"
    # A paragraph called "Experiments" may be a part of a statement on reproducibility.
    is_as_high = _is_section(heading, end.size) or end.style != "own_line"
    return is_as_high and bool(_MAIN_SECTION.match(heading.text))
