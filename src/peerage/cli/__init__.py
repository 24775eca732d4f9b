"""The `peerage` command. Commands import what they need when they run, so `--help` is instant."""

import gc

import typer

from peerage.cli import servers, sites, stages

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
    gc.set_threshold(100_000)  # Imports make many objects and no garbage.
    try:
        app(prog_name="peerage")
    except Exception as error:
        from peerage.cli.failures import report

        raise SystemExit(report(error)) from None
    finally:
        gc.freeze()  # Otherwise Python searches a whole conference for garbage on its way out.
