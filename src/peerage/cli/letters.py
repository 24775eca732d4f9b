"""`peerage letters`: drafting letters from the results in --since, and writing them as files."""

import zipfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from peerage.cli import deciding, out_folder, recruiting, sending, sent_letters
from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.earlier_results import EarlierResults
from peerage.cli.result_files import ASSIGNMENT, DECISIONS, LETTERS, MESSAGES
from peerage.cli.terminal import say, say_warnings
from peerage.shared.api.letters import Letter, SentLetter
from peerage.shared.api.results import Mailing
from peerage.shared.errors import BadInputError, as_faults, counted, listed
from peerage.shared.runtime import letter_files
from peerage.shared.runtime.config import MailConfig


def write(context: Context) -> None:
    """Drafts the letters and saves them. With --send, it sends them too."""
    options, logs = context.options, context.letter_logs()
    # Two commands on one conference must not send at the same time, whatever their --out.
    with out_folder.reserved(logs[0]) if options.send or options.by_hand else nullcontext():
        if options.kind == "invitation":
            recruiting.invite(context)
        request = {"only": options.only} | (
            {} if options.conference else _from_files(context, logs)
        )
        mailing = follow(
            "Drafting",
            lambda: context.client.draft_letters(context.conference, str(options.kind), **request),
        )
        letters = list(context.client.letters(mailing))
        _save(context, mailing, letters)
        if options.by_hand:
            sending.record_as_sent(context.client, mailing, letters, logs)
        elif not (options.send and letters):
            say("Sent", "nothing" + (": read the letters, and add --send" if letters else ""))
        elif options.conference:
            sending.through_outbox(context.client, mailing)
        else:
            sending.directly(MailConfig.load(), letters, logs)


def _from_files(context: Context, logs: list[Path]) -> dict[str, Any]:
    """Gives a new conference what the results say, and returns the rest as a request's fields."""
    options, earlier = context.options, context.earlier
    entries = [entry for entry in sent_letters.read(logs) if entry.may_have_arrived]
    if unsure := [e.email for e in entries if e.state != "sent" and e.kind == options.kind]:
        say_warnings(
            [
                f"Sending broke off at the letter to {listed(unsure)}, so it may not have arrived. "
                f"To send it again, delete its lines from {sent_letters.LOG} in "
                f"{listed(map(str, logs))}"
            ]
        )
    fields = set(SentLetter.model_fields)
    request: dict[str, Any] = {
        "sent_before": [entry.model_dump(mode="json", include=fields) for entry in entries]
    }
    if options.kind == "decision" and options.only != "desk_rejections":
        _decide_as_before(context, earlier)
    elif options.kind in ("assignment", "change", "reminder") and earlier and options.since:
        if earlier.pairs is None:
            raise BadInputError(f"--since: there is no {ASSIGNMENT} in {options.since}.")
        request["pairs"] = [{"paper": p.paper, "reviewer": p.reviewer} for p in earlier.pairs]
        before = set(earlier.assignment.written) ^ set(earlier.assignment.changed)
        request["earlier_pairs"] = [{"paper": p, "reviewer": r} for p, r in sorted(before)]
    return request


def _decide_as_before(context: Context, earlier: EarlierResults | None) -> None:
    """Decides on the folder as it is now, and refuses if that differs from the results."""
    if earlier is None or earlier.decisions is None:
        raise BadInputError(f"Letters about decisions need --since, with a {DECISIONS} in it.")
    deciding.prepare(context, earlier, will_match=False)
    client = context.client
    run = follow("Checking the decisions", lambda: client.decide(context.conference))
    now = {row.paper: (row.decision, row.tier or "") for row in client.decisions(run)}
    then = earlier.history.decisions
    if changed := [paper for paper in {**then, **now} if then.get(paper) != now.get(paper)]:

        def shown(outcome: tuple[str, str] | None) -> str:
            return " ".join(outcome).strip() if outcome else "no decision"

        lines = [f"paper {p}: {shown(then.get(p))}, now {shown(now.get(p))}" for p in changed]
        raise BadInputError(
            "--since: the decisions are out of date, as the folder now gives others. Decide again "
            "with --since; no letter was drafted.",
            as_faults(lines),
        )


def _save(context: Context, mailing: Mailing, letters: list[Letter]) -> None:
    out = context.out
    out.outdate(name for name in out.history.files if name.startswith(f"{MESSAGES}/"))
    (out.scratch / MESSAGES).mkdir(mode=0o700)
    (out.scratch / LETTERS).write_bytes(b"".join(letter_files.table(letters)))
    for name, [content] in letter_files.messages(letters, MailConfig.load().sender):
        (out.scratch / name).write_bytes(content)
    if mailing.kind == "invitation" and letters and context.options.conference:
        _save_with_links(context, mailing)
    out.require_replaceable(out.new_files())  # Refuse now, and not after they have been sent.
    out.notices.print(mailing)
    whom = listed(counted(n, role.replace("_", " ")) for role, n in mailing.recipients.items())
    text = f"{len(letters):,}, to {whom}" if letters else "none, as there is nothing new to tell"
    if mailing.told_before:
        text += f"; {counted(mailing.told_before, 'other')} had such a letter already"
    say("Letters", text)


def _save_with_links(context: Context, mailing: Mailing) -> None:
    """Replaces the files with the server's, in which the links work unless it sends mail itself."""
    scratch = context.out.scratch
    context.client.download_letters(mailing, LETTERS, scratch)
    bundle = context.client.download_letters(mailing, "letters.zip", scratch)
    with zipfile.ZipFile(bundle) as messages:
        for name in messages.namelist():
            (scratch / MESSAGES / Path(name).name).write_bytes(messages.read(name))
    bundle.unlink()
