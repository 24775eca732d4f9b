"""A synthetic conference in the middle of its reviewing, with every part of the process."""

from dataclasses import dataclass
from pathlib import Path

from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.synthetic.conference import SyntheticConference, generate
from peerage.shared.synthetic.folder import Rows, write_table

_LATE = 26  # One review in so many is still owed.
_SETTINGS = """
[decisions]
tiers = {{ oral = 0.1, spotlight = 0.2 }}
extra_reviews = {extra_reviews}

[export]
decision_names = {{ oral = "Accept (Oral)", spotlight = "Accept (Spotlight)" }}
"""


def showcase(papers: int = 60, seed: int = 0) -> "Showcase":
    """Draws a conference with a senior for about every six area chairs, and two at least."""
    area_chairs = max(4, papers // 13)
    seniors = max(2, area_chairs // 6)
    drawn = generate(papers, area_chairs=area_chairs + seniors, seed=seed)
    return Showcase(**vars(drawn), senior_count=seniors)


@dataclass(frozen=True)
class Showcase(SyntheticConference):
    """The last members are seniors.

    The platform has given each paper two reviewers, in proposed.csv, so a match adds the third.
    """

    senior_count: int

    def write(self, folder: Path, *, pdfs: bool = False) -> Path:
        super().write(folder, pdfs=pdfs)
        write_table(folder / "proposed.csv", self.proposed())
        with (folder / "conference.toml").open("a") as settings:
            settings.write(_SETTINGS.format(extra_reviews=len(self.quality) // 3))
        return folder

    @property
    def area_chair_count(self) -> int:
        return super().area_chair_count - self.senior_count

    def member_id(self, member: int) -> str:
        senior = member - self.reviewer_count - self.area_chair_count
        return super().member_id(member) if senior < 0 else f"sac{senior + 1}"

    def reviewers(self) -> Rows:
        rows = super().reviewers()
        for row in rows[-self.senior_count :]:
            row["role"] = SENIOR
        return rows

    def proposed(self) -> Rows:
        return [{"paper": r["paper"], "reviewer": r["reviewer"]} for r in super().reviews(2)]

    def reviews(self, each: int = 2) -> Rows:
        return [row for number, row in enumerate(super().reviews(each), 1) if number % _LATE]
