"""200 polls a second, for a minute, while two workers keep both cores busy.

First they ask for the dearest kind of job to poll: it waits on the 1,300 shards that embed a
conference of IJCNN 2025's size. Then they ask for each of those shards in turn.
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


def time_polls(stack, key, jobs):
    """A poll is timed from when it was due, so a stall counts against all that it delays."""
    start, count = time.perf_counter() + 1, POLLS_PER_SECOND * POLL_SECONDS
    headers = {"Authorization": f"Bearer {key}"}

    def poll(first):
        port, found = stack.daemons["gateway"].port, []
        with closing(http.client.HTTPConnection(LOOPBACK, port)) as connection:
            for number in range(first, count, CONNECTIONS):
                due, job = start + number / POLLS_PER_SECOND, jobs[number % len(jobs)]
                time.sleep(max(0, due - time.perf_counter()))
                connection.request("GET", f"/v1/jobs/{job}", headers=headers)
                with connection.getresponse() as reply:
                    reply.read()
                found.append((1000 * (time.perf_counter() - due), reply.status != 200))
        return found

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        times, errors = np.concatenate(list(pool.map(poll, range(CONNECTIONS)))).T
    median, slowest = np.percentile(times, [50, 99])
    print(
        f"polls of {len(jobs):,} jobs: {errors.sum():.0f} errors, "
        f"median {median:.0f} ms, 99% within {slowest:.0f} ms"
    )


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
        time_polls(stack, key, [pending.job.id])
        jobs = client.jobs(pending.job.conference)
        time_polls(stack, key, [job.id for job in jobs if job.kind == "features"])
        print(f"the job is {pending.refresh().state}, at {pending.job.progress:.1%}")


if __name__ == "__main__":
    main()
