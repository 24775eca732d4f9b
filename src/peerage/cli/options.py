"""The options that the stage commands share, and the checks that need no server."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from peerage.cli import overrides
from peerage.client import BadInputError, Client
from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.api.resources import ImportOptions
from peerage.shared.errors import explain


@dataclass(frozen=True)
class Options:
    """The options that the stage commands share."""

    out: Path
    data: Path | None
    overrides: list[str]
    export: Any
    server: str | None
    tables: Mapping[str, Path | None] = field(default_factory=dict)  # beside the folder's own
    harvest: bool = False
    encoding: str | None = None
    since: Path | None = None
    conference: str | None = None
    dry_run: bool = False
    plans: list[Path] = field(default_factory=list)
    before_deciding: Callable[[Client, str], None] | None = None  # brings the demo's reviews
    columns: list[str] = field(default_factory=list)


def check(options: Options, *, decides: bool) -> None:
    """Finds typing mistakes now, so that they need not wait for the upload."""
    overrides.by_section(overrides.parse(options.overrides), {})
    if options.conference is not None and not (options.server or options.data):
        raise BadInputError("--conference needs the --server or the --data that has it.")
    plans = [plan.resolve() for plan in options.plans]
    if decides and (options.out / NEXT_PHASE).resolve() in plans:
        raise BadInputError(
            f"--plan is the {NEXT_PHASE} in --out, which deciding again replaces. If a match "
            "has applied it, --since has it already. Otherwise copy it to another folder first."
        )
    try:
        ImportOptions(encoding=options.encoding, column=options.columns)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise BadInputError(f"--{error['loc'][0]}: {explain(error)}") from None
