"""The columns of a conference folder's tables, and the everyday headings that mean them."""

from collections.abc import Collection, Mapping

from peerage.services.ingest.readers.headings import CONFLICT_WORDS, Columns
from peerage.shared.domain import answers
from peerage.shared.domain.forms import Form
from peerage.shared.records.kinds import (
    BIDS,
    EXTENSIONS,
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
REPLY = "reply"  # a column of the committee's table: what somebody said to their invitation

# The starts of the names of a review's further columns for one question.
EARLIER, FINAL = "earlier_", "final_"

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
        "id": f"{_PAPER_ID} paper #",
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
        REPLY: "status response invitation_status invitation accepted confirmed",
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
    EXTENSIONS: {"due": "due_date deadline new_deadline until"},
    BIDS: {"bid": "preference", "reviewer": f"{_PAIR['reviewer']} name"},
    REVIEWS: {"score": "rating overall_score overall_rating overall"},
    META_REVIEWS: {"recommendation": "rating score"},
}
# How a heading says that it has a question's answer from before the rebuttal, or from after it.
_WHEN = {
    EARLIER: "initial_{} original_{} preliminary_{} pre_rebuttal_{} {}_before {}_before_rebuttal",
    FINAL: "updated_{} revised_{} post_rebuttal_{} {}_after {}_after_rebuttal",
}
_NO_COLUMNS = ("answers", "earlier")  # Each of their questions has a column of its own.
# A form's question whether somebody will be on the committee at all.
_INVITATION = (
    "(?!.*(emergency|extra|addition|more|chair|mentor))"
    "(will|would|can|are|do)_you_.*(serve|join|accept_(the|our|this)_invit).*"
)
# What an id is made from, in a table that has none.
_INSTEAD_OF_IDS = {PAPERS: ("number", "title"), REVIEWERS: ("email", "name", "last_name")}


def columns_of(kind: RecordKind, form: Form | None = None) -> Columns:
    """Returns the columns of a table of one kind of record. `form` adds a review's questions."""
    fields, noun = kind.fields, kind.name.removesuffix("s")
    optional = [
        n for n, field in fields.items() if not field.is_required() and n not in _NO_COLUMNS
    ]
    headings = (_PAIR if kind in PAIR_KINDS else {}) | _HEADINGS.get(kind, {})
    if kind is REVIEWERS:
        optional += (*NAME_PARTS, *LINK_PARTS, REPLY)
    if kind is REVIEWS and form:
        optional += form.questions
        headings = _PAIR
    synonyms = {heading: name for name, own in headings.items() for heading in own.split()}
    if kind is REVIEWS:
        repeated = _before_and_after(form.questions if form else answers.COLUMNS, synonyms)
        optional += dict.fromkeys(repeated.values())
        synonyms |= repeated
    is_a_list = kind in _INSTEAD_OF_IDS
    return Columns(
        required=[name for name, field in fields.items() if field.is_required()],
        optional=optional,
        synonyms={f"{noun}_id": "id", f"{noun}_title": "title", **synonyms},
        fallbacks={"id": _INSTEAD_OF_IDS[kind]} if is_a_list else {},
        must_read=f"{CONFLICT_WORDS}|withdr[ae]w|desk_?rej" if is_a_list else "",
        patterns={_INVITATION: REPLY} if kind is REVIEWERS else {},
        kind=kind.name,
    )


def asked_twice(filled: Collection[str], columns: Collection[str]) -> set[str]:
    """Returns the questions whose earlier or final column is among a review's filled ones."""
    return {
        name.removeprefix(start)
        for start in (EARLIER, FINAL)
        for name in filled
        # A form's own question, such as "final_rating", has an earlier column itself.
        if name.startswith(start) and EARLIER + name not in columns
    }


def _before_and_after(questions: Collection[str], synonyms: Mapping[str, str]) -> dict[str, str]:
    """Returns the headings of the questions' earlier and final answers, each with its column."""
    named = {name: name for name in questions} | {
        h: n for h, n in synonyms.items() if n in questions
    }
    return {
        pattern.format(heading): start + name
        for start, patterns in _WHEN.items()
        for pattern in (start + "{}", *patterns.split())
        for heading, name in named.items()
        if FINAL + name not in questions
    }
