"""Jobs that misbehave on request. Each attempt leaves its process id in the file `trace`."""

import os
import signal
import time
from pathlib import Path

from pydantic import BaseModel

from peerage.shared.api.jobs import Kind
from peerage.shared.errors import BadInputError
from peerage.shared.results import runs
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.runtime.jobs.work import Done, Wait


class Summary(BaseModel):
    attempts: int


def fill_the_disk(tx):
    """Has SQLite itself report a full disk, by a limit on the file's pages."""
    tx.exec_driver_sql("PRAGMA max_page_count = 1")
    try:
        tx.exec_driver_sql("CREATE TABLE large AS SELECT zeroblob(10000000)")
    finally:
        tx.connection.driver_connection.execute("PRAGMA max_page_count = 1000000")


def act(work):
    trace = Path(work.request["trace"])
    with trace.open("a") as file:
        print(os.getpid(), file=file)
    attempts = len(trace.read_text().split())
    match [*work.request["script"], "succeed"][min(attempts - 1, len(work.request["script"]))]:
        case "hang":
            work.progress(0.5, "Hanging")
            time.sleep(600)
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "raise":
            raise KeyError("a confidential title")
        case "refuse":
            raise BadInputError("The file is wrong.")
        case "allocate":
            bytearray(2**60)
        case "fill the disk":
            return Done(fill_the_disk)
        case "shard":
            requests = [{"trace": f"{trace}.{n}", "script": []} for n in range(3)]
            return Wait(
                [JobRequest(Kind.EXTRACTION, request) for request in requests], "Waiting", 0.9
            )
    return Done(lambda tx: runs.IMPORT.save(tx, work, Summary(attempts=attempts), (), {}))


HANDLERS = {Kind.IMPORT: act, Kind.EXTRACTION: act}
