"""The time limit and the optimality gap that the solvers work to."""

import time
from dataclasses import dataclass, field

_LARGE = 2_000_000  # pairs
_FINEST_AUCTION = 5e-4  # The auction cannot reach a smaller gap.
ROUGH = 1.0  # the gap of a search that needs only a feasible assignment
_SMALL_AND_ROUGH = 0.01


class OutOfTimeError(Exception):
    """The time limit is reached. The code that catches this returns the best solution so far."""


@dataclass
class Budget:
    """The time limit, gap and seed that all the searches of one run share."""

    seconds: float = 600
    gap: float = 1e-3  # A large problem is solved once its value is within this share of the bound.
    seed: int = 0
    wants_partial: bool = True  # If no assignment is complete, look for the best partial one.
    ran_out: bool = False  # The time limit was hit, so the result depends on the machine's speed.
    started: float = field(default_factory=time.monotonic)

    def gap_for(self, pairs: int) -> float:
        """Returns the gap to stop at, which is smaller for small problems, as they are quick."""
        return self.gap * min(1, max(pairs / _LARGE, _SMALL_AND_ROUGH * (self.gap == ROUGH)))

    def calls_for_auction(self, pairs: int) -> bool:
        """Returns whether the auction is worth loading for this many pairs, at this gap."""
        least = _LARGE // 2 if self.gap == ROUGH else _LARGE
        return pairs >= least and self.gap >= _FINEST_AUCTION

    def left(self) -> float:
        """Returns the seconds that are left, or raises OutOfTimeError if there are none."""
        left = self.started + self.seconds - time.monotonic()
        if left <= 0:
            self.run_out()
        return left

    def is_spent(self) -> bool:
        """Returns whether the time is up, and records it if so."""
        self.ran_out |= time.monotonic() >= self.started + self.seconds
        return self.ran_out

    def run_out(self) -> None:
        """Records that the time is up, and raises OutOfTimeError."""
        self.ran_out = True
        raise OutOfTimeError
