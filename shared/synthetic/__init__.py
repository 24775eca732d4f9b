"""Seeded synthetic conferences of any size, for the demo, the tests and the benchmarks.

No paper, person or review in them is real, and their names, titles and PDFs say so.
"""

from peerage.shared.synthetic.conference import SyntheticConference, generate
from peerage.shared.synthetic.showcase import showcase

__all__ = ["SyntheticConference", "generate", "showcase"]
