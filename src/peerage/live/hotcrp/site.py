"""Reads a HotCRP site's state and sends it changes. A person's id is their email address."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from peerage.live.folder import Pull, short_digest
from peerage.live.hotcrp import downloads
from peerage.live.hotcrp.api import Api, Json, search
from peerage.live.results import Results
from peerage.live.site import PreparedPush, Progress, pages
from peerage.live.state import Seat, SiteState
from peerage.services.ingest.platforms.hotcrp import ACTIONS
from peerage.shared.domain.hierarchy import SENIOR
from peerage.shared.errors import BadInputError, listed

_PAGE = 250  # papers
_ROLE_OF_TYPE = {2: "reviewer", 3: "reviewer", 4: "reviewer", 5: "area_chair"}  # 1 is external.
_UNWRITTEN = ("empty", "acknowledged")
_INACTIVE = ("draft", "withdrawn", "desk_reject")


class HotCrp:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._user = api.get("whoami")
        # For a non-chair, HotCRP silently returns only what that user may see.
        if "chair" not in self._user.get("roles", ()):
            raise BadInputError(
                f"The token belongs to {self._user.get('email') or 'nobody'}, who is not a "
                "chair of the site. Use a chair's token."
            )

    def pull(self, pull: Pull, progress: Progress) -> SiteState:
        papers: list[Json] = []
        snapshot = self._read(progress, papers.append)
        self._warn_of_own_conflicts(pull, snapshot, {paper["pid"] for paper in papers})
        downloads.write(self._api, pull, papers, snapshot, progress)
        return snapshot

    def archives(self, people: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        return iter(())  # HotCRP has no publications.

    def pdfs(self, papers: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
        return downloads.pdfs(self._api, papers, progress)

    def snapshot(self, progress: Progress) -> SiteState:
        return self._read(progress, lambda _: None)

    def seats_for(self, results: Results) -> dict[Seat, float]:
        scores = results.scores()
        if lacking := sorted({seat.person for seat in scores} - results.addresses.keys()):
            raise BadInputError(
                f"HotCRP identifies reviewers by email address. Add one for {listed(lacking)}."
            )
        seats = {
            seat._replace(person=results.addresses[seat.person]): s for seat, s in scores.items()
        }
        leads = {seat.paper: seat for seat in seats if seat.role == SENIOR}  # one lead per paper
        return {
            seat: s for seat, s in seats.items() if seat.role != SENIOR or leads[seat.paper] == seat
        }

    def prepare_seats(self, added: Mapping[Seat, float], removed: Sequence[Seat]) -> PreparedPush:
        rows = [
            (s.paper, "clearlead" if s.role == SENIOR else "clearreview", s.person) for s in removed
        ]
        rows += [(seat.paper, ACTIONS[seat.role], seat.person) for seat in added]
        # Send user ids too: HotCRP reads an address that starts with "-" as a search, and silently
        # does nothing.
        uids = {each["email"].lower(): each["uid"] for each in self._api.get("pc", ui="1")["pc"]}
        if strangers := sorted({seat.person for seat in added} - uids.keys()):
            raise BadInputError(
                f"These reviewers are not on the site's committee: {listed(strangers)}. "
                "Add them in HotCRP, or match without them."
            )
        with_uids = [(*row, str(uids.get(row[2], ""))) for row in rows]
        return self._prepared(("paper", "action", "email", "uid"), with_uids)

    def decision_names(self) -> dict[str, bool | None]:
        decisions = self._api.get("settings", filter="decision")["settings"]["decision"]
        accepts = {"accept": True, "reject": False}
        return {each["name"]: accepts.get(each["category"]) for each in decisions}

    def prepare_decisions(self, decisions: Mapping[str, str]) -> PreparedPush:
        rows = [(paper, "decision", name) for paper, name in decisions.items()]
        return self._prepared(("paper", "action", "decision"), rows)

    def _prepared(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> PreparedPush:
        """Dry-runs all the rows on the site. Each paper's rows go in one request, in order."""
        in_order = sorted(rows, key=lambda row: row[0])
        by_paper = [list(own) for _, own in groupby(in_order, key=lambda row: row[0])]
        if odd := [own[0][0] for own in by_paper if not own[0][0].isdecimal()]:
            raise BadInputError(f"These paper ids are not HotCRP paper numbers: {listed(odd)}.")

        def send(progress: Progress, *, dry_run: bool = False) -> list[str]:
            for page in pages(by_paper, _PAGE, progress, "Sending"):
                table = io.StringIO()
                csv.writer(table).writerows([header, *(row for own in page for row in own)])
                self._api.assign(table.getvalue(), dry_run=dry_run)
            return []  # HotCRP takes a request whole, or raises.

        send(lambda *_: None, dry_run=True)
        return PreparedPush(send)

    def _read(self, progress: Progress, take: Callable[[Json], None]) -> SiteState:
        """Reads the papers that the chair administers. The API hides most data about the others."""
        api = self._api
        snapshot = SiteState(committee={each["email"].lower() for each in api.get("pc")["pc"]})
        numbers = sorted(api.get("search", q="", t="all")["ids"])
        # "alladmin" omits drafts, and withdrawn and desk-rejected papers.
        administered = set(api.get("search", q="", t="alladmin")["ids"])
        for page in pages(numbers, _PAGE, progress, "Reading papers and reviews"):
            found = api.get("papers", **search(page))["papers"]
            papers = [p for p in found if p["pid"] in administered or p["status"] in _INACTIVE]
            for paper in papers:
                _note_paper(snapshot, paper)
                take(paper)
            if not (page := [paper["pid"] for paper in papers]):
                continue
            for review in api.get("reviews", **search(page))["reviews"]:
                _note_review(snapshot, review)
            for row in api.rows("lead", page):
                snapshot.seats.add(Seat(row["paper"], row["leademail"].lower(), SENIOR))
        return snapshot

    def _warn_of_own_conflicts(self, pull: Pull, snapshot: SiteState, pulled: set[int]) -> None:
        others = sorted(set(self._api.get("search", q="", t="all")["ids"]) - pulled)
        if others:
            pull.warnings.append(
                f"Papers {listed(map(str, others))} are left out, as somebody else administers "
                "them. They do not count toward reviewers' loads or any cap in peerage"
            )
        chair = self._user["email"].lower()
        if own := sorted(int(paper) for paper, person in snapshot.conflicts if person == chair):
            pull.warnings.append(
                f"You are in conflict with papers {listed(map(str, own))}, and the folder has "
                "their reviewers and reviews. To leave them out, give them an administrator in "
                "HotCRP"
            )


def _note_paper(snapshot: SiteState, paper: Json) -> None:
    number = str(paper["pid"])
    if paper["status"] not in _INACTIVE:
        snapshot.papers[number] = short_digest(paper.get("authors"))
    if paper.get("decision"):
        snapshot.decisions[number] = paper["decision"]
    if paper["status"] == "reject":
        snapshot.rejected.add(number)
    conflicts = paper.get("pc_conflicts") or {}
    snapshot.conflicts.update((number, who.lower()) for who, kind in conflicts.items() if kind)


def _note_review(snapshot: SiteState, review: Json) -> None:
    paper, writer = str(review["pid"]), review.get("reviewer_email", "").lower()
    if writer in snapshot.committee and (role := _ROLE_OF_TYPE.get(review["rtype"])):
        snapshot.seats.add(Seat(paper, writer, role))
    if review["status"] not in _UNWRITTEN:
        snapshot.begun.add((paper, writer))
    if review["status"] == "complete":
        snapshot.reviews.add((paper, writer, str(review["version"])))
