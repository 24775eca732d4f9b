"""Printing a command's notices: each once, and none that the chair has acknowledged."""

from dataclasses import dataclass, field
from pathlib import Path

from peerage.cli.result_files import NOTICES, write_csv
from peerage.cli.terminal import say_warnings
from peerage.shared.api.notices import MOST_NAMED, NoticeGroup, WithNotices

_LABELS = {"held_back": "Held back", "warning": "Warning", "info": "Note"}


@dataclass
class NoticePrinter:
    acknowledged: set[str]  # the ids of groups of notices
    printed: dict[str, NoticeGroup] = field(default_factory=dict)

    def print(self, result: WithNotices) -> None:
        for group in result.notices:
            if not (
                group.acknowledged or group.id in self.acknowledged or group.id in self.printed
            ):
                self.printed[group.id] = group
                extent = f"the first {len(group.items):,}" if group.has_more else "all"
                more = f". {NOTICES} lists {extent}" if _is_cut_short(group) else ""
                say_warnings([group.message + more], _LABELS[group.severity])

    def acknowledge(self) -> list[str]:
        """Acknowledges the printed notices, except those of held-back items. Returns their ids."""
        ids = [group.id for group in self.printed.values() if group.severity != "held_back"]
        self.acknowledged.update(ids)
        return ids

    def write_long_lists(self, out: Path) -> None:
        """Writes notices.csv, with every item of each notice that was too long to print in full."""
        if rows := [
            (group.code, group.heading, item.papers, item.people, item.text)
            for group in filter(_is_cut_short, self.printed.values())
            for item in group.items
        ]:
            write_csv(out / NOTICES, ("code", "notice", "papers", "people", "item"), rows)


def _is_cut_short(group: NoticeGroup) -> bool:
    return len(group.items) > MOST_NAMED[group.severity]
