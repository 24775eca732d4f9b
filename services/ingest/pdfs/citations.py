"""Parses one entry of a list of references into its authors, title, year and arXiv id."""

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from anyascii import anyascii

_FEWEST_TITLE_WORDS = 4
_FEWEST_DISTINCTIVE_WORDS = 6

_LABEL = re.compile(r"^(?:\[[^\]]{1,40}\]|[0-9]{1,3}\.)\s*")
_QUOTED_TITLE = re.compile(r"[,.:)] ?[“\"]([^”\"]{10,})[”\"]")
# The start of "Quill, A. B., and Moss, C." or of "van Dijk, Jan and Moss, Cy."
_INVERTED = re.compile(
    r"(?:(?:[a-z]+|De|Van|Le) )*[^\W\d_][^\s,.]*, ?[^\W\d_a-z]\."
    r"|(?:(?:[a-z]+|De|Van|Le) )*[^\W\d_][^\s,.]*, [^\W\d_a-z][^\s,.]*(?: [A-Z])*(?:[,.;]| and )"
)
_END_OF_INVERTED = re.compile(r"\.(?::| (?!and |& |et al|[^\W\d_][.,]))|,(?= \(?[0-9]{4})")
_END_OF_AUTHORS = re.compile(r"(?:(?<=[^\W\d_]{2})(?<!Jr)(?<!St)\.|(?<=\.):|,(?= \(?[0-9]{4})) ")
_VANCOUVER = re.compile(r"[^\W\d_][^\s,.]+ [A-Z]{1,3}, ")  # "Quill AB, Moss C."
_FULL_STOP = re.compile(r"\. ")
_BRACKETED_YEAR = re.compile(r" \((?:19|20)[0-9]{2}[a-z]?\)")
_LEADING_YEAR = re.compile(r"^[\s.,:]*(?:\(?(?:[0-9]{4}[a-z]?|n\. ?d\.)\)?[.,:]? )?")
_END_OF_TITLE = re.compile(
    r"(?<!\bvs)\.(?: |$)|, (?:\w+ )?[0-9]{4}[a-z]?(?:\.|$)|[?!] (?=In\b|arXiv|Adv|Proc|CoRR)"
)
_BETWEEN_NAMES = re.compile(r"[,;]| and | & ")
_ET_AL = re.compile(r"\bet\.? al\b\.?|\band (?:[0-9]+ )?others\b|\. ?\. ?\.|…")
_GROUP = re.compile(
    r"(?i)\b(?:team|labs?|inc|research|consortium|group|community|project)\b|(?-i:AI)\b"
)
_GENERIC_TITLE = re.compile(r"(?i)survey|review|overview|introduction|tutorial|handbook|report")
_ARXIV_ID = re.compile(
    r"(?i)(?:arxiv(?: preprint)?[:. ] ?|arxiv\. ?org/ ?(?:abs|pdf)/ ?|\babs/ ?)"
    r"([0-9x]{4})\. ?([0-9x]{4,6})(?![0-9])"
)
_YEAR = re.compile(r"(?<=[ (])((?:1[5-9]|20)[0-9]{2})[a-z]?(?=[).,;]|$)(?!\.[0-9])")
_NOT_A_LETTER = re.compile(r"[^a-z0-9]+")


class Citation(NamedTuple):
    authors: str
    title: str


def parse(entry: str) -> Citation:
    """Splits an entry in any common style that has the authors first, and then the title."""
    entry = _LABEL.sub("", entry)
    if (quoted := _QUOTED_TITLE.search(entry)) and not _END_OF_AUTHORS.search(
        _ET_AL.sub("", entry[: quoted.start()])
    ):
        return Citation(_BRACKETED_YEAR.sub("", entry[: quoted.start() + 1]), quoted[1])
    ending = _END_OF_INVERTED if _INVERTED.match(entry) else _END_OF_AUTHORS
    if _VANCOUVER.match(entry):
        ending = _FULL_STOP
    marks = ending.search(entry), _BRACKETED_YEAR.search(entry)
    end = min((mark.start() for mark in marks if mark), default=0)
    rest = _LEADING_YEAR.sub("", entry[end:])
    return Citation(entry[:end], _END_OF_TITLE.split(rest, maxsplit=1)[0] if end else "")


def title_key(title: str) -> str:
    """Returns a short key that ignores case and punctuation, or "" for a very short title."""
    if len(title.split()) < _FEWEST_TITLE_WORDS:
        return ""
    letters = searchable(title).replace(" ", "")
    return hashlib.blake2b(letters.encode(), digest_size=6).hexdigest()


def is_distinctive(title: str) -> bool:
    return len(title.split()) >= _FEWEST_DISTINCTIVE_WORDS and not _GENERIC_TITLE.search(title)


def is_abridged(authors: str) -> bool:
    return bool(_ET_AL.search(authors))


def families_in(authors: str) -> str:
    """Returns the family names in a printed list of authors, or "" if a group is among them."""
    if _GROUP.search(authors):
        return ""
    parts = [part.strip() for part in _BETWEEN_NAMES.split(_ET_AL.sub("", authors))]
    names = [part for part in parts if part.rstrip(".") not in ("", "Jr", "Sr", "III")]
    return families_of(names[::2] if _INVERTED.match(f"{authors}.") else names)


def families_of(names: Iterable[str]) -> str:
    """Returns each name's last word that is no initial. A part before a comma is the family."""
    families = []
    for name in names:
        words = name.partition(",")[0].replace(".", ". ").split()
        full = [w for w in words if len(w.strip(".-")) > 1 and not (w.isupper() and len(w) < 4)]
        if full := [word for word in full if word.rstrip(".") not in ("Jr", "Sr")]:
            families.append(re.sub("[^a-z]", "", searchable(full[-1])))
    return " ".join(filter(None, families))


def arxiv_id(entry: str) -> str:
    return f"{found[1]}.{found[2]}".lower() if (found := _ARXIV_ID.search(entry)) else ""


def year(entry: str) -> int:
    """Returns the earliest number that is printed as a year is, or 0."""
    return min(map(int, _YEAR.findall(entry)), default=0)


def searchable(text: str) -> str:
    """Returns a text's words in lower case ASCII, with one space between them."""
    plain = text if text.isascii() else anyascii(text)
    return _NOT_A_LETTER.sub(" ", plain.lower()).strip()
