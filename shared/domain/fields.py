"""Pydantic field types that accept both a table's cell and a JSON value."""

import codecs
import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, FailFast, Field, StringConstraints

from peerage.shared.errors import shown

LONGEST_TEXT = 1_000_000
LONGEST_LIST = 10_000  # in one field of a record
LARGEST_NUMBER = 1e15  # of a score or an answer, in either direction

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")  # Postgres refuses these in text.
_NOT_IN_AN_ID = re.compile("[\0-\x1f\x7f\ud800-\udfff]")
_KEYWORD = re.compile("[a-z0-9]+(?:_[a-z0-9]+){0,4}")
_EXPONENT = re.compile(r"[0-9.]+[eE][-+]?[0-9]+")
_BRACKETED_ADDRESS = re.compile(r"<([^<>]+)>$|\(([^\s()@]+@[^\s()@]+)\)$")


def storable(text: str) -> str:
    """Strips a text, and replaces the characters that Postgres would refuse."""
    if text.isascii() and "\0" not in text:  # Twenty times as fast as the pattern.
        return text.strip()
    return _UNSTORABLE.sub("\ufffd", text).strip()


def _or_blank(value: Any) -> Any:
    if not isinstance(value, str):
        return "" if value is None else _as_id(value)
    if len(value) > LONGEST_TEXT:
        raise ValueError(f"has {len(value):,} characters; the limit is {LONGEST_TEXT:,}")
    return storable(value)


def _as_id(value: Any) -> Any:
    """Strips an id. Replacing a character that cannot be stored would make it another id."""
    if isinstance(value, str) and _NOT_IN_AN_ID.search(value := value.strip()):
        raise ValueError(f"got {shown(value)}: should be one line, without control characters")
    return str(value) if type(value) is int else value


def _split(value: Any) -> Any:
    """Splits a cell into a list, at semicolons and line breaks."""
    if isinstance(value, str):
        value = [item for item in re.split(r"[;\n]", value) if item.strip()]
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        raise ValueError(f"has {len(value):,} items; the limit is {LONGEST_LIST:,}")
    return [] if value is None else value


def _split_addresses(value: Any) -> Any:
    """Splits a cell as `_split` does, and also at commas and spaces between addresses.

    Two addresses that were read as a single address would hide a conflict of interest.
    """
    items = _split(value)
    if not isinstance(items, list):
        return items
    parts = []
    for item in items:
        several = isinstance(item, str) and item.count("@") > 1
        words = re.split(r"[\s,<>()]+", item) if several else ()
        parts += [word for word in words if "@" in word[1:-1]] if several else [item]
    return parts


def plain_address(text: str) -> str:
    """Puts an address in lower case, without a display name or CMT's mark on the contact author."""
    text = text.rstrip("*").strip()
    if bracketed := _BRACKETED_ADDRESS.search(text):
        text = (bracketed[1] or bracketed[2]).strip()
    return text.lower().removeprefix("mailto:").rstrip(".") if "@" in text else text


def _without_exponent(value: Any) -> Any:
    """Converts text such as "1e3" to a number, which pydantic can then read as an integer."""
    return float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value


def _codec(name: str) -> str:
    """Returns the standard name of a text encoding, however it was spelled."""
    try:
        "text".encode(name).decode(name, "replace")
    except (LookupError, ValueError):
        message = f"got {shown(name)}: should be the name of an encoding, such as cp1250 or utf-8"
        raise ValueError(message) from None
    return codecs.lookup(name).name


def keyword(value: Any) -> Any:
    """Spells a name as a keyword, so that "Area Chair" and "area-chair" are area_chair."""
    if not isinstance(value, str) or _KEYWORD.fullmatch(value):
        return value
    return "_".join(re.findall(r"[^\s_-]+", value.casefold()))


Text = Annotated[str, BeforeValidator(_or_blank)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=250), BeforeValidator(_as_id)]
Texts = Annotated[list[Text], FailFast(), BeforeValidator(_split)]
Address = Annotated[
    str,
    StringConstraints(max_length=320),
    BeforeValidator(_or_blank),
    AfterValidator(plain_address),
]
Addresses = Annotated[list[Address], FailFast(), BeforeValidator(_split_addresses)]
Count = Annotated[int, Field(ge=0, le=1_000_000), BeforeValidator(_without_exponent)]
Number = Annotated[float, Field(allow_inf_nan=False, ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]
Encoding = Annotated[Id, AfterValidator(_codec)]
