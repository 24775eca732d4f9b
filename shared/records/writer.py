"""The only module that writes a conference's records and settings.

Each function locks the records, validates, writes, and advances the versions of what changed, all
in its caller's transaction.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from peerage.shared.api.questions import Answered, Same
from peerage.shared.api.resources import Changes, Saved
from peerage.shared.api.settings import checked
from peerage.shared.domain import answers
from peerage.shared.domain.ids import new_id
from peerage.shared.domain.people import load_contradiction
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotFoundError, Place, ValidationReport
from peerage.shared.notices import RecordNotice
from peerage.shared.records import (
    calendar,
    check_passes,
    conflict_backlog,
    conflicts,
    differences,
    erasure,
    found_conflicts,
    inventory,
    merging,
    pins,
    prospects,
    provenance,
    queries,
    recognition,
    registries,
    removals,
    retained_authorships,
    same,
    validation,
    versions,
)
from peerage.shared.records.acknowledgements import worded_for
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.differences import Difference
from peerage.shared.records.kinds import (
    APART,
    ARCHIVES,
    ASSIGNED,
    CLEARED,
    CONFLICTS,
    META_REVIEWS,
    OVERRIDES,
    PAIR_KINDS,
    PAPERS,
    PROPOSED,
    REVIEWERS,
    REVIEWS,
    Entry,
    Key,
    RecordKind,
)
from peerage.shared.records.provenance import Trace
from peerage.shared.records.reconciliation import Reconciliation
from peerage.shared.records.row_changes import RowChanges, by_key
from peerage.shared.runtime.jobs import lifecycle, specs
from peerage.shared.runtime.jobs.requests import PreparationRequest
from peerage.shared.storage import schema
from peerage.shared.storage.database import Tx, Values, now, rows_in, upsert


def save(
    tx: Tx, batch: RecordBatch, *, prepare: bool = True, check: bool = True
) -> dict[str, Changes]:
    """Writes a batch, and returns what changed in each kind of record that it has.

    With `prepare`, the features of new documents are then computed in the background. With
    `check`, so are the findings.
    """
    versions.lock_records(tx, batch.scope)
    validation.validate(tx, batch)

    if batch.replaces(PAPERS):
        removals.refuse_another_conference(tx, batch)
    _store_cleared_evidence(tx, batch.scope, ())  # Earlier versions stored no evidence.
    guarded = batch.hidden if batch.answers or batch.registry else ()
    of_hidden = _certainties(tx, batch.scope, guarded)
    changes: defaultdict[str, Changes] = defaultdict(Changes)
    steps = []
    for kind, rows, written in _write(tx, batch):
        if kind in (ASSIGNED.name, REVIEWERS.name):
            steps.append((kind, rows))
        conflict_backlog.note_rows(tx, batch.scope.conference, rows)
        changes[kind] = _added_up(changes[kind], written)
        if batch.differences is not None:
            batch.differences += rows.differences(kind, with_additions=batch.lists_additions)
    if batch.registry:
        changes["institutions"] = registries.replace(tx, batch.scope.conference, batch.registry)
        conflict_backlog.note(tx, batch.scope.conference, "everything")
    changed = {name for name, c in changes.items() if c.added or c.changed or c.removed}
    versions.advance(tx, batch.scope, *changed)
    changes["prospects"] = prospects.save(tx, batch.scope, batch.prospects)
    changed |= _write_conference(tx, batch)
    found_conflicts.catch_up(tx, batch.scope.organisation)
    if _certainties(tx, batch.scope, guarded) != of_hidden:
        raise BadInputError(
            "This would change the conflicts of a paper that you are in conflict with, so another "
            "organizer has to do it; nothing was changed."
        )
    batch.report.note(*conflicts.unmatched_answers(tx, batch.scope, batch.answers or {}))
    pins.refuse_contradictions(tx, batch, steps)
    validation.warn_of_outliers(tx, batch)
    if batch.pairs[CLEARED]:
        _store_cleared_evidence(tx, batch.scope, () if batch.is_import else batch.pairs[CLEARED])
        _warn_of_certain_conflicts(tx, batch)
    has_new_documents = not changed.isdisjoint((PAPERS.name, REVIEWERS.name, ARCHIVES.name))
    if prepare and has_new_documents and inventory.has_publications(tx, batch.scope):
        lifecycle.submit_in_background(tx, batch.scope, specs.PREPARATION.job(PreparationRequest()))
    if check:
        check_passes.start_soon(tx, batch.scope, changed)
    return {name: change for name, change in changes.items() if change != Changes()}


def save_records(
    tx: Tx,
    scope: Scope,
    kind: RecordKind,
    records: Sequence[Values],
    admit: Callable[..., None] | None = None,
    hidden: Collection[str] = (),
) -> Saved:
    """Adds or updates records of one kind, each already validated and with only its given fields.

    `admit` is called with the resolved ids of the records' papers, and may raise to refuse them. No
    error message mentions the `hidden` papers.
    """
    versions.lock_records(tx, scope)
    batch = RecordBatch(tx, scope, ValidationReport(), only=None if kind is APART else records)
    batch.hidden = hidden
    batch.add(kind, _entries(records))
    if admit and kind not in (REVIEWERS, ARCHIVES, APART):
        admit(*(key[0] for key in batch.records(kind)))
    changes = save(tx, batch)
    return Saved(changes=changes, **dict(worded_for(tx, scope, batch.report.notices)))


def save_answers(
    tx: Tx, scope: Scope, given: Sequence[Same], hidden: Collection[str] = ()
) -> Answered:
    """Saves answers about conflicts, or takes them back. None may affect a `hidden` paper."""
    versions.lock_records(tx, scope)
    batch = RecordBatch(tx, scope, ValidationReport(), only=[])
    batch.hidden = hidden
    for number, answer in enumerate(given, 1):
        batch.add_answer(Place(row=number), answer)
    undo = list(same.undoing(tx, scope, batch.answers or {}))
    save(tx, batch)
    return Answered(undo=undo, **dict(worded_for(tx, scope, batch.report.notices)))


def admit_prospects(
    tx: Tx, scope: Scope, said: Mapping[str, Values], hidden: Collection[str] = ()
) -> Saved:
    """Makes prospects members, each with the fields in `said`, their archive and their conflicts.

    They count as added by hand, so a later import of the committee keeps them.
    """
    versions.lock_records(tx, scope)
    rows = prospects.stored(tx, scope)
    batch = RecordBatch(tx, scope, ValidationReport())
    batch.hidden = hidden
    members = [{"id": name, **rows[name].fields, **own} for name, own in said.items()]
    for member in members:  # Their own limit beats the minimum that the chair had in mind.
        if load_contradiction(member.get("min_load"), member.get("max_load")):
            member["min_load"] = member["max_load"]
    batch.add(REVIEWERS, _entries(members))
    publications = [each for name in said for each in prospects.take_publications(tx, scope, name)]
    batch.add(ARCHIVES, _entries(publications), may_repeat=True)
    declared = [
        {"paper": paper, "reviewer": name, "reason": reason}
        for name in said
        for paper, reason in rows[name].conflicts.items()
        if paper in batch.papers.ids
    ]
    with batch.skipping_stale_rows():
        batch.add(CONFLICTS, _entries(declared))
    prospects.set_state(tx, scope, said.keys(), "accepted")
    changes = save(tx, batch)
    told = [each for each in batch.report.notices if not each.may_concern(frozenset(hidden))]
    changes.pop(CONFLICTS.name, None)  # Its count would include the hidden papers.
    return Saved(changes=changes, **dict(worded_for(tx, scope, told)))


def remove_registry(tx: Tx, scope: Scope) -> bool:
    """Removes a conference's own registry of institutions. Returns whether it had one."""
    versions.lock_records(tx, scope)
    if had_one := bool(registries.replace(tx, scope.conference, None).removed):
        conflict_backlog.note(tx, scope.conference, "everything")
        found_conflicts.catch_up(tx, scope.organisation)
    return had_one


