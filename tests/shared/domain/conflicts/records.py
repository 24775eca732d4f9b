"""Small conferences, written inline."""

from peerage.shared.domain.conflicts.collaboration import Authorship
from peerage.shared.domain.conflicts.detection import Records, find
from peerage.shared.domain.conflicts.pairs import Conflicts, JoinedCauses
from peerage.shared.domain.people import Member, Paper


def paper(id="p", **fields):
    lists = {
        name: [] for name in ("authors", "author_names", "institutions", "domains", "subjects")
    }
    others = {"title": "", "abstract": "", "track": "", "reviewers_needed": None, "pdf": None}
    return Paper(id=id, **lists | others | fields)


def member(id="r", **fields):
    names = "aliases groups subjects tracks domains links collaborators".split()
    texts = dict.fromkeys(("name", "email", "institution", "region"), "")
    others = {"person_id": id, "role": "reviewer", "min_load": None, "max_load": None}
    return Member(id=id, **{name: [] for name in names} | texts | others | fields)


def publication(*authors, reviewer="r", key="ferns"):
    return Authorship(reviewer, key, "Ferns", 2025, list(authors))


def records_of(papers, members, authorships=(), cleared=(), **more):
    records = Records({p.id: p for p in papers}, {m.id: m for m in members}, **more)
    for authorship in authorships:
        records.archives.setdefault(authorship.reviewer, []).append(authorship)
    for paper, reviewer in cleared:
        records.cleared.setdefault(reviewer, {})[paper] = None
    return records


def joined(records, declared=(), cleared=()):
    found = find(records)
    return Conflicts(JoinedCauses(found.traits, found.causes), declared, dict.fromkeys(cleared))


def conflicts_of(papers, members, declared=(), cleared=(), **more):
    return joined(records_of(papers, members, cleared=cleared, **more), declared, cleared)


def certainty(conflicts, pair=("p", "r")):
    if pair in conflicts.certain:
        return "certain"
    return "suspected" if pair in conflicts.suspected else "none"


def rows(**tables):
    """Each line `one | other` of each table, both ways round, with the table's name."""
    return [
        (*cells, name)
        for name, table in tables.items()
        for line in table.strip().splitlines()
        for one, other in [map(str.strip, line.split("|"))]
        for cells in dict.fromkeys([(one, other), (other, one)])
    ]
