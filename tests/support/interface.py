"""Writes docs/openapi.json and docs/help.txt, the record of what users may rely on."""

import json
import tempfile
from pathlib import Path

import typer
from typer.testing import CliRunner

from peerage import cli
from peerage.services.gateway.app import create_app
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend
from tests.support.programs import CHECKOUT

OPENAPI, HELP = CHECKOUT / "docs/openapi.json", CHECKOUT / "docs/help.txt"


def openapi():
    with tempfile.TemporaryDirectory() as folder:
        document = create_app(Backend.connect(Config.embedded(Path(folder)))).openapi()
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def command_help(command=None, words=()):
    command = command or typer.main.get_command(cli.app)
    plain = {"COLUMNS": "100", "NO_COLOR": "1", "TERM": "dumb"}
    text = CliRunner().invoke(cli.app, [*words, "--help"], prog_name="peerage", env=plain).output
    lines = [f"$ {' '.join(['peerage', *words])} --help", *map(str.rstrip, text.splitlines()), ""]
    below = getattr(command, "commands", {}).items()
    return "\n".join(lines) + "".join(command_help(each, (*words, name)) for name, each in below)


if __name__ == "__main__":
    OPENAPI.write_text(openapi())
    HELP.write_text(command_help())
