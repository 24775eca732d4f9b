"""Writes a zip as a stream of chunks, so that gigabytes need neither memory nor a file."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any


def zip_chunks(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """Yields a zip of these members, each of which is a name and its content.

    Members are stored, not compressed, and undated: the same content gives the same bytes.
    """
    sink = _Sink()
    with zipfile.ZipFile(sink, "w") as archive:
        for name, chunks in members:
            with archive.open(zipfile.ZipInfo(name), "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield sink.drain()
    yield sink.drain()


class _Sink(io.RawIOBase):
    """A file that keeps what is written to it until it is drained."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(data)
        return len(data)

    def drain(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)
