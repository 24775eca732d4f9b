"""Recognises the lines of a paper's first page by their words: headings, addresses, prose."""

import re
from collections.abc import Sequence

from peerage.services.ingest.pdfs.pages import TextBox

ABSTRACT_HEADING = re.compile(
    r"\W*(?:(?:A ?B ?S ?T ?R ?A ?C ?T|A ?b ?s ?t ?r ?a ?c ?t|a b s t r a c t)"
    r"(?![a-z]| [a-z]{2,}\b)|(?:Summary|SUMMARY|abstract)(?=[.:]|$))[\s.:—–-]*"
)
# The label of a part of a structured abstract, such as "Methods:".
PART = re.compile(r"\w[\w ]{2,25}:|(?i:aims?|objectives?|methods?|results?|conclusions?)\.?$")
INTRODUCTION = re.compile(
    r"(?:(?:[1I]\.?|1\.0)\s*)?(?:Introduction|I ?NTRODUCTION)\b(?! (?:of|to|into|is) \w)"
)
FIRST_SECTION = re.compile(r"[1I]\.?\s+[A-Z][^.]{0,50}$")
SECOND_ITEM = re.compile(r"2\.?\s")
INDEX_TERMS = re.compile(
    r"(?:Additional )?(?:K ?ey[ -]?[wW]ord(?:s|(?![ -][a-z]))|KEY ?WORDS?)\b"
    r"|Index Terms|INDEX TERMS"
    r"|(?i:CCS Concepts|ACM Reference|Categories and Subject|General Terms|Author Keywords)"
    r"|(?:[0-9]{4} )?(?:ACM|AMS|JEL|Mathematics) (?:[sS]ubject )?[cC]lassification"
    r"|(?:[0-9]{4} )?(?:MSC|PACS)\s*(?:[:(0-9]|$|(?i:n[ou]|code|class|subject))"
)
IMPRINT = re.compile(
    r"©|c?⃝|DOI:|\(?(?:Dated:|Received:? \w+\.? \w+,? [0-9]{4})|Manuscript received"
    r"|(?i:(?:contact|e-?mails?(?: address(?:es)?)?|authors?.{1,2} (?:address(?:es)?|contact \w+)):"
    r"|corresponding authors?\b|correspondence(?: to|:)|these authors contributed)"
)
FOOTNOTE = re.compile(
    r"[*∗⋆†‡§¶]|Proceedings of the|Copyright (?:[©(0-9]|c ?⃝|is held|held|for this|by)"
    r"|Permission to make|Preliminary work"
)
CAPTION = re.compile(r"(?:Figure|Fig\.|Table) ?[0-9]+[.:]")

_EMAIL = re.compile(r"\S@[\w-]+\.[a-z]")
_FIRST_PERSON = re.compile(r"\b(?:[Ww]e|[Oo]ur|[Tt]his)\b")
_INSTITUTION = re.compile(r"Universi|Institut|Department|Dept\.|Laborato|College|School|Facult")


def ends_a_sentence(line: TextBox) -> bool:
    # A footnote's number may follow the full stop.
    closed = re.search(r"[.?!][\"”’)]*$|[a-z]\.[0-9,]{1,3}$", line.text)
    return bool(closed) or "http" in line.text


def is_prose(lines: Sequence[TextBox]) -> bool:
    """Returns whether lines are prose. Names and addresses have many more capitals."""
    words = [word for line in lines for word in line.text.split() if word[0].isalpha()]
    return len(words) >= 5 and sum(word[0].islower() for word in words) > 0.65 * len(words)


def is_address(lines: Sequence[TextBox]) -> bool:
    """Returns whether the lines give an e-mail address or an institution, and are not prose."""
    text = " ".join(line.text for line in lines)
    institution = _INSTITUTION.search(text) and not _FIRST_PERSON.search(text)
    return bool(institution or _EMAIL.search(text)) and not is_prose(lines)


def has_plain_words(line: TextBox) -> bool:
    """Returns whether a line has lower-case words longer than the "van" and "of" of names."""
    return sum(bool(re.fullmatch(r"[a-z-]{4,}\W?", word)) for word in line.text.split()) >= 2


def has_a_word(line: TextBox) -> bool:
    """Returns whether a line has a word, and so is not just a formula."""
    return bool(re.search(r"[A-Za-z]{4}", line.text))
