"""The steps of a history that change records: imports, syncs, edits and deletions."""

from copy import deepcopy

from hypothesis import strategies as st
from hypothesis.stateful import rule

from tests.change.histories.conference import Conference, address, papers, picks, reviewers
from tests.support.folders import imported

SET_ASIDE = {"papers": "withdrawn", "reviewers": True}
statuses = st.sampled_from(["active", "withdrawn"])


def paper_record(paper, status):
    return {"id": paper, "status": status, "subjects": f"s{int(paper) % 2}"}


def reviewer_record(reviewer, has_dropped_out):
    about = {"subjects": f"s{ord(reviewer) % 2}", "dropped_out": has_dropped_out}
    return {"id": reviewer, "email": address(reviewer)} | about


def table(example, rows):
    lines = [example, *([str(value) for value in row.values()] for row in rows)]
    return "".join(",".join(line) + "\n" for line in lines)


class RecordSteps(Conference):
    def save(self, kind, pair, **fields):
        self.client.save(self.conference, kind, [{"paper": pair[0], "reviewer": pair[1]} | fields])

    def import_tables(self, status, has_dropped_out, **options):
        files = {
            "papers.csv": table(paper_record("1", ""), [paper_record(*e) for e in status.items()]),
            "reviewers.csv": table(
                reviewer_record("a", False),
                [reviewer_record(*entry) for entry in has_dropped_out.items()],
            ),
        }
        self.files["papers"].merge(self.records.status, status)
        self.files["reviewers"].merge(self.records.has_dropped_out, has_dropped_out)
        return imported(self.client, self.conference, files, prepare=False, **options)

    def import_pairs(self, kind, header, rows, **options):
        text = "".join(",".join(map(str, row)) + "\n" for row in (header, *rows))
        imported(self.client, self.conference, {f"{kind}.csv": text}, prepare=False, **options)

    def has_reviews(self, kind, name):
        return any(pair[kind == "reviewers"] == name for pair in self.records.reviews)

    def remove(self, kind, name, is_by_hand):
        del self.stored(kind)[name]
        self.files[kind].forget(name, is_by_hand)
        self.records.keep_only({*self.records.status}, {*self.records.has_dropped_out})
        for pair in self.review_files.said.keys() - self.records.reviews.keys():
            self.review_files.forget(pair)

    @rule(paper=papers, status=statuses, reviewer=reviewers, has_dropped_out=st.booleans())
    def import_rows(self, paper, status, reviewer, has_dropped_out):
        self.import_tables({paper: status}, {reviewer: has_dropped_out})

    @rule(paper=papers, status=statuses)
    def edit_paper(self, paper, status):
        self.client.save(self.conference, "papers", [paper_record(paper, status)])
        self.files["papers"].edit(self.records.status, paper, status)

    @rule(pick=picks)
    def come_back(self, pick):
        reviewer = self.pair(pick)[1]
        self.client.save(self.conference, "reviewers", [{"id": reviewer, "dropped_out": False}])
        self.files["reviewers"].edit(self.records.has_dropped_out, reviewer, False)

    @rule()
    def import_the_same_files(self):
        before = deepcopy(self.records)
        status, committee = (
            {name: said for name, said in files.said.items() if name not in files.unlisted}
            for files in self.files.values()
        )
        self.import_tables(status, committee)
        scores = [(*pair, score) for pair, score in self.review_files.said.items()]
        self.import_pairs("reviews", ("paper", "reviewer", "score"), scores)
        assert self.records == before

    @rule(without_paper=papers, without_reviewer=reviewers)
    def sync(self, without_paper, without_reviewer):
        """One that a sync lacks is set aside or goes; never with a review, or if made by hand."""
        lacking = {"papers": without_paper, "reviewers": without_reviewer}
        listed = [
            {n: v for n, v in files.said.items() if n != lacking[kind] and n not in files.unlisted}
            for kind, files in self.files.items()
        ]
        if not all(listed):
            return
        self.import_tables(*listed, sync=True)
        for (kind, files), names in zip(self.files.items(), listed, strict=True):
            stored, today = self.stored(kind), self.on_server(kind)
            for name in stored.keys() - names.keys() - files.by_hand:
                if name not in today:
                    assert not self.has_reviews(kind, name)
                    self.remove(kind, name, is_by_hand=False)
                elif today[name] != stored[name]:
                    files.unlisted[name], stored[name] = stored[name], SET_ASIDE[kind]

    @rule(pick=picks, kind=st.sampled_from(["papers", "reviewers"]), erase=st.booleans())
    def delete(self, pick, kind, erase):
        if len(names := sorted(self.stored(kind))) > 1:
            name = names[pick % len(names)]
            self.client.delete(self.conference, kind, name, erase=erase)
            if self.has_reviews(kind, name) and not erase:
                self.files[kind].edit(self.stored(kind), name, SET_ASIDE[kind])
            else:
                self.remove(kind, name, is_by_hand=True)

    @rule(pick=picks, is_seated=st.booleans())
    def change_on_the_platform(self, pick, is_seated):
        """A chair seats somebody on the platform, or only downloads its seats."""
        if is_seated:
            self.platform.add(self.pair(pick))
            self.made_there.add(self.pair(pick))
        # It lists a seat of somebody who was deleted here too, but that row is not imported.
        self.records.proposed = set(filter(self.records.has, self.platform))
        listing = sorted(self.records.proposed)
        self.import_pairs("proposed", ("paper", "reviewer"), listing, replace=True)

    @rule(pick=picks, kind=st.sampled_from(["conflicts", "declines"]))
    def rule_out_or_allow(self, pick, kind):
        pair, pairs = self.pair(pick), getattr(self.records, kind)
        if pair in pairs:
            self.client.delete(self.conference, kind, *pair)
        else:
            self.save(kind, pair)
        pairs ^= {pair}

    @rule(pick=picks, bid=st.sampled_from([0.5, 1]))
    def bid(self, pick, bid):
        self.save("bids", self.pair(pick), bid=bid)
        self.records.bids[self.pair(pick)] = bid

    @rule(pick=picks, score=st.integers(1, 6))
    def review(self, pick, score):
        self.save("reviews", self.pair(pick), score=score)
        self.review_files.edit(self.records.reviews, self.pair(pick), score)

    @rule(pick=picks, score=st.integers(1, 6))
    def import_review(self, pick, score):
        pair = self.pair(pick)
        self.import_pairs("reviews", ("paper", "reviewer", "score"), [(*pair, score)])
        self.review_files.merge(self.records.reviews, {pair: score})
