"""Sorts an upload's files into a conference folder's own, platforms' exports, and the rest."""

from collections import defaultdict
from dataclasses import dataclass, field

from peerage.services.ingest.platforms import recognition
from peerage.services.ingest.platforms.exports import Export, Format
from peerage.services.ingest.readers.bundle import Member
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.uploads.layout import Part, Purpose, purpose_of
from peerage.shared.errors import BadInputError, ValidationReport, listed


@dataclass
class Files:
    """An upload's files, by what they are. `standard` are those that docs/folder.md describes."""

    standard: list[tuple[Purpose, Member]] = field(default_factory=list)
    exports: list[tuple[Format, Export]] = field(default_factory=list)
    unrecognised: list[str] = field(default_factory=list)

    @property
    def by_format(self) -> dict[str, list[str]]:
        """Returns the names of the files in each format."""
        names = defaultdict(list)
        for purpose, member in self.standard:
            label = purpose.name if purpose.part is Part.TABLE else purpose.part.value
            names[label].append(member.name)
        for file_format, export in self.exports:
            names[file_format.name].append(export.name)
        return dict(names)


def classify(members: list[Member], report: ValidationReport) -> Files:
    """Tells what each file is. Raises BadInputError if none of them can be imported."""
    files = Files()
    for member in members:
        with reporting_unreadable(member.name, report):
            _add(files, member, report)
    if not (files.standard or files.exports or report.faults):
        present = listed(files.unrecognised) or "no files"
        raise BadInputError(
            "There is nothing to import. A conference folder has files such as papers.csv, pdfs/ "
            f"and archives/, or a platform's exports; this one has {present}."
        )
    if files.unrecognised:
        report.warn(f"Files that were not recognised: {listed(files.unrecognised, 50)}")
    return files


def _add(files: Files, member: Member, report: ValidationReport) -> None:
    """Adds one file. Its content counts before its name, as platforms use some standard names."""
    purpose = purpose_of(member.path)
    at_top = len(member.path.parts) == 1
    if purpose is None or (at_top and purpose.part in (Part.TABLE, Part.MATRIX)):
        export = Export(member, report, has_standard_name=purpose is not None)
        if formats := recognition.formats_of(export):
            files.exports += [(file_format, export) for file_format in formats]
            return
    if purpose:
        files.standard.append((purpose, member))
    else:
        files.unrecognised.append(member.name)
