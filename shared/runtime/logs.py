"""Logs as lines of JSON, with the ids of the request or the job, and no confidential text."""

import logging
import traceback
from typing import Any

import structlog
from structlog.typing import EventDict

bound = structlog.contextvars.bound_contextvars


def configure() -> None:
    """Sends all logging, warnings included, to standard error as lines of JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.contextvars.merge_contextvars,
                structlog.processors.TimeStamper("iso", key="time"),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                _without_exception_text,
            ],
            processor=structlog.processors.JSONRenderer(),
        )
    )
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("peerage").setLevel(logging.INFO)


def _without_exception_text(_logger: Any, _name: str, entry: EventDict) -> EventDict:
    """Replaces a log entry's exception by its type and its stack frames.

    An exception's message could quote a title or a review. Its type and frames cannot.
    """
    _, error, trace = entry.pop("exc_info", None) or (None, None, None)
    if error is not None:
        frames = traceback.extract_tb(trace)
        entry["error"] = type(error).__name__
        entry["frames"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    return entry
