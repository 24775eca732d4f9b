"""Keeps the stored conflicts current, in the transaction that changes the records behind them.

Each stage of detection is repeated for the papers or members in the backlog, and for those that
looked up a key under which an earlier stage has now posted something else.
"""

import struct
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import sqlalchemy as sa

from peerage.shared.domain.conflicts import detection
from peerage.shared.domain.conflicts.detection import WHOLE, Records, Stage
from peerage.shared.domain.conflicts.facts import Outcome
from peerage.shared.domain.index import Postings, hash_of
from peerage.shared.domain.scope import Scope
from peerage.shared.numerics.arrays import Ints
from peerage.shared.records import detection_inputs, registries, stored_index, versions
from peerage.shared.storage import migrations, schema
from peerage.shared.storage.database import Database, Tx, in_lists, insert_whole_rows, rows_in
from peerage.shared.storage.schema import (
    conflict_backlog,
    conflict_causes,
    conflict_index,
    conflict_outcomes,
    paper_traits,
)

_HASH = np.dtype("<u4")
_MANY = 1000  # With more subjects than this, loading the whole index is the quicker way.
_MANY_NEW = 20  # The same for new subjects, whose keys are not known and are asked for one by one.


def catch_up(tx: Tx, organisation: str) -> None:
    """Works off the backlog of an organisation's conferences. Its records must be locked."""
    ours = sa.select(conflict_backlog).join(schema.conferences)
    backlogs: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for conference, kind, subject in tx.execute(ours.filter_by(organisation_id=organisation)).all():
        backlogs[conference][kind].add(subject)
    for conference, backlog in backlogs.items():
        scope = Scope(organisation, conference)
        if "everything" in backlog:
            backlog |= _forget_all(tx, scope)
        with detection.collector_paused():
            _Update(tx, scope).run(backlog)
        tx.execute(conflict_backlog.delete().filter_by(conference_id=conference))
        versions.advance(tx, scope, versions.FOUND_CONFLICTS)


def catch_up_everywhere(tx: Tx) -> None:
    behind = sa.select(*schema.conferences.c["organisation_id", "id"]).join(conflict_backlog)
    for organisation, conference in sorted(tx.execute(behind.distinct())):
        versions.lock_records(tx, Scope(organisation, conference))
        catch_up(tx, organisation)


def migrate(database: Database) -> None:
    """Migrates the schema, and finds the conflicts that a migration has put in the backlog."""
    with database.write() as tx:
        migrations.upgrade(tx)
        catch_up_everywhere(tx)


def _forget_all(tx: Tx, scope: Scope) -> dict[str, set[str]]:
    """Deletes what was found. Returns the backlog that finds it again."""
    ours = {"conference_id": scope.conference}
    for table in (conflict_index, conflict_outcomes, conflict_causes, paper_traits):
        tx.execute(table.delete().filter_by(**ours))
    return {
        "conference": {WHOLE},
        "papers": set(tx.scalars(sa.select(schema.papers.c.id).filter_by(**ours))),
        "members": set(tx.scalars(sa.select(schema.reviewers.c.id).filter_by(**ours))),
    }


