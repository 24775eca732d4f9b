"""Lists and opens the files in an uploaded zip, without ever extracting to their paths."""

import json
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

from peerage.services.ingest.readers.encoding import FileContent
from peerage.shared.domain.fields import storable
from peerage.shared.domain.ids import natural_key
from peerage.shared.errors import BadInputError, Fault
from peerage.shared.files.disk import is_junk

MOST_FILES = 1_000_000
LONGEST_PATH = 1024
_CHUNK = 2**20
MOST_BYTES = 2**32  # of one table or PDF; an npz may have more
_ENCRYPTED_FLAG = 0x1
_UTF8_NAME_FLAG = 0x800
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    UnicodeError,
    lzma.LZMAError,
)
_STANDARD_FOLDERS = ("pdfs", "archives", "signals")

Member = TypeVar("Member")


@dataclass(frozen=True)
class UploadedFile:
    """One file of an upload, which is opened only when it is read."""

    path: PurePosixPath
    opener: Callable[[], IO[bytes]]
    encoding: str | None = None  # the user's choice, for files that are not Unicode
    columns: Mapping[str, str] = field(default_factory=dict)  # the user's `column` options
    on_disk: str | None = None  # its path, if it is read where the user has it

    @property
    def name(self) -> str:
        return str(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except _DAMAGE_ERRORS as error:
            fault = Fault(file=self.name, message=f"cannot be unpacked: {error}")
            raise BadInputError("The zip is damaged; zip the folder again.", [fault]) from error

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """Yields a real file. It may be a copy, as seeking backwards in a zip reads it again."""
        if self.on_disk:
            with self.open() as file:
                yield file
            return
        with tempfile.TemporaryFile() as copy:
            with self.open() as stream:
                shutil.copyfileobj(stream, copy, _CHUNK)
            copy.seek(0)
            yield copy

    def read(self, most: int = MOST_BYTES) -> bytes:
        """Returns the file's bytes, or only its start if `most` is given."""
        with self.open() as stream:
            data = b"".join(islice(iter(partial(stream.read, _CHUNK), b""), most // _CHUNK + 1))
        if len(data) > MOST_BYTES:
            raise BadInputError(f"{self.name} has over {MOST_BYTES:,} bytes, which is the limit.")
        return data[:most]

    def content(self, most: int = MOST_BYTES) -> FileContent:
        """Returns the file as the readers take it, or only its start if `most` is given."""
        return FileContent(self.name, self.read(most), self.encoding, self.columns)


@contextmanager
def open_zip(
    path: Path,
    max_bytes: int,
    recognises: Callable[[PurePosixPath], object],
    encoding: str | None = None,
    link_token: str = "",
) -> Iterator[list[UploadedFile]]:
    """Yields a zip's files in order, without junk files or a top folder that only wraps them.

    A nested zip, such as a platform's download of PDFs, counts as a folder. `recognises` says
    whether a path has a meaning in a conference folder, which distinguishes wrappers from real
    folders. A zip whose one member is named `link_token` only lists files on this machine.
    """
    with ExitStack() as stack:
        outer = _open(stack, path, "The upload")
        infos = outer.infolist()
        files = []
        _check_limits(infos, max_bytes)
        if link_token and outer.namelist() == [link_token]:
            listed = _linked_files(outer.read(link_token), encoding)
        else:
            listed = _files_in(outer, encoding)
        for file in _unwrapped(listed, recognises):
            if file.path.suffix.lower() != ".zip" or len(file.path.parts) > 2:
                files.append(file)
                continue
            inner = _open(stack, stack.enter_context(file.seekable()), file.name)
            infos = infos + inner.infolist()
            _check_limits(infos, max_bytes)
            inside = _unwrapped(_files_in(inner, encoding), recognises)
            folder = file.path.with_suffix("") if file.path.stem in _STANDARD_FOLDERS else file.path
            files += [replace(each, path=folder / each.path) for each in inside]
        yield files


def _open(stack: ExitStack, source: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    try:
        return stack.enter_context(zipfile.ZipFile(source))
    except (*_DAMAGE_ERRORS, ValueError, OSError) as error:
        raise BadInputError(f"{name} is not a zip file, or it was cut short.") from error


def _files_in(archive: zipfile.ZipFile, encoding: str | None) -> list[UploadedFile]:
    return [
        UploadedFile(path, partial(archive.open, info), encoding)
        for path, info in _in_order((_name_of(info), info) for info in archive.infolist())
    ]


def _linked_files(listing: bytes, encoding: str | None) -> list[UploadedFile]:
    """Returns the files on this machine that a command has listed instead of uploading them."""
    return [
        UploadedFile(path, partial(_open_linked, target), encoding, on_disk=target)
        for path, target in _in_order(json.loads(listing))
    ]


def _open_linked(path: str) -> IO[bytes]:
    try:
        return Path(path).open("rb")
    except OSError as error:
        raise BadInputError(f"{path} cannot be read: {error.strerror}.") from error


def _in_order(named: Iterable[tuple[str, Member]]) -> Iterator[tuple[PurePosixPath, Member]]:
    """Yields files by their safe paths, in natural order, without junk and folders."""
    safe = ((_safe(name), member) for name, member in named)
    for name, member in sorted(safe, key=lambda pair: natural_key(pair[0])):
        if name and not name.endswith("/") and not any(map(is_junk, name.split("/"))):
            yield PurePosixPath(name), member


def _check_limits(infos: list[zipfile.ZipInfo], max_bytes: int) -> None:
    if len(infos) > MOST_FILES:
        raise BadInputError(f"The zip has {len(infos):,} files; the limit is {MOST_FILES:,}.")
    # zipfile stops at a member's declared size, so these sizes cannot be exceeded.
    if (size := sum(info.file_size for info in infos)) > max_bytes:
        raise BadInputError(f"The zip unpacks to {size:,} bytes; the limit is {max_bytes:,}.")
    if any(len(info.filename) > LONGEST_PATH for info in infos):
        raise BadInputError(
            f"A file in the zip has a path of over {LONGEST_PATH:,} characters, which is the limit."
        )
    if any(info.flag_bits & _ENCRYPTED_FLAG for info in infos):
        raise BadInputError("The zip has a password; zip the folder again without one.")


def _name_of(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & _UTF8_NAME_FLAG:  # macOS writes UTF-8 without saying so.
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _safe(name: str) -> str:
    """Returns a file's path with forward slashes, and without a leading slash, "." or ".."."""
    parts = name.replace("\\", "/").lstrip("/").split("/")
    return "/".join(storable(part) for part in parts if part not in (".", ".."))


def _unwrapped(
    files: list[UploadedFile], recognises: Callable[[PurePosixPath], object]
) -> list[UploadedFile]:
    """Strips a single top folder from the paths, unless fewer files would then be recognised."""
    folders = {file.path.parts[0] for file in files if len(file.path.parts) > 1}
    loose = [file for file in files if len(file.path.parts) == 1]
    if len(folders) != 1 or any(recognises(file.path) for file in loose):
        return files
    is_standard = not folders.isdisjoint(_STANDARD_FOLDERS)
    recognised = sum(1 for file in files if recognises(file.path))
    if is_standard and recognised == len(files):
        return files
    inside = [
        replace(file, path=PurePosixPath(*file.path.parts[1:]))
        for file in files
        if len(file.path.parts) > 1
    ]
    unwrapped = loose + _unwrapped(inside, recognises)
    gain = sum(1 for file in unwrapped if recognises(file.path)) - recognised
    # On a tie, a folder counts as a wrapper unless it has a standard name.
    return unwrapped if gain > 0 or (gain == 0 and not is_standard) else files
