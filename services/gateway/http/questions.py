"""Fetches the open questions about conflicts, for routes and pages alike."""

from fastapi import Response

from peerage.services.gateway.http.access import Ask, AskDep, CallerDep, ScreenDep
from peerage.services.gateway.http.transfers import attachment
from peerage.shared.api.questions import OpenQuestion, OpenQuestions, QuestionsQuery, Same
from peerage.shared.files.spreadsheets import csv_chunks
from peerage.shared.identity.keys import Caller
from peerage.shared.records.screens import Screen

_MOST_IN_A_FILE = 2000


def fetch(
    ask: Ask, caller: Caller, screen: Screen, limit: int, cursor: str | None = None
) -> OpenQuestions:
    with_earlier = caller.conference is None
    hidden = sorted(screen.hidden)
    return ask(QuestionsQuery(hidden=hidden, with_earlier=with_earlier, cursor=cursor, limit=limit))


def download_questions(ask: AskDep, caller: CallerDep, screen: ScreenDep) -> Response:
    """The first 2,000 open questions. Fill in `same`, and import the file as same.csv."""
    columns = list(Same.model_fields | OpenQuestion.model_fields)
    rows = (
        [each.model_dump().get(name) for name in columns]
        for each in fetch(ask, caller, screen, _MOST_IN_A_FILE).items
    )
    return attachment("questions.csv", csv_chunks(columns, rows))
