"""Sends assignments and decisions to OpenReview. A person's id is their profile id."""

from collections.abc import Mapping, Sequence

from peerage.live.folder import Pull
from peerage.live.openreview import downloads
from peerage.live.openreview.api import MissingError
from peerage.live.openreview.proposals import Proposal
from peerage.live.openreview.venue import Venue, VenueContent
from peerage.live.results import Results
from peerage.live.site import PreparedPush, Progress, PullOptions, pages
from peerage.live.state import Seat, SiteState
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import BadInputError, listed


class OpenReview:
    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._loaded = VenueContent()
        self._field = venue.settings.get("decision_field_name", "decision")

    def pull(self, pull: Pull, options: PullOptions, progress: Progress) -> SiteState:
        return downloads.write(self._venue, pull, options, progress)

    def snapshot(self, progress: Progress) -> SiteState:
        self._loaded = self._venue.read(progress, lambda _: None, lambda _: None)
        return self._loaded.snapshot

    def seats_for(self, results: Results) -> dict[Seat, float]:
        scores = results.scores()
        if self._venue.settings.get("sac_paper_assignments"):
            return scores
        of_seniors = {
            Seat(chair, senior, SENIOR): 1.0 for chair, senior in results.senior_of.items()
        }
        return {seat: score for seat, score in scores.items() if seat.role != SENIOR} | of_seniors

    def prepare_seats(self, added: Mapping[Seat, float], removed: Sequence[Seat]) -> PreparedPush:
        """Prepares a proposal for each role that has no deployed assignment yet.

        Deploying a proposal replaces all of a role's seats, so a proposal of only the additions
        would remove the rest.
        """
        loaded = self._loaded
        if strangers := sorted({seat.person for seat in added} - loaded.snapshot.committee):
            raise BadInputError(
                f"These reviewers are on none of the venue's committees: {listed(strangers)}. "
                "Add them on OpenReview, or match without them."
            )
        deployed = {seat.role for seat in loaded.snapshot.seats}
        roles = sorted({seat.role for seat in added} - deployed, reverse=True)
        by_role = {role: {s: v for s, v in added.items() if s.role == role} for role in roles}
        proposals = [Proposal(self._venue, role, by_role[role], loaded.numbers) for role in roles]
        notes = [
            f'Deploy "{each.title}" under the assignments of {each.group}' for each in proposals
        ]
        if SENIOR in roles:
            notes.append("Deploy the senior area chairs before the area chairs")
        by_hand = [f"add {seat}" for seat in added if seat.role in deployed]
        by_hand += [f"remove {seat}" for seat in removed]

        def send(progress: Progress) -> None:
            for proposal in proposals:
                if not proposal.is_posted:
                    proposal.post(progress)

        return PreparedPush(send, all(each.is_posted for each in proposals), True, notes, by_hand)

    def decision_names(self) -> dict[str, bool | None]:
        venue, loaded = self._venue, self._loaded
        number = min((loaded.numbers[paper] for paper in loaded.snapshot.papers), default=1)
        try:
            form = venue.api.invitation(venue.reply_invitation(number, "decision_name"))["note"][
                "content"
            ]
        except MissingError:
            raise BadInputError(
                "OpenReview does not accept decisions yet: start the venue's decision stage."
            ) from None
        options = form[self._field]["value"]["param"]["enum"]
        names = [each["value"] if isinstance(each, dict) else each for each in options]
        accepting = venue.settings.get("accept_decision_options")
        return {name: name in accepting if accepting else verdict_of(name) for name in names}

    def prepare_decisions(self, decisions: Mapping[str, str]) -> PreparedPush:
        venue, loaded = self._venue, self._loaded

        def send(progress: Progress) -> None:
            for (paper,) in pages(list(decisions), 1, progress, "Sending"):
                invitation = venue.reply_invitation(loaded.numbers[paper], "decision_name")
                content = {"title": "Paper Decision", self._field: decisions[paper]}
                venue.api.post_note(
                    invitation, venue.chairs, loaded.decision_notes.get(paper), content
                )

        return PreparedPush(
            send, notes=["The readers named in the decision stage see the decisions at once"]
        )
