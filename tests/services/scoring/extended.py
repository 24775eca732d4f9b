"""A server run from a copy of the source, to which modules and their names have been added."""

import shutil
from contextlib import ExitStack, contextmanager
from textwrap import dedent

import pytest

from tests.support import stacks
from tests.support.programs import CHECKOUT


@contextmanager
def extended_stack(folder, modules, entries):
    """`modules` are sources by path, and `entries` what to add to each registry, by its name."""
    copy, caches = folder / "checkout", shutil.ignore_patterns("__pycache__")
    for top in ("src", "services", "shared"):
        shutil.copytree(CHECKOUT / top, copy / top, symlinks=True, ignore=caches)
    for path, source in modules.items():
        (copy / path).write_text(dedent(source))
    registries = copy / "shared/api/extensions.py"
    text = registries.read_text()
    for name, entry in entries.items():
        opened = text.index(f"\n{name} = ") + len(f"\n{name} = (")
        text = f"{text[:opened]}{entry}, {text[opened:]}"
    registries.write_text(text)
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", str(copy / "src"))
            stack = running.enter_context(stacks.embedded(folder))
        yield stack
