"""Sorting an upload's files: our own, platforms' exports, and strangers."""

from collections import defaultdict
from dataclasses import dataclass, field

from peerage.services.ingest.platforms import recognition
from peerage.services.ingest.platforms.exports import Export, Format
from peerage.services.ingest.readers.bundle import Member
from peerage.services.ingest.readers.errors import UnreadableError
from peerage.services.ingest.uploads.layout import Part, Purpose, purpose_of
from peerage.shared.errors import BadInputError, Place, ValidationReport, listed

_MOST_FILES_NAMED = 20


@dataclass
class Files:
    """An upload's files, by what they are."""

    ours: list[tuple[Purpose, Member]] = field(default_factory=list)
    exports: list[tuple[Format, Export]] = field(default_factory=list)
    strangers: list[str] = field(default_factory=list)

    @property
    def by_format(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for purpose, member in self.ours:
            found[purpose.name if purpose.part is Part.TABLE else purpose.part.value].append(
                member.name
            )
        for each, export in self.exports:
            found[each.name].append(export.name)
        return {name: files[:_MOST_FILES_NAMED] for name, files in found.items()}


def classify(members: list[Member], report: ValidationReport) -> Files:
    """A file's content comes first, as platforms use some of our own names."""
    files = Files()
    for member in members:
        purpose, formats = purpose_of(member.path), []
        at_top = len(member.path.parts) == 1
        if purpose is None or (at_top and purpose.part in (Part.TABLE, Part.MATRIX)):
            export = Export(member, report, ours=purpose is not None)
            try:
                formats = recognition.formats_of(export)
            except UnreadableError as error:
                report.fault(Place(member.name, error.row), None, str(error))
                continue
            files.exports += [(each, export) for each in formats]
        if purpose and not formats:
            files.ours.append((purpose, member))
        elif not formats:
            files.strangers.append(member.name)
    if not (files.ours or files.exports or report.faults):
        found = listed(files.strangers) or "no files"
        raise BadInputError(
            "There is nothing to import. A conference folder has files such as papers.csv, pdfs/ "
            f"and archives/, or a platform's exports; this one has {found}."
        )
    if files.strangers:
        report.warn(f"Files that were not recognised: {listed(files.strangers, 50)}")
    return files
