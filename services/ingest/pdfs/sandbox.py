"""Runs MuPDF in a separate process, so that a PDF which hangs or crashes it harms no other.

The process reads a request on each line of standard input, and replies with a line of JSON. An
inspection is a second reply, which follows the reading, so the reading outlives its failure.
"""

import base64
import gc
import json
import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from peerage.services.ingest.pdfs import Extraction
from peerage.services.ingest.pdfs.inspection import Inspection
from peerage.shared import operating_system
from peerage.shared.domain.findings import Box

_NOT_INSPECTED = "was read, but its pages could not be inspected"


class _BadFileError(Exception):
    """The file has crashed the process, or has used up its time."""


class Sandbox:
    """Works on PDFs in a subprocess, which starts with the first file and again after a crash.

    Threads take turns.
    """

    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds = seconds
        self._memory = memory
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def extract(self, path: Path) -> Extraction:
        with self._turn:
            try:
                return Extraction(*self._ask("read", path))
            except _BadFileError as error:
                return Extraction(error=str(error))

    def extract_and_inspect(self, path: Path) -> tuple[Extraction, str]:
        """Returns a PDF's text, and its Inspection as JSON."""
        with self._turn:
            try:
                extraction = Extraction(*self._ask("inspect", path))
            except _BadFileError as error:
                return Extraction(error=str(error)), Inspection(problem=str(error)).to_json()
            try:
                inspection = self._reply()
            except _BadFileError:
                inspection = None
        problem = extraction.error or _NOT_INSPECTED
        return extraction, inspection or Inspection(extraction.pages, problem).to_json()

    def draw(
        self, path: Path, page: int, boxes: Sequence[Box], phrases: Sequence[str]
    ) -> bytes | None:
        """Returns a PNG of a page with these places marked, or None if it cannot be drawn."""
        with self._turn:
            try:
                picture = self._ask("draw", path, page, boxes, phrases)
            except _BadFileError:
                return None
        return base64.b64decode(picture) if picture else None

    def _ask(self, task: str, path: Path, *arguments: object) -> Any:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__, str(self._seconds), str(self._memory)]
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C would look like a file that crashed the reader.
            )
        assert self._process.stdin
        self._process.stdin.write(json.dumps([task, str(path), *arguments]).encode() + b"\n")
        self._process.stdin.flush()
        return self._reply()

    def _reply(self) -> Any:
        assert self._process
        assert self._process.stdout
        if (reply := self._process.stdout.readline()).endswith(b"\n"):
            return json.loads(reply)
        status = self.close()
        if status > 0 or status == -signal.SIGTERM or operating_system.was_killed(status):
            # The file is not to blame, so the failure must not be cached as its result.
            raise ChildProcessError(f"the PDF reader ended with status {status}")
        if operating_system.ran_out_of_time(status):
            raise _BadFileError(f"took more than {self._seconds:g} seconds to read")
        raise _BadFileError("is damaged, or needs too much memory")

    def close(self) -> int:
        """Ends the process, and returns its exit status."""
        process = self._process
        self._process = None
        if process is None:
            return 0
        process.communicate()
        return process.returncode


def _serve(seconds: float, memory: int) -> None:
    """Answers each request that comes on standard input. It runs in the sandbox's process."""
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    from peerage.services.ingest.pdfs import extraction, inspecting, pictures

    def answers(task: str, path: str, *arguments: Any) -> Iterator[object]:
        if task == "draw":
            yield base64.b64encode(pictures.draw(Path(path).read_bytes(), *arguments)).decode()
            return
        seen_pages: list[Any] | None = [] if task == "inspect" else None
        try:
            data = Path(path).read_bytes()
            reading = extraction.extract(data, seen_pages)
        except MemoryError:
            data, reading = b"", Extraction(error="needs too much memory")
            seen_pages = None if seen_pages is None else []
        yield reading
        if seen_pages is not None:
            try:
                yield inspecting.inspect(data, reading, seen_pages).to_json()
            except Exception:
                logging.getLogger(__name__).exception("The inspection of %s failed", path)
                yield None

    operating_system.limit_memory(memory)
    # A PDF makes millions of objects with few cycles, so they are collected once, after it.
    gc.freeze()
    gc.disable()
    for line in sys.stdin:
        operating_system.end_after(seconds)
        for answer in answers(*json.loads(line)):
            operating_system.end_after(0)  # Half a reply would look like a crash.
            replies.write(json.dumps(answer) + "\n")
            operating_system.end_after(seconds)
        operating_system.end_after(0)
        gc.collect()


if __name__ == "__main__":
    try:
        _serve(float(sys.argv[1]), int(sys.argv[2]))
    except (BrokenPipeError, FileNotFoundError):  # The job has been stopped, and its files removed.
        os._exit(1)
