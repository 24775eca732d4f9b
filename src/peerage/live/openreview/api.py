"""Wraps openreview-py, which retries requests itself, in plain values and clear errors."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from peerage.live.site import OPENREVIEW_URL
from peerage.services.ingest.readers.notes import Note, flat
from peerage.shared.errors import BadInputError, DeploymentError, UnavailableError

try:
    import openreview
    import requests
except ImportError as error:
    raise DeploymentError(
        "OpenReview support is not installed. Run: pip install 'peerage[openreview]'"
    ) from error

_FIRST_API = {OPENREVIEW_URL: "https://api.openreview.net"}  # API 1 has the older publications.
_PAGE = 1000
_NOTE_FIELDS = ("id", "number", "forum", "replyto", "invitations", "signatures", "content")


class MissingError(BadInputError):
    """OpenReview has no such group, invitation or file."""


@dataclass(frozen=True)
class Login:
    token: str = field(default="", repr=False)
    username: str = ""
    password: str = field(default="", repr=False)


class Api:
    def __init__(self, url: str, login: Login) -> None:
        self._url = url
        self._secrets = [login.token, login.password]
        with self._calling_library(is_quiet=False):  # Logging in may prompt for a second factor.
            self._client = openreview.api.OpenReviewClient(
                url, login.username or None, login.password or None, login.token or None
            )
            self._secrets.append(self._client.token)
            older = _FIRST_API.get(url)
            self._first_api = older and openreview.Client(older, token=self._client.token)

    def close(self) -> None:
        self._client.session.close()

    def settings(self, venue: str) -> Note:
        with self._calling_library():
            return flat({"content": self._client.get_group(venue).content or {}})

    def groups(self, venue: str) -> dict[str, list[str]]:
        """Returns the members of every group of a venue."""
        with self._calling_library():
            found = self._client.get_all_groups(prefix=f"{venue}/", domain=venue)
        return {group.id: group.members or [] for group in found}

    def own_names(self) -> set[str]:
        """Returns the logged-in user's ids and addresses, as far as OpenReview reveals them."""
        with self._calling_library():
            profile = self._client.get_profile()
        usernames = (name.get("username") for name in profile.content.get("names", ()))
        return {profile.id, *usernames, *profile.content.get("emails", ())} - {None}

    def notes(self, **query: Any) -> Iterator[Note]:
        """Yields notes a page at a time, each with its `replies` if they were asked for."""
        after = None
        while True:
            with self._calling_library():
                page = self._client.get_notes(**query, sort="id", limit=_PAGE, after=after)
            for note in page:
                own = {name: getattr(note, name) for name in _NOTE_FIELDS}
                yield own | {"replies": (note.details or {}).get("directReplies", [])}
            if len(page) < _PAGE:
                return
            after = page[-1].id

    def edges(self, invitation: str, venue: str, label: str | None = None) -> Iterator[Note]:
        """Yields an invitation's edges, or nothing if the venue has not created the invitation."""
        try:
            with self._calling_library():
                groups = self._client.get_grouped_edges(
                    invitation, label=label, select="tail,label,weight", domain=venue
                )
        except MissingError:
            return
        for group in sorted(groups, key=lambda group: group["id"]["head"]):
            for edge in sorted(group["values"], key=lambda edge: edge["tail"]):
                yield {"invitation": invitation, "head": group["id"]["head"], **edge}

    def profiles(self, names: list[str]) -> list[Note]:
        """Returns the profiles that exist for these profile ids and email addresses."""
        ids, addresses = ([n for n in names if n.startswith("~") == own] for own in (True, False))
        with self._calling_library():
            found = list(self._client.search_profiles(ids=ids))
            by_address = dict(self._client.search_profiles(confirmedEmails=addresses))
        own = {
            p.id: {"id": p.id, "tmdate": p.tmdate, "content": p.content}
            for p in (*found, *by_address.values())
        }
        for address, profile in by_address.items():  # The profile's addresses may be masked.
            content = own[profile.id]["content"]
            content["emails"] = list(dict.fromkeys([*content.get("emails", ()), address]))
        return list(own.values())

    def publications(self, person: str) -> list[Note]:
        query = {"content": {"authorids": person}}
        with self._calling_library():
            found = self._client.get_notes(**query, limit=_PAGE)
            found += self._first_api.get_notes(**query, limit=_PAGE) if self._first_api else []
        return [
            {"id": note.id, "pdate": note.pdate or note.cdate, "content": note.content}
            for note in found
            if "everyone" in (note.readers or ())
        ]

    def pdf(self, note: str) -> bytes:
        with self._calling_library():
            return bytes(self._client.get_attachment("pdf", id=note))

    def invitation(self, name: str) -> Note:
        """Returns the template of the edges or the edits that an invitation takes."""
        with self._calling_library():
            invitation = self._client.get_invitation(name)
        return dict(invitation.edge or invitation.edit or {})

    def post_note(self, invitation: str, signature: str, note: str | None, content: Note) -> str:
        """Posts a new note, or edits the existing `note`. Returns the note's id."""
        wrapped = {name: {"value": value} for name, value in content.items()}
        with self._calling_library():
            edit = self._client.post_note_edit(
                invitation, [signature], openreview.api.Note(id=note, content=wrapped)
            )
        return str(edit["note"]["id"])

    def post_edges(self, edges: list[Note]) -> None:
        with self._calling_library():
            self._client.post_edges([openreview.api.Edge(**edge) for edge in edges])

    @contextmanager
    def _calling_library(self, *, is_quiet: bool = True) -> Iterator[None]:
        """Converts openreview-py's errors to peerage's, and mutes its printing of whole replies."""
        try:
            with redirect_stdout(io.StringIO() if is_quiet else sys.stderr):
                yield
        except requests.RequestException as error:
            failure = type(error).__name__
            raise UnavailableError(
                f"{self._url} does not answer as OpenReview does ({failure})."
            ) from None
        except openreview.OpenReviewException as error:
            raise self._explained(error.args[0] if error.args else "") from None

    def _explained(self, error: object) -> Exception:
        details = error if isinstance(error, dict) else {"message": error}
        message, status = str(details.get("message"))[:300], details.get("status")
        for secret in filter(None, self._secrets):
            message = message.replace(secret, "…")
        if status == 401 or "Token" in str(details.get("name")):
            return BadInputError(f"OpenReview rejected the login ({message}). Log in again.")
        if status == 404:
            return MissingError(f"Not found on OpenReview: {message}")
        if status in (400, 403):
            return BadInputError(f"OpenReview refused the request: {message}")
        return UnavailableError(f"OpenReview reported an error ({message}). Try again later.")
