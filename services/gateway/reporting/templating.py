"""Templates. Every value is escaped."""

import operator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote

import jinja2
import platformdirs
from jinja2.bccache import Bucket

from peerage.services.gateway.reporting import glossary, marking, plots
from peerage.services.gateway.reporting.field_text import as_text, fingerprint
from peerage.shared.api.extensions import CHECKS
from peerage.shared.domain.scales import BIDS
from peerage.shared.errors import counted, listed

_GATEWAY = Path(__file__).parents[1]  # A loader of packages would import the whole console.


def render(template: str, /, **values: object) -> str:
    return _templates().get_template(template).render(values)


def segment(name: str) -> str:
    """Escapes an id so that it is one segment of a URL's path."""
    return quote(name, safe="")


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates in the user's cache folder, if that can be written."""

    def __init__(self) -> None:
        super().__init__(str(platformdirs.user_cache_path("peerage") / "templates"))

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PrefixLoader(
            {
                "console": jinja2.FileSystemLoader(_GATEWAY / "console/templates"),
                "sword": jinja2.FileSystemLoader(_GATEWAY / "sword/templates"),
                "reporting": jinja2.FileSystemLoader(_GATEWAY / "reporting/templates"),
                "styles": jinja2.FileSystemLoader(_GATEWAY / "reporting/static"),
            }
        ),
        bytecode_cache=_CompiledTemplates(),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        plots=plots, glossary=glossary, checks=CHECKS, bid_labels=BIDS.labels
    )
    environment.filters |= {
        "figure": _figure,
        "listed": listed,
        "counted": counted,
        "segment": segment,
        "plain": glossary.with_labels,
        "when": _when,
        "as_text": as_text,
        "fingerprint": fingerprint,
        "marked": marking.marked,
        "combined": operator.or_,
    }
    return environment


def _figure(value: object) -> object:
    """Formats a number for a page, and None as a dash. Anything else is left as it is."""
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".")
    if isinstance(value, int):
        return f"{value:,}"
    return "–" if value is None else value


def _when(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"
