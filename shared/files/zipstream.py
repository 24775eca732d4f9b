"""Writes a zip as a stream of chunks, so that gigabytes need neither memory nor a file."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

_CHUNK = 2**18


def zip_chunks(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Yields a zip of these members. Each has a name and its content.

    Members are stored, not compressed, and undated: the same content gives the same bytes.
    """
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, content in members:
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                for chunk in content:
                    member.write(chunk)
                    if sink.size >= _CHUNK:  # Each chunk of an upload is a system call.
                        yield sink.drain()
    yield sink.drain()


class _Sink(io.RawIOBase):
    """A file that keeps what is written to it until it is drained."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []
        self.size = 0

    def write(self, data: Any) -> int:
        self._chunks.append(data)
        self.size += len(data)
        return len(data)

    def drain(self) -> bytes:
        chunks, self._chunks, self.size = self._chunks, [], 0
        return b"".join(chunks)
