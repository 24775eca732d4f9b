"""`peerage letters --send`: through a stored conference's outbox, or else straight from here."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from peerage.cli import sent_letters
from peerage.cli.terminal import progress_bar, say, say_warnings
from peerage.client import Client
from peerage.shared.api.letters import Letter
from peerage.shared.api.results import Mailing
from peerage.shared.errors import PeerageError, counted, listed
from peerage.shared.runtime.config import MailConfig
from peerage.shared.runtime.mail import Mailer

_POLL_SECONDS = 0.3
_MOST_ATTEMPTS = 3
_PROBLEMS = {
    "failed": "These were refused, and sending again tries them again",
    "unsure": "These may or may not have arrived, and are not sent again",
    "outdated": "These went out of date, and were not sent",
}


def through_outbox(client: Client, mailing: Mailing) -> None:
    status = client.send_letters(mailing)
    with progress_bar("Sending") as progress:
        while left := status.states.get("queued", 0) + status.states.get("sending", 0):
            if status.problem:
                client.stop_letters(mailing)
                raise _no_server(status.problem, status.states.get("sent", 0))
            progress(1 - left / mailing.letters, "Sending")
            time.sleep(_POLL_SECONDS)
            status = client.mailing_status(mailing)
    _report(list(client.letters(mailing)))


def record_as_sent(
    client: Client, mailing: Mailing, letters: Sequence[Letter], logs: Sequence[Path]
) -> None:
    client.send_letters(mailing, by_hand=True)
    for letter in letters:
        sent_letters.note(logs, letter, "sent", "Sent by other means")
    say("Recorded", f"{counted(len(letters), 'letter')} as sent by you")


def directly(config: MailConfig, letters: Sequence[Letter], logs: Sequence[Path]) -> None:
    """Sends letters at the configured pace, and notes each in the log of every one of `logs`."""
    with progress_bar("Sending") as progress:
        asyncio.run(_send_all(config, letters, logs, lambda share: progress(share, "Sending")))
    _report(letters)


async def _send_all(
    config: MailConfig,
    letters: Sequence[Letter],
    logs: Sequence[Path],
    progress: Callable[[float], None],
) -> None:
    mailer, waiting = Mailer(config), deque((letter, 1, 0.0) for letter in letters)
    try:
        while waiting:
            progress(1 - len(waiting) / len(letters))
            letter, attempt, not_before = waiting.popleft()
            await asyncio.sleep(max(1 / config.mails_per_second, not_before - time.monotonic()))
            sent_letters.note(logs, letter, "sending")
            result, letter.outcome = await mailer.send(letter)
            sent_letters.note(logs, letter, result, letter.outcome)
            if result == "no_server":
                sent = sum(each.state == "sent" for each in letters)
                raise _no_server(f"The mail server takes no letters: {letter.outcome}", sent)
            if result == "later" and attempt < _MOST_ATTEMPTS:
                waiting.append((letter, attempt + 1, time.monotonic() + config.mail_retry_seconds))
            else:
                letter.state = "failed" if result == "later" else result
    finally:
        mailer.close()


def _no_server(problem: str, sent: int) -> PeerageError:
    return PeerageError(
        f"{problem}. {counted(sent, 'letter')} had been sent. The same command sends only the rest."
    )


def _report(letters: Sequence[Letter]) -> None:
    say("Sent", counted(sum(each.state == "sent" for each in letters), "letter"))
    for state, heading in _PROBLEMS.items():
        own = (f"{each.email} ({each.outcome})" for each in letters if each.state == state)
        if named := listed(own, 50, "; "):
            say_warnings([f"{heading}: {named}"])
