"""The client's methods for importing files, and for reading and changing records."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from peerage.client.base import BaseClient, given_fields, without_none
from peerage.client.packing import packed
from peerage.client.paths import path
from peerage.client.pending import Pending
from peerage.shared.api.edits import Edit, SavedEdits, Undo
from peerage.shared.api.resources import DblpNamesake, Saved
from peerage.shared.api.results import HarvestRun, ImportRun
from peerage.shared.files.disk import file_chunks

Records = Literal[
    "papers",
    "reviewers",
    "archives",
    "bids",
    "expertise",
    "conflicts",
    "assigned",
    "apart",
    "cleared",
    "declines",
    "proposed",
    "extensions",
    "reviews",
    "meta-reviews",
]


class InputMethods(BaseClient):
    """Inputs."""

    def import_folder(
        self,
        conference: str,
        folder: Path | str,
        exclude: Collection[Path] = (),
        *,
        encoding: str | None = None,
        columns: Mapping[str, str] | None = None,
        **options: bool,
    ) -> Pending[ImportRun]:
        """Imports a conference folder, without the subfolders in `exclude`, or a zip of one.

        The options are `dry_run`, `replace`, `sync`, `prepare` and `check`. `encoding` is that of
        the text files that are not Unicode; by default it is detected. `columns` says which column
        each heading in the files means.
        """
        upload = "application/zip", lambda: packed(Path(folder), exclude, self.session.link_token)
        mapping = [f"{heading}={name}" for heading, name in (columns or {}).items()]
        params = {**options, **without_none(encoding=encoding, column=mapping or None)}
        return self._start(ImportRun, path(conference, "imports"), upload=upload, params=params)

    def check_import(self, conference: str, job: str, **options: Any) -> Pending[ImportRun]:
        """Starts a dry run of an earlier import's files, with some of its options replaced."""
        return self._start(ImportRun, path(conference, "imports", job, "check"), json=options)

    def confirm_import(self, dry_run: ImportRun, *, force: bool = False) -> Pending[ImportRun]:
        """Imports the files of a dry run. A stale dry run is refused, unless you `force` it."""
        url = path(dry_run.conference, "imports", dry_run.id, "confirm")
        return self._start(ImportRun, url, params={"force": force})

    def upload_paper(self, conference: str, paper: str, pdf: Path | str) -> Pending[ImportRun]:
        """Imports the PDF of one paper."""
        return self._upload(path(conference, "papers", paper, "pdf"), pdf)

    def upload_publications(
        self, conference: str, reviewer: str, file: Path | str, *, encoding: str | None = None
    ) -> Pending[ImportRun]:
        """Adds a file to a reviewer's archive: a PDF, BibTeX, RIS, JSON or a table."""
        url = path(conference, "archives", reviewer, "files")
        return self._upload(url, file, **without_none(encoding=encoding))

    def harvest(
        self, conference: str, links: Iterable[tuple[str, str]] = ()
    ) -> Pending[HarvestRun]:
        """Starts filling archives from pairs of a reviewer and a URL, or else members' links."""
        body = {"links": [{"reviewer": reviewer, "url": url} for reviewer, url in links]}
        return self._start(HarvestRun, path(conference, "harvests"), json=body)

    def dblp_namesakes(self, conference: str, reviewer: str) -> list[DblpNamesake]:
        """Returns the people in DBLP whom a member may be. Harvest the `url` of the right one."""
        url = path(conference, "reviewers", reviewer, "dblp-namesakes")
        return [DblpNamesake(**each) for each in self.session.call("GET", url)]

    def exclude(self, conference: str, reviewer: str, key: str, *, excluded: bool = True) -> None:
        """Leaves a publication out of the scores, or with `excluded=False` takes it back in."""
        url = path(conference, "archives", reviewer, key)
        self.session.call("PATCH", url, json={"excluded": excluded})

    def save(
        self, conference: str, kind: Records, records: Iterable[BaseModel | Mapping[str, Any]]
    ) -> Saved:
        """Adds or updates records: all of them, or none."""
        body = [given_fields(record) for record in records]
        return self._post(Saved, path(conference, kind), json=body)

    def records(self, conference: str, kind: Records, **filters: str) -> Iterator[dict[str, Any]]:
        """Yields a conference's records of one kind."""
        return self.session.items(path(conference, kind), **filters)

    def delete(self, conference: str, kind: Records, *key: str, erase: bool = False) -> None:
        """Deletes one record, or with only a reviewer as the key of `archives`, a whole archive.

        `key` is an id; or a paper and a reviewer; or a reviewer and a publication's key. A paper
        or a reviewer with reviews is only withdrawn or drops out, unless you `erase` the reviews.
        """
        query = {"erase": True} if erase else {}
        self.session.call("DELETE", path(conference, kind, *key), params=query)

    def edit(self, conference: str, *edits: Edit | Mapping[str, Any]) -> SavedEdits:
        """Changes papers, members and pairs together. The reply's `undo` takes that back."""
        body = {"edits": [given_fields(edit) for edit in edits]}
        return self._post(SavedEdits, path(conference, "edits"), json=body)

    def undo(self, conference: str, change: Undo | Mapping[str, Any]) -> Undo:
        """Takes back edits or a change to the assignment, and returns what would redo them."""
        body = change.model_dump() if isinstance(change, Undo) else change
        return self._post(Undo, path(conference, "undo"), json=body)

    def _upload(self, url: str, file: Path | str, **params: str) -> Pending[ImportRun]:
        upload = "application/octet-stream", lambda: file_chunks(Path(file))
        return self._start(ImportRun, url, upload=upload, params=params)
