"""Writing and memory-mapping arrays in NumPy's file format, without a second copy in memory."""

import io
import math
import mmap
import os
import shutil
import struct
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from peerage.shared.errors import BadInputError
from peerage.shared.numerics.arrays import row_blocks

Array = NDArray[Any]
Chunks = Iterator[bytes | memoryview]

_ALIGNMENT = 64  # bytes. A header's length is a multiple of it too.
_CHUNK = 2**18
# A zip member's local header, of which this reads the lengths of the two fields that follow it.
_LOCAL_HEADER = struct.Struct("<26xHH")


def npy_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes:
    header = io.BytesIO()
    layout = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(header, layout)
    return header.getvalue()


def npy_chunks(array: Array) -> Chunks:
    """Yields the content of an array's `.npy` file."""
    yield npy_header(array.dtype, array.shape)
    for rows in row_blocks((len(array), array[:1].size)):
        yield np.ascontiguousarray(array[rows]).reshape(-1).view(np.uint8).data


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """Reads the start of a `.npy` file: the shape, whether columns come first, and the type."""
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)


def bundle_chunks(arrays: Mapping[str, Array]) -> Chunks:
    """Yields a file of named arrays: the names and then each array, as aligned `.npy` files."""
    for array in (np.array(list(arrays)), *arrays.values()):
        yield from npy_chunks(array)
        yield bytes(-array.nbytes % _ALIGNMENT)


def map_bundle(path: Path) -> dict[str, Array]:
    """Memory-maps the arrays that `bundle_chunks` wrote. They stay valid if the file is deleted."""
    with path.open("rb") as file:
        return {name: _map_next(file) for name in _map_next(file).tolist()}


def map_member(file: IO[bytes], archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    """Memory-maps an array of the npz `file`, which is open as `archive`.

    A compressed array is unpacked into a temporary file first.
    """
    with archive.open(member) as stream:
        if member.compress_type != zipfile.ZIP_STORED or isinstance(file, io.BytesIO):
            with tempfile.TemporaryFile() as unpacked:
                shutil.copyfileobj(stream, unpacked, _CHUNK)
                unpacked.seek(0)
                return _map_next(unpacked)
        while stream.read(_CHUNK):  # Reading to the end verifies the checksum.
            pass
    file.seek(_start_of(file, member))
    return _map_next(file, member.file_size)


@dataclass(frozen=True)
class ArrayLink:
    """Where an uncompressed array lies in an npz file on this machine."""

    path: str
    start: int
    modified: int  # the file's time, in nanoseconds

    @classmethod
    def to(cls, path: str, file: IO[bytes], member: zipfile.ZipInfo) -> "ArrayLink":
        return cls(path, _start_of(file, member), os.fstat(file.fileno()).st_mtime_ns)

    def map(self) -> Array:
        with suppress(FileNotFoundError), Path(self.path).open("rb") as file:
            if os.fstat(file.fileno()).st_mtime_ns == self.modified:
                file.seek(self.start)
                return _map_next(file)
        raise BadInputError(f"{self.path} was changed while the command ran. Run it again.")


def _start_of(file: IO[bytes], member: zipfile.ZipInfo) -> int:
    """Returns the position of a member's content in its zip file."""
    file.seek(member.header_offset)
    return sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))) + file.tell()


def _map_next(file: IO[bytes], most_bytes: float = math.inf) -> Array:
    """Memory-maps the `.npy` file that starts at the file's position, and moves on past it."""
    start = file.tell()
    shape, columns_first, dtype = read_header(file)
    offset, size = file.tell(), math.prod(shape) * dtype.itemsize
    content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    if min(shape, default=0) < 0 or offset + size > min(start + most_bytes, len(content)):
        raise ValueError("has an array that is shorter than its header says")
    file.seek(size + -size % _ALIGNMENT, io.SEEK_CUR)
    flat = np.frombuffer(content, dtype, math.prod(shape), offset)
    return flat.reshape(shape, order="F" if columns_first else "C")
