"""The requests that peerage makes to OpenReview, with plain values for the library's objects."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from peerage.live.openreview.connection import Connection, Edge, MissingError, NoteToPost
from peerage.services.ingest.readers.notes import Note, flat

_PAGE = 1000
_NOTE_FIELDS = ("id", "number", "forum", "replyto", "invitations", "signatures", "content")
_EDGE_FIELDS = "tail,label,weight,tmdate"


class Api:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._client, self._call = connection.client, connection.call

    def settings(self, group: str) -> Note:
        """Returns the content of the venue's own group, or of a committee's."""
        return flat({"content": self._call(lambda: self._client.get_group(group)).content or {}})

    def groups(self, venue: str) -> dict[str, list[str]]:
        """Returns the members of every group of a venue."""
        found = self._call(lambda: self._client.get_all_groups(prefix=f"{venue}/", domain=venue))
        return {group.id: group.members or [] for group in found}

    def own_names(self) -> set[str]:
        """Returns the logged-in user's ids and addresses, as far as OpenReview reveals them."""
        profile = self._call(self._client.get_profile)
        usernames = (name.get("username") for name in profile.content.get("names", ()))
        return {profile.id, *usernames, *profile.content.get("emails", ())} - {None}

    def notes(self, **query: Any) -> Iterator[Note]:
        """Yields notes a page at a time, each with its `replies` if they were asked for."""
        after = None
        while True:
            page = self._call(
                partial(self._client.get_notes, **query, sort="id", limit=_PAGE, after=after)
            )
            for note in page:
                own = {name: getattr(note, name) for name in _NOTE_FIELDS}
                yield own | {"replies": (note.details or {}).get("directReplies", [])}
            if len(page) < _PAGE:
                return
            after = page[-1].id

    def replies(self, paper: str) -> list[Note]:
        [note] = self._call(lambda: self._client.get_notes(id=paper, details="directReplies"))
        return list((note.details or {}).get("directReplies", []))

    def edges(self, invitation: str, venue: str, label: str | None = None) -> Iterator[Note]:
        """Yields an invitation's edges, or nothing if the venue has not created the invitation."""
        query = {"label": label, "select": _EDGE_FIELDS, "domain": venue}
        try:
            groups = self._call(lambda: self._client.get_grouped_edges(invitation, **query))
        except MissingError:
            return
        for group in sorted(groups, key=lambda group: group["id"]["head"]):
            for edge in sorted(group["values"], key=lambda edge: edge["tail"]):
                yield {"invitation": invitation, "head": group["id"]["head"], **edge}

    def whole_edges(self, invitation: str, head: str, *, with_removed: bool = False) -> list[Note]:
        """Returns the edges of one paper or area chair, with all that is needed to post them."""
        query = {"invitation": invitation, "head": head, "trash": with_removed or None}
        return [edge.to_json() for edge in self._call(lambda: self._client.get_edges(**query))]

    def profiles(self, names: list[str]) -> list[Note]:
        """Returns the profiles that exist for these profile ids and email addresses."""
        ids, addresses = ([n for n in names if n.startswith("~") == own] for own in (True, False))
        search = self._client.search_profiles
        found = list(self._call(lambda: search(ids=ids)))
        by_address = dict(self._call(lambda: search(confirmedEmails=addresses)))
        own = {
            p.id: {"id": p.id, "tmdate": p.tmdate, "content": p.content}
            for p in (*found, *by_address.values())
        }
        for address, profile in by_address.items():  # The profile's addresses may be masked.
            content = own[profile.id]["content"]
            content["emails"] = list(dict.fromkeys([*content.get("emails", ()), address]))
        return list(own.values())

    def publications(self, person: str) -> list[Note]:
        query = {"content": {"authorids": person}, "limit": _PAGE}
        return [
            {"id": note.id, "pdate": note.pdate or note.cdate, "content": note.content}
            for client in self.connection.clients
            for note in self._call(partial(client.get_notes, **query))
            if "everyone" in (note.readers or ())
        ]

    def pdfs(self, notes: Sequence[str]) -> bytes:
        """Returns a zip of the notes' PDFs, or the bare PDF of a single note."""
        query = {"ids": list(notes)} if len(notes) > 1 else {"id": notes[0]}
        return bytes(self._call(lambda: self._client.get_attachment("pdf", **query)))

    def invitation(self, name: str) -> Note:
        """Returns an invitation, with the template of its edges or edits as `edit`, or {}."""
        try:
            found = self._call(lambda: self._client.get_invitation(name))
        except MissingError:
            return {}
        return {
            "id": name,
            "invitees": found.invitees,
            "cdate": found.cdate,
            "content": found.content or {},
            "edit": found.edge or found.edit or {},
        }

    # A write that fails may have taken effect all the same. So each has a function that looks for
    # its effect on the site, which is asked before the write is repeated.

    def post_note(
        self,
        invitation: str,
        signature: str,
        note: str | None,
        content: Note,
        find_posted: Callable[[], str | None],
    ) -> str:
        """Posts a new note, or edits the existing `note`. Returns the note's id."""
        wrapped = {name: {"value": value} for name, value in content.items()}
        edit = invitation, [signature], NoteToPost(id=note, content=wrapped)
        return self._call(
            lambda: str(self._client.post_note_edit(*edit)["note"]["id"]), find_posted
        )

    def post_edge(self, edge: Note, is_posted: Callable[[], bool]) -> None:
        """Posts one edge, which the site checks and then acts on."""
        self._call(lambda: self._client.post_edge(Edge(**edge)), is_posted)

    def post_edges(self, edges: list[Note], is_any_posted: Callable[[], bool]) -> None:
        """Stores many edges. The site neither checks nor acts on them."""
        self._call(lambda: self._client.post_edges([Edge(**e) for e in edges]), is_any_posted)
