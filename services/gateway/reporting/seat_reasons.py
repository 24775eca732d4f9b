"""Why somebody has their seat, in a line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from peerage.services.gateway.reporting import glossary
from peerage.services.gateway.reporting.viewer import Viewer
from peerage.shared.api.panels import Publication
from peerage.shared.domain import scales
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.names import fold
from peerage.shared.domain.people import PairIds, Participants
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.seats import Seat
from peerage.shared.records import corpus, pairs
from peerage.shared.records.participants import participants_of
from peerage.shared.results import assignments, concerns
from peerage.shared.results.concerns import Expertise
from peerage.shared.results.runs import StoredAssignment
from peerage.shared.storage.database import Tx

_HIGH_RATING = 0.5  # as a share of the scale


@dataclass(frozen=True)
class SeatReasons:
    participants: Participants
    origins: Mapping[PairIds, str]  # of the seats that the match did not choose
    bids: Mapping[str, Mapping[str, ScaleValue]]  # by paper, and then by member
    ratings: Mapping[PairIds, float]
    topic_source: str | None
    expertise: Mapping[str, Expertise]  # by paper

    @classmethod
    def load(cls, tx: Tx, viewer: Viewer, run: StoredAssignment) -> Self:
        scope, history = viewer.scope, assignments.history(tx, run.id)
        origins = {
            "swapped in by hand": history.swapped_in - history.taken_off,  # not just put back
            "assigned on the platform": pairs.proposed(tx, scope),
            "pinned": pairs.assigned(tx, scope),
        }
        return cls(
            participants_of(tx, scope),
            {pair: origin for origin, own in origins.items() for pair in own},
            pairs.bids(tx, scope),
            corpus.rating_shares(tx, scope),
            concerns.topic_source(run.summary.weights),
            concerns.judged(tx, scope, run.id, viewer.screen.hidden).expertise,
        )

    def line(self, pair: PairIds, seat: Seat, closest: Publication | None) -> str:
        if seat.role == SENIOR:
            return "The senior of its area chair"
        text = "; ".join(self._evidence(pair, closest)) or self._by_score(pair)
        return text[0].upper() + text[1:]

    def _evidence(self, pair: PairIds, closest: Publication | None) -> Iterator[str]:
        paper, name = pair
        if origin := self.origins.get(pair):
            yield origin
        bid = self.bids.get(paper, {}).get(name)
        if bid is not None and bid not in scales.ABSENT_BIDS:
            yield f"bid “{bid}”" if isinstance(bid, str) else f"bid {bid:.2g}"
        if (rating := self.ratings.get(pair)) is not None:
            yield f"rates their own expertise {'high' if rating > _HIGH_RATING else 'low'}"
        member = self.participants.committee.get(name)
        if closest:
            title, year = closest
            yield f"closest publication “{title}”" + (f" ({year})" if year else "")
        elif member and member.subjects:
            theirs = set(map(fold, member.subjects))
            shared = (s for s in self.participants.papers[paper].subjects if fold(s) in theirs)
            if subject := next(shared, None):
                yield f"shares the subject area “{subject}”"

    def _by_score(self, pair: PairIds) -> str:
        score = self.expertise.get(pair[0], {}).get(pair[1])
        if not (self.topic_source and score):
            return "had room for the paper; nothing else speaks for them"
        return (
            f"scores {score:.2f} for {glossary.SOURCES.get(self.topic_source, self.topic_source)}"
        )
