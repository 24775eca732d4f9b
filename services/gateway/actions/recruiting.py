"""Listing prospects, looking for recruits, inviting them, and recording their answers."""

from collections.abc import Iterable, Sequence

from peerage.services.gateway.actions import letters, permissions
from peerage.services.gateway.actions.context import ActionContext
from peerage.shared.api.letters import LettersRequest
from peerage.shared.api.recruiting import (
    Prospect,
    ProspectAnswers,
    ProspectInvitations,
    RecruitingSettings,
)
from peerage.shared.api.resources import Changes, Invited, Job, Saved
from peerage.shared.domain.addresses import is_address
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import BadInputError, NotFoundError, as_faults, shown
from peerage.shared.notices import Notice, RecruitingNotice
from peerage.shared.records import prospect_pool, prospects, queries, versions, writer
from peerage.shared.records.acknowledgements import worded_for
from peerage.shared.records.kinds import given_values
from peerage.shared.records.participants import participants_of
from peerage.shared.records.prospect_pool import Candidate
from peerage.shared.runtime.jobs import specs
from peerage.shared.runtime.jobs.requests import RecruitingRequest
from peerage.shared.storage.database import Tx, now


def save(context: ActionContext, scope: Scope, records: Sequence[Prospect]) -> Saved:
    """Adds prospects to the chair's list, or changes the fields that they give."""
    batch = prospects.ProspectBatch()
    for record in records:
        values = given_values(record)
        name, archive = values.pop("id"), values.pop("archive", ())
        values.pop("publications", None)
        if values.pop("dropped_out", False):
            batch.replies[name] = "declined"
        batch.fields[name] = {**batch.fields.get(name, {}), **values}
        if archive:
            permissions.require_whole_organisation(context.caller)
            batch.archives[name] += map(given_values, archive)
    with context.write_as_organizer(scope) as tx:
        versions.lock_records(tx, scope)
        committee = participants_of(tx, scope).committee
        if taken := (batch.fields.keys() & committee) - prospects.stored(tx, scope).keys():
            raise BadInputError(f"{shown(min(taken))} is the id of a member; nothing was changed.")
        changes = {"prospects": prospects.save(tx, scope, batch)}
        context.audit(tx, scope.conference)
        return Saved(changes=changes, warnings=[])


def delete(context: ActionContext, scope: Scope, name: str) -> None:
    """Erases a prospect, with their publications, their links and their answer."""
    with context.write_as_organizer(scope) as tx:
        versions.lock_records(tx, scope)
        if name not in prospects.stored(tx, scope):
            raise NotFoundError(f"There is no prospect {shown(name)}.")
        prospects.delete(tx, scope, [name])
        context.audit(tx, scope.conference)


def start(context: ActionContext, scope: Scope, settings: RecruitingSettings) -> Job:
    with context.write_as_organizer(scope) as tx:
        if (
            "committees"
            in queries.settings(tx, scope, {"recruiting": settings.chosen()}).recruiting.sources
        ):
            permissions.require_whole_organisation(context.caller)
        request = RecruitingRequest(settings=settings, limited=bool(context.caller.conference))
        return context.submit(tx, scope, specs.RECRUITING.job(request))


def invite(
    context: ActionContext, scope: Scope, request: ProspectInvitations, site: str
) -> Invited:
    """Marks prospects as invited, and starts drafting their letters. Nothing is sent.

    Whoever cannot be invited is held back, and whoever has been invited already stays as they are.
    """
    with context.write_as_organizer(scope) as tx:
        named = _named(context, tx, scope, request.prospects)
        reasons = {each.member.id: _why_not_invited(each) for each in named}
        new = [each for each in named if each.state == "listed" and not reasons[each.member.id]]
        _store(tx, scope, new)
        how = {"invited_by": request.by, "site": site, "invited_at": now()}
        prospects.set_state(tx, scope, [each.member.id for each in new], "invited", **how)
        notices: list[Notice] = [
            RecruitingNotice.NOT_INVITED(prospect=name, reason=reason)
            for name, reason in reasons.items()
            if reason
        ]
        job = None
        if request.by == "platform" or not request.draft:
            context.audit(tx, scope.conference)
        else:
            job = letters.draft(context, scope, LettersRequest(kind="invitation"))
        return Invited(invited=len(new), job=job, **dict(worded_for(tx, scope, notices)))


def record_answers(context: ActionContext, scope: Scope, answers: ProspectAnswers) -> Saved:
    """Records answers that reached the chair. The prospects' links stop working."""
    with context.change_records(scope, of_people=True) as (tx, screen):
        named = _named(context, tx, scope, answers.prospects)
        if answers.state != "accepted" and (joined := [e.member.id for e in named if e.is_member]):
            raise BadInputError(
                f"{shown(joined[0])} is on the committee, and has to drop out there; nothing was "
                "changed."
            )
        named = [each for each in named if not each.is_member]
        names = [each.member.id for each in named]
        _store(tx, scope, named)
        prospects.end_links(tx, scope, names)
        context.audit(tx, scope.conference)
        if answers.state == "accepted":
            return writer.admit_prospects(tx, scope, {name: {} for name in names}, screen.hidden)
        prospects.set_state(tx, scope, names, answers.state)
        return Saved(changes={"prospects": Changes(changed=len(names))}, warnings=[])


def _named(context: ActionContext, tx: Tx, scope: Scope, names: Iterable[str]) -> list[Candidate]:
    """Returns the prospects with these ids or addresses, from any source open to the caller."""
    versions.lock_records(tx, scope)
    names, pool = list(dict.fromkeys(names)), prospect_pool.listed(tx, scope)
    if not pool.keys() >= set(names):
        sources = ["authors"] if context.caller.conference else ["committees", "authors"]
        pool = prospect_pool.load(tx, scope, sources, context.screen(tx, scope).hidden)
    members = {
        key: Candidate(member, "list", is_stored=True, is_member=True)
        for member in participants_of(tx, scope).committee.values()
        for key in (member.id, *member.addresses)
    }
    by_address = {a: each for each in reversed(pool.values()) for a in each.member.addresses}
    known = members | by_address | pool
    if unknown := [name for name in names if name not in known]:
        faults = as_faults([f"{shown(name)} is the id of no prospect" for name in unknown[:50]])
        raise BadInputError("Some prospects are not known; nothing was changed.", faults)
    return list({known[name].member.id: known[name] for name in names}.values())


def _why_not_invited(candidate: Candidate) -> str:
    reasons = {
        "is on the committee": candidate.is_member,
        "is listed a second time": candidate.is_repeat,
        f"has {candidate.state}": candidate.state in ("accepted", "declined"),
        "has no address": not is_address(next(iter(candidate.member.addresses), "")),
    }
    return next((reason for reason, holds in reasons.items() if holds), "")


def _store(tx: Tx, scope: Scope, named: Iterable[Candidate]) -> None:
    prospects.add_drawn(tx, scope, [(e.member, e.source) for e in named if not e.is_stored])
