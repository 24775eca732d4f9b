"""The venue's records, which a test sets up and inspects without going through the API."""

from collections import defaultdict
from itertools import count

from peerage.shared.synthetic.typesetting import typeset
from tests.support.platforms.openreview import invitations
from tests.support.platforms.openreview.access import CHAIR, Clock
from tests.support.platforms.openreview.invitations import (
    AREA_CHAIRS,
    CHAIRS,
    EDIT,
    REVIEWERS,
    SENIORS,
    SUBMISSION,
    UNDER_REVIEW,
    VENUE,
    Committee,
    anonymous_prefix,
    plain,
    wrapped,
)

_ROLE_LISTS = {"reviewers": "reviewer_roles", "area_chairs": "area_chair_roles"}


class Venue:
    def __init__(self, papers, members, *, seniors_on_papers):
        self.clock = Clock()
        self.settings = _settings(seniors_on_papers)  # the content of the venue's own group
        self.groups = {CHAIRS: [CHAIR]}  # members, by group
        self.group_settings = defaultdict(dict)  # the content of a committee's group
        self.committees, self.invitations = {}, {}
        self.papers = {f"p{n:05}": self._paper(n) for n in range(1, papers + 1)}
        self.replies = defaultdict(list)  # by paper
        self.configurations = {}
        self.edges = defaultdict(list)  # by invitation
        self.trash = defaultdict(list)  # the edges that have a `ddate`, by invitation
        self.publications = {}  # notes, by author. Anybody who is not listed has one.
        self.addresses = {}  # profile ids, by confirmed address
        self.mail = []  # the recipient and the subject of each mail that the site has sent
        self.pdf = typeset("Synthetic moss", "We count moss.", [])
        self.pdfs = {}  # by paper: a PDF other than `pdf`, or None for a file that is lost
        self.has_decision_stage = True
        # stages/venue_stages.py, DecisionStage
        self.offer_decisions("Accept (Oral)", "Accept (Poster)", "Reject")
        self._serial = count(1)
        self._anonymous_ids = defaultdict(dict)  # by paper group, and then by person
        self._set_up(Committee(REVIEWERS, "reviewers", "Reviewers"))
        self._set_up(Committee(AREA_CHAIRS, "area_chairs", "Area_Chairs"))
        seniors = Committee(SENIORS, "senior_area_chairs", "Senior_Area_Chairs", seniors_on_papers)
        self._set_up(seniors)
        self.groups[REVIEWERS] = [f"~Member{n}" for n in range(members)]

    # Setting up

    def add_committee(self, name, members, role="reviewers", *, is_separate=False):
        """Adds another committee of "reviewers" or "area_chairs", and returns its group's id.

        A role's committees either share one group on each paper, or are all separate
        (venue/venue.py, get_submission_committee_name). Separate reviewers get a review form of
        their own (workflows/workflow_process/conference_review_workflow_deployment.py).
        """
        names = self.settings[_ROLE_LISTS[role]]
        paper_groups = self.settings[f"submission_{_ROLE_LISTS[role]}"]
        names.append(name)
        if is_separate:
            paper_groups.append(name)
        assert len(paper_groups) in (1, len(names)), "Separate all of a role's committees, or none"
        if is_separate and role == "reviewers":
            self.settings["review_names"].append(f"{name}_Review")  # venue/group.py
        committee = Committee(f"{VENUE}/{name}", role, paper_groups[-1])
        self._set_up(committee)
        self.groups[committee.id] = list(members)
        return committee.id

    def offer_decisions(self, *options, accepting=None):
        """Sets the decision form's options.

        A new venue has only Accept and Reject
        (workflows/workflow_process/conference_review_workflow_deployment.py).
        """
        self.decision_options = list(options)
        by_name = [name for name in options if "accept" in name.lower()]  # stages/venue_stages.py
        self.settings["accept_decision_options"] = list(accepting or by_name)

    def add_edge(self, kind, head, tail, group=REVIEWERS, **more):
        """Adds an edge with no check and no mail. An assignment also joins the paper's group."""
        name = f"{group}/-/{kind}"
        edge = {"invitation": name, "head": head, "tail": tail, **more}
        if kind == "Conflict":
            # The site's own conflicts weigh -1 (venue/matching.py, _build_note_conflicts). To the
            # matcher, 0 is no constraint and 1 asks for the pair
            # (openreview-matcher, solvers/simple_solver.py).
            edge = {"weight": -1, "label": "Conflict"} | edge
        elif kind == "Assignment":
            committee = self.committees[group]
            if name not in self.invitations:  # as with manual matching: venue/matching.py, setup
                self.open_assignments(group)
            edge = {"weight": 1} | edge
            edge = invitations.completed(self.invitations[name], edge, self.number(head))
            if committee.is_on_papers:
                self.join(self.paper_group(head, committee.paper_group), tail)
        return self.store_edge(edge)

    def open_assignments(self, group=REVIEWERS, *, in_seconds=0):
        """Creates a committee's `Assignment` invitation, as a deployment does.

        A new venue has it from the start, with a future `cdate`
        (venue/venue.py, set_assignment_invitations).
        """
        invitation = invitations.of_assignment(self.committees[group])
        invitation["cdate"] = self.clock.millis() + 1000 * in_seconds
        if group == AREA_CHAIRS and not self.settings["sac_paper_assignments"]:
            # venue/invitation.py, set_assignment_invitation: only for the first such committee.
            invitation["content"] |= wrapped(
                sync_sac_id=f"{VENUE}/Submission{{number}}/Senior_Area_Chairs",
                sac_assignment_id=f"{SENIORS}/-/Assignment",
            )
        self.invitations[invitation["id"]] = invitation

    def add_publication(self, person, title, *, readers=("everyone",)):
        """Gives somebody a publication, in place of the default one. Returns the note's id."""
        note = self._publication(f"n{next(self._serial):05}", person, title, readers)
        self.publications.setdefault(person, []).append(note)
        return note["id"]

    def select_expertise(self, person, publication, label="Exclude", group=REVIEWERS):
        """Marks a publication as its author would. A venue uses either Exclude or Include.

        venue/invitation.py, set_expertise_selection_invitations. With Include, somebody who has
        marked nothing keeps every publication (openreview-expertise, create_dataset.py).
        """
        self.add_edge("Expertise_Selection", publication, person, group, label=label)

    def add_reply(self, paper, kind, signature, **content):
        reply = {"id": f"{paper}-{len(self.replies[paper])}", "forum": paper, "replyto": paper}
        reply |= {"invitations": [self.paper_group(paper, f"-/{kind}")], "signatures": [signature]}
        self.replies[paper].append(reply | {"content": wrapped(**content)})
        return self.replies[paper][-1]

    def add_review(self, paper, person, rating, group=REVIEWERS):
        """Adds a member's review or meta-review, on the form of their committee."""
        committee = self.committees[group]
        signature = self._anonymous_id(self.paper_group(paper, committee.paper_group), person)
        if committee.role == "area_chairs":
            return self.add_reply(paper, "Meta_Review", signature, recommendation=rating)
        place = self.settings["submission_reviewer_roles"].index(committee.paper_group)
        form, text = self.settings["review_names"][place], "It counts moss. " * 100
        # `review_rating` is one name for the whole venue, and another form need not have that
        # field. The default form calls it `rating` (stages/default_content.py, review_v2).
        score = {"rating" if place else self.settings["review_rating"]: rating}
        return self.add_reply(paper, form, signature, **score, soundness=2, review=text)

    def withdraw(self, paper):
        # The note keeps its invitation, and gets another `venueid` (venue/group.py).
        self.papers[paper]["content"] |= wrapped(venueid=self.settings["withdrawn_venue_id"])

    def set_default_quota(self, papers, group=REVIEWERS):
        self._quota_rules(group)["default"] = papers

    # Inspecting

    def held(self, group=REVIEWERS):
        """Returns the pairs of a committee's assignment edges, duplicates included."""
        return sorted((edge["head"], edge["tail"]) for edge in self.edges[f"{group}/-/Assignment"])

    def admitted(self, group=REVIEWERS):
        """Returns the pairs in the papers' groups, which are what lets somebody review a paper."""
        name = self.committees[group].paper_group
        return sorted(
            (paper, person)
            for paper in self.papers
            for person in self.people_in(self.paper_group(paper, name))
        )

    def default_quota(self, group=REVIEWERS):
        return self._quota_rules(group).get("default")

    def quota(self, person, group=REVIEWERS):
        """Returns a member's own quota, or else the default, or None if there is no limit.

        venue/process/assignment_pre_process.js
        """
        own = self.find_edges(f"{group}/-/Custom_Max_Papers", tail=person)
        return own[0]["weight"] if own else self.default_quota(group)

    def decisions(self):
        return {
            paper: plain(reply["content"])["decision"]
            for paper in self.papers
            for reply in self.replies_of(paper, "Decision")
        }

    # For the processes, the matcher and the API

    def number(self, paper):
        return self.papers[paper]["number"] if paper in self.papers else None

    def is_withdrawn(self, paper):
        # venue/venue.py, get_submissions, which leaves out withdrawn and desk-rejected papers.
        gone = (self.settings["withdrawn_venue_id"], self.settings["desk_rejected_venue_id"])
        return self.papers[paper]["content"]["venueid"]["value"] in gone

    def paper_group(self, paper, name):
        return f"{VENUE}/Submission{self.number(paper)}/{name}"

    def replies_of(self, paper, kind):
        invitation = self.paper_group(paper, f"-/{kind}")
        return [reply for reply in self.replies[paper] if invitation in reply["invitations"]]

    def find_edges(self, invitation, **fields):
        return [edge for edge in self.edges[invitation] if fields.items() <= edge.items()]

    def store_edge(self, edge):
        """Saves a new edge, or replaces the edge that has its id."""
        live, trash = self.edges[edge["invitation"]], self.trash[edge["invitation"]]
        if "id" in edge:
            for edges in (live, trash):
                edges[:] = [each for each in edges if each["id"] != edge["id"]]
        else:
            edge = {"id": f"e{next(self._serial):07}"} | edge
        (trash if edge.get("ddate") else live).append(edge)
        return edge

    def discard_edges(self, edges):
        """Inferred from venue/matching.py, which edits the groups itself: no process runs."""
        for edge in list(edges):
            self.store_edge(edge | {"ddate": self.clock.millis()})

    def seniors_of(self, area_chair):
        return [e["tail"] for e in self.find_edges(f"{SENIORS}/-/Assignment", head=area_chair)]

    def is_anonymous(self, group):
        """Returns whether a group lists anonymous ids, each of them a group of one person.

        venue/invitation.py, set_submission_reviewer_group_invitation; api/client.py, get_group.
        """
        parent, _, name = group.rpartition("/")
        return parent.startswith(UNDER_REVIEW) and any(
            name in self.settings[f"submission_{roles}"] for roles in _ROLE_LISTS.values()
        )

    def anonymous_ids(self, group):
        """Returns a paper group's anonymous ids, by person. Inferred: they outlast a removal."""
        return self._anonymous_ids[group]

    def people_in(self, group):
        members = self.groups.get(group, [])
        return [self.groups[m][0] for m in members] if self.is_anonymous(group) else list(members)

    def join(self, group, person):
        member = self._anonymous_id(group, person) if self.is_anonymous(group) else person
        if member not in self.groups.setdefault(group, []):
            self.groups[group].append(member)

    def leave(self, group, member):
        gone = (member, self.anonymous_ids(group).get(member))
        self.groups[group] = [each for each in self.groups.get(group, ()) if each not in gone]

    def publications_of(self, person):
        default = self._publication(f"by{person}", person, f"Moss by {person}", ["everyone"])
        return self.publications.get(person, [default])

    def _anonymous_id(self, group, person):
        known = self.anonymous_ids(group)
        if person not in known:
            known[person] = f"{anonymous_prefix(group)}{len(known):04}"
            self.groups[known[person]] = [person]
        return known[person]

    def _set_up(self, committee):
        self.committees[committee.id], self.groups[committee.id] = committee, []
        for paper in self.papers:  # venue/invitation.py: a paper's groups precede its assignment.
            self.groups.setdefault(self.paper_group(paper, committee.paper_group), [])
        self.invitations |= {each["id"]: each for each in invitations.of_matching(committee)}

    def _quota_rules(self, group):
        return self.invitations[f"{group}/-/Custom_Max_Papers"]["edge"]["weight"]["param"]

    def _paper(self, number):
        author = {"fullname": f"Writer{number} Reed", "username": f"~Writer{number}"}
        content = wrapped(
            title=f"Moss {number}",
            abstract="We count moss. " * 70,
            authors=[author],
            pdf="/pdf/first.pdf",
            venueid=UNDER_REVIEW,
        )
        name = f"p{number:05}"
        note = {"id": name, "forum": name, "number": number, "domain": VENUE}
        return note | {"invitations": [SUBMISSION], "content": content}

    def _publication(self, name, person, title, readers):
        content = wrapped(title=title, abstract="Green moss.", authors=[person])
        return {"id": name, "readers": list(readers), "content": content}

    def _profile(self, name):
        place = {"domain": f"{name[1:].lower()}.example"}
        content = {
            "names": [{"fullname": f"Syn {name[1:]}", "username": name}],
            "emails": [f"****@{place['domain']}"],  # Inferred: masked even for a chair.
            "history": [{"institution": place}],
        }
        return {"id": name, "tmdate": 1, "content": content}


