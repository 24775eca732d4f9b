"""The venue's names, its invitations, and the checks of a post against its invitation."""

import re
from dataclasses import dataclass

VENUE = "Moss.example/2027/Conference"
CHAIRS, REVIEWERS = f"{VENUE}/Program_Chairs", f"{VENUE}/Reviewers"
AREA_CHAIRS, SENIORS = f"{VENUE}/Area_Chairs", f"{VENUE}/Senior_Area_Chairs"
SUBMISSION, EDIT = f"{VENUE}/-/Submission", f"{VENUE}/-/Edit"
UNDER_REVIEW = f"{VENUE}/Submission"  # the `venueid` of a paper that can be assigned

_NUMBER = "${{2/head}/number}"
_PAPER = f"{VENUE}/Submission{_NUMBER}"
_SUPERIORS = {
    "reviewers": ["Senior_Area_Chairs", "Area_Chairs"],
    "area_chairs": ["Senior_Area_Chairs"],
    "senior_area_chairs": [],
}
_STATUSES = [
    *"Initialized Queued Running Cancelled Error Complete Deploying Deployed Undeploying".split(),
    *("No Solution", "Deployment Error", "Undeployment Error"),
]


class RefusedError(Exception):
    """The site refuses a request, or a button fails."""

    def __init__(self, message, status=400, name="Error", details=None, headers=None):
        super().__init__(message)
        self.status, self.headers = status, headers or {}
        self.body = {"name": name, "message": message, "status": status, "details": details or {}}


def not_found(message):
    # tools.py, get_group: a missing object is known by this name.
    return RefusedError(message, 404, "NotFoundError")


def invalid(message):
    # Inferred: the name and the wording. api/client.py says that validation answers with 400.
    return RefusedError(message, 400, "ValidationError")


def wrapped(**content):
    return {name: {"value": value} for name, value in content.items()}


def plain(content):
    return {name: field.get("value") for name, field in content.items()}


@dataclass(frozen=True)
class Committee:
    id: str
    role: str  # "reviewers", "area_chairs" or "senior_area_chairs"
    paper_group: str  # the last part of the id of a paper's group of these people
    is_on_papers: bool = True  # Seniors are assigned to area chairs, unless the venue says so.

    def invitation(self, kind):
        return f"{self.id}/-/{kind}"


def of_matching(committee):
    """Returns the invitations that setting up a committee's matching creates.

    venue/matching.py, setup. With automatic matching, `Assignment` is not yet among them.
    """
    quota = {
        "head": _param(type="group", const=committee.id),
        "weight": _param(enum=list(range(101))),  # It has no default until a deployment.
    }
    label = {"label": _param(regex=".*", optional=True)}
    return [
        _configuration(committee),
        _of_edges(committee, "Proposed_Assignment", _seat(committee) | label),
        _of_edges(committee, "Custom_Max_Papers", quota),
    ]


def of_assignment(committee):
    """Returns the invitation of deployed assignments, whose edges take no label.

    venue/invitation.py, set_assignment_invitation.
    """
    content = {"committee_role": committee.role}
    if committee.is_on_papers:
        content |= {"reviewers_id": committee.id, "reviewers_name": committee.paper_group}
    if committee.role != "senior_area_chairs":
        content |= {
            "review_name": review_name(committee),
            "reviewers_anon_name": anonymous_prefix(committee.paper_group),
            "submission_committee_name": committee.paper_group,
        }
    return _of_edges(committee, "Assignment", _seat(committee)) | {"content": wrapped(**content)}


def of_decision(paper, options):
    """Returns a paper's decision invitation.

    venue/invitation.py, set_decision_invitation; stages/default_content.py, decision_v2.
    """
    form = wrapped(
        title="Paper Decision",
        decision=_param(type="string", enum=list(options)),
        comment=_param(type="string", optional=True),
    )
    note = {"forum": paper["id"], "replyto": paper["id"], "content": form}
    name = f"{VENUE}/Submission{paper['number']}/-/Decision"
    return _invitation(name, maxReplies=1, edit={"signatures": [CHAIRS], "note": note})


def of_review(number, form, question, highest):
    """Returns a paper's review invitation, with only its rating.

    venue/invitation.py, set_review_invitation; stages/default_content.py, review_v2.
    """
    options = [{"value": n, "description": f"{n}: Synthetic"} for n in range(highest, 0, -1)]
    content = wrapped(**{question: _param(type="integer", enum=options)})
    return _invitation(f"{VENUE}/Submission{number}/-/{form}", edit={"note": {"content": content}})


def review_name(committee):
    """Returns the one form whose replies stop a removal, a deployment or an undeployment.

    It is the venue's first form, even for a committee that has a form of its own
    (venue/invitation.py, set_assignment_invitation; venue/matching.py, deploy_assignments). A new
    venue's area chairs can be removed even after a meta-review, as venue/helpers.py, get_venue,
    loads no stages. The stand-in refuses that, as a venue made from a request form does.
    """
    return {"reviewers": "Official_Review", "area_chairs": "Meta_Review"}.get(committee.role)


def anonymous_prefix(group):
    # venue/venue.py, get_anon_committee_name
    return group.removesuffix("s") + "_"


def completed(invitation, edge, number):
    """Returns an edge with the readers, nonreaders and writers that its invitation prescribes.

    Inferred from tests/test_icml_conference.py, whose chairs post edges without those fields.
    """
    values = {_NUMBER: str(number), "${2/head}": edge["head"], "${2/tail}": edge["tail"]}
    prescribed = {}
    for field in ("readers", "nonreaders", "writers"):
        groups = invitation["edge"][field]
        for placeholder, value in values.items():
            groups = [group.replace(placeholder, value) for group in groups]
        # Inferred from docs, how-to-upload-assignments-with-python.md: no other value will do.
        if set(edge.get(field, groups)) != set(groups):
            raise invalid(f"{field} must be {groups}")
        prescribed[field] = groups
    return {"signatures": [CHAIRS]} | edge | prescribed


