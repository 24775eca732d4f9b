"""The error that ends the reading of one file, and how it becomes a fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from peerage.shared.errors import Place, ValidationReport


class UnreadableError(Exception):
    """A file cannot be read any further. The message is written to follow the file's name."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


@contextmanager
def reporting_unreadable(file: str, report: ValidationReport) -> Iterator[None]:
    """Turns an UnreadableError into a fault of the file, so that the other files are still read."""
    try:
        yield
    except UnreadableError as error:
        report.fault(Place(file, error.row), None, str(error))
