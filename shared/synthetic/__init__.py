"""Seeded synthetic conferences. No paper, person or review in them is real.

`generate` makes one of any size for tests and benchmarks, with a realistic spread of words that
mean nothing. `sample` is the readable conference of the demo and the console.
"""

from peerage.shared.synthetic.conference import SyntheticConference, generate

__all__ = ["SyntheticConference", "generate"]
