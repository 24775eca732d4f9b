"""How many planted rings integrity.csv finds, and how many false findings it has beside them.

In a synthetic conference, everybody bids for ten of the forty papers that fit them best, and one in
ten also for a paper chosen at random. Members of a planted ring bid for the next one's paper too.
Half of the rings are of strangers, and half of people whose fields are close.
"""

import tempfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from peerage import embedded
from peerage.shared import synthetic
from tests.support.folders import read_csv

PAPERS, REVIEWERS, RINGS = 2000, 2800, 60
SETTINGS = {
    "bids at 0.2": {"weights": {"text": 0.8, "bids": 0.2}},
    "bids at 0.8": {"weights": {"text": 0.2, "bids": 0.8}},
}


def planted(scores, author, rng):
    """Returns each ring's papers, by whether its members' fields are close."""
    free = [*rng.permutation(np.unique(author, return_index=True)[1][1:])]
    rings = {"strangers": [], "close": []}
    for number in range(RINGS):
        ring, kind = [free.pop()], "close" if number % 2 else "strangers"
        for _ in range(1 + number // 2 % 3):
            nearest = int(np.argmax(scores[free, author[ring[-1]]]))
            ring.append(free.pop(nearest if kind == "close" else -1))
        rings[kind].append(ring)
    return rings


def write(folder, seed):
    conference, rng = (
        synthetic.generate(PAPERS, REVIEWERS, area_chairs=0),
        np.random.default_rng(seed),
    )
    scores, author = conference.scores(), conference.author
    rings = planted(scores, author, rng)
    best = np.argsort(-scores, axis=0)[:40]
    bids = {(p, r) for r in range(REVIEWERS) for p in rng.choice(best[:, r], 10, replace=False)}
    bids |= {(rng.integers(PAPERS), r) for r in range(REVIEWERS) if rng.random() < 0.1}
    for ring in (*rings["strangers"], *rings["close"]):
        bids |= {(paper, author[own]) for own, paper in pairwise([*ring, ring[0]])}
    tables = {
        "papers.csv": ["id,authors", *(f"{p},{a}@u{a}.example" for p, a in enumerate(author))],
        "reviewers.csv": ["id,email", *(f"{r},{r}@u{r}.example" for r in range(REVIEWERS))],
        "bids.csv": ["paper,reviewer,bid", *(f"{p},{r},eager" for p, r in bids if author[p] != r)],
    }
    tables["papers.csv"] = [line.partition("-1@")[0] for line in tables["papers.csv"]]
    for name, lines in tables.items():
        (folder / name).write_text("\n".join(lines))
    ids = {"papers": np.arange(PAPERS).astype(str), "reviewers": np.arange(REVIEWERS).astype(str)}
    np.savez(folder / "scores.npz", scores=scores, **ids)
    return {
        kind: [frozenset(map(str, author[ring])) for ring in own] for kind, own in rings.items()
    }


def tally(rows, rings):
    groups = {
        frozenset(row["reviewers"].split("; ")): row for row in rows if "; " in row["reviewers"]
    }
    for kind, own in rings.items():
        seen = Counter(
            f"{groups[ring]['finding']} {groups[ring]['evidence']}"
            if ring in groups
            else "not listed"
            for ring in own
        )
        print(f"  {len(own)} planted among {kind}: {dict(seen)}")
    real = {*rings["strangers"], *rings["close"]}
    false = Counter(row["evidence"] for group, row in groups.items() if group not in real)
    print(f"  other rings: {dict(false)}")
    members = frozenset().union(*real)
    lone = (row for row in rows if "; " not in row["reviewers"] and row["reviewers"] not in members)
    print(f"  honest bidders listed: {dict(Counter(row['evidence'] for row in lone))}")


def main():
    with tempfile.TemporaryDirectory() as folder, embedded.start() as client:
        rings = write(Path(folder), seed=0)
        conference = client.create_conference("Synthetic").id
        client.import_folder(conference, Path(folder)).wait()
        for label, settings in SETTINGS.items():
            run = client.match(conference, reviewers_per_paper=4, **settings).wait()
            print(label)
            tally(read_csv(client.download(run, "integrity.csv", Path(folder))), rings)


if __name__ == "__main__":
    main()
