"""The synthetic sample conference: loading it, and having its reviews arrive."""

import tempfile
from pathlib import Path

from peerage.services.gateway.actions import conferences, imports, permissions, records
from peerage.services.gateway.actions.context import ActionContext
from peerage.services.gateway.reporting import panels
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.records import MetaReview, Review
from peerage.shared.api.resources import Job, NewConference, Saved
from peerage.shared.domain.people import PairIds
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError
from peerage.shared.files.zipstream import zip_chunks
from peerage.shared.records import pairs
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS
from peerage.shared.records.participants import participants_of
from peerage.shared.runtime.jobs.requests import FolderImport
from peerage.shared.storage.database import Tx
from peerage.shared.synthetic import sample

_ONE_LATE_REVIEW_IN = 26


def load(context: ActionContext) -> Job:
    """Creates a conference, and starts importing the sample's papers, committee and bids."""
    permissions.require_whole_organisation(context.caller)
    with tempfile.TemporaryDirectory() as scratch:
        folder = sample.draw().write(Path(scratch))
        files = ((p.relative_to(folder).as_posix(), [p.read_bytes()]) for p in folder.rglob("*.*"))
        upload = context.blobs.put_chunks(zip_chunks(files))
    with context.write():
        conference = conferences.create(context, NewConference(name=sample.NAME))
        scope = Scope(context.caller.organisation, conference.id)
        return imports.start(context, scope, FolderImport(upload=upload))


def owed_reviews(tx: Tx, viewer: Viewer) -> list[PairIds]:
    """Returns the seats whose review the sample can supply. A real conference has none."""
    papers = participants_of(tx, viewer.scope).papers
    if not sample.is_sample(papers.values()):
        return []
    return sorted(
        pair for pair in panels.owed(tx, viewer) if sample.is_sample_paper(papers[pair[0]])
    )


def receive_reviews(context: ActionContext, scope: Scope, *, late: bool) -> Saved:
    """Saves the reviews that the sample's assigned reviewers owe.

    With `late`, a few of the first reviews stay away, so that there is somebody to chase. The
    area chairs write their meta-reviews once all reviews are in.
    """
    with context.write_as_organizer(scope) as tx:
        papers, viewer = participants_of(tx, scope).papers, context.viewer(tx, scope)
        if not (owed := owed_reviews(tx, viewer)):
            raise BadInputError(
                "No synthetic review is owed. Reviews are generated only for the sample "
                "conference, once its reviewers are assigned."
            )
        arriving, written = owed, pairs.reviewed(tx, scope)
        if late and not written:
            arriving = [pair for number, pair in enumerate(owed, 1) if number % _ONE_LATE_REVIEW_IN]
        reviews = [Review(**review) for review in sample.reviews(papers, arriving, written)]
        saved = records.save(context, scope, REVIEWS, reviews)
        if arriving == owed:
            meta_reviews = [
                MetaReview(**sample.meta_review(papers[paper], chair))
                for paper, chair in sorted(panels.owed(tx, viewer, "area_chair"))
                if sample.is_sample_paper(papers[paper])
            ]
            saved.changes |= records.save(context, scope, META_REVIEWS, meta_reviews).changes
        return saved
