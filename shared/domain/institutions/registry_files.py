"""Reads a registry of institutions: a ROR data dump, or a list of universities and their domains.

ROR has two schemas. In version 1 a record has a `name` and a website. In version 2 it has `names`,
and may have `domains` too. A list like world_universities_and_domains.json has a `name` and
`domains`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from peerage.shared.domain import addresses
from peerage.shared.domain.institutions.directory import Listed
from peerage.shared.errors import BadInputError

Json = Mapping[str, Any]

_EXPECTED = "a ROR data dump, or a list of objects that each have a `name` and `domains`"
# ROR adds a country to a company's name, as in "Vetch (United States)".
_COUNTRY_AFTER_NAME = re.compile(r" \([^()]+\)$")
# What may stand before a domain in the address of its owner's own site.
_MAIN_SITE = re.compile(r"(?:(?:www?\d?|web|en|eng|english|global|home|portal|about)\.)*")
_FRONT_PAGE = re.compile(r"(?:[a-z]{2}(?:[-_][a-z]{2})?|eng|english)?/?(?:index\.\w+|home/?)?")
# Sites on which any organisation can have a page.
_PAGE_HOSTS = frozenset(
    """
    facebook.com github.com google.com instagram.com linkedin.com medium.com researchgate.net
    archive.org twitter.com weebly.com wikipedia.org wix.com wordpress.com x.com youtube.com
    """.split()
)


class _Record(NamedTuple):
    id: str
    names: list[str]
    acronyms: list[str]
    country: str
    domains: list[str]
    websites: list[str]
    parents: list[str]  # their ids
    is_current: bool = True


def entries(parsed_json: object) -> list[Listed]:
    """Returns the institutions in a registry file. Raises BadInputError for any other content."""
    if not isinstance(parsed_json, list):
        raise BadInputError(f"The registry of institutions is not a list. It must be {_EXPECTED}.")
    read = (_record(item, number) for number, item in enumerate(parsed_json, 1))
    records = {record.id: record for record in read if record}
    if not records:
        raise BadInputError(f"The registry lists no institution. It must be {_EXPECTED}.")
    owned = _owned_domains(records)
    listed = {
        own.id: Listed(own.names, owned.get(own.id, []), own.country, "", own.acronyms)
        for own in records.values()
    }
    return [
        listed[own.id]._replace(part_of=next(_wholes(own, listed), "")) for own in records.values()
    ]


def _wholes(record: _Record, listed: Mapping[str, Listed]) -> Iterator[str]:
    """Yields the id of each institution that a record is part of, or whose subdomain it has."""
    yield from (listed[parent].id for parent in record.parents if parent in listed)
    if not listed[record.id].domains:
        yield from filter(None, map(_employers_domain, record.domains))


def _record(item: object, number: int) -> _Record | None:
    """Reads one item of the list. Returns None for a record that ROR has withdrawn as an error."""
    try:
        if not isinstance(item, dict):
            raise ValueError("is not an object")
        if item.get("status") == "withdrawn":
            return None
        if "names" in item:
            record = _ror_2(item)
        elif "ror.org/" in str(item.get("id")):
            record = _ror_1(item)
        elif "domains" in item:
            names, country = _texts([item.get("name")], "name"), item.get("alpha_two_code")
            domains = _texts(item["domains"], "domains")
            record = _Record("", names, [], _country(country), domains, [], [])
        else:
            raise ValueError("has neither `domains` nor a ROR id")
        if not record.names:
            raise ValueError("has no name")
    except ValueError as error:
        message = f"Item {number} of the registry of institutions {error}. It must be {_EXPECTED}."
        raise BadInputError(message) from None
    return record._replace(id=record.id or str(number))


def _ror_1(item: Json) -> _Record:
    labels = [label.get("label") for label in _objects(item, "labels")]
    names = [*_texts([item.get("name"), *labels], "name"), *_texts(item.get("aliases"), "aliases")]
    country = item.get("country")
    code = country.get("country_code") if isinstance(country, dict) else None
    acronyms, websites = (_texts(item.get(field), field) for field in ("acronyms", "links"))
    return _ror(item, names, acronyms, code, websites)


def _ror_2(item: Json) -> _Record:
    names: list[str] = []
    acronyms: list[str] = []
    for name in _objects(item, "names"):
        types, value = _texts(name.get("types"), "names"), _texts([name.get("value")], "names")
        if "ror_display" in types:
            names[:0] = value
        else:
            (acronyms if "acronym" in types else names).extend(value)
    details = [place.get("geonames_details") for place in _objects(item, "locations")]
    code = details[0].get("country_code") if details and isinstance(details[0], dict) else None
    links = [link.get("value") for link in _objects(item, "links") if link.get("type") == "website"]
    return _ror(item, names, acronyms, code, _texts(links, "links"))


def _ror(
    item: Json, names: list[str], acronyms: list[str], country: object, websites: list[str]
) -> _Record:
    """Reads what ROR's two schemas share, apart from the case of their keywords."""
    if "company" in map(str.lower, _texts(item.get("types"), "types")):
        # All of a company's offices are one employer.
        names, country = [_COUNTRY_AFTER_NAME.sub("", name) for name in names], None
    related = _objects(item, "relationships")
    return _Record(
        str(item.get("id") or ""),
        list(dict.fromkeys(names)),
        acronyms,
        _country(country),
        _texts(item.get("domains"), "domains"),
        websites,
        [
            str(r.get("id"))
            for r in related
            if str(r.get("type")).lower() in ("parent", "successor")
        ],
        item.get("status") != "inactive",
    )


