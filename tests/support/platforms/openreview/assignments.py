"""What the site runs before and after one assignment edge is posted on its own."""

from tests.support.platforms.openreview.invitations import (
    AREA_CHAIRS,
    RefusedError,
    plain,
    review_name,
)

# Invitations to review that count as a place on the paper, by a part of their label.
_OPEN_INVITATIONS = ("invitation sent", "accepted", "pending sign up")


def check(venue, edge):
    """Runs the edge's pre-process. None of them looks at conflicts of interest."""
    group, _, kind = edge["invitation"].partition("/-/")
    committee = venue.committees[group]
    if not committee.is_on_papers:  # venue/invitation.py, set_assignment_invitation
        return
    if kind == "Assignment":
        (_check_removal if edge.get("ddate") else _check_addition)(venue, committee, edge)
    elif kind == "Proposed_Assignment" and "id" not in edge:
        _check_proposed(venue, committee, edge)


def process(venue, edge):
    """Runs an `Assignment` edge's process, which brings the paper's groups into line."""
    committee = venue.committees[edge["invitation"].partition("/-/")[0]]
    if not committee.is_on_papers:
        _move_senior(venue, edge)
        return
    # venue/process/assignment_post_process.py
    paper, person = edge["head"], edge["tail"]
    group = venue.paper_group(paper, committee.paper_group)
    seniors_group = venue.paper_group(paper, "Senior_Area_Chairs")
    brings_senior = "sync_sac_id" in plain(venue.invitations[edge["invitation"]]["content"])
    seniors = venue.seniors_of(person)[:1] if brings_senior else []
    is_member = person in venue.people_in(group)
    if not edge.get("ddate") and not is_member:
        venue.join(group, person)
        venue.join(committee.id, person)  # An outsider thus joins the committee.
        for senior in seniors:
            venue.join(seniors_group, senior)
        venue.mail.append((person, f"Assigned to paper {venue.number(paper)}"))
    elif edge.get("ddate") and is_member:
        if venue.find_edges(edge["invitation"], head=paper, tail=person):
            return  # A duplicate edge keeps the person on the paper.
        venue.leave(group, person)  # Nobody is told of a removal.
        for senior in seniors:  # even if another area chair of the paper has the same senior
            venue.leave(seniors_group, senior)


def _move_senior(venue, edge):
    # venue/process/sac_assignment_post_process.py: the senior follows the area chair's papers.
    move = venue.leave if edge.get("ddate") else venue.join
    for seat in venue.find_edges(f"{AREA_CHAIRS}/-/Assignment", tail=edge["head"]):
        move(venue.paper_group(seat["head"], "Senior_Area_Chairs"), edge["tail"])


def _check_addition(venue, committee, edge):
    # venue/process/assignment_pre_process.js
    def others(**fields):
        found = venue.find_edges(edge["invitation"], **fields)
        return [each for each in found if each["id"] != edge.get("id")]

    paper, person = edge["head"], edge["tail"]
    invitation = venue.settings.get(f"{committee.role}_invite_assignment_id")
    invited = {e["tail"]: e.get("label", "") for e in venue.find_edges(invitation, head=paper)}
    seated = [each["tail"] for each in others(head=paper)]
    awaited = [
        name
        for name, label in invited.items()
        if name not in seated and any(part in label.lower() for part in _OPEN_INVITATIONS)
    ]
    places = _places(venue, committee)
    if places and person not in invited and len(seated) + len(awaited) >= places:
        raise RefusedError(f"The paper's {places} places are all assigned or offered")
    quota = _quota(venue, committee, person)
    is_exempt = quota is None or invited.get(person) == "Accepted"
    # The count includes the person's edges to papers that have been withdrawn.
    if not is_exempt and len(others(tail=person)) >= quota:
        raise RefusedError(f"{person} is already at their quota of {quota}")


def _check_removal(venue, committee, edge):
    # venue/process/assignment_pre_process.js. Seniors are not anonymous, and are not checked.
    paper, person, form = edge["head"], edge["tail"], review_name(committee)
    if not form:
        return
    signature = venue.anonymous_ids(venue.paper_group(paper, committee.paper_group)).get(person)
    if not signature:  # as after a bulk post, or while the addition's process is still queued
        raise RefusedError(f"{person} cannot be removed, as they have no anonymous id here")
    if any(signature in reply["signatures"] for reply in venue.replies_of(paper, form)):
        raise RefusedError(f"{person} cannot be removed, as they have written their {form}")


def _check_proposed(venue, committee, edge):
    # venue/process/proposed_assignment_pre_process.js, to which a quota of 0 means the default.
    first = _committee_with_quotas(venue, committee)
    if edge.get("ddate") or not first:
        return
    proposal = venue.find_edges(edge["invitation"], label=edge.get("label"))
    quota = venue.quota(edge["tail"], first) or venue.default_quota(first)
    if quota is not None and sum(e["tail"] == edge["tail"] for e in proposal) >= quota:
        raise RefusedError(f"{edge['tail']} is already at their quota of {quota}")
    places = _places(venue, committee)
    if places and sum(e["head"] == edge["head"] for e in proposal) >= places:
        raise RefusedError(f"The paper's {places} places are all proposed")


def _places(venue, committee):
    """Returns the most people of a committee that one paper may have, or None."""
    of_venue = venue.settings.get(f"submission_assignment_max_{committee.role}")
    return venue.group_settings[committee.id].get("submission_assignment_max_reviewers", of_venue)


def _quota(venue, committee, person):
    first = _committee_with_quotas(venue, committee)
    return venue.quota(person, first) if first else None


def _committee_with_quotas(venue, committee):
    """Returns the role's first committee, whose quotas the pre-processes apply to all of them."""
    return venue.settings.get(f"{committee.role}_custom_max_papers_id", "").partition("/-/")[0]
