"""Versions of each kind of record, and a cache that is valid until a version changes.

Each kind of record has a version in its conference. The archives' version belongs to the
organisation, whose conferences share them.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from peerage.shared.domain.ids import new_id
from peerage.shared.domain.scope import Scope
from peerage.shared.records.kinds import ARCHIVES
from peerage.shared.storage.database import Tx, lock
from peerage.shared.storage.schema import conferences, organisations

P = ParamSpec("P")
T = TypeVar("T")
Reader = Callable[Concatenate[Tx, Scope, P], T]

SETTINGS, SIGNALS = "settings", "signals"
FOUND_CONFLICTS = "conflicts.found"
CHECKS = "settings.checks"  # advances only when that section changes

SCORING = "scoring."  # prefixes each scoring setting's version, which advances when it is set

_MOST_KEPT = 4
_VERSIONS = (
    sa.select(conferences.c.versions, organisations.c.archives_version)
    .join(organisations)
    .where(conferences.c.id == sa.bindparam("conference"))
)


def lock_records(tx: Tx, scope: Scope) -> None:
    """Takes the lock that lets one transaction at a time write an organisation's records.

    The lock covers the whole organisation, because its conferences share people and archives.
    """
    lock(tx, f"records of {scope.organisation}")


def advance(tx: Tx, scope: Scope, *kinds: str) -> None:
    """Gives these kinds of record a new version, which invalidates the caches that read them.

    Code that writes records must call this in the same transaction, with the records locked.
    """
    new_versions = dict.fromkeys(kinds, new_id("ver"))
    if archives := new_versions.pop(ARCHIVES.name, None):
        organisation = organisations.update().filter_by(id=scope.organisation)
        tx.execute(organisation.values(archives_version=archives))
    if new_versions:
        conference = conferences.update().filter_by(id=scope.conference)
        before = tx.scalar(sa.select(conferences.c.versions).filter_by(id=scope.conference)) or {}
        tx.execute(conference.values(versions=before | new_versions))


def of_scoring_settings(tx: Tx, scope: Scope) -> dict[str, str]:
    """Returns the version of each scoring setting that has one, by the setting's name."""
    return {
        name.removeprefix(SCORING): version
        for name, version in current(tx, scope).items()
        if name.startswith(SCORING)
    }


def cached_until_changed(
    *kinds: str, or_until: Callable[[Tx, Scope], object] | None = None, most: int = _MOST_KEPT
) -> Callable[[Reader[P, T]], Reader[P, T]]:
    """Returns a decorator that caches a function's last few results until these kinds change.

    A result also expires when `or_until` returns a different value. Callers share the cached
    objects, and must not modify them.
    """

    def decorate(read: Reader[P, T]) -> Reader[P, T]:
        guard = Lock()

        @lru_cache(most)
        def memo_of(*_: Hashable) -> _Memo:
            return _Memo()

        @wraps(read)
        def cached_read(tx: Tx, scope: Scope, /, *args: P.args, **kwargs: P.kwargs) -> T:
            versions: list[object] = list(map(current(tx, scope).get, kinds))
            if or_until:
                versions.append(or_until(tx, scope))
            with guard:
                memo = memo_of(scope, args, *kwargs.items())
            with memo.lock:  # Concurrent requests share one call of `read`.
                if memo.versions != versions:
                    memo.value = read(tx, scope, *args, **kwargs)
                memo.versions = versions  # Even if equal, as identical objects compare faster.
                value: T = memo.value
            return value

        return cached_read

    return decorate


@dataclass
class _Memo:
    versions: list[object] | None = None
    value: Any = None
    lock: Lock = field(default_factory=Lock)


def current(tx: Tx, scope: Scope) -> dict[str, str]:
    """Returns the version of each kind of record that has one."""
    row = tx.execute(_VERSIONS, {"conference": scope.conference}).first()
    return {**row.versions, ARCHIVES.name: row.archives_version} if row else {}
