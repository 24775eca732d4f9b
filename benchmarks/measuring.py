"""Measuring a piece of work in a process of its own, so that its peak memory is its own."""

import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

REFERENCE_DATA = Path(__file__).parents[2] / "shared" / "data"


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0  # the peak of the whole process

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} CPU-s, {self.megabytes:,.0f} MB"


@contextmanager
def measured():
    cost, started, used = Cost(), time.perf_counter(), time.process_time()
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    yield cost
    cost.seconds, cost.cpu_seconds = time.perf_counter() - started, time.process_time() - used
    cost.megabytes = _peak_megabytes("self")


@contextmanager
def family_measured():
    """The CPU time of this process and all that it started, and the peak of the busiest one."""

    def cpu_seconds():
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return {process.pid: sum(process.cpu_times()[:2]) for process in family}

    cost, before = Cost(), cpu_seconds()
    for pid in before:
        Path(f"/proc/{pid}/clear_refs").write_text("5")
    yield cost
    used = {pid: seconds - before.get(pid, 0) for pid, seconds in cpu_seconds().items()}
    cost.cpu_seconds, cost.megabytes = sum(used.values()), _peak_megabytes(max(used, key=used.get))


def _peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def deployment_measured():
    """Time, and the sampled memory of all that this process started. A shared page counts once."""
    cost, started, over = Cost(), time.perf_counter(), threading.Event()

    def watch():
        while not over.wait(1):
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                used = sum(process.memory_full_info().pss for process in family)
                cost.megabytes = max(cost.megabytes, used / 2**20)

    threading.Thread(target=watch).start()
    try:
        yield cost
    finally:
        cost.seconds = time.perf_counter() - started
        over.set()


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
