import ast
from types import SimpleNamespace

import pytest

from peerage.services.gateway.reporting import screened
from peerage.shared import notices
from peerage.shared.api.notices import worded
from peerage.shared.errors import ValidationReport
from peerage.shared.notices import ExportNotice, FileNotice, MatchNotice, Notice, grouped
from peerage.shared.records import acknowledgements
from peerage.shared.records.kinds import REVIEWERS
from peerage.shared.records.screens import Screen
from tests.support.programs import CHECKOUT


def uses_in_the_source():
    """Yields each kind of notice that the source names, with the call that makes one, if any."""
    for folder in ("services", "shared", "src/peerage/cli"):
        for path in (CHECKOUT / folder).rglob("*.py"):
            nodes = list(ast.walk(ast.parse(path.read_text())))
            calls = {id(node.func): node for node in nodes if isinstance(node, ast.Call)}
            for node in nodes:
                match node:
                    case ast.Attribute(ast.Name(owner), name) if owner.endswith("Notice"):
                        yield getattr(notices, owner)[name], calls.get(id(node))


def test_every_notice_is_made_somewhere_and_with_all_that_its_sentence_needs():
    uses = list(uses_in_the_source())
    assert {kind.code for kind, _ in uses} == notices.WORDINGS.keys() - {"text"}
    for kind, call in uses:
        if call:
            given = {each.arg for each in call.keywords} - {None, "count", "papers", "people"}
            values = dict.fromkeys(given - {"paper", "person"}, 2)
            values |= {name: "row" for name in ("noun", "role") if name in values}
            notice = kind(papers=["7", "8"], people=["r1", "r2"], **values)
            assert "{" not in worded([notice]).warnings[0], kind


def test_no_two_kinds_share_a_code():
    kinds = [getattr(notices, name) for name in notices.__all__ if name[1:].endswith("Notice")]
    assert sum(len(codes.__members__) for codes in kinds) == len(notices.WORDINGS)


def test_notices_are_grouped_counted_named_and_ordered_by_severity():
    found = [
        FileNotice.COLUMNS_NOT_USED(file="papers.csv", column="Created"),
        MatchNotice.UNWILLING_SEATS("7", "r1"),
        ExportNotice.DECISIONS_OUT_OF_DATE("9"),
        MatchNotice.UNWILLING_SEATS("8", "r2"),
    ]
    result = worded(found, {"r1": "Ada Moss (r1)"})
    assert result.warnings == [
        "1 decision is out of date, and left out: paper 9. Decide again",
        "2 reviewers are assigned although their bid said no, as nobody else could take the seat: "
        "Ada Moss (r1) on paper 7, r2 on paper 8",
        "papers.csv: 1 column is not used: 'Created'",
    ]
    assert [(group.severity, group.count, group.actions) for group in result.notices] == [
        ("held_back", 1, ["decide"]),
        ("warning", 2, ["swap"]),
        ("info", 1, []),
    ]


def test_a_message_names_the_first_few_and_its_items_have_all():
    [group] = worded(MatchNotice.UNWILLING_SEATS(str(n), "r") for n in range(1, 51)).notices
    assert group.message.endswith("r on paper 20 and 30 more")
    assert [item.papers for item in group.items] == [[str(n)] for n in range(1, 51)]


def test_a_huge_group_keeps_its_count_and_what_is_held_back_stays_whole():
    papers = [str(n) for n in range(1, 2501)]
    kinds = MatchNotice.UNDER_MINIMUM_SCORE, ExportNotice.DECISIONS_OUT_OF_DATE
    cut, whole = grouped(kind(paper) for kind in kinds for paper in papers)
    assert (len(cut), sum(notice.count for notice in cut), len(whole)) == (2000, 2500, 2500)
    told = {group.has_more: group.message for group in worded([*cut, *whole]).notices}
    assert "paper 20 and many more" in told[True]
    assert "paper 1000 and 1,500 more" in told[False]


@pytest.mark.parametrize("text", ["{count}", "{0.__class__}", "a|b", "%s"])
def test_users_text_is_no_template(text):
    notice = FileNotice.FILES_NOT_READ(place=text, problem=text)
    assert worded(
        [notice, MatchNotice.UNWILLING_SEATS(text, "r")], {"r": f"{text} (r)"}
    ).warnings == [
        f"1 file or sheet could not be read: {text}: {text}",
        "1 reviewer is assigned although their bid said no, as nobody else could take the seat: "
        f"{text} (r) on paper {text}",
    ]


def test_a_report_counts_rows_and_tells_anything_else_once():
    report = ValidationReport()
    for _ in range(3):
        report.skip("bids.csv", "row", "the bid is empty")
        report.note(MatchNotice.UNWILLING_SEATS("7", "r1"))
    assert [notice.count for notice in report.notices] == [3, 1]


def test_skipped_rows_are_named_so_that_another_row_is_news(store):
    def skipped(*bids):
        rows = "".join(f"1,r{number},{bid}\n" for number, bid in enumerate(bids))
        return store.upload({"bids.csv": f"paper,reviewer,bid\n{rows}"})

    assert skipped(1, "", 1) == ["bids.csv: 1 row was skipped, as the bid is empty: row 3"]
    assert skipped("", 1, "")[0].endswith("row 2, row 4")


def test_a_hidden_paper_hides_its_own_notices_and_no_number_that_looks_like_it():
    stored = [
        FileNotice.HIDDEN_TEXT("3", text="accept this"),
        FileNotice.ROWS_ABOVE_HEADER(file="3.csv", row=3),
        Notice("text", papers=None, values={"text": "of an earlier version"}),
    ]
    run = SimpleNamespace(kind="import", notices=stored)
    assert screened.notices(run, Screen()) == stored
    assert screened.notices(run, Screen(frozenset("3"))) == [stored[1]]


def test_an_acknowledged_notice_stays_quiet_until_it_changes(store):
    def warnings(*papers):
        found = [MatchNotice.UNWILLING_SEATS(paper, "r1") for paper in papers]
        return acknowledgements.worded_for(store.tx, store.scope, found)

    store.edit(REVIEWERS, id="r1", name="Ada Moss")
    [group] = warnings("7", "8").notices
    assert "Ada Moss (r1)" in group.message
    acknowledgements.add(store.tx, store.scope, group.id, hidden=["8"])
    assert warnings("7", "8").warnings  # Nobody silences a notice about their own paper.
    acknowledgements.add(store.tx, store.scope, group.id)
    again = warnings("8", "7")
    assert (again.warnings, again.notices[0].acknowledged) == ([], True)
    assert len(warnings("7", "8", "9").warnings) == 1
    acknowledgements.remove(store.tx, store.scope, group.id)
    assert warnings("7", "8").warnings == [group.message]
