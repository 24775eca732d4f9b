"""The jobs that draft letters: on a chair's request, and by the schedule of reminders."""

from collections.abc import Iterator

from peerage.shared.api.letters import LettersRequest
from peerage.shared.domain.names import fold
from peerage.shared.errors import BadInputError, listed
from peerage.shared.identity import keys
from peerage.shared.notices import LetterNotice, Notice
from peerage.shared.records import outbox, queries, reviews
from peerage.shared.records.screens import screen_of
from peerage.shared.results import letters, runs
from peerage.shared.results.letters import Drafts, schedule
from peerage.shared.results.letters.contents import Occasion
from peerage.shared.runtime.jobs.requests import RemindersRequest
from peerage.shared.runtime.jobs.work import Done, Work
from peerage.shared.storage.database import Tx


def run_letters(work: Work, request: LettersRequest) -> Done:
    """Drafts letters, in place of any earlier drafts of their kind."""
    scope = work.scope
    with work.database.read() as tx:
        hidden = screen_of(tx, scope, keys.person_behind(tx, work.id)).hidden
        drafts = letters.draft(Occasion(tx, scope, work.blobs, request, hidden))
        if request.kind == "decision" and request.only != "desk_rejections" and drafts.rows:
            drafts.notices.extend(_of_review_fields(tx, work))

    def save(tx: Tx) -> None:
        earlier = (run for run in runs.MAILING.all(tx, scope.conference) if run.id < work.id)
        same = request.kind, sorted(hidden)
        outbox.discard_drafts(
            tx, [run.id for run in earlier if (run.summary.kind, run.summary.left_out) == same]
        )
        _save(tx, work, drafts, left_out=sorted(hidden))

    return Done(save)


def run_reminders(work: Work, _: RemindersRequest) -> Done:
    """Drafts the reminders that are due by the schedule, and queues them at once."""
    scope = work.scope
    with work.database.read() as tx:
        due_to = schedule.due_now(tx, scope, work.blobs)
        drafts = letters.draft(schedule.occasion(tx, scope, work.blobs), due_to)

    def save(tx: Tx) -> None:
        _save(tx, work, drafts, is_scheduled=True)
        # The outbox checks each letter against the records once more before it goes.
        outbox.release(tx, scope, work.id, {row["email"]: row["basis"] for row in drafts.rows})

    return Done(save)


def _save(tx: Tx, work: Work, drafts: Drafts, **fields: object) -> None:
    summary = runs.StoredMailingSummary.model_validate(dict(drafts.summary) | fields)
    runs.MAILING.save(tx, work, summary, drafts.notices, {})
    outbox.add(tx, work.scope.organisation, work.scope.conference, work.id, drafts.rows)


def _of_review_fields(tx: Tx, work: Work) -> Iterator[Notice]:
    """Says if no review is sent, and refuses a field's name that no review has."""
    marked = queries.settings(tx, work.scope, {}).letters.review_fields
    if not marked:
        yield LetterNotice.NO_REVIEWS_SENT()
    known = reviews.part_names(tx, work.scope)
    if unknown := [name for name in marked if fold(name) not in map(fold, known)]:
        raise BadInputError(
            f"No review has a part named {listed(map(repr, unknown))}, so no letter was drafted. "
            f"In `letters.review_fields`, choose from: {listed(known, 50, '; ')}."
        )
