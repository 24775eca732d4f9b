"""Records what this checkout offers and stores, for later versions to be held against.

Run `python -m tests.release.freeze NAME` on the commit that is released. It writes
`tests/release/data/NAME`, which never changes afterwards.
"""

import importlib
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.blobs import open_blobs
from tests.release import replies, sample
from tests.support import interface, programs, servers, stacks, web

DATA = Path(__file__).with_name("data")


def freeze_interface(target):
    (target / "openapi.json").write_text(interface.openapi())
    (target / "help.txt").write_text(interface.command_help())


def freeze_store(target, scratch, deployment, copy_database):
    """`deployment` starts on the same store each time: whole, or as the gateway alone."""
    with web.site({"/hook": "thanks"}) as site, deployment() as stack:
        settled, busy = (
            sample.settle(stack, name, stack.new_key(name), scratch, f"{site.url}/hook")
            for name in ("settled", "busy")
        )
        with stack.client(settled["key"]) as client:
            settled["contradicting_loads"] = sample.contradict_loads(client)
            urls = replies.urls(client, settled["conference"], settled["webhook"]["id"])
            settled["replies"] = {url: replies.read(client, url) for url in urls}
        with stack.client(busy["key"]) as client:
            swaps = sample.prepare_queue(client, busy["conference"])

    packed = scratch / "packed"
    with deployment(workers=False) as stack, stack.client(busy["key"]) as client:
        conferences = sample.queue(stack, "busy", client, busy["conference"], swaps)
        _start_shards(stack)
        queued = [job.id for each in conferences for job in client.jobs(each) if not job.finished]
        shutil.copytree(stack.urls["blob_url"].removeprefix("file://"), packed / "blobs")
        copy_database(stack.urls["database_url"], packed)

    # With no network allowed, the deliveries of these jobs' events go nowhere.
    with deployment(allowed_networks="") as stack, stack.client(busy["key"]) as client:
        busy["outcomes"] = {job: replies.outcome(client, job) for job in queued}
    (packed / "contents.json").write_text(json.dumps({"settled": settled, "busy": busy}))
    shutil.make_archive(target, "zip", packed)


def _start_shards(stack):
    """Takes the first import, the harvest and the preparation as far as their shards."""
    config, waits = Config(**stack.urls), []
    for service in ("ingest", "ingest", "scoring"):
        with stack.database.write() as tx:
            claim = lifecycle.claim(tx, service, 60)
        blobs = open_blobs(config.blob_url, claim.scope.organisation)
        request = claim.job.request
        work = Work(claim.id, claim.scope, request, config, stack.database, blobs, lambda *_: None)
        handlers = importlib.import_module(f"peerage.services.{service}.jobs").HANDLERS
        waits.append((claim, handlers[claim.job.kind](work)))
    for claim, wait in waits:
        with stack.database.write() as tx:
            lifecycle.wait(tx, claim, wait.shards, wait.step, wait.until)


def _copy_sqlite(url, folder):
    with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
        connection.execute("VACUUM INTO ?", [str(folder / "peerage.db")])


def _dump_postgres(url, folder):
    """As plain statements, without the settings and psql commands that only newer servers know."""
    pg_dump = programs.require("initdb").with_name("pg_dump")
    dump = subprocess.check_output([pg_dump, "--inserts", "--no-owner", url], text=True)
    portable = re.sub(r"^(SET \w+ = .*;|\\(un)?restrict \w+)\n", "", dump, flags=re.MULTILINE)
    # Without its quotation marks, a negative zero would be read as the whole number 0.
    (folder / "peerage.sql").write_text(re.sub(r"(?<=, )-0(?=[,)])", "'-0'", portable))


def main(name):
    (target := DATA / name).mkdir(parents=True)
    freeze_interface(target)
    with tempfile.TemporaryDirectory() as scratch:
        deployment = partial(stacks.embedded, Path(scratch))
        freeze_store(target / "sqlite", Path(scratch), deployment, _copy_sqlite)
    with (
        tempfile.TemporaryDirectory() as scratch,
        servers.postgres() as postgres,
        servers.rabbitmq() as rabbitmq,
    ):
        database = {"database_url": postgres.new_database()}
        deployment = partial(stacks.distributed, Path(scratch), postgres, rabbitmq, **database)
        freeze_store(target / "postgres", Path(scratch), deployment, _dump_postgres)


if __name__ == "__main__":
    main(sys.argv[1])
