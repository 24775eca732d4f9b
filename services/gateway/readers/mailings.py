"""Mailings and their letters, as far as the viewer may see them."""

from collections.abc import Iterator, Sequence

from peerage.services.gateway.reporting import screened
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import Letter, MailingStatus
from peerage.shared.errors import NotFoundError, shown
from peerage.shared.records import outbox
from peerage.shared.results import letters, runs
from peerage.shared.results.runs import StoredMailing
from peerage.shared.runtime.config import Config
from peerage.shared.storage import schema
from peerage.shared.storage.database import Row, Tx


def find(tx: Tx, viewer: Viewer, run: str) -> StoredMailing:
    """Returns a mailing, unless it may tell of a hidden paper.

    Leaving out single letters would not do: a missing one would show who reviews that paper.
    """
    mailing = runs.MAILING.find(tx, viewer.scope.conference, run)
    if not screened.covers_no_hidden_paper(mailing, viewer.screen):
        viewer.screen.require_nothing_hidden()
    return mailing


def visible(tx: Tx, viewer: Viewer) -> Iterator[tuple[StoredMailing, dict[str, int]]]:
    """Yields the mailings that still have letters, the newest first, with each state's count."""
    for mailing in runs.SPECS[Kind.LETTERS].all(tx, viewer.scope.conference):
        is_shown = screened.covers_no_hidden_paper(mailing, viewer.screen)
        if is_shown and (states := outbox.states(tx, mailing.id)):
            yield mailing, states


def status(tx: Tx, config: Config, mailing: StoredMailing) -> MailingStatus:
    states = outbox.states(tx, mailing.id)
    problem = outbox.problem(tx) if states.keys() & {"queued", "sending"} else ""
    return MailingStatus(states=states, can_send=bool(config.smtp_url), problem=problem)


def letter(tx: Tx, mailing: StoredMailing, name: str) -> Row:
    if (row := tx.execute(outbox.of_mailing(mailing.id).filter_by(id=name)).first()) is None:
        raise NotFoundError(f"The mailing has no letter {shown(name)}.")
    return row


def recipients(tx: Tx, mailing: StoredMailing) -> Sequence[Row]:
    """Returns a mailing's letters without their texts."""
    brief = schema.letters.c["id", "email", "name", "state", "outcome", "changed_at"]
    return tx.execute(outbox.of_mailing(mailing.id).with_only_columns(*brief)).all()


def ready_drafts(tx: Tx, viewer: Viewer, mailing: StoredMailing) -> list[Row]:
    """Returns the drafts that may still go. Refuses if the run behind them is stale."""
    scope, blobs = viewer.scope, viewer.blobs
    letters.require_fresh(letters.occasion_of(tx, scope, blobs, mailing.id))
    drafts = tx.execute(outbox.of_mailing(mailing.id).filter_by(state="draft")).all()
    bases = letters.bases_today(tx, scope, blobs, mailing.id) or {}
    return outbox.sort_out(tx, scope, drafts, bases)[0]


def unsent(tx: Tx, viewer: Viewer) -> dict[str, int]:
    """Counts the released letters that did not go, in the latest mailing of each kind."""
    latest = {}
    for mailing in reversed(runs.MAILING.all(tx, viewer.scope.conference)):
        if screened.covers_no_hidden_paper(mailing, viewer.screen):
            latest[mailing.summary.kind] = mailing.id
    return {name: count for name in latest.values() if (count := outbox.count_unsent(tx, name))}


def last_test_copy(tx: Tx, viewer: Viewer, address: str) -> Letter | None:
    """Returns the latest copy that an organizer has sent to their own address."""
    ours = {"conference_id": viewer.scope.conference, "run_id": None, "email": address}
    query = schema.letters.select().filter_by(**ours).order_by(schema.letters.c.id.desc())
    row = tx.execute(query.limit(1)).first()
    return Letter(**row._mapping) if row else None


def undelivered_invitations(tx: Tx, organisation: str) -> Sequence[Row]:
    """Returns the letters with a link to an account that have not gone yet, or have failed."""
    query = schema.letters.select().filter_by(organisation_id=organisation, conference_id=None)
    unsent = schema.letters.c.state.in_(("queued", "failed", "unsure"))
    return tx.execute(query.where(unsent).order_by(schema.letters.c.id.desc())).all()
