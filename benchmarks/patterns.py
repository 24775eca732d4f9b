"""Looks for regular expressions whose time grows faster than their text."""

import ast
import importlib
import itertools
import pkgutil
import re
import time
from pathlib import Path

import peerage

SHORT, LONG = 500, 4000
PIECES = ["a", "A", "1", " ", "\n", ".", ",", "@", "(", "<", "-", "_", "{", "\\", "/", "#", "'"]
UNITS = [*PIECES, *map("".join, itertools.permutations("a1 .@(,", 2)), "not ", "at ", "weak "]


def patterns():
    """Yields each pattern that is compiled at import or written in a call, with how it is used."""
    for info in pkgutil.walk_packages(peerage.__path__, "peerage."):
        if "__main__" in info.name or "migrations" in info.name:
            continue
        module = importlib.import_module(info.name)
        for node in ast.walk(ast.parse(Path(module.__file__).read_text())):
            if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
                continue
            owner, way = getattr(module, ast.unparse(node.func.value), None), node.func.attr
            if owner is re and node.args and isinstance(node.args[0], ast.Constant):
                owner = re.compile(node.args[0].value) if way not in ("compile", "escape") else None
            if isinstance(owner, re.Pattern) and isinstance(owner.pattern, str):
                yield f"{info.name}:{node.lineno}", owner, way


def seconds(pattern, way, text):
    run = getattr(pattern, way) if way.endswith("match") else pattern.findall
    started = time.process_time()
    run(text)
    return time.process_time() - started


def main():
    found = list(patterns())
    for place, pattern, way in found:
        for unit in UNITS:
            short, long = (seconds(pattern, way, f"{unit * size}\0!") for size in (SHORT, LONG))
            if long > 0.01 and long > 3 * short * LONG / SHORT:
                print(f"{place}: {pattern.pattern[:90]!r} takes {long:.2f} s on {unit!r} × {LONG}")
                break
    print(f"{len(found)} uses of patterns were tried")


if __name__ == "__main__":
    main()
