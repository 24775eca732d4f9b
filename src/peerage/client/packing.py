"""Zipping a conference folder while it is uploaded."""

from collections.abc import Collection, Iterator
from pathlib import Path

from peerage.shared.errors import BadInputError
from peerage.shared.files.disk import file_chunks, is_junk
from peerage.shared.files.zipstream import Link, zip_chunks

_WORTH_A_LINK = 2**20  # bytes


def packed(source: Path, exclude: Collection[Path] = (), link_token: str = "") -> Iterator[bytes]:
    """Returns the chunks of a zip file, or of a folder that is zipped as it is read.

    The folder is listed at once, so that a missing file is reported before the upload starts.
    A `link_token` is from a command's own server, which reads large files where they are.
    """
    if source.is_file():
        return file_chunks(source)
    if not source.is_dir():
        raise BadInputError(f"There is no folder or zip at {source}.")
    files = list(_files(source, {path.resolve() for path in exclude}))

    def content(path: Path) -> Link | Iterator[bytes]:
        is_linked = link_token and path.stat().st_size >= _WORTH_A_LINK
        return Link(path.absolute(), link_token) if is_linked else file_chunks(path)

    return zip_chunks((_name(path.relative_to(source)), content(path)) for path in files)


def _files(folder: Path, avoided: set[Path]) -> Iterator[Path]:
    """Yields the files under a folder in order, without junk and the avoided folders."""
    avoided = avoided | {folder.resolve()}  # A symlink to a parent would loop forever.
    for path in sorted(folder.iterdir()):
        if is_junk(path.name):
            continue
        if not path.exists():
            raise BadInputError(f"{path} is a link to nothing. Remove it, or restore its target.")
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in avoided:
            yield from _files(path, avoided)


def _name(path: Path) -> str:
    """Returns a path as its name in a zip, with any bytes that are not UTF-8 replaced."""
    return path.as_posix().encode(errors="surrogateescape").decode(errors="replace")
