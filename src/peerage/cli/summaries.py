"""Summaries of results for the terminal. A run's summary is a few lines, each with a label."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from peerage.shared.api.resources import Changes, Imported, Inventory
from peerage.shared.api.results import (
    AssignmentRun,
    AuditRun,
    DecisionsRun,
    ElicitationRun,
    EvaluationRun,
    ImportRun,
    ScoresRun,
)
from peerage.shared.domain.fields import keyword
from peerage.shared.errors import counted, listed, shown

_MOST_DIFFERENCES = 10
_NOUNS = {
    "archives": "publication",
    "expertise": "self-assessment",
    "cleared": "cleared pair",
    "apart": "separation",
    "assigned": "pin",
    "proposed": "platform seat",
    "meta_reviews": "meta-review",
}


def inventory(held: Inventory) -> str:
    """Lists what a conference holds, in one line."""
    parts = [
        counted(count, _NOUNS.get(name, name[:-1])) for name, count in held.counts.items() if count
    ]
    return ", ".join(parts + [f"{name} scores" for name in held.signals]) or "nothing"


def differences(run: ImportRun) -> Iterator[tuple[str, str]]:
    """Yields a line for each kind of record that an import changes, and its first differences."""
    by_kind = defaultdict(list)
    for each in run.differences:
        by_kind[each.kind].append(each)
    for kind, own in by_kind.items():
        counts = run.changes.get(kind, Changes(changed=len(own)))
        numbers = {"added": counts.added, "changed": counts.changed, "removed": counts.removed}
        yield kind.capitalize(), ", ".join(f"{n:,} {verb}" for verb, n in numbers.items() if n)
        for each in sorted(own, key=lambda each: each.change == "added")[:_MOST_DIFFERENCES]:
            record = " on ".join(
                filter(None, [each.reviewer, each.paper and f"paper {each.paper}"])
            )
            values = (
                f": {shown(each.old)} becomes {shown(each.new)}" if each.change == "changed" else ""
            )
            yield f"  {each.change}", ", ".join(filter(None, [record, each.field])) + values
    if not by_kind:
        yield "Differences", "none"


def tables_not_synced(run: ImportRun, stored: Mapping[str, int]) -> list[str]:
    """Warns of the kinds of stored record for which the synced folder has no table."""
    kinds = [f"{kind} ({n:,})" for kind, n in stored.items() if n and kind not in run.changes]
    advice = "To empty a table, give a file that has only its header"
    return [f"Not in the folder, and kept as stored: {', '.join(kinds)}. {advice}"] if kinds else []


def changes(run: AssignmentRun) -> str:
    counts = Counter(each.change for each in run.changes)
    return f"{counted(counts['removed'], 'pair')} removed and {counts['added']:,} added"


def scores(run: ScoresRun) -> dict[str, str]:
    size = f"{counted(run.papers, 'paper')} by {counted(run.reviewers, 'reviewer')}"
    lines = {
        "Scores": f"{size}, with {run.model}",
        "No text": _named("paper", run.coverage.papers_without_text),
        "No expert": _named("paper", run.coverage.papers_nobody_knows),
        "No archive": _named("reviewer", run.coverage.reviewers_without_archive),
        "Thin archive": _named("reviewer", run.coverage.reviewers_with_thin_archive),
    }
    return {label: text for label, text in lines.items() if text}


def evaluation(run: EvaluationRun) -> dict[str, str]:
    lines = {}
    for metrics in run.models:
        parts = []
        if metrics.loss_interval:
            low, high = metrics.loss_interval
            parts.append(f"loss {metrics.loss:.3f} ({low:.3f} to {high:.3f})")
        if metrics.rmse is not None:
            parts.append(f"RMSE {metrics.rmse:.3f}")
        if metrics.ndcg_at_5 is not None:
            against = f"against {run.settings.reference}"
            parts.append(
                f"NDCG@5 {metrics.ndcg_at_5:.3f} and @10 {metrics.ndcg_at_10:.3f} {against}"
            )
        lines[f"{metrics.model:<17}"] = ", ".join(parts)
    return lines


def elicitation(run: ElicitationRun) -> dict[str, str]:
    size = f"{counted(run.reviewers, 'reviewer')} and {counted(len(run.papers), 'paper')}"
    lines = {"Elicitation": f"{counted(run.pairs, 'pair')} to rate, among {size}"}
    if fewer := _named("reviewer", run.reviewers_with_fewer):
        lines["Too few"] = (
            f"fewer than {run.settings.papers_per_reviewer} papers can be offered to {fewer}"
        )
    return lines


def assignment(run: AssignmentRun) -> dict[str, str]:
    lines = {"Assignment": str(run.status)}
    if run.total is not None:
        bound = "" if run.bound is None else f" (bound {run.bound:.3f})"
        lines["Assignment"] += (
            f": {counted(run.pairs, 'pair')}, total {run.total:.3f}{bound}, "
            f"worst paper {run.worst_paper or 0:.3f}, loads {min(run.loads)} to {max(run.loads)}"
        )
        lines["Fit"] = (
            f"{run.fit or 0:.2f} on average, and {run.weakest_fit or 0:.2f} on the weakest panel"
        )
    if run.platform_seats:
        lines["Kept"] = (
            f"{counted(run.platform_seats, 'seat')} already assigned on the platform; --set "
            "matching.keep_proposed=false replaces them"
        )
    if run.area_chair_loads:
        lines["Area chairs"] = f"loads {min(run.area_chair_loads)} to {max(run.area_chair_loads)}"
    if chairs := Counter(run.seniors.values()).values():
        lines["Seniors"] = f"{len(chairs)}, with {min(chairs)} to {max(chairs)} area chairs each"
    if run.costs:
        lines["Rules cost"] = ", ".join(f"{rule} {cost:.3f}" for rule, cost in run.costs.items())
    if run.soft_rules:
        lines["Soft rules"] = ", ".join(
            f"{rule} broken {counted(paid.breaches, 'time')} at a cost of {paid.cost:.3f}"
            for rule, paid in run.soft_rules.items()
        )
    if run.entropy is not None:
        lines["Draw"] = (
            f"expected total {run.expected_total:.3f}, entropy {run.entropy:.1f}; the "
            f"probabilities are {run.probabilities}"
        )
        if run.probabilities == "approximate":
            lines["Draw"] += (
                f", as {run.mended_share:.1%} of a draw's seats are changed to fit the rules"
            )
    if run.shortage:
        lines["Shortage"] = run.shortage.explanation
        lines["  papers"] = listed(run.shortage.papers)
        lines["  reviewers"] = listed(run.shortage.reviewers) or "none named"
        lines["  to recruit"] = (
            "`peerage recruit` says how many people are missing, and whom to invite"
        )
    return lines


def audit(run: AuditRun) -> dict[str, str]:
    best = (
        "no full one was found" if run.best_total is None else f"the best has {run.best_total:.3f}"
    )
    lines = {
        "Audit": f"{counted(run.pairs, 'pair')}, total {run.total:.3f}; under the rules, {best}",
        "Breaches": f"{len(run.breaches):,}, listed in audit.json" if run.breaches else "none",
    }
    for rule, count in Counter(breach.rule for breach in run.breaches).items():
        first = next(breach.message for breach in run.breaches if breach.rule == rule)
        lines[f"  {rule}"] = first + (f", and {count - 1:,} more" if count > 1 else "")
    return lines


def decisions(run: DecisionsRun) -> dict[str, str]:
    text = f"{run.accepted:,} of {counted(run.papers, 'paper')} accepted"
    if run.threshold is not None:
        text += f", down to a score index of {run.threshold:.1f}"
    if run.undecided:
        text += f"; {run.undecided:,} undecided"
    lines = {"Decisions": f"{text}; {run.discuss:,} to discuss"}
    if run.ties_broken:
        tied = counted(run.ties_broken, "paper")
        lines["Ties"] = f"{tied} at the cut-off, told apart by the calibrated estimate"
    if run.tiers:
        lines["Tiers"] = ", ".join(f"{count:,} {tier}" for tier, count in run.tiers.items())
    if plan := run.next_phase:
        lines["Next phase"] = (
            f"{counted(plan.reviews, 'more review')} for {counted(plan.papers, 'paper')}; "
            f"{plan.early_rejections:,} can be rejected now, of which {plan.good_papers_lost:.2f} "
            "would be expected to be accepted otherwise"
        )
    return lines


def _named(noun: str, ids: list[str]) -> str:
    """Lists ids after their noun, as an id that is a number would otherwise look like a count."""
    if not ids:
        return ""
    label = f"{noun}s" if len(ids) > 1 else noun
    return f"{label} {listed(ids)}"


def readings(imported: Imported, *, whole: bool) -> list[str]:
    """Lists the headings that were read as another column; with `whole`, all files and headings."""
    lines = [f"{name}: {listed(files, 5)}" for name, files in imported.recognised.items() if whole]
    for table, columns in imported.columns.items():
        taken = [
            heading if keyword(heading) == keyword(name) else f"{shown(heading)} as {name}"
            for heading, name in columns.items()
            if name and (whole or keyword(heading) != keyword(name))
        ]
        if taken:
            lines.append(f"{table}: {listed(taken, 50)}")
    return lines
