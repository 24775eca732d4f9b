"""The checks stage of a command, and the dismissals that a chair types into findings.csv."""

from collections import defaultdict
from collections.abc import Mapping

from peerage.cli.connections import follow
from peerage.cli.context import Context
from peerage.cli.history import WrittenFinding
from peerage.cli.result_files import FINDINGS, FINDINGS_PAGE
from peerage.cli.terminal import say
from peerage.shared.api.extensions import CHECKS
from peerage.shared.api.findings import Finding, Outcome
from peerage.shared.api.results import CheckRun
from peerage.shared.errors import counted, listed

_MOST_PRINTED = 10


def check(context: Context) -> None:
    """Checks the submissions and reviews, applies the chair's dismissals, and saves the queue."""
    client, conference, out = context.client, context.conference, context.out
    earlier = context.marked
    run = follow("Checking", lambda: client.check(conference))
    # A stored conference has the earlier dismissals already, and perhaps later changes to them.
    wanted = earlier.edits if context.options.conference else earlier.dismissed | earlier.edits
    found = list(client.findings(conference))
    if _apply(context, found, wanted):
        found = list(client.findings(conference))
    for name in (FINDINGS, FINDINGS_PAGE):
        client.download_current(conference, name, out.scratch)
    out.notices.print(run)
    _summarise(run, found)
    if earlier.table:
        context.carry_over_columns(earlier.table, FINDINGS)
    # A dismissal outlasts its finding, which may come back, as when a withdrawn paper does.
    remembered = earlier.dismissed | earlier.edits
    out.history.findings = remembered | {f.id: WrittenFinding(f.state, f.note) for f in found}
    context.pass_choices_on()


def _apply(context: Context, found: list[Finding], wanted: Mapping[str, WrittenFinding]) -> bool:
    """Dismisses findings and opens them again, as `wanted` by id. Returns whether any changed."""
    groups: defaultdict[tuple[Outcome, str], list[str]] = defaultdict(list)
    for each in found:
        if (mark := wanted.get(each.id)) and {each.state, mark.state} == {"open", "dismissed"}:
            groups["open" if mark.state == "open" else "dismissed", mark.note].append(each.id)
    for (state, note), ids in groups.items():
        context.client.settle(context.conference, state, *ids, note=note)
    return bool(groups)


def _summarise(run: CheckRun, found: list[Finding]) -> None:
    counts = {"PDF": run.pdfs, "abstract": run.abstracts, "review": run.reviews}
    say("Checked", listed(counted(n, noun) for noun, n in counts.items() if n) or "the authors")
    still_open = [each for each in found if each.state == "open"]
    strong = [each for each in still_open if each.strength == "strong"]
    text = "none is open"
    if still_open:
        text = f"{len(strong):,} strong and {len(still_open) - len(strong):,} weak"
        text += f", with their evidence in {FINDINGS_PAGE}"
    if settled := len(found) - len(still_open):
        text += f"; {settled:,} settled"
    say("Findings", text)
    for each in strong[:_MOST_PRINTED]:
        subject = f"{each.reviewer}'s review of paper" if each.reviewer else "paper"
        title = CHECKS[each.check].title.lower() if each.check in CHECKS else each.check
        other = f" (see paper {each.other_paper})" if each.other_paper else ""
        say("", f"{subject} {each.paper}, {title}{other}: {each.evidence}")
    if more := len(strong[_MOST_PRINTED:]):
        say("", f"and {more:,} more strong ones, in {FINDINGS}")
