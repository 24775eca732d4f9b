"""Plans a push: what it would change on the site, and what should stop it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from peerage.live.results import Results, Verdict
from peerage.live.site import PreparedPush, Site
from peerage.live.state import PullState, Seat, SiteState
from peerage.shared.api.decisions import POSTER
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.domain.ids import natural_key
from peerage.shared.domain.names import fold
from peerage.shared.errors import BadInputError, as_faults, listed, shown

_MOST_NAMED = 50
# If a site has several names for a decision, these count as the plain name, in this order.
_PLAIN_NAMES = {
    "accept": ("accept", "accepted", "accept (poster)"),
    "reject": ("reject", "rejected"),
}


@dataclass(frozen=True)
class Push:
    # ("add" or "remove", paper, person, role), or ("decide", paper, new decision, old decision)
    changes: list[tuple[str, str, str, str]]
    obstacles: list[str]  # what has changed on the site since the pull
    prepare: Callable[[], PreparedPush]
    found: SiteState  # the site's state when the push was planned
    after: Callable[[SiteState], SiteState]  # the pulled state, updated with what was pushed
    removed: set[Seat] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    decided: dict[str, str] = field(default_factory=dict)  # the site's name for each new decision

    def require_site_unchanged(self) -> None:
        if self.obstacles:
            raise refusal(
                "The site has changed since the pull. Pull again, and rerun with --since to "
                "continue from these results; nothing was changed.",
                self.obstacles,
            )


def of_assignment(site: Site, state: PullState, now: SiteState, results: Results) -> Push:
    """Plans the changes that give the site this assignment, for its papers and roles only."""
    scores = site.seats_for(results)
    wanted = set(scores)
    heads, roles = {seat.paper for seat in wanted}, {seat.role for seat in wanted}
    # A half-made seat is sent again: an addition if it is wanted, and a push's removal if not.
    present = now.seats | (now.half_made & state.taken_off)
    unwanted = {seat for seat in present - wanted if seat.paper in heads and seat.role in roles}
    written = {seat for seat in unwanted if seat[:2] in now.begun and seat.role != SENIOR}
    # An external reviewer's review is not listed as a seat on the site, so must not be added.
    outside = {
        seat for seat in wanted if seat[:2] in now.begun and seat.person not in now.committee
    }
    added, removed = wanted - (now.seats - now.half_made) - outside, unwanted - written
    obstacles = [
        *state.snapshot.changes_for_assignment(now, wanted),
        *(f"the seat of {seat} was declined" for seat in added if seat[:2] in state.declined),
        *(
            f"the seat of {seat} has a conflict of interest"
            for seat in added
            if seat[:2] in now.conflicts
        ),
    ]
    changes = [("add", *seat) for seat in added] + [("remove", *seat) for seat in removed]
    warnings = []
    if written:
        warnings.append(
            "These reviewers have begun their reviews and are not removed, so their papers have "
            "more reviewers than assigned: "
            f"{listed(map(str, sorted(written)), _MOST_NAMED)}"
        )

    if overseen := _seniors_in_conflict((now.seats - removed) | added, now):
        warnings.append(
            "These seniors can see a paper that they are in conflict with, through its area chair. "
            "Give the paper another area chair, or give its area chair another senior: "
            f"{listed(overseen)}"
        )

    def after(later: SiteState) -> SiteState:
        # A seat that was taken off during the push stays, so that a pull finds it declined.
        seats = later.seats | (now.lost_seats(later) & wanted)
        return state.snapshot.model_copy(update={"seats": seats, "deployed": later.deployed})

    return Push(
        sorted(changes, key=lambda change: (natural_key(change[1]), change)),
        obstacles,
        lambda: site.prepare_seats({seat: scores[seat] for seat in sorted(added)}, sorted(removed)),
        now,
        after,
        removed,
        warnings,
    )


def _seniors_in_conflict(seats: set[Seat], now: SiteState) -> list[str]:
    """Names the seniors whose area chair has a paper that they are in conflict with."""
    senior_of = {seat.paper: seat.person for seat in seats if seat.role == SENIOR}
    return sorted(
        f"{senior_of[chair]} on {paper}"
        for paper, chair, role in seats
        if role == "area_chair" and (paper, senior_of.get(chair)) in now.conflicts
    )


def of_decisions(site: Site, state: PullState, now: SiteState, results: Results) -> Push:
    offered = site.decision_names()
    name_of = {
        verdict: _name_on_site(verdict, results.decision_names, offered)
        for verdict in set(results.decisions.values())
    }
    wanted = {paper: name_of[verdict] for paper, verdict in results.decisions.items()}
    differing = [p for p in sorted(wanted, key=natural_key) if now.decisions.get(p) != wanted[p]]
    by_chairs = {p for p, name in state.made_on_site(now).items() if offered.get(name) is not None}
    standing = by_chairs - results.overridden
    new = {paper: wanted[paper] for paper in differing if paper not in standing}
    warnings = []
    if left := [f"{paper} ({now.decisions[paper]})" for paper in differing if paper in standing]:
        warnings.append(
            "These papers were decided otherwise on the site, and are left so: "
            f"{listed(left, _MOST_NAMED)}. To count them toward the cap, or to replace them, put "
            "them in overrides.csv and decide again"
        )
    if replaced := [paper for paper in new if paper in now.decisions]:
        warnings.append(
            f"This replaces the site's decisions on papers {listed(replaced, _MOST_NAMED)}"
        )
    strangers = [f"paper {paper} is not on the site" for paper in new if paper not in now.papers]
    return Push(
        [("decide", paper, name, now.decisions.get(paper, "")) for paper, name in new.items()],
        list(state.snapshot.changes_for_decisions(now, wanted)) or strangers,
        lambda: site.prepare_decisions(new),
        now,
        lambda later: state.snapshot.model_copy(update={"decisions": later.decisions}),
        decided=new,
        warnings=warnings,
    )


def refusal(message: str, reasons: Iterable[str]) -> BadInputError:
    return BadInputError(message, as_faults(sorted(reasons, key=natural_key)))


def _name_on_site(
    verdict: Verdict, chosen: Mapping[str, str], offered: Mapping[str, bool | None]
) -> str:
    """Returns the site's name for a decision: the chair's choice, or the only name that fits."""
    decision, tier = verdict
    accepts = decision == "accept"
    fitting = [name for name, own in offered.items() if own is accepts]
    of_tier = [name for name in fitting if tier and fold(tier) in re.findall(r"\w+", fold(name))]
    is_plain = tier in (None, POSTER)  # Any other tier needs a name of its own.
    given = chosen.get(tier or "") or (is_plain and len(of_tier) != 1 and chosen.get(decision))
    if given:
        found = [
            n for n, own in offered.items() if fold(n) == fold(given) and own is not (not accepts)
        ]
    else:
        plain = [n for own in _PLAIN_NAMES[decision] for n in fitting if n.lower() == own][:1]
        options = (of_tier, fitting, plain) if is_plain else (of_tier,)
        found = next((names for names in options if len(names) == 1), [])
    if not found:
        problem = (
            f"no {decision} decision named {shown(given)}"
            if given
            else f"no single decision that clearly means {tier or decision}"
        )
        raise BadInputError(
            f"The site has {problem}; it has {listed(map(shown, offered), 30)}. Set one as "
            f"`export.decision_names.{tier or decision}`, and decide again; nothing was changed."
        )
    return found[0]
