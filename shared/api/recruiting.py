"""Recruiting: its settings, prospects and their invitations, the forecast, and what a run finds."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from peerage.shared.api.base import IN_PARTS, ServiceQuery, example
from peerage.shared.api.records import Record, Reviewer
from peerage.shared.api.sections import Section, between_commas
from peerage.shared.domain.fields import Count, Id, Number, Text, Texts
from peerage.shared.domain.names import fold
from peerage.shared.errors import BadInputError, shown

ProspectSource = Literal["list", "committees", "authors"]
ProspectState = Literal["listed", "invited", "accepted", "declined"]
InvitedBy = Literal["link", "reply", "platform"]
DutyProblem = Literal["no_reviewer", "not_joined", "load_too_low", "not_delivered"]

Positive = Annotated[Count, Field(ge=1)]
Rate = Annotated[float, Field(ge=0.01, le=1)]


class RecruitingSettings(Section):
    model_config = example(expected_papers=400, min_publications=3)

    expected_papers: Count | None = Field(None, description="By default the papers so far.")
    track_papers: dict[Id, Count] = Field({}, description="The papers expected in each track.")
    invitation_yield: Rate = Field(0.67, description="The share of the invited who accept.")
    completion_rate: Rate = Field(0.84, description="The share of those who then review.")
    recruit_role: Literal["reviewer", "area_chair"] = Field(
        "reviewer", description="The role for which gaps are found and prospects are chosen."
    )
    count: Count | None = Field(
        None, description="How many prospects to choose. By default, what the forecast lacks."
    )
    sources: Annotated[list[ProspectSource], BeforeValidator(between_commas)] = Field(
        [], description="By default the chair's list, or the other two if there is no list."
    )
    min_publications: Count = Field(0, description="A prospect with fewer does not qualify.")
    min_fit: Number | None = Field(
        None, description="The lowest score that covers a seat. By default it follows the scores."
    )
    reviews_per_submission: Positive | None = Field(
        None, description="The reviews that a submission's authors owe the conference."
    )

    def require_plausible_tracks(self, known: Collection[str]) -> None:
        """Raises BadInputError if `track_papers` exceeds the total, or mistypes a `known` track."""
        total, in_tracks = self.expected_papers, sum(self.track_papers.values())
        if total is not None and in_tracks > total:
            message = f"add up to {in_tracks:,}, which is more than the {total:,} expected in all"
            raise BadInputError(f"The papers in `recruiting.track_papers` {message}.")
        given, spelling = set(map(fold, self.track_papers)), {fold(each): each for each in known}
        for track in (track for track in self.track_papers if fold(track) not in spelling):
            if close := get_close_matches(fold(track), spelling.keys() - given, 1, 0.75):
                meant = shown(spelling[close[0]])
                raise BadInputError(
                    f"No paper has the track {shown(track)}: did you mean {meant}? If it is "
                    f"another track, give a number for {meant} too."
                )


class ProspectPublication(Record):
    title: Text = Field(min_length=1)
    abstract: Text = ""
    year: Annotated[int, Field(ge=0, le=9999)] | None = None
    authors: Texts = Field([])


class Prospect(Reviewer):
    """Somebody who could be invited. They get no seat until they are a member."""

    model_config = example(id="p1", name="Ada Quill", email="ada@example.org")

    archive: list[ProspectPublication] = Field([], description="Publications to add to theirs.")


class StoredProspect(BaseModel):
    id: str
    name: str
    email: str
    institution: str
    role: str
    subjects: list[str]
    max_load: int | None
    source: ProspectSource
    state: ProspectState = Field(description="Whoever is on the committee has `accepted`.")
    publications: int


class ProspectInvitations(Record):
    model_config = example(prospects=["p1", "p2"])

    prospects: Annotated[list[Id], IN_PARTS] = Field(min_length=1)
    by: InvitedBy = Field(
        "link",
        description="`link` and `reply` say how their letter asks them to answer. With `platform` "
        "they get no letter, and are in the list of invitees for the platform.",
    )
    draft: bool = Field(True, description="False leaves the letters to a mailing that you start.")


class ProspectAnswers(Record):
    """Answers that reached the chair in another way than by a link."""

    model_config = example(prospects=["p1"], state="accepted")

    prospects: Annotated[list[Id], IN_PARTS] = Field(min_length=1)
    state: Literal["accepted", "declined", "listed"] = Field(
        description="`accepted` makes them members. `listed` takes back an invitation or a decline."
    )


class Acceptance(Record):
    """What a prospect says of themself. A field that is left out stays as the chair gave it."""

    name: Text = Field("", max_length=200)
    institution: Text = Field("", max_length=500)
    max_load: Positive | None = None
    subjects: Texts = Field([], max_length=50)
    links: Texts = Field([], max_length=10)


class TrackForecast(BaseModel):
    track: str
    papers: int
    members: int = Field(description="Those who serve this track, alone or among others.")
    reviews_needed: int
    reviews_missing: int = Field(description="Members of several tracks are shared out evenly.")


class RoleForecast(BaseModel):
    role: str
    members: int = Field(description="Without the reserve, and those who take no papers.")
    reviews_needed: int
    capacity: int = Field(description="The sum of the members' loads, less the reserve.")
    reviews_missing: int = Field(description="Tracks can make it more than the bare difference.")
    usual_load: int = Field(description="Assumed for a recruit, and a member without a limit.")
    reviewers_missing: int
    awaited: int = Field(description="The invitations that are not answered yet.")
    to_invite: int = Field(description="Further invitations, at the rates in the settings.")
    tracks: list[TrackForecast]


class Forecast(RoleForecast):
    """Whether the committee is large enough. Its own fields are those of the reviewers."""

    papers: int = Field(description="How many are expected.")
    area_chairs: RoleForecast | None = Field(description="If there are any, or any prospects.")

    def of(self, role: str) -> RoleForecast:
        return self.area_chairs if role == "area_chair" and self.area_chairs else self


class ForecastQuery(ServiceQuery[Forecast]):
    service = "matching"

    hidden: frozenset[str] = frozenset()  # These papers count with the usual number of reviewers.


class Gap(BaseModel):
    """Papers on one topic, for which the committee has too few members who fit."""

    topic: str = Field(description="The words that set these papers apart.")
    subject: str = Field(description="Their commonest primary subject.")
    seats_missing: int
    papers: list[str]


class Recruit(BaseModel):
    prospect: str
    name: str
    email: str
    gain: float = Field(description="What they add to the best total, after those before them.")
    institution: str
    source: ProspectSource
    papers: list[str] = Field(description="The papers that they would get.")


class Duty(BaseModel):
    """A submission whose authors do not give the reviews that they owe."""

    paper: str
    title: str
    problem: DutyProblem
    owed: int
    pledged: int = Field(description="The share of its authors' loads that counts for it.")
    delivered: int
    people: list[str] = Field(description="The authors to ask: members, or else prospects.")


class RecruitingSummary(BaseModel):
    settings: RecruitingSettings
    forecast: Forecast
    papers: int = Field(description="The papers that gaps, recruits and duties were found for.")
    min_fit: float | None = None
    candidates: int = Field(0, description="The prospects who could be chosen.")
    gaps: list[Gap] = []
    recruits: list[Recruit] = Field([], description="In the order in which they were chosen.")
    duties: list[Duty] = []
