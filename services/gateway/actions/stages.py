"""Starting a stage. Settings that contradict each other are refused before any job starts."""

from typing import Any

from peerage.services.gateway.actions import conferences, jobs
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.assignments import Audit
from peerage.shared.api.jobs import Kind
from peerage.shared.api.resources import ConferenceChange, ExportRequest, Job
from peerage.shared.api.sections import Section
from peerage.shared.api.settings.checks import CheckSettings
from peerage.shared.api.settings.decisions import DecisionSettings
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.api.settings.scoring import (
    ElicitationSettings,
    EvaluationSettings,
    ScoringSettings,
)
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, shown
from peerage.shared.records import queries
from peerage.shared.records.participants import participants_of
from peerage.shared.results import run_settings, runs
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import OverrideRequest, changes_of
from peerage.shared.runtime.jobs.specs import JobSpec

# For each section of the settings, the job that it starts.
_STAGES: dict[type[Section], tuple[str, JobSpec[Any]]] = {
    ScoringSettings: ("scoring", specs.SCORES),
    EvaluationSettings: ("evaluation", specs.EVALUATION),
    ElicitationSettings: ("elicitation", specs.ELICITATION),
    MatchingSettings: ("matching", specs.ASSIGNMENT),
    DecisionSettings: ("decisions", specs.DECISIONS),
}


def start(context: ActionContext, scope: Scope, settings: Section) -> Job:
    """Starts the stage that the settings are for, such as a match for MatchingSettings."""
    section, spec = _STAGES[type(settings)]
    with context.write_as_organizer(scope) as tx:
        in_force = queries.settings(tx, scope, {section: settings.chosen()})
        if section == "matching":
            in_force.matching.require_soft_rules_set()
        return context.submit(tx, scope, spec.job(settings))


def check(context: ActionContext, scope: Scope, settings: CheckSettings) -> Job:
    """Starts the checks. The settings are saved, as later arrivals are checked with them too."""
    with context.write_as_organizer(scope) as tx:
        if right := settings.template_paper:
            context.screen(tx, scope).require_open(right)
            paper = participants_of(tx, scope).papers.get(right)
            if not (paper and paper.pdf):
                raise BadInputError(
                    f"`checks.template_paper` is {shown(right)}, but no such paper has a PDF."
                )
        if chosen := settings.chosen():
            conferences.change(context, scope, ConferenceChange(settings={"checks": chosen}))
        return context.submit(tx, scope, specs.CHECK.job(settings))


def decide_again(context: ActionContext, scope: Scope) -> Job:
    """Decides with the latest run's settings, except any that the conference has changed since."""
    with context.write_as_organizer(scope) as tx:
        run = runs.DECISIONS.find(tx, scope.conference, "current")
        return start(context, scope, DecisionSettings(**run_settings.for_today(tx, scope, run)))


def audit(context: ActionContext, scope: Scope, request: Audit) -> Job:
    """Starts checking an assignment from elsewhere against the rules and the best total."""
    with context.write_as_organizer(scope) as tx:
        context.screen(tx, scope).require_nothing_hidden()
        queries.settings(tx, scope, {"matching": request.settings.chosen()})
        return context.submit(tx, scope, specs.AUDIT.job(request))


def override(
    context: ActionContext,
    scope: Scope,
    request: OverrideRequest,
    if_current: str | None = None,
) -> Job:
    """Starts deciding again, with overrides set or one withdrawn."""
    with context.write_as_organizer(scope) as tx:
        context.screen(tx, scope).require_open(*(each.paper for each in changes_of(request)))
        jobs.require_current(tx, scope, Kind.DECISIONS, if_current)
        return context.submit(tx, scope, specs.OVERRIDE.job(request))


def export(context: ActionContext, scope: Scope, request: ExportRequest) -> Job:
    with context.write_as_organizer(scope) as tx:
        named = {Kind.ASSIGNMENT: request.assignment, Kind.DECISIONS: request.decisions}
        for kind, run in named.items():
            if run:
                runs.SPECS[kind].find(tx, scope.conference, run)
        return context.submit(tx, scope, specs.EXPORT.job(request))
