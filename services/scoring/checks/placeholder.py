"""Finds submissions with filler in place of an abstract or a main text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from peerage.services.scoring.checks.filler import Filler, is_mark
from peerage.services.scoring.checks.submissions import Submission, Submissions
from peerage.shared.domain.findings import Finding

_MOST_SHARE_MISSING = 0.1  # If more papers have no text, the conference has not asked for it yet.
_MOST_SHARE_SHORT = 0.5


def find(subject: Submissions) -> Iterator[Finding]:
    papers = subject.papers
    abstracts, bodies = subject.abstract_filler[: len(papers)], subject.body_filler[: len(papers)]
    usual_abstracts = _customary(abstracts)
    usual_bodies = _customary([found for found in bodies if found is not Filler.MISSING])
    for paper, abstract, body in zip(papers, abstracts, bodies, strict=True):
        faults = {}
        # Beside a PDF, a missing abstract was only not recognised, or the PDF could not be read.
        is_unread = abstract is Filler.MISSING and paper.pdf
        if abstract and abstract not in usual_abstracts and not is_unread:
            faults["abstract"] = abstract
        if body and body is not Filler.MISSING and body not in usual_bodies:
            faults["PDF's main text"] = body
        if faults:
            yield _finding(paper, faults, has_content=not (abstract and body))


def _customary(fillers: Sequence[Filler | None]) -> set[Filler]:
    """Returns the kinds of brevity that are so common here that they tell nothing of a paper."""
    counts = Counter(fillers)
    limits = {
        Filler.MISSING: _MOST_SHARE_MISSING,
        Filler.SHORT: _MOST_SHARE_SHORT,
        Filler.TITLE: _MOST_SHARE_SHORT,
    }
    return {kind for kind, share in limits.items() if counts[kind] > max(share * len(fillers), 1)}


def _finding(paper: Submission, faults: dict[str, Filler], has_content: bool) -> Finding:
    is_certain = is_mark(paper.title) or any(found.is_certain for found in faults.values())
    is_unread = paper.pdf and paper.body is None
    texts = [paper.heading] + [paper.body or ""] * ("PDF's main text" in faults)
    return Finding(
        paper=paper.id,
        is_strong=is_certain and not has_content and not is_unread,
        weight=0.3 if has_content else 0.7,
        evidence=" ".join(f"The {part} {found.value}." for part, found in faults.items()),
        grounds="\n".join(texts),
        text="\n\n".join(texts).strip(),
    )
