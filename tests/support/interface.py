"""Writes openapi.json, help.txt and client.md in docs, the record of what users may rely on."""

import ast
import inspect
import json
import re
import tempfile
from pathlib import Path

import typer
from typer.testing import CliRunner

from peerage import cli
from peerage.client import Client
from peerage.services.gateway.app import create_app
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.service import Backend
from tests.support.programs import CHECKOUT

OPENAPI, HELP = CHECKOUT / "docs/openapi.json", CHECKOUT / "docs/help.txt"
CLIENT = CHECKOUT / "docs/client.md"
CLIENT_INTRODUCTION = """\
<!-- Written by `python -m tests.support.interface`, from the client's source. -->

# The Python client

These are the methods of `peerage.client.Client(url, key)`. A `conference` is a conference's id. A
method that returns `Pending` starts a job, whose `wait()` gives the run. `help(Client)` has the
whole docstrings, and [REST and the Python client](rest.md#in-python) has an example.
"""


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


def client_reference():
    """Lists the client's public methods, under the docstring of the class that has each."""
    lines = [CLIENT_INTRODUCTION, *_method_entries(Client)]
    for subject in Client.__bases__:
        heading, *notes = inspect.getdoc(subject).split("\n\n")
        lines += [f"\n## {heading.rstrip('.')}\n", *(f"{note}\n" for note in notes)]
        lines += _method_entries(subject)
    return "\n".join(lines) + "\n"


def _method_entries(owner):
    return [
        _method_entry(method)
        for method in ast.parse(inspect.getsource(owner)).body[0].body
        if isinstance(method, ast.FunctionDef) and not method.name.startswith("_")
        if "overload" not in map(ast.unparse, method.decorator_list)
    ]


def _method_entry(method):
    parameters = re.sub(r"^self(, )?", "", ast.unparse(method.args)).replace("=", " = ")
    signature = f"- `{method.name}({parameters}) -> {ast.unparse(method.returns)}`"
    docstring = ast.get_docstring(method)
    assert docstring, f"Client.{method.name} needs a docstring."
    return f"{signature}<br>\n  {docstring.splitlines()[0]}"


if __name__ == "__main__":
    OPENAPI.write_text(openapi())
    HELP.write_text(command_help())
    CLIENT.write_text(client_reference())
