"""Reads conference.toml: the conference's name and its settings."""

import tomllib

from pydantic import TypeAdapter, ValidationError

from peerage.services.ingest.readers.encoding import FileContent
from peerage.shared.api import settings
from peerage.shared.domain.fields import Id
from peerage.shared.errors import Place, explain
from peerage.shared.records.batch import RecordBatch


def read(file: FileContent, batch: RecordBatch) -> None:
    place, report = Place(file.name), batch.report
    text = file.text(report)
    try:
        values = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
        if "name" in values:
            batch.name = TypeAdapter(Id).validate_python(values.pop("name"))
    except tomllib.TOMLDecodeError as error:
        report.fault(place, None, f"is not valid TOML: {error}")
    except ValidationError as invalid:
        report.fault(place, "name", explain(invalid.errors()[0]))
    except (RecursionError, ValueError):
        report.fault(place, None, "is nested too deeply, or has too long a number")
    else:
        batch.settings = settings.checked(values, report, place).chosen()
        batch.has_settings = True
        form = {"decisions": {"form": batch.chosen("decisions").get("form")}}
        batch.form = settings.checked(form, report, place).decisions.form
