"""How much effort a search may take."""

import time
from dataclasses import dataclass, field

_LARGE = 2_000_000  # pairs
_FINEST_AUCTION = 5e-4  # The auction comes no nearer to its bound.
ROUGH = 1.0  # The gap of a search that only has to keep the rules.
_SMALL_AND_ROUGH = 0.01


class OutOfTimeError(Exception):
    """A search has used up its time. Whoever catches this settles for the best solution so far."""


@dataclass
class Budget:
    """The time and the precision that a run's searches share, and their seed."""

    seconds: float = 600
    gap: float = 1e-3  # A large problem is done when its bound is this near.
    seed: int = 0
    wants_partial: bool = True  # Where none is complete, the best partial assignment is of use.
    ran_out: bool = False  # If so, the result depends on the machine's speed.
    started: float = field(default_factory=time.monotonic)

    def gap_for(self, pairs: int) -> float:
        """Returns the gap to stop at. Small problems are solved more closely, as that is quick."""
        return self.gap * min(1, max(pairs / _LARGE, _SMALL_AND_ROUGH * (self.gap == ROUGH)))

    def calls_for_auction(self, pairs: int) -> bool:
        """Says whether a problem of this size is worth compiled code, at this gap."""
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
