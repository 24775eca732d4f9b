"""What one organisation, or one failing server, can do to the others."""

import errno
import os
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import psutil
import pytest
import sqlalchemy as sa
from psycopg.errors import DiskFull
from sqlalchemy.exc import OperationalError

from peerage.services.gateway.http.problems import problem_of
from peerage.shared.domain.scope import Scope
from peerage.shared.identity import keys
from peerage.shared.records import erasure, versions
from tests.shared.runtime.jobs.handlers import fill_the_disk
from tests.support import servers, stacks
from tests.support.processes import LOOPBACK, until

BID = {"paper": "1", "reviewer": "a", "bid": "yes"}
_WAITING = """
    SELECT count(*) FROM pg_stat_activity
    WHERE wait_event = 'advisory' AND datname = current_database()
"""


@contextmanager
def saves_held_up(stack, client, conference, count):
    """Yields a transaction with the lock of a long import, and the saves that wait for it."""
    url = f"/v1/conferences/{conference}/bids"
    with ThreadPoolExecutor(count) as pool, stack.database.write() as tx:
        scope = Scope(keys.find(tx, stacks.key_of(client)).organisation, conference)
        versions.lock_records(tx, scope)
        saves = [pool.submit(client.session.http.post, url, json=BID) for _ in range(count)]
        until(lambda: stack.database.read_once(lambda own: own.scalar(sa.text(_WAITING))) >= 2)
        yield tx, scope, saves


def test_one_organisations_waiting_saves_hold_up_no_other(distributed):
    with distributed.client() as busy, distributed.client() as other:
        conference = busy.create_conference("Busy").id
        with saves_held_up(distributed, busy, conference, 60) as (_, _, saves):
            own = other.create_conference("Other").id
            assert other.save(own, "bids", [BID]).changes["bids"].added == 1
            assert busy.conference(conference).name == "Busy"
            assert not any(save.done() for save in saves)
            assert distributed.database.read_once(lambda tx: tx.scalar(sa.text(_WAITING))) == 2
        assert {save.result().status_code for save in saves} == {200}


def test_a_save_that_races_its_conferences_deletion_is_not_found(distributed):
    with distributed.client() as client:
        conference = client.create_conference("Brief").id
        with saves_held_up(distributed, client, conference, 2) as (tx, scope, saves):
            erasure.erase_conference(tx, scope)
        assert {save.result().status_code for save in saves} == {404}


def test_blob_storage_that_takes_nothing_is_not_ready(tmp_path):
    with stacks.embedded(tmp_path, workers=False) as stack, stack.client() as client:
        http, blobs = client.session.http, tmp_path / "store" / "blobs"
        conference = client.create_conference("Synthetic").id
        shutil.rmtree(blobs)
        blobs.touch()
        assert http.post(f"/v1/conferences/{conference}/imports", content=b"x").status_code == 503
        until(lambda: "blob storage" in http.get("/readyz").text)
        blobs.unlink()
        until(lambda: http.get("/readyz").is_success)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_full_disk_is_507_whoever_reports_it(database):
    with pytest.raises(OperationalError) as of_sqlite, database.write() as tx:
        fill_the_disk(tx)
    errors = of_sqlite.value, OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), DiskFull()
    assert [problem_of(error).status for error in errors] == [507] * 3


def test_a_frozen_postgres_gives_503_until_it_thaws(tmp_path, rabbitmq):
    with (
        servers.postgres() as own,
        stacks.distributed(tmp_path, own, rabbitmq, workers=False) as stack,
        stack.client() as client,
    ):
        http, server = client.session.http, psutil.Process(own.daemon.process.pid)
        http.timeout = httpx.Timeout(60)
        server.send_signal(signal.SIGSTOP)
        family = [server, *server.children()]
        try:
            for process in family:
                process.send_signal(signal.SIGSTOP)
            replies = http.get("/v1/conferences"), http.get("/readyz"), http.get("/healthz")
        finally:
            for process in family:
                process.send_signal(signal.SIGCONT)
        assert [reply.status_code for reply in replies] == [503, 503, 200]
        until(lambda: http.get("/v1/conferences").is_success)


def test_strangers_who_send_slowly_hold_up_no_login(embedded):
    start = (
        "POST /login HTTP/1.1\r\nHost: here\r\nContent-Length: 100\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n\r\nemail="
    )
    with ExitStack() as stack, httpx.Client(base_url=embedded.url, trust_env=False) as http:
        for _ in range(5):
            address = LOOPBACK, embedded.daemons["gateway"].port
            stack.enter_context(socket.create_connection(address)).sendall(start.encode())
        assert http.get("/v1/conferences").status_code == 401  # By now they have been taken up.
        form = {"email": "nobody@synthetic.example", "password": "wrong"}
        assert http.post("/login", data=form, timeout=20).status_code < 500
