"""What other sources say of a cited work, and whether their authors agree with a reference's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from peerage.services.ingest.pdfs.inspection import Inspection, Reference

_SAME_SPELLING = 80  # of 100


class Work(NamedTuple):
    """A publication in an archive or in DBLP."""

    families: str  # as in a Reference
    text: str  # its authors and title, to show


Bibliography = Mapping[str, Sequence[Work]]  # by the key of a title, which several works may share


class Citations:
    """Counts the submissions that cite each title with each list of authors, and each arXiv id."""

    def __init__(self, inspections: Iterable[Inspection]) -> None:
        self.titles: set[str] = set()
        # By the key of a title: how many submissions give each (family names, whether abridged).
        self.authors: defaultdict[str, Counter[tuple[str, bool]]] = defaultdict(Counter)
        # By arXiv id: how many submissions give each (key of a title, family names).
        self.preprints: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        # A PDF that was submitted twice is one witness.
        for inspection in {each.packed_references: each for each in inspections}.values():
            titled = [each for each in inspection.references() if each.title_key]
            self.titles.update(each.title_key for each in titled)
            named = [each for each in titled if each.families]
            for key, families, is_abridged in {
                (r.title_key, r.families, r.is_abridged) for r in named
            }:
                self.authors[key][families, is_abridged] += 1
            for arxiv_id, key, families in {(r.arxiv_id, r.title_key, r.families) for r in named}:
                if arxiv_id:
                    self.preprints[arxiv_id][key, families] += 1


def verdict(reference: Reference, works: Sequence[Work]) -> str:
    """Returns "verified", "contradicted" or "not_found", given the works with its title."""
    if not works:
        return "not_found"
    is_same = any(not work.families or agrees(reference, work.families) for work in works)
    return "verified" if is_same or not reference.families else "contradicted"


def agrees(reference: Reference, families: str, is_abridged: bool = False) -> bool:
    """Returns whether two lists may be of one work: most of the shorter one is in the longer."""
    counts = reference.families.count(" ") + 1, families.count(" ") + 1
    shared = shared_names(reference.families, families)
    if min(counts) <= 2 or is_abridged or reference.is_abridged:
        return shared > 0
    return 2 * shared >= min(counts)


@lru_cache(maxsize=2**16)
def shared_names(one: str, other: str) -> int:
    """Counts the family names of one list that the other has, in nearly the same spelling."""
    theirs = other.split()
    return sum(
        name in theirs or any(_are_alike(name, each) for each in theirs) for name in one.split()
    )


def _are_alike(one: str, other: str) -> bool:
    if min(len(one), len(other)) < 4:
        return False
    return one in other or other in one or fuzz.ratio(one, other) >= _SAME_SPELLING
