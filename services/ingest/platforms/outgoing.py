"""The assignment and decisions that a platform's `write` function is given."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from peerage.shared.api.assignments import AssignedPair
from peerage.shared.api.decisions import POSTER, PaperDecision
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import Place, ValidationReport, shown
from peerage.shared.notices import ExportNotice


@dataclass(frozen=True)
class OutgoingResults:
    """An assignment and decisions, to be written in a platform's formats."""

    pairs: Sequence[AssignedPair]
    removed: Sequence[tuple[str, str]]  # the (paper, reviewer) seats to remove from the platform
    numbers: Mapping[str, str]  # by paper: its number, or "" if it has only an id
    decisions: Sequence[PaperDecision]
    addresses: Mapping[str, str]  # by reviewer
    report: ValidationReport
    # By reviewer: the address under which the platform has the seats that are removed.
    former_addresses: Mapping[str, str] = field(default_factory=dict)
    # The chair's names for tiers and decisions.
    decision_names: Mapping[str, str] = field(default_factory=dict)
    senior_of: Mapping[str, str] = field(default_factory=dict)  # by area chair
    removed_seniors: Sequence[tuple[str, str]] = ()  # the senior area chairs' seats in `removed`
    decided_as: Mapping[str, str] = field(default_factory=dict)  # the platform's, by paper

    def named_decisions(self, usual: Mapping[str, str]) -> list[tuple[str, str]]:
        """Returns each paper with the name under which its decision is exported.

        The chair's names come before the platform's `usual` names. Papers in a tier without a name
        are left out, as they would otherwise be exported as plain acceptances.
        """
        chosen = {**self._platforms_names(usual), **self.decision_names}
        names = {**usual, **chosen}
        if "accept" in chosen:  # This site has its own names, so the usual tiers won't exist.
            names = {"reject": usual["reject"], **chosen}
        self._require_names_that_fit()
        tiers = {row.tier for row in self.decisions if row.tier}
        unnamed = tiers - names.keys() - {POSTER}
        for row in self.decisions:
            if row.tier in unnamed:
                self.report.note(ExportNotice.TIER_UNNAMED(row.paper, tier=row.tier))
        sent = (row for row in self.decisions if row.tier not in unnamed)
        named = [(row.paper, names.get(row.tier or "", names[row.decision])) for row in sent]
        self._warn_of_platforms_decisions(named)
        return named

    def _require_names_that_fit(self) -> None:
        for decision, name in self.decision_names.items():
            if verdict_of(name) is (decision == "reject"):
                message = f"{shown(name)} means the opposite decision. Correct the name"
                self.report.fault(Place(), f"export.decision_names.{decision}", message)
        self.report.raise_faults()

    def _platforms_names(self, usual: Mapping[str, str]) -> dict[str, str]:
        """Returns the site's own names for accept and reject, where it uses only one of each.

        A name on a paper that is not exported, or is in a tier, may stand for a tier or a stage. So
        it counts only if it is the bare word, such as "Accept".
        """
        names = {}
        plain = (row for row in self.decisions if row.tier in (None, POSTER))
        seen = {self.decided_as.get(row.paper, "") for row in plain}
        for decision, accepts in (("accept", True), ("reject", False)):
            bare = {n for n in self.decided_as.values() if n.lower() in (decision, f"{decision}ed")}
            own = [name for name in seen if verdict_of(name) is accepts] or list(bare)
            if len(own) == 1 and own[0] not in usual.values():
                names[decision] = own[0]
        return names

    def _warn_of_platforms_decisions(self, named: Sequence[tuple[str, str]]) -> None:
        known = {*self.decided_as.values(), *self.decision_names.values()}
        for paper, name in named:
            if self.decided_as.get(paper, name) != name:
                self.report.note(ExportNotice.PLATFORM_DECISIONS_CHANGED(paper))
            if self.decided_as and name not in known:
                self.report.note(ExportNotice.DECISION_NAMES_UNSEEN(name=name))

    def panels(self, role: str) -> dict[str, list[AssignedPair]]:
        """Returns the pairs that have this role, by paper."""
        panels = defaultdict(list)
        for pair in self.pairs:
            if pair.role == role:
                panels[pair.paper].append(pair)
        return panels

    def require_addresses(self) -> None:
        """Raises BadInputError, naming each assigned reviewer who has no email address."""
        for reviewer in dict.fromkeys(pair.reviewer for pair in self.pairs):
            if reviewer not in self.addresses:
                message = f"the platform needs an address for reviewer {shown(reviewer)}. Add one"
                self.report.fault(Place(), "email", message)
        self.report.raise_faults()
