"""Fetches an author's papers from Semantic Scholar's Academic Graph API."""

import re

from pydantic import BaseModel, ValidationError

from peerage.services.ingest.web.visitor import LimitError, NotFetchedError, Visitor

_LINK = re.compile(
    r"//(?:www\.|api\.)?semanticscholar\.org/author/(?:[^/?#]+/)?([0-9]+)/?(?:$|[?#])"
)
_PER_PAGE = 500
_MOST_PUBLICATIONS = 2000


class _Author(BaseModel):
    name: str | None = None


class _Paper(BaseModel):
    title: str | None = None
    abstract: str | None = None
    year: int | None = None
    authors: list[_Author] = []


class _PaperList(BaseModel):
    data: list[_Paper]
    next: int | None = None


def follow(visitor: Visitor, link: str) -> bool:
    if not (author := _LINK.search(link)):
        return False
    key = visitor.config.semantic_scholar_key
    base = visitor.config.semantic_scholar_url
    url = f"{base}/graph/v1/author/{author[1]}/papers?fields=title,abstract,year,authors"
    offset: int | None = 0
    while offset is not None:
        if len(visitor.publications) >= _MOST_PUBLICATIONS:
            raise LimitError(f"Stopped at the limit of {_MOST_PUBLICATIONS:,} publications")
        page = visitor.get(
            f"{url}&limit={_PER_PAGE}&offset={offset}", api={"x-api-key": key} if key else {}
        )
        try:
            papers = _PaperList.model_validate_json(page.content)
        except ValidationError as error:
            raise NotFetchedError("Semantic Scholar's answer is not a list of papers") from error
        for paper in papers.data:
            names = [author.name for author in paper.authors if author.name]
            visitor.publications.append(paper.model_dump() | {"authors": names})
        offset = papers.next if papers.data else None
    return True
