"""The columns of a conference folder's tables, and the everyday headings that mean them."""

from peerage.services.ingest.readers.headings import CONFLICT_WORDS, Columns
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

# Columns of the committee's table that are joined into `name`, and into `links`.
NAME_PARTS = ("first_name", "middle_name", "last_name")
LINK_PARTS = ("homepage", "google_scholar", "semantic_scholar", "dblp")

SCORES = Columns(required=("paper", "reviewer", "score"), kind="scores")

# If a table has two headings for one column, the heading listed first here is read.
_ADDRESS = "email_address mail reviewer_email your_email contact_email"
_PAPER_ID = (
    "submission_id paper_number paper_no paper_nr paper_num paper_# submission_number "
    "submission_no submission_# manuscript_id submission"
)
_PAIR = {"paper": _PAPER_ID, "reviewer": f"email {_ADDRESS} reviewer_name pc_member"}
_HEADINGS = {
    PAPERS: {
        "id": f"{_PAPER_ID} paper # no nr",
        "title": "submission_title manuscript_title",
        "abstract": "paper_abstract",
        "authors": "author_emails author_email authors_emails author author_list",
        "author_names": "author_name authors_names",
        "institutions": "affiliations affiliation author_affiliations institution",
        "keywords": "keyword author_keywords",
        "subjects": "subject subject_areas subject_area topics topic areas area",
        "track": "track_name",
    },
    REVIEWERS: {
        "email": _ADDRESS,
        "name": "full_name reviewer_name your_name reviewer member pc_member",
        "first_name": "given_name given_names first_names forename first",
        "middle_name": "middle_names middle_initial middle",
        "last_name": "family_name surname last",
        "institution": "affiliation organization organisation university institute employer uni",
        "role": "roles",
        "region": "country country_region",
        "subjects": "subject subject_areas topics areas research_areas areas_of_expertise",
        "tracks": "track",
        "groups": "group",
        "max_load": "quota max_papers",
        "links": "link url",
        "homepage": "website web_page",
        "google_scholar": "google_scholar_url scholar",
        "semantic_scholar": "semantic_scholar_url",
        "dblp": "dblp_url",
    },
    BIDS: {"bid": "preference"},
    REVIEWS: {"score": "rating overall_score overall_rating overall"},
    META_REVIEWS: {"recommendation": "rating score"},
}
# What an id is made from, in a table that has none.
_INSTEAD_OF_IDS = {PAPERS: ("number", "title"), REVIEWERS: ("email", "name", "last_name")}


def columns_of(kind: RecordKind, form: Form | None = None) -> Columns:
    """Returns the columns of a table of one kind of record. `form` adds a review's questions."""
    fields, noun = kind.fields, kind.name.removesuffix("s")
    optional = [n for n, field in fields.items() if not field.is_required() and n != "answers"]
    headings = (_PAIR if kind in PAIR_KINDS else {}) | _HEADINGS.get(kind, {})
    if kind is REVIEWERS:
        optional += (*NAME_PARTS, *LINK_PARTS)
    if kind is REVIEWS and form:
        optional += form.questions
        headings = _PAIR
    synonyms = {heading: name for name, own in headings.items() for heading in own.split()}
    is_a_list = kind in _INSTEAD_OF_IDS
    return Columns(
        required=[name for name, field in fields.items() if field.is_required()],
        optional=optional,
        synonyms={f"{noun}_id": "id", f"{noun}_title": "title", **synonyms},
        fallbacks={"id": _INSTEAD_OF_IDS[kind]} if is_a_list else {},
        must_read=f"{CONFLICT_WORDS}|withdr[ae]w|desk_?rej" if is_a_list else "",
        kind=kind.name,
    )
