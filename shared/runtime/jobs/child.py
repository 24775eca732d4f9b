"""The child process in which handlers run, so that computing never delays a heartbeat.

It stays alive from job to job, so its imports are paid for once. It reads lines of JSON from
standard input: the configuration, then one claim at a time. It writes `ChildMessage`s to standard
output.
"""

import gc
import importlib
import os
import queue
import sys
import threading
from itertools import count

from pydantic import BaseModel, TypeAdapter

from peerage.shared import operating_system
from peerage.shared.runtime import logs
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs.attempts import attempt
from peerage.shared.runtime.jobs.lifecycle import Claim
from peerage.shared.runtime.jobs.work import Handlers

CLAIM = TypeAdapter(Claim)
_JOBS_PER_FULL_COLLECTION = 50


class ChildMessage(BaseModel):
    """What the child tells its worker: the job's progress, or that the job has ended."""

    progress: float = 0
    step: str = ""
    ended: bool = False
    crash: str | None = None


def main(handlers_module: str) -> None:
    """Runs the jobs that the parent sends, one after another, until the parent exits."""
    # At the default, garbage collection takes a third of the time of importing a large conference.
    gc.set_threshold(500_000, 20)
    operating_system.lower_priority()
    lines = _lines_until_parent_exits()
    to_parent = os.fdopen(os.dup(1), "w", encoding="utf-8", buffering=1)
    os.dup2(2, 1)  # What a library prints must not be taken for a message.

    def send(message: ChildMessage) -> None:
        to_parent.write(message.model_dump_json() + "\n")

    def report(fraction: float, step: str) -> None:
        send(ChildMessage(progress=fraction, step=step))

    config = Config.model_validate_json(lines.get())
    logs.configure()
    database = config.open_database()
    module = importlib.import_module(handlers_module)
    handlers: Handlers = module.HANDLERS
    # On a temporary store, a child starts ahead of its job only for a large conference.
    if config.is_temporary and lines.empty() and hasattr(module, "warm_up"):
        module.warm_up()
    gc.freeze()  # Imported modules stay alive, so the garbage collector need not scan them.
    for done in count(1):
        claim = CLAIM.validate_json(lines.get())
        crash = attempt(handlers, claim, config, database, report)
        send(ChildMessage(ended=True, crash=crash))
        # Hundreds of small jobs would pass before the threshold above is reached.
        gc.collect(1 if done % _JOBS_PER_FULL_COLLECTION else 2)
        operating_system.give_memory_back()


def _lines_until_parent_exits() -> queue.SimpleQueue[bytes]:
    """Returns a queue of the lines on standard input. This process ends when its parent does."""
    operating_system.end_with_parent()  # Native code that holds the GIL can stall the thread below.
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        with os.fdopen(os.dup(0), "rb") as parent:
            for line in parent:
                lines.put(line)
        os._exit(0)

    threading.Thread(target=read, daemon=True).start()
    return lines


if __name__ == "__main__":
    main(sys.argv[1])
