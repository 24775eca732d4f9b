"""Compiles with numba, and caches by the source's hash. Only large problems import this."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_COMPILED = "auction/*.py", "compiling.py", "paths.py", "rounding.py", "top_k.py"


def _cache_folder() -> str:
    """Returns a cache folder named after the hash of all compiled source files.

    numba's own cache would not notice a change to a function that is called from another file.
    """
    here = Path(__file__).parent
    paths = (path for pattern in _COMPILED for path in sorted(here.glob(pattern)))
    source = b"".join(path.read_bytes() for path in paths)
    parent = numba.config.CACHE_DIR or platformdirs.user_cache_path("peerage") / "compiled"
    return str(Path(parent, hashlib.sha256(source).hexdigest()[:16]))


_CACHE = _cache_folder()


def compiled(function: Function) -> Function:
    """Compiles a function that Python calls. It releases the GIL while it runs."""
    options = {"nogil": True, "error_model": "numpy"}
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE
    try:
        return cast(Function, numba.njit(function, cache=True, **options))
    except RuntimeError:  # No folder can be written, so each process compiles for itself.
        return cast(Function, numba.njit(function, **options))
    finally:
        numba.config.CACHE_DIR = usual


def inner(function: Function) -> Function:
    """Marks a function that only compiled code calls, which is quicker to compile."""
    return cast(Function, register_jitable(error_model="numpy")(function))
