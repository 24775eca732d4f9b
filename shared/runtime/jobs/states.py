"""The states that a job goes through."""

from enum import StrEnum


class State(StrEnum):
    WAITING = "waiting"  # on other jobs; users see it as queued or running
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (State.WAITING, State.QUEUED, State.RUNNING)
