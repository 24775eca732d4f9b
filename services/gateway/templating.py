"""Templates. Every value is escaped."""

from functools import cache

import jinja2

from peerage.services.gateway import plots
from peerage.services.gateway.paths import segment
from peerage.shared.errors import counted, listed


def render(template: str, /, **values: object) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("peerage.services.gateway"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["plots"] = plots
    environment.filters |= {
        "figure": _figure,
        "listed": listed,
        "counted": counted,
        "segment": segment,
    }
    return environment


def _figure(value: object) -> object:
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".")
    return "–" if value is None else f"{value:,}" if isinstance(value, int) else value
