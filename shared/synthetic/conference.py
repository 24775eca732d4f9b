"""A synthetic conference: the hidden truth, and the records that follow from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from peerage.shared.domain.forms import IJCNN, FormQuestion
from peerage.shared.numerics.arrays import Floats, Ints, row_blocks
from peerage.shared.synthetic.folder import Rows, write_archives, write_settings, write_table
from peerage.shared.synthetic.language import Language

# The spreads of quality, bias and noise, near those that NeurIPS 2014 estimated.
QUALITY_SD, BIAS_SD, NOISE_SD = 1.1, 0.5, 1.1
_AUTHOR_SHARE = 0.44  # of reviewers, as at IJCNN 2025
_REGIONS = ("Africa", "Americas", "Asia", "Europe", "Oceania")
_PARTS = (
    "language",
    "papers",
    "reviewers",
    "archives",
    "bids",
    "reviews",
    "metas",
    "scores",
    "pdfs",
)


def generate(
    papers: int = 60,
    reviewers: int | None = None,
    *,
    area_chairs: int | None = None,
    publications: int = 5,
    seed: int = 0,
) -> "SyntheticConference":
    """Draws a synthetic conference.

    By default there are 1.4 reviewers for a paper, and an area chair for every 13 papers.
    """
    reviewers = max(8, round(1.4 * papers)) if reviewers is None else reviewers
    chairs = max(2, papers // 13) if area_chairs is None else area_chairs
    rng = np.random.default_rng(seed)
    topics = int(np.clip(papers // 10, 4, 96))
    concentration = np.full(topics, min(0.15, 2 / topics))
    writers = rng.permutation(reviewers)[: min(papers, round(_AUTHOR_SHARE * reviewers))]
    author = np.full(papers, -1)
    author[rng.permutation(papers)[: len(writers)]] = writers
    member_topics = rng.dirichlet(concentration, reviewers + chairs)
    paper_topics = rng.dirichlet(concentration, papers)
    # People write on what they know, so their own paper is a tempting match.
    paper_topics[author >= 0] = member_topics[author[author >= 0]]
    return SyntheticConference(
        seed=seed,
        reviewer_count=reviewers,
        publications=publications,
        paper_topics=paper_topics,
        member_topics=member_topics,
        author=author,
        quality=rng.normal(0, QUALITY_SD, papers),
        bias=rng.normal(0, BIAS_SD, reviewers + chairs),
    )


@dataclass(frozen=True)
class SyntheticConference:
    """The hidden truth of a conference, from which each table is made when it is asked for.

    Members are the reviewers, then the area chairs.
    """

    seed: int
    reviewer_count: int
    publications: int
    paper_topics: Floats  # (papers, topics)
    member_topics: Floats  # (members, topics)
    author: Ints  # (papers,): the member who wrote it, or -1
    quality: Floats  # (papers,)
    bias: Floats  # (members,)

    @property
    def area_chair_count(self) -> int:
        return len(self.member_topics) - self.reviewer_count

    def write(self, folder: Path, *, pdfs: bool = False) -> Path:
        """Writes a conference folder. With `pdfs`, titles and abstracts are only in the PDFs."""
        folder.mkdir(parents=True, exist_ok=True)
        papers = self.papers()
        if pdfs:
            self._move_text_into_pdfs(papers, folder / "pdfs")
        write_settings(folder, self.seed)
        write_table(folder / "papers.csv", papers)
        write_table(folder / "reviewers.csv", self.reviewers())
        write_table(folder / "bids.csv", self.bids())
        write_table(folder / "reviews.csv", self.reviews())
        write_table(folder / "meta_reviews.csv", self.meta_reviews())
        write_archives(folder, self.archives())
        return folder

    def rng(self, part: str) -> np.random.Generator:
        """Returns a part's own random stream, so that no part depends on which others were made."""
        return np.random.default_rng([self.seed, _PARTS.index(part) + 1])

    def language(self) -> Language:
        return Language(self.paper_topics.shape[1], self.rng("language"))

    def member_id(self, member: int) -> str:
        chair = member - self.reviewer_count
        return f"r{member + 1}" if chair < 0 else f"ac{chair + 1}"

    def papers(self) -> Rows:
        rng, language = self.rng("papers"), self.language()
        return [
            {
                "id": str(paper + 1),
                "title": language.title(topics, rng),
                "abstract": language.text(topics, 130, rng),
                "authors": [f"author{paper + 1}@synthetic.example"]
                + ([f"{self.member_id(author)}@synthetic.example"] if author >= 0 else []),
                "subjects": _subjects(language, topics),
            }
            for paper, (topics, author) in enumerate(
                zip(self.paper_topics, self.author, strict=True)
            )
        ]

    def reviewers(self) -> Rows:
        rng, language = self.rng("reviewers"), self.language()
        authors = set(self.author.tolist())
        institutions = max(20, len(self.member_topics) // 8)
        return [
            {
                "id": self.member_id(member),
                "name": f"Synthetic Member {member + 1}",
                "email": f"{self.member_id(member)}@synthetic.example",
                "role": "reviewer" if member < self.reviewer_count else "area_chair",
                "groups": ["author"] if member in authors else [],
                "subjects": _subjects(language, topics),
                "institution": f"Synthetic Institute {rng.integers(institutions) + 1}",
                "region": _REGIONS[rng.integers(len(_REGIONS))],
            }
            for member, topics in enumerate(self.member_topics)
        ]

    def archives(self) -> Iterator[tuple[str, Rows]]:
        """Yields each member's id, with publications on topics near their own."""
        rng, language = self.rng("archives"), self.language()
        for member, topics in enumerate(self.member_topics):
            mixtures = rng.dirichlet(10 * topics + 1e-3, self.publications)
            yield (
                self.member_id(member),
                [
                    {
                        "title": language.title(mixture, rng),
                        "abstract": language.text(mixture, 130, rng),
                    }
                    for mixture in mixtures
                ],
            )

    def bids(self, each: int = 8) -> Rows:
        """Returns reviewers' bids on papers near their topics, the most eager on the nearest."""
        labels = ("eager", "willing", "in a pinch")
        topics = self.member_topics[: self.reviewer_count]
        nearest = _nearest(topics, self.paper_topics, each, self.rng("bids"))
        return [
            {**self._pair(paper, member), "bid": labels[rank * len(labels) // len(papers)]}
            for member, papers in enumerate(nearest)
            for rank, paper in enumerate(papers)
            if self.author[paper] != member
        ]

    def reviews(self, each: int = 3) -> Rows:
        """Returns reviews on IJCNN's form.

        Every answer follows one opinion: quality, plus bias, plus noise.
        """
        rng = self.rng("reviews")
        rows = []
        nearest = _nearest(
            self.paper_topics, self.member_topics[: self.reviewer_count], each + 1, rng
        )
        for paper, members in enumerate(nearest):
            for member in members[members != self.author[paper]][:each]:
                opinion = self.quality[paper] + self.bias[member] + rng.normal(0, NOISE_SD)
                row = self._pair(paper, member)
                row["recommendation"] = _label(IJCNN.questions["recommendation"], opinion)
                for name in ("relevance", "technical", "novelty", "presentation"):
                    row[name] = _label(IJCNN.questions[name], opinion / 4 + rng.normal(0, 0.25))
                row["award"] = "yes" if opinion > 3.2 else "no"
                row["confidence"] = _label(IJCNN.confidence, rng.normal(1, 0.1))
                rows.append(row)
        return rows

    def meta_reviews(self) -> Rows:
        """Returns a meta-review of each paper by an area chair near its topics, if any exist."""
        rng = self.rng("metas")
        first_chair = self.reviewer_count
        if not self.area_chair_count:
            return []
        topics = self.member_topics[first_chair : first_chair + self.area_chair_count]
        chairs = first_chair + _nearest(self.paper_topics, topics, 1, rng)[:, 0]
        opinions = self.quality + self.bias[chairs] + rng.normal(0, NOISE_SD / 2, len(chairs))
        return [
            {
                **self._pair(paper, chair),
                "recommendation": _label(IJCNN.questions["recommendation"], opinion),
            }
            for paper, (chair, opinion) in enumerate(zip(chairs, opinions, strict=True))
        ]

    def scores(self) -> Floats:
        """Returns the scores that a good model of expertise might give.

        Their shape is (papers, reviewers), and they run from 0 to 1.
        """
        rng = self.rng("scores")
        reviewers = _unit(self.member_topics[: self.reviewer_count])
        scores = _unit(self.paper_topics) @ reviewers.T
        for rows in row_blocks(scores.shape):
            scores[rows] = 0.85 * scores[rows] + 0.15 * rng.random(scores[rows].shape, np.float32)
        return scores

    def _move_text_into_pdfs(self, papers: Rows, folder: Path) -> None:
        from peerage.shared.synthetic.typesetting import typeset

        folder.mkdir(exist_ok=True)
        language, rng = self.language(), self.rng("pdfs")
        for paper, topics in zip(papers, self.paper_topics, strict=True):
            body = [language.text(topics, 90, rng) for _ in range(10)]
            pdf = typeset(paper.pop("title"), paper.pop("abstract"), body)
            (folder / f"{paper['id']}.pdf").write_bytes(pdf)

    def _pair(self, paper: int, member: int) -> dict[str, Any]:
        return {"paper": str(paper + 1), "reviewer": self.member_id(member)}


def _subjects(language: Language, topics: Floats) -> list[str]:
    first, *others = np.argsort(-topics)[:3]
    return [language.subjects[topic] for topic in (first, *(t for t in others if topics[t] > 0.1))]


def _label(question: FormQuestion, value: float) -> str:
    """Returns the question's label that is worth nearest to the value."""
    return min(question.labels, key=lambda label: abs(question.labels[label] - value))


def _unit(vectors: Floats) -> Floats:
    """Scales each row to length 1."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)


def _nearest(queries: Floats, candidates: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Returns, for each query, the indices of some candidates near it, the nearest first."""
    count = min(count, len(candidates))
    unit_candidates = _unit(candidates).T
    chosen = []
    for rows in row_blocks((len(queries), len(candidates))):
        distance = -(_unit(queries[rows]) @ unit_candidates)
        distance += 0.8 * rng.random(distance.shape, np.float32)
        near = np.argpartition(distance, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distance, near, axis=1).argsort(axis=1)
        chosen.append(np.take_along_axis(near, order, axis=1))
    return np.concatenate(chosen)
