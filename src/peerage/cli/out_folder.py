"""--out. Results are private, and never take the place of a file that is somebody's work."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from peerage.cli.history import HISTORY, History
from peerage.cli.result_files import ASSIGNMENT, DECISIONS, SENIORS
from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.errors import BadInputError, Fault, PeerageError
from peerage.shared.files.disk import digest_of_file


class OutFolder:
    """A command writes into `scratch`. Its files move into the folder together, at the end."""

    def __init__(self, path: Path, history: History, scratch: Path) -> None:
        self.path = path
        self.history = history
        self.scratch = scratch
        self.with_edits: set[str] = set()  # the new files that carry over edits of the chair's
        self._taken_in: dict[str, str] = {}
        self._outdated: set[str] = set()

    def take_in(self, file: Path) -> None:
        """Notes that the command goes on from a file as it is now, which it may then replace."""
        if file.is_file() and file.parent.samefile(self.path):
            self._taken_in[file.name] = digest_of_file(file)

    def outdate(self, names: Iterable[str]) -> None:
        """Has these files removed, unless they are written anew or are somebody's work."""
        self._outdated.update(names)

    def is_replaceable(self, name: str) -> bool:
        path = self.path / name
        if not path.is_file():
            return not path.exists()
        written = None if name in self.history.with_edits else self.history.files.get(name)
        return digest_of_file(path) in (written, self._taken_in.get(name))

    def require_replaceable(self, names: Iterable[str]) -> None:
        if kept := [name for name in sorted(set(names)) if not self.is_replaceable(name)]:
            raise BadInputError(
                f"The results would overwrite your work in {self.path}; no file was changed.",
                [Fault(file=name, message=self._advice(name)) for name in kept],
            )

    def _advice(self, name: str) -> str:
        what = "has edits" if name in self.history.files else "is not as peerage wrote it"
        how = {
            ASSIGNMENT: f"To keep them and fill only the open seats, add --since {self.path}",
            SENIORS: f"To keep them, add --since {self.path}",
            DECISIONS: "Your own decisions go in the conference folder's overrides.csv, and "
            f"--since {self.path} keeps columns of your own",
        }
        away = "move it away or choose another --out"
        return f"{what}. {how[name]}. Or {away}" if name in how else f"{what}: {away}"

    def save(self) -> None:
        written = [path.name for path in self.scratch.iterdir()]
        if not written:
            return
        self.require_replaceable(written)
        history = self.history
        gone = {name for name in self._outdated.difference(written) if self.is_replaceable(name)}
        for name in gone:
            (self.path / name).unlink(missing_ok=True)
            history.files.pop(name, None)
        if NEXT_PHASE in self._taken_in.keys() - gone:  # The history has the plan from now on.
            history.files[NEXT_PHASE] = self._taken_in[NEXT_PHASE]
        history.files |= {name: digest_of_file(self.scratch / name) for name in written}
        history.with_edits = history.with_edits.difference(written, gone).union(self.with_edits)
        (self.scratch / HISTORY).write_text(history.model_dump_json(), "utf-8")
        for name in (*written, HISTORY):
            (self.scratch / name).chmod(0o600)
            (self.scratch / name).replace(self.path / name)
        self._make_private()

    def _make_private(self) -> None:
        """Closes earlier results to others too, and the folder if it holds nothing else."""
        own = {*self.history.files, HISTORY, self.scratch.name}
        with suppress(PermissionError):  # They are another user's.
            for name in self.history.files:
                if (self.path / name).is_file():
                    (self.path / name).chmod(0o600)
            if all(path.name in own for path in self.path.iterdir()):
                self.path.chmod(0o700)


@contextmanager
def opened(path: Path, history: History) -> Iterator[OutFolder]:
    """Yields the folder. If a later stage is refused, the results of the earlier ones are saved."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=path) as scratch:
        out = OutFolder(path, history, Path(scratch))
        try:
            yield out
        except PeerageError:
            out.save()
            raise
        out.save()
