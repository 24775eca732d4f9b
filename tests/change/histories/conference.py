"""The state that the steps of a history share: a conference on a server, and its model."""

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine

from tests.change.histories import model

PAPERS = ["1", "2", "3", "4"]
REVIEWERS = ["a", "b", "c", "d", "e"]
CAP = 2
papers, reviewers = st.sampled_from(PAPERS), st.sampled_from(REVIEWERS)
picks = st.integers(0, 39)


def address(reviewer):
    return f"{reviewer}@{reviewer}.example"


class Conference(RuleBasedStateMachine):
    def __init__(self, client):
        super().__init__()
        self.client = client
        rules = {"reviewers_per_paper": model.PANEL, "max_load": 3}
        cap = {"acceptance_count": CAP, "draws": 100}
        self.conference = client.create_conference(
            "Synthetic history", {"matching": rules, "decisions": cap}
        ).id
        self.records = model.Records()
        self.runs = {"assignments": {}, "decisions": {}, "exports": {}}
        self.files = {"papers": model.Files("active"), "reviewers": model.Files(False)}
        self.review_files = model.Files(None)
        self.current = self.decided = self.uploaded = None
        self.platform = set()  # the seats that HotCRP has
        self.made_there = set()  # those of them that no export gave it

    def teardown(self):
        self.client.delete_conference(self.conference)

    @property
    def assignment(self):
        return self.runs["assignments"][self.current.id]

    @property
    def decisions(self):
        return self.runs["decisions"].get(self.decided)

    def pair(self, pick):
        """Mostly a seat, as changes to those matter most."""
        every = [(p, r) for p in self.records.status for r in self.records.has_dropped_out]
        seats = sorted(filter(self.records.has, self.assignment.pairs))
        pool = seats if seats and pick % 3 else sorted(every)
        return pool[pick // 2 % len(pool)]

    def stored(self, kind):
        """The model's status of each paper, or whether each member has dropped out."""
        return self.records.status if kind == "papers" else self.records.has_dropped_out

    def on_server(self, kind):
        field = "status" if kind == "papers" else "dropped_out"
        return {row["id"]: row[field] for row in self.client.records(self.conference, kind)}