def install_registry(tx: Tx, registry: registries.Registry | None) -> Changes:
    """Replaces or removes the operator's registry, and finds every conference's conflicts again."""
    changes = registries.replace(tx, None, registry)
    for row in tx.execute(schema.conferences.select().order_by("organisation_id")).all():
        versions.lock_records(tx, Scope(row.organisation_id, row.id))
        conflict_backlog.note(tx, row.id, "everything")
    found_conflicts.catch_up_everywhere(tx)
    return changes


def amend(
    tx: Tx, scope: Scope, kind: RecordKind, records: Sequence[Values], hidden: Collection[str] = ()
) -> None:
    """Sets fields of stored papers or reviewers, without declaring a complete list of them."""
    if not records:
        return
    versions.lock_records(tx, scope)
    names = {record["id"] for record in records}
    query = sa.select(kind.table.c.id).filter_by(conference_id=scope.conference)
    if unknown := names - {row.id for row in rows_in(tx, query, "id", names)}:
        raise BadInputError(f"There is nothing in {kind.name} with the id {min(unknown)!r}.")
    batch = RecordBatch(tx, scope, ValidationReport(), only=[])
    batch.hidden = hidden
    batch.entries[kind] = {(entry.values["id"],): entry for entry in _entries(records)}
    save(tx, batch, prepare=False)


