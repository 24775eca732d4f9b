"""The columns of the conference folder's own tables, with the headings that people give them."""

from peerage.services.ingest.readers.tables import CONFLICT_WORDS, Columns
from peerage.shared.domain.forms import Form
from peerage.shared.records.kinds import (
    BIDS,
    META_REVIEWS,
    PAIR_KINDS,
    PAPERS,
    REVIEWERS,
    REVIEWS,
    RecordKind,
)

NAME_PARTS = ("first_name", "last_name")

# Of two headings for one column, the one that comes first here is read.
_ADDRESS = "email_address e_mail_address mail reviewer_email"
_PAIR = {
    "paper": "submission_id submission paper_number paper_no",
    "reviewer": f"email e_mail {_ADDRESS}",
}
_HEADINGS = {
    PAPERS: {
        "id": "submission_id paper_number paper_no paper submission #",
        "title": "submission_title",
        "authors": "author_emails author_email authors_emails",
        "keywords": "keyword key_words author_keywords",
        "subjects": "subject subject_areas topics",
    },
    REVIEWERS: {
        "email": _ADDRESS,
        "name": "full_name reviewer_name",
        "first_name": "given_name",
        "last_name": "family_name surname",
        "institution": "affiliation organization organisation",
        "subjects": "subject subject_areas topics",
        "tracks": "track",
        "groups": "group",
        "max_load": "quota max_papers",
    },
    BIDS: {"bid": "preference"},
    REVIEWS: {"score": "rating overall_score overall_rating overall"},
    META_REVIEWS: {"recommendation": "rating score"},
}


def columns_of(kind: RecordKind, form: Form | None = None) -> Columns:
    """Returns the columns of one kind of record. `form` gives the further columns of reviews."""
    fields, noun = kind.fields, kind.name.removesuffix("s")
    optional = [n for n, field in fields.items() if not field.is_required() and n != "answers"]
    headings = (_PAIR if kind in PAIR_KINDS else {}) | _HEADINGS.get(kind, {})
    if kind is REVIEWERS:
        optional += NAME_PARTS
    if kind is REVIEWS and form:
        optional += form.questions
        headings = _PAIR
    synonyms = {heading: name for name, own in headings.items() for heading in own.split()}
    return Columns(
        required=[name for name, field in fields.items() if field.is_required()],
        optional=optional,
        synonyms={f"{noun}_id": "id", f"{noun}_title": "title", **synonyms},
        stand_ins={"id": "email"} if kind is REVIEWERS else {},
        vital=f"{CONFLICT_WORDS}|withdr[ae]w|desk_?rej" if kind in (PAPERS, REVIEWERS) else "",
    )
