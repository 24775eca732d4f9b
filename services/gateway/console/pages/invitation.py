"""The page on which a prospect accepts or declines, by their link and with no account."""

from functools import partial
from pathlib import PurePosixPath

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError
from starlette.datastructures import FormData

from peerage.services.gateway.actions import edits, invitation_answers
from peerage.services.gateway.actions.context import ActionContext, RequestInfo
from peerage.services.gateway.console.toolkit.forms import FormDep, field, files
from peerage.services.gateway.console.toolkit.rendering import redirect, render
from peerage.services.gateway.console.toolkit.routes import OpenRoute, router_for
from peerage.services.gateway.http import problems
from peerage.services.gateway.readers import invitations
from peerage.shared.api.problems import Problem
from peerage.shared.api.recruiting import Acceptance
from peerage.shared.domain.fields import storable
from peerage.shared.errors import BadInputError
from peerage.shared.runtime.service import Backend, BackendDep

_LARGEST_UPLOAD = 50 * 2**20
_FIELDS = "name", "institution", "max_load", "links"


class _LinkRoute(OpenRoute):
    """A route for whoever holds a prospect's link, which is checked before any upload is read."""

    async def admit(self, request: Request, backend: Backend) -> None:
        await super().admit(request, backend)
        find = partial(invitations.owner, secret=request.path_params["secret"])
        owner = await run_in_threadpool(backend.database.read_once, find)
        request.state.prospect = invitations.caller_of(*owner)

    def limit(self, request: Request, backend: Backend) -> int:
        return min(_LARGEST_UPLOAD, backend.config.max_upload_bytes)


router = router_for(_LinkRoute, "/invitation/{secret}")


@router.get("")
def show_prospects_invitation(secret: str, request: Request, backend: BackendDep) -> Response:
    """Changes nothing, as mail scanners open links."""
    return _render(request, backend, secret, None, None)


@router.post("")
def answer_invitation(
    secret: str, request: Request, form: FormDep, backend: BackendDep
) -> Response:
    answer = field(form, "answer")
    # The path has the secret, so it stays out of the audit log.
    info = RequestInfo(f"{answer}_as_prospect", "/invitation", request.state.request_id)
    context = ActionContext(request.state.prospect, backend, info, [request.app.state.relay.nudge])
    try:
        if answer == "accept":
            invitation_answers.accept(context, secret, _acceptance(form), _numbered_files(form))
        elif answer == "decline":
            invitation_answers.decline(context, secret)
        else:
            raise BadInputError("Choose whether you accept or decline.")
    except (BadInputError, ValidationError) as error:
        refusal = edits.as_bad_input(error) if isinstance(error, ValidationError) else error
        return _render(request, backend, secret, problems.problem_of(refusal), form)
    return redirect(request.scope["path"])


def _acceptance(form: FormData) -> Acceptance:
    given: dict[str, object] = {n: field(form, n) for n in _FIELDS if field(form, n).strip()}
    if "links" in given:
        given["links"] = field(form, "links").replace(";", " ").split()
    if "main_subject" in form:
        others = [storable(str(each)) for each in form.getlist("subjects")]
        typed = field(form, "more_subjects").split(";")
        chosen = (each.strip() for each in (field(form, "main_subject"), *others, *typed))
        given["subjects"] = list(dict.fromkeys(filter(None, chosen)))
    return Acceptance.model_validate(given)


def _numbered_files(form: FormData) -> invitation_answers.Files:
    """Returns the form's files, numbered so that two with the same name can both be kept."""
    return [
        (f"{number}-{PurePosixPath(name).name}", content)
        for number, (name, content) in enumerate(files(form), 1)
    ]


def _render(
    request: Request, backend: Backend, secret: str, problem: Problem | None, form: FormData | None
) -> Response:
    with backend.database.read() as tx:
        invitation = invitations.find(tx, secret)
    status = problem.status if problem else 200
    return render(request, "invitation", status, invitation=invitation, problem=problem, form=form)
