"""A synthetic OpenReview venue, with what openreview-py asks of one."""

import json
from collections import defaultdict

from peerage.shared.synthetic.typesetting import typeset
from tests.support.platforms.serving import StandIn

VENUE = "Moss.example/2027/Conference"
CHAIRS, REVIEWERS = f"{VENUE}/Program_Chairs", f"{VENUE}/Reviewers"
AREA_CHAIRS, SENIORS = f"{VENUE}/Area_Chairs", f"{VENUE}/Senior_Area_Chairs"
_PAPER = VENUE + "/Submission${{2/head}/number}"
_EDGE = {
    "readers": [VENUE, f"{_PAPER}/Area_Chairs", "${2/tail}"],
    "nonreaders": [f"{_PAPER}/Authors"],
    "writers": [VENUE],
}


def _wrapped(**content):
    return {name: {"value": value} for name, value in content.items()}


class OpenReview(StandIn):
    password = "synthetic-password-7"

    def __init__(self, papers=4, members=6):
        super().__init__()
        self.groups = {
            CHAIRS: ["~Chair1"],
            REVIEWERS: [f"~Member{n}" for n in range(members)],
            AREA_CHAIRS: [],
            SENIORS: [],
        }
        self.papers = {f"p{n:05}": self._paper(n) for n in range(1, papers + 1)}
        self.replies = defaultdict(list)
        self.edges = defaultdict(list)  # by invitation
        self.configurations = {}
        self.pdf = typeset("Synthetic moss", "We count moss.", [])

    def add_edge(self, kind, head, tail, group=REVIEWERS, **more):
        self.edges[f"{group}/-/{kind}"].append({"head": head, "tail": tail, **more})

    def add_reply(self, paper, kind, signature, **content):
        under = f"{VENUE}/Submission{self.papers[paper]['number']}"
        reply = {"id": f"{paper}-{len(self.replies[paper])}", "forum": paper, "replyto": paper}
        reply |= {"invitations": [f"{under}/-/{kind}"], "signatures": [signature]}
        self.replies[paper].append(reply | {"content": _wrapped(**content)})

    def add_review(self, paper, person, rating):
        number = self.papers[paper]["number"]
        signature = f"{VENUE}/Submission{number}/Reviewer_{len(self.replies[paper]):04}"
        self.groups[signature] = [person]
        text = "It counts moss. " * 100
        self.add_reply(paper, "Official_Review", signature, merit=rating, soundness=2, review=text)

    def deploy(self, group=REVIEWERS):
        """Replaces a group's seats with its newest proposal, which has to be complete."""
        *_, note = (
            n for n in self.configurations.values() if n["invitations"][0].startswith(group)
        )
        assert note["content"]["status"]["value"] == "Complete"
        self.edges[f"{group}/-/Assignment"].clear()  # As `deploy_assignments` does, to overwrite.
        for edge in self.edges[f"{group}/-/Proposed_Assignment"]:
            if edge["label"] == note["content"]["title"]["value"]:
                self.add_edge("Assignment", edge["head"], edge["tail"], group)

    def held(self, group=REVIEWERS):
        return sorted((edge["head"], edge["tail"]) for edge in self.edges[f"{group}/-/Assignment"])

    def refusal(self, message, status=401):
        return {"name": "Error", "message": message, "status": status}

    def post_login(self, query, body):
        if json.loads(body)["password"] != self.password:
            return 400, self.refusal("Invalid username or password", 400)
        return {"token": self.token, "user": {"profile": {"id": "~Chair1"}}}

    def get_groups(self, query, body):
        if "prefix" in query:
            return {"groups": [{"id": name, "members": own} for name, own in self.groups.items()]}
        if query["id"] != VENUE:
            return 404, self.refusal("Group Not Found", 404)
        settings = _wrapped(
            submission_id=f"{VENUE}/-/Submission",
            reviewers_id=REVIEWERS,
            area_chairs_id=AREA_CHAIRS,
            senior_area_chairs_id=SENIORS,
            review_rating="merit",
        )
        return {"groups": [{"id": VENUE, "content": settings}]}

    def get_profiles(self, query, body):
        return {"profiles": [self._profile("~Chair1")]}

    def post_profiles_search(self, query, body):
        return {"profiles": [self._profile(name) for name in json.loads(body).get("ids", ())]}

    def get_notes(self, query, body):
        if person := query.get("content.authorids"):
            content = _wrapped(title=f"Moss by {person}", abstract="Green moss.", authors=[person])
            return {"notes": [{"id": f"by{person}", "readers": ["everyone"], "content": content}]}
        notes = self.papers if query["invitation"].endswith("/Submission") else self.configurations
        ids = [n for n in sorted(notes) if notes[n]["invitations"][0] == query["invitation"]]
        page = [name for name in ids if name > query.get("after", "")][: int(query["limit"])]
        return {"notes": [notes[n] | {"details": {"directReplies": self.replies[n]}} for n in page]}

    def get_edges(self, query, body):
        by_head = defaultdict(list)
        for edge in self.edges[query["invitation"]]:
            if query.get("label") in (None, edge.get("label")):
                kept = {name: edge[name] for name in query["select"].split(",") if name in edge}
                by_head[edge["head"]].append(kept)
        return {"groupedEdges": [{"id": {"head": h}, "values": own} for h, own in by_head.items()]}

    def get_attachment(self, query, body):
        return self.pdf

    def get_invitations(self, query, body):
        name = query["id"]
        if name.endswith("Proposed_Assignment"):
            return {"invitations": [{"id": name, "edge": _EDGE}]}
        options = {"enum": ["Accept (Oral)", "Accept (Poster)", "Reject"]}
        form = (
            _wrapped(decision={"param": options})
            if name.endswith("Decision")
            else _wrapped(match_group={"param": {"default": name.partition("/-/")[0]}})
        )
        return {"invitations": [{"id": name, "edit": {"note": {"content": form}}}]}

    def post_edges_bulk(self, query, body):
        edges = json.loads(body)
        for edge in edges:
            self.edges[edge["invitation"]].append(edge)
        return edges

    def post_notes_edits(self, query, body):
        edit = json.loads(body)
        note = edit["note"] | {"invitations": [edit["invitation"]]}
        if edit["invitation"].endswith("Configuration"):
            name = note.setdefault("id", f"c{len(self.configurations)}")
            self.configurations[name] = note
            return {"note": note}
        paper = f"p{int(edit['invitation'].split('/')[-3].removeprefix('Submission')):05}"
        if "id" in note:
            next(each for each in self.replies[paper] if each["id"] == note["id"]).update(note)
        else:
            decision = note["content"]["decision"]["value"]
            self.add_reply(paper, "Decision", edit["signatures"][0], decision=decision)
        return {"note": {"id": note.get("id", "new")}}

    def _paper(self, number):
        author = {"fullname": f"Writer{number} Reed", "username": f"~Writer{number}"}
        content = _wrapped(
            title=f"Moss {number}",
            abstract="We count moss. " * 70,
            authors=[author],
            pdf="/pdf/first.pdf",
            venueid=f"{VENUE}/Submission",
        )
        name = f"p{number:05}"
        invitations = [f"{VENUE}/-/Submission"]
        return {
            "id": name,
            "forum": name,
            "number": number,
            "invitations": invitations,
            "content": content,
        }

    def _profile(self, name):
        place = {"domain": f"{name[1:].lower()}.example"}
        content = {
            "names": [{"fullname": f"Syn {name[1:]}", "username": name}],
            "emails": [f"****@{place['domain']}"],
            "history": [{"institution": place}],
        }
        return {"id": name, "tmdate": 1, "content": content}
