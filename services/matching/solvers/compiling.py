"""Compiling with numba, once for each version of the source. Only large problems import this."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILED = "auction/*.py", "compiling.py", "paths.py", "rounding.py", "selection.py"


def _cache_folder() -> str:
    """Returns a folder that is named after all the source that is compiled.

    By itself, numba would not notice a change to a function that another file calls.
    """
    here = Path(__file__).parent
    paths = (path for pattern in _COMPILED for path in sorted(here.glob(pattern)))
    source = b"".join(path.read_bytes() for path in paths)
    parent = numba.config.CACHE_DIR or platformdirs.user_cache_path("peerage") / "compiled"
    return str(Path(parent, hashlib.sha256(source).hexdigest()[:16]))


_CACHE = _cache_folder()


def compiled(function: Function) -> Function:
    """Returns the function as machine code, which lets other threads run meanwhile."""
    options = {"nogil": True, "error_model": "numpy"}
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # No folder can be written, so each process compiles for itself.
        return cast(Function, numba.njit(function, **options))
    finally:
        numba.config.CACHE_DIR = usual


def inner(function: Function) -> Function:
    """Lets compiled code call the function. Without a way in from Python, it compiles faster."""
    return cast(Function, register_jitable(error_model="numpy")(function))
