"""A real SMTP server on loopback, which keeps what it gets, and a small conference to write to."""

import asyncio
import email.policy
import threading
from contextlib import contextmanager

from aiosmtpd.controller import Controller

from tests.support.folders import scores_csv
from tests.support.processes import LOOPBACK, free_port

NAMES = ["Ada Quill", "Berk Özdemir", "Cleo Reed", "Dov Marsh", "Ines Vale", "Omar Finch"]
# Paper pN is best with r(2N) and the one after. Ann wrote two papers.
FOLDER = {
    "papers.csv": "id,title,authors,author_names\n"
    "p0,Ferns,ann@n.example;bo@m.example,Ann Author;Bo Writer\n"
    "p1,Moss,ann@n.example,Ann Author\np2,Lichens,cy@k.example,Cy Scribe\n",
    "reviewers.csv": "id,name,email\n"
    + "".join(f"r{n},{name},r{n}@u{n}.example\n" for n, name in enumerate(NAMES)),
    "scores.csv": scores_csv([[0.9 - 0.1 * ((r - 2 * p) % 6) for r in range(6)] for p in range(3)]),
    "conference.toml": "[matching]\nreviewers_per_paper = 2\nmax_load = 2\n"
    "[decisions]\nacceptance_count = 1\n",
}
COMMITTEE = [f"r{n}@u{n}.example" for n in range(6)]
REVIEWS = (
    "paper,reviewer,score,text\n"
    'p0,r0,9,"== For authors ==\nLovely ferns. Signed, Ada Quill\n== For chairs ==\nA secret"\n'
    "p0,r1,8,\np1,r2,3,\np1,r3,4,\np2,r4,2,\np2,r5,3,\n"
)


class Mailbox:
    """The server's handler. Tests set `refusals` and `stalls_at` to make it misbehave."""

    def __init__(self, folder=None):
        self.url, self.folder = "", folder
        self.clear()

    def clear(self):
        self.received = []  # the envelope's recipients, and the message
        self.refusals = {}  # by address: its next answers
        self.stalls_at, self.has_stalled = None, threading.Event()

    @property
    def recipients(self):
        return sorted(address for addresses, _ in self.received for address in addresses)

    def to(self, address):
        return [message for addresses, message in self.received if address in addresses]

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if answers := self.refusals.get(address):
            return answers.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((envelope.rcpt_tos, message))
        if self.folder:
            (self.folder / f"{len(self.received)}.eml").write_bytes(envelope.content)
        if self.stalls_at in envelope.rcpt_tos:  # It has the letter, but never says so.
            self.stalls_at = None
            self.has_stalled.set()
            await asyncio.Event().wait()
        return "250 Queued"


@contextmanager
def server(folder=None, port=None, **options):
    """Yields the mailbox. With a `folder`, each letter is saved there too."""
    mailbox, port = Mailbox(folder), port or free_port()
    mailbox.url = f"smtp://{LOOPBACK}:{port}"
    controller = Controller(mailbox, LOOPBACK, port, server_hostname="localhost", **options)
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()


def settings(mailbox):
    """Those of a deployment or a command that sends through this server, without waiting."""
    return {"smtp_url": mailbox.url, "mails_per_second": 200, "mail_retry_seconds": 0.2}
