"""The notices about a conference's files, records and people."""

from peerage.shared.notices.model import Code, held_back, info, warning

_AT_PLACE = "{place}: {problem}"


class FileNotice(Code):
    FILES_NOT_RECOGNISED = warning(
        "{count:file was|files were} not recognised, and not read", "{file}", action="import"
    )
    FILES_NOT_READ = warning(
        "{count:file or sheet|files or sheets} could not be read", _AT_PLACE, action="import"
    )
    FILES_SUPERSEDED = warning(
        "{count:file was|files were} not read, as another file takes the same place",
        "{file} ({other} was read)",
        action="import",
    )
    ARCHIVES_PARTLY_READ = warning(
        "{count:archive has|archives have} errors",
        "{problem} ({read:publication was|publications were} read)",
        action="import",
    )
    FILE_TOLD_BY_COLUMNS = info(
        "{count:file was|files were} recognised by columns, not by name", "{file} as {purpose}"
    )
    FILE_TOLD_BEFORE = info(
        "{count:file was|files were} read as the `tables` setting says", "{file} as {purpose}"
    )
    ENCODING_GUESSED = warning(
        "{count:file is|files are} not UTF-8, so the encoding was guessed",
        "{file} as {encoding}",
        "If accented letters are wrong, name the encoding with the `encoding` option (--encoding)",
        "import",
    )
    COLUMNS_NOT_USED = info("{file}: {count:column is|columns are} not used", "{column!r}")
    COLUMNS_MISNAMED = warning(
        "{file}: {count:column is|columns are} not used",
        "{column!r}",
        "To have one read as the {field}, name it {field!r}",
        "import",
    )
    COLUMN_OPTION_UNUSED = warning(
        "The `column` option did nothing for {heading!r}: no table has that heading and takes a "
        "column {column!r}"
    )
    NOT_SERVING = warning(
        "{count:person on the list has|people on the list have} not agreed to serve, and will get "
        "no papers",
        "{place} ({reply!r})",
        "If that column means something else, leave it unread with the `column` option",
        "edit_committee",
    )
    IDS_FROM_TITLES = info(
        "{file}: {count:paper has|papers have} no id, and got one from the title",
        advice="A paper whose title changes will count as a new one. To export to your platform, "
        "add a column with its ids",
    )
    ARCHIVES_TOLD_BY_NAME = info(
        "{count:file is|files are} named after a member, and read as their publications",
        "{file} for {person}",
    )
    CELLS_WITHOUT_HEADING = warning(
        "{file}: {count:row has|rows have} cells under no heading, and those cells were not read"
    )
    ROWS_ABOVE_HEADER = info("{file}: the rows above the header in row {row} were not read")
    FOOTER_ROW = info("{file}: the row {cell!r} was taken for a footer, and not read as a record")
    ENTRIES_SKIPPED = warning("{file}: {count:{noun} was|{noun}s were} skipped, as {reason}")
    ROWS_UNANSWERED = warning(
        "{file}: {count:row was|rows were} skipped, as the {column} is empty", "row {row}"
    )
    ENTRIES_NOT_NEEDED = info("{file}: {count:{noun} was|{noun}s were} not used, as {reason}")
    RECORDS_REPEATED = info("{file}: {count:repeated record was|repeated records were} read once")
    LISTS_SPLIT_AT_COMMAS = info("{file}: in {count:row}, the {field} were split at commas")
    VALUES_UNMATCHED = warning(
        "These {field} of {records} match none of the {others}' {other_field}",
        "{value!r}",
        "Check the spelling, and separate the items of a list with semicolons",
        "import",
    )
    BIBLIOGRAPHY_FLAWS = warning("{count:entry has|entries have} a flaw in an archive", _AT_PLACE)
    LINKS_TROUBLED = warning("Following the committee's links met problems", "{person}: {problem}")
    NAMESAKES_IN_DBLP = held_back(
        "{count:member shares|members share} their name with others, and got nothing from DBLP yet",
        "{person} ({pages})",
        "They or you can choose the right person beside their archive. Or add that person's page "
        "to the member's `links`, and harvest again",
        "edit_committee",
    )
    NOT_IN_DBLP = info("DBLP's dump has nobody by the name of {count:member}")
    HIDDEN_TEXT = warning(
        "{count:PDF has|PDFs have} text that a reader cannot see, which is left out of scoring",
        "paper {paper} ({text!r})",
    )
    QUESTIONS_MATCHED = info(
        "{file}: these questions of the review form were taken for the scores",
        "{heading!r} as {question}",
    )
    QUESTIONS_NOT_USED = info(
        "{file}: {count:question|questions} of the review form did not count", "{heading!r}"
    )
    SCORES_NEGATED = info("{file}: lower scores are the better ones there, so all were negated")
    REVIEWS_ANONYMOUS = warning(
        "{file}: the reviews do not say who wrote them, so reviewers' biases cannot be removed",
        advice="{remedy}",
        action="import",
    )
    WRITERS_ADDED = info(
        "{count:person has|people have} written a review without being on the committee, and "
        "joined it with a max_load of 0"
    )
    PLATFORM_SCORES_NOT_USED = info(
        "The platform's {source} scores are not used, as the upload has {source} scores of its own"
    )
    TRACK_NOT_TOLD = warning(
        "{file}: the file's name ends in no track's name, so its people serve every track",
        action="edit_committee",
    )
    TAKEN_FOR_AREA_CHAIRS = info(
        "{count:member has|members have} only metareviews in HotCRP, and so became area chairs",
        advice="To say otherwise, give their role in reviewers.csv",
        action="edit_committee",
    )
    TRIAL_ASSIGNMENTS_NOT_USED = info(
        "{file}: these proposed assignments are not used, as {reason}", "{label!r}"
    )
    RATINGS_RESCALED = info(
        "The ratings of {form} run from {own}, and were put on the first form's scale of {usual}"
    )
    VENUE_QUOTA_USED = info(
        "`matching.{setting}` is {quota}, the venue's default quota on OpenReview",
        action="edit_settings",
    )
    PAPERS_WITHOUT_NUMBER = warning(
        "{file}: {count:paper has|papers have} no number, which OpenReview needs to take a decision"
    )
    REJECTED_ON_PLATFORM = info(
        "The platform has already rejected {count:paper}, which will get no more reviewers",
        advice="To keep such papers active, name their decision under [statuses]",
        action="edit_settings",
    )
    NOT_ON_PLATFORM = warning(
        "{count:reviewer is|reviewers are} not on the platform's committee",
        "{person} in {place}",
        "Check the spelling",
        "edit_committee",
    )


