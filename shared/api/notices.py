"""Notices as people read them: grouped by kind, the most severe first, and with people's names."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from string import Formatter
from typing import Any, get_args

from pydantic import BaseModel, Field

from peerage.shared.errors import listed, shown
from peerage.shared.notices import LARGEST_GROUP, WORDINGS, Action, Notice, Severity, grouped

# How many items a message names. A chair has to act on every item that is held back.
MOST_NAMED = {"held_back": 1000, "warning": 20, "info": 10}
ID_PATTERN = r"([a-z_]+)-[0-9a-f]{12}"  # a code, and a digest of the items


class NoticeItem(BaseModel):
    text: str = Field(examples=["Ada Moss (r1) on paper 7"])
    papers: list[str]
    people: list[str] = Field(description="Ids of committee members.")
    parameters: dict[str, str | int | float]


class NoticeGroup(BaseModel):
    """All of a result's notices of one kind."""

    id: str = Field(description="The same in any run, for as long as the items are the same.")
    code: str = Field(examples=["unwilling_seats"])
    severity: Severity = Field(description="`held_back`: something waits for the chair.")
    count: int
    message: str = Field(description="The heading, the first items and the advice.")
    heading: str
    items: list[NoticeItem]
    has_more: bool = Field(False, description="Whether `items` has only the first 2,000.")
    advice: str
    actions: list[Action] = Field(description="What mends it.")
    acknowledged: bool


class WithNotices(BaseModel):
    warnings: list[str] = Field(description="The messages of the notices not acknowledged.")
    notices: list[NoticeGroup] = []


def worded(
    notices: Iterable[Notice],
    labels: Mapping[str, str] = {},
    acknowledged: Mapping[str, frozenset[str]] = {},
) -> WithNotices:
    """Groups notices and puts them in words. `labels` has each member's `label`, by id.

    `acknowledged` has, by a group's id, the papers hidden from the organizer who acknowledged it.
    """
    groups = [_group(own, labels, acknowledged) for own in grouped(notices)]
    groups.sort(key=lambda group: get_args(Severity).index(group.severity))
    messages = [group.message for group in groups if not group.acknowledged]
    return WithNotices(warnings=messages, notices=groups)


def _group(
    notices: Sequence[Notice], labels: Mapping[str, str], acknowledged: Mapping[str, frozenset[str]]
) -> NoticeGroup:
    code, count = notices[0].code, sum(notice.count for notice in notices)
    wording, values = WORDINGS[code], {**notices[0].values, "count": count}
    heading, advice = _fill(wording.heading, values), _fill(wording.advice, values)
    items = [item for notice in notices if (item := _item(notice, labels)).text]
    texts = [item.text for item in items]
    separator = "; " if any(", " in text or ": " in text for text in texts) else ", "
    most, has_more = MOST_NAMED[wording.severity], count > len(texts) == LARGEST_GROUP
    named = listed(texts[:most] if has_more else texts, most, separator)
    named += " and many more" if has_more else ""
    content = "\n".join([heading, *sorted(texts)])
    identity = f"{code}-{hashlib.sha256(content.encode()).hexdigest()[:12]}"
    hidden = acknowledged.get(identity)
    is_acknowledged = hidden is not None and not any(each.may_concern(hidden) for each in notices)
    return NoticeGroup(
        id=identity,
        code=code,
        severity=wording.severity,
        count=count,
        message=heading + (named and f": {named}") + (advice and f". {advice}"),
        heading=heading,
        items=items,
        has_more=has_more,
        advice=advice,
        actions=[wording.action] if wording.action else [],
        acknowledged=is_acknowledged and wording.severity != "held_back",
    )


def _item(notice: Notice, labels: Mapping[str, str]) -> NoticeItem:
    papers = list(notice.papers or ())
    people = [labels.get(each, each) for each in notice.people]
    subject = [" and ".join(people), papers and f"paper {papers[0]}"]
    fields = {
        "subject": " on ".join(part for part in subject if part),
        "people": " and ".join(people),
        "others": " and ".join(people[1:]),
        "count": notice.count,
        **dict(zip(["person"], people, strict=False)),
        **dict(zip(["paper", "other_paper"], papers, strict=False)),
    }
    return NoticeItem(
        text=_fill(WORDINGS[notice.code].item, fields | dict(notice.values)).strip(),
        papers=papers,
        people=list(notice.people),
        parameters=dict(notice.values),
    )


class _Templates(Formatter):
    """Adds to `str.format` what `Wording` describes: counted nouns, and quoted values cut short."""

    def format_field(self, value: Any, format_spec: str) -> Any:
        if not format_spec[:2].isalpha() or len(format_spec) < 2:
            return super().format_field(value, format_spec)
        one, _, several = format_spec.partition("|")
        return f"{value:,} {one if value == 1 else several or one + 's'}"

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return shown(value, 100) if conversion == "r" else value


def _fill(template: str, values: Mapping[str, Any]) -> str:
    if ":" not in template and "!" not in template:  # Most items, and there can be thousands.
        return template.format_map(values)
    return _Templates().vformat(template, (), values)
