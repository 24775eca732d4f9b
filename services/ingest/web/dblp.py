"""Fetches a person's publications from DBLP's XML, which has titles and no abstracts."""

import re

from peerage.services.ingest.readers import grids
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import UnreadableError
from peerage.services.ingest.web.visitor import NotFetchedError, Visitor
from peerage.shared.errors import ValidationReport

_LINK = re.compile(r"//dblp\.[\w.-]+(/(?:pid|pers)/[^?#]+?)(?:\.(?:html|xml|bib))?/?(?:$|[?#])")


def follow(visitor: Visitor, link: str) -> bool:
    if not (match := _LINK.search(link)):
        return False
    base = visitor.config.dblp_url
    path = match[1]
    if path.startswith("/pers/"):  # An old link by name, which leads to the one by id.
        path = visitor.get(base + path, api={}).url.path.removesuffix(".html")
    page = visitor.get(f"{base}{path}.xml", api={})
    try:
        person = grids.parse_xml(FileContent(link, page.content).text(ValidationReport()))
    except UnreadableError as error:
        raise NotFetchedError(f"DBLP's answer {error}") from error
    for record in person.iterfind("r/*"):
        if record.tag != "proceedings" and (title := record.find("title")) is not None:
            visitor.publications.append(
                {
                    "title": "".join(title.itertext()).removesuffix("."),
                    "year": record.findtext("year"),
                    # A number after a name tells namesakes apart.
                    "authors": [
                        re.sub(r" \d{4}$", "", author.text or "")
                        for author in record.iter("author")
                    ],
                }
            )
    return True
