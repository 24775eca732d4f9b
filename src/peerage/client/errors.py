"""What the client raises, besides BadInputError and UnavailableError."""

from peerage.shared.api.problems import Problem, ProblemType
from peerage.shared.errors import BadInputError, PeerageError


class ApiError(PeerageError):
    """The server refused a request, or failed at it."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem


class JobFailedError(ApiError):
    """A job crashed as often as it may."""


class JobCancelledError(PeerageError):
    """The job that was being waited for was cancelled."""


def error_for(problem: Problem) -> PeerageError:
    """Returns the error to raise for a problem document.

    Bad input is the same error whether a request or a job found it.
    """
    if problem.type == ProblemType.BAD_INPUT.uri or problem.status == 413:
        return BadInputError(problem.detail, problem.errors)
    if problem.type == ProblemType.JOB_FAILED.uri:
        return JobFailedError(problem)
    return ApiError(problem)
