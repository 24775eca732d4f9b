"""A result in a few lines, by label."""

from peerage.shared.api.resources import Inventory
from peerage.shared.api.results import AssignmentRun, DecisionsRun, ScoresRun
from peerage.shared.errors import counted, listed

_NOUNS = {
    "archives": "publication",
    "expertise": "self-assessment",
    "assigned": "fixed pair",
    "meta_reviews": "meta-review",
}


def inventory(held: Inventory) -> str:
    parts = [counted(n, _NOUNS.get(name, name[:-1])) for name, n in held.counts.items() if n]
    return ", ".join(parts + [f"{name} scores" for name in held.signals]) or "nothing"


def scores(run: ScoresRun) -> dict[str, str]:
    size = f"{counted(run.papers, 'paper')} by {counted(run.reviewers, 'reviewer')}"
    lines = {
        "Scores": f"{size}, with {run.model}",
        "No text": listed(run.papers_without_text),
        "No archive": listed(run.reviewers_without_archive),
    }
    return {label: text for label, text in lines.items() if text}


def assignment(run: AssignmentRun) -> dict[str, str]:
    lines = {"Assignment": str(run.status)}
    if run.total is not None:
        lines["Assignment"] += (
            f": {counted(run.pairs, 'pair')}, total {run.total:.3f} (bound {run.bound:.3f}), "
            f"worst paper {run.worst_paper or 0:.3f}, loads {min(run.loads)} to {max(run.loads)}"
        )
    if run.shortage:
        lines["Shortage"] = run.shortage.explanation
        lines["  papers"] = listed(run.shortage.papers)
        lines["  reviewers"] = listed(run.shortage.reviewers) or "none"
    return lines


def decisions(run: DecisionsRun) -> dict[str, str]:
    text = f"{run.accepted:,} of {counted(run.papers, 'paper')} accepted"
    if run.threshold is not None:
        text += f", down to an index of {run.threshold:.1f}"
    return {"Decisions": f"{text}; {run.discuss:,} to discuss"}
