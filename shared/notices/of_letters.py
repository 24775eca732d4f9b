"""The notices about the letters that could not be drafted."""

from peerage.shared.notices.model import Code, held_back, info, warning


class LetterNotice(Code):
    NO_ADDRESS = held_back(
        "{count:member gets|members get} no letter, for lack of an address",
        advice="Add each address, and draft again",
        action="edit_committee",
    )
    LETTER_ADDRESS_SHARED = held_back(
        "Members who share an address get no letter, as each would read the other's papers",
        "{subject} at {address}",
        "Give each their own address, or merge them if they are one person",
        "edit_committee",
    )
    ADDRESS_UNUSABLE = held_back(
        "No mail can be sent to {count:address|addresses}",
        "{address!r}",
        "Correct each, and draft again",
    )
    NO_AUTHORS_ADDRESS = held_back(
        "{count:paper gets|papers get} no letter, for lack of an author's address",
        advice="Add the addresses as `authors`, and draft again",
        action="edit_papers",
    )
    PANELS_UNSETTLED = held_back(
        "{count:paper is|papers are} in no letter, as the panel is held back",
        advice="Settle each panel, and draft again",
        action="swap",
    )
    DECISIONS_NOT_FINAL = held_back(
        "{count:paper gets|papers get} no letter, as the decision is not final",
        advice="Decide each, and draft again",
        action="override",
    )
    DECISIONS_REVERSED = warning(
        "The letters reverse {count:decision} that the authors have been told",
        "paper {paper} from {old} to {new}",
        "To keep a decision as it was, make it yourself or raise the cap",
        "override",
    )
    DECISIONS_BEFORE_REVIEWS = warning(
        "The letters tell of {count:paper|papers} with a review or meta-review that is not due yet",
        advice="Wait for it, unless the decision is to stand without it",
    )
    DECISIONS_IN_DOUBT = warning(
        "The letters tell of {count:paper|papers} in some doubt, which no chair has decided",
        advice="Hold the meeting first, unless their rank is to decide",
        action="override",
    )
    NO_REVIEWS_SENT = info(
        "The letters have no reviews",
        advice="To send them, mark the parts that are for the authors in `letters.review_fields`",
    )
