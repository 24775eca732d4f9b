"""Telling which format each export has, and having it read."""

from collections.abc import Sequence

from peerage.services.ingest.platforms import PLATFORMS, questionnaire
from peerage.services.ingest.platforms.exports import Export, Format
from peerage.services.ingest.platforms.responses import Response
from peerage.services.ingest.platforms.translation import Translation, identifier
from peerage.services.ingest.readers.errors import reporting_unreadable
from peerage.shared.records.batch import RecordBatch

_FORMATS: list[Format] = [each for platform in PLATFORMS.values() for each in platform.FORMATS]


def formats_of(export: Export) -> list[Format]:
    """The first that fits; or several, for a workbook that has a sheet of each."""
    fitting = (each for each in _FORMATS if each.fits(export))
    first = next(fitting, None)
    if first and first.shares and len(export.headings) > 1:
        return [first, *(each for each in fitting if each.shares)]
    return [first] if first else []


def translate(found: Sequence[tuple[Format, Export]], batch: RecordBatch) -> Translation:
    into = Translation(batch)
    in_order = sorted(found, key=lambda pair: (not pair[0].first, _FORMATS.index(pair[0])))
    for each, export in in_order:
        with reporting_unreadable(export.name, batch.report):
            for source in export.tables(each.columns) if each.columns else [export]:
                each.read(into, source)
    for responses, add in (
        (into.reviews, questionnaire.add_reviews),
        (into.meta_reviews, questionnaire.add_meta_reviews),
    ):
        for file in _fullest_first(responses):
            add(into, file)
    return into


def _fullest_first(
    responses: Sequence[Response],
) -> list[list[Response]]:
    """By file or sheet, as each has its own questions. A snapshot's repeats are dropped."""
    by_file: dict[str | None, list[Response]] = {}
    for response in responses:
        by_file.setdefault(response.place.file, []).append(response)
    seen: set[tuple[str, str]] = set()
    files = []
    fullest_first = sorted(
        by_file.items(), key=lambda f: ("snapshot" in str(f[0]).lower(), -len(f[1][0].answers))
    )
    for _, own in fullest_first:
        pairs = [(identifier(response.paper), identifier(response.reviewer)) for response in own]
        files.append(
            [response for response, pair in zip(own, pairs, strict=True) if pair not in seen]
        )
        seen.update(pairs)
    return files
