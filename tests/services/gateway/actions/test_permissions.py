"""Actions check permission themselves, whichever route or page calls them."""

import inspect
import pkgutil
from importlib import import_module

import pytest
import sqlalchemy as sa

from peerage.services.gateway import actions
from peerage.services.gateway.actions import archives, imports, members
from peerage.services.gateway.actions.context import ActionContext, RequestInfo
from peerage.shared.api.access import NewApiKey
from peerage.shared.api.assignments import Audit, Refill, Swaps
from peerage.shared.api.conflicts import Merge, Split
from peerage.shared.api.edits import Undo
from peerage.shared.api.findings import Settle
from peerage.shared.api.integration import NewWebhook
from peerage.shared.api.jobs import Kind
from peerage.shared.api.letters import LettersRequest, Sending
from peerage.shared.api.records import Decline, Paper
from peerage.shared.api.resources import (
    ConferenceChange,
    ExportRequest,
    HarvestRequest,
    JobChange,
    NewConference,
)
from peerage.shared.api.settings.matching import MatchingSettings
from peerage.shared.domain.scope import Scope
from peerage.shared.errors import ForbiddenError, NotFoundError
from peerage.shared.identity import keys
from peerage.shared.identity.keys import Caller
from peerage.shared.records import writer
from peerage.shared.records.found_conflicts import migrate
from peerage.shared.records.kinds import ARCHIVES, PAPERS, REVIEWERS
from peerage.shared.runtime.config import Config
from peerage.shared.runtime.jobs import lifecycle
from peerage.shared.runtime.jobs.requests import FolderImport, OverrideWithdrawal, OwnArchiveImport
from peerage.shared.runtime.jobs.specs import JobRequest
from peerage.shared.runtime.service import Backend
from peerage.shared.storage import schema

# A value for each parameter of an action: by the action and its name, or else by its name.
ARGUMENTS = {
    "archives.harvest request": HarvestRequest(),
    "conferences.create new": NewConference(name="Synthetic"),
    "edits.undo change": Undo(),
    "findings.settle request": Settle(findings=["f"], state="dismissed"),
    "letters.draft request": LettersRequest(kind="reminder"),
    "letters.send how": Sending(by_hand=True),
    "jobs.rename change": JobChange(name="Renamed"),
    "access.create_key new": NewApiKey(),
    "imports.start request": FolderImport(upload="blob"),
    "members.set_decline decline": Decline(paper="1", reviewer="s"),
    "identities.merge request": Merge(reviewer="r", same_as="s"),
    "identities.split request": Split(reviewer="r"),
    "records.delete key": {"id": "1"},
    "revisions.refill request": Refill(),
    "revisions.swap request": Swaps(swaps=[{"paper": "1", "add": "s"}]),
    "stages.audit request": Audit(),
    "stages.export request": ExportRequest(platform="cmt"),
    "stages.override request": OverrideWithdrawal(paper="1"),
    "webhooks.create new": NewWebhook(url="https://synthetic.example"),
    "changes": ConferenceChange(name="Renamed"),
    "kind": PAPERS,
    "levels": {"1": 5},
    "records": [Paper(id="2")],
    "settings": MatchingSettings(),
    "reviewer": "s",
}


def all_actions():
    for module in pkgutil.iter_modules(actions.__path__):
        functions = vars(import_module(f"{actions.__name__}.{module.name}"))
        for name, function in functions.items():
            if inspect.isfunction(function) and not name.startswith("_"):
                parameters = list(inspect.signature(function).parameters)
                # One that takes a transaction is a step of other actions.
                # One that takes a link's secret is for its holder, who has no account.
                if parameters[0] == "context" and {"tx", "secret"}.isdisjoint(parameters):
                    yield pytest.param(function, id=f"{module.name}.{name}")


@pytest.fixture(scope="module")
def backend(tmp_path_factory):
    backend = Backend.connect(Config.embedded(tmp_path_factory.mktemp("store")))
    migrate(backend.database)
    yield backend
    backend.database.close()


@pytest.fixture(scope="module")
def scope(backend):
    with backend.database.write() as tx:
        organisation = keys.organisation_named(tx, "Synthetic")
        scope = Scope(organisation, writer.create_conference(tx, organisation, "Synthetic", {}))
        writer.save_records(tx, scope, PAPERS, [{"id": "1"}])
        reviewers = [{"id": name, "email": f"{name}@synthetic.example"} for name in "rs"]
        writer.save_records(tx, scope, REVIEWERS, reviewers)
        writer.save_records(tx, scope, ARCHIVES, [{"reviewer": n, "title": "Moss"} for n in "rs"])
    return scope


@pytest.fixture(scope="module")
def job(backend, scope):
    with backend.database.write() as tx:
        return lifecycle.submit(tx, scope, JobRequest(Kind.DECISIONS, {}), "somebody else")


def context_of(backend, caller):
    return ActionContext(caller, backend, RequestInfo("test", "/", "request"))


def member(scope, name="r"):
    return Caller("account", scope.organisation, email=f"{name}@synthetic.example", organizer=False)


def call(action, context, scope, **arguments):
    name = f"{action.__module__.rpartition('.')[2]}.{action.__name__}"
    known = ARGUMENTS | {"context": context, "scope": scope} | arguments
    parameters = inspect.signature(action).parameters
    return action(**{p: known.get(f"{name} {p}", known.get(p, "x")) for p in parameters})


@pytest.mark.parametrize("action", list(all_actions()))
def test_neither_a_reviewer_nor_a_key_that_only_reads_can_act_as_an_organizer(
    backend, scope, job, action
):
    # Whoever is on the committee may declare a conflict of their own.
    account = member(scope, "outsider" if action is members.declare_conflict else "r")
    for caller in (account, Caller("key", scope.organisation, read_only=True)):
        with pytest.raises((ForbiddenError, NotFoundError), match=r"may|organizer|You|for you"):
            call(action, context_of(backend, caller), scope, job=job)


@pytest.mark.parametrize(
    "action",
    [each for each in all_actions() if "scope" in inspect.signature(each.values[0]).parameters],
)
def test_a_conference_out_of_reach_cannot_be_acted_on(backend, scope, action):
    for caller in (Caller("key", "another"), Caller("key", scope.organisation, conference="other")):
        with pytest.raises((ForbiddenError, NotFoundError), match=r"no conference|limited|for you"):
            call(action, context_of(backend, caller), scope)


def test_a_reviewer_changes_their_own_archive_alone_and_is_named_in_the_audit_log(backend, scope):
    context = context_of(backend, member(scope))
    upload = OwnArchiveImport(upload=context.blobs.put(b""), reviewer="s", several=True)
    with pytest.raises(ForbiddenError):
        imports.start(context, scope, upload)
    archives.delete(context, scope, "r", None)
    with backend.database.read() as tx:
        assert tx.scalar(sa.select(sa.func.count()).select_from(schema.publications)) == 1
        [entry] = tx.execute(schema.audit_log.select())
    assert (entry.actor, entry.conference_id) == ("r@synthetic.example", scope.conference)
