"""The client, which has a method for each use of the REST API."""

from typing import Any, Self

from peerage.client.methods.assignments import AssignmentMethods
from peerage.client.methods.checks import CheckMethods
from peerage.client.methods.conferences import ConferenceMethods
from peerage.client.methods.conflicts import ConflictMethods
from peerage.client.methods.decisions import DecisionMethods
from peerage.client.methods.expertise import ExpertiseMethods
from peerage.client.methods.inputs import InputMethods
from peerage.client.methods.letters import LetterMethods
from peerage.client.methods.organisation import OrganisationMethods
from peerage.client.methods.recruiting import RecruitingMethods
from peerage.client.methods.runs import RunMethods
from peerage.client.session import Session


class Client(
    ConferenceMethods,
    InputMethods,
    ConflictMethods,
    RecruitingMethods,
    CheckMethods,
    ExpertiseMethods,
    AssignmentMethods,
    DecisionMethods,
    LetterMethods,
    RunMethods,
    OrganisationMethods,
):
    """A client of one peerage server.

    Conferences are named by their ids. Further options go to `httpx.Client`.
    """

    def __init__(self, url: str, key: str, *, retries: int = 5, **options: Any) -> None:
        self.session = Session(url, key, retries, **options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connections to the server. Leaving a `with` block does that too."""
        self.session.http.close()
