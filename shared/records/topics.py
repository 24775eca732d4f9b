"""A conference's papers by topic: their primary subjects, or else groups that their words form."""

from collections import defaultdict
from collections.abc import Iterable

from peerage.shared.domain.names import fold
from peerage.shared.domain.scope import Scope
from peerage.shared.domain.texts import topics
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import cached_until_changed
from peerage.shared.storage.database import Tx

OTHER = "Other"

_MOST_HAVE_A_SUBJECT = 0.8
_MOST_SUBJECTS = 40


@cached_until_changed("papers")
def of_papers(tx: Tx, scope: Scope) -> dict[str, list[str]]:
    """Returns each topic's papers, the largest topic first and `OTHER` last."""
    papers = list(participants_of(tx, scope).papers.values())
    if sum(bool(paper.subjects) for paper in papers) >= _MOST_HAVE_A_SUBJECT * len(papers):
        by_name = grouped_by_name((next(iter(p.subjects), OTHER), p.id) for p in papers)
    else:
        by_name = defaultdict(list)
        texts = [" ".join([p.title, p.title, p.abstract, p.keywords]) for p in papers]
        for name, rows in topics.grouped(texts):
            by_name[name or OTHER] += [papers[row].id for row in rows]
    other = by_name.pop(OTHER, [])
    by_size = sorted(by_name.items(), key=lambda item: -len(item[1]))
    other += [paper for _, own in by_size[_MOST_SUBJECTS:] for paper in own]
    return dict(by_size[:_MOST_SUBJECTS]) | ({OTHER: other} if other else {})


def grouped_by_name(named_ids: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """Groups pairs of a name and an id by the name, under the first spelling of each name."""
    spellings: dict[str, str] = {}
    groups: dict[str, list[str]] = {}
    for name, each in named_ids:
        groups.setdefault(spellings.setdefault(fold(name), name), []).append(each)
    return groups
