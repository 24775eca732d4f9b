"""From an error to a message and an exit status."""

from sqlalchemy.exc import DBAPIError

from peerage.cli.terminal import say_error
from peerage.shared.errors import BadInputError, PeerageError

FAILED, BAD_INPUT = 1, 2


def report(error: Exception) -> int:
    """Prints an error, and returns the exit status for it.

    An error that was not foreseen is raised again, for its traceback.
    """
    if isinstance(error, BadInputError):
        say_error(str(error), [str(fault) for fault in error.faults])
        return BAD_INPUT
    if isinstance(error, PeerageError | OSError):
        say_error(str(error))
    elif isinstance(error, DBAPIError):
        say_error("The database cannot be used.", str(error.orig).splitlines()[:1])
    else:
        raise error
    return FAILED
