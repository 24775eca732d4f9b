"""The records that an assignment is made from, read from the store in one transaction."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.people import Member, PairIds, Paper, by_paper
from peerage.shared.domain.scales import ScaleValue
from peerage.shared.domain.scope import Scope
from peerage.shared.records import corpus, pairs, queries
from peerage.shared.results import matching_inputs, scores, seating
from peerage.shared.results.seating import SeatChecker
from peerage.shared.storage.database import Tx

RECORDS = *seating.KINDS, "bids"


@dataclass(frozen=True)
class MatchingSnapshot(SeatChecker):
    """The conference's records at one moment, as far as matching reads them."""

    matrices: dict[str, str]  # blobs, by the name of the source
    bids: dict[str, dict[str, ScaleValue]]  # by paper, and then by reviewer
    # The model that made the text scores and the configured model, if they differ.
    model_mismatch: tuple[str, str] | None
    uploaded: Collection[str]  # the sources whose matrices were computed elsewhere
    # Self-assessments from 0 to 1. Empty if computed text scores include them already.
    ratings: dict[PairIds, float]

    @cached_property
    def papers(self) -> list[Paper]:
        return list(self.participants.papers.values())

    @cached_property
    def committee(self) -> list[Member]:
        return list(self.participants.committee.values())

    def label_of(self, member: str) -> str:
        return self.participants.committee[member].label

    def apart_from(self, pairs: Iterable[PairIds]) -> Iterator[PairIds]:
        """Yields the pairs that would put two people who must be kept apart on the same paper."""
        partners = by_paper([*self.apart, *((second, first) for first, second in self.apart)])
        for paper, reviewer in pairs if partners else ():
            yield from ((paper, partner) for partner in partners.get(reviewer, ()))


def load_snapshot(
    tx: Tx, scope: Scope, settings: MatchingSettings, conflicts_of: Collection[str] | None = None
) -> MatchingSnapshot:
    """Reads the records that a match under these settings needs.

    If `conflicts_of` names some papers, it lacks the conflicts of all other papers.
    """
    standing = seating.checker(tx, scope, settings, conflicts_of)
    papers = standing.participants.papers
    return MatchingSnapshot(
        **vars(standing),
        matrices=matching_inputs.matrices(tx, scope),
        bids={paper: own for paper, own in pairs.bids(tx, scope).items() if paper in papers},
        model_mismatch=_model_mismatch(tx, scope),
        uploaded=queries.signals(tx, scope).keys(),
        ratings={} if scores.in_use(tx, scope) else corpus.rating_shares(tx, scope),
    )


def _model_mismatch(tx: Tx, scope: Scope) -> tuple[str, str] | None:
    """Returns the model of the text scores and the one that is configured, if they differ."""
    if (scored := scores.in_use(tx, scope)) is None:
        return None
    configured = queries.stored_settings(tx, scope).get("scoring", {}).get("model")
    used = scored.summary.model
    asked_for = scored.summary.settings.model  # This may be `auto`, which fits any model.
    return None if configured in (None, used, asked_for) else (used, configured)
