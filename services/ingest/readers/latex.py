"""Turns the LaTeX in a bibliography's titles, abstracts and names into plain text."""

import html
import logging
import re
from contextlib import suppress

# pylatexenc would drop these with their text, or fail on them.
_STYLE = re.compile(r"\\(?:text(?:tt|sf|up|md|normal)|[mh]box|url)\s*(?=\{)|\\href\s*\{[^{}]*\}")
_LOGO = re.compile(r"\\((?:La|Bib)?TeX)(?![A-Za-z])")
_ENTITY = re.compile(r"&#?\w+;")

logging.getLogger("pylatexenc").setLevel(logging.CRITICAL)  # It would log the text.


def plain_text(latex: str) -> str:
    """Returns LaTeX as one line of plain text."""
    from pylatexenc.latex2text import LatexNodes2Text

    text = latex
    if "\\" in text or "$" in text:
        text = _LOGO.sub(r"\1", _STYLE.sub("", text)).replace(r"\textquotesingle", "'")
        with suppress(Exception):  # It has many ways to fail on broken LaTeX, which then stays.
            text = LatexNodes2Text().latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", text))
    text = re.sub(r"(?<=\S)~(?=\S)", " ", re.sub("[{}]", "", text))
    # Publishers' exports leave HTML's entities in.
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())
