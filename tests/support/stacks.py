"""peerage as users deploy it: `peerage serve`, or five processes on Postgres and RabbitMQ."""

import os
import secrets
import ssl
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

import httpx
import yaml

from peerage.client import Client
from peerage.shared.identity import keys
from peerage.shared.storage.database import Database
from tests.support.processes import LOOPBACK, Daemon, free_port, until
from tests.support.programs import CHECKOUT

PEERAGE = [sys.executable, "-P", "-m", "peerage"]
OPERATOR_TOKEN = secrets.token_hex(16)
# Every import of archives starts to embed them in the background, which takes a core for seconds.
NO_ENCODER = {"encoders": "none"}
_FOR_STAND_INS = {
    "allowed_networks": LOOPBACK,
    "crawl_delay_seconds": 0,
    "webhook_backoff_seconds": 0,
}
# The stacks speak plain HTTP. Loading the certificate authorities would take 20 ms a client.
_NO_AUTHORITIES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def environment(source=None, **settings):
    """This process's, with no PEERAGE_ setting but these, and no cache of features.

    `source` is a folder from which to import peerage, in place of this checkout.
    """
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PEERAGE_")}
    settings.setdefault("feature_cache", "none")
    own = {f"PEERAGE_{name.upper()}": str(value) for name, value in settings.items()}
    if source:
        own["PYTHONPATH"] = str(source)
    return inherited | own | {"NO_PROXY": LOOPBACK, "no_proxy": LOOPBACK}


def peerage(*arguments, stdin=None, **settings):
    command = [*PEERAGE, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), input=stdin, capture_output=True, text=True
    )


def key_of(client):
    return client.session.http.headers["Authorization"].removeprefix("Bearer ")


@dataclass
class Stack:
    daemons: dict[str, Daemon]
    database: Database
    settings: dict

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.daemons['gateway'].port}"

    @property
    def urls(self):
        """Those of its database and its blobs, as settings for a command."""
        return {name: self.settings[name] for name in ("database_url", "blob_url")}

    def new_key(self, organisation=None, **limits):
        with self.database.write() as tx:
            return keys.create(tx, organisation or secrets.token_hex(8), **limits)

    def client(self, key=None):
        return Client(self.url, key or self.new_key(), trust_env=False, verify=_NO_AUTHORITIES)


@contextmanager
def embedded(folder, workers=True, **settings):
    data = folder / "store"
    command = ["serve"] if workers else ["service", "gateway"]
    urls = {
        "database_url": f"sqlite:///{data / 'peerage.db'}",
        "blob_url": (data / "blobs").as_uri(),
    }
    with _running({"gateway": [*command, "--data", data]}, folder, urls | settings) as stack:
        yield stack


@contextmanager
def distributed(folder, postgres, rabbitmq, twice=(), workers=True, **settings):
    urls = {
        "database_url": postgres.new_database(),
        "amqp_url": rabbitmq.new_vhost(),
        "blob_url": (folder / "blobs").as_uri(),
    } | settings
    declared = compose_commands()
    migration = peerage(*declared.pop("migrate"), **urls)
    assert migration.returncode == 0, migration.stderr
    commands = declared | {f"{name}-2": declared[name] for name in twice}
    if not workers:
        commands = {"gateway": commands["gateway"]}
    with _running(commands, folder, urls) as stack:
        yield stack


def compose_commands():
    """Those of docker-compose.yml, on loopback. So the two cannot drift apart."""
    services = yaml.safe_load((CHECKOUT / "docker-compose.yml").read_text())["services"]
    return {
        name: [LOOPBACK if word == "0.0.0.0" else word for word in service["command"]]
        for name, service in services.items()
        if "build" in service
    }


@contextmanager
def _running(commands, folder, settings):
    ports = {name: free_port() for name in commands}
    env = environment(operator_token=OPERATOR_TOKEN, **_FOR_STAND_INS | settings)
    with ExitStack() as stack:
        daemons = {
            name: stack.enter_context(
                Daemon([*PEERAGE, *command, "--port", port], port, folder / f"{name}.log", env=env)
            )
            for (name, command), port in zip(commands.items(), ports.values(), strict=True)
        }
        for daemon in daemons.values():
            stack.callback(daemon.ask_to_stop)  # So they all shut down at the same time.
            wait_until_ready(daemon)
        database = stack.enter_context(closing(Database(settings["database_url"])))
        yield Stack(daemons, database, settings)


def wait_until_ready(daemon):
    url = f"http://{LOOPBACK}:{daemon.wait_for_port().port}/readyz"
    until(lambda: httpx.get(url, timeout=60, trust_env=False).is_success)
