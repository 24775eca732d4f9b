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
    needs: dict = field(default_factory=dict)  # of the papers that a second phase gave more
    proposed: set = field(default_factory=set)  # the platform's seats, as it last listed them

    @property
    def active(self):
        return {paper for paper, status in self.status.items() if status != "withdrawn"}

    @property
    def open(self):
        """The active papers that were not rejected early."""
        return {paper for paper, status in self.status.items() if status == "active"}

    @property
    def counted(self):
        """The reviews that count for decisions, and keep their seats."""
        pairs = self.reviews.keys() - self.conflicts
        return {pair: self.reviews[pair] for pair in pairs if pair[0] in self.active}

    @property
    def awaiting(self):
        """The papers that wait for the reviews of a second phase."""
        has_usual = self.active - self.needs.keys()
        usual = PANEL if has_usual else min((self.needs[p] for p in self.active), default=0)
        written = Counter(paper for paper, _ in self.counted)
        return {p for p in self.open if self.needs.get(p, 0) > max(usual, written[p])}

    @property
    def ruled_out(self):
        return self.conflicts | self.declines

    def has(self, pair):
        return pair[0] in self.status and pair[1] in self.has_dropped_out

    def keep_only(self, papers, reviewers):
        """Removes the others, with all that refers to them."""
        self.status = {p: own for p, own in self.status.items() if p in papers}
        self.has_dropped_out = {r: own for r, own in self.has_dropped_out.items() if r in reviewers}
        self.conflicts, self.declines, self.proposed = (
            set(filter(self.has, pairs)) for pairs in (self.conflicts, self.declines, self.proposed)
        )
        self.needs = {p: own for p, own in self.needs.items() if p in papers}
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
        lacking = {paper: self.needs.get(paper, PANEL) - sizes[paper] for paper in self.open}
        return {(paper, count) for paper, count in lacking.items() if count}

    def may_sit(self, pair):
        is_allowed = pair not in self.ruled_out and not self.has_dropped_out[pair[1]]
        return is_allowed and pair[0] in self.active


class Files:
    """What the imports have said of one kind of record, and so what the next one may change."""

    def __init__(self, blank):
        self.blank = blank
        self.said = {}  # the latest value of each record
        self.deleted = set()  # by hand
        self.by_hand = set()  # the records that no import has listed
        self.unlisted = {}  # the value that one which a sync lacked gets back

    def merge(self, stored, rows):
        """A value that is blank, or as the last import had it, never overwrites an edit."""
        for key, value in rows.items():
            if key in self.deleted:
                continue
            old, said = self.unlisted.pop(key, stored.get(key)), self.said.get(key, self.blank)
            is_edited = key in stored and old != said
            stored[key] = old if is_edited and value in (said, self.blank) else value
            if stored[key] == value:
                self.said[key] = value
            self.by_hand.discard(key)

    def edit(self, stored, key, value):
        if key not in stored and key not in self.deleted:
            self.by_hand.add(key)
        if stored.get(key) != value:
            self.unlisted.pop(key, None)
        self.deleted.discard(key)
        stored[key] = value

    def forget(self, key, is_by_hand=False):
        if is_by_hand and key not in self.by_hand:
            self.deleted.add(key)
        self.by_hand.discard(key)
        self.said.pop(key, None)
        self.unlisted.pop(key, None)


class Assignment:
    def __init__(self, pairs, records, base=None, swapped_out=None):
        self.pairs, self.then = pairs, deepcopy(records)
        self.told = records.gaps(pairs)
        self.taken_off = set(base.taken_off) if base else set()
        self.freed = set(base.freed) if base else set()  # of the platform's seats
        if swapped_out:  # It does not take on the gaps that were there before it, and untold.
            untold = {paper for paper, _ in records.gaps(base.pairs) - base.told}
            self.told = {gap for gap in self.told if gap in base.told or gap[0] not in untold}
            self.taken_off.add(swapped_out)
        else:
            lacking = records.proposed - pairs
            self.freed = {p for p in lacking if p[0] in records.active or p in self.freed}

    def platform_seats(self, now):
        """Those that the next match or refill has to keep."""
        return set(filter(now.may_sit, now.proposed - self.freed - self.taken_off))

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
            or self.platform_seats(now) - self.pairs
            or now.active - then.active
            or willing - were_willing
            or (then.ruled_out - now.ruled_out).intersection(lasting)
            or any(then.bids.get(pair) != now.bids.get(pair) for pair in lasting)
        )

    def faults(self, now):
        missing = {(pair, "missing") for pair in self.platform_seats(now) - self.pairs}
        return now.problems(self.pairs) | now.gaps(self.pairs) | missing


class Decisions:
    def __init__(self, records):
        self.then = deepcopy(records)

    def is_stale(self, now):
        return bool(self.faults(now))

    def faults(self, now):
        """Each paper, review and override that has come, gone or changed."""
        then = self.then
        uncounted = conflicted(now) | conflicted(then)
        reviews, reviews_then = (
            {p: s for p, s in each.counted.items() if p[0] in now.active and p not in uncounted}
            for each in (now, then)
        )
        overrides, overrides_then = (
            {paper: own for paper, own in each.overrides.items() if paper in each.active}
            for each in (now, then)
        )
        faults = {("paper", paper) for paper in now.active ^ then.active}
        faults |= {("status", p) for p in (now.open ^ then.open) & now.active & then.active}
        faults |= {("awaited", paper) for paper in now.awaiting ^ then.awaiting}
        faults |= {("override", paper) for paper, _ in overrides.items() ^ overrides_then.items()}
        faults |= {("conflict", pair) for pair in conflicted(now) - conflicted(then)}
        faults |= {("cleared", pair) for pair in conflicted(then) & now.counted.keys()}
        if not now.counted:
            return faults | {("no reviews",)}
        changed = {pair for pair, _ in reviews.items() ^ reviews_then.items()}
        return faults | {("review", pair, pair in reviews) for pair in changed}


class Export:
    def __init__(self, assignment, decisions, records):
        self.sources = assignment, decisions
        self.sent = records.valid(assignment.pairs)
        self.told = self.faults(records)

    def faults(self, now):
        return {fault for source in self.sources if source for fault in source.faults(now)}

    def is_stale(self, now, assignment, decisions):
        """It is, if one made now would have other seats or other runs, or more to warn of."""
        if self.sources != (assignment, decisions):
            return True
        return now.valid(assignment.pairs) != self.sent or bool(self.faults(now) - self.told)


def conflicted(records):
    return {
        pair for pair in records.conflicts & records.reviews.keys() if pair[0] in records.active
    }
