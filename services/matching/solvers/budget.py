"""How much effort a search may take."""

import time
from dataclasses import dataclass, field


class OutOfTimeError(Exception):
    """Whoever catches it settles for the best solution so far."""


@dataclass
class Budget:
    seconds: float = 600
    gap: float = 1e-3  # A large problem is done when its bound is this near.
    seed: int = 0
    ran_out: bool = False  # If so, the result depends on the machine's speed.
    started: float = field(default_factory=time.monotonic)

    def left(self) -> float:
        """Raises OutOfTimeError rather than return 0."""
        left = self.started + self.seconds - time.monotonic()
        if left <= 0:
            self.run_out()
        return left

    def run_out(self) -> None:
        self.ran_out = True
        raise OutOfTimeError
