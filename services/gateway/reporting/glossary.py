"""A chair's words for settings, rules, models and files, each with a line of help."""

import re
from typing import NamedTuple

from peerage.shared.records.kinds import APART, OVERRIDES, PAIR_KINDS, PAPERS, REVIEWERS


class Term(NamedTuple):
    label: str
    help: str = ""


SETTINGS = {
    "reviews_due": Term("Reviews are due", "Such as 2027-03-01, which ends anywhere on earth."),
    "meta_reviews_due": Term("Meta-reviews are due", "Or 2027-03-20 17:00 Europe/Berlin."),
    "rebuttal_starts": Term("The rebuttal starts", "No late seat gets time beyond it."),
    "late_seat_days": Term("Days for a late seat", "A seat given near the deadline has this long."),
    "reply_to": Term("Replies go to", "The chairs' address."),
    "platform_url": Term("Your platform's address", "Where reviewers and authors log in."),
    "review_fields": Term("Parts of a review for its authors", "No other part is ever sent."),
    "reminder_days": Term("Remind on these days", "-3, 1 is three days before and one day after."),
    "expected_papers": Term("Papers expected", "If empty, the papers so far."),
    "track_papers": Term(
        "Papers expected in a track", "As Demo = 40. Other tracks share the rest."
    ),
    "invitation_yield": Term("Share who accept", "Of those whom you invite."),
    "completion_rate": Term("Share who review", "Of those who accept."),
    "count": Term("Prospects to choose", "If empty, as many as the forecast lacks."),
    "min_publications": Term("Fewest publications", "A prospect with fewer does not qualify."),
    "min_fit": Term("Lowest fit", "A seat below it is a gap. If empty, it follows the scores."),
    "reviews_per_submission": Term("Reviews that authors owe", "For each of their submissions."),
    "recruit_role": Term("Role", "Whose gaps and recruits to find."),
    "sources": Term(
        "Where to look", "With none ticked, your list, or the others if you have none."
    ),
    "max_pages": Term("Page limit", "For the main text. If empty, length is not checked."),
    "required_sections": Term("Required sections", "Headings, with commas between them."),
    "exempt_sections": Term("Sections beyond the limit", "The main text ends at the first."),
    "anonymous": Term("Submissions are anonymous", "A paper must not give its authors away."),
    "max_submissions_per_author": Term("Most papers of one author", "If empty, there is no cap."),
    "template_paper": Term("A paper with the right layout", "If empty, the commonest is taken."),
    "other_conferences": Term(
        "Compare with our other conferences", "Finds a paper that was submitted there too."
    ),
    "model": Term("Method", "How papers are compared with each reviewer's publications."),
    "quick": Term("Score quickly", "With over 2,000 papers, saves time and ranks less well."),
    "learn_from_bids": Term("Learn from bids", "A bid counts as a rating of one's own expertise."),
    "papers_per_reviewer": Term("Papers to rate", "How many each person is asked about."),
    "coauthor_years": Term(
        "Years of co-authorship", "A joint paper this recent is a conflict. With 0, none is."
    ),
    "suspected": Term("A suspected conflict", "What an assignment does until you have settled it."),
    "reviewers_per_paper": Term("Reviewers for each paper", "Unless a paper has its own number."),
    "reviewers_needed": Term("Reviewers needed", "If empty, the same as for every paper."),
    "min_load": Term("Fewest papers", "For a reviewer. A person's own number goes first."),
    "max_load": Term(
        "Most papers", "For a reviewer. A person's own goes first. If empty, the average plus 1."
    ),
    "area_chairs_per_paper": Term("Area chairs for each paper", "If the committee has any."),
    "area_chair_min_load": Term("Fewest papers for an area chair", "Unless they have their own."),
    "area_chair_max_load": Term("Most papers for an area chair", "If empty, the average plus 1."),
    "senior_area_chair_max_load": Term(
        "Most area chairs for a senior", "If empty, the average plus 1."
    ),
    "weights": Term("Weights", "How much each source counts in the fit of reviewer and paper."),
    "bid_values": Term("Values of bids", "What each bid is worth, from 0 to 1."),
    "min_positive_bids": Term(
        "Fewest positive bids that count", "Fewer are ignored, as a few bids are easy to aim."
    ),
    "cover_subjects": Term(
        "Reward for covering a subject", "Added for each subject of a paper that its panel has."
    ),
    "group_max": Term("Most of a group", "On one paper's panel."),
    "group_min": Term("Fewest of a group", "On one paper's panel."),
    "distinct": Term("Reviewers must differ in", "What no two of a panel may have in common."),
    "distinct.institution": Term("Different institutions", "No two reviewers work at one place."),
    "distinct.region": Term("Different regions", "No two on a panel are from one region."),
    "distinct.coauthors": Term("No co-authors together", "No two on a panel wrote together."),
    "no_mutual_reviewing": Term("No mutual reviewing", "No two people review each other's papers."),
    "forbid_rings": Term("No reviewing rings", "In a ring, each reviews a paper by the next."),
    "soft": Term("Prices of rules", "A rule with a price may be broken where the fit gains more."),
    "reserve_group": Term("Group kept in reserve", "Its members only fill seats that open later."),
    "reserve_share": Term("Share kept in reserve", "0.1 leaves a tenth of all capacity for later."),
    "keep_proposed": Term("Keep the platform's seats", "Whoever it has assigned already stays."),
    "allow_shortfall": Term("Allow open seats", "If not all seats can be filled, fill the most."),
    "objective": Term("Aim", "The best fit overall, or more care for the papers served worst."),
    "min_paper_score": Term("Lowest fit of a panel", "A floor on the sum of its reviewers' fits."),
    "max_probability": Term(
        "Highest chance of a pair", "Below 1, panels are drawn at random, which hinders collusion."
    ),
    "spread": Term("Spread of the draw", "From 0 to 0.5. More gives more pairs a chance."),
    "seed": Term("Seed of the draw", "If empty, a secret one is taken. Give a run's to repeat it."),
    "gap": Term("Close enough", "A large search stops within this share of the best possible."),
    "time_limit": Term("Longest search", "In seconds. It then gives the best that it has found."),
    "alternates": Term("Alternates to list", "For each paper, in the file of alternates."),
    "acceptance_rate": Term("Share to accept", "0.25 accepts a quarter of the reviewed papers."),
    "acceptance_count": Term("Number to accept", "If given, it takes the place of the share."),
    "per_track": Term("In each track", "The share or the number holds for every track by itself."),
    "track_rates": Term(
        "A track's own share", "A track with a share of its own competes by itself."
    ),
    "track_counts": Term(
        "A track's own number", "A track with places of its own competes by itself."
    ),
    "lower_is_better": Term("Lower scores are better", "As on a scale where 1 is the best."),
    "confidence_is_scale": Term(
        "Confidence is a level",
        "Levels 1 to 5 weigh 0.8 to 1.2. As a weight, 5 counts five times 1.",
    ),
    "tiers": Term("Tiers", "Shares of the accepted papers, from the top. The rest are posters."),
    "extra_reviews": Term("Further reviews to plan", "For a second phase, where they matter most."),
    "min_reviews": Term("Fewest reviews", "A paper with fewer is put up for discussion."),
    "agenda_length": Term("Papers to discuss", "As many as the meeting has time for."),
    "decision_names": Term("Names of decisions", "What your platform calls each, for exports."),
}

