"""Zipping a conference folder while it is uploaded."""

import json
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from peerage.shared.errors import BadInputError
from peerage.shared.files.disk import file_chunks, is_junk
from peerage.shared.files.zipstream import zip_chunks


def packed(source: Path, exclude: Collection[Path] = (), link_token: str = "") -> Iterator[bytes]:
    """Returns the chunks of a zip file, or of a folder that is zipped as it is read.

    The folder is listed at once, so that a missing file is reported before the upload starts.
    A `link_token` is from a command's own server, which reads the files where they are. The zip
    then has one member, named by that token, with the path of each file.
    """
    if source.is_file():
        return file_chunks(source)
    if not source.is_dir():
        raise BadInputError(f"There is no folder or zip at {source}.")
    files = list(_files(source.absolute(), {path.resolve() for path in exclude}))
    if link_token:
        return zip_chunks([(link_token, [json.dumps(files).encode()])])
    return zip_chunks((name, file_chunks(Path(path))) for name, path in files)


def _files(folder: Path, avoided: set[Path], prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yields each file's name in the zip and its path, without junk and the avoided folders."""
    avoided = avoided | {folder.resolve()}  # A symlink to a parent would loop forever.
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if is_junk(entry.name):
            continue
        name = prefix + entry.name.encode(errors="surrogateescape").decode(errors="replace")
        if entry.is_file():
            yield name, entry.path
        elif not (path := Path(entry.path)).exists():
            raise BadInputError(f"{path} is a link to nothing. Remove it, or restore its target.")
        elif path.is_dir() and path.resolve() not in avoided:
            yield from _files(path, avoided, f"{name}/")
