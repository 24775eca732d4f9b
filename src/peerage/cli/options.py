"""The options that the stage commands share, and the checks that need no server."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from peerage.cli import choices
from peerage.client import BadInputError, Client
from peerage.shared.api.decisions import NEXT_PHASE
from peerage.shared.api.letters import LettersRequest
from peerage.shared.api.resources import ImportOptions
from peerage.shared.errors import explain
from peerage.shared.runtime.config import MailConfig


@dataclass(frozen=True)
class Options:
    """The options that the stage commands share."""

    out: Path
    data: Path | None
    overrides: list[str]
    export: Any
    server: str | None
    tables: Mapping[str, Path | None] = field(default_factory=dict)  # extra input, by table
    harvest: bool = False
    encoding: str | None = None
    since: Path | None = None
    conference: str | None = None
    dry_run: bool = False
    acknowledge: bool = False
    plans: list[Path] = field(default_factory=list)
    before_deciding: Callable[[Client, str], None] | None = None  # brings the demo's reviews
    columns: list[str] = field(default_factory=list)
    kind: str | None = None  # of the letters to write
    only: str | None = None
    send: bool = False
    by_hand: bool = False

    @property
    def is_stored(self) -> bool:
        """Whether the conference outlasts the command, on a server or in --data."""
        return bool(self.server or self.data)


def check(options: Options, folder: Path, *, decides: bool) -> None:
    """Refuses mistyped options at once, instead of after the upload."""
    choices.by_section(choices.parse(options.overrides), {})
    if options.conference is not None and not options.is_stored:
        raise BadInputError(
            "--conference needs --server or --data, to say where the conference is stored."
        )
    _check_paths(options, folder)
    _check_letters(options)
    plans = [plan.resolve() for plan in options.plans]
    if decides and (options.out / NEXT_PHASE).resolve() in plans:
        raise BadInputError(
            f"--plan names the {NEXT_PHASE} in --out, which deciding again would overwrite. If a "
            "match has applied that plan, leave --plan out: --since inherits it. Otherwise copy "
            "the plan to another folder first."
        )
    try:
        ImportOptions(encoding=options.encoding, column=options.columns)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise BadInputError(f"--{error['loc'][0]}: {explain(error)}") from None


def _check_paths(options: Options, folder: Path) -> None:
    if not folder.exists():
        raise BadInputError(f"There is no folder or zip at {folder}.")
    for table in (*options.tables.values(), *options.plans):
        if table and not table.is_file():
            raise BadInputError(f"There is no file at {table}.")
    if options.out.resolve() == folder.resolve():
        raise BadInputError("--out is the conference folder, whose files it would overwrite.")


def _check_letters(options: Options) -> None:
    if options.kind is None:
        return
    try:
        LettersRequest.model_validate({"kind": options.kind, "only": options.only})
    except ValidationError as invalid:
        raise BadInputError(f"--only: {explain(invalid.errors()[0])}.") from None
    if options.send and options.by_hand:
        raise BadInputError("Give either --send, or --sent if you have sent them yourself.")
    is_sent_from_here = not (options.server and options.conference)
    if options.send and is_sent_from_here and not MailConfig.load().smtp_url:
        raise BadInputError(
            "--send needs a mail server in PEERAGE_SMTP_URL, such as smtp://USER:PASSWORD@HOST. "
            "Without --send, the letters are written as files."
        )
