"""The --out folder. Its results are private, and never overwrite a file that somebody edited."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from peerage.cli import sent_letters
from peerage.cli.history import HISTORY, History, load_history
from peerage.cli.notices import NoticePrinter
from peerage.cli.result_files import (
    ASSIGNMENT,
    DECISIONS,
    EXPORTED,
    MESSAGES,
    NOTICES,
    QUESTIONS,
    SENIORS,
)
from peerage.cli.terminal import say
from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.errors import BadInputError, Fault, PeerageError, listed
from peerage.shared.files.disk import digest_of_file
from peerage.shared.operating_system import FolderLock

SCRATCH = ".writing-"


class OutFolder:
    """A results folder. Commands write into `scratch`, and `save` moves all the files in."""

    def __init__(self, path: Path, history: History, scratch: Path) -> None:
        self.path = path
        self.history = history
        self.scratch = scratch
        self.notices = NoticePrinter(history.acknowledged)
        self.with_edits: set[str] = set()  # the new files that carry over the chair's hand edits
        self._inputs: dict[str, str] = {}
        self._outdated = {NOTICES}

    def mark_as_input(self, file: Path) -> None:
        """Notes that the command has read this file with its edits, and so may replace it."""
        if file.is_file() and file.parent.samefile(self.path):
            self._inputs[file.name] = digest_of_file(file)

    def outdate(self, names: Iterable[str]) -> None:
        """Marks files for removal on saving, unless they are rewritten or were edited by hand."""
        self._outdated.update(names)

    def is_replaceable(self, name: str) -> bool:
        path = self.path / name
        if not path.is_file():
            return not path.exists()
        written = None if name in self.history.with_edits else self.history.files.get(name)
        return digest_of_file(path) in (written, self._inputs.get(name))

    def require_replaceable(self, names: Iterable[str]) -> None:
        if kept := [name for name in sorted(set(names)) if not self.is_replaceable(name)]:
            raise BadInputError(
                f"The results would overwrite your work in {self.path}; no file was changed.",
                [Fault(file=name, message=self._advice(name)) for name in kept],
            )

    def _advice(self, name: str) -> str:
        what = (
            "has edits"
            if name in self.history.files
            else "was not written by peerage, or was edited"
        )
        how = {
            ASSIGNMENT: f"To keep your edits and fill only the open seats, add --since {self.path}",
            SENIORS: f"To keep your edits, add --since {self.path}",
            QUESTIONS: "For your answers to count, move it into the conference folder as same.csv",
            DECISIONS: "Your own decisions go in the conference folder's overrides.csv, and "
            f"--since {self.path} keeps the columns that you added",
        }
        away = "move the file away or choose another --out"
        return f"{what}. {how[name]}. Or {away}" if name in how else f"{what}: {away}"

    def new_files(self) -> list[str]:
        """Returns the names of the files that the command has written, with any subfolder."""
        paths = (path for path in self.scratch.rglob("*") if path.is_file())
        return [path.relative_to(self.scratch).as_posix() for path in paths]

    def save(self) -> None:
        self.notices.write_long_lists(self.scratch)
        written = self.new_files()
        if not written:
            return
        self.require_replaceable(written)
        history = self.history
        gone = {name for name in self._outdated.difference(written) if self.is_replaceable(name)}
        if exports := [name for name in sorted(gone & EXPORTED) if (self.path / name).exists()]:
            say("Removed", f"{listed(exports)}, exported from earlier results: export again")
        for name in gone:
            (self.path / name).unlink(missing_ok=True)
            history.files.pop(name, None)
        # History.json now has the plan, so later commands may replace its file.
        if NEXT_PHASE in self._inputs.keys() - gone:
            history.files[NEXT_PHASE] = self._inputs[NEXT_PHASE]
        history.files |= {name: digest_of_file(self.scratch / name) for name in written}
        history.with_edits = history.with_edits.difference(written, gone).union(self.with_edits)
        (self.scratch / HISTORY).write_text(history.model_dump_json(), "utf-8")
        for name in (*written, HISTORY):
            (self.scratch / name).chmod(0o600)
            (self.path / name).parent.mkdir(mode=0o700, exist_ok=True)
            (self.scratch / name).replace(self.path / name)
        self._make_private()

    def _make_private(self) -> None:
        """Restricts all results to their owner, and the folder too if it holds nothing else."""
        own = {*self.history.files, HISTORY, MESSAGES, sent_letters.LOG, self.scratch.name}
        with suppress(PermissionError):  # The files belong to another user.
            for name in self.history.files:
                if (self.path / name).is_file():
                    (self.path / name).chmod(0o600)
            if all(path.name in own for path in self.path.iterdir()):
                self.path.chmod(0o700)


@contextmanager
def reserved(path: Path) -> Iterator[None]:
    """Creates a results folder if need be, and keeps other commands out of it."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FolderLock(path) as lock:
        is_alone = lock.take_alone()
        if is_alone is False:
            raise BadInputError(
                f"Another peerage command is writing to {path}. Wait for it to end, or choose "
                "another --out."
            )
        for left_by_a_crash in path.glob(f"{SCRATCH}*") if is_alone else ():
            shutil.rmtree(left_by_a_crash, ignore_errors=True)
        yield


@contextmanager
def opened(path: Path, conference_folder: Path) -> Iterator[OutFolder]:
    """Opens a results folder, and saves it at the end. If a stage is refused, earlier ones stay."""
    with reserved(path), tempfile.TemporaryDirectory(prefix=SCRATCH, dir=path) as scratch:
        out = OutFolder(path, load_history(path, conference_folder), Path(scratch))
        try:
            yield out
        except PeerageError:
            has_results = any(out.scratch.iterdir())
            out.save()
            if has_results:
                say("Results", f"{path} has those of the steps before the one that was refused")
            raise
        out.save()
