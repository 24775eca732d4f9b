"""A seeded fault harness: mixed jobs, while processes are killed, frozen and restarted."""

import asyncio
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import sqlalchemy as sa

from peerage.client import Client
from peerage.shared import synthetic
from peerage.shared.errors import UnavailableError
from peerage.shared.runtime.events import Event, queued
from peerage.shared.runtime.events.rabbit import RabbitBus
from peerage.shared.runtime.jobs.specs import SPECS
from peerage.shared.storage import schema

SETTINGS = {"max_attempts": 100, "lease_seconds": 3, "backoff_seconds": 0.01, "announce_seconds": 2}
JOBS = (
    *("import", "scores", "assignment", "decisions"),
    *("import", "refill", "swap", "decisions", "override", "export"),
)
_VARIETIES = 2


def run(stack, servers, folder, conferences, seed, restarts_broker=True):
    """Runs the JOBS in each conference. Returns how many faults there were."""
    folders = [
        synthetic.generate(12, seed=n).write(folder / str(n), pdfs=True) for n in range(_VARIETIES)
    ]
    keys = [stack.new_key() for _ in range(conferences + _VARIETIES)]

    def one(number):  # In an organisation of its own, as people's archives would mix.
        with Client(stack.url, keys[number], retries=60, trust_env=False) as client:
            return _conference(client, folders[number % _VARIETIES])

    expected = [one(number)[1] for number in range(_VARIETIES)]
    trouble = _Trouble(stack, servers, random.Random(seed), restarts_broker)
    trouble.start()
    try:
        with ThreadPoolExecutor(3) as pool:
            found = list(pool.map(one, range(_VARIETIES, len(keys))))
    finally:
        trouble.over.set()
        trouble.join()
    assert trouble.error is None
    assert [results for _, results in found] == [
        expected[n % _VARIETIES] for n in range(conferences)
    ]
    with stack.database.read() as tx:
        for conference, _ in found:
            jobs = schema.jobs.c
            asked = sa.select(jobs.kind).filter_by(conference_id=conference, parent_id=None)
            with_runs = asked.join(schema.runs, schema.runs.c.id == jobs.id)
            assert sorted(tx.scalars(with_runs)) == sorted(JOBS)
    return trouble.count


def _conference(client, folder):
    conference = client.create_conference("Synthetic").id
    started = [
        client.import_folder(conference, folder, prepare=False),
        client.score(conference, model="lm"),
    ]
    started += [client.match(conference), client.decide(conference)]
    _, scores, assignment, decisions = (pending.wait() for pending in started)
    first = [scores.best_scores, list(client.pairs(assignment)), list(client.decisions(decisions))]
    return conference, [*first, *_changes(client, conference, folder, first[1][0])]


def _changes(client, conference, folder, seat):
    """A sync, and then a late paper that the refill has scored first, a swap and an override."""
    client.import_folder(conference, folder, prepare=False, sync=True).wait()
    client.save(conference, "papers", [{"id": "late", "title": "Moss", "abstract": "On moss."}])
    client.delete(conference, "reviews", seat.paper, seat.reviewer)  # It would keep its seat.
    client.refill(conference, settings={"max_load": 12})
    swapped = client.swap(conference, {"paper": seat.paper, "remove": seat.reviewer}).wait()
    client.decide(conference)
    overridden = client.override(conference, seat.paper, "accept", author="A", note="B").wait()
    export = client.export(conference, "hotcrp").wait()
    return [list(client.pairs(swapped)), list(client.decisions(overridden)), sorted(export.files)]


class _Trouble(threading.Thread):
    def __init__(self, stack, servers, rng, restarts_broker):
        super().__init__()
        self.over, self.count, self.error = threading.Event(), 0, None
        self._stack, self._rng, self._restarts_broker = stack, rng, restarts_broker
        self._daemons = stack.daemons | {name: server.daemon for name, server in servers.items()}

    def run(self):
        try:
            while not self.over.is_set():
                for name in self._rng.sample(sorted(self._daemons), len(self._daemons)):
                    if self.over.wait(self._rng.uniform(1, 3)):
                        return
                    self._duplicate_messages()
                    self._strike(name, self._daemons[name])
                    self.count += 1
        except Exception as error:
            self.error = error

    def _strike(self, name, daemon):
        own = psutil.Process(daemon.process.pid)
        family, kills = [own, *own.children(recursive=True)], self._rng.random() < 0.6
        if kills and (name != "rabbitmq" or self._restarts_broker):
            _signal(family, signal.SIGKILL)
            daemon.process.wait()
            psutil.wait_procs(family, 1)
            daemon.start().wait_for_port()
        else:
            _signal(family, signal.SIGSTOP)
            time.sleep(self._rng.uniform(1, 1.5 * SETTINGS["lease_seconds"]))
            _signal(family, signal.SIGCONT)

    def _duplicate_messages(self):
        async def publish(rows):
            bus = RabbitBus(self._stack.settings["amqp_url"])
            with suppress(UnavailableError):
                for row in rows:
                    kind = queued(SPECS[row.kind].service)
                    await bus.publish(
                        Event(id=row.id, type=kind, job_id=row.id, conference_id=row.conference_id)
                    )
            await bus.close()

        with suppress(sa.exc.OperationalError), self._stack.database.read() as tx:
            asyncio.run(
                publish(
                    tx.execute(
                        schema.jobs.select().order_by(schema.jobs.c.id.desc()).limit(10)
                    ).all()
                )
            )


def _signal(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