MODELS = {
    "auto": "The best available",
    "hybrid": "Meaning and words",
    "embedding": "Meaning alone",
    "tfidf": "Rare words in common (fast)",
    "lm": "Word frequencies, as in TPMS (fastest)",
    "lda": "Topics",
    "supervised": "Meaning and words, corrected by ratings",
    "shared-regression": "Words, learned from everybody's ratings",
    "regression": "Words, learned from each person's ratings",
    "pmf": "Ratings alone, by who rates alike",
    "constant": "One score for all",
}
SOURCES = {"text": "expertise", "subjects": "subject areas", "bids": "bids"}
CONFLICT_MARKS = {"certain": "in conflict", "suspected": "suspected conflict"}
CONCERNS = {
    "lost_seat": "Lost seat",
    "open_seat": "Open seat",
    "broken_rule": "Broken rule",
    "suspected_conflict": "Suspected conflict",
    "far_from_topic": "Far from the topic",
    "unwilling": "Unwilling",
    "colleagues": "Colleagues",
    "coauthors": "Co-authors",
    "newcomers": "All newcomers",
}
STATUSES = {
    "infeasible": "no full assignment",
    "stale": "out of date",
    "conflict": "in conflict",
    "early_rejected": "rejected early",
    "desk_rejected": "desk-rejected",
    "succeeded": "done",
    "draft": "in draft",
    "unsure": "perhaps sent",
    "outdated": "out of date, and not sent",
}
PROSPECT_SOURCES = {"list": "Your list", "committees": "Earlier committees", "authors": "Authors"}
DUTIES = {
    "no_reviewer": "No author qualifies",
    "not_joined": "No author has joined",
    "load_too_low": "Their loads are too low",
    "not_delivered": "Reviews are overdue",
}
# By the kind of letter and its selection: its title, and who gets it.
LETTERS = {
    ("invitation", None): ("Invitations", "To the prospects whom you have invited."),
    ("assignment", None): ("Assignments", "To the committee, with their papers and due dates."),
    ("change", None): ("Changes", "To whoever has gained or lost a paper."),
    ("reminder", None): (
        "Reminders",
        "To whoever owes a review, or a meta-review that has a date.",
    ),
    ("reminder", "late"): ("Reminders to the late", "Only about what is overdue."),
    ("decision", "desk_rejections"): ("Desk rejections", "To their authors."),
    ("decision", "early_rejections"): ("Early rejections", "To their authors, in a second phase."),
    ("decision", None): ("Decisions", "To the authors of every paper that is decided."),
}
OUTCOMES = {"accept": "accepted", "reject": "rejected", "undecided": "undecided"}
FILES = {
    "report.html": "The report, to read or to hand on",
    "closing-report.html": "The closing report, which names nobody and can be published",
    "found-conflicts.csv": "Every conflict, with its evidence",
    "findings.csv": "What the checks have found in the submissions and reviews",
    "findings.html": "The open findings with their evidence, to read or to hand on",
    "questions.csv": "The questions behind the suspected conflicts, to answer as same.csv",
    "assignment.csv": "Who reviews what",
    "panels.csv": "Each paper's people, fit and concerns, the worst first",
    "assignment.json": "The assignment's figures and settings, for programs",
    "seniors.csv": "Each area chair's senior",
    "alternates.csv": "Each paper's next best reviewers",
    "integrity.csv": "Reviewing rings, and bids far from expertise",
    "probabilities.csv": "Each pair's chance in the draw",
    "breaches.csv": "Each breach of a rule that has a price",
    "changes.csv": "The pairs that were added and removed",
    "removals.csv": "The pairs to remove by hand on the platform",
    "decisions.csv": "Every paper's rank and decision",
    "decisions.xlsx": "Decisions, discussion, reviews and biases in one workbook",
    "decisions.json": "The decisions' figures and settings, for programs",
    "discussion.csv": "The papers to discuss, from the most in doubt",
    "calibrated_reviews.csv": "Every review's score, as given and without its reviewer's bias",
    "biases.csv": "How harsh or lenient each reviewer is",
    "next-phase.csv": "The plan for a second phase",
    "scores.csv": "The expertise of every reviewer on every paper",
    "scores.npz": "The expertise of every reviewer on every paper, for NumPy",
    "scores.json": "The scores' method and coverage, for programs",
}
# A platform's file is told by how its name ends, and the first that fits counts.
_EXPORTED = {
    "senior-meta-assignments": "The senior area chairs' papers",
    "seniors-of-meta-reviewers": "Each area chair's senior",
    "senior-area-chair-assignments": "The senior area chairs",
    "meta-assignments": "The area chairs' papers",
    "area-chair-assignments": "The area chairs' papers",
    "assignments": "The assignment",
    "statuses": "The decisions",
    "decisions": "The decisions",
}
# What a chair can say that a file holds, and that its columns are.
TABLES = {
    "papers": "Papers",
    "reviewers": "The committee",
    "area_chairs": "Area chairs",
    "bids": "Bids",
    "expertise": "Self-assessed expertise",
    "conflicts": "Conflicts of interest",
    "cleared": "Suspected conflicts that are cleared",
    "apart": "Members to keep apart",
    "assigned": "Pairs to pin",
    "declines": "Declines",
    "extensions": "Extensions of due dates",
    "proposed": "The platform's assignment",
    "scores": "Expertise scores",
    "reviews": "Reviews",
    "meta_reviews": "Meta-reviews",
    "overrides": "Your own decisions",
}
_KINDS = PAPERS, REVIEWERS, *PAIR_KINDS, APART, OVERRIDES
COLUMNS = sorted(
    {"first_name", "last_name", *(n for k in _KINDS for n in k.fields)} - {"answers", "earlier"}
)
_OF_GROUP = {"group_max": "Most of the group", "group_min": "Fewest of the group"}
_BROKEN_RULE = re.compile(r"(?<=breaks )(distinct\.\w+)")  # as a run's `held_back` words it
_SETTING = re.compile(
    r"`(?:(?:checks|dates|meeting|letters|matching|decisions|scoring|conflicts|export)\.)?([^`]+)`"
)
# What mends a notice: the label of its link, and the page that the link leads to.
ACTIONS = {
    "import": ("Import files", "import"),
    "edit_papers": ("Open the papers", "papers"),
    "edit_committee": ("Open the committee", "reviewers"),
    "edit_settings": ("Open the settings", "settings"),
    "settle_conflicts": ("Settle conflicts", "conflicts"),
    "settle_findings": ("Open the findings", "findings"),
    "score": ("Score again", "expertise"),
    "match": ("Match again", "assignment"),
    "refill": ("Refill the assignment", "assignment"),
    "swap": ("Mend the panels", "assignment"),
    "decide": ("Decide again", "decisions"),
    "override": ("Open the decisions", "decisions"),
}


