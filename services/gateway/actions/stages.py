"""Starting a stage. Settings that cannot hold are refused at once, and start no job."""

from typing import Any

from peerage.services.gateway.actions import jobs, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.assignments import Audit
from peerage.shared.api.jobs import Kind
from peerage.shared.api.records import Override
from peerage.shared.api.resources import ExportRequest, Job
from peerage.shared.api.settings import (
    DecisionSettings,
    ElicitationSettings,
    EvaluationSettings,
    MatchingSettings,
    ScoringSettings,
    Section,
)
from peerage.shared.domain.scope import Scope
from peerage.shared.records import queries
from peerage.shared.results import runs
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import OverrideWithdrawal
from peerage.shared.runtime.jobs.specs import JobSpec


def score(context: ActionContext, scope: Scope, settings: ScoringSettings) -> Job:
    return _start(context, scope, specs.SCORES, "scoring", settings)


def evaluate(context: ActionContext, scope: Scope, settings: EvaluationSettings) -> Job:
    return _start(context, scope, specs.EVALUATION, "evaluation", settings)


def elicit(context: ActionContext, scope: Scope, settings: ElicitationSettings) -> Job:
    return _start(context, scope, specs.ELICITATION, "elicitation", settings)


def match(context: ActionContext, scope: Scope, settings: MatchingSettings) -> Job:
    return _start(context, scope, specs.ASSIGNMENT, "matching", settings)


def decide(context: ActionContext, scope: Scope, settings: DecisionSettings) -> Job:
    return _start(context, scope, specs.DECISIONS, "decisions", settings)


def audit(context: ActionContext, scope: Scope, request: Audit) -> Job:
    """Starts holding an assignment that was made elsewhere against the rules and the optimum."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        permissions.screen_for(tx, context.caller, scope).require_nothing_hidden()
        queries.settings(tx, scope, {"matching": request.settings.chosen()})
        return jobs.submit(context, tx, scope, specs.AUDIT.job(request))


def override(
    context: ActionContext,
    scope: Scope,
    request: Override | OverrideWithdrawal,
    if_current: str | None = None,
) -> Job:
    """Starts deciding again, with an override set or withdrawn."""
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        permissions.screen_for(tx, context.caller, scope).require_open(request.paper)
        jobs.require_current(tx, scope, Kind.DECISIONS, if_current)
        return jobs.submit(context, tx, scope, specs.OVERRIDE.job(request))


def export(context: ActionContext, scope: Scope, request: ExportRequest) -> Job:
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        named = {Kind.ASSIGNMENT: request.assignment, Kind.DECISIONS: request.decisions}
        for kind, run in named.items():
            if run:
                runs.find(tx, scope.conference, kind, run)
        return jobs.submit(context, tx, scope, specs.EXPORT.job(request))


def _start(
    context: ActionContext, scope: Scope, spec: JobSpec[Any], section: str, given: Section
) -> Job:
    with context.write() as tx:
        permissions.require_chair(tx, context.caller, scope)
        in_force = queries.settings(tx, scope, {section: given.chosen()})
        if section == "matching":
            in_force.matching.require_soft_rules_set()
        return jobs.submit(context, tx, scope, spec.job(given))
