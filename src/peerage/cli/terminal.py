"""Results on standard output; progress, warnings and errors on standard error."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

_out = Console(soft_wrap=True, highlight=False)
_err = Console(soft_wrap=True, highlight=False, stderr=True)
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


def say(label: str, text: str) -> None:
    """Prints one line of a result, after its label."""
    _out.print(Text.assemble((f"{label:<12} ", "bold"), _printable(text)))


def say_warnings(warnings: Iterable[str], label: str = "Warning") -> None:
    for warning in warnings:
        _err.print(Text.assemble((f"{label}: ", "yellow"), _printable(warning)))


def say_error(message: str, details: Iterable[str] = ()) -> None:
    _err.print(Text.assemble(("Error: ", "bold red"), _printable(message)))
    for detail in details:
        _err.print(Text(f"  {_printable(detail)}"))


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, str], None]]:
    """Shows a job's progress, and yields the function that updates it.

    A terminal gets a bar, and a log gets a line for each new step. Anything after a step's first
    sentence is advice, which is printed once, in full.
    """
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    live = _err.is_terminal
    with Progress(
        *columns, TimeElapsedColumn(), console=_err, transient=True, disable=not live
    ) as bar:
        task = bar.add_task(title, total=1)
        shown = {""}

        def update(fraction: float, step: str) -> None:
            step, _, advice = step.partition(". ")
            bar.update(task, completed=fraction, description=_printable(step or title))
            if not live and step not in shown:
                shown.add(step)
                _err.print(Text(_printable(f"[{fraction:4.0%}] {step}")))
            if advice not in shown:
                shown.add(advice)
                _err.print(Text(_printable(advice)), soft_wrap=not live)

        update(0, title)
        yield update


def _printable(text: str) -> str:
    """Replaces control characters by spaces, as users' text must not drive the terminal."""
    return _CONTROL.sub(" ", text)
