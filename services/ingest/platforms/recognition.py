"""Recognises the format of each exported file, and calls that format's reader."""

from collections.abc import Sequence

from peerage.services.ingest.platforms import all_formats, questionnaire
from peerage.services.ingest.platforms.formats import ExportedFile, Format
from peerage.services.ingest.platforms.responses import Response
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.services.ingest.readers.tables import report_unread
from peerage.shared.domain.answers import stage_of_file
from peerage.shared.records.batch import RecordBatch


def formats_of(export: ExportedFile) -> list[Format]:
    """Returns the first format that fits, or several for a workbook that has a sheet of each."""
    fitting = (file_format for file_format in all_formats() if file_format.fits(export))
    first = next(fitting, None)
    if first is None:
        return []
    if first.combines and len(export.headings) > 1:
        return [first, *(other for other in fitting if other.combines)]
    return [first]


def translate(exports: Sequence[tuple[Format, ExportedFile]], batch: RecordBatch) -> Translation:
    """Reads all the exports into one translation, whose records are not yet in the batch."""
    translation = Translation(batch)
    formats = all_formats()
    in_order = sorted(exports, key=lambda pair: (not pair[0].read_first, formats.index(pair[0])))
    for file_format, export in in_order:
        with reporting_unreadable(export.name, batch.report):
            if file_format.columns:
                for table in export.tables(file_format.columns):
                    file_format.read(translation, table)
            else:
                file_format.read(translation, export)
    for export in dict.fromkeys(export for _, export in exports):
        for sheet in export.unread_sheets():
            report_unread(sheet, "its columns are those of no known export", batch.report)
    translation.finish()
    for responses in _by_file(translation.reviews):
        questionnaire.add_reviews(translation, responses)
    for responses in _by_file(translation.meta_reviews):
        questionnaire.add_meta_reviews(translation, responses)
    return translation


def _by_file(responses: Sequence[Response]) -> list[list[Response]]:
    """Groups reviews by file or sheet, as each has its own questions.

    A review that is in several files is kept only in the file with the most questions. A file with
    "snapshot" in its name is the last choice, and gives the answers from before the rebuttal.
    """
    groups: dict[str | None, list[Response]] = {}
    for response in responses:
        groups.setdefault(response.place.file, []).append(response)

    def precedence(file: str | None) -> tuple[bool, int]:
        return _is_snapshot(file), -len(groups[file][0].answers)

    at_first = {_pair(each): each.answers for each in responses if _is_snapshot(each.place.file)}
    seen: set[tuple[str, str]] = set()
    without_repeats = []
    for file in sorted(groups, key=precedence):
        new = [response for response in groups[file] if _pair(response) not in seen]
        without_repeats.append([r._replace(earlier=at_first.get(_pair(r), r.earlier)) for r in new])
        seen.update(map(_pair, new))
    return without_repeats


def _is_snapshot(file: str | None) -> bool:
    return stage_of_file(file) < 0


def _pair(response: Response) -> tuple[str, str]:
    return identifier(response.paper), identifier(response.reviewer)
