"""Finds references that are impossible, or that other sources give with other authors.

It works offline, so it cannot tell that a work which no source has does not exist.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from peerage.services.ingest.checks.known_works import Citations, Work, agrees, shared_names
from peerage.services.ingest.checks.submissions import Submissions
from peerage.services.ingest.pdfs import citations
from peerage.services.ingest.pdfs.inspection import Reference
from peerage.shared.domain.findings import Finding
from peerage.shared.errors import counted

_WITNESSES_FOR_STRONG = 3  # other submissions
_MOST_WITNESSES = 8  # the commonest lists of authors of one title, which are compared
_MOST_WEAK = 5  # findings on single references, for one paper
_FEWEST_NOT_FOUND = 3
_USUALLY_NOT_FOUND = 0.3  # of the references that say they are where DBLP would list them
_FIRST_ARXIV_MONTH, _FIRST_FIVE_DIGIT_MONTH = "0704", "1501"

_PLACEHOLDER_AUTHOR = re.compile(
    r"\b(?:J(?:ohn|ane|\.) Doe|Doe, J(?:ohn|ane|\.)|First ?[Nn]ame Last ?[Nn]ame"
    r"|Author ?(?:One|Two|Name|[12])\b|[A-C]\. Author\b|Author, [A-C]\.|Lastname, F)"
)
_LABEL = re.compile(r"^\[?[0-9]+[].] ?")  # It changes when the authors add another reference.
_COUNTING_DIGITS = re.compile(r"\.(?:12345|01234|56789|67890|54321|00000)$")
_IN_DBLPS_FIELD = re.compile(
    r"Proc|Conference|Symposium|Advances in Neural|Transactions on|IEEE|ACM"
)


class _Doubt(NamedTuple):
    is_strong: bool
    weight: float
    evidence: str
    other_text: str = ""


def find(submissions: Submissions) -> Iterator[Finding]:
    for paper, inspection in submissions.readable():
        references = inspection.references()
        findings = []
        preprints: dict[str, Reference] = {}
        for reference in references:
            if doubts := [*_doubts(reference, submissions), *_cited_twice(reference, preprints)]:
                gravest = max(doubts, key=lambda doubt: (doubt.is_strong, doubt.weight))
                findings.append(_finding(paper, reference, gravest))
        yield from (finding for finding in findings if finding.is_strong)
        weak = (finding for finding in findings if not finding.is_strong)
        yield from sorted(weak, key=lambda finding: -finding.weight)[:_MOST_WEAK]
        yield from _not_found(paper, references, submissions)


def _doubts(reference: Reference, submissions: Submissions) -> Iterator[_Doubt]:
    yield from _impossible(reference, submissions.today)
    if not reference.title_key:
        return
    in_dblp = (submissions.dblp or {}).get(reference.title_key, ())
    in_archives = submissions.archives.get(reference.title_key, ())
    known = [*in_dblp, *in_archives]
    if reference.families and not any(agrees(reference, work.families) for work in known):
        yield from _against_works(reference, in_dblp, "DBLP")
        yield from _against_works(reference, in_archives, "a committee member's archive")
        yield from _against_submissions(reference, submissions.citations)
    yield from _against_preprints(reference, submissions.citations)


def _impossible(reference: Reference, today: date) -> Iterator[_Doubt]:
    if placeholder := _PLACEHOLDER_AUTHOR.search(reference.text[:100]):
        yield _Doubt(True, 0.8, f"has a placeholder for an author: {placeholder[0]}")
    if reference.year > today.year + 1:
        # A number at the very end is the year in most styles; another may be a page or a volume.
        is_year = reference.text.endswith(f", {reference.year}.") and "pp." not in reference.text
        yield _Doubt(is_year, 0.5, f"gives the year {reference.year}, which is yet to come")
    if not (arxiv_id := reference.arxiv_id):
        return
    month, _, number = arxiv_id.partition(".")
    start = f"has the arXiv id {arxiv_id}"
    if "x" in arxiv_id:
        yield _Doubt("nonym" not in reference.text, 0.7, f"{start}, which is a placeholder")
    elif not "01" <= month[2:] <= "12" or not _FIRST_ARXIV_MONTH <= month <= f"{today:%y%m}":
        reason = "its first four digits are no year and month in which arXiv has given ids"
        yield _Doubt(True, 0.7, f"{start}, which cannot exist: {reason}")
    elif len(number) != (digits := 5 if month >= _FIRST_FIVE_DIGIT_MONTH else 4):
        if number[0] != "0" or len(number) != 5:  # arXiv itself accepts a leading zero.
            yield _Doubt(False, 0.4, f"{start}, but that month's have {digits} digits")
    elif _COUNTING_DIGITS.search(arxiv_id):
        yield _Doubt(False, 0.5, f"{start}, which looks made up")


def _against_works(reference: Reference, works: Sequence[Work], source: str) -> Iterator[_Doubt]:
    if works := [work for work in works if work.families]:
        nearest = max(works, key=lambda work: shared_names(reference.families, work.families))
        is_disjoint = not shared_names(reference.families, nearest.families)
        is_strong = is_disjoint and _is_comparable(reference, nearest.families)
        evidence = f"has a title that {source} gives {_with_other_authors(is_disjoint)}"
        yield _Doubt(is_strong, 0.75 if is_disjoint else 0.55, evidence, nearest.text)


def _against_submissions(reference: Reference, cited: Citations) -> Iterator[_Doubt]:
    """Yields a doubt if more submissions give this title with other authors than with these."""
    versions = cited.authors.get(reference.title_key)
    if not versions or len(versions) < 2 or " " not in reference.families:
        return
    commonest = sorted(versions.items(), key=lambda item: (-item[1], item[0]))[:_MOST_WITNESSES]
    agreeing = sum(n for authors, n in commonest if agrees(reference, *authors))
    against = [(f, n) for (f, cut), n in commonest if " " in f and not agrees(reference, f, cut)]
    if not against:
        return
    families = against[0][0]
    witnesses = sum(
        n for other, n in against if 2 * shared_names(other, families) > other.count(" ")
    )
    if witnesses >= agreeing:
        is_disjoint = not shared_names(reference.families, families)
        is_alone = agreeing <= 1 and witnesses >= _WITNESSES_FOR_STRONG
        is_strong = is_disjoint and is_alone and _is_comparable(reference, families)
        others = counted(witnesses, "other submission")
        evidence = f"has a title that is cited {_with_other_authors(is_disjoint)} in {others}"
        weight = min(0.2 + 0.1 * witnesses, 0.5) + 0.2 * is_disjoint
        yield _Doubt(is_strong, weight, evidence)


def _against_preprints(reference: Reference, cited: Citations) -> Iterator[_Doubt]:
    """Yields a doubt if others give this arXiv id to a work with another title and authors."""
    versions = cited.preprints.get(reference.arxiv_id)
    if not versions or len(versions) < 2 or " " not in reference.families:
        return
    witnesses = sum(
        count
        for (key, families), count in versions.items()
        if key != reference.title_key and not shared_names(reference.families, families)
    )
    if 2 * witnesses >= sum(versions.values()):
        others = counted(witnesses, "other submission")
        evidence = f"has the arXiv id {reference.arxiv_id}, which is another work's in {others}"
        yield _Doubt(False, min(0.3 + 0.1 * witnesses, 0.7), evidence)


def _cited_twice(reference: Reference, preprints: dict[str, Reference]) -> Iterator[_Doubt]:
    """Yields a doubt if a list's earlier `preprints`, by title, have this one with another id."""
    if reference.title_key and reference.arxiv_id:
        earlier = preprints.setdefault(reference.title_key, reference)
        if earlier.arxiv_id != reference.arxiv_id:
            ids = f"{earlier.arxiv_id} and {reference.arxiv_id}"
            yield _Doubt(False, 0.6, f"is listed twice, with the arXiv ids {ids}", earlier.text)