def _owned_domains(records: Mapping[str, _Record]) -> dict[str, list[str]]:
    """Returns each record's domains: those that it states, or else that of its website.

    A subdomain or a website gives no right to a domain that another record has a better claim to.
    """
    claims: defaultdict[str, dict[str, int]] = defaultdict(dict)  # by domain, and then by record
    for record in records.values():
        for domain, rank in _claims(record):
            claims[domain][record.id] = max(rank, claims[domain].get(record.id, 0))
    owners = {domain: _owners(ranks, records) for domain, ranks in claims.items()}
    return {
        record.id: list(dict.fromkeys(d for d, _ in _claims(record) if record.id in owners[d]))
        for record in records.values()
    }


_INNER_PAGE, _SUBDOMAIN, _FRONT, _STATED = range(4)  # claims to a domain, the weakest first


def _claims(record: _Record) -> Iterator[tuple[str, int]]:
    for text in record.domains or record.websites:
        for host in addresses.hosts_in(text)[:1]:
            if not (domain := _employers_domain(host)):
                continue
            is_main = _MAIN_SITE.fullmatch(host.removesuffix(domain))
            if record.domains:
                yield domain, _STATED if is_main else _SUBDOMAIN
            elif is_main and _FRONT_PAGE.fullmatch(text.lower().partition(host)[2].lstrip("/")):
                yield domain, _FRONT
            elif is_main and domain not in _PAGE_HOSTS:
                yield domain, _INNER_PAGE


def _owners(ranks: Mapping[str, int], records: Mapping[str, _Record]) -> Sequence[str]:
    """Returns the records that own a domain. Several can only if they state it or share a name."""
    best = max(ranks.values())
    tops = [name for name, rank in ranks.items() if rank == best]
    tops = [name for name in tops if ranks.keys().isdisjoint(records[name].parents)]
    tops = [name for name in tops if records[name].is_current] or tops
    is_one = len({records[name].names[0] for name in tops}) == 1
    return tops if is_one or best == _STATED else []


def _employers_domain(text: str) -> str:
    hosts = [host for host in addresses.hosts_in(text) if not addresses.is_shared_host(host)]
    return addresses.employers_domain(hosts[0].removeprefix("www.")) if hosts else ""


def _country(code: object) -> str:
    return code.upper() if isinstance(code, str) and len(code) == 2 else ""


def _texts(values: object, field: str) -> list[str]:
    values = [] if values is None else values
    if not isinstance(values, list) or not all(v is None or isinstance(v, str) for v in values):
        raise ValueError(f"has a value of the wrong type in `{field}`")
    texts = (" ".join(value.replace("\0", " ").split()) for value in values if value)
    return [text.encode(errors="replace").decode() for text in texts if text]


def _objects(item: Json, field: str) -> list[Json]:
    values = item.get(field) or []
    if not isinstance(values, list) or not all(isinstance(value, dict) for value in values):
        raise ValueError(f"has something other than a list of objects in `{field}`")
    return values
