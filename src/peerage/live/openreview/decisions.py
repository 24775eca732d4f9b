"""Posts decisions on a venue's own decision form."""

from collections.abc import Mapping

from peerage.live.openreview.venue import Venue, VenueContent, form_of
from peerage.live.site import PreparedPush, Progress, pages
from peerage.services.ingest.platforms.openreview import conventions
from peerage.services.ingest.readers.notes import Note, flat
from peerage.shared.domain.statuses import verdict_of
from peerage.shared.errors import BadInputError, listed


class DecisionForm:
    def __init__(self, venue: Venue, loaded: VenueContent) -> None:
        self._venue, self._loaded = venue, loaded
        self._invitation = venue.form_invitation(loaded, venue.decision_form)
        if not self._invitation:
            raise BadInputError(
                "OpenReview does not accept decisions yet: start the venue's decision stage."
            )

    def options(self) -> dict[str, bool | None]:
        """Returns the form's decisions, with whether each accepts a paper."""
        settings = self._venue.settings
        names = conventions.decision_options(self._invitation, settings)
        accepting = settings.get("accept_decision_options")
        return {name: name in accepting if accepting else verdict_of(name) for name in names}

    def prepare(self, decisions: Mapping[str, str]) -> PreparedPush:
        fixed = self._fixed_answers()

        def send(progress: Progress) -> list[str]:
            for (paper,) in pages(list(decisions), 1, progress, "Sending"):
                self._post(paper, decisions[paper], fixed)
            return []

        notes = ["The readers named in the decision stage see the decisions at once"]
        if self._mails_authors():
            notes.append("OpenReview mails the authors each decision that they may read")
        return PreparedPush(send, notes=notes)

    def _fixed_answers(self) -> Note:
        """Returns the answers that the form prescribes. Refuses a form that asks for more."""
        answers, required = {}, []
        for name, wrapped in self._invitation["edit"]["note"]["content"].items():
            if name == self._venue.decision_field or (field := wrapped.get("value")) is None:
                continue
            rules = field.get("param", {}) if isinstance(field, dict) else {"const": field}
            if (answer := rules.get("const", rules.get("default"))) and not rules.get("optional"):
                answers[name] = answer
            elif name == "title":
                answers[name] = "Paper Decision"
            elif not rules.get("optional"):
                required.append(name)
        if required:
            raise BadInputError(
                f"The venue's decision form also requires {listed(sorted(required))}. Make that "
                "optional on OpenReview; nothing was changed."
            )
        return answers

    def _mails_authors(self) -> bool:
        venue = self._venue
        stage = flat(venue.api.invitation(f"{venue.id}/-/{venue.decision_form}"))
        return bool(stage.get("email_authors", venue.settings.get("decision_email_authors")))

    def _post(self, paper: str, decision: str, fixed: Note) -> None:
        venue = self._venue

        def find_posted() -> str | None:
            replies = (r for r in venue.api.replies(paper) if form_of(r) == venue.decision_form)
            same = (r["id"] for r in replies if flat(r).get(venue.decision_field) == decision)
            return next(same, None)

        invitation = venue.under_paper(self._loaded.numbers[paper], f"-/{venue.decision_form}")
        content = fixed | {venue.decision_field: decision}
        earlier = self._loaded.decision_notes.get(paper)
        venue.api.post_note(invitation, venue.chairs, earlier, content, find_posted)
