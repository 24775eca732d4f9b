"""A run's inputs.json, which lists what it read section by section, and what has changed since.

A revision's inputs.json lists only what differs from the last run that stored its inputs whole.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from peerage.shared.domain.scope import Scope
from peerage.shared.records import versions
from peerage.shared.results.runs import INPUTS, WHOLE_INPUTS, AnyRun
from peerage.shared.storage.blobs import Blobs
from peerage.shared.storage.database import Tx

Key = TypeVar("Key")
Section = Mapping[str, Any]  # by the id of a paper or a reviewer

_LARGEST_DIFFERENCE = 30_000  # bytes


class Inputs:
    """The inputs that one run read, loaded a section at a time."""

    def __init__(self, blobs: Blobs, run: AnyRun) -> None:
        self._blobs = blobs
        self._run = run
        self._whole = run.blobs.get(WHOLE_INPUTS, run.blobs[INPUTS])

    def section(self, name: str) -> Section:
        whole = _section(self._blobs, self._whole, name)
        if not (changed := self._revision["changed"].get(name)):
            return whole
        return {key: value for key, value in {**whole, **changed}.items() if value is not None}

    def revised(self, today: Mapping[str, Section]) -> dict[str, str] | None:
        """Stores how today's sections differ from this run's, and returns the revision's blobs.

        It returns None if the difference is large, so that the caller stores the inputs whole.
        """
        changed = dict(self._revision["changed"])
        for name, section in today.items():
            whole = _section(self._blobs, self._whole, name)
            changed[name] = {key: new for key, _, new in differences(whole, section)}
        changed = {name: entries for name, entries in changed.items() if entries}
        content = manifest({"since": self._revision["since"], "changed": changed})
        if len(content) > _LARGEST_DIFFERENCE:
            return None
        return {INPUTS: self._blobs.put(content), WHOLE_INPUTS: self._whole}

    @cached_property
    def _revision(self) -> dict[str, Any]:
        if WHOLE_INPUTS not in self._run.blobs:
            return {"since": self._run.id, "changed": {}}
        return dict(json.loads(self._blobs.get(self._run.blobs[INPUTS])))


class Changes:
    """How today's inputs differ from those that a run read. `today` reads a section by its name.

    A section is compared only if its records have been written to, and then by content. So a run
    is quick to check, and a change that was undone is no change.
    """

    def __init__(
        self, tx: Tx, scope: Scope, blobs: Blobs, run: AnyRun, today: Callable[[str], Section]
    ) -> None:
        self.read, self._today = Inputs(blobs, run), today
        then, now = run.basis.versions, versions.current(tx, scope)
        self.touched = [
            name
            for name, kinds in run.spec.reads.items()
            if then is None or kinds is None or any(then.get(k) != now.get(k) for k in kinds)
        ]

    def of(self, name: str) -> Iterator[tuple[str, Any, Any]]:
        """Yields the key, the old value and the new value of each entry that differs."""
        if name in self.touched:
            yield from differences(self.read.section(name), self._today(name))


def manifest(inputs: Mapping[str, Any]) -> bytes:
    """Returns inputs as JSON, with a line for each section. Equal inputs give equal bytes."""
    lines = (
        f'"{name}":{json.dumps(inputs[name], sort_keys=True, separators=(",", ":"))}'
        for name in sorted(inputs)
    )
    return ("{\n" + ",\n".join(lines) + "\n}").encode()


def differences(then: Mapping[Key, Any], now: Mapping[Key, Any]) -> Iterator[tuple[Key, Any, Any]]:
    """Yields (key, old value, new value) for each key that differs. A missing value is None."""
    if then != now:
        yield from ((key, then.get(key), new) for key, new in now.items() if then.get(key) != new)
        yield from ((key, old, None) for key, old in then.items() if key not in now)


def keyed(listed: Any) -> Section:
    """Converts a section that inputs.json has as a list to a mapping by paper or by reviewer."""
    if isinstance(listed, dict):
        return listed
    section: defaultdict[str, Any] = defaultdict(dict)
    for entry in listed:
        match entry:
            case {"id": key}:
                section[key] = entry
            case [paper, reviewer, value]:
                section[paper][reviewer] = value
            case [role, paper, reviewer, score, confidence]:
                section[paper][role, reviewer] = score, confidence
    return dict(section)


@lru_cache(16)
def _section(blobs: Blobs, digest: str, name: str) -> Section:
    content = blobs.get(digest)
    if not content.startswith(b"{\n"):  # The first release wrote it all on one line.
        return keyed(json.loads(content).get(name, {}))
    _, found, rest = content.partition(f'\n"{name}":'.encode())
    return keyed(json.loads(rest.partition(b"\n")[0].removesuffix(b","))) if found else {}