def delete(
    tx: Tx, scope: Scope, kind: RecordKind, key: Mapping[str, str], *, erase: bool = False
) -> bool:
    """Deletes a record, and the records that refer to it. Returns whether it existed.

    Unless `erase` is set, a paper with a review is withdrawn instead, and a member who has written
    a review drops out.
    """
    versions.lock_records(tx, scope)
    if (row := tx.execute(queries.pairs(scope, kind.table).filter_by(**key)).first()) is None:
        return False
    is_listed = kind is PAPERS or kind is REVIEWERS
    if is_listed and not erase and removals.has_reviews(tx, scope, kind, row.id):
        pinned = removals.unwritten_pins(tx, scope, [row.id]) if kind is REVIEWERS else {}
        for paper, reviewer in pinned:
            delete(tx, scope, ASSIGNED, {"paper": paper, "reviewer": reviewer})
        amend(tx, scope, kind, [{**key, **removals.SET_ASIDE[kind]}])
        return True
    provenance.note_deletion(tx, scope, kind, tuple(key[n] for n in kind.key), row._asdict())
    if not is_listed:
        gone = by_key([row], kind.key)
        steps: Iterable[removals.Step] = [(kind, RowChanges(kind.table, gone, {}, gone))]
    else:
        steps = removals.of_records(tx, scope, kind, [row.id])
    for other, rows in steps:
        if rows.write(tx).removed:
            versions.advance(tx, scope, other.name)
            conflict_backlog.note_rows(tx, scope.conference, rows)
            check_passes.start_soon(tx, scope, [other.name])
    found_conflicts.catch_up(tx, scope.organisation)
    return True


def delete_signal(tx: Tx, scope: Scope, name: str) -> bool:
    """Deletes uploaded scores. Returns whether there were any of that name."""
    key = {"conference_id": scope.conference, "name": name}
    return _delete(tx, scope, schema.signals, versions.SIGNALS, key)


def delete_publications(
    tx: Tx, scope: Scope, person: str, key: str | None, *, by_owner: bool = False
) -> bool:
    """Deletes one of a person's publications, or all without a key. Returns whether any existed.

    The co-authorship conflicts that they show end too, unless their owner deletes them.
    """
    versions.lock_records(tx, scope)
    match = {"person_id": person} if key is None else {"person_id": person, "key": key}
    if by_owner:
        rows = tx.execute(schema.publications.select().filter_by(**match))
        retained_authorships.keep(tx, [row._asdict() for row in rows])
    tables = (
        [schema.publications] if by_owner else [schema.publications, schema.deleted_publications]
    )
    deleted = [_delete(tx, scope, table, ARCHIVES.name, match) for table in tables]
    conflict_backlog.note_archives(tx, [person])
    found_conflicts.catch_up(tx, scope.organisation)
    erasure.collect_soon(tx, scope.organisation)
    return any(deleted)


def exclude_publication(tx: Tx, scope: Scope, person: str, key: str, *, excluded: bool) -> None:
    versions.lock_records(tx, scope)
    update = schema.publications.update().filter_by(person_id=person, key=key)
    if not tx.execute(update.values(excluded=excluded)).rowcount:
        raise NotFoundError(f"The archive has no publication {key!r}.")
    versions.advance(tx, scope, ARCHIVES.name)


