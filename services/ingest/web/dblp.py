"""Fetches a person's publications from DBLP's XML, which has titles and no abstracts."""

import re

from peerage.services.ingest.readers import grids
from peerage.services.ingest.readers.dblp_dump import MIXED_PAGE, publication_in
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.errors import UnreadableError
from peerage.services.ingest.web.visitor import BlockedError, NotFetchedError, Visitor
from peerage.shared.errors import ValidationReport

_LINK = re.compile(r"//dblp\.[\w.-]+(/(?:pid|pers)/[^?#]+?)(?:\.(?:html|xml|bib))?/?(?:$|[?#])")
_BLOCKED = (
    "DBLP blocks us; export the person's page there as BibTeX and upload that, or have the "
    "operator install DBLP's dump"
)


def follow(visitor: Visitor, link: str) -> bool:
    if not (match := _LINK.search(link)):
        return False
    try:
        xml = FileContent(link, _person_xml(visitor, match[1]))
        person = grids.parse_xml(xml.text(ValidationReport()))
    except BlockedError as error:
        raise BlockedError(_BLOCKED) from error
    except UnreadableError as error:
        raise NotFetchedError(f"DBLP's answer {error}") from error
    if person.find("person[@publtype='disambiguation']") is not None:
        raise NotFetchedError(MIXED_PAGE)
    visitor.publications += filter(None, map(publication_in, person.iterfind("r/*")))
    return True


def _person_xml(visitor: Visitor, path: str) -> bytes:
    """Fetches a person's XML. DBLP's bot check may answer instead, with a status of success."""
    base = visitor.config.dblp_url
    if path.startswith("/pers/"):  # An old link by name, which redirects to the link by id.
        path = visitor.get(base + path, api={}).url.path.removesuffix(".html")
        if not re.search("/(pid|pers)/", path):
            raise BlockedError
    content = visitor.get(f"{base}{path}.xml", api={}).content
    if b"<dblpperson" not in content:
        raise BlockedError
    return content
