"""The platforms, scoring models, solvers and checks that users can choose from.

One line here registers an extension: settings, OpenAPI, the commands and the console follow this
registry, and the service loads the module of that name. docs/extending.md has examples.
"""

from typing import TYPE_CHECKING, Literal, NamedTuple


class PlatformInfo(NamedTuple):
    title: str
    # The files that an export can have, so that the commands can delete an earlier run's.
    assignment_files: str
    decision_files: str = ""


# In services/ingest/platforms.
PLATFORMS = {
    "cmt": PlatformInfo(
        "CMT",
        "cmt-assignments.xml cmt-meta-assignments.xml cmt-senior-meta-assignments.xml "
        "cmt-seniors-of-meta-reviewers.txt",
        "cmt-statuses.txt",
    ),
    "openreview": PlatformInfo(
        "OpenReview",
        "openreview-assignments.json openreview-area-chair-assignments.json "
        "openreview-senior-area-chair-assignments.json",
        "openreview-decisions.csv",
    ),
    "hotcrp": PlatformInfo("HotCRP", "hotcrp-assignments.csv", "hotcrp-decisions.csv"),
    "easychair": PlatformInfo("EasyChair", "easychair-assignments.csv"),
}

# In services/scoring/models/initial.
INITIAL_MODELS = ("hybrid", "embedding", "tfidf", "lm", "lda")
# In services/scoring/models/learned.
LEARNED_MODELS = ("supervised", "shared-regression", "regression", "pmf")

# In services/matching/solvers. The values are the console's labels.
OBJECTIVES = {
    "total": "Highest total",
    "fair": "Worst paper first",
    "concave": "Lift the weak papers",
}


class CheckInfo(NamedTuple):
    title: str
    service: str  # Its module is in this service's package `checks`.


CHECKS = {
    "length": CheckInfo("Too long", "ingest"),
    "layout": CheckInfo("Layout", "ingest"),
    "missing_section": CheckInfo("Missing section", "ingest"),
    "hidden_text": CheckInfo("Hidden text", "ingest"),
    "anonymity": CheckInfo("Anonymity", "ingest"),
    "reference": CheckInfo("Reference", "ingest"),
    "unreadable": CheckInfo("Unreadable PDF", "ingest"),
    "author_cap": CheckInfo("Author over the cap", "ingest"),
    "duplicate": CheckInfo("Duplicate", "scoring"),
    "placeholder": CheckInfo("Placeholder", "scoring"),
    "off_topic": CheckInfo("Off topic", "scoring"),
    "wrong_paper": CheckInfo("Review of another paper", "decisions"),
    "copied": CheckInfo("Copied review", "decisions"),
    "terse": CheckInfo("Terse review", "decisions"),
    "score_text": CheckInfo("Score at odds with the text", "decisions"),
    "citations": CheckInfo("Requests for own citations", "decisions"),
}

if TYPE_CHECKING:  # A type checker cannot follow a Literal that is computed.
    Platform = str
    InitialModel = str
    LearnedModel = str
    ScoringModel = str
    JudgedModel = str
    Objective = str
    CheckName = str
else:
    Platform = Literal[*PLATFORMS]
    InitialModel = Literal[*INITIAL_MODELS]
    LearnedModel = Literal[*LEARNED_MODELS]
    ScoringModel = Literal["auto", InitialModel, LearnedModel]
    JudgedModel = Literal[InitialModel, LearnedModel, "constant"]
    Objective = Literal[*OBJECTIVES]
    CheckName = Literal[*CHECKS]