def setting(name: str) -> str:
    """Returns what the console calls a setting or a rule."""
    kind, _, group = name.partition(".")
    if group and kind in ("tiers", "track_rates", "track_counts"):
        return f"{'Places' if kind == 'track_counts' else 'Share'} of {group.replace('_', ' ')}"
    if group and kind in _OF_GROUP:
        return f"{_OF_GROUP[kind]} {group}"
    return SETTINGS[name].label if name in SETTINGS else name.replace("_", " ")


def hint(name: str) -> str:
    """Returns a setting's line of help, which ends with its name in files and over REST."""
    return f"{SETTINGS[name].help} ({name})"


def status(name: str) -> str:
    return STATUSES.get(name, name.replace("_", " "))


def file(name: str) -> str:
    """Says what a result file has in it."""
    stem = name.rpartition(".")[0]
    exported = (f"{what}, to upload" for end, what in _EXPORTED.items() if stem.endswith(end))
    return FILES.get(name) or next(exported, name)


def with_labels(message: str) -> str:
    """Renders a message's one kind of markup: a setting in backticks becomes its label."""

    def label(match: re.Match[str]) -> str:
        is_known = match[1] in SETTINGS or match[1].partition(".")[0] in _OF_GROUP
        return f"“{setting(match[1])}”" if is_known else match[0]

    return _SETTING.sub(label, _BROKEN_RULE.sub(r"`\1`", message))