_EDIT = "the {what} of {subject}{change}"


class RecordNotice(Code):
    EDITS_KEPT = info("{count:edit|edits} made here stayed, as the files have not changed", _EDIT)
    EDITS_OVERWRITTEN = warning(
        "{count:value was|values were} changed both here and in the files, and the files won", _EDIT
    )
    SETTINGS_OVERWRITTEN = warning(
        "{count:setting was|settings were} changed both here and in the files, and the files won",
        "`{setting}`",
        action="edit_settings",
    )
    VALUES_KEPT_IN_DOUBT = warning(
        "{count:stored value differs|stored values differ} from the files, and stayed: an earlier "
        "version of peerage did not record which values were edited here",
        _EDIT,
        "Where the files are right, edit the record",
    )
    STILL_DELETED = info(
        "{count:record was|records were} deleted here, and so not imported again",
        _EDIT,
        "To have one back, add it by hand",
    )
    HAND_MADE_RECORDS_KEPT = info(
        "{count:record is|records are} not in the files, but stayed, as an import removes only "
        "what imports brought",
        _EDIT,
        "Delete any that is out of date",
    )
    REVIEWS_KEPT = warning(
        "{count:{noun} is|{noun}s are} not in the files, but stayed, as a sync erases no review",
        advice="Delete any that should not count",
    )
    REVIEWS_CHANGED_FORM = warning(
        "{count:review|reviews} changed between a plain score and the review form, and lost the "
        "earlier answers"
    )
    SCORES_OFF_SCALE = warning(
        "{count:score|scores} cannot be on the scale of the others, so the papers cannot be "
        "ranked yet",
        "the {field} by {subject}{place} ({problem})",
        "{advice}",
        "import",
    )
    DATES_OUT_OF_ORDER = warning(
        "`dates.{setting}` is {date}, which is before the reviews are due on {reviews_due}",
        advice="If that is a mistake, correct the dates",
        action="edit_settings",
    )
    UNLISTED_BUT_IN_USE = warning(
        "{count:{noun} is|{noun}s are} missing from the list, and now marked as {status}. The "
        "reviews stay"
    )
    RECORDS_REMOVED = warning("{count:{noun} was|{noun}s were} {outcome}")
    PAPERS_ACTIVE_AGAIN = warning(
        "{count:withdrawn or rejected paper is|withdrawn or rejected papers are} active again",
        advice="Note that a blank status means active",
        action="edit_papers",
    )
    DROPOUTS_BACK = warning(
        "{count:member|members} who had dropped out can be given papers again",
        action="edit_committee",
    )
    VALUES_ERASED = warning(
        "{count:value was|values were} erased, as the new table has an empty cell there",
        "the {field} of {subject}",
    )
    CLEARED_IN_VAIN = warning(
        "{count:cleared pair stays|cleared pairs stay} in conflict, as only a suspected conflict "
        "can be cleared",
        "{subject} ({evidence})",
        "Correct the record that shows the conflict",
        "settle_conflicts",
    )


