"""Turns a file's bytes into text."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from peerage.services.ingest.readers.errors import UnreadableError
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import FileNotice

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Windows-1252 is the only code page that is guessed. A short table has too few accents to
# tell code pages apart, and each further candidate makes chardet misread José or Muñoz.
_DEFAULT_CODE_PAGE = "cp1252"
_HOW_TO_OVERRIDE = "name its encoding with the `encoding` option (--encoding)"


@dataclass(frozen=True)
class FileContent:
    """A file's bytes, with what a reader needs to decode them and to name the file in messages."""

    name: str
    data: bytes
    encoding: str | None = None  # the user's choice, for files that are not Unicode
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's `column` options

    def text(self, report: ValidationReport) -> str:
        """Returns the text, with a warning if its encoding had to be guessed.

        Raises UnreadableError if a byte is not valid in the encoding: none is ever replaced.
        """
        encoding = self._actual_encoding()
        try:
            text = self.data.decode(encoding)
        except UnicodeError as error:
            line = self.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise UnreadableError(
                f"is not valid {encoding} at line {line:,}; save it as UTF-8, or {_HOW_TO_OVERRIDE}"
            ) from error
        if encoding not in (*_UNICODE, self.encoding) and not text.isascii():
            report.guessed.add(self.name)
            report.note(FileNotice.ENCODING_GUESSED(file=self.name, encoding=encoding))
        return text.lstrip("\ufeff")

    def preview(self) -> str:
        """Returns the text with invalid bytes replaced: good only for recognising the format."""
        return self.data.decode(self._actual_encoding(), "replace").lstrip("\ufeff")

    def _actual_encoding(self) -> str:
        # The detector is slow to load and to run. UTF-16 may pass for UTF-8, but has zero bytes.
        if self.encoding is None and b"\0" not in self.data:
            with suppress(UnicodeError):
                self.data.decode()
                return "utf-8"
        import chardet

        detected = chardet.detect(
            self.data,
            max_bytes=len(self.data) + 1,  # The first accent may come after megabytes of ASCII.
            include_encodings=(*_UNICODE, _DEFAULT_CODE_PAGE),
            compat_names=False,
        )["encoding"]
        return detected if detected in _UNICODE else self.encoding or _DEFAULT_CODE_PAGE
