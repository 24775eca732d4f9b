"""The sample conference of the demo and the console: readable, and without contradictions.

It starts on the day that bidding ends. Its reviews are written later, for whoever was assigned.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.people import Paper
from peerage.shared.numerics.arrays import Floats
from peerage.shared.synthetic import prose
from peerage.shared.synthetic.conference import (
    BIAS_SD,
    NOISE_SD,
    QUALITY_SD,
    Rows,
    SyntheticConference,
    generate,
    main_topics,
    recommendation,
    review_answers,
)

NAME = "Synthetic Conference on Machine Learning"

_YEARS = 2020, 2026  # of publications, without the last
_SENIORS_INSTITUTIONS = 2  # They submit nothing, so any senior can take any paper.
_FEWEST_PAPERS_FOR_TIERS = 25  # With fewer, nobody would get an oral.
_SETTINGS = f'name = "{NAME}"\n\n[matching]\nno_mutual_reviewing = true\n'
_TIERS = """
[decisions]
tiers = { oral = 0.1, spotlight = 0.2 }

[export]
decision_names = { oral = "Accept (Oral)", spotlight = "Accept (Spotlight)" }
"""


def draw(papers: int = 60, seed: int = 0) -> "Sample":
    """Draws the sample, with a senior for about every six area chairs, and at least two."""
    area_chairs = max(4, papers // 13)
    seniors = max(2, area_chairs // 6)
    drawn = generate(papers, area_chairs=area_chairs + seniors, seed=seed)
    return Sample(**vars(drawn), senior_count=seniors)


@dataclass(frozen=True)
class Sample(SyntheticConference):
    """A synthetic conference in plain English. Its last members are senior area chairs.

    People are numbered: the members, a co-author for each member, then two authors for each paper.
    """

    senior_count: int

    def member_id(self, member: int) -> str:
        senior = member - (len(self.member_topics) - self.senior_count)
        return super().member_id(member) if senior < 0 else f"sac{senior + 1}"

    def settings(self) -> str:
        return _SETTINGS + (_TIERS if len(self.quality) >= _FEWEST_PAPERS_FOR_TIERS else "")

    def tables(self) -> dict[str, Rows]:
        return {"papers": self.papers(), "reviewers": self.reviewers(), "bids": self.bids()}

    def papers(self) -> Rows:
        rng, rows = self.rng("papers"), []
        writer = prose.Writer(self.rng("language"), "submissions")
        for paper, (topics, member) in enumerate(zip(self.paper_topics, self.author, strict=True)):
            first = 2 * (len(self.member_topics) + paper)
            authors = [first, first + 1, member] if member >= 0 else [first, first + 1]
            institution = self._employers[member] if member >= 0 else _any_institution(rng)
            rows.append(
                {
                    "id": str(paper + 1),
                    **writer.paper(topics),
                    "authors": [_address(person, institution) for person in authors],
                    "author_names": [prose.person_name(person) for person in authors],
                    "institutions": [institution.name],
                    "subjects": _subjects(topics),
                }
            )
        return rows

    def reviewers(self) -> Rows:
        roles = ["reviewer"] * self.reviewer_count
        roles += ["area_chair"] * (self.area_chair_count - self.senior_count)
        roles += [SENIOR] * self.senior_count
        return [
            {
                "id": self.member_id(member),
                "name": prose.person_name(member),
                "email": _address(member, institution),
                "role": roles[member],
                "subjects": _subjects(self.member_topics[member]),
                "institution": institution.name,
                "region": institution.region,
            }
            for member, institution in enumerate(self._employers)
        ]

    def archives(self) -> Iterator[tuple[str, Rows]]:
        rng = self.rng("archives")
        writer = prose.Writer(rng, "publications")
        for member, topics in enumerate(self.member_topics):
            authors = [prose.person_name(n) for n in (member, len(self.member_topics) + member)]
            publications = [
                {**writer.paper(mixture), "year": int(rng.integers(*_YEARS)), "authors": authors}
                for mixture in rng.dirichlet(10 * topics + 1e-3, self.publications)
            ]
            yield self.member_id(member), publications

    def bids(self, each: int = 8) -> Rows:
        """Returns bids that form no ring, which the integrity check would take for collusion.

        Of two authors on the committee, only the earlier may bid on the other's paper.
        """
        authors = {self.member_id(member): member for member in self.author if member >= 0}
        return [
            bid
            for bid in super().bids(each)
            if not 0 <= self.author[int(bid["paper"]) - 1] < authors.get(bid["reviewer"], -1)
        ]

    def bodies(self) -> Iterator[list[str]]:
        writer = prose.Writer(self.rng("pdfs"), "submissions")
        return ([writer.paragraph(topics) for _ in range(10)] for topics in self.paper_topics)

    @cached_property
    def _employers(self) -> list[prose.Institution]:
        """Each member's institution."""
        rng, count = self.rng("reviewers"), len(self.member_topics) - self.senior_count
        seniors = [prose.INSTITUTIONS[n % _SENIORS_INSTITUTIONS] for n in range(self.senior_count)]
        return [_any_institution(rng) for _ in range(count)] + seniors


def is_sample_paper(paper: Paper) -> bool:
    return paper.abstract.endswith(prose.DISCLAIMER)


def is_sample(papers: Iterable[Paper]) -> bool:
    """Returns whether most of a conference's papers are the sample's. A chair may add others."""
    marks = [is_sample_paper(paper) for paper in papers]
    return 2 * sum(marks) > len(marks)


def review(paper: Paper, reviewer: str) -> dict[str, Any]:
    """Returns the review that somebody writes of a paper, which is the same every time."""
    rng = _rng_of(paper.title, reviewer)
    opinion = _opinion(paper, reviewer) + rng.normal(0, NOISE_SD)
    text = prose.review_text(paper.title, opinion, rng)
    return {"paper": paper.id, "reviewer": reviewer, **review_answers(opinion, rng), "text": text}


def meta_review(paper: Paper, chair: str) -> dict[str, Any]:
    opinion = _opinion(paper, chair) + _rng_of(paper.title, chair).normal(0, NOISE_SD / 2)
    return {"paper": paper.id, "reviewer": chair, "recommendation": recommendation(opinion)}


def _opinion(paper: Paper, member: str) -> float:
    """Returns the paper's quality plus the member's bias, which follow from the title and id."""
    return _rng_of(paper.title).normal(0, QUALITY_SD) + _rng_of(member).normal(0, BIAS_SD)


def _rng_of(*texts: str) -> np.random.Generator:
    return np.random.default_rng([zlib.crc32(text.encode()) for text in texts])


def _any_institution(rng: np.random.Generator) -> prose.Institution:
    return prose.INSTITUTIONS[rng.integers(_SENIORS_INSTITUTIONS, len(prose.INSTITUTIONS))]


def _address(person: int, institution: prose.Institution) -> str:
    return f"{prose.person_name(person).lower().replace(' ', '.')}@{institution.domain}"


def _subjects(topics: Floats) -> list[str]:
    return list(dict.fromkeys(map(prose.subject_area, main_topics(topics))))
