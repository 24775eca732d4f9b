"""Tables that neither their names nor their headings tell."""

import shlex

import pytest

from peerage.client import BadInputError

TOLD = '[tables."list.csv"]\ntable = "conflicts"\ncolumns = { Work = "paper", Who = "reviewer" }\n'


@pytest.mark.parametrize(
    ("name", "text", "kind", "field", "values"),
    [
        ("reviewers.csv", "Oda Brisk,o@x.test\nBo Fern,b@x.test", "reviewers", "name", "Bo Fern"),
        ("reviewers.csv", "Who's who;Contact\nBo Fern;b@x.test", "reviewers", "id", "b@x.test"),
        ("reviewers.csv", "Al Reed,Oslo University\nBo Fern,Two Lab", "reviewers", "id", "Al Reed"),
        ("papers.csv", ",title\n10,On moss\n11,On sedge", "papers", "id", "10"),
        ("bids.csv", "7\tann\tyes\n8\tann\tno", "bids", "paper", "7"),
    ],
)
def test_the_flags_that_are_printed_get_the_table_read(
    upload, listing, name, text, kind, field, values
):
    with pytest.raises(BadInputError) as refusal:
        upload({name: text})
    [fault] = refusal.value.faults
    flags = shlex.split(fault.message.partition("option: ")[2])
    assert set(flags[::2]) == {"--column"}
    upload({name: text}, columns=dict(flag.split("=") for flag in flags[1::2]))
    assert listing(kind, field)[0] == (values,)
    assert len(listing(kind, field)) == len(fault.table.rows) - fault.table.has_header


def test_a_setting_tells_a_file_for_as_long_as_it_is_that_table(upload, listing):
    run = upload({"papers.csv": "id\n1\n2\n3", "list.csv": "Work,Who\n1,ann\n"})
    assert [(each.file, each.rows[1]) for each in run.untold] == [("list.csv", ["1", "ann"])]
    upload({"conference.toml": TOLD, "list.csv": "Work,Who\n1,ann\n"})
    upload({"List (1).csv": "Work,Who,Remark\n2,ann,\n"})
    upload({"list.csv": "paper,reviewer,bid\n3,ann,yes\n"})
    assert (listing("conflicts", "paper"), listing("bids", "paper")) == ([("1",), ("2",)], [("3",)])


def test_a_mistyped_column_in_the_setting_is_refused(upload):
    with pytest.raises(BadInputError, match="calls this column 'papre'"):
        upload({"conference.toml": TOLD.replace("paper", "papre"), "list.csv": "Work,Who\n1,a\n"})