def _settings(seniors_on_papers):
    # venue/group.py, create_venue_group. Each `…_id` names only its role's first committee.
    return {
        "subtitle": "Moss 2027",
        "meta_invitation_id": EDIT,
        "submission_id": SUBMISSION,
        "submission_name": "Submission",
        "submission_venue_id": UNDER_REVIEW,
        "withdrawn_venue_id": f"{VENUE}/Withdrawn_Submission",
        "desk_rejected_venue_id": f"{VENUE}/Desk_Rejected_Submission",
        "rejected_venue_id": f"{VENUE}/Rejected_Submission",
        "automatic_reviewer_assignment": True,
        "program_chairs_id": CHAIRS,
        "authors_accepted_id": f"{VENUE}/Authors/Accepted",
        "reviewers_id": REVIEWERS,
        "reviewers_name": "Reviewers",
        "reviewer_roles": ["Reviewers"],
        "submission_reviewer_roles": ["Reviewers"],
        "reviewers_assignment_id": f"{REVIEWERS}/-/Assignment",
        "reviewers_invite_assignment_id": f"{REVIEWERS}/-/Invite_Assignment",
        "reviewers_custom_max_papers_id": f"{REVIEWERS}/-/Custom_Max_Papers",
        "area_chairs_id": AREA_CHAIRS,
        "area_chairs_name": "Area_Chairs",
        "area_chair_roles": ["Area_Chairs"],
        "submission_area_chair_roles": ["Area_Chairs"],
        "area_chairs_assignment_id": f"{AREA_CHAIRS}/-/Assignment",
        "area_chairs_custom_max_papers_id": f"{AREA_CHAIRS}/-/Custom_Max_Papers",
        "senior_area_chairs_id": SENIORS,
        "senior_area_chairs_name": "Senior_Area_Chairs",
        "senior_area_chair_roles": ["Senior_Area_Chairs"],
        "senior_area_chairs_assignment_id": f"{SENIORS}/-/Assignment",
        "sac_paper_assignments": seniors_on_papers,
        "bid_name": "Bid",
        "review_name": "Official_Review",
        "review_names": ["Official_Review"],
        "review_rating": "merit",
        "meta_review_name": "Meta_Review",
        "meta_review_recommendation": "recommendation",
        "decision_name": "Decision",
        "decision_field_name": "decision",
        "decision_email_authors": False,
    }
