"""Logs as lines of JSON, with the ids of the request or the job, and no confidential text."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_ids: ContextVar[dict[str, str] | None] = ContextVar("ids", default=None)


@contextmanager
def bound(**ids: str) -> Iterator[None]:
    """Adds these ids to whatever is logged inside the block."""
    token = _ids.set((_ids.get() or {}) | ids)
    try:
        yield
    finally:
        _ids.reset(token)


def configure() -> None:
    """Sends all logging, warnings included, to standard error as lines of JSON."""
    handler = logging.StreamHandler()
    handler.setFormatter(_AsJson())
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("peerage").setLevel(logging.INFO)


class _AsJson(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "event": record.getMessage(),
            **(_ids.get() or {}),
            "time": f"{datetime.fromtimestamp(record.created, UTC):%Y-%m-%dT%H:%M:%S.%fZ}",
            "level": record.levelname.lower(),
            "logger": record.name,
        }
        _, error, trace = record.exc_info or (None, None, None)
        if error is not None:
            # An exception's message could quote a title or a review. Its type and frames cannot.
            frames = traceback.extract_tb(trace)
            entry["error"] = type(error).__name__
            entry["frames"] = [f"{each.filename}:{each.lineno} in {each.name}" for each in frames]
        return json.dumps(entry)
