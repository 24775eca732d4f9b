"""Every change of a letter's state, from draft to sent. Each runs in its caller's transaction.

A mail cannot be taken back. So a letter is marked `sending`, in a transaction of its own, before it
goes, and one that is found in that state after a crash becomes `unsure` and is not sent again. All
gateways together send one letter at a time.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta

import sqlalchemy as sa

from peerage.shared.api.letters import SentLetter
from peerage.shared.domain.fields import storable
from peerage.shared.domain.scope import Scope
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.runtime import mail
from peerage.shared.runtime.mail import Delivery
from peerage.shared.storage.database import (
    Query,
    Row,
    Tx,
    Values,
    in_lists,
    insert_many,
    lock,
    now,
    upsert,
)
from peerage.shared.storage.schema import letters, site_paces

MOST_ATTEMPTS = 8

_GONE = "queued", "sending", "sent", "unsure"  # The recipient has these, or may have, or will.
_PACE, _AWAY = "the mail server", "the mail server, while it is away"  # rows in `site_paces`
_A_YEAR = timedelta(days=365)
_LEASE_SECONDS = 10 * mail.TIMEOUT_SECONDS  # longer than all the steps of a delivery
_NO_SERVER = "The mail server takes no letters: "
_OUT_OF_DATE = "What it says has changed since it was drafted"
_SECOND_COPY = "Another letter has gone to this address since it was drafted"
_INTERRUPTED = "Sending stopped, as the results behind it went out of date"
_BROKEN_OFF = "peerage stopped while it was being sent"


def add(
    tx: Tx,
    organisation: str,
    conference: str | None,
    mailing: str | None,
    rows: Sequence[Values],
    state: str = "draft",
) -> None:
    """Adds letters, each with at least an id, a kind, an address, a subject and a body."""
    moment = tx.execute(sa.select(now())).scalar_one()
    # Somebody is waiting for a password's reset or a test copy, so those pass any mailing.
    due = moment if mailing else moment - _A_YEAR
    blank = dict.fromkeys(("name", "sender_name", "reply_to", "link", "basis", "key"), "")
    common = {"organisation_id": organisation, "conference_id": conference, "run_id": mailing}
    fresh = {"state": state, "outcome": "", "attempts": 0, "due_at": due, "changed_at": moment}
    insert_many(tx, letters, [{**blank, "facts": {}, **row, **common, **fresh} for row in rows])


def forget_account_letters(tx: Tx, organisation: str, address: str) -> None:
    """Deletes the letters about an address's account, except one that is being sent."""
    own = {"organisation_id": organisation, "conference_id": None, "email": address}
    tx.execute(letters.delete().filter_by(**own).where(letters.c.state != "sending"))


def of_mailing(mailing: str) -> Query:
    return letters.select().filter_by(run_id=mailing).order_by(letters.c.email, letters.c.id)


def sent(tx: Tx, scope: Scope, kinds: Collection[str]) -> list[SentLetter]:
    """Returns the letters of some kinds that have gone or are going, the oldest first."""
    query = _of_conference(scope, *SentLetter.model_fields).order_by(letters.c.run_id)
    rows = tx.execute(query.where(letters.c.kind.in_(kinds), letters.c.state.in_(_GONE)))
    return [SentLetter.model_construct(**row._mapping) for row in rows]


def last_tried(tx: Tx, scope: Scope, kind: str) -> dict[str, datetime]:
    """Returns when each address was last given a letter of a kind, whether or not it arrived."""
    query = _of_conference(scope, "email", "changed_at").filter_by(kind=kind)
    tried = query.where(letters.c.state.in_((*_GONE, "failed"))).order_by(letters.c.changed_at)
    return {row.email: row.changed_at for row in tx.execute(tried)}


def discard_drafts(tx: Tx, mailings: Collection[str]) -> None:
    for some in in_lists(mailings):
        tx.execute(letters.delete().filter_by(state="draft").where(letters.c.run_id.in_(some)))


