"""The endpoints of OpenReview's API 2, as api/client.py calls them, for one program chair."""

import io
import json
import re
import zipfile
from collections import defaultdict

from tests.support.platforms.openreview import assignments, invitations, matcher
from tests.support.platforms.openreview.access import CHAIR
from tests.support.platforms.openreview.invitations import (
    CHAIRS,
    EDIT,
    REVIEWERS,
    VENUE,
    RefusedError,
    invalid,
    not_found,
    plain,
    wrapped,
)
from tests.support.platforms.openreview.server import Server
from tests.support.platforms.openreview.venue import Venue

_PAGE = 1000  # api/client.py: its `limit`, and its batches of profiles
_ATTACHMENTS = 50  # api/client.py, get_attachment
_DECISION = re.compile(rf"{re.escape(VENUE)}/Submission(\d+)/-/Decision")


class OpenReview(Venue, Server):
    password = "synthetic-password-7"

    def __init__(self, papers=4, members=6, *, seniors_on_papers=False):
        Venue.__init__(self, papers, members, seniors_on_papers=seniors_on_papers)
        Server.__init__(self, self.clock)
        # A process runs some time after its request is answered (docs, invitation/fields.md).
        # Here it runs at once, unless a test holds the queue and calls `run_processes` later.
        self.holds_processes = False
        self._queue, self._logs = [], []

    # What happens on the site

    def deploy(self, group=REVIEWERS, title=None):
        """Presses Deploy on the newest configuration, or the named one. May raise RefusedError."""
        matcher.deploy(self, group, title)

    def undeploy(self, group=REVIEWERS):
        """Presses Undeploy on the deployed configuration. May raise RefusedError."""
        matcher.undeploy(self, group)

    def unassign(self, paper, person, group=REVIEWERS):
        """Removes somebody in the edge browser (openreview-web, browser/ProfileEntity.js)."""
        edge, *_ = self.find_edges(f"{group}/-/Assignment", head=paper, tail=person)
        self._post_edge(edge | {"ddate": self.clock.millis()})

    def run_processes(self):
        while self._queue:
            edge = self._queue.pop(0)
            assignments.process(self, edge)
            self._logs.append({"id": edge["id"], "invitation": edge["invitation"], "status": "ok"})

    # Log-ins and profiles

    @property
    def is_chair(self):
        return CHAIR in self.groups[CHAIRS]

    def require_writer(self):
        if not self.is_chair:  # Inferred: the invitations invite only the venue and its chairs.
            raise RefusedError(f"{CHAIR} is not an invitee", 403, "ForbiddenError")

    def post_login(self, query, body):
        login = json.loads(body)
        if login["password"] != self.password:
            raise RefusedError("The username or the password is wrong")
        user = {"id": CHAIR, "profile": {"id": CHAIR}}
        return {"token": self.logins.issue(login.get("expiresIn")), "user": user}

    def get_profiles(self, query, body):
        return {"profiles": [self._profile(query.get("id", CHAIR))]}

    def post_profiles_search(self, query, body):
        search = json.loads(body)
        if any(len(names) > _PAGE for names in search.values()):  # Inferred from the batches.
            raise invalid(f"A search takes at most {_PAGE} names")
        found = [self._profile(name) for name in search.get("ids", ())]
        for address in search.get("confirmedEmails", ()):
            if owner := self.addresses.get(address):  # api/client.py, search_profiles
                found.append(self._profile(owner) | {"confirmedEmails": [address]})
        return {"profiles": found}

    # Groups

    def get_groups(self, query, body):
        if query.get("id") == VENUE:
            return {"groups": [self._group(VENUE) | {"content": wrapped(**self.settings)}]}
        if "id" in query and query["id"] not in self.groups:
            raise not_found(f"There is no group {query['id']}")
        names = [query["id"]] if "id" in query else self.groups
        names = [name for name in names if name.startswith(query.get("prefix", ""))]
        # Inferred: a list silently leaves out what the user may not read.
        for member in filter(None, (query.get("member"), not self.is_chair and CHAIR)):
            names = [name for name in names if member in self.groups[name]]
        return {"groups": [self._group(name) for name in _page(names, query)], "count": len(names)}

    def post_groups_edits(self, query, body):
        """Takes the edits of api/client.py's add_members_to_group and its opposite."""
        edit = json.loads(body)
        self._require_venue_edit(edit.get("invitation"), edit)
        name, members = edit["group"]["id"], edit["group"].get("members", {})
        if isinstance(members, list):
            self.groups[name], members = [], {"add": members}
        for person in members.get("add", ()):
            self.join(name, person)
        for member in members.get("remove", ()):
            self.leave(name, member)
        return edit | {"id": f"edit{len(self.writes)}", "domain": VENUE}

    def delete_groups_members_cache(self, query, body):
        return {"status": "ok"}  # api/client.py asks for this after each edit of members.

    def _group(self, name):
        group = {"id": name, "domain": VENUE, "signatures": [VENUE]}
        group |= {"members": self.groups.get(name, []), "anonids": self.is_anonymous(name)}
        settings = self.group_settings.get(name)
        return group | ({"content": wrapped(**settings)} if settings else {})

    # Invitations

    def get_invitations(self, query, body):
        # Inferred from venue/invitation.py, unexpire_invitation: a chair gets an expired one too.
        return {"invitations": [self._invitation(query["id"])]}

    def post_invitations_edits(self, query, body):
        """Changes an invitation's top-level fields, as venue/matching.py does to set a quota."""
        edit = json.loads(body)
        self._require_venue_edit(edit.get("invitations"), edit)
        name = edit["invitation"]["id"]
        before = {} if edit.get("replacement") else self.invitations.get(name, {})
        self.invitations[name] = _merged(before, edit["invitation"]) | {"domain": VENUE}
        return edit | {"id": f"edit{len(self.writes)}"}

    def _invitation(self, name):
        if name in self.invitations:
            return self.invitations[name]
        if self.has_decision_stage and (match := _DECISION.fullmatch(name)):
            paper = self.papers.get(f"p{int(match[1]):05}")
            # venue/invitation.py, set_decision_invitation: a withdrawn paper takes no decision.
            if paper and not self.is_withdrawn(paper["id"]):
                return invitations.of_decision(paper, self.decision_options)
        raise not_found(f"There is no invitation {name}")

    def _usable_invitation(self, name):
        # docs, invitation/fields.md: an `expdate` does not stop a writer, and a chair is one.
        # Inferred: a future `cdate` does, as that page gives no such exception for it.
        invitation = self._invitation(name)
        if invitation.get("cdate", 0) > self.clock.millis():
            raise RefusedError(f"The invitation {name} opens later")
        return invitation

    def _require_venue_edit(self, invitation, edit):
        if invitation != EDIT or edit.get("signatures") != [VENUE]:
            raise invalid(f"The stand-in takes this edit only through {EDIT}, signed by {VENUE}")

    # Notes

    def get_notes(self, query, body):
        if person := query.get("content.authorids"):  # tools.py, get_profiles
            notes = self.publications_of(person)
        else:
            notes = [note for note in self._notes() if _is_match(note, query)]
        if "id" in query and not notes:
            raise not_found(f"There is no note {query['id']}")
        key = "number" if query.get("sort", "").startswith("number") else "id"
        notes, total = sorted(notes, key=lambda note: note.get(key, 0)), len(notes)
        if "after" in query:
            notes = notes[[note["id"] for note in notes].index(query["after"]) + 1 :]
        page = _page(notes, query)
        for kind in {"directReplies", "replies"} & set(query.get("details", "").split(",")):
            page = [note | {"details": {kind: self.replies.get(note["id"], [])}} for note in page]
        return {"notes": page, "count": total}

    def post_notes_edits(self, query, body):
        edit = json.loads(body)
        invitation, given = self._usable_invitation(edit["invitation"]), edit["note"]
        paper = invitation["edit"]["note"].get("forum")
        siblings = self.replies_of(paper, "Decision") if paper else self.configurations.values()
        note = next((each for each in siblings if each["id"] == given.get("id")), None)
        if "id" in given and not note:
            raise not_found(f"There is no note {given['id']}")
        # docs, how-to-upload-assignments-with-python.md: an edit may give only what changes.
        content = _merged(note["content"] if note else {}, given.get("content", {}))
        invitations.check_note(invitation, edit, content)
        if not note and paper:
            if siblings:  # Inferred from `maxReplies`, whose refusal the client's tests show.
                raise RefusedError("The paper already has its one decision")
            note = self.add_reply(paper, "Decision", CHAIRS)
        elif not note:  # Nothing keeps two configurations from having one title.
            note = {"id": f"c{len(self.configurations):04}", "signatures": [VENUE]}
            self.configurations[note["id"]] = note
        note |= {"invitations": [invitation["id"]], "content": content}
        if paper:
            self._process_decision(paper, plain(content)["decision"])
        return edit | {"id": f"edit{len(self.writes)}", "note": given | {"id": note["id"]}}

    def _notes(self):
        yield from self.papers.values()
        yield from self.configurations.values()
        for replies in self.replies.values():
            yield from replies

    def _process_decision(self, paper, decision):
        # venue/process/decision_process.py. Every edit mails the authors, if the venue mails them
        # at all and they may read the decision. The paper's `venueid` stays as it is.
        authors = self.paper_group(paper, "Authors")
        is_accepted = decision in self.settings["accept_decision_options"]
        (self.join if is_accepted else self.leave)(self.settings["authors_accepted_id"], authors)
        if self.settings["decision_email_authors"]:
            self.mail.append((authors, f"Decision on paper {self.number(paper)}"))

    # Attachments

    def get_attachment(self, query, body):
        """Returns one paper's PDF, or a zip of several, however they were asked for.

        Inferred from tools.py, get_all_attachments. No source says what a batch with a missing
        file gives. Here it fails as a whole, which is the harder case for a client.
        """
        papers = list(dict.fromkeys(query.get("ids", query.get("id", "")).split(",")))
        if len(papers) > _ATTACHMENTS:
            raise invalid(f"ids must not have more than {_ATTACHMENTS} items")
        files = {paper: self._pdf(paper) for paper in papers}
        if len(papers) == 1:
            return files[papers[0]]
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as zipped:
            for paper in reversed(papers):  # No source promises the order of the request.
                zipped.writestr(_file_name(self.papers[paper]), files[paper])
        return archive.getvalue()

    def _pdf(self, paper):
        has_field = "pdf" in self.papers.get(paper, {}).get("content", ())
        if not (has_field and (pdf := self.pdfs.get(paper, self.pdf))):
            raise not_found(f"The note {paper} has no pdf")
        return pdf

    # Edges

    def get_edges(self, query, body):
        edges = self._edges(query)
        fields = query["select"].split(",") if "select" in query else None

        def selected(edge):
            return {name: edge[name] for name in fields if name in edge} if fields else edge

        if not (key := query.get("groupBy")):
            return {"edges": [selected(edge) for edge in _page(edges, query)], "count": len(edges)}
        # Inferred from venue/matching.py, which never pages them: groups all come in one reply.
        groups = defaultdict(list)
        for edge in edges:
            groups[edge[key]].append(selected(edge))
        return {"groupedEdges": [{"id": {key: n}, "values": own} for n, own in groups.items()]}

    def get_edges_count(self, query, body):
        return {"count": len(self._edges(query))}

    def post_edges(self, query, body):
        return self._post_edge(json.loads(body))

    def post_edges_bulk(self, query, body):
        """Stores edges with no pre-process and no process, so that nobody joins a paper's group.

        Inferred from venue/matching.py, deploy_assignments, which fills the groups itself, and from
        docs, how-to-upload-assignments-with-python.md. Inferred too: one bad edge refuses them all,
        and only new edges are taken, as the library changes existing edges one at a time.
        """
        edges = json.loads(body)
        if any("id" in edge for edge in edges):
            raise invalid("A bulk post cannot change an edge")
        return [self.store_edge(edge) for edge in [self._checked(edge) for edge in edges]]

    def delete_edges(self, query, body):
        self.discard_edges(self._edges(json.loads(body)))
        return {"status": "ok"}

    def get_logs_process(self, query, body):
        """Inferred from api/client.py: a process is logged under the id of what was posted."""
        asked = {name: query[name] for name in ("id", "invitation", "status") if name in query}
        return {"logs": [log for log in reversed(self._logs) if asked.items() <= log.items()]}

    def _edges(self, query):
        # Inferred from venue/matching.py, deploy_assignments, which asks for seniors' edges in any
        # venue: an invitation that doesn't exist has no edges, and is no error.
        name = query["invitation"]
        asked = {field: query[field] for field in ("id", "head", "tail", "label") if field in query}
        edges = self.edges[name] + (self.trash[name] if query.get("trash") == "true" else [])
        return [edge for edge in edges if self.is_chair and asked.items() <= edge.items()]

    def _post_edge(self, edge):
        """Adds an edge, or changes the edge with this id. A `ddate` removes it."""
        name = edge["invitation"]
        if "id" in edge:
            known = self._edges({"invitation": name, "id": edge["id"], "trash": "true"})
            if not known:
                raise not_found(f"There is no edge {edge['id']}")
        edge = self._checked(_merged({}, edge))
        assignments.check(self, edge)
        edge = self.store_edge(edge)
        if name.endswith("/-/Assignment"):
            self._queue.append(edge)
            if not self.holds_processes:
                self.run_processes()
        return edge

    def _checked(self, edge):
        invitation = self._usable_invitation(edge["invitation"])
        invitations.check_edge(invitation, edge)
        # Inferred from the rules' names, and applied to a removal as well.
        head, rules = edge["head"], invitation["edge"]["head"]["param"]
        if "withVenueid" in rules:
            content = plain(self.papers[head]["content"]) if head in self.papers else {}
            is_valid = content.get("venueid") == rules["withVenueid"]
        else:
            is_valid = head in self.groups.get(rules.get("inGroup"), [rules.get("const")])
        if not is_valid:
            raise invalid(f"head {head} does not satisfy {rules}")
        return invitations.completed(invitation, edge, self.number(head))


def _page(items, query):
    if query.get("stream") == "true":  # api/client.py, get_all_groups and get_all_edges
        return items
    start = int(query.get("offset", 0))
    return items[start : start + min(int(query.get("limit", _PAGE)), _PAGE)]


def _is_match(note, query):
    if "invitation" in query and query["invitation"] not in note["invitations"]:
        return False
    for name, wanted in query.items():
        if name in ("id", "forum") and note.get(name) != wanted:
            return False
        if name.startswith("content."):
            value = note["content"].get(name.removeprefix("content."), {}).get("value")
            if value not in wanted.split(","):  # venue/venue.py, get_submissions
                return False
    return True


def _merged(before, changes):
    """Applies an edit's fields. `{"delete": true}` removes one (tests/test_icml_conference.py)."""
    return {name: value for name, value in (before | changes).items() if value != {"delete": True}}


def _file_name(paper):
    """Returns a PDF's name in a zip: the paper's number and title, and not its id.

    Inferred from a draft in pull request 3143 of openreview-py, which imitated the server's names.
    """
    words = f"{paper['number']}_{paper['content']['title']['value']}".strip()
    return re.sub("[^A-Za-z0-9]+", "_", words)[:30] + ".pdf"
