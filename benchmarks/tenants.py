"""One organisation's reads and saves, while another imports 400,000 bids and sends a storm."""

import multiprocessing
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np

from tests.support import servers, stacks
from tests.support.folders import zipped

BIDS, SAVERS, READERS = 400_000, 45, 20
BID = {"paper": "1", "reviewer": "r1", "bid": "yes"}


def storm(url, key, conference, over):
    """Single saves and lists of the busy organisation, each sent once the last is answered."""
    headers, limits = {"Authorization": f"Bearer {key}"}, httpx.Limits(max_connections=None)
    http = httpx.Client(base_url=url, headers=headers, limits=limits, timeout=600, trust_env=False)
    path = f"/v1/conferences/{conference}/bids"

    def send(is_save):
        while not over.is_set():
            with suppress(httpx.TransportError):
                http.post(path, json=BID) if is_save else http.get(path)

    with http, ThreadPoolExecutor(SAVERS + READERS) as pool:
        pool.map(send, [True] * SAVERS + [False] * READERS)


def timed(request, *arguments, **options):
    started = time.perf_counter()
    request(*arguments, **options).raise_for_status()
    return time.perf_counter() - started


def report(name, stack, upload, *, saves):
    key, spawn = stack.new_key(), multiprocessing.get_context("spawn")
    with stack.client(key) as busy, stack.client() as other:
        large, small = (busy.create_conference(name).id for name in ("Large", "Small"))
        http, path = (
            other.session.http,
            f"/v1/conferences/{other.create_conference('Other').id}/bids",
        )

        def sample():
            time.sleep(0.05)
            return timed(http.get, path), timed(http.post, path, json=BID) if saves else 0

        quiet = [sample() for _ in range(100)]
        pending, over = busy.import_folder(large, upload, prepare=False), spawn.Event()
        stormer = spawn.Process(target=storm, args=(stack.url, key, small, over))
        stormer.start()
        with ThreadPoolExecutor(1) as pool:
            importing, loaded = pool.submit(pending.wait), []
            while not importing.done():
                loaded.append(sample())
            importing.result()
        over.set()
        stormer.join()
    for label, samples in (("quiet", quiet), ("loaded", loaded)):
        reads, writes = 1000 * np.percentile(samples, 99, axis=0)
        of_saves = f", saves {writes:.0f} ms" if saves else ""
        print(f"{name}, {label}: p99 of {len(samples)} reads {reads:.0f} ms{of_saves}")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        rows = "".join(f"{n % 5526},r{n % 7877},willing\n" for n in range(BIDS))
        (upload := scratch / "bids.zip").write_bytes(
            zipped({"bids.csv": f"paper,reviewer,bid\n{rows}".encode()})
        )
        with stacks.embedded(scratch) as stack:
            report("SQLite", stack, upload, saves=False)
        with (
            servers.postgres() as postgres,
            servers.rabbitmq() as rabbitmq,
            stacks.distributed(scratch, postgres, rabbitmq) as stack,
        ):
            report("Postgres", stack, upload, saves=True)


if __name__ == "__main__":
    main()
