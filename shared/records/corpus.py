"""The input of scoring: documents, identified by their content, and self-assessments."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from peerage.shared.api.settings.scoring import ScoringSettings
from peerage.shared.domain import scales
from peerage.shared.domain.archives import text_key
from peerage.shared.domain.people import PairIds, Paper
from peerage.shared.domain.scales import CONSOLE, RatingScale, plain_scale
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, Fault
from peerage.shared.notices import FileNotice, Notice
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.records.versions import SETTINGS, cached_until_changed
from peerage.shared.storage import schema
from peerage.shared.storage.database import Query, Row, Tx, rows_in

EXTRACTOR_VERSION = 1  # Raise it when the reading of PDFs changes, so that they are read again.
_ARCHIVES_READ_AT_ONCE = 200
# What the checks read of a PDF's main text: about three pages.
START_OF_BODY = sa.func.substr(schema.extractions.c.body, 1, 12_000).label("body")

Rating = tuple[str, str, float]  # paper, reviewer, expertise


class Document(NamedTuple):
    """The text of a paper or a publication."""

    key: str  # a hash of the content, so copies of a document share it
    title: str
    abstract: str
    pdf: str | None

    @classmethod
    def of(cls, row: Row | Paper) -> "Document":
        """Returns the document of a paper or a publication."""
        return cls(_key(row), row.title, _abstract(row), row.pdf)

    @property
    def text(self) -> str:
        """What an encoder reads."""
        return f"{self.title} {self.abstract}"


class Sources(NamedTuple):
    """Where to read some documents. Each dictionary is by document key."""

    papers: dict[str, str]  # a paper with that text
    reviewers: dict[str, str]  # a reviewer with that publication
    prospects: Mapping[str, str] = {}  # the person of each of these reviewers who is a prospect


@dataclass(frozen=True)
class Corpus:
    """The keys of a conference's documents, and its self-assessments."""

    papers: dict[str, str]  # the key of each paper
    archives: dict[str, list[str]]  # the keys in each reviewer's archive
    ratings: list[Rating]
    scale: RatingScale = CONSOLE  # of the ratings
    prospects: dict[str, str] = field(default_factory=dict)  # as in Sources

    @cached_property
    def keys(self) -> list[str]:
        """The distinct keys of all documents, sorted."""
        return sorted(set(self.papers.values()).union(*self.archives.values()))

    def sources(self, keys: Iterable[str]) -> Sources:
        """Returns where to read these documents, with each reviewer's publications together."""
        wanted = set(keys)
        papers = {key: paper for paper, key in self.papers.items() if key in wanted}
        wanted.difference_update(papers)
        archives = self.archives.items() if wanted else ()
        owners = {key: r for r, own in archives for key in own if key in wanted}
        return Sources(papers, owners, self.prospects)

    @property
    def inputs(self) -> dict[str, Any]:
        """Everything that scores depend on. Scores are fresh for as long as this is unchanged."""
        return {"papers": self.papers, "archives": self.archives, "ratings": self.ratings}


def load(tx: Tx, scope: Scope, settings: ScoringSettings) -> Corpus:
    """Loads a conference's corpus, without reading the text of any publication."""
    return Corpus(paper_keys(tx, scope), archive_keys(tx, scope), *ratings(tx, scope, settings))


@cached_until_changed("papers")
def paper_keys(tx: Tx, scope: Scope) -> dict[str, str]:
    return {name: _key(paper) for name, paper in participants_of(tx, scope).papers.items()}


@cached_until_changed("reviewers")
def _persons(tx: Tx, scope: Scope) -> dict[str, str]:
    return {name: m.person_id for name, m in participants_of(tx, scope).committee.items()}


@cached_until_changed("archives", or_until=_persons)
def archive_keys(tx: Tx, scope: Scope) -> dict[str, list[str]]:
    owners, table = schema.reviewers, schema.publications
    reviewers = sa.select(owners.c.id).filter_by(conference_id=scope.conference)
    archives: dict[str, list[str]] = {name: [] for name in _persons(tx, scope)}
    query = reviewers.join(table, table.c.person_id == owners.c.person_id).where(~table.c.excluded)
    for reviewer, key, pdf in tx.execute(query.add_columns(table.c.document, table.c.pdf)).all():
        archives[reviewer].append(_with_pdf(key, pdf))
    return {reviewer: sorted(keys) for reviewer, keys in archives.items()}