class PeopleNotice(Code):
    ADDRESS_MALFORMED = warning(
        "{count:email address is|email addresses are} malformed, and may hide a conflict",
        "{address!r} in {place}, {field}",
        "Correct each",
    )
    ADDRESS_SHARED = warning(
        "Some members share an email address, and are taken for {taken_for}",
        "{subject} at {address}",
        "If that is a typing mistake, correct the address",
        "edit_committee",
    )
    ADDRESS_KNOWN_OTHERWISE = warning(
        "{count:member has|members have} an address that another conference knows under a "
        "different name, and so did not get its archive",
        "{person} at {address}",
        "If both are one person, merge the member with that address",
        "settle_conflicts",
    )
    ADDRESS_CHANGED = warning(
        "{count:member|members} changed address, and took along only the publications that came "
        "with their entry",
        "{person}, with {moved:publication}, from {old} to {new}",
        "If both addresses are one person's, merge them to join the archives",
        "settle_conflicts",
    )
    OLD_ADDRESS_IN_USE = warning(
        "A member's earlier address is still on another committee, where the archive loses the "
        "publications that moved",
        "{person} in {conferences}",
        "If the address is wrong there too, correct it",
    )
    SUSPECTED_DUPLICATES = warning(
        "Some members have the same name and institution, and may be one person",
        advice="They share no panel until you merge or split them",
        action="settle_conflicts",
    )
    LISTED_TWICE = warning(
        "{count:person is|people are} on the committee twice. The entries have the same conflicts "
        "and never share a paper, but each has a load of its own",
        action="edit_committee",
    )
    WITHOUT_ADDRESS = info(
        "{count:member has|members have} no address, and will be known by name",
        advice="Only a name can then show that they wrote a paper, which makes a suspected "
        "conflict and not a certain one. Until you add an address, they cannot be invited or "
        "exported to CMT or HotCRP, and their publications stay in this conference",
        action="edit_committee",
    )
    NAMESAKE_OF_AUTHOR = warning(
        "{count:member has|members have} the name of an author, but not that author's address",
        advice="If the member is that author, add the address to their aliases",
        action="settle_conflicts",
    )
    ANSWERS_UNMATCHED = warning(
        "The answers about conflicts have {count:name or domain|names or domains} that no paper "
        "and no member has",
        "{value!r}",
        "Check the spelling. The answers are kept, and apply to whatever is added later",
        "settle_conflicts",
    )
    NOT_USED_FOR_CONFLICTS = info("No conflict was inferred from {what}", "{value!r}")
    CONFLICTS_PARTLY_CHECKED = warning(
        "{count:{noun} has|{noun}s have} no {missing}, so conflicts could be checked only in part",
        "{subject}",
        "Add what is missing, or make sure that members declare their conflicts",
        "import",
    )
    PUBLICATIONS_UNDATED = info(
        "{count:publication has|publications have} no year, and so gave no co-author conflict: "
        "only recent co-authors count"
    )
