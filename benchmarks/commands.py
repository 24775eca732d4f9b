"""`peerage match` as a user waits for it: a fresh process, from files to the results folder.

small   12 papers, beside importing the libraries that peerage stands on
texts   IJCNN's size from texts, bids and domains with `lm`, beside the release
default the same with the default model
matrix  IJCNN's size from scores.npz and conflicts.csv, under loads alone, beside B
aaai    AAAI's size from such files, with as many conflicts, under the three rules, beside B

B is the solve alone of OR-Tools' minimum-cost flow on all pairs at IJCNN's size. Each command has
run once before it is timed, on a smaller conference if need be, so that its code is compiled.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import earlier, instances
from benchmarks.assignment import on_all_pairs
from benchmarks.measuring import apart
from peerage.shared import synthetic
from peerage.shared.synthetic.conference import write_table

LIBRARIES = "import numpy, scipy.sparse, sqlalchemy, pydantic, fastapi, httpx, typer"
MOST_CONFLICTS = 218_000
FOUR_EACH = "[matching]\nreviewers_per_paper = 4\n"
THREE_RULES = 'group_max.author = 1\ngroup_min.senior = 1\ndistinct = ["institution"]\n'


def write_texts(folder, papers, reviewers, publications):
    conference = synthetic.generate(papers, reviewers, area_chairs=0, publications=publications)
    conference.write(folder)
    (folder / "reviews.csv").unlink()
    members = conference.reviewers()
    for member in members:
        member["domains"] = f"place{member['institution'].split()[-1]}.example"
    colleagues = np.random.default_rng(0).choice(members, papers)
    at_places = zip(conference.papers(), colleagues, strict=True)
    write_table(folder / "papers.csv", [p | {"domains": of["domains"]} for p, of in at_places])
    write_table(folder / "reviewers.csv", members)
    (folder / "conference.toml").write_text('[scoring]\nmodel = "lm"\n' + FOUR_EACH)


def write_matrix(folder, size, with_rules):
    problem = instances.three_rules(size) if with_rules else instances.plain(size)
    papers, reviewers = problem.split(np.flatnonzero(np.isinf(problem.scores)))
    problem.scores[papers, reviewers] = 0
    folder.mkdir()
    ids = {"papers": np.arange(size[0]).astype(str), "reviewers": np.arange(size[1]).astype(str)}
    np.savez(folder / "scores.npz", scores=problem.scores, **ids)
    listed = np.random.default_rng(0).permutation(len(papers))[:MOST_CONFLICTS]
    rows = (f"{papers[at]},{reviewers[at]}\n" for at in np.sort(listed))
    (folder / "conflicts.csv").write_text("paper,reviewer\n" + "".join(rows))
    settings = f"{FOUR_EACH}max_load = {problem.max_load[0]}\n"
    (folder / "conference.toml").write_text(settings + THREE_RULES * with_rules)
    if with_rules:
        write_table(folder / "reviewers.csv", list(members_of(problem)))


def members_of(problem):
    authors, juniors, institutions = (quota.classes for quota in problem.quotas)
    for member in range(problem.width):
        groups = ["author"] * int(authors[member] == 0) + ["senior"] * int(juniors[member] < 0)
        institution = f"Synthetic Institute {institutions[member]}"
        yield {"id": member, "groups": groups, "institution": institution}


def seconds_of(*arguments, source=None):
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return time.perf_counter() - started


def match(folder, source=None):
    """Returns the command's seconds, and the `solve_seconds` that it reports."""
    with tempfile.TemporaryDirectory() as out:
        seconds = seconds_of("-m", "peerage", "match", folder, "--out", out, source=source)
        return seconds, json.loads(Path(out, "assignment.json").read_text())["solve_seconds"]


def small(scratch):
    write_texts(scratch / "texts", 12, 17, publications=5)
    write_matrix(scratch / "matrix", (12, 17), with_rules=False)
    for name in ("matrix", "texts"):
        times = [(seconds_of("-c", LIBRARIES), match(scratch / name)[0]) for _ in range(8)]
        imports, ours = map(statistics.median, zip(*times[1:], strict=True))
        print(f"from {name}: {ours:.2f} s, {ours / imports:.2f} times the imports' {imports:.2f} s")


def texts(scratch):
    write_texts(scratch / "texts", *instances.IJCNN, publications=20)
    apart(write_matrix, scratch / "first", instances.IJCNN, False)
    times = []
    for source in (earlier.checked_out(earlier.RELEASE, scratch / "release"), None):
        match(scratch / "first", source)
        times.append(match(scratch / "texts", source)[0])
    print(f"{times[1]:.1f} s, {times[1] / times[0]:.2f} of the release's {times[0]:.1f} s")


def default(scratch):
    write_texts(scratch / "texts", *instances.IJCNN, publications=20)
    (scratch / "texts/conference.toml").write_text(FOUR_EACH)
    apart(write_matrix, scratch / "first", instances.IJCNN, False)
    match(scratch / "first")
    print(f"{match(scratch / 'texts')[0]:.0f} s")


def from_matrix(scratch, size, with_rules):
    dense = apart(on_all_pairs, instances.IJCNN)[0].seconds
    apart(write_matrix, scratch / "first", instances.IJCNN, with_rules)
    apart(write_matrix, scratch / "timed", size, with_rules)
    match(scratch / "first")
    for _ in range(3 if size == instances.IJCNN else 1):
        whole, solve = match(scratch / "timed")
        print(
            f"B {dense:.1f} s. The command: {whole:.1f} s, {whole / dense:.2f} B. "
            f"solve_seconds: {solve:.2f}, {solve / dense:.3f} B, B/{dense / solve:.0f}"
        )


CASES = {
    "small": small,
    "texts": texts,
    "default": default,
    "matrix": lambda scratch: from_matrix(scratch, instances.IJCNN, with_rules=False),
    "aaai": lambda scratch: from_matrix(scratch, instances.AAAI, with_rules=True),
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        CASES[sys.argv[1]](Path(name))
