"""Throwaway Postgres and RabbitMQ servers, bound to loopback."""

import json
import os
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg

from tests.support import programs
from tests.support.processes import LOOPBACK, Daemon, free_port, until

_VHOSTS = 16


class Postgres:
    def __init__(self, daemon, password):
        self.daemon = daemon
        self._url = f"postgresql://peerage:{password}@{LOOPBACK}:{daemon.port}"

    def answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(f"{self._url}/postgres"):
            return True

    def new_database(self, template=None):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(f"{self._url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template or 'template1'}")
        return f"{self._url}/{name}"


@contextmanager
def postgres():
    # Postgres refuses root, and `nobody` may be unable to reach a checkout in root's home.
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    initdb, port, password = programs.require("initdb"), free_port(), secrets.token_hex(12)
    with tempfile.TemporaryDirectory(prefix="peerage-postgres-") as name:
        folder = Path(name)
        (folder / "password").write_text(password)
        if user:
            shutil.chown(folder, "nobody")
        options = "-U peerage -A scram-sha-256 --pwfile password -E UTF8 --locale C --no-sync"
        subprocess.run(
            [initdb, "data", *options.split()], cwd=folder, check=True, capture_output=True, **user
        )
        command = [initdb.with_name("postgres"), "-D", "data", "-h", LOOPBACK, "-p", port, "-k", ""]
        command.append("-F")  # No fsync: the data need not survive a crash of the machine.
        with Daemon(command, port, folder / "log", signal.SIGINT, cwd=folder, **user) as daemon:
            server = Postgres(daemon.wait_for_port(), password)
            until(server.answers)
            yield server


class RabbitMQ:
    def __init__(self, daemon, password):
        self.daemon = daemon
        url = f"amqp://peerage:{password}@{LOOPBACK}:{daemon.port}"
        self._unused = [f"{url}/test{number}" for number in range(_VHOSTS)]

    def new_vhost(self):
        return self._unused.pop()


@contextmanager
def rabbitmq():
    script = programs.require("rabbitmq-server")
    port, epmd_port, password = free_port(), free_port(), secrets.token_hex(12)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="peerage-rabbit-")))
        _configure_rabbitmq(folder, port, password)
        environment = {
            "PATH": f"{programs.PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "ERL_EPMD_ADDRESS": LOOPBACK,
            "ERL_EPMD_PORT": str(epmd_port),
            "RABBITMQ_NODENAME": f"peerage{port}@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-kernel inet_dist_use_interface {127,0,0,1} "
            "+sbwt none +sbwtdcpu none +sbwtdio none",
        }
        epmd = Daemon([programs.require("epmd")], epmd_port, folder / "epmd.log", env=environment)
        stack.enter_context(epmd).wait_for_port()
        daemon = Daemon([script], port, folder / "log", signal.SIGKILL, env=environment, cwd=folder)
        yield RabbitMQ(stack.enter_context(daemon).wait_for_port(), password)


def _configure_rabbitmq(folder, port, password):
    vhosts = [f"test{number}" for number in range(_VHOSTS)]
    everything = {"user": "peerage", "configure": ".*", "write": ".*", "read": ".*"}
    definitions = {
        "users": [{"name": "peerage", "password": password, "tags": ""}],
        "vhosts": [{"name": name} for name in vhosts],
        "permissions": [everything | {"vhost": name} for name in vhosts],
    }
    (folder / "definitions.json").write_text(json.dumps(definitions))
    (folder / "plugins").write_text("[].")
    (folder / "rabbitmq.conf").write_text(
        f"listeners.tcp.1 = {LOOPBACK}:{port}\nload_definitions = {folder / 'definitions.json'}\n"
    )


@contextmanager
def s3():
    """SeaweedFS with one bucket. Yields the variables that reach it."""
    names = ("master", "volume", "filer", "s3")
    ports = {f"{name}.port{kind}": free_port() for name in names for kind in ("", ".grpc")}
    secret, weed = secrets.token_hex(12), programs.require("weed")
    with tempfile.TemporaryDirectory(prefix="peerage-s3-") as name:
        folder = Path(name)
        identity = {"name": "test", "actions": ["Admin", "Read", "List", "Write"]}
        identity["credentials"] = [{"accessKey": "test", "secretKey": secret}]
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            "ip": LOOPBACK,
            "ip.bind": LOOPBACK,
            "dir": folder,
            "s3.config": "s3.json",
            **ports,
        }
        options |= {"master.volumeSizeLimitMB": 64, "master.telemetry": "false", "volume.max": 20}
        options |= {"s3.port.iceberg": 0}
        command = [weed, "server", "-s3", *(f"-{key}={value}" for key, value in options.items())]
        with Daemon(
            command, ports["s3.port"], folder / "log", signal.SIGKILL, cwd=folder
        ) as daemon:
            daemon.wait_for_port()
            url = f"http://{LOOPBACK}:{ports['filer.port']}/buckets/blobs/"
            until(lambda: httpx.post(url, trust_env=False).is_success)
            yield {
                "AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{daemon.port}",
                "AWS_ALLOW_HTTP": "true",
                "AWS_REGION": "us-east-1",
                "AWS_ACCESS_KEY_ID": "test",
                "AWS_SECRET_ACCESS_KEY": secret,
            }
