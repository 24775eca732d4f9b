"""Every error that peerage raises on purpose, and the faults that bad input is made of."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from peerage.shared.notices import FileNotice, Notice

MOST_FAULTS_LISTED = 1000


class PeerageError(Exception):
    """An error whose message is written for the user."""


class BadInputError(PeerageError):
    """The input is wrong. Trying again will not help."""

    def __init__(self, message: str, faults: Sequence["Fault"] = ()) -> None:
        super().__init__(message)
        self.faults = list(faults)
        for fault in self.faults[:10]:  # A traceback shows these below the message.
            self.add_note(f"  {fault}")


class NotFoundError(PeerageError):
    """There is no such thing, or it belongs to another organisation."""


class ForbiddenError(PeerageError):
    """The caller is known, and may not do this."""


class NotCurrentError(PeerageError):
    """Somebody else has changed, or is changing, the run that this was meant for."""


class DeploymentError(PeerageError):
    """The process cannot run as it is configured."""


class UnavailableError(PeerageError):
    """A server cannot be reached for the moment."""


class MissingBlobError(DeploymentError, FileNotFoundError):
    """The database names a blob that the storage does not have."""

    @classmethod
    def of(cls, digest: str) -> "MissingBlobError":
        return cls(
            f"The stored file {digest[:12]} is missing from blob storage. Restore it from a "
            "backup, or import or run again whatever made it."
        )


class UntoldTable(BaseModel):
    """The start of a table whose columns could not be told, for its sender to say what they are."""

    file: str
    table: str = Field(description="What it seems to be, such as `papers`. Empty if unknown.")
    has_header: bool = Field(description="Whether its first row seems to be a header.")
    rows: list[list[str]]
    columns: list[str] = Field(description="What each column seems to be. Empty if unknown.")


class Fault(BaseModel):
    """One thing that is wrong with the input, and where it is."""

    message: str = Field(examples=["'many' is not a whole number"])
    file: str | None = Field(None, examples=["reviewers.csv"])
    row: int | None = Field(
        None, description="As a spreadsheet numbers it; in a request, the item, from 1."
    )
    field: str | None = Field(None, examples=["max_load"])
    word: str | None = Field(None, description="A status that `statuses` has to give a meaning.")
    papers: list[str] = Field([], description="The stored papers that the message tells of.")
    table: UntoldTable | None = None

    def __str__(self) -> str:
        where = ", ".join(filter(None, [str(Place(self.file, self.row)), self.field]))
        return f"{where}: {self.message}" if where else self.message


class Place(NamedTuple):
    """Where a record came from."""

    file: str | None = None
    row: int | None = None

    def __str__(self) -> str:
        return ", ".join(filter(None, [self.file, f"row {self.row}" if self.row else None]))


class ValidationReport:
    """Collects faults and notices, so that the user hears of all of them at once."""

    def __init__(self) -> None:
        self.faults: list[Fault] = []
        self.fault_count = 0
        self.columns: dict[str, dict[str, str]] = {}  # by table: what each heading was taken for
        self.guessed: set[str] = set()  # the files whose encoding had to be guessed
        self._notices: dict[object, Notice] = {}  # by their content

    def fault(
        self,
        place: Place,
        field: str | None,
        message: str,
        word: str | None = None,
        papers: Iterable[str] = (),
        table: UntoldTable | None = None,
    ) -> None:
        """Records a fault. Beyond `MOST_FAULTS_LISTED`, faults are only counted."""
        self.fault_count += 1
        if len(self.faults) < MOST_FAULTS_LISTED:
            where = {"file": place.file, "row": place.row, "field": field}
            about = {"word": word, "papers": list(papers), "table": table}
            self.faults.append(Fault(message=message, **where, **about))

    def invalid(self, place: Place, invalid: ValidationError) -> None:
        """Records a fault for each field of a record that failed validation."""
        for error in invalid.errors():
            self.fault(place, str(error["loc"][0]) if error["loc"] else None, explain(error))

    def note(self, *notices: Notice) -> None:
        """Records notices. One that is given twice counts once."""
        self._notices |= {_content(notice): notice for notice in notices}

    def tally(self, notice: Notice) -> None:
        """Records a notice, or adds its count to that of an equal one."""
        earlier = self._notices.get(_content(notice))
        self.note(replace(notice, count=notice.count + earlier.count) if earlier else notice)

    def skip(self, file: str | None, noun: str, reason: str, count: int = 1) -> None:
        """Counts rows, or other entries of a file, that could not be imported."""
        where = file or "the request"
        self.tally(FileNotice.ENTRIES_SKIPPED(file=where, noun=noun, reason=reason, count=count))

    def ignore(self, file: str | None, noun: str, reason: str) -> None:
        """Counts an entry of a file that has nothing which peerage needs."""
        self.tally(FileNotice.ENTRIES_NOT_NEEDED(file=file, noun=noun, reason=reason))

    @property
    def notices(self) -> list[Notice]:
        return list(self._notices.values())

    def raise_faults(self) -> None:
        """Raises BadInputError if any fault has been recorded."""
        if self.fault_count:
            raise self.error()

    def error(self) -> BadInputError:
        """Returns the error that lists the faults, by file and row."""
        message = f"The input has {counted(self.fault_count, 'problem')}; nothing was changed."
        if self.fault_count > len(self.faults):
            message += f" The first {len(self.faults)} are listed."
        in_order = sorted(self.faults, key=lambda fault: (fault.file or "", fault.row or 0))
        return BadInputError(message, in_order)


def _content(notice: Notice) -> object:
    return notice.code, notice.papers, notice.people, *notice.values.values()


def explain(error: Mapping[str, Any]) -> str:
    """Turns one of pydantic's errors into a sentence that shows the value and what is right."""
    if error["type"] == "missing":
        return "a value is required"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "extra_forbidden":
        return "there is no such field"
    reason = str(error["msg"]).split(", unable to")[0].removeprefix("Input ")
    return f"got {shown(error['input'])}: {reason[0].lower()}{reason[1:]}"


def shown(value: object, width: int = 60) -> str:
    """Returns a user's value, quoted and cut short for a message."""
    text = repr(value[:width] if isinstance(value, str | list) else value)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def counted(count: int, noun: str) -> str:
    """Returns a count with its noun, such as "1 paper" or "1,200 papers"."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def listed(names: Iterable[str], most: int = 10, separator: str = ", ") -> str:
    """Joins the first few names for a message, and says how many more there are."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(names[:most]) + rest


def as_faults(reasons: Sequence[str], most: int = 50) -> list[Fault]:
    """Returns a fault for each of the first reasons, and one that counts the rest."""
    rest = [f"and {len(reasons) - most:,} more"] if len(reasons) > most else []
    return [Fault(message=reason) for reason in (*reasons[:most], *rest)]
