import pytest

from tests.support.folders import scores_csv

FILES = {
    "papers.csv": "id,title,number\np0,Ferns,1\np1,Moss,2\np2,Lichen,3\n",
    "reviewers.csv": "id,email\n" + "".join(f"r{n},r{n}@u{n}.example\n" for n in range(5)),
    "scores.csv": scores_csv([[9, 8, 1, 2, 7], [9, 2, 8, 3, 6], [1, 9, 8, 3, 5]]),
    "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 2\n",
}


@pytest.fixture
def first(client, conference, upload):
    """p0 has r0 and r1, p1 has r0 and r2, and p2 has r1 and r2."""
    upload(FILES)
    return client.match(conference).wait()


def pair(paper, reviewer, **fields):
    return {"paper": paper, "reviewer": reviewer, **fields}


def changes(run):
    return [f"{change.change} {change.paper} {change.reviewer}" for change in run.changes]


def stale(client, run):
    return {reason.kind: reason.message for reason in client.reread(run).stale}


def text_of(client, run, name):
    return client.session.http.get(run.files[name]).text
