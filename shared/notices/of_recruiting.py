"""The notices about the forecast, the choice of prospects, and their invitations."""

from peerage.shared.notices.model import Code, held_back, info, warning


class RecruitingNotice(Code):
    LOAD_ASSUMED = warning(
        "{count:member has|members have} no limit on their load, so the forecast assumes "
        "{load:paper} for each",
        "",
        "Set `matching.{setting}`",
        "edit_settings",
    )
    NO_PAPERS_EXPECTED = warning(
        "There are no papers yet, so no review is needed",
        advice="Set `recruiting.expected_papers`",
    )
    NOBODY_MISSING = info(
        "The committee and the open invitations are enough by the forecast, so nobody was chosen",
        advice="To choose people for the gaps, set `recruiting.count`",
    )
    TOO_FEW_PROSPECTS = warning(
        "Only {chosen:prospect} could be chosen, of the {wanted} wanted",
        "",
        "Add people to prospects.csv, widen `recruiting.sources`, or lower "
        "`recruiting.min_publications`",
    )
    PROSPECTS_UNQUALIFIED = info(
        "{count:prospect has|prospects have} fewer publications than `recruiting.min_publications`"
    )
    PROSPECTS_REPEATED = info(
        "{count:prospect is|prospects are} left out, as the same person is listed already",
        "{prospect}",
    )
    RECRUITS_WITHOUT_EVIDENCE = warning(
        "{count:recruit was|recruits were} chosen without an archive or a score, so the gain is "
        "only an estimate",
        "{prospect}",
        "Add their publications to archives/",
    )
    RECRUITS_WITHOUT_GAIN = info(
        "{count:recruit adds|recruits add} capacity, but no better fit for today's papers", ""
    )
    UPLOADED_SCORES_LACK_PROSPECTS = info(
        "The uploaded scores have no prospect, so peerage's own text scores were used for everybody"
    )
    ACCEPTED_BUT_NO_MEMBER = warning(
        "{count:prospect has|prospects have} accepted, but the committee lacks them",
        "{prospect}",
        "Add them to reviewers.csv",
        "edit_committee",
    )
    NOT_INVITED = held_back(
        "{count:prospect was|prospects were} not invited", "{prospect} {reason}"
    )
    RECRUITING_WITHHELD = warning(
        "The gaps, recruits and duties cover papers that you are in conflict with, so they are "
        "withheld",
        advice="Look for recruits yourself, which leaves those papers out",
    )
