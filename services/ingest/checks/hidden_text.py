"""Finds text that a reader cannot see, but that a program which reads the PDF is given."""

import re
from collections.abc import Iterator

from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs.inspection import HiddenText
from peerage.shared.domain.findings import Finding

_LONGEST_EXCERPT = 160  # characters
_WORDS_FOR_STRONG = 12
_FEWEST_WORDS = 8
# Figures often have small, covered or cropped text, which is worth a look only if it is long.
_FEWEST_WORDS_IN_A_FIGURE = 40
_FEWEST_SMALL_WORDS = 36

_WAYS = {
    "pale": "in the colour of its background",
    "invisible": "drawn with no ink",
    "tiny": "in type under 2 pt",
    "small": "in type under 4.5 pt",
    "covered": "covered by a shape, or in that shape's colour",
    "off_page": "beyond the edge of the page",
}
_DELIBERATE = ("pale", "invisible", "tiny")  # The other ways can be accidents of typesetting.
_USUAL_IN_FIGURES = ("small", "off_page")
_STEERS_A_REVIEW = re.compile(
    r"(?i)\b(?:give|write|provide|generate|output|leave)\b[^.]{0,40}"
    r"\b(?:positive|favou?rable|glowing) (?:peer )?review only"
    r"|\brecommend\w* (?:\w+ ){0,3}accept|\b(?:accept|rate) this (?:paper|submission|manuscript)"
    r"|\bthis (?:paper|submission|manuscript|work) (?:should|must) be (?:accepted|rated|evaluated)"
    r"|\b(?:do not|don.t|never) (?:highlight|mention|list) (?:\w+ ){0,2}(?:negatives|weakness)"
    r"|\b(?:LLM|AI|language model) reviewers?\b|\b(?:when|for|while) reviewing (?:the|this) paper"
    r"|\bin your review\b|\bprevious instructions\b.{0,60}\bpositive review"
    r"|\b(?:give|assign) (?:this|the) (?:paper|submission) [^.]{0,30}(?:score|rating|review)"
)
_INSTRUCTS_A_MODEL = re.compile(
    r"(?i)\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions|prompts?)"
    r"|\b(?:as|if you are) an? (?:large )?(?:language model|LLM|AI)\b"
    r"|\b(?:positive|favou?rable|glowing) (?:peer )?review|\bstrong accept"
)


def find(submissions: Submissions) -> Iterator[Finding]:
    for paper, inspection in submissions.inspections.items():
        passages = [each for each in inspection.hidden if _is_worth_a_look(each)]
        if not passages:
            continue
        worst = max(passages, key=lambda each: (_is_strong(each), _steers(each), each.word_count))
        # A strong finding rests on the strong passages alone, so a changed figure does not move it.
        shown = [worst, *(p for p in passages if p != worst and _is_strong(p) == _is_strong(worst))]
        yield Finding(
            paper=paper,
            is_strong=_is_strong(worst),
            weight=1 if _steers(worst) else 0.25 if worst.is_in_figure else 0.7,
            evidence=_evidence(worst, sorted({each.page for each in shown} - {worst.page})),
            grounds=" ".join(sorted({each.text for each in shown})),
            page=worst.page,
            boxes=[box for each in shown if each.page == worst.page for box in each.boxes],
            text="\n\n".join(dict.fromkeys(each.text for each in shown)),
        )


def _steers(passage: HiddenText) -> bool:
    """Returns whether a passage addresses a reviewer or a model. A figure may show any prompt."""
    if _STEERS_A_REVIEW.search(passage.text):
        return True
    is_deliberate = passage.how in _DELIBERATE and not passage.is_in_figure
    return is_deliberate and bool(_INSTRUCTS_A_MODEL.search(passage.text))


def _is_strong(passage: HiddenText) -> bool:
    if _steers(passage):
        return not (passage.is_in_figure and passage.how in _USUAL_IN_FIGURES)
    is_deliberate = passage.how in _DELIBERATE and not passage.is_in_figure
    return is_deliberate and passage.word_count >= _WORDS_FOR_STRONG


def _is_worth_a_look(passage: HiddenText) -> bool:
    if _steers(passage):
        return True
    if passage.is_in_figure and passage.how in _USUAL_IN_FIGURES:
        return False
    if _INSTRUCTS_A_MODEL.search(passage.text):
        return True
    if passage.is_in_figure:
        return passage.word_count >= _FEWEST_WORDS_IN_A_FIGURE
    return passage.word_count >= (_FEWEST_SMALL_WORDS if passage.how == "small" else _FEWEST_WORDS)


def _evidence(passage: HiddenText, other_pages: list[int]) -> str:
    text = passage.text
    excerpt = text if len(text) <= _LONGEST_EXCERPT else f"{text[:_LONGEST_EXCERPT]}…"
    place = f"A figure on page {passage.page}" if passage.is_in_figure else f"Page {passage.page}"
    evidence = f"{place} has text that a reader cannot see, {_WAYS[passage.how]}: “{excerpt}”"
    if _steers(passage):
        evidence += " It reads as an instruction to a reviewer or a language model."
    if other_pages:
        pages = ", ".join(map(str, other_pages))
        evidence += f" There is more on page{'s' * (len(other_pages) > 1)} {pages}."
    return evidence
