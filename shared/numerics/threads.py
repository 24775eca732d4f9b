"""Going through a large array on several cores. numpy lets other threads run while it computes."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

THREADS = min(os.cpu_count() or 1, 4)  # More would only wait for memory.

Part = TypeVar("Part")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Part], Result], parts: Iterable[Part]) -> list[Result]:
    """Returns the result for each part, in order."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, parts))