def documents(tx: Tx, scope: Scope, sources: Sources) -> Iterator[Document]:
    """Yields each of these documents once, unless it has been rewritten or deleted since."""
    unread = {*sources.papers, *sources.reviewers}

    def candidates() -> Iterator[Document]:
        papers = queries.active_papers(scope)
        papers = papers.with_only_columns(*papers.selected_columns[Paper._fields])
        for row in rows_in(tx, papers, "id", sources.papers.values()):
            yield Document.of(Paper(*row))
        query = queries.included_publications(scope)
        names = "reviewer", "document", "title", "abstract", "pdf"
        query = query.with_only_columns(*query.selected_columns[names])
        owners = iter(dict.fromkeys(sources.reviewers.values()))
        while batch := list(islice(owners, _ARCHIVES_READ_AT_ONCE)):
            for _, key, title, abstract, pdf in rows_in(tx, query, "reviewer", batch):
                yield Document(_with_pdf(key, pdf), title, abstract, pdf)
        outsiders = {
            r: sources.prospects[r]
            for r in {*sources.reviewers.values()} & sources.prospects.keys()
        }
        for _, row in prospect_rows(tx, scope, outsiders, names[1:]):
            yield Document(_key(row), row.title, row.abstract, row.pdf)

    for document in candidates():
        if document.key in unread:
            unread.remove(document.key)
            yield document


def prospect_keys(tx: Tx, scope: Scope, persons: Mapping[str, str]) -> dict[str, set[str]]:
    """Returns the keys in the archives of some prospects, who are given with their persons."""
    archives: dict[str, set[str]] = {}
    for name, row in prospect_rows(tx, scope, persons, ("document", "pdf")):
        archives.setdefault(name, set()).add(_key(row))
    return archives


def prospect_rows(
    tx: Tx,
    scope: Scope,
    persons: Mapping[str, str],
    columns: tuple[str, ...],
    *,
    with_excluded: bool = False,
) -> Iterator[tuple[str, Row]]:
    """Yields prospects' publications: those that came with them, and those of their person.

    Of several prospects who are one person, the first gets that person's.
    """
    own = queries.publications_in(scope, schema.prospect_publications)
    own = own.where(schema.prospect_publications.c.conference_id == scope.conference)
    known = queries.publications_in(scope, schema.publications)
    known = known if with_excluded else known.where(~schema.publications.c.excluded)
    by_person = {person: name for name, person in reversed(list(persons.items()))}
    for query, owner, name_of in (
        (own, "prospect", {name: name for name in persons}),
        (known, "person_id", by_person),
    ):
        chosen = query.with_only_columns(*query.selected_columns[(owner, *columns)])
        yield from ((name_of[row[0]], row) for row in rows_in(tx, chosen, owner, name_of))


def in_use(tx: Tx, organisation: str) -> tuple[set[str], set[str]]:
    """Returns the PDF digests and document keys of an organisation's papers and archives."""
    table = schema.publications
    pdfs, keys = set(), set()
    in_organisation = table.c.person_id.in_(
        sa.select(schema.people.c.id).filter_by(organisation_id=organisation)
    )
    conferences = tx.scalars(
        sa.select(schema.conferences.c.id).filter_by(organisation_id=organisation)
    ).all()
    of_prospects = sa.select(*schema.prospect_publications.c["document", "pdf"]).where(
        schema.prospect_publications.c.conference_id.in_(conferences)
    )
    papers = [queries.papers(Scope(organisation, conference)) for conference in conferences]
    of_people = sa.select(table.c.document, table.c.pdf).where(in_organisation)
    for query in (*papers, of_people, of_prospects):
        for row in tx.execute(query):
            pdfs.add(row.pdf)
            keys.add(_key(row))
    return pdfs - {None}, keys


def fitted_packs(scope: Scope) -> str:
    """Returns the extractor under which `feature_packs` has what scoring fitted to a conference."""
    return f"fitted-{scope.conference}"


def full_text(tx: Tx, scope: Scope, document: Document) -> str:
    """Returns a document's title and abstract, followed by the body of its PDF if it has one."""
    body = None
    if document.pdf:
        query = sa.select(schema.extractions.c.body)
        body = tx.scalar(query.filter_by(organisation_id=scope.organisation, pdf=document.pdf))
    return f"{document.title}\n{document.abstract}\n{body or ''}"


def has_full_text(key: str) -> bool:
    """Returns whether the document with this key has a PDF."""
    return "+" in key


