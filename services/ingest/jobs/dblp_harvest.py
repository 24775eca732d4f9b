"""The part of a harvest that needs no web: DBLP's dump, and the namesakes that were found in it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from peerage.services.ingest.jobs import dblp_search
from peerage.services.ingest.jobs.dblp_search import Found
from peerage.services.ingest.readers.dblp_dump import MIXED_PAGE, pid_in
from peerage.shared.api.resources import Link, Visit
from peerage.shared.domain.archives import publication_key
from peerage.shared.domain.people import Member
from peerage.shared.errors import ValidationReport, listed
from peerage.shared.notices import FileNotice
from peerage.shared.records import dblp_namesakes, writer
from peerage.shared.records.dblp_namesakes import link_to
from peerage.shared.runtime.jobs.work import Work
from peerage.shared.storage.database import Tx, Values

Items = list[dict[str, Any]]


class DblpHarvest:
    def __init__(
        self,
        tx: Tx,
        work: Work,
        committee: Mapping[str, Member],
        links: Sequence[Link],
        *,
        of_everybody: bool,
    ) -> None:
        """Splits the `links` into its own and those `on_the_web`.

        With `of_everybody`, the members without a link to DBLP are looked up in the dump by name.
        """
        self._work, self._committee = work, committee
        self._dump = Path(work.config.dblp_dump) if work.config.dblp_dump else None
        asked = committee if of_everybody else {link.reviewer for link in links}
        rows = dblp_namesakes.of_people(tx, {committee[member].person_id for member in asked})
        self._confirmed = {row.person_id: row for row in rows if row.is_confirmed}
        # Choosing among the namesakes needs no dump. Asking for the same page again reads it anew.
        self._offered = {(row.person_id, row.pid): row for row in rows if not row.is_confirmed}
        self._pages: list[tuple[str, str]] = []  # a member, and the id of their page
        self.on_the_web: list[Link] = []
        for link in links:
            pid = pid_in(link.url)
            if pid and (self._dump or self._key(link.reviewer, pid) in self._offered):
                self._pages.append((link.reviewer, pid))
            else:
                self.on_the_web.append(link)
        self._by_name: list[Member] = []
        if of_everybody and self._dump:
            linked = {committee[member].person_id for member, _ in self._pages}
            for member in (m for m in committee.values() if m.person_id not in linked):
                if page := self._confirmed.get(member.person_id):
                    self._pages.append((member.id, page.pid))
                else:
                    self._by_name.append(member)
        self._found = Found()

    def visits(self, report: ValidationReport) -> list[tuple[Visit, Items]]:
        """Reads the dump if need be. Returns each member's page, with its publications."""
        unknown = {
            pid for member, pid in self._pages if self._key(member, pid) not in self._offered
        }
        if self._dump and (unknown or self._by_name):
            self._found = dblp_search.search(self._dump, unknown, self._by_name, self._progress)
        found = self._found
        for member in self._by_name:
            if member.id in found.namesakes:
                pages = listed(map(link_to, found.namesakes[member.id]), 3) or "not told apart"
                report.note(FileNotice.NAMESAKES_IN_DBLP(person=member.id, pages=pages))
            elif member.id not in found.sure:
                report.note(FileNotice.NOT_IN_DBLP(person=member.id))
        self._pages += found.sure.items()
        return [self._visit(member, pid) for member, pid in self._pages]

    def save(self, tx: Tx) -> None:
        """Stores the namesakes, and takes back the publications of a wrongly chosen page."""
        pids_of = {self._committee[m].person_id: pids for m, pids in self._found.namesakes.items()}
        namesakes = [self._page(person, pid) for person, pids in pids_of.items() for pid in pids]
        dblp_namesakes.offer(tx, {member.person_id for member in self._by_name}, namesakes)
        chosen = defaultdict(list)
        for member, pid in self._pages:
            if not self._visit(member, pid)[0].notes:
                chosen[self._committee[member].person_id].append(pid)
        for person, pids in chosen.items():
            if (before := self._confirmed.get(person)) and before.pid not in pids:
                for key in map(publication_key, before.publications):
                    writer.delete_publications(tx, self._work.scope, person, key, by_owner=True)
            dblp_namesakes.confirm(tx, person, self._page(person, pids[0]))

    def _page(self, person: str, pid: str) -> Values:
        if (author := self._found.authors.get(pid)) is None:
            return self._offered[person, pid]._asdict()
        about = {"name": author.names[0], "affiliations": author.affiliations}
        return {
            "person_id": person,
            "pid": pid,
            **about,
            "publications": self._found.publications[pid],
        }

    def _visit(self, member: str, pid: str) -> tuple[Visit, Items]:
        author, person = self._found.authors.get(pid), self._committee[member].person_id
        notes = [MIXED_PAGE] if author and author.is_mixed else []
        if not (author or (person, pid) in self._offered):
            notes = ["DBLP's dump has no such person. Check the link"]
        items = [] if notes else self._page(person, pid)["publications"]
        return Visit(reviewer=member, url=link_to(pid), publications=0, notes=notes), items

    def _key(self, member: str, pid: str) -> tuple[str, str]:
        return self._committee[member].person_id, pid

    def _progress(self, share: float) -> None:
        self._work.progress(share, "Reading DBLP's dump")
