"""Finds the authors with too many submissions, and the fewest papers whose removal would do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from peerage.services.ingest.checks.submissions import Submissions
from peerage.shared.domain.conflicts.authors import identifier_key, identifiers_of
from peerage.shared.domain.conflicts.identities import listed_authors
from peerage.shared.domain.findings import Finding
from peerage.shared.domain.names import spelling_of

_MOST_SECONDS = 20


class _Author(NamedTuple):
    key: str
    label: str
    papers: frozenset[str]


def find(submissions: Submissions) -> Iterator[Finding]:
    """Authors who are known by address come first. Those who only share a name may be namesakes."""
    if (cap := submissions.settings.max_submissions_per_author) is None:
        return
    removed: set[str] = set()
    for authors, is_certain in zip(_authors(submissions), (True, False), strict=True):
        over = [author for author in authors if len(author.papers - removed) > cap]
        chosen = _fewest_papers([author.papers - removed for author in over], cap)
        for paper in chosen:
            yield _finding(paper, [a for a in over if paper in a.papers], cap, is_certain)
        removed.update(chosen)


def _authors(submissions: Submissions) -> tuple[list[_Author], list[_Author]]:
    """Returns the authors by address, and by name. A member's addresses are one person's."""
    main_addresses = {
        identifier_key(identifier): identifier_key(identifiers_of(member)[0])
        for member in submissions.committee
        for identifier in identifiers_of(member)
    }
    by_address: defaultdict[str, set[str]] = defaultdict(set)
    by_name: defaultdict[str, set[str]] = defaultdict(set)
    addresses_by_name: defaultdict[str, set[str]] = defaultdict(set)
    labels: dict[str, str] = {}
    for paper in submissions.papers.values():
        for author in listed_authors(paper):
            if address := author.identifier and identifier_key(author.identifier):
                address = main_addresses.get(address, address)
                by_address[address].add(paper.id)
                labels.setdefault(address, author.identifier)
            if name := author.name and spelling_of(author.name).exact:
                by_name[name].add(paper.id)
                addresses_by_name[name].update([address] if address else [])
                labels.setdefault(name, author.name)
    for name, own in addresses_by_name.items():
        by_name[name].update(*(by_address[address] for address in own))
    certain, likely = (
        [_Author(key, labels[key], frozenset(papers)) for key, papers in sorted(index.items())]
        for index in (by_address, by_name)
    )
    return certain, likely


def _fewest_papers(papers_by_author: Sequence[frozenset[str]], cap: int) -> list[str]:
    """Returns the fewest papers without which nobody is over the cap, preferring the later ones."""
    if not papers_by_author:
        return []
    from scipy import optimize, sparse

    papers = sorted(frozenset().union(*papers_by_author), key=_in_order_of_submission)
    columns = {paper: column for column, paper in enumerate(papers)}
    cells = [(row, columns[p]) for row, own in enumerate(papers_by_author) for p in sorted(own)]
    wrote = sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))  # authors by papers
    excess = np.array([len(own) - cap for own in papers_by_author])
    # Each paper costs more than all the preferences for later papers together.
    costs = len(papers) ** 2 + np.arange(len(papers), 0, -1)
    result = optimize.milp(
        costs,
        constraints=optimize.LinearConstraint(wrote, lb=excess),
        integrality=np.ones(len(papers), int),
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": _MOST_SECONDS, "mip_rel_gap": 0},
    )
    if result.x is None:  # The time ran out before any solution, so each author loses the latest.
        latest = (sorted(own, key=_in_order_of_submission)[cap:] for own in papers_by_author)
        return sorted(set().union(*latest), key=_in_order_of_submission)
    return [paper for paper, share in zip(papers, result.x, strict=True) if share > 0.5]


def _in_order_of_submission(paper: str) -> str:
    """Returns a key by which paper 9 comes before paper 10."""
    return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), paper)


def _finding(paper: str, authors: Sequence[_Author], cap: int, is_certain: bool) -> Finding:
    counts = "; ".join(f"{each.label} is on {len(each.papers)} submissions" for each in authors)
    caution = "" if is_certain else " They were counted by name, so there may be namesakes."
    return Finding(
        paper=paper,
        is_strong=is_certain,
        weight=0.4,
        evidence=f"{counts}; the limit is {cap}.{caution} This paper is among the fewest whose "
        "removal would meet the limit.",
        grounds=" ".join([str(cap), *(author.key for author in authors)]),
    )
