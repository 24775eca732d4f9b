"""Fetches a Google Scholar profile's 100 newest titles, which is all that robots.txt allows."""

import re

from peerage.services.ingest.web.visitor import BlockedError, Visitor, html

_LINK = re.compile(r"//scholar\.google\.[a-z.]+/citations\?(?:.*&)?user=([\w-]+)")
_PER_PAGE = 100
_BLOCKED = "Google Scholar blocks us; export the profile there as BibTeX, and upload that"


def follow(visitor: Visitor, link: str) -> bool:
    if not (user := _LINK.search(link)):
        return False
    query = f"user={user[1]}&hl=en&pagesize={_PER_PAGE}&sortby=pubdate"
    try:
        page = html(visitor.get(f"{visitor.config.google_scholar_url}/citations?{query}"))
    except BlockedError as error:
        raise BlockedError(_BLOCKED) from error
    if page.select_one("#gsc_a_b") is None:
        raise BlockedError(_BLOCKED)
    for row in page.select("tr.gsc_a_tr"):
        title, authors, year = (
            element.get_text() if (element := row.select_one(selector)) else ""
            for selector in (".gsc_a_at", ".gs_gray", ".gsc_a_y")
        )
        names = [name.strip() for name in authors.split(",") if name.strip(" .…")]
        visitor.publications.append({"title": title, "authors": names, "year": year})
    if len(visitor.publications) >= _PER_PAGE:
        visitor.notes.append(f"Google Scholar lets crawlers see only {_PER_PAGE} publications")
    return True
