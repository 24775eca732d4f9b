"""Where the programs that the tests run are installed."""

import os
import shutil
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PREFIX = Path(os.environ.get("PEERAGE_TEST_SERVERS") or CHECKOUT / ".servers")
PEERS = CHECKOUT / ".peers"
AXE = PEERS / "axe/node_modules/axe-core/axe.min.js"
# RabbitMQ's own script, not the wrapper on PATH, which switches to the system's user and folders.
_PLACES = {
    "sword-python": [f"{PEERS}/sword-python/bin"],
    "generator-python": [f"{PEERS}/generator-python/bin"],
    "initdb": [f"{PREFIX}/bin", "/usr/lib/postgresql/*/bin", "/opt/homebrew/opt/postgresql*/bin"],
    "rabbitmq-server": [
        f"{PREFIX}/lib/rabbitmq/sbin",
        "/usr/lib/rabbitmq/bin",
        "/opt/homebrew/opt/rabbitmq/sbin",
    ],
}


def find(name):
    for pattern in _PLACES.get(name, [f"{PREFIX}/bin"]):
        if found := sorted(Path("/").glob(f"{pattern.lstrip('/')}/{name}")):
            return found[-1]
    on_path = name != "rabbitmq-server" and shutil.which(name)
    return Path(on_path).resolve() if on_path else None


def browser():
    """Prefers Chromium's headless shell, which draws no window of its own and so is quicker."""
    return find("chromium-headless-shell") or require("chromium")


def require(name):
    if program := find(name):
        return program
    return unavailable(f"{name} is not installed; `make test` installs it where it can")


def unavailable(reason):
    """A skip on a laptop, and a failure in CI."""
    (pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip)(reason)
