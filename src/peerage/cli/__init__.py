"""The `peerage` command. Commands import what they need when they run, so `--help` is instant."""

import atexit
import gc
import os
import sys
from contextlib import suppress

import typer

from peerage.cli import servers, sites, stages

FAILED, BAD_INPUT = 1, 2

app = typer.Typer(
    help="Reviewer expertise, assignment and decisions for conferences.",
    epilog="Exit status: 0 done, 2 bad input, 3 no feasible assignment, 1 anything else.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.add_typer(stages.app)
app.add_typer(sites.app)
app.add_typer(servers.app)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("peerage"))
        raise typer.Exit


def main() -> None:
    """Runs the command, and exits without freeing its objects or waiting for a cancelled job."""
    gc.set_threshold(500_000, 20)  # Imports and conferences make many objects and little garbage.
    status = run()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # The terminal has closed.
            stream.flush()
    os._exit(status)


def run() -> int:
    """Runs the command in `sys.argv`, and returns its exit status."""
    try:
        app(prog_name="peerage")
    except SystemExit as ending:
        return int(ending.code or 0)
    except Exception as error:
        return _report(error)
    return 0


def _report(error: Exception) -> int:
    """Prints an error and returns its exit status. Raises an unforeseen one, for its traceback."""
    from sqlalchemy.exc import DBAPIError

    from peerage.cli.terminal import say_error
    from peerage.shared.errors import BadInputError, PeerageError

    if isinstance(error, BadInputError):
        say_error(str(error), [str(fault) for fault in error.faults])
        return BAD_INPUT
    if isinstance(error, PeerageError | OSError):
        say_error(str(error))
    elif isinstance(error, DBAPIError):
        say_error("The database cannot be used.", str(error.orig).splitlines()[:1])
    else:
        raise error
    return FAILED
