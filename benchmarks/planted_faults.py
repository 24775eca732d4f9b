"""Real abstracts and reviews, and the faults that the text checks' benchmark plants in them."""

import csv
import json
import re
from collections import Counter

from benchmarks.measuring import REFERENCE_DATA
from peerage.services.decisions.checks.written import PaperText, Review
from peerage.services.scoring.checks.submissions import Submission
from peerage.shared.domain.texts.words import words_in


def _rows(name):
    with (REFERENCE_DATA / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def iclr2020(half=None):
    """The papers and their reviews. The thresholds were chosen on half 0."""
    papers = [PaperText(**row) for row in _rows("iclr2020/papers.csv")]
    papers = papers if half is None else papers[half::2]
    ids = {paper.id for paper in papers}
    rows = (row for row in _rows("iclr2020/reviews.csv") if row["paper"] in ids)
    return papers, [Review(**row | {"score": float(row["score"])}) for row in rows]


def abstracts():
    """Each source's submissions."""
    gold = json.loads((REFERENCE_DATA / "gold/submissions.json").read_text("utf-8")).values()
    sources = {
        "iclr2020": _rows("iclr2020/papers.csv"),
        "gold": [paper["content"] for paper in gold],
        "icml2013": _rows("icml2013-published.csv"),
    }
    return {
        name: [
            Submission(str(n), row["title"], row["abstract"] or "") for n, row in enumerate(rows)
        ]
        for name, rows in sources.items()
    }


def edited(text, share, rng):
    """Shuffles a text's sentences, and changes or drops this share of its words."""
    sentences = _sentences(text)
    words = " ".join(sentences[at] for at in rng.permutation(len(sentences))).split()
    changes = ["", "", "also", "rather", "notable", "technique", "demonstrates", "various"]
    return " ".join(str(rng.choice(changes)) if rng.random() < share else word for word in words)


def generic(reviews):
    """Each review with only those of its sentences whose every word is in 4% of the reviews."""
    using = Counter(word for review in reviews for word in set(words_in(review.text)))
    common = {word for word, count in using.items() if count >= 0.04 * len(reviews)}
    return [
        review._replace(
            text=" ".join(s for s in _sentences(review.text) if set(words_in(s)) <= common)
        )
        for review in reviews
    ]


def _sentences(text):
    return re.split(r"(?<=[.?!])\s+", text.strip())
