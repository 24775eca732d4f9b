"""Requests to HotCRP's API. Errors never include the token, and quote only a reply's messages."""

import csv
import html
import io
import json
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from http import HTTPStatus
from typing import IO, Any

import httpx

from peerage.shared.errors import BadInputError, Fault, PeerageError, UnavailableError

_TRIES = 6
_LONGEST_WAIT = 120  # seconds
_TRANSIENT = (429, 500, 502, 503, 504)
_MARKUP = re.compile(r"^<\d>|</?[a-z][^<>@]*>")
_IN_MEMORY = 2**24

Json = dict[str, Any]


class Api:
    def __init__(self, url: str, token: str) -> None:
        self._url = url.removesuffix("/api")
        self._token = token
        headers = {"Authorization": f"bearer {token}"}
        self._http = httpx.Client(headers=headers, timeout=httpx.Timeout(300, connect=20))

    def close(self) -> None:
        self._http.close()

    def get(self, function: str, **params: str) -> Json:
        with self.download(function, **params) as file:
            return self._parsed(file)

    def rows(self, action: str, papers: Sequence[int]) -> Iterator[dict[str, str]]:
        """Yields the rows of one of a search's CSV downloads."""
        with self.download("searchaction", action=f"get/{action}", **search(papers)) as file:
            reader = csv.DictReader(io.TextIOWrapper(file, "utf-8", newline=""), restval="")
            if "paper" not in (reader.fieldnames or ()):
                raise PeerageError(f"HotCRP did not return a table of papers for get/{action}.")
            yield from reader

    def assign(self, table: str, *, dry_run: bool) -> None:
        """Applies a bulk assignment, whole or not at all."""
        params = {"dry_run": "1"} if dry_run else {}
        with self._reply("POST", "assign", params, table.encode()) as file:
            self._parsed(file)

    def download(self, function: str, **params: str) -> AbstractContextManager[IO[bytes]]:
        return self._reply("GET", function, params)

    @contextmanager
    def _reply(
        self, method: str, function: str, params: dict[str, str], body: bytes | None = None
    ) -> Iterator[IO[bytes]]:
        """Yields a reply's body. Retries temporary failures, as every request is idempotent."""
        url, headers = f"{self._url}/api/{function}", {"Content-Type": "text/csv"} if body else {}
        for attempt in range(_TRIES):
            wait: float = 2**attempt / 2
            with tempfile.SpooledTemporaryFile(_IN_MEMORY) as file:
                try:
                    with self._http.stream(
                        method, url, params=params, content=body, headers=headers
                    ) as reply:
                        file.writelines(reply.iter_bytes())
                except httpx.RequestError as error:
                    failure = f"{type(error).__name__}: {error}"
                    if isinstance(error, httpx.ConnectError) and attempt:
                        break
                else:
                    file.seek(0)
                    if reply.status_code not in _TRANSIENT:
                        self._require_success(reply, file)
                        yield file
                        return
                    failure = f"status {reply.status_code}"
                    if (asked := reply.headers.get("Retry-After", "")).isdecimal():
                        wait = int(asked)
            if wait > _LONGEST_WAIT:
                failure += f", and asks for a wait of {wait:,} seconds"
                break
            time.sleep(wait if attempt + 1 < _TRIES else 0)
        raise UnavailableError(
            self._redacted(f"{self._url} does not answer ({failure}). Try again later.")
        )

    def _require_success(self, reply: httpx.Response, file: IO[bytes]) -> None:
        if reply.status_code == HTTPStatus.UNAUTHORIZED:
            raise BadInputError(
                "HotCRP rejected the token: it is mistyped, has expired, or is another "
                "site's. Create a token under Account settings, Developer."
            )
        if reply.is_redirect:
            target = httpx.URL(reply.headers.get("Location", "")).copy_with(query=None)
            raise BadInputError(self._redacted(f"{self._url} redirects to {target}: check --site."))
        if not reply.is_success:
            self._parsed(file)
            raise PeerageError(f"HotCRP answered with status {reply.status_code}.")

    def _parsed(self, file: IO[bytes]) -> Json:
        try:
            answer = json.load(file)
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or "ok" not in answer:
            raise BadInputError(f"{self._url} does not answer as HotCRP's API does: check --site.")
        if not answer["ok"]:
            texts = (str(each.get("message", "")) for each in answer.get("message_list", ()))
            plain = (self._redacted(html.unescape(_MARKUP.sub("", text))) for text in texts if text)
            raise BadInputError(
                "HotCRP refused the request.", [Fault(message=text) for text in plain][:50]
            )
        return answer

    def _redacted(self, text: str) -> str:
        return text.replace(self._token, "…")


def search(papers: Sequence[int]) -> dict[str, str]:
    return {"q": " ".join(map(str, papers)), "t": "all"}
