"""The notices about the checks of submissions and reviews."""

from peerage.shared.notices.model import Code, info, warning


class CheckNotice(Code):
    NO_PAGE_LIMIT = info(
        "The papers' length was not checked",
        advice="Set `checks.max_pages` to the most pages of main text",
        action="edit_settings",
    )
    TEMPLATE_LEARNED = info(
        "Layouts were compared with the template of {agreeing:paper}: pages of {page} pt, "
        "{columns:column} of {block} pt, and {type_size} pt type on lines {leading} pt apart"
    )
    TEMPLATE_UNCLEAR = info(
        "Too few papers share one layout to tell the template, so no finding of layout is strong",
        advice="Set `checks.template_paper` to a paper whose layout is right",
        action="edit_settings",
    )
    TEMPLATE_PAPER_UNUSABLE = warning(
        "`checks.template_paper` names no paper with a PDF that can be measured, so the commonest "
        "layout was used",
        item="{name}",
        advice="Name another paper",
        action="edit_settings",
    )
    PAPERS_NOT_ANONYMOUS = warning(
        "Most PDFs ({signed}) name their authors under the title, so each has only one weak "
        "finding of anonymity",
        advice="If the conference allows that, set `checks.anonymous` to false",
        action="edit_settings",
    )
    REFERENCES_LOOKED_UP = info(
        "References were looked up in DBLP: {verified} verified, {contradicted} with other "
        "authors, and {not_found} not found. DBLP lacks many real works"
    )
    DBLP_DUMP_UNREADABLE = warning(
        "References were not looked up in DBLP, as its dump cannot be read",
        advice="Ask the operator to check PEERAGE_DBLP_DUMP",
    )
