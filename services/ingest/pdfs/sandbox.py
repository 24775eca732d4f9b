"""Runs MuPDF in a separate process, so that a PDF which hangs or crashes it harms no other.

The process reads a path on each line of standard input, and replies with a line of JSON.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from peerage.services.ingest.pdfs import Extraction
from peerage.shared import operating_system


class Sandbox:
    """Reads PDFs in a subprocess, which starts with the first file and again after a crash."""

    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds = seconds
        self._memory = memory
        self._process: subprocess.Popen[bytes] | None = None

    def extract(self, path: Path) -> Extraction:
        if self._process is None or self._process.poll() is not None:
            command = [sys.executable, "-P", "-m", __name__, str(self._seconds), str(self._memory)]
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C would look like a file that crashed the reader.
            )
        assert self._process.stdin
        assert self._process.stdout
        self._process.stdin.write(json.dumps(str(path)).encode() + b"\n")
        self._process.stdin.flush()
        if (reply := self._process.stdout.readline()).endswith(b"\n"):
            return Extraction(*json.loads(reply))
        status = self.close()
        if status > 0 or status == -signal.SIGTERM or operating_system.was_killed(status):
            # The file is not to blame, so the failure must not be cached as its result.
            raise ChildProcessError(f"the PDF reader ended with status {status}")
        if operating_system.ran_out_of_time(status):
            return Extraction(error=f"took more than {self._seconds:g} seconds to read")
        return Extraction(error="is damaged, or needs too much memory")

    def close(self) -> int:
        """Ends the process, and returns its exit status."""
        process = self._process
        self._process = None
        if process is None:
            return 0
        process.communicate()
        return process.returncode


def _serve(seconds: float, memory: int) -> None:
    """Extracts each PDF whose path comes on standard input. It runs in the sandbox's process."""
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    from peerage.services.ingest.pdfs.extraction import extract

    operating_system.limit_memory(memory)
    for line in sys.stdin:
        operating_system.end_after(seconds)
        try:
            extraction = extract(Path(json.loads(line)).read_bytes())
        except MemoryError:
            extraction = Extraction(error="needs too much memory")
        operating_system.end_after(0)
        replies.write(json.dumps(extraction) + "\n")


if __name__ == "__main__":
    try:
        _serve(float(sys.argv[1]), int(sys.argv[2]))
    except (BrokenPipeError, FileNotFoundError):  # The job has been stopped, and its files removed.
        os._exit(1)
