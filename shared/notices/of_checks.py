"""The notices about the checks of submissions and reviews."""

from peerage.shared.notices.model import Code, info


class CheckNotice(Code):
    NO_PAGE_LIMIT = info(
        "The papers' length was not checked",
        advice="Set `checks.max_pages` to the most pages of main text",
        action="edit_settings",
    )