def sort_out(
    tx: Tx, scope: Scope, chosen: Sequence[Row], bases: Mapping[str, str]
) -> tuple[list[Row], dict[str, str]]:
    """Returns which letters may go, and why each other may not. `bases` is today's, by address."""
    gone = _of_conference(scope, "key", "id").where(letters.c.state.in_(_GONE))
    holder_of = {row.key: row.id for row in tx.execute(gone)}
    reasons = {row.id: _SECOND_COPY for row in chosen if holder_of.get(row.key, row.id) != row.id}
    reasons |= {row.id: _OUT_OF_DATE for row in chosen if bases.get(row.email) != row.basis}
    return [row for row in chosen if row.id not in reasons], reasons


def release(
    tx: Tx,
    scope: Scope,
    mailing: str,
    bases: Mapping[str, str],
    named: Collection[str] = (),
    *,
    by_hand: bool = False,
) -> None:
    """Queues a mailing's drafts, or the `named` letters. Those that may not go become outdated."""
    _lock(tx)
    states = ("draft", "failed", "unsure") if named else ("draft",)
    query = _of_conference(scope, "id", "email", "basis", "key").filter_by(run_id=mailing)
    rows = tx.execute(query.where(letters.c.state.in_(states)))
    going, reasons = sort_out(tx, scope, [r for r in rows if not named or r.id in named], bases)
    state, outcome = ("sent", "Sent by other means") if by_hand else ("queued", "")
    _move(tx, [row.id for row in going], state, outcome, attempts=0, due_at=now())
    for reason in set(reasons.values()):
        _move(tx, [name for name, own in reasons.items() if own == reason], "outdated", reason)


def stop(tx: Tx, mailing: str, why: str = "") -> None:
    """Makes a mailing's queued letters drafts again."""
    _lock(tx)
    queued = letters.update().filter_by(run_id=mailing, state="queued")
    tx.execute(queued.values(state="draft", outcome=why, changed_at=now()))


def interrupt(tx: Tx, claimed: Row) -> None:
    """Makes a claimed letter and the rest of its mailing drafts again, as their run is stale."""
    _move(tx, [claimed.id], "draft", _INTERRUPTED)
    stop(tx, claimed.run_id, _INTERRUPTED)


def count_unsent(tx: Tx, mailing: str) -> int:
    """Counts the letters that were interrupted, were refused or may not have arrived."""
    is_unsent = letters.c.state.in_(("failed", "unsure")) | (letters.c.outcome == _INTERRUPTED)
    query = sa.select(sa.func.count()).select_from(letters).filter_by(run_id=mailing)
    return tx.execute(query.where(is_unsent)).scalar_one()


def version(tx: Tx, scope: Scope) -> object:
    """Returns a value that changes whenever `sent` does."""
    query = _of_conference(scope, "id").where(letters.c.state.in_(_GONE))
    return tuple(
        tx.execute(query.with_only_columns(sa.func.count(), sa.func.max(letters.c.id))).one()
    )


@cached_until_changed(or_until=version)
def told_decisions(tx: Tx, scope: Scope) -> dict[str, str]:
    """Returns the decision that the latest letter about each paper has told its authors."""
    return {p: fact for each in sent(tx, scope, ["decision"]) for p, fact in each.facts.items()}


def is_acceptance(fact: str) -> bool:
    """Returns whether a decision that a letter has told, such as "accept oral", accepts."""
    return fact.startswith("accept")


def finished_papers(tx: Tx, scope: Scope) -> set[str]:
    """Returns the papers whose authors have their final decision, so that no review is awaited.

    Until the first acceptance is told, a rejection is an early one, which may be taken back.
    """
    told = told_decisions(tx, scope)
    if not any(map(is_acceptance, told.values())):
        return set()
    return {paper for paper, fact in told.items() if fact != "desk_reject"}


def states(tx: Tx, mailing: str) -> dict[str, int]:
    return dict(Counter(tx.scalars(sa.select(letters.c.state).filter_by(run_id=mailing))))


