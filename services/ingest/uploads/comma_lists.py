"""Splits comma-separated subjects, tracks and groups, whose names may also contain commas."""

from collections.abc import Callable, Collection, Mapping

from peerage.shared.domain.names import fold
from peerage.shared.domain.people import Participants
from peerage.shared.notices import FileNotice
from peerage.shared.records.batch import RecordBatch
from peerage.shared.records.kinds import PAPERS, REVIEWERS, RecordKind


def split_at_commas(batch: RecordBatch, stored: Participants, tables: Collection[str]) -> None:
    """Splits a value at its commas if one of its parts is known elsewhere and the whole is not.

    Only rows from `tables` are split. Warns of the subjects and tracks that papers and reviewers
    then do not have in common.
    """
    lists = _Lists(batch, stored, tuple(tables))
    of_papers, of_reviewers = lists.values(PAPERS, "subjects"), lists.values(REVIEWERS, "subjects")
    matching = batch.chosen("matching")
    groups = [*matching.get("group_max", ()), *matching.get("group_min", ())]
    groups.append(matching.get("reserve_group") or "")
    lists.split(PAPERS, "subjects", of_reviewers)
    lists.split(REVIEWERS, "subjects", of_papers)
    lists.split(REVIEWERS, "tracks", lists.values(PAPERS, "track"))
    lists.split(REVIEWERS, "groups", groups)
    lists.warn_of_unmatched((PAPERS, "subjects"), (REVIEWERS, "subjects"), _parent)
    lists.warn_of_unmatched((REVIEWERS, "subjects"), (PAPERS, "subjects"), _parent)
    lists.warn_of_unmatched((REVIEWERS, "tracks"), (PAPERS, "track"), fold)


class _Lists:
    def __init__(self, batch: RecordBatch, stored: Participants, tables: tuple[str, ...]) -> None:
        self._batch = batch
        self._stored: dict[RecordKind, Mapping[str, object]] = {
            PAPERS: stored.papers,
            REVIEWERS: stored.committee,
        }
        self._own = {
            kind: [e for e in batch.entries[kind].values() if str(e.place.file).startswith(tables)]
            for kind in self._stored
        }

    def values(self, kind: RecordKind, field: str) -> set[str]:
        """Returns every value that the field will have once the batch is saved."""
        kept = {} if self._batch.replaces(kind) else self._stored[kind]
        by_id = {name: getattr(record, field) for name, record in kept.items()}
        for (name,), entry in self._batch.entries[kind].items():
            by_id[name] = entry.values.get(field, by_id.get(name, ()))
        lists = ([own] if isinstance(own, str) else own for own in by_id.values())
        return {value for own in lists for value in own if value}

    def split(self, kind: RecordKind, field: str, others: Collection[str]) -> None:
        wholes, beside = set(map(fold, others)), self.values(kind, field)
        known = wholes | {fold(value) for value in beside if "," not in value}
        known |= {fold(part) for value in others for part in _parts(value)}
        lists = {
            value: _parts(value)
            for value in beside
            if "," in value
            and fold(value) not in wholes
            and any(fold(part) in known for part in _parts(value))
        }
        for place, values in self._own[kind]:
            if not lists.keys().isdisjoint(values.get(field, ())):
                values[field] = [part for own in values[field] for part in lists.get(own, [own])]
                self._batch.report.tally(
                    FileNotice.LISTS_SPLIT_AT_COMMAS(file=place.file, field=field)
                )

    def warn_of_unmatched(
        self,
        side: tuple[RecordKind, str],
        other: tuple[RecordKind, str],
        plain: Callable[[str], str],
    ) -> None:
        known = set(map(plain, self.values(*other)))
        unmatched = sorted(value for value in self.values(*side) if plain(value) not in known)
        for value in unmatched if known else ():
            self._batch.report.note(
                FileNotice.VALUES_UNMATCHED(
                    value=value,
                    records=side[0].name,
                    field=side[1],
                    others=other[0].name,
                    other_field=other[1],
                )
            )


def _parts(value: str) -> list[str]:
    return [part.strip() for part in value.split(",") if part.strip()]


def _parent(subject: str) -> str:
    return fold(subject.partition("->")[0])