def check_edge(invitation, edge):
    """Inferred: an edge has only its invitation's fields, and a weight within their bounds."""
    template = invitation["edge"]
    if unknown := edge.keys() - template.keys() - {"invitation"}:
        raise invalid(f"The edge must not have {', '.join(sorted(unknown))}")
    if edge.get("signatures", [CHAIRS]) not in ([VENUE], [CHAIRS]):
        raise invalid(f"A program chair signs as {CHAIRS} or {VENUE}")
    if not re.fullmatch("~.+|.+@.+", edge["tail"]):
        raise invalid("tail must be a profile")
    _check_value("weight", edge.get("weight"), template["weight"]["param"])


def check_note(invitation, edit, content):
    """Inferred: an edit has the invitation's signature, and the note then satisfies the form."""
    if edit.get("signatures") != invitation["edit"]["signatures"]:
        raise invalid(f"signatures must be {invitation['edit']['signatures']}")
    form, values = plain(invitation["edit"]["note"]["content"]), plain(content)
    if unknown := values.keys() - form.keys():
        raise invalid(f"The content must not have {', '.join(sorted(unknown))}")
    for name, field in form.items():
        param = field["param"] if isinstance(field, dict) else {"const": field}
        _check_value(name, values.get(name, param.get("const")), param)


def _check_value(name, value, param):
    if value is None:
        if not param.get("optional"):
            raise invalid(f"{name} is required")
    elif (
        (param.get("type") == "string" and not isinstance(value, str))
        or value != param.get("const", value)
        or value not in param.get("enum", [value])
        or ("minimum" in param and value < param["minimum"])
        or ("regex" in param and not re.fullmatch(param["regex"], value))
    ):
        raise invalid(f"{name} cannot be {value!r}")


def _param(**rules):
    return {"param": rules}


def _invitation(name, **fields):
    own = {"readers": [VENUE], "writers": [VENUE], "signatures": [VENUE], "invitees": [VENUE]}
    return {"id": name, "domain": VENUE, **own, **fields}


def _of_edges(committee, kind, fields):
    # venue/matching.py, _create_edge_invitation. No `maxReplies` is set, so a pair can have
    # several edges (tests/test_icml_conference.py removes such a duplicate).
    name = committee.invitation(kind)
    signers = [{"value": group, "optional": True} for group in (VENUE, CHAIRS)]
    template = {
        "id": _param(withInvitation=name, optional=True),
        "cdate": _param(optional=True, deletable=True),
        "ddate": _param(optional=True, deletable=True),
        "readers": [VENUE, "${2/tail}"],
        "nonreaders": [],
        "writers": [VENUE],
        "signatures": _param(items=signers, default=[CHAIRS]),
        # `options` only feeds the edge browser: the tail need not be on the committee.
        "tail": _param(type="profile", options={"group": committee.id}),
        "weight": _param(minimum=-1),
    }
    return _invitation(name, edge=template | fields)


def _seat(committee):
    # venue/invitation.py, set_assignment_invitation, in a venue with all three roles.
    if not committee.is_on_papers:
        head = _param(type="profile", inGroup=AREA_CHAIRS)
        return {"head": head, "readers": [VENUE, "${2/head}", "${2/tail}"]}
    superiors = [f"{_PAPER}/{name}" for name in _SUPERIORS[committee.role]]
    return {
        "head": _param(type="note", withVenueid=UNDER_REVIEW),
        "readers": [VENUE, *superiors, "${2/tail}"],
        "nonreaders": [f"{_PAPER}/Authors"],
        "writers": [VENUE, *superiors],
    }


def _configuration(committee):
    # venue/matching.py, _build_config_invitation, without the settings of particular solvers.
    def text(**rules):
        return _param(type="string", **rules)

    name, of = committee.invitation("Assignment_Configuration"), committee.invitation
    papers = f"{SUBMISSION}&content.venueid={UNDER_REVIEW}"
    counts = ("user_demand", "max_papers", "min_papers", "alternates")
    form = wrapped(
        title=text(regex="[^,;:]{1,250}"),
        **{count: text(regex="[0-9]+") for count in counts},
        paper_invitation=text(default=papers if committee.is_on_papers else AREA_CHAIRS),
        match_group=text(default=committee.id),
        scores_specification=_param(type="json", default={}, optional=True),
        aggregate_score_invitation=text(default=of("Aggregate_Score")),
        conflicts_invitation=text(default=of("Conflict")),
        assignment_invitation=text(const=of("Proposed_Assignment")),
        deployed_assignment_invitation=text(const=of("Assignment")),
        invite_assignment_invitation=text(const=of("Invite_Assignment")),
        custom_user_demand_invitation=text(default=of("Custom_User_Demands"), optional=True),
        custom_max_papers_invitation=text(default=of("Custom_Max_Papers"), optional=True),
        config_invitation=text(const=name),
        solver=text(enum="MinMax FairFlow Randomized FairSequence PerturbedMaximization".split()),
        status=text(enum=_STATUSES, default="Initialized"),
        error_message=text(optional=True),
        allow_zero_score_assignments=text(enum=["Yes", "No"], default="Yes", optional=True),
    )
    return _invitation(name, edit={"signatures": [VENUE], "note": {"content": form}})
