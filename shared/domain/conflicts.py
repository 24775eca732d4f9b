"""Conflicts of interest: those that were declared, and those that the records imply.

Implied ones are worked out whenever they are needed and never stored, so they cannot go stale
when a paper or a reviewer changes.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from peerage.shared.domain import coauthors
from peerage.shared.domain.names import fold, name_key
from peerage.shared.domain.people import Member, PairIds, Paper, Participants

# Sharing one of these says nothing about where two people work.
_FREE_MAIL_BRANDS = frozenset({"gmx", "hotmail", "live", "outlook", "yahoo", "yandex"})
_FREE_MAIL = frozenset(
    """
    126.com 139.com 163.com aliyun.com aol.com daum.net fastmail.com foxmail.com free.fr gmail.com
    googlemail.com hanmail.net hey.com icloud.com libero.it mac.com mail.com mail.ru me.com msn.com
    naver.com orange.fr pm.me posteo.de proton.me protonmail.com qq.com rediffmail.com seznam.cz
    sina.cn sina.com sohu.com t-online.de tutanota.com web.de wp.pl yeah.net ymail.com zoho.com
    """.split()
)

_NO_INSTITUTION = frozenset({"", "-", "n/a", "na", "none", "independent", "independent researcher"})


def find(
    participants: Participants,
    declared: Iterable[Sequence[str]],
    authorships: Sequence[coauthors.Authorship],
) -> dict[PairIds, str]:
    """Returns the reason for each pair that is in conflict.

    Each of `declared` is a paper, a reviewer and a reason.
    """
    papers = participants.papers
    reviewers = list(participants.committee.values())
    reasons = {
        (paper, reviewer): reason or "declared"
        for paper, reviewer, reason in declared
        if paper in papers
    }
    committee = CommitteeIndex(reviewers)
    authors = {paper.id: committee.authors_of(paper) for paper in papers.values()}
    reasons.update(coauthors.find(papers.values(), authors, authorships))
    for paper in papers.values():
        reasons.update(_implied(paper, authors[paper.id], committee))
    if others := other_ids(reviewers):
        for (paper_id, reviewer), reason in list(reasons.items()):
            for other in others.get(reviewer, ()):
                reasons.setdefault((paper_id, other), reason)
    return reasons


def namesakes(
    papers: Iterable[Paper], reviewers: Sequence[Member]
) -> Iterator[tuple[Paper, Member]]:
    """Yields each paper with the reviewers who have an author's name but none of the addresses."""
    committee = CommitteeIndex(reviewers)
    by_name = defaultdict(list)
    for reviewer in reviewers:
        by_name[name_key(reviewer.name)].append(reviewer)
    for paper in papers:
        names = [*paper.author_names, *(author.partition("@")[0] for author in paper.authors)]
        author_ids = {author.id for author in committee.authors_of(paper)}
        for key in sorted({name_key(name) for name in names} - {""}):
            yield from (
                (paper, member) for member in by_name.get(key, ()) if member.id not in author_ids
            )


def other_ids(reviewers: Sequence[Member]) -> dict[str, list[str]]:
    """Maps each id of a person who is on the committee more than once to their other ids.

    That happens when someone has two roles, for example.
    """
    by_person = defaultdict(list)
    for reviewer in reviewers:
        by_person[reviewer.person_id].append(reviewer.id)
    several = (ids for ids in by_person.values() if len(ids) > 1)
    return {own: [other for other in ids if other != own] for ids in several for own in ids}


def _implied(
    paper: Paper, authors: list[Member], committee: "CommitteeIndex"
) -> Iterator[tuple[PairIds, str]]:
    """Yields the conflicts that follow from a paper's authors, their domains and institutions.

    Where a pair has several reasons, the strongest comes last.
    """
    domains = {author.rpartition("@")[2] for author in paper.authors if "@" in author}
    domains = domains.union(*(_domains(declarer) for declarer in authors), _domains(paper))
    for domain in sorted({parent for own in domains for parent in _with_parents(own)}):
        for reviewer in committee.by_domain.get(domain, ()):
            yield (paper.id, reviewer.id), f"shares the domain {domain} with an author"
    for institution in (*paper.institutions, *(author.institution for author in authors)):
        for reviewer in committee.by_institution.get(fold(institution), ()):
            yield (paper.id, reviewer.id), f"shares the institution {institution} with an author"
    for author in authors:
        yield (paper.id, author.id), "is an author"


class CommitteeIndex:
    """The reviewers, by everything that can tie them to an author."""

    def __init__(self, reviewers: Sequence[Member]) -> None:
        self.by_name: dict[str, list[Member]] = defaultdict(list)
        self.by_domain: dict[str, list[Member]] = defaultdict(list)
        self.by_institution: dict[str, list[Member]] = defaultdict(list)
        for reviewer in reviewers:
            # Authors should be addresses, but OpenReview gives profile ids and people give names.
            names = {reviewer.id, reviewer.name, *reviewer.addresses}
            for name in {fold(name) for name in names} - {""}:
                self.by_name[name].append(reviewer)
            for domain in _domains(reviewer):
                self.by_domain[domain].append(reviewer)
            if fold(reviewer.institution) not in _NO_INSTITUTION:
                self.by_institution[fold(reviewer.institution)].append(reviewer)

    def authors_of(self, paper: Paper) -> list[Member]:
        """Returns the members who are among a paper's authors."""
        return [member for author in paper.authors for member in self.by_name.get(fold(author), ())]


def is_free_mail(domain: str) -> bool:
    """Says whether a domain is that of a mail provider at which anyone can have an address."""
    brand, _, suffix = domain.partition(".")
    national = all(len(label) <= 2 or label in ("com", "net") for label in suffix.split("."))
    return domain in _FREE_MAIL or (brand in _FREE_MAIL_BRANDS and national)


def _domains(declarer: Paper | Member) -> set[str]:
    """Returns the domains that a paper or a member declares, without those of free mail."""
    if not declarer.domains:
        return set()
    listed = " ".join(declarer.domains).replace(",", " ").lower().split()
    domains = {domain.rpartition("@")[2].removeprefix("www.") for domain in listed}
    return {domain for domain in domains if not is_free_mail(domain)}


def _with_parents(domain: str) -> list[str]:
    """Returns a domain and its parents: someone at cs.north.example is at north.example too."""
    labels = domain.split(".")
    return [".".join(labels[start:]) for start in range(max(1, len(labels) - 1))]
