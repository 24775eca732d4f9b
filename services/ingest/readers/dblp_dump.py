"""Streams the people and the publications in DBLP's dump, dblp.xml or dblp.xml.gz."""

import gzip
import re
import zlib
from collections.abc import Callable, Collection, Iterator
from html.entities import entitydefs
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser

from peerage.shared.errors import DeploymentError

Progress = Callable[[float], None]  # is given the share of the file that has been read

MIXED_PAGE = "This page of DBLP mixes several people of one name. Give the link to the right one"

_LINK = re.compile(r"dblp\.[\w.-]+/pid/([^?#]+?)(?:\.(?:html|xml|bib))?/?(?:$|[?#])")
_CHUNK = 2**20
_HOMEPAGE = "homepages/"
_NO_PUBLICATIONS = ("www", "proceedings")


class Author(NamedTuple):
    """A person's page in DBLP."""

    pid: str
    names: list[str]  # as the publications give them, with a number if there are namesakes
    affiliations: list[str]
    is_mixed: bool  # The page collects the publications of namesakes who are not yet told apart.


def pid_in(link: str) -> str | None:
    """Returns the id of the person whose page in DBLP a link leads to."""
    return match[1] if (match := _LINK.search(link)) else None


def plain_name(name: str) -> str:
    """Returns a name without the number by which DBLP tells namesakes apart."""
    return re.sub(r" \d{4}$", "", name)


def publication_in(record: Element) -> dict[str, Any] | None:
    """Returns a record of the dump, or of a person's XML, unless it is no publication."""
    if record.tag in _NO_PUBLICATIONS or (title := record.find("title")) is None:
        return None
    return {
        "title": "".join(title.itertext()).removesuffix("."),
        "year": record.findtext("year"),
        "authors": list(map(plain_name, _names_in(record))),
    }


def authors(dump: Path, progress: Progress) -> Iterator[Author]:
    for record in _records(dump, progress):
        if record.tag == "www" and (key := record.get("key", "")).startswith(_HOMEPAGE):
            notes = record.iterfind("note[@type='affiliation']")
            is_mixed = record.get("publtype") == "disambiguation"
            places = [note.text for note in notes if note.text]
            yield Author(key.removeprefix(_HOMEPAGE), _names_in(record), places, is_mixed)


def publications(
    dump: Path, names: Collection[str], progress: Progress
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each publication under each of these names that is among its authors."""
    for record in _records(dump, progress):
        own = [name for name in _names_in(record) if name in names]
        if own and (publication := publication_in(record)):
            yield from ((name, publication) for name in own)


def all_publications(dump: Path, progress: Progress) -> Iterator[dict[str, Any]]:
    return filter(None, map(publication_in, _records(dump, progress)))


def _names_in(record: Element) -> list[str]:
    return [author.text or "" for author in record.findall("author")]


def _records(dump: Path, progress: Progress) -> Iterator[Element]:
    """Yields the children of the root, and forgets each, as the whole has gigabytes."""
    builder = TreeBuilder()
    holder = builder.start("holder", {})
    parser = XMLParser(target=builder)
    parser.entity.update(entitydefs)  # DBLP's DTD declares HTML's entities, such as &uuml;.
    try:
        with dump.open("rb") as file:
            content = gzip.GzipFile(fileobj=file) if dump.suffix == ".gz" else file
            while chunk := content.read(_CHUNK):
                parser.feed(chunk)
                for root in holder:
                    yield from root[:-1]  # The last record may go on in the next chunk.
                    del root[:-1]
                progress(file.tell() / dump.stat().st_size)
        parser.close()
    except (OSError, EOFError, zlib.error, ParseError) as error:
        raise DeploymentError(f"PEERAGE_DBLP_DUMP cannot be read: {error}") from error
    if holder[0].tag != "dblp":
        raise DeploymentError("PEERAGE_DBLP_DUMP is not DBLP's dump, dblp.xml.gz.")
    yield from holder[0]
