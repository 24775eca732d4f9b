"""Starting processes on loopback, and waiting for things with a deadline."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import suppress

LOOPBACK = "127.0.0.1"

_unused_ports = random.sample(range(20_000, 32_000), 2000)


def free_port():
    """Below the ports that outgoing connections get, so it is still free after a restart."""
    while True:
        port = _unused_ports.pop()
        with suppress(OSError), socket.create_server((LOOPBACK, port)):
            return port


def until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} was not met in {seconds} s"
        time.sleep(0.03)
    return value


class Daemon:
    """A server in a process group of its own. It can be stopped and started again."""

    def __init__(self, command, port, log, stop_signal=signal.SIGTERM, **options):
        self.command, self.port, self.log = [str(part) for part in command], port, log
        self.process = None
        self._stop_signal, self._options = stop_signal, options

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self._options,
            )
        return self

    def wait_for_port(self):
        def listening():
            assert self.process.poll() is None, self.log.read_text()
            with suppress(OSError), socket.create_connection((LOOPBACK, self.port), 1):
                return True

        until(listening, 180)
        return self

    def send(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        self.send(signal.SIGKILL)
        self.process.wait()

    def ask_to_stop(self):
        if self.process.poll() is None:
            self.send(self._stop_signal)

    def stop(self):
        if self.process.poll() is None:
            self.ask_to_stop()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(20)
            self.kill()
