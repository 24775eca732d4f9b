"""Every call that only Unix or only Linux has. Elsewhere each one does the next best thing."""

import ctypes
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

_NICENESS = 10
_PR_SET_PDEATHSIG = 1
_SECONDS_TO_CLEAN_UP = 5


def lower_priority() -> None:
    """Lowers this process's priority, so that requests and heartbeats come before computing."""
    if sys.platform != "win32":
        os.nice(_NICENESS)
        with suppress(OSError):  # Linux may weigh whole sessions, and a worker leads its own.
            Path("/proc/self/autogroup").write_text(str(_NICENESS))


def end_with_parent() -> None:
    """Has Linux kill this process when its parent ends, even in the middle of native code."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def give_memory_back() -> None:
    """Returns freed memory to the operating system.

    Otherwise glibc would keep what a large job freed, while the next stage needs it in another
    process.
    """
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def limit_memory(most_bytes: int) -> None:
    """Limits this process's memory. Only Linux enforces the limit."""
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (most_bytes, most_bytes))


def end_after(seconds: float) -> None:
    """Has this process ended after so long, even in native code. 0 cancels that."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)


def ran_out_of_time(status: int) -> bool:
    """Says whether a process with this exit status was ended by `end_after`."""
    return sys.platform != "win32" and status == -signal.SIGALRM


def was_killed(status: int) -> bool:
    """Says whether a process with this exit status was killed, as for lack of memory."""
    return sys.platform != "win32" and status == -signal.SIGKILL


class FolderLock:
    """A lock on a folder, which ends with its `with` block, or with its process.

    Where the system or the disk has no such locks, nobody can tell that they are alone.
    """

    def __init__(self, folder: Path) -> None:
        self._handle = None if sys.platform == "win32" else os.open(folder, os.O_RDONLY)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._handle is not None:
            os.close(self._handle)

    def take_alone(self) -> bool | None:
        """Takes the lock unless somebody holds it. Returns whether it did, or None if unknown."""
        if sys.platform == "win32" or self._handle is None:
            return None
        import fcntl

        try:
            fcntl.flock(self._handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return False if isinstance(error, BlockingIOError) else None
        return True

    def share(self) -> None:
        """Holds the lock together with others, once nobody holds it alone."""
        if sys.platform != "win32" and self._handle is not None:
            import fcntl

            with suppress(OSError):
                fcntl.flock(self._handle, fcntl.LOCK_SH)


def interrupt_when_ended() -> None:
    """Makes `kill` and a closed terminal act as Ctrl-C, so that the program cleans up.

    For a few seconds, a further signal is ignored, as it would stop the cleaning.
    """
    ignored_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal ignored_until
        if time.monotonic() > ignored_until:
            ignored_until = time.monotonic() + _SECONDS_TO_CLEAN_UP
            raise KeyboardInterrupt

    endings = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32":
        endings.append(signal.SIGHUP)
    for each in endings:
        if signal.getsignal(each) != signal.SIG_IGN:  # as under nohup
            signal.signal(each, interrupt)


def user_id() -> int:
    """Returns the id that `stat` gives as the owner of this user's files. On Windows it is 0."""
    return 0 if sys.platform == "win32" else os.getuid()