class _Update:
    def __init__(self, tx: Tx, scope: Scope) -> None:
        self._tx, self._scope, self._ours = tx, scope, {"conference_id": scope.conference}
        self._index = stored_index.load(tx, conflict_index, **self._ours)
        self._records = Records(directory=registries.directory_of(tx, scope))

    def run(self, backlog: Mapping[str, set[str]]) -> None:
        changed_keys: set[str] = set()
        for stage in detection.STAGES:
            due = backlog[stage.subjects] | self._readers_of(stage, changed_keys)
            if stage is detection.COMMITTEE and backlog["members"]:
                due.add(WHOLE)  # It reads counts, which move without any key changing.
            if due:
                changed_keys |= self._repeat(stage, due)
        stored_index.save(self._tx, conflict_index, self._index, **self._ours)

    def _readers_of(self, stage: Stage, keys: Collection[str]) -> set[str]:
        """Returns the subjects for which a stage has looked up any of these keys."""
        query = sa.select(*conflict_outcomes.c["subject", "looked_up"])
        query = query.filter_by(**self._ours, stage=stage.name)
        if not keys or not (rows := self._tx.execute(query).all()):
            return set()
        packed = [b64decode(looked_up) for _, looked_up in rows]
        ends = np.cumsum([len(each) // _HASH.itemsize for each in packed])
        hashes = np.fromiter(map(hash_of, keys), _HASH)
        is_hit = np.isin(np.frombuffer(b"".join(packed), _HASH), hashes)
        readers = np.unique(np.searchsorted(ends, np.flatnonzero(is_hit), side="right"))
        return {rows[reader].subject for reader in readers}

    def _repeat(self, stage: Stage, subjects: set[str]) -> set[str]:
        """Replaces a stage's outcomes for some subjects. Returns the keys that have changed."""
        query = sa.select(conflict_outcomes).filter_by(**self._ours, stage=stage.name)
        has_any = self._tx.execute(query.limit(1)).first() is not None
        earlier = list(rows_in(self._tx, query, "subject", subjects)) if has_any else []
        if len(subjects) > _MANY or len(subjects) - len(earlier) > _MANY_NEW:
            self._index.load_all()
        else:  # They will look up much the same keys again.
            self._index.preload(h for row in earlier for h in _unpacked(row.looked_up).tolist())
        self._load(stage, subjects)
        existing = subjects.intersection(stage.all_subjects(self._records))
        outcomes = stage.run(self._records, self._index, sorted(existing))
        self._delete(stage, [row.subject for row in earlier])
        self._store(stage, outcomes)
        old = {row.subject: {tuple(v): set(keys) for v, keys in row.postings} for row in earlier}
        swaps: list[tuple[Postings, Postings]] = [
            (old.pop(name, {}), each.postings) for name, each in outcomes.items()
        ]
        return self._index.replace([*swaps, *((postings, {}) for postings in old.values())])

    def _load(self, stage: Stage, subjects: set[str]) -> None:
        tx, scope, records = self._tx, self._scope, self._records
        if stage.subjects == "papers":
            detection_inputs.add_papers(tx, scope, records, subjects)
        elif stage.subjects == "members":
            detection_inputs.add_members(tx, scope, records, subjects)
        if stage is detection.ANSWERS:
            records.answers = detection_inputs.answers(tx, scope)
        elif stage in (detection.MEMBER, detection.PEOPLE):
            detection_inputs.add_archives(tx, scope, records, subjects)

    def _delete(self, stage: Stage, subjects: list[str]) -> None:
        for some in in_lists(subjects):
            for table in (conflict_outcomes, conflict_causes):
                own = table.delete().filter_by(**self._ours, stage=stage.name)
                self._tx.execute(own.where(table.c.subject.in_(some)))
            if stage.subjects == "papers":
                own = paper_traits.delete().filter_by(**self._ours)
                self._tx.execute(own.where(paper_traits.c.paper.in_(some)))

    def _store(self, stage: Stage, outcomes: Mapping[str, Outcome]) -> None:
        conference = self._scope.conference
        summaries, traits, causes = [], [], []
        for subject, outcome in outcomes.items():
            key = conference, stage.name, subject
            unused = sorted({*outcome.unused}) or None
            postings = [(tuple(value), list(keys)) for value, keys in outcome.postings.items()]
            summaries.append((*key, _packed(outcome.looked_up), unused, postings))
            traits += [(conference, subject, trait) for trait in outcome.traits]
            for position, (reviewer, trait, evidence) in enumerate(outcome.causes):
                asked = evidence.question or (None, None, None)
                causes.append((*key, position, reviewer, trait, *evidence[:3], *asked))
        insert_whole_rows(self._tx, conflict_outcomes, summaries)
        insert_whole_rows(self._tx, paper_traits, traits)
        insert_whole_rows(self._tx, conflict_causes, causes)


def _packed(hashes: Iterable[int]) -> str:
    distinct = set(hashes)
    return b64encode(struct.pack(f"<{len(distinct)}I", *distinct)).decode()


def _unpacked(text: str) -> Ints:
    return np.frombuffer(b64decode(text), _HASH)
