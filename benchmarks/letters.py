"""Drafting 20,000 decision letters with their reviews, and sending some to a server on loopback."""

import random
import tempfile
import time
from pathlib import Path

from tests.support import mail, stacks, suspects
from tests.support.folders import imported

PAPERS, AUTHORS, REVIEWERS = 5000, 4, 3000
SECONDS_OF_SENDING = 10


def folder():
    rng, text = random.Random(0), suspects.prose("review", 400)
    papers = (
        (p, f"Study {p}", ";".join(f"a{p}.{n}@u{p}.example" for n in range(AUTHORS)))
        for p in range(PAPERS)
    )
    committee = ((f"r{r}", f"Reviewer Number{r}", f"r{r}@v{r}.example") for r in range(REVIEWERS))
    reviews = (
        (p, f"r{r}", round(rng.uniform(1, 10), 2), text)
        for p in range(PAPERS)
        for r in rng.sample(range(REVIEWERS), 3)
    )
    return {
        "papers.csv": suspects.table("id title authors", papers),
        "reviewers.csv": suspects.table("id name email", committee),
        "reviews.csv": suspects.table("paper reviewer score text", reviews),
        "conference.toml": '[letters]\nreview_fields = ["text"]\n',
    }


with (
    tempfile.TemporaryDirectory() as scratch,
    mail.server() as mailbox,
    stacks.embedded(Path(scratch), **mail.settings(mailbox)) as stack,
    stack.client() as client,
):
    conference = client.create_conference("Synthetic").id
    imported(client, conference, folder(), check=False)
    client.decide(conference, draws=100).wait()
    started = time.perf_counter()
    mailing = client.draft_letters(conference, "decision").wait()
    drafted = time.perf_counter()
    client.send_letters(mailing)
    queued = time.perf_counter()
    time.sleep(SECONDS_OF_SENDING)
    print(f"{mailing.letters:,} letters drafted in {drafted - started:.1f} s")
    print(f"Checked and queued in {queued - drafted:.1f} s")
    print(f"{len(mailbox.received) / SECONDS_OF_SENDING:.0f} sent a second")
