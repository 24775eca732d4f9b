"""The cost of the text checks, through their jobs' handlers, on a synthetic conference.

The texts have the lengths of ICLR's, a vocabulary that grows with the conference, common phrases,
a form's headings and curly quotes. One review in a hundred is a copy, and one is of another paper.
"""

import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import sqlalchemy as sa

from benchmarks import store
from benchmarks.measuring import apart, measured
from peerage import embedded
from peerage.services.decisions import jobs as decisions
from peerage.services.scoring import jobs as scoring
from peerage.shared.domain.archives import text_key
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import CheckPassRequest
from peerage.shared.storage import schema
from peerage.shared.storage.database import insert_many

PAPERS, REVIEWERS, REVIEWS = 5526, 7877, 18_996
TITLES_PER_ARCHIVE = 20
HEADINGS = (
    "Please summarise the paper’s claims and contributions in your own words:",
    "Please list the strong and the weak points of the submission, with reasons:",
)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Texts:
    """Draws words by Zipf's law, mixed with common phrases and with a paper's own terms."""

    def __init__(self, papers, rng):
        self.rng, size = rng, int(1500 * papers**0.5)
        lengths = np.clip(np.log10(np.arange(1, size + 1)).astype(int), 1, 4)
        self.words = np.array(["".join(rng.choice(SYLLABLES, n)) + "n" for n in lengths], object)
        self.phrases = np.array([" ".join(self.general(6)) for _ in range(5000)], object)
        self.terms = self.words[(300 * (size / 300) ** rng.random((papers, 40))).astype(int)]

    def zipf(self, options, count):
        return options[(len(options) ** self.rng.random(count)).astype(int) - 1]

    def general(self, count):
        return self.zipf(self.words, count)

    def of(self, paper, length, topical=0.12):
        own = self.zipf(self.terms[paper], int(topical * length))
        phrases = self.zipf(self.phrases, length // 60)
        rest = self.general(length - len(own) - 6 * len(phrases))
        return " ".join(self.rng.permutation(np.concatenate([own, phrases, rest]))) + "."

    def review(self, paper, score):
        length = int(self.rng.lognormal(np.log(335), 0.55)) + 10
        verdict = " ".join(self.words[200 + 10 * score + self.rng.integers(20, size=6)])
        first, second = self.of(paper, length // 3), self.of(paper, length - length // 3)
        return f"{HEADINGS[0]}\n{first}\n{HEADINGS[1]}\n{second} {verdict}"


def fill(data, scale, pdfs):
    """Saves papers and reviewers over REST, and writes what is bulky straight to the store."""
    rng, papers, reviewers = np.random.default_rng(0), scale * PAPERS, scale * REVIEWERS
    texts = Texts(papers, rng)
    with embedded.start(data) as client:
        conference = client.create_conference("Synthetic benchmark").id
        rows = [{"id": f"r{n}"} for n in range(reviewers)]
        for start in range(0, reviewers, 5000):
            client.save(conference, "reviewers", rows[start : start + 5000])
    work = store.work(data, {})
    ours = {"conference_id": conference}
    lists = dict.fromkeys(("authors", "author_names", "institutions", "domains", "subjects"), ())
    blank = ours | lists | {"declared": True, "number": "", "track": "", "status": "active"}
    with work.database.write() as tx:
        rows = [
            blank | {"id": str(n), "title": texts.of(n, 9, 0.5), "abstract": texts.of(n, 170, 0.25)}
            for n in range(papers)
        ]
        insert_many(tx, schema.papers, [row | {"pdf": row["id"] if pdfs else None} for row in rows])
        if pdfs:
            read = {
                "organisation_id": work.scope.organisation,
                "title": "",
                "abstract": "",
                "pages": 8,
            }
            bodies = [
                read | {"pdf": str(n), "body": f"“{texts.of(n, 5000)}”"} for n in range(papers)
            ]
            insert_many(tx, schema.extractions, bodies)
        insert_many(tx, schema.reviews, [ours | row for row in reviews(texts, scale)])
        people = tx.scalars(
            schema.reviewers.select().with_only_columns(schema.reviewers.c.person_id)
        )
        insert_many(tx, schema.publications, list(publications(texts, people.all())))


def reviews(texts, scale):
    text = ""
    for n in range(scale * REVIEWS):
        paper, score = n % (scale * PAPERS), int(texts.rng.integers(1, 6))
        if n % 100 != 1:
            text = texts.review(paper // 2 if n % 100 == 50 else paper, score)
        pair = {"paper": str(paper), "reviewer": f"r{n % (scale * REVIEWERS)}"}
        yield pair | {"score": score, "answers": {}, "text": text}


def publications(texts, people):
    for person in people:
        for words in texts.general(9 * TITLES_PER_ARCHIVE).reshape(-1, 9):
            key = text_key(title := " ".join(words), "")
            row = {"person_id": person, "key": key, "document": key, "title": title}
            yield row | {"abstract": "", "authors": [], "excluded": False}


def one_pass(data, service):
    handlers, spec = {
        "scoring": (scoring.HANDLERS, specs.SIMILARITY_CHECKS),
        "decisions": (decisions.HANDLERS, specs.REVIEW_CHECKS),
    }[service]
    with measured() as cost:
        done = store.run(handlers, spec.kind, data, CheckPassRequest().model_dump())
        with store.work(data, {}).database.write() as tx:
            done.save(tx)
    return cost


def both_passes(scale, pdfs=False):
    with tempfile.TemporaryDirectory() as name:
        apart(fill, data := Path(name), scale, pdfs)
        costs = {service: apart(one_pass, data, service) for service in ("scoring", "decisions")}
        with store.work(data, {}).database.read() as tx:
            found = Counter(tx.scalars(sa.select(schema.findings.c.check_name)))
    total = sum(cost.cpu_seconds for cost in costs.values())
    print(
        f"{scale * PAPERS:,} papers, {scale * REVIEWS:,} reviews: {total:.1f} CPU-s; {dict(found)}"
    )
    for service, cost in costs.items():
        print(f"  {service}: {cost}", flush=True)
    return total


def main():
    small, large = both_passes(1), both_passes(10)
    print(f"ten times the size takes {large / small:.1f} times as long")


def with_pdfs():
    both_passes(1, pdfs=True)
