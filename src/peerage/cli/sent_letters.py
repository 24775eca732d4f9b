"""sent-letters.jsonl: the log of the letters that commands have sent without a stored conference.

A line is written to disk before a letter goes and another after it, so no crash can lose a letter
that may have been sent. Commands carry the log from --since into --out, and the user has a copy for
each conference, so that new results send nothing twice either.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from peerage.shared.api.letters import Letter, SentLetter

LOG = "sent-letters.jsonl"


class LogEntry(SentLetter):
    state: str  # "sending", and then how that ended
    outcome: str = ""

    @property
    def may_have_arrived(self) -> bool:
        return self.state in ("sending", "sent", "unsure")


def users_own(folder: Path, conference_name: str) -> Path:
    """Returns where this user's log is for a conference, known by its folder and its name."""
    import platformdirs

    key = hashlib.sha256(os.fsencode(f"{folder.resolve()} {conference_name}")).hexdigest()[:16]
    return platformdirs.user_state_path("peerage") / "letters" / key


def read(folders: Iterable[Path]) -> list[LogEntry]:
    """Returns each letter's last entry in these folders' logs, the oldest first."""
    entries = sorted(
        (e for folder in folders for e in _entries(folder)), key=lambda e: e.changed_at
    )
    return list({entry.id: entry for entry in entries}.values())


def note(folders: Iterable[Path], letter: Letter, state: str, outcome: str = "") -> None:
    told = letter.model_dump(include={"id", "kind", "email", "facts"})
    entry = LogEntry(**told, changed_at=datetime.now(UTC), state=state, outcome=outcome)
    for folder in folders:
        _append(folder, [entry])


def carry_over(since: Path, out: Path) -> None:
    known = {entry.model_dump_json() for entry in _entries(out)}
    if new := [entry for entry in _entries(since) if entry.model_dump_json() not in known]:
        _append(out, new)


def _entries(folder: Path) -> Iterator[LogEntry]:
    path = folder / LOG
    for line in path.read_bytes().splitlines() if path.is_file() else ():
        with suppress(ValidationError):  # A crash can cut a line short.
            yield LogEntry.model_validate_json(line)


def _append(folder: Path, entries: Iterable[LogEntry]) -> None:
    descriptor = os.open(folder / LOG, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "w", encoding="utf-8") as file:
        # Each entry starts its own line, also after one that was cut short.
        file.writelines(f"\n{entry.model_dump_json()}" for entry in entries)
        file.flush()
        os.fsync(descriptor)
