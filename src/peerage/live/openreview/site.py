"""OpenReview as a live site. A person's id is their profile id."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from peerage.live.folder import Pull
from peerage.live.openreview import downloads, pdfs, proposals
from peerage.live.openreview.decisions import DecisionForm
from peerage.live.openreview.proposals import Proposal
from peerage.live.openreview.seat_changes import Change, SeatChanges
from peerage.live.openreview.venue import Venue, VenueContent
from peerage.live.results import Results
from peerage.live.site import PreparedPush, Progress
from peerage.live.state import Seat, SiteState
from peerage.services.ingest.platforms.openreview.conventions import Committee
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import BadInputError, UnavailableError, counted, listed


class OpenReview:
    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._loaded = VenueContent()

    def pull(self, pull: Pull, progress: Progress) -> SiteState:
        self._loaded = downloads.write(self._venue, pull, progress)
        return self._loaded.snapshot

    def archives(self, people: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        return downloads.archives(self._venue, people, progress)

    def pdfs(self, papers: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        return pdfs.fetch(self._venue.api, papers, self._loaded.numbers, progress)

    def snapshot(self, progress: Progress) -> SiteState:
        self._loaded = self._venue.read(progress, lambda _: None, lambda _: None)
        return self._loaded.snapshot

    def seats_for(self, results: Results) -> dict[Seat, float]:
        scores = results.scores()
        if self._venue.is_on_papers(SENIOR):
            return scores
        of_seniors = {
            Seat(chair, senior, SENIOR): 1.0 for chair, senior in results.senior_of.items()
        }
        return {seat: score for seat, score in scores.items() if seat.role != SENIOR} | of_seniors

    def prepare_seats(self, added: Mapping[Seat, float], removed: Sequence[Seat]) -> PreparedPush:
        """Prepares a proposal for a committee's first assignment, and single changes after that."""
        venue, loaded = self._venue, self._loaded
        self._require_no_deployment_under_way()
        changes = self._removals(removed)
        proposed = []
        for committee, scores in self._by_committee(added, changes).items():
            if proposals.is_possible(venue, loaded, committee):
                proposed.append(Proposal(venue, loaded, committee, scores))
            else:
                changes += [Change(seat, committee, score) for seat, score in scores.items()]
        at_once = SeatChanges(venue, loaded, changes)

        def send(progress: Progress) -> list[str]:
            for proposal in proposed:
                if not proposal.is_posted:
                    proposal.post(progress)
            return at_once.send(progress)

        return PreparedPush(
            send,
            is_done=not changes and all(proposal.is_posted for proposal in proposed),
            proposed={seat for proposal in proposed for seat in proposal.scores},
            notes=_notes(proposed, changes),
            warnings=list(at_once.likely_refusals()),
        )

    def decision_names(self) -> dict[str, bool | None]:
        return DecisionForm(self._venue, self._loaded).options()

    def prepare_decisions(self, decisions: Mapping[str, str]) -> PreparedPush:
        return DecisionForm(self._venue, self._loaded).prepare(decisions)

    def _require_no_deployment_under_way(self) -> None:
        for committee, notes in self._loaded.configurations.items():
            if any(note.get("status") in ("Deploying", "Undeploying") for note in notes):
                raise UnavailableError(
                    f"OpenReview is deploying or undeploying an assignment of {committee.id}. "
                    "Push again when it has finished; nothing was changed."
                )

    def _removals(self, removed: Sequence[Seat]) -> list[Change]:
        """Returns a removal for each committee that has the seat."""
        held = {committee: set(seats) for committee, seats in self._loaded.seats.items()}
        return [
            Change(seat, committee, None)
            for seat in removed
            for committee in [c for c in held if seat in held[c]] or self._committees_for(seat)[:1]
        ]

    def _by_committee(
        self, added: Mapping[Seat, float], removals: Sequence[Change]
    ) -> dict[Committee, dict[Seat, float]]:
        """Sorts new seats by committee. A member of several fills the seat that was vacated."""
        if strangers := sorted(seat for seat in added if not self._committees_for(seat)):
            people = (f"{seat.person} as {seat.role.replace('_', ' ')}" for seat in strangers)
            raise BadInputError(
                f"The venue's committees do not have {listed(dict.fromkeys(people))}. Add them on "
                "OpenReview, or match without them."
            )
        vacated = {(change.seat.paper, change.committee) for change in removals}
        sorted_seats: dict[Committee, dict[Seat, float]] = defaultdict(dict)
        for seat, score in added.items():
            own = self._committees_for(seat)
            committee = next((each for each in own if (seat.paper, each) in vacated), own[0])
            sorted_seats[committee][seat] = score
        return sorted_seats

    def _committees_for(self, seat: Seat) -> list[Committee]:
        own = self._loaded.committees_of.get(seat.person, ())
        return [committee for committee in own if committee.role == seat.role]


def _notes(proposed: Sequence[Proposal], changes: Sequence[Change]) -> list[str]:
    notes = [
        f'Deploy "{proposal.title}" under the assignments of {proposal.committee.id}'
        for proposal in proposed
    ]
    if any(proposal.committee.role == SENIOR for proposal in proposed):
        notes.append("Deploy the senior area chairs before the area chairs")
    if changes:
        notes.append(
            f"{counted(len(changes), 'change')} will take effect at once. OpenReview mails "
            "whoever gets a paper, and tells nobody of a removal"
        )
        changed = listed(sorted({change.committee.id for change in changes}))
        notes.append(f"Do not deploy anything for {changed}: that would replace all its seats")
    return notes
