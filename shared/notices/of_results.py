"""The notices about runs in general, scores, decisions and exports."""

from peerage.shared.notices.model import Code, held_back, info, warning


class RunNotice(Code):
    TEXT = warning("{text}")  # a warning that was stored as a sentence, before there were notices
    EARLIER_JOB_FAILED = warning(
        "An earlier job failed, so this result lacks its changes",
        "the {kind} {job}",
        "Look up that job's error, correct the cause, and send it again",
    )
    OUT_OF_DATE = warning("{what}", "{subject} {detail}", "{step}")
    FIGURES_SCREENED = warning(
        "These figures leave out the papers that you are in conflict with, and the run's warnings "
        "are withheld",
        advice="Have another organizer read the warnings",
    )
    LETTERS_WITHHELD = warning(
        "These letters may cover papers that you are in conflict with, so they are withheld",
        advice="Draft letters of your own, or ask another organizer",
    )
    EXPORT_WITHHELD = warning(
        "This export covers papers that you are in conflict with, so its files and any warnings "
        "are withheld",
        advice="Make an export of your own, or ask another organizer",
    )


class ScoreNotice(Code):
    UPLOADED_SCORES_WIN = info("Matching uses the scores that were uploaded, not these")
    SCORED_WITHOUT_ENCODER = warning("{problem} The model lm was used, which is less accurate")
    EVALUATED_WITHOUT_ENCODER = warning("{problem} The models that need it are left out")
    TOO_FEW_RATINGS = info("Loss and RMSE need at least {least} self-assessments")
    OTHER_MODEL = warning(
        "The scores come from the model {used}, although `scoring.model` is {configured}",
        advice="To use {configured}, score again without naming a model",
        action="score",
    )


class DecisionNotice(Code):
    LEFT_UNDECIDED = held_back(
        "{count:paper is|papers are} undecided", "paper {paper} {reason}", "{step}", "override"
    )
    REVIEWS_SET_ASIDE = info("{count:review is|reviews are} set aside, and not counted")
    CONFLICTED_REVIEWS = warning(
        "{count:review does|reviews do} not count, as the reviewer is in conflict with the paper",
        action="settle_conflicts",
    )
    SIMILAR_REVIEWS = warning(
        "{count:group of reviews has|groups of reviews have} nearly the same text",
        advice="Read them side by side in the findings of the check `copied`",
    )
    CONFIDENCE_IS_WEIGHT = warning(
        "Each confidence is used as its review's weight, from {low:g} to {high:g}{others}",
        advice="If confidences are levels on a scale, turn on `decisions.confidence_is_scale`, and "
        "1 to 5 weigh 0.8 to 1.2",
        action="decide",
    )
    QUESTIONS_UNANSWERED = info(
        "{count:review has|reviews have} no answer to {question!r}, and counted by the others"
    )
    META_REVIEWS_ONE_SIDED = info(
        "The meta-reviews so far do not reach from rejection to acceptance, so they are scaled "
        "over the whole range that a meta-review could have"
    )
    SCORES_ALL_EQUAL = warning("All scores are equal, so nothing could be estimated")
    ONE_REVIEW_PER_PAPER = warning(
        "No paper has two reviews, so quality cannot be told from noise. Intervals and "
        "probabilities assume that the two vary equally"
    )
    ONE_REVIEW_PER_REVIEWER = warning(
        "No reviewer has two reviews, so bias cannot be told from noise, and none was removed"
    )
    PAPERS_INDISTINGUISHABLE = warning(
        "The papers differ no more than noise would make them, so the reviews do not show which "
        "to accept. Intervals have no width, and probabilities rest on any meta-reviews alone"
    )
    NO_NOISE = warning("The scores fit with no noise, so intervals and probabilities are too sure")
    CAPS_ADD_UP = info("The caps add up to {total:place}", "{places:,} for {pool} (`{setting}`)")
    COUNT_UNUSED = warning(
        "`decisions.acceptance_count` has no effect, as every track has a cap of its own",
        advice="Change the cap of a track",
    )
    CAP_NOT_REACHED = info(
        "{count:place stays|places stay} empty, as only an override can accept a paper that its "
        "meta-review or all its reviews reject",
        action="override",
    )
    OVERRIDE_REPLACED = info(
        "This override replaces an earlier one", "{author} had chosen to {decision} paper {paper}"
    )
    OVERRIDE_DISPLACES = info(
        "Accepting a paper by an override takes another paper's place",
        "paper {paper} displaces paper {other_paper}",
    )
    OVERRIDE_MAKES_ROOM = info(
        "Rejecting a paper by an override frees a place",
        "paper {paper} makes room for paper {other_paper}",
    )
    TIER_UNKNOWN = warning(
        "Overrides name the tier {tier}, which `decisions.tiers` lacks, so {count:paper has|papers "
        "have} a tier of their own",
        action="override",
    )
    TIER_OVERFULL = warning(
        "Overrides put {count:paper} in the tier {tier}, whose share is {places:place}",
        action="override",
    )
    TIER_EMPTY = info(
        "The tier {tier} is empty, as {share:g} of {accepted:accepted paper} is less than one"
    )
    PLAN_UNDER_WAY = info(
        "No further reviews are planned while {count:paper waits|papers wait} for the reviews of "
        "extra reviewers",
        advice="Decide again when those reviews are in",
    )
    PLAN_TOO_EARLY = warning(
        "The plan adds reviewers to {count:paper} whose first reviews are still owed"
    )
    PLAN_UNSPENT = info(
        "{count:review|reviews} of `extra_reviews` would change no decision, and stayed unspent"
    )
    PLAN_WITHOUT_ROOM = warning(
        "The plan has {count:more review}, but the reviewers' loads leave room for only {room:,}",
        advice="Lower `extra_reviews`, or raise `max_load`",
        action="edit_settings",
    )


