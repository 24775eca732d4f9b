"""Bytes to text, however the file was saved."""

import codecs
import re
from contextlib import suppress

from peerage.shared.errors import ValidationReport

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_CODE_PAGES = ["cp1250", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030"]
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def decode(data: bytes, file: str, report: ValidationReport) -> str:
    """A file that is not Unicode is read in the likeliest code page, with a warning."""
    if encoding := _wide_encoding(data):
        return data.decode(encoding, "replace").lstrip("\ufeff")
    with suppress(UnicodeDecodeError):
        return data.decode().lstrip("\ufeff")
    mixed = data.decode(errors="surrogateescape")
    strays = len(_ESCAPED_BYTE.findall(mixed))
    if sum(not character.isascii() for character in mixed) >= 2 * strays:
        report.warn(f"{file}: mixes UTF-8 with another encoding; check its accented letters")
        return _ESCAPED_BYTE.sub(_as_western, mixed).lstrip("\ufeff")
    encoding = _code_page(data)
    report.warn(f"{file}: is not UTF-8, and was read as {encoding}; check its accented letters")
    return data.decode(encoding, "replace")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[0:200:2], data[1:200:2]
    if odd.count(0) > len(odd) / 2:
        return "utf-16-le"
    return "utf-16-be" if even.count(0) > len(even) / 2 else None


def _as_western(escaped: re.Match[str]) -> str:
    return bytes([ord(escaped[0]) - 0xDC00]).decode("cp1252", "replace")


def _code_page(data: bytes) -> str:
    """Western text has its accents one at a time, too few for statistics to go on."""
    if not re.search(rb"[\x80-\xff]{4}", data):
        # Inside a word, these bytes are letters on a Mac, and punctuation on Windows.
        mac = re.search(rb"[A-Za-z][\x80-\x84\x86-\x89\x8b\x8d-\x90\x9d\x9f]|[a-z]\x8e", data)
        return "mac_roman" if mac else "cp1252"
    import charset_normalizer

    best = charset_normalizer.from_bytes(data, cp_isolation=["cp1252", *_OTHER_CODE_PAGES]).best()
    return best.encoding if best else "cp1252"
