"""200 polls of a job a second, for a minute, while two workers keep both cores busy.

The job is the dearest kind to poll: it waits on the 1,300 shards that embed a conference of IJCNN
2025's size.
"""

import http.client
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.conference import IJCNN, write_conference
from tests.support import servers, stacks
from tests.support.processes import LOOPBACK, until

POLLS_PER_SECOND, POLL_SECONDS, CONNECTIONS = 200, 60, 20


def time_polls(stack, key, job):
    """A poll is timed from when it was due, so a stall counts against all that it delays."""
    start, count = time.perf_counter() + 1, POLLS_PER_SECOND * POLL_SECONDS

    def poll(first):
        port, found = stack.daemons["gateway"].port, []
        with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
            for due in start + np.arange(first, count, CONNECTIONS) / POLLS_PER_SECOND:
                time.sleep(max(0, due - time.perf_counter()))
                connection.request("GET", job, headers={"Authorization": f"Bearer {key}"})
                with connection.getresponse() as reply:
                    reply.read()
                found.append((1000 * (time.perf_counter() - due), reply.status != 200))
        return found

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        times, errors = np.concatenate(list(pool.map(poll, range(CONNECTIONS)))).T
    median, slowest = np.percentile(times, [50, 99])
    print(f"polls: {errors.sum():.0f} errors, median {median:.0f} ms, 99% within {slowest:.0f} ms")


def start_embedding(client, folder):
    write_conference(folder, *IJCNN)
    conference = client.create_conference("Synthetic benchmark").id
    client.import_folder(conference, folder).wait()
    pending = client.score(conference, model="embedding")
    until(lambda: pending.refresh().progress > 0.002, 300)
    return pending


def main():
    with (
        tempfile.TemporaryDirectory() as name,
        servers.postgres() as postgres,
        servers.rabbitmq() as rabbitmq,
        stacks.distributed(Path(name), postgres, rabbitmq, slots=2) as stack,
        stack.client(key := stack.new_key()) as client,
    ):
        pending = start_embedding(client, Path(name, "conference"))
        time_polls(stack, key, f"/v1/jobs/{pending.job.id}")
        print(f"the job is {pending.refresh().state}, at {pending.job.progress:.1%}")


if __name__ == "__main__":
    main()