def create_conference(
    tx: Tx, organisation: str, name: str, settings: Mapping[str, Any], owner: str | None = None
) -> str:
    """Adds a conference, and returns its id."""
    conference = new_id("conf")
    row = {"id": conference, "organisation_id": organisation, "name": name, "owner_id": owner}
    tx.execute(schema.conferences.insert().values(**row, settings=settings, created_at=now()))
    return conference


def change_conference(tx: Tx, scope: Scope, name: str | None, settings: dict[str, Any]) -> None:
    """Changes the given settings, and the conference's name if a name is given."""
    batch = RecordBatch(tx, scope, ValidationReport(), only=[])
    batch.name, batch.settings = name, settings
    save(tx, batch)


def _write(tx: Tx, batch: RecordBatch) -> Iterator[tuple[str, RowChanges, Changes]]:
    """Writes each kind of record in turn. Yields the kind's name, its rows and its counts."""
    for kind in (PAPERS, REVIEWERS, *PAIR_KINDS, APART, OVERRIDES):
        merge = Reconciliation(tx, batch, kind)
        rows = merging.rows(tx, merge)
        if kind is REVIEWERS:
            yield kind.name, rows, recognition.write_committee(tx, batch.scope, rows, batch.report)
        else:
            yield kind.name, rows, rows.write(tx)
        merge.record(tx, rows)
        if kind in (PAPERS, REVIEWERS):
            batch.leave_out(kind, merge.still_deleted)
        if kind is REVIEWERS:
            archives = merging.archives(tx, batch)
            yield ARCHIVES.name, archives, archives.write(tx)
            retained_authorships.after_edits(
                tx, batch.scope, archives, by_owner=batch.is_own_archive
            )
        elif kind is REVIEWS:
            _warn_of_other_forms(rows, batch)
            calendar.note_arrivals(tx, batch)
        if kind in (REVIEWS, META_REVIEWS) and batch.replaces(kind) and not batch.replace:
            _warn_of_absent_reviews(kind, rows, batch)
    answers_given = same.rows(tx, batch)
    yield same.KIND, answers_given, answers_given.write(tx)
    signals = merging.signals(tx, batch)
    yield versions.SIGNALS, signals, signals.write(tx)
    if batch.replaces(PROPOSED):  # The platform's full list supersedes erased members' seats.
        former = schema.former_reviewers.update().filter_by(conference_id=batch.scope.conference)
        tx.execute(former.values(proposed=[]))
    for kind, rows in removals.of_sync(tx, batch):
        yield kind.name, rows, rows.write(tx)


def _warn_of_other_forms(reviews: RowChanges, batch: RecordBatch) -> None:
    for key in (key for key in reviews.before if key in reviews.after):
        earlier, later = reviews.before[key], reviews.after[key]
        if answers.form_of(earlier, batch.form) is not answers.form_of(later, batch.form):
            batch.report.note(RecordNotice.REVIEWS_CHANGED_FORM(*key))


def _warn_of_absent_reviews(kind: RecordKind, reviews: RowChanges, batch: RecordBatch) -> None:
    for key in sorted(reviews.before.keys() - reviews.after.keys()):
        batch.report.note(RecordNotice.REVIEWS_KEPT(*key, noun=kind.noun))


def _store_cleared_evidence(tx: Tx, scope: Scope, again: Collection[Key]) -> None:
    """Stores with each new clearance the suspicions it clears, so later evidence still counts.

    Clearances that a chair enters `again` are updated to the current suspicions too.
    """
    stored = queries.pairs(scope, schema.cleared)
    new = tx.execute(stored.where(schema.cleared.c.evidence.is_(None))).all()
    old = rows_in(tx, stored, "paper", {key[0] for key in again})
    rows = [*new, *(r for r in old if (r.paper, r.reviewer) in again and r.evidence is not None)]
    if not rows:
        return
    found = conflicts.of_papers(tx, scope, {row.paper for row in rows})
    texts = [sorted({e.text for e in found.suspicions(row.paper, row.reviewer)}) for row in rows]
    noted = [row._asdict() | {"evidence": own} for row, own in zip(rows, texts, strict=True)]
    upsert(tx, schema.cleared, noted)
    if reopened := [row.reviewer for row in rows if (row.paper, row.reviewer) in found.suspected]:
        versions.advance(tx, scope, CLEARED.name)
        conflict_backlog.note(tx, scope.conference, "members", reopened)
        found_conflicts.catch_up(tx, scope.organisation)


