"""A finding: what a check has noticed about a submission or a review, with its evidence.

A finding accuses a person, and changes nothing until a chair acts on it.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

Box = tuple[float, float, float, float]  # left, top, right and bottom on a page, in points


@dataclass(frozen=True, kw_only=True)
class Finding:
    """What a check yields. A strong finding must almost never be wrong."""

    paper: str
    reviewer: str = ""  # the writer of the review, if the finding is about a review
    is_strong: bool
    weight: float = 0.5  # from 0 to 1; it orders the findings of one strength
    # What was seen, in a sentence or two. Area chairs may read it, so it names and quotes no other
    # paper or reviewer.
    evidence: str
    # What a dismissal rests on: the offending text or measure, and nothing that moves when other
    # papers or reviews arrive. When it changes, the finding is open again.
    grounds: str

    # The place to show in the paper's PDF. `phrases` are marked there too.
    page: int | None = None  # counted from 1
    boxes: Sequence[Box] = ()

    # The texts to show side by side. The words that they share are marked, and so are `phrases`.
    text: str = ""
    other_text: str = ""
    phrases: Sequence[str] = ()

    other_paper: str = ""
    other_reviewer: str = ""  # with `other_paper`, the other review
    other_conference: str = ""  # the id, if `other_paper` is in another conference

    def identity(self, check: str) -> str:
        """Returns the finding's id, which stays the same for as long as its grounds do."""
        others = self.other_conference, self.other_paper, self.other_reviewer
        content = json.dumps([check, self.paper, self.reviewer, *others, self.grounds])
        # The letter keeps a spreadsheet from taking it for a number.
        return f"f{hashlib.sha256(content.encode()).hexdigest()[:15]}"