def _not_found(
    paper: str, references: Sequence[Reference], submissions: Submissions
) -> Iterator[Finding]:
    """Yields a weak finding if DBLP lacks unusually many of the works that it should have."""
    if (dblp := submissions.dblp) is None:
        return
    expected = [each for each in references if each.title_key and _IN_DBLPS_FIELD.search(each.text)]
    missing = [
        each
        for each in expected
        if not dblp.get(each.title_key) and each.title_key not in submissions.archives
    ]
    if len(missing) >= max(_FEWEST_NOT_FOUND, _USUALLY_NOT_FOUND * len(expected)):
        yield Finding(
            paper=paper,
            is_strong=False,
            weight=0.4 * len(missing) / len(expected),
            evidence=f"DBLP lacks {len(missing)} of the {len(expected)} works that are cited from "
            "conferences and computing journals. They may be new, misspelled or invented.",
            grounds=" ".join(sorted(each.title_key for each in missing)),
            page=missing[0].page,
            boxes=[each.box for each in missing if each.page == missing[0].page],
            text="\n\n".join(each.text for each in missing),
        )


def _finding(paper: str, reference: Reference, doubt: _Doubt) -> Finding:
    return Finding(
        paper=paper,
        is_strong=doubt.is_strong,
        weight=doubt.weight,
        evidence=f"A reference on page {reference.page} {doubt.evidence}.",
        grounds=_LABEL.sub("", reference.text),
        page=reference.page,
        boxes=[reference.box],
        text=reference.text,
        other_text=doubt.other_text,
    )


def _with_other_authors(is_disjoint: bool) -> str:
    return "with entirely different authors" if is_disjoint else "with mostly different authors"


def _is_comparable(reference: Reference, families: str) -> bool:
    """Returns whether other authors can hardly mean another work of that title, or a group."""
    are_full_lists = " " in reference.families and " " in families and not reference.is_abridged
    # Given and family names may have changed places.
    words = citations.searchable(citations.parse(reference.text).authors).split()
    is_reordered = not set(words).isdisjoint(families.split())
    return reference.is_distinctive and are_full_lists and not is_reordered
