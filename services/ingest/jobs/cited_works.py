"""Looks up the titles that submissions cite, in the committee's archives and in DBLP's dump."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from peerage.services.ingest.checks import known_works
from peerage.services.ingest.checks.known_works import Bibliography
from peerage.services.ingest.pdfs import citations
from peerage.services.ingest.readers import dblp_dump
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import DeploymentError
from peerage.shared.notices import Notice
from peerage.shared.notices.of_checks import CheckNotice
from peerage.shared.records import check_passes, queries
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx

_MOST_NAMES_SHOWN = 8


class DblpLookups(NamedTuple):
    works: Bibliography | None  # None if there is no dump, or it cannot be read
    memo: Mapping[str, Any]
    notices: Sequence[Notice] = ()


def in_archives(tx: Tx, scope: Scope, titles: Collection[str]) -> Bibliography:
    """Returns the members' publications whose titles have these keys."""
    found = defaultdict(list)
    if titles:
        query = queries.included_publications(scope)
        query = query.with_only_columns(*query.selected_columns["title", "authors"])
        for title, authors in tx.execute(query):
            if (key := citations.title_key(title)) in titles:
                found[key].append(_work(title, authors))
    return dict(found)


def in_dblp(work: Work, titles: Collection[str]) -> DblpLookups:
    """Looks up these keys of titles. The dump is scanned only if the last pass lacked some."""
    if not (work.config.dblp_dump and titles):
        return DblpLookups(None, {})
    with work.database.read() as tx:
        memo = check_passes.memo(tx, work.scope, "ingest")
    dump = Path(work.config.dblp_dump)
    try:
        status = dump.stat()
        edition = [status.st_size, int(status.st_mtime)]
        earlier = memo["works"] if memo.get("edition") == edition else {}
        works = {
            key: list(map(known_works.Work._make, earlier[key])) for key in titles if key in earlier
        }
        if new := {key for key in titles if key not in works}:
            works |= _scan(work, dump, new)
    except (OSError, DeploymentError):
        return DblpLookups(None, memo, [CheckNotice.DBLP_DUMP_UNREADABLE()])
    return DblpLookups(works, {"edition": edition, "works": works})


def _scan(work: Work, dump: Path, titles: set[str]) -> dict[str, list[known_works.Work]]:
    found: dict[str, list[known_works.Work]] = {key: [] for key in titles}

    def progress(share: float) -> None:
        work.progress(0.9 * share, "Looking up references in DBLP")

    for publication in dblp_dump.all_publications(dump, progress):
        if (key := citations.title_key(publication["title"])) in found:
            listed = _work(publication["title"], publication["authors"])
            if listed not in found[key]:  # A preprint and its published version are often alike.
                found[key].append(listed)
    return found


def _work(title: str, authors: Sequence[str]) -> known_works.Work:
    names = ", ".join(authors[:_MOST_NAMES_SHOWN]) + " et al" * (len(authors) > _MOST_NAMES_SHOWN)
    return known_works.Work(citations.families_of(authors), f"{names}. {title}.")
