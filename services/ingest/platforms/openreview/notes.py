"""Reads OpenReview's notes. Fields vary by venue, so a note's kind comes from its invitation."""

import re
from collections.abc import Iterator

from peerage.services.ingest.platforms.decisions import PlatformDecisions
from peerage.services.ingest.platforms.formats import ExportedFile
from peerage.services.ingest.platforms.openreview.conventions import is_acceptance, review_forms
from peerage.services.ingest.platforms.openreview.ratings import CHOSEN, RATING_WORDS, FormRatings
from peerage.services.ingest.platforms.openreview.venue import Venue, objects
from peerage.services.ingest.platforms.responses import Response, ReviewAnswer
from peerage.services.ingest.platforms.translation import Translation
from peerage.services.ingest.readers.notes import Note, flat, objects_in, paper_values
from peerage.shared.errors import Place, shown
from peerage.shared.notices import FileNotice
from peerage.shared.records.kinds import META_REVIEWS, REVIEWS

# For each kind of reply: the venue setting that names its invitation, and the usual names.
_REPLIES = {
    "meta-review": ("meta_review_name", "Meta_?Review"),
    "review": ("review_name", "(Official_)?Review"),
    "decision": ("decision_name", "(Acceptance_)?Decision"),
}
_RATING = re.compile("|".join(RATING_WORDS))
_LISTS = ("authors", "author_names", "institutions", "domains")


def read(translation: Translation, export: ExportedFile) -> None:
    venue = translation.deferred(Venue)
    if venue.settings:
        translation.expect(REVIEWS, META_REVIEWS)
    found = list(_notes(export))
    originals = {note.get("id"): note for note in found if isinstance(note.get("id"), str)}
    blinded = {str(note.get("original")) for note in found}
    further_forms: dict[str, list[tuple[Place, Note]]] = {
        form: [] for form in review_forms(venue.settings)[1:]
    }
    for number, note in enumerate(found, 1):
        place, kind = Place(export.name, number), _kind(note, venue)
        if note.get("ddate"):
            translation.report.ignore(export.name, "note", "OpenReview marks them deleted")
        elif kind == "submission":
            original = _details(note).get("original") or originals.get(str(note.get("original")))
            if note.get("id") not in blinded or not note.get("id"):
                _add_paper(translation, place, note, original)
        elif kind == "decision":
            name = str(flat(note).get(venue.settings.get("decision_field_name", "decision")) or "")
            accepts = is_acceptance(name, venue.settings)
            translation.deferred(PlatformDecisions).add(note.get("forum"), name, accepts=accepts)
        elif kind in further_forms:
            further_forms[kind].append((place, note))
        elif kind in _REPLIES:
            responses = translation.reviews if kind == "review" else translation.meta_reviews
            responses.append(_response(translation, place, note))
        else:
            translation.report.ignore(export.name, "note", f"the kind is {shown(kind)}")
    for form, reviews in further_forms.items():
        _add_further_reviews(translation, form, reviews)


def _add_further_reviews(
    translation: Translation, form: str, reviews: list[tuple[Place, Note]]
) -> None:
    """Adds the reviews on a further form as a table of their own, as its questions differ."""
    written = {(review.paper, review.reviewer) for review in translation.reviews}
    for (file, number), note in reviews:
        review = _response(translation, Place(f"{file}, {form}", number), note)
        if not any(_RATING.search(question) for question in review.answers):
            translation.report.ignore(file, "review", f"the form {shown(form)} has no rating")
        elif (review.paper, review.reviewer) in written:
            reason = "its writer has reviewed the paper on an earlier form"
            translation.report.ignore(file, "review", reason)
        else:
            translation.reviews.append(review)
            translation.deferred(FormRatings).form_of[review.paper, review.reviewer] = form


def _notes(export: ExportedFile) -> Iterator[Note]:
    """Yields each note once, from lists, from an object of notes by id, and from `details`."""
    seen = set()
    for item in objects(export, "notes"):
        is_keyed = all(isinstance(each, dict) and "content" in each for each in item.values())
        for note in [own | {"id": key} for key, own in item.items()] if is_keyed else [item]:
            replies = (objects_in(_details(note).get(key)) for key in ("replies", "directReplies"))
            for each in (note, *(reply for own in replies for reply in own)):
                if each.get("id") is None or str(each["id"]) not in seen:
                    seen.add(str(each.get("id")))
                    yield each


def _details(note: Note) -> Note:
    return details if isinstance(details := note.get("details"), dict) else {}


def _kind(note: Note, venue: Venue) -> str:
    """Returns "submission", one of `_REPLIES`, or else the name of the note's invitation."""
    invitations = note.get("invitations") or [note.get("invitation")]
    first = invitations[0] if isinstance(invitations, list) else None
    name, fields = str(first or "").rpartition("/")[2], flat(note)
    is_reply = note.get("replyto") or note.get("forum") not in (None, note.get("id"))
    if not is_reply and (
        not name or "Submission" in name or first == venue.settings.get("submission_id")
    ):
        return "submission"
    if name in review_forms(venue.settings)[1:]:
        return name
    for kind, (setting, usual) in _REPLIES.items():
        if name == venue.settings.get(setting) or re.fullmatch(usual, name):
            return kind
    if not name and fields.keys() & {"rating", "recommendation"}:
        return "review" if "rating" in fields else "meta-review"
    return name


def _add_paper(translation: Translation, place: Place, note: Note, original: object) -> None:
    """Adds a submission. In API 1, a blind submission's authors are in its original note."""
    values = {"status": "active"} | paper_values(flat(note))
    if isinstance(original, dict):
        values |= {
            name: own for name, own in paper_values(flat(original)).items() if name in _LISTS
        }
    if re.search("Withdrawn|Desk_Rejected", invitation := str(note.get("invitation"))):
        values["status"] = invitation
    if isinstance(authors := values.get("authors"), list):
        values["authors"] = list(map(translation.deferred(Venue).person, authors))
    for name in _LISTS:
        if isinstance(values.get(name), list):
            values[name] = [str(item) for item in values[name] if item]
    if "number" not in values:
        translation.report.tally(FileNotice.PAPERS_WITHOUT_NUMBER(file=place.file))
    translation.deferred(PlatformDecisions)
    translation.add_paper(place, values.pop("id", None) or "", **values)


def _response(translation: Translation, place: Place, note: Note) -> Response:
    venue, signatures = translation.deferred(Venue), note.get("signatures")
    writer = venue.person(signatures[0] if isinstance(signatures, list) and signatures else "")
    if "/" in writer:
        translation.anonymous.add(writer)
        remedy = "Add the venue's groups, which link anonymous signatures to reviewers"
        translation.report.note(FileNotice.REVIEWS_ANONYMOUS(file=place.file, remedy=remedy))
    fields = flat({"content": note.get("content")})
    answers = {
        name: ReviewAnswer(str(value))
        for name, value in fields.items()
        if value is not None and name not in ("id", "number")
    }
    if (rating := str(venue.settings.get("review_rating"))) in answers and rating != "rating":
        answers = {CHOSEN + rating: answers.pop(rating), **answers}
    return Response(place, str(note.get("forum", "")), writer, answers)
