"""Going through a large array on several cores. numpy lets other threads run while it computes."""

import os

THREADS = min(os.cpu_count() or 1, 4)  # More would only wait for memory.