class ExportNotice(Code):
    FINDINGS_OPEN = warning(
        "{count:strong finding is|strong findings are} still open",
        "{subject} ({title})",
        "Settle each before reviewers see the paper: dismiss the finding, desk-reject the paper, "
        "or set the review aside",
        "settle_findings",
    )
    IMPORT_FAILED = held_back(
        "No {what} is exported: the import {job} failed, and may have changed them",
        advice="Correct the files and import them again, or {step} to go on without them",
        action="import",
    )
    SEATS_LEFT_OUT = held_back(
        "{count:seat is|seats are} left out, as {reason}",
        advice="Refill the assignment",
        action="refill",
    )
    SEATS_UNDER_SHARED_ADDRESS = held_back(
        "The seats of members who share an address are left out, as the platform would give them "
        "all to one account",
        "{subject} at {address}",
        "Correct an address, or merge the members",
        "edit_committee",
    )
    DECISIONS_OUT_OF_DATE = held_back(
        "{count:decision is|decisions are} out of date, and left out",
        advice="Decide again",
        action="decide",
    )
    PAPERS_UNDECIDED = held_back(
        "{count:paper is|papers are} undecided, and left out", advice="{step}", action="override"
    )
    DECISIONS_OVERTURN_PLATFORM = held_back(
        "{count:paper is|papers are} left out, as the platform has the opposite decision",
        "paper {paper} is {name!r} there",
        "Accept or reject each with an override",
        "override",
    )
    DECISIONS_OVERTURN_LETTERS = held_back(
        "{count:paper is|papers are} left out, as the authors have been told the opposite decision",
        advice="Send them the correction, or accept or reject each with an override",
        action="override",
    )
    DECISIONS_CONTESTED = held_back(
        "{count:decision is|decisions are} left out, as the reviews of the second phase could "
        "still change the outcome",
        advice="Decide again when those reviews are in, or settle each paper with an override",
        action="override",
    )
    TIER_UNNAMED = held_back(
        "{count:paper is|papers are} left out, as the tier {tier} has no name on the platform",
        advice="Give it as `export.decision_names.{tier}`, and export again",
        action="edit_settings",
    )
    DECISIONS_CHANGED = warning(
        "{count:decision has|decisions have} changed since an earlier export",
        "paper {paper} from {old} to {new}",
        "If you uploaded that export, the authors may have been told",
    )
    PLATFORM_DECISIONS_CHANGED = warning("This changes {count:decision} that the platform has")
    DECISION_NAMES_UNSEEN = warning(
        "No paper on the platform has these decisions so far",
        "{name!r}",
        "If the platform has other names, give them in `export.decision_names`",
        "edit_settings",
    )
    PAPERS_GONE = info(
        "{count:paper no longer takes|papers no longer take} part, and got no decision"
    )
    ASSIGNMENT_INFEASIBLE = warning(
        "The latest match, {job}, found no full assignment, so this export is without it{why}",
        item="",
        action="match",
    )
    EXPORT_SCREENED = warning(
        "This export is incomplete: it leaves out the papers that its maker is in conflict with",
        advice="Have another organizer make a complete export",
    )
    WRITTEN_SEATS_STAY = warning(
        "{count:seat is|seats are} not removed, as the platform would delete the written review",
        advice="If a seat must go, remove it on the platform",
    )
    PANELS_LARGER = warning(
        "With the written reviews, {count:panel is|panels are} larger than assigned",
        "paper {paper} with {size}",
        "A refill counts those seats",
        "refill",
    )
    SEATS_UNDER_OLD_ADDRESS = warning(
        "{count:written review stays|written reviews stay} under the reviewer's old address",
        "{subject} as {old}, not {new}",
        "Merge the two accounts on the platform",
    )
    REMOVE_BY_HAND = warning(
        "{count:seat has|seats have} to be removed by hand, as the reviewer's address is unknown"
    )
    ONE_LEAD_ONLY = warning(
        "HotCRP has one discussion lead for a paper, so {count:paper gets|papers get} only one of "
        "their senior area chairs"
    )
    FORMULAS_GUARDED = warning(
        "{file}: an apostrophe stands before some values, so that no spreadsheet runs them",
        "{value}",
        "Take those rows out of the file, and enter them by hand",
    )
    SENIORS_IN_TWO_WAYS = info(
        "CMT takes senior meta-reviewers in one of two ways",
        advice="If its setting 'Assign paper to senior meta-reviewer through meta-reviewer' is "
        "off, upload cmt-senior-meta-assignments.xml. If it is on, enter the pairs in "
        "cmt-seniors-of-meta-reviewers.txt instead",
    )
    SENIORS_NOT_TAKEN = info("The platform has no senior area chairs, so they are left out")
    REMOVALS_NOT_TAKEN = warning(
        "The platform has no known upload for removals",
        advice="Remove the seats in removals.csv by hand",
    )
    DECISIONS_NOT_TAKEN = warning(
        "EasyChair has no known upload for decisions", advice="Enter them from decisions.csv"
    )
    REVIEWER_IDS_NOT_NUMBERS = warning(
        "EasyChair takes only its own numbers for reviewers, and some ids are not numbers",
        advice="Import EasyChair's reviewer.csv, and match again",
        action="import",
    )
    PAPER_IDS_NOT_NUMBERS = warning("HotCRP reads a paper id that is not a number as a search")
    PAPER_NUMBERS_MISSING = warning(
        "OpenReview takes decisions by paper number, and some papers have none"
    )
