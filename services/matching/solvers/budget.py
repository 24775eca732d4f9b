"""How much effort a search may take."""

import time
from dataclasses import dataclass, field


class OutOfTimeError(Exception):
    """A search has used up its time. Whoever catches this settles for the best solution so far."""


@dataclass
class Budget:
    """The time and the precision that a run's searches share, and their seed."""

    seconds: float = 600
    gap: float = 1e-3  # A large problem is done when its bound is this near.
    seed: int = 0
    ran_out: bool = False  # If so, the result depends on the machine's speed.
    started: float = field(default_factory=time.monotonic)

    def left(self) -> float:
        """Returns the seconds that are left, or raises OutOfTimeError if there are none."""
        left = self.started + self.seconds - time.monotonic()
        if left <= 0:
            self.run_out()
        return left

    def run_out(self) -> None:
        """Records that the time is up, and raises OutOfTimeError."""
        self.ran_out = True
        raise OutOfTimeError
