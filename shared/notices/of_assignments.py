"""The notices about assignments."""

from peerage.shared.notices.model import Code, held_back, info, warning


class MatchNotice(Code):
    PANELS_HELD_BACK = held_back(
        "{count:panel goes|panels go} to no platform yet",
        "paper {paper} {problem}",
        "Swap a reviewer out, or pin the reviewers to accept the panel",
        "swap",
    )
    SEAT_OPEN_FOR_AUTHOR = held_back(
        "Some seats stay open, as the only reviewers left may have written the paper",
        "{subject} ({evidence})",
        "Clear each pair where the reviewer is no author, or add reviewers. Then refill",
        "settle_conflicts",
    )
    SUSPECTED_SEATS = warning(
        "{count:reviewer is|reviewers are} assigned despite a suspected conflict",
        "{subject} ({evidence})",
        "Confirm or clear each conflict",
        "settle_conflicts",
    )
    UNWILLING_SEATS = warning(
        "{count:reviewer is|reviewers are} assigned although their bid said no, as nobody else "
        "could take the seat",
        action="swap",
    )
    PINS_IN_CONFLICT = warning(
        "{count:pinned reviewer is|pinned reviewers are} in conflict with the paper, and so not "
        "assigned",
        "{subject} ({evidence})",
        action="settle_conflicts",
    )
    PINS_OF_DROPOUTS = warning(
        "{count:pinned reviewer has|pinned reviewers have} dropped out, and lost the seat",
        advice="Remove the pin, or bring the reviewer back",
        action="edit_committee",
    )
    PANELS_CROWDED = warning(
        "{count:pinned {role}|pinned {role}s} joined a panel that was full",
        "{subject}, which has {size} and needs {needed}",
        "Swap a reviewer out, or pin the reviewers to accept the panel",
        "swap",
    )
    KEPT_SEATS_BREAK_RULES = warning(
        "Seats that had to stay break a rule", "{problem}", action="swap"
    )
    KEPT_SEATS_NOT_APART = warning(
        "Seats that had to stay bring together people who are to be kept apart",
        "the {role} {person} and {others} on paper {paper}",
        "Swap one of them out",
        "swap",
    )
    CHAIRS_WITH_COAUTHORS = warning(
        "{count:area chair is a co-author|area chairs are co-authors} of a reviewer on their paper",
        "{person} and {others} on paper {paper}",
        "The rule distinct = coauthors binds only reviewers. Swap one of them out if it matters",
        "swap",
    )
    SEATS_TAKEN_OFF = warning(
        "{count:earlier seat was|earlier seats were} taken away", "{subject} ({reason})"
    )
    SEATS_LOST = warning(
        "{count:seat no longer holds|seats no longer hold}, so nobody owes the review",
        "{subject} ({reason})",
        "Refill the assignment",
        "refill",
    )
    CURRENT_SEATS_DROPPED = warning(
        "This run does not start from the current assignment, {current}, and lacks {count:seat} "
        "of it",
        advice="To have those seats back, restore that assignment",
    )
    LOADS_CONTRADICT = warning(
        "The loads of {count:member} contradict each other, so max_load was used",
        "{person} ({problem})",
        action="edit_committee",
    )
    RULE_IDLE = warning("`{rule}` does nothing, as {reason}", action="edit_settings")
    GROUP_EMPTY = warning(
        "No reviewer is in the group {group!r}. The reviewers' groups are {known}",
        action="edit_committee",
    )
    NO_EVIDENCE = warning(
        "The conference has no scores, no subject areas on both sides and no bids, so papers were "
        "assigned by loads and conflicts alone",
        advice="To score expertise, add papers with text and reviewers with archives",
        action="import",
    )
    PAPERS_WITHOUT_EVIDENCE = warning(
        "{count:paper has|papers have} no scores, subjects or bids, and got reviewers by loads and "
        "conflicts alone",
        action="edit_papers",
    )
    SUBJECTS_NOT_USED = warning(
        "Subjects get no weight, as only {known:,} of the papers' {given:,} subjects are also a "
        "member's",
        advice="Free keywords belong in the column `keywords`",
        action="edit_papers",
    )
    SUBJECTS_UNCOVERED = warning(
        "{count:subject|subjects} of a paper went without a reviewer who has that subject",
        "{area} on paper {paper}",
        "Raise `matching.cover_subjects` to reward panels that cover them",
        "match",
    )
    BIDS_IGNORED = info(
        "The positive bids of {count:reviewer} are ignored, as each made fewer than {least}"
    )
    UNDER_MINIMUM_SCORE = warning(
        "{count:paper stays|papers stay} under `min_paper_score`", action="swap"
    )
    WORST_PAPERS_CANNOT_GAIN = info(
        "The fair objective stopped at {count:paper} that had the best reviewers available",
        advice="To lift other papers further, use the objective concave, or `min_paper_score`",
        action="match",
    )
    MUTUAL_REVIEWING = warning(
        "In {count:case}, two reviewers review each other's papers",
        advice="To forbid that, turn on `no_mutual_reviewing`",
        action="match",
    )
    BIDDING_RINGS = warning(
        "In {count:ring}, reviewers bid for each other's papers, some far from their expertise",
        "{people}",
        "integrity.csv has the evidence, which is no proof of collusion",
    )
    TOO_MANY_RINGS = info("There are too many rings for integrity.csv, which omits the longest")
    PROBABILITY_CAP_RAISED = warning(
        "There are too few {role}s for a `max_probability` of {wanted:g}, so {used:g} was used"
    )
    SEATS_NOT_DRAWN = warning(
        "There are too few {role}s for a `max_probability` of {wanted:g}, so {count:seat was|seats "
        "were} not drawn at random"
    )
    PROBABILITIES_NOT_OPTIMAL = info(
        "The draw of {role}s may have an expected total {gap:.1%} below the best possible"
    )
    DRAW_AMONG_FEW = warning(
        "The rules are so tight that the {role}s were drawn from only {count:whole assignment}, so "
        "whoever knows one seat can guess others"
    )
    TIME_LIMIT_HIT = warning(
        "The search was ended by `matching.time_limit`",
        advice="A longer one may find a better assignment",
        action="match",
    )
    GAP_NOT_REACHED = info(
        "The assignment is proven to be within {gap:.2%} of the best possible, but not within the "
        "{wanted:.2%} of `matching.gap`. The bound is loose under these panel rules, and there are "
        "too many pairs to try them all",
        advice="A longer `time_limit` would not help",
    )
    SENIOR_NOT_SERVING = warning(
        "The senior_area_chair of {count:area chair} does not serve as one, and was ignored",
        "{person} under {senior!r}",
        action="edit_committee",
    )
    SENIOR_CHANGED = warning(
        "{count:area chair|area chairs} could not stay under the same senior area chair",
        "{person}, who was under {others} ({reason})",
    )
    SENIORS_IDLE = warning("No area chair is assigned, so the senior area chairs have no papers")
    SENIORS_OVER_LIMIT = warning(
        "{count:senior area chair is|senior area chairs are} over their limit, through area chairs "
        "who were fixed or already theirs",
        "{person} has {load:area chair} and a limit of {limit}",
        action="edit_committee",
    )
    SENIORS_UNDER_MINIMUM = warning(
        "{count:senior area chair is|senior area chairs are} below their min_load",
        "{person} has {load:area chair} and a minimum of {limit}",
    )
