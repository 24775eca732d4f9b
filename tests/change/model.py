"""A conference in plain sets and dicts, which says by the manual what is lost and what is stale."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field

PANEL = 2


@dataclass
class Records:
    status: dict = field(default_factory=dict)  # by paper
    has_dropped_out: dict = field(default_factory=dict)  # by reviewer
    conflicts: set = field(default_factory=set)
    declines: set = field(default_factory=set)
    bids: dict = field(default_factory=dict)
    reviews: dict = field(default_factory=dict)
    erased_reviews: set = field(default_factory=set)  # with their paper or reviewer
    overrides: dict = field(default_factory=dict)

    @property
    def active(self):
        return {paper for paper, status in self.status.items() if status == "active"}

    @property
    def ruled_out(self):
        return self.conflicts | self.declines

    def has(self, pair):
        return pair[0] in self.status and pair[1] in self.has_dropped_out

    def keep_only(self, papers, reviewers):
        """Removes the others, with all that refers to them."""
        self.status = {p: own for p, own in self.status.items() if p in papers}
        self.has_dropped_out = {r: own for r, own in self.has_dropped_out.items() if r in reviewers}
        self.conflicts, self.declines = (
            set(filter(self.has, pairs)) for pairs in (self.conflicts, self.declines)
        )
        self.erased_reviews |= {pair for pair in self.reviews if not self.has(pair)}
        self.bids, self.reviews = (
            {pair: own for pair, own in table.items() if self.has(pair)}
            for table in (self.bids, self.reviews)
        )
        self.overrides = {p: own for p, own in self.overrides.items() if p in papers}

    def problem(self, pair):
        paper, reviewer = pair
        if self.status.get(paper) == "withdrawn":
            return "withdrawn"
        if not self.has(pair):
            return "removed"
        if pair in self.conflicts:
            return "conflict"
        if pair in self.reviews:
            return None
        if pair in self.declines:
            return "declined"
        return "dropped_out" if self.has_dropped_out[reviewer] else None

    def problems(self, pairs):
        return {(pair, self.problem(pair)) for pair in pairs if self.problem(pair)}

    def valid(self, pairs):
        return {pair for pair in pairs if not self.problem(pair)}

    def gaps(self, pairs):
        """Each paper whose panel is not of the right size, with how many it lacks."""
        sizes = Counter(paper for paper, _ in self.valid(pairs))
        return {(paper, PANEL - sizes[paper]) for paper in self.active if sizes[paper] != PANEL}


class Assignment:
    def __init__(self, pairs, records, base=None, is_swap=False):
        self.pairs, self.then = pairs, deepcopy(records)
        self.told = records.gaps(pairs)
        self.taken_off = set(base.taken_off) if base else set()
        if is_swap:  # It does not take on the gaps that were there before it, and untold.
            untold = {paper for paper, _ in records.gaps(base.pairs) - base.told}
            self.told = {gap for gap in self.told if gap in base.told or gap[0] not in untold}
            self.taken_off |= records.valid(base.pairs) - pairs

    def is_stale(self, now):
        then = self.then
        willing, were_willing = (
            {r for r, has_left in records.has_dropped_out.items() if not has_left}
            for records in (now, then)
        )
        lasting = [
            (paper, reviewer)
            for paper in now.active & then.active
            for reviewer in now.has_dropped_out.keys() & then.has_dropped_out.keys()
        ]
        return bool(
            now.problems(self.pairs)
            or now.gaps(self.pairs) - self.told
            or now.active - then.active
            or willing - were_willing
            or (then.ruled_out - now.ruled_out).intersection(lasting)
            or any(then.bids.get(pair) != now.bids.get(pair) for pair in lasting)
        )

    def faults(self, now):
        return now.problems(self.pairs) | now.gaps(self.pairs)


class Decisions:
    def __init__(self, records):
        self.then = deepcopy(records)

    def is_stale(self, now):
        return bool(self.faults(now))

    def faults(self, now):
        """Each paper, review and override that has come, gone or changed."""
        then = self.then
        reviews, reviews_then = (
            {pair: s for pair, s in each.reviews.items() if pair[0] in each.active & now.active}
            for each in (now, then)
        )
        overrides, overrides_then = (
            {paper: own for paper, own in each.overrides.items() if paper in each.active}
            for each in (now, then)
        )
        faults = {("paper", paper) for paper in now.active ^ then.active}
        faults |= {("override", paper) for paper, _ in overrides.items() ^ overrides_then.items()}
        faults |= {("conflict", pair) for pair in conflicted(now) - conflicted(then)}
        faults |= {("cleared", p) for p in conflicted(then) - conflicted(now) if p in reviews}
        if not reviews_of_active(now):
            return faults | {("no reviews",)}
        changed = {pair for pair, _ in reviews.items() ^ reviews_then.items()}
        return faults | {("review", pair, pair in reviews) for pair in changed}


class Export:
    def __init__(self, assignment, decisions, records):
        self.sources = assignment, decisions
        self.sent = records.valid(assignment.pairs)
        self.told = self.faults(records)

    def faults(self, now):
        faults = {fault for source in self.sources if source for fault in source.faults(now)}
        return faults | {("conflict", pair) for pair in conflicted(now) if self.sources[1]}

    def is_stale(self, now, assignment, decisions):
        """It is, if one made now would have other seats or other runs, or more to warn of."""
        if self.sources != (assignment, decisions):
            return True
        return now.valid(assignment.pairs) != self.sent or bool(self.faults(now) - self.told)


def reviews_of_active(records):
    return [pair for pair in records.reviews if pair[0] in records.active]


def conflicted(records):
    return records.conflicts.intersection(reviews_of_active(records))
