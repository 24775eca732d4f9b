"""RFC 9457 problem documents."""

from enum import Enum

from pydantic import BaseModel, Field

from peerage.shared.errors import BadInputError, Fault


class Problem(BaseModel):
    """Why a request or a job failed."""

    type: str = Field(examples=["urn:peerage:problem:bad-input"])
    title: str = Field(examples=["Bad input"])
    status: int = Field(examples=[422])
    detail: str = Field(examples=["The input has 1 problem; nothing was changed."])
    errors: list[Fault] = []

    @classmethod
    def of(cls, error: BadInputError) -> "Problem":
        """Returns the problem document for bad input, with all of its faults."""
        return ProblemType.BAD_INPUT(str(error)).model_copy(update={"errors": error.faults})


class ProblemType(Enum):
    """The types of problem. Call a member with the detail to get a Problem."""

    UNAUTHORISED = 401, "Unauthorised"
    NOT_FOUND = 404, "Not found"
    NOT_CURRENT = 409, "The run is not the current one"
    MISSING_FILE = 410, "A stored file is missing"
    BAD_INPUT = 422, "Bad input"
    KEY_REUSED = 422, "Idempotency key reused"
    JOB_FAILED = 500, "The job failed"
    INTERNAL = 500, "Internal error"
    UNAVAILABLE = 503, "Unavailable"
    STORAGE_FULL = 507, "The storage is full"

    @property
    def uri(self) -> str:
        return "urn:peerage:problem:" + self.name.lower().replace("_", "-")

    def __call__(self, detail: str) -> Problem:
        status, title = self.value
        return Problem(type=self.uri, title=title, status=status, detail=detail)
