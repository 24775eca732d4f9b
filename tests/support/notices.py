from peerage.shared.api.notices import worded
from peerage.shared.errors import ValidationReport


def groups(result):
    """The notices of a reply, or of a report, as users get them."""
    return (
        worded(result.notices).notices if isinstance(result, ValidationReport) else result.notices
    )


def told(result):
    """The text of each item of a result's notices, by code, the most severe first."""
    found = {}
    for group in groups(result):
        found.setdefault(group.code, []).extend(item.text for item in group.items)
    return found


def messages(result):
    return [group.message for group in groups(result)]
