"""The Deploy and Undeploy buttons of a committee's assignments page."""

from tests.support.platforms.openreview.invitations import (
    RefusedError,
    plain,
    review_name,
    wrapped,
)

_COPIED = ("head", "tail", "weight", "readers", "nonreaders", "writers", "signatures")


def deploy(venue, group, title):
    """Replaces a committee's assignment with a proposal, and resets its default quota."""
    notes = _configurations(venue, group)
    note = _chosen(notes, title)
    # openreview-web, app/assignments/V2Assignments.js; workflows/process/
    # deploy_assignments_process.py does the same for the deployment that a new venue schedules.
    page = venue.invitations[f"{group}/-/Assignment_Configuration"].get("content", {})
    is_repeatable = plain(page).get("multiple_deployments")
    if not is_repeatable and any(_value(each, "status") == "Deployed" for each in notes):
        raise RefusedError("The page has no Deploy button while a configuration is deployed")
    # openreview-matcher, service/routes.py, deploy
    if _value(note, "status") not in ("Complete", "Deployment Error"):
        raise RefusedError("Only a complete configuration can be deployed")
    # venue/matching.py, deploy: both invitations change even if the deployment then fails.
    committee = venue.committees[group]
    venue.open_assignments(group)
    venue.invitations[committee.invitation("Proposed_Assignment")]["expdate"] = venue.clock.millis()
    proposal = _proposal(venue, committee, note)
    if committee.is_on_papers:
        # openreview-matcher, service/openreview_interface.py, Deployment: it always overwrites.
        _require_no_reviews(venue, committee, note, "Deployment Error")
        _replace_paper_groups(venue, committee, proposal)
        venue.discard_edges(venue.edges[committee.invitation("Assignment")])
    # Seniors' edges to area chairs are only added, and reach no paper until the area chairs are
    # deployed (venue/matching.py, deploy_sac_assignments). No quota is checked, and no mail sent.
    for edge in proposal:
        copied = {name: edge[name] for name in _COPIED if name in edge}
        venue.store_edge(copied | {"invitation": committee.invitation("Assignment")})
    # venue/matching.py, deploy: `max_papers` becomes the quota of everybody who has no
    # Custom_Max_Papers edge. `user_demand` and `min_papers` are not read.
    venue.set_default_quota(int(_value(note, "max_papers")), group)
    note["content"] |= wrapped(status="Deployed")


def undeploy(venue, group):
    """Removes the deployed proposal's pairs. Pairs added since stay, as does the default quota."""
    # openreview-matcher, service/routes.py, undeploy
    statuses = ("Deployed", "Undeployment Error")
    notes = [each for each in _configurations(venue, group) if _value(each, "status") in statuses]
    committee, note = venue.committees[group], _chosen(notes, None)
    deployed = committee.invitation("Assignment")
    # venue/matching.py, undeploy_assignments and undeploy_sac_assignments
    _require_no_reviews(venue, committee, note, "Undeployment Error")
    for edge in _proposal(venue, committee, note):
        head, person = edge["head"], edge["tail"]
        venue.discard_edges(venue.find_edges(deployed, head=head, tail=person)[-1:])
        if committee.is_on_papers:
            venue.leave(venue.paper_group(head, committee.paper_group), person)
        for senior in _seniors(venue, committee, person):
            venue.leave(venue.paper_group(head, "Senior_Area_Chairs"), senior)
    if committee.is_on_papers:  # venue/matching.py, undeploy
        venue.invitations[deployed]["expdate"] = venue.clock.millis()
        venue.invitations[committee.invitation("Proposed_Assignment")].pop("expdate", None)
    note["content"] |= wrapped(status="Complete")


def _replace_paper_groups(venue, committee, proposal):
    # venue/matching.py, deploy_assignments
    for edge in venue.edges[committee.invitation("Assignment")]:
        if not venue.is_withdrawn(edge["head"]):
            venue.leave(venue.paper_group(edge["head"], committee.paper_group), edge["tail"])
    for edge in proposal:
        venue.join(venue.paper_group(edge["head"], committee.paper_group), edge["tail"])
        for senior in _seniors(venue, committee, edge["tail"]):  # The last one replaces the rest.
            venue.groups[venue.paper_group(edge["head"], "Senior_Area_Chairs")] = [senior]


def _require_no_reviews(venue, committee, note, status):
    form = review_name(committee)
    papers = (paper for paper in venue.papers if not venue.is_withdrawn(paper))
    if form and any(venue.replies_of(paper, form) for paper in papers):
        message = "The assignments cannot be replaced or deleted, as reviews have been written."
        note["content"] |= wrapped(status=status, error_message=message)
        raise RefusedError(message)


def _proposal(venue, committee, note):
    invitation = committee.invitation("Proposed_Assignment")
    edges = venue.find_edges(invitation, label=_value(note, "title"))
    return [e for e in edges if not (committee.is_on_papers and venue.is_withdrawn(e["head"]))]


def _seniors(venue, committee, person):
    follows = committee.role == "area_chairs" and not venue.settings["sac_paper_assignments"]
    return venue.seniors_of(person) if follows else []


def _configurations(venue, group):
    invitation = f"{group}/-/Assignment_Configuration"
    return [note for note in venue.configurations.values() if invitation in note["invitations"]]


def _chosen(notes, title):
    fitting = [note for note in notes if title in (None, _value(note, "title"))]
    if not fitting:
        raise RefusedError("The page lists no such configuration")
    return fitting[-1]


def _value(note, name):
    return note["content"][name]["value"]