def _certainties(tx: Tx, scope: Scope, papers: Collection[str]) -> dict[Key, bool]:
    found = conflicts.of_papers(tx, scope, papers).found.items() if papers else ()
    return {pair: evidence.is_certain for pair, evidence in found}


def _warn_of_certain_conflicts(tx: Tx, batch: RecordBatch) -> None:
    papers = {paper for paper, _ in batch.pairs[CLEARED]}
    certain = conflicts.of_papers(tx, batch.scope, papers).certain
    for paper, reviewer in batch.pairs[CLEARED]:
        if evidence := certain.get((paper, reviewer)):
            batch.report.note(RecordNotice.CLEARED_IN_VAIN(paper, reviewer, evidence=evidence.text))


def _added_up(first: Changes, second: Changes) -> Changes:
    return Changes(**{name: value + getattr(second, name) for name, value in first})


def _write_conference(tx: Tx, batch: RecordBatch) -> set[str]:
    """Writes the name and the settings. Returns `versions.CHECKS` if those settings changed."""
    ours, found = schema.conferences.c.id == batch.scope.conference, []
    if batch.name:
        name = tx.execute(sa.select(schema.conferences.c.name).where(ours)).scalar_one()
        tx.execute(schema.conferences.update().where(ours).values(name=batch.name))
        if name != batch.name:
            found.append(Difference("settings", "changed", field="name", old=name, new=batch.name))
    if batch.settings or batch.has_settings:
        stored = queries.stored_settings(tx, batch.scope)
        if (merged := batch.settings_over(stored)) != stored:
            tx.execute(schema.conferences.update().where(ours).values(settings=merged))
            versions.advance(tx, batch.scope, versions.SETTINGS)
            if _coauthor_window(merged) != _coauthor_window(stored):
                conflict_backlog.note(tx, batch.scope.conference, "everything")
            found += differences.of_settings(_with_defaults(stored), _with_defaults(merged))
        _trace_settings(tx, batch, stored, merged)
        dropped = stored.get("scoring", {}).keys() - merged.get("scoring", {}).keys()
        chosen = (*batch.settings.get("scoring", ()), *dropped)
        versions.advance(tx, batch.scope, *(versions.SCORING + name for name in chosen))
    if batch.differences is not None:
        batch.differences += found
    changed = {versions.CHECKS for each in found if each.field.startswith("checks.")}
    versions.advance(tx, batch.scope, *changed)
    return changed


def _trace_settings(tx: Tx, batch: RecordBatch, before: Values, after: Values) -> None:
    """Notes which settings were edited, and forgets the edits that an import has overwritten."""
    traces = provenance.load(tx, batch.scope, provenance.SETTINGS)
    for section, names in batch.settings.items():
        for name, given in names.items():
            old, new = (each.get(section, {}).get(name) for each in (before, after))
            if not batch.is_import:
                trace = traces.setdefault((section, name), Trace())
                trace.note_edit({"value": old}, {"value": new})
            elif (section, name) in traces and new == given:
                traces[section, name] = Trace()
                if old != new:
                    batch.report.note(
                        RecordNotice.SETTINGS_OVERWRITTEN(setting=f"{section}.{name}")
                    )
    provenance.save(tx, batch.scope, provenance.SETTINGS, traces)


def _coauthor_window(stored: Mapping[str, Any]) -> list[int | None]:
    return [_with_defaults(stored)["conflicts"][name] for name in ("year", "coauthor_years")]


def _with_defaults(stored: Mapping[str, Any]) -> dict[str, Any]:
    settings = checked(stored, ValidationReport(), Place())
    return {name: section.model_dump(mode="json") for name, section in settings}


def _delete(tx: Tx, scope: Scope, table: sa.Table, kind: str, match: Mapping[str, str]) -> bool:
    versions.lock_records(tx, scope)
    if not tx.execute(table.delete().filter_by(**match)).rowcount:
        return False
    versions.advance(tx, scope, kind)
    return True


def _entries(records: Sequence[Values]) -> list[Entry]:
    return [Entry(Place(row=number), dict(values)) for number, values in enumerate(records, 1)]