def ratings(tx: Tx, scope: Scope, settings: ScoringSettings) -> tuple[list[Rating], RatingScale]:
    """Returns the self-assessments, sorted and converted to a common scale, and that scale.

    If the model learns from bids, a bid stands in for a pair's missing self-assessment.
    """
    scale = rating_scale(tx, scope, settings)
    rated = {
        (row.paper, row.reviewer): (
            scale.value(CONSOLE.share(row.expertise)) if row.in_console else row.expertise
        )
        for row in tx.execute(queries.active_pairs(scope, schema.expertise))
    }
    if settings.learn_from_bids and settings.learns:
        scale = scale if rated else RatingScale(0, 1)
        for row in tx.execute(queries.active_pairs(scope, schema.bids)):
            if row.bid not in scales.ABSENT_BIDS:
                value = scale.value(scales.BIDS.weight(row.bid))
                rated.setdefault((row.paper, row.reviewer), value)
    return sorted((*pair, value) for pair, value in rated.items()), scale


@cached_until_changed("papers", "expertise", SETTINGS)
def rating_shares(tx: Tx, scope: Scope) -> dict[PairIds, float]:
    """Returns each self-assessment as a share of its scale, from 0 to 1."""
    scale = rating_scale(tx, scope, queries.settings(tx, scope, {}).scoring)
    return {
        (row.paper, row.reviewer): (CONSOLE if row.in_console else scale).share(row.expertise)
        for row in tx.execute(queries.active_pairs(scope, schema.expertise))
    }


def rating_scale(tx: Tx, scope: Scope, settings: ScoringSettings) -> RatingScale:
    """Returns the scale of the self-assessments that were not made in the console.

    If it cannot be guessed, this returns 1 to 5, and `require_rating_scale` then refuses the
    ratings.
    """
    if settings.expertise_scale:
        return RatingScale(*settings.expertise_scale)
    values = _imported_ratings(scope).with_only_columns(schema.expertise.c.expertise).distinct()
    return plain_scale(tx.scalars(values).all()) or CONSOLE


def require_rating_scale(tx: Tx, scope: Scope, settings: ScoringSettings) -> None:
    """Raises BadInputError if a self-assessment is not on the scale."""
    (low, high), value = rating_scale(tx, scope, settings), schema.expertise.c.expertise
    outside = _imported_ratings(scope).where(~value.between(low, high))
    faults = [
        Fault(
            field="scoring.expertise_scale",
            message=f"{row.reviewer} rates their expertise on paper {row.paper} as "
            f"{row.expertise:g}, which is not from {low:g} to {high:g}",
            papers=[row.paper],
        )
        for row in tx.execute(outside.order_by(value.desc(), "paper", "reviewer").limit(10))
    ]
    if faults:
        raise BadInputError(
            "Some self-assessments are outside the rating scale. Correct them, or set "
            "`scoring.expertise_scale` to the lowest and the highest rating, as in [0, 100].",
            faults,
        )


def outdated_pdfs(tx: Tx, scope: Scope) -> list[str]:
    """Returns the papers' PDFs that an earlier version of the extractor has read."""
    query = queries.active_papers(scope).with_only_columns(schema.papers.c.pdf).distinct()
    return list(tx.scalars(query.where(schema.extractions.c.version < EXTRACTOR_VERSION)))


def hidden_text_notices(papers: Iterable[Paper]) -> list[Notice]:
    return [FileNotice.HIDDEN_TEXT(p.id, text=p.hidden_text[:200]) for p in papers if p.hidden_text]


def _imported_ratings(scope: Scope) -> Query:
    return queries.active_pairs(scope, schema.expertise).filter_by(in_console=False)


def _key(row: Row | Paper) -> str:
    """Returns a document's key. A publication's text key is stored, and a paper's is computed."""
    if stored := getattr(row, "document", ""):
        return _with_pdf(stored, row.pdf)
    # A different key, so that cached features that included the hidden text are not reused.
    marked = f"{row.title} (without hidden text)" if getattr(row, "hidden_text", "") else row.title
    return _with_pdf(text_key(marked, _abstract(row)), row.pdf)


def _abstract(row: Row | Paper) -> str:
    """Returns the abstract, with a paper's keywords."""
    keywords = getattr(row, "keywords", "")
    return f"{row.abstract} {keywords}".lstrip() if keywords else str(row.abstract)


def _with_pdf(key: str, pdf: str | None) -> str:
    return f"{key}+{pdf[:32]}" if pdf else key
