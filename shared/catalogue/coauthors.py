"""Recent co-authorship, from archives. A publication with no year is not known to be recent."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import sqlalchemy as sa

from peerage.shared import schema
from peerage.shared.catalogue import views
from peerage.shared.catalogue.names import name_key
from peerage.shared.catalogue.participants import Member, Paper
from peerage.shared.database import Tx
from peerage.shared.schema import publications
from peerage.shared.scope import Scope


def find(
    tx: Tx,
    scope: Scope,
    papers: Sequence[Paper],
    on_committee: Mapping[str, Sequence[Member]],
) -> Iterator[tuple[tuple[str, str], str]]:
    """A reviewer's publication names an author, or is in an author's archive too."""
    years = views.settings(tx, scope, {}).conflicts.coauthor_years
    created = sa.select(schema.conferences.c.created_at).filter_by(id=scope.conference)
    recent = publications.c.year >= tx.execute(created).scalar_one().year - years
    if not years or tx.scalar(sa.select(publications.c.year).where(recent).limit(1)) is None:
        return
    by_name, by_person = defaultdict(set), defaultdict(set)
    for paper in papers:
        members = on_committee[paper.id]
        known = (name for m in members for name in (m.name, m.email, *m.aliases))
        names = (*paper.authors, *paper.author_names, *known)
        for key in filter(None, map(name_key, names)):
            by_name[key].add(paper.id)
        for member in members:
            by_person[member.person_id].add(paper.id)

    columns, owners = publications.c, schema.reviewers
    query = sa.select(owners.c.id, columns.person_id, columns.key, columns.coauthors, columns.year)
    query = query.join_from(owners, publications, owners.c.person_id == columns.person_id)
    query = query.where(owners.c.conference_id == scope.conference, recent)
    rows = tx.execute(query.order_by(columns.year)).all()
    by_key: defaultdict[str, set[str]] = defaultdict(set)
    for _, person, key, _, _ in rows:
        by_key[key].update(by_person.get(person, ()))
    for reviewer, _, key, coauthors, year in rows:
        named = (by_name.get(name, ()) for name in coauthors.split("|"))
        for paper_id in by_key[key].union(*named):
            yield (paper_id, reviewer), f"published with an author in {year}"
