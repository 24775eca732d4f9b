"""A synthetic HotCRP, which behaves as a real one was seen to."""

import csv
import hashlib
import io

from peerage.shared.synthetic.typesetting import typeset
from tests.support.folders import zipped
from tests.support.platforms.serving import StandIn

_TYPES = {"primary": 4, "metareview": 5}


def _table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(), *rows])
    return text.getvalue().encode()


class HotCrp(StandIn):
    def __init__(self, papers=4, members=6):
        super().__init__()
        self.roles = ["chair", "pc"]
        self.members = [f"r{n}@u{n}.example" for n in range(members)]
        self.papers = {
            n: {
                "pid": n,
                "title": f"Moss {n}",
                "abstract": "We count moss. " * 70,
                "authors": [{"email": f"a{n}@lab{n}.example"}],
                "status": "submitted",
                "pc_conflicts": {},
            }
            for n in range(1, papers + 1)
        }
        self.pdfs = dict.fromkeys(self.papers, typeset("Synthetic moss", "We count moss.", []))
        self.seats = {n: {} for n in self.papers}  # by address: the type, and the score if written
        self.preferences = {n: {} for n in self.papers}
        self.possible_conflicts = {n: {} for n in self.papers}
        self.others_papers = set()  # that the chair cannot administer
        self.decisions = {"Accept (talk)": "accept", "Declined": "reject", "Out": "desk_reject"}

    def held(self):
        return {(str(n), address) for n, own in self.seats.items() for address in own}

    def refusal(self, message):
        return {"ok": False, "message_list": [{"status": 2, "message": f"<0>{message}"}]}

    def get_api_whoami(self, query, body):
        return {"ok": True, "email": "chair@conf.example", "roles": self.roles}

    def get_api_pc(self, query, body):
        people = [{"name": f"Syn {n}", "email": a, "uid": n} for n, a in enumerate(self.members)]
        return {"ok": True, "pc": people}

    def get_api_settings(self, query, body):
        names = [{"name": name, "category": own} for name, own in self.decisions.items()]
        return {"ok": True, "settings": {"decision": names}}

    def get_api_search(self, query, body):
        out = {n for n, paper in self.papers.items() if paper["status"] == "withdrawn"}
        hidden = self.others_papers | out if query["t"] == "alladmin" else ()
        found = [n for n in self._found(query) if n not in hidden]
        if "f" not in query:
            return {"ok": True, "ids": found}
        blank = {f"potentialconflict:{address}": "" for address in self.members}
        rows = [
            blank
            | {"pid": n}
            | {f"potentialconflict:{a}": text for a, text in self.possible_conflicts[n].items()}
            for n in found
        ]
        return {"ok": True, "ids": found, "papers": rows}

    def get_api_papers(self, query, body):
        def document(n):
            return {"mimetype": "application/pdf", "hash": hashlib.sha256(self.pdfs[n]).hexdigest()}

        papers = [self.papers[n] | {"submission": document(n)} for n in self._found(query)]
        return {"ok": True, "papers": papers}

    def get_api_reviews(self, query, body):
        reviews = [
            {
                "pid": n,
                "rtype": kind,
                "version": score,
                "status": "complete" if score else "empty",
                "reviewer_email": address,
            }
            for n in self._found(query)
            for address, (kind, score) in self.seats[n].items()
        ]
        return {"ok": True, "reviews": reviews}

    def get_api_searchaction(self, query, body):
        found, action = self._found(query), query["action"].removeprefix("get/")
        if action == "paper":
            pdfs = {f"conf-paper{n}.pdf": self.pdfs[n] for n in found}
            return zipped(pdfs) if len(found) > 1 else self.pdfs[found[0]]
        if action == "allrevpref":
            rows = [(n, *each) for n in found for each in self.preferences[n].items()]
            return _table("paper email preference", rows)
        written = [
            (n, "Moss", f"{n}A", address, score, "- It counts moss. " * 100)
            for n in found
            for address, (_, score) in self.seats[n].items()
            if score
        ]
        if action == "revcsv" and written:
            return _table("paper title review email Overall Summary", written)
        return _table("paper title", [])

    def post_api_assign(self, query, body):
        steps = []
        for row in csv.DictReader(io.StringIO(body)):
            n, action = int(row["paper"]), row["action"]
            address = self.members[int(row["uid"])] if row.get("uid") else row.get("email", "")
            if action == "clearreview" and self.seats[n].get(address, (0, None))[1]:
                return 400, self.refusal(f"Review of #{n} has already been modified")
            if action in _TYPES and address in self.papers[n]["pc_conflicts"]:
                return 400, self.refusal(f"{address} cannot review #{n}")
            if row.get("uid") or not address.startswith("-"):  # That is a search for nobody.
                steps.append((n, action, address or row["decision"]))
        for n, action, value in [] if "dry_run" in query else steps:
            if action == "decision":
                self.papers[n] |= {"decision": value, "status": self.decisions[value]}
            elif action == "clearreview":
                self.seats[n].pop(value, None)
            else:
                self.seats[n].setdefault(value, (_TYPES[action], None))
        return {"ok": True, "valid": True}

    def _found(self, query):
        return [int(word) for word in query["q"].split()] or list(self.papers)
