"""What the kinds of letter have in common: whom there is something to tell, and what they know."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from peerage.shared.api.letters import LettersRequest, SentLetter
from peerage.shared.domain.scope import Scope
from peerage.shared.notices import Notice
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

Values = dict[str, Any]  # what a template is given


@dataclass(frozen=True)
class Occasion:
    """What letters are asked for, and the records to write them from."""

    tx: Tx
    scope: Scope
    blobs: Blobs
    request: LettersRequest
    hidden: frozenset[str]  # the papers that no letter may tell of


@dataclass
class Recipient:
    """Somebody with an address, and what is true of them now, whatever they have been told."""

    email: str
    name: str
    role: str
    papers: dict[str, Values] = field(default_factory=dict)  # by id
    details: Values = field(default_factory=dict)
    aliases: Sequence[str] = ()  # What was sent to these, they know too.
    link: str = ""  # where their personal link leads: see `records/outbox.py`

    @property
    def basis(self) -> str:
        """A digest of all that. A draft is out of date once it differs."""
        return digest(self.email, self.name, self.papers, self.details)


@dataclass
class Audience:
    recipients: dict[str, Recipient] = field(default_factory=dict)  # by address, in lower case
    notices: list[Notice] = field(default_factory=list)  # about what is left out
    caveats: dict[str, Notice] = field(default_factory=dict)  # by paper, if a letter tells of it
    is_known: bool = True  # False while the run that the letters tell of has to be made again


@dataclass
class Told:
    """What earlier letters have told one address."""

    facts: dict[str, str] = field(default_factory=dict)  # the latest, by paper
    last_letter: str = ""
    last_time: datetime | None = None


@dataclass(frozen=True)
class News:
    """What one letter has to say."""

    values: Values
    facts: dict[str, str]  # by paper
    caveats: Mapping[str, Notice] = field(default_factory=dict)  # by paper


Writer = Callable[[Recipient, Told], News | None]  # None if they know it all


@dataclass(frozen=True)
class KindOfLetter:
    family: tuple[str, ...]  # the kinds whose letters tell the same facts
    audience: Callable[[Occasion], Audience]
    writer: Callable[[Occasion, list[SentLetter]], Writer]  # given the family's earlier letters
    # Returns why no letter may be drafted or released now, if the run behind them is stale.
    staleness: Callable[[Occasion], str | None] = lambda _: None


def told_by(letters: Iterable[SentLetter], audience: Audience) -> Mapping[str, Told]:
    """Sums up letters, the oldest first, by the address that their recipient has today."""
    recipients = audience.recipients
    today = {
        a.lower(): r.email for r in recipients.values() for a in r.aliases if a not in recipients
    }
    told: dict[str, Told] = {}
    for letter in letters:
        address = letter.email.lower()
        own = told.setdefault(today.get(address, address), Told())
        own.facts |= letter.facts
        own.last_letter, own.last_time = letter.id, letter.changed_at
    return told


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
