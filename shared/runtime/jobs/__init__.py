"""The job protocol, which docs/architecture.md describes as a whole.

`specs` declares the kinds of job, and `lifecycle` has every change of a job's state, as SQL. The
`relay` announces committed jobs, a `worker` claims them, and a `child` process runs the service's
handler, which sees only the interface in `work`.
"""

from enum import StrEnum


class State(StrEnum):
    WAITING = "waiting"  # on other jobs; users see it as queued or running
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.WAITING, State.QUEUED, State.RUNNING)
