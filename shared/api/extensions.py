"""The platforms, scoring models and solvers that users can choose from.

A line here is all that registers one: settings, OpenAPI, the commands and the console follow it,
and its service loads the module of that name. docs/architecture.md shows what each module has.
"""

from typing import TYPE_CHECKING, Literal, NamedTuple


class PlatformInfo(NamedTuple):
    title: str
    # The files that an export can have, so that the commands can clear those of an earlier run.
    assignment_files: str
    decision_files: str = ""


# In services/ingest/platforms.
PLATFORMS = {
    "cmt": PlatformInfo(
        "CMT",
        "cmt-assignments.xml cmt-meta-assignments.xml cmt-senior-meta-assignments.xml",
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

# In services/matching/solvers. Each has the words under which the console offers it.
OBJECTIVES = {
    "total": "Highest total",
    "fair": "Worst paper first",
    "concave": "Lift the weak papers",
}

if TYPE_CHECKING:  # A type checker cannot follow a Literal that is computed.
    Platform = str
    InitialModel = str
    LearnedModel = str
    ScoringModel = str
    JudgedModel = str
    Objective = str
else:
    Platform = Literal[*PLATFORMS]
    InitialModel = Literal[*INITIAL_MODELS]
    LearnedModel = Literal[*LEARNED_MODELS]
    ScoringModel = Literal["auto", InitialModel, LearnedModel]
    JudgedModel = Literal[InitialModel, LearnedModel, "constant"]
    Objective = Literal[*OBJECTIVES]
