"""The request models of the jobs whose request is not the body of a route.

A request is stored in its job's row, and may be read by a later version: only add optional fields.
"""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from peerage.shared.api.records import Override
from peerage.shared.api.recruiting import ProspectSource, RecruitingSettings
from peerage.shared.api.resources import ImportOptions
from peerage.shared.api.settings.scoring import ScoringSettings


class _Request(BaseModel):
    # An unknown field is an error, so that a stored request fits just one member of a union.
    model_config = ConfigDict(extra="forbid")


class _Import(ImportOptions, _Request):
    upload: str  # the blob
    title: str = ""  # the title in a SWORD receipt
    # The sender's key is limited to this conference, so archives are refused.
    limited: bool = False


class FolderImport(_Import):
    """A zip of a conference folder, or of a platform's exports."""


class FileImport(_Import):
    """One table or export, which is read as if it were in a conference folder under `name`."""

    name: str


class PaperPdfImport(_Import):
    """One paper's PDF."""

    paper: str


class ArchiveImport(_Import):
    """One file of a reviewer's publications."""

    reviewer: str


class OwnArchiveImport(_Import):
    """A zip of the files that a reviewer has chosen for their own archive."""

    reviewer: str
    several: Literal[True]


ImportRequest = FolderImport | FileImport | PaperPdfImport | ArchiveImport | OwnArchiveImport


class ExtractionRequest(_Request):
    pdfs: list[str]  # blobs
    inspect: list[str] = []  # the submissions among them, which are also inspected for the checks


class PreparationRequest(_Request):
    """An empty request: a preparation follows the conference's settings."""


class ScoresUpdate(_Request):
    """A request for scores that reuses the latest run's scores wherever nothing has changed."""

    settings: ScoringSettings


class CheckPassRequest(_Request):
    only_if_due: bool = False  # Do nothing if the last pass has seen today's records.


class RemindersRequest(_Request):
    """An empty request: the conference's schedule says whom to remind."""


class RecruitingRequest(_Request):
    settings: RecruitingSettings
    limited: bool = False  # The sender's key reaches no other conference's committee.


class ProspectScoresRequest(_Request):
    """Which prospects to score beside the committee."""

    settings: RecruitingSettings
    sources: list[ProspectSource]
    hidden: list[str]


class FeaturesRequest(_Request):
    extractor: str
    encoder: ScoringSettings  # Only the settings that choose the encoder are set.
    documents: str  # the blob that says where to read them
    count: int  # without those that the user's cache has


class Adoption(_Request):
    trial: str


class OverrideWithdrawal(_Request):
    paper: str


class Overrides(_Request):
    """Several overrides, of which all are made or none."""

    overrides: list[Override]


OverrideRequest = Override | Overrides | OverrideWithdrawal


def changes_of(request: OverrideRequest) -> Sequence[Override | OverrideWithdrawal]:
    return request.overrides if isinstance(request, Overrides) else [request]