def problem(tx: Tx) -> str:
    """Returns why the mail server took no letter at the last try, if it did not."""
    if tx.execute(site_paces.select().filter_by(site=_AWAY)).first() is None:
        return ""
    waiting = sa.select(letters.c.outcome).where(letters.c.state.in_(("queued", "sending")))
    return tx.scalar(waiting.where(letters.c.outcome.startswith(_NO_SERVER)).limit(1)) or ""


def next_due(tx: Tx) -> Row | None:
    """Returns the owners of a letter that is due, or whose sender has gone, if there is any."""
    due = sa.select(*letters.c["organisation_id", "conference_id", "run_id"])
    due = due.where(letters.c.state.in_(("queued", "sending")), letters.c.due_at <= now())
    return tx.execute(due.limit(1)).first()


def claim(tx: Tx) -> Row | None:
    """Marks the next letter as being sent, unless another is, or the pace forbids it."""
    _lock(tx)
    in_flight = sa.select(letters.c.id).filter_by(state="sending")
    _move(tx, tx.scalars(in_flight.where(letters.c.due_at <= now())).all(), "unsure", _BROKEN_OFF)
    pausing = site_paces.select().filter_by(site=_PACE).where(site_paces.c.next_at > now())
    if tx.execute(in_flight).first() or tx.execute(pausing).first():
        return None
    due = sa.select(letters.c.id).filter_by(state="queued").where(letters.c.due_at <= now())
    first = tx.scalar(due.order_by(letters.c.due_at, letters.c.id).limit(1))
    claimed = letters.update().filter_by(id=first).returning(letters)
    return tx.execute(claimed.values(state="sending", due_at=now(_LEASE_SECONDS))).first()


def give_up_in_flight(tx: Tx) -> None:
    """Marks the letter in flight as unsure. It is for a process that knows it sends alone."""
    tx.execute(letters.update().filter_by(state="sending").values(due_at=now()))


def withhold(tx: Tx, letter: Row) -> None:
    """Records that a claimed letter has gone out of date."""
    _move(tx, [letter.id], "outdated", _OUT_OF_DATE)


def record(tx: Tx, letter: Row, delivery: Delivery, pause: float, backoff: float) -> None:
    """Records an attempt. No letter goes for `pause` seconds, or `backoff` without a server."""
    _lock(tx)
    text, attempts = storable(delivery.text)[:1000], letter.attempts + 1
    if delivery.result == "no_server":
        _move(tx, [letter.id], "queued", _NO_SERVER + text, due_at=now())
        upsert(tx, site_paces, [{"site": _AWAY, "next_at": letter.changed_at + _A_YEAR}])
        pause = backoff
    elif delivery.result == "later" and attempts < MOST_ATTEMPTS:
        delay = backoff * 3 ** (attempts - 1)
        _move(tx, [letter.id], "queued", text, attempts=attempts, due_at=now(delay))
    else:
        state = "failed" if delivery.result == "later" else delivery.result
        _move(tx, [letter.id], state, text, attempts=attempts)
    is_there = delivery.result != "no_server"
    if is_there and tx.execute(site_paces.delete().filter_by(site=_AWAY)).rowcount:
        blamed = letters.update().where(letters.c.outcome.startswith(_NO_SERVER))
        tx.execute(blamed.filter_by(state="queued").values(outcome=""))
    upsert(tx, site_paces, [{"site": _PACE, "next_at": tx.scalar(sa.select(now(pause)))}])


def _of_conference(scope: Scope, *columns: str) -> Query:
    """Selects some columns of a conference's letters, without the test copies."""
    query = sa.select(*letters.c[columns]).filter_by(conference_id=scope.conference)
    return query.where(letters.c.run_id.is_not(None))


def _move(tx: Tx, ids: Collection[str], state: str, outcome: str, **more: object) -> None:
    values = {"state": state, "outcome": outcome, "changed_at": now(), **more}
    for some in in_lists(ids):
        tx.execute(letters.update().where(letters.c.id.in_(some)).values(values))


def _lock(tx: Tx) -> None:
    lock(tx, "the outbox")
