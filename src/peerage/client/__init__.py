"""A typed client of the REST API."""

from peerage.client.api import Client
from peerage.client.errors import ApiError, JobCancelledError, JobFailedError
from peerage.client.pending import Pending
from peerage.shared.errors import BadInputError, PeerageError, UnavailableError

__all__ = [
    "ApiError",
    "BadInputError",
    "Client",
    "JobCancelledError",
    "JobFailedError",
    "PeerageError",
    "Pending",
    "UnavailableError",
]
