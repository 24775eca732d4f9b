import io
from functools import partial

import pytest
import xlsxwriter

from peerage.services.ingest.readers import entries, tables
from peerage.services.ingest.readers.encoding import FileContent
from peerage.services.ingest.readers.record_columns import columns_of
from peerage.shared.domain import answers
from peerage.shared.errors import BadInputError, ValidationReport
from peerage.shared.records.kinds import REVIEWS, Entry

CLEAN = "paper,reviewer,score,text\n843,zoë,1.5,Très bien\n844,bob,-2,Fine\n"
EXPECTED = [
    {"paper": "843", "reviewer": "zoë", "score": 1.5, "text": "Très bien"},
    {"paper": "844", "reviewer": "bob", "score": -2, "text": "Fine"},
]


def workbook():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("Notes").write(0, 0, "Nothing here")
        sheet = book.add_worksheet("Reviews")
        sheet.write_row(2, 1, list(EXPECTED[0]))
        for number, row in enumerate(EXPECTED, 3):
            sheet.write_row(number, 1, [int(row["paper"]), *list(row.values())[1:]])
    return buffer.getvalue()


SAVED = {
    "clean": CLEAN.encode(),
    "a row of sums": f"{CLEAN}Total,,-0.5,\n".encode(),
    "fenced": f"```csv\n{CLEAN}```\n".encode(),
    "wide digits": CLEAN.replace("1.5", "\uff11\uff0e\uff15").encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows": CLEAN.encode("cp1252"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ",").encode(),
    "title rows": f"Reviews, final\n\n{CLEAN}\n,,,\n".encode(),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()).encode(),
    "loose header": CLEAN.replace("paper,reviewer", " Paper ID , REVIEWER").encode(),
    "ids as floats": CLEAN.replace("843", "843.0").encode(),
    "xlsx": workbook(),
}


def read(data):
    report = ValidationReport()
    sheets = tables.read(FileContent("reviews.csv", data), columns_of(REVIEWS), report)
    found = [
        Entry(place, {"paper": paper, "reviewer": reviewer, **values})
        for sheet in sheets
        for (paper, reviewer), (place, values) in entries.pairs_from(sheet, REVIEWS, report).items()
    ]
    for place, values in found:
        answers.standardise(values, None, partial(report.fault, place))
    return [entry.values for entry in found], [str(fault) for fault in report.faults]


@pytest.mark.parametrize("form", SAVED)
def test_a_table_is_the_same_however_it_was_saved(form):
    assert read(SAVED[form]) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ('paper,reviewer,score\n1,a,"1,500"', "row 2, score: '1,500' is ambiguous"),
        ("paper,reviewer,score\n1,a,1,5", "row 2: has 4 cells, but the header has 3"),
        ('paper,reviewer,score\n1,"a,1\n2,b,2', "row 2: a quotation mark is never closed"),
        ("paper,score\n1,2", "row 1, reviewer: this column is required"),
        ("paper,reviewer,score,score\n1,a,1,2", "row 1, score: two columns have this name"),
        ("paper,reviewer,score\n1,a,inf", "row 2, score: got 'inf'"),
    ],
)
def test_what_cannot_be_read_for_sure_is_named(text, fault):
    assert read(text.encode())[1][0].startswith(f"reviews.csv, {fault}")


def test_a_short_last_row_is_cut_off_only_without_a_line_end():
    text = "paper,reviewer,score,confidence,text\n1,s,5,3,ok\n2,r,1"
    rows, [fault] = read(text.encode())
    assert fault.startswith("reviews.csv, row 3: the file ends after 3 of this row's 5 cells")
    assert len(rows) == 1
    assert [row["score"] for row in read(f"{text}\n".encode())[0]] == [5, 1]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"papers.csv": "id,title\na\0b,Moss\n"}, "without control characters"),
        ({"bids.csv": "paper,reviewer,bid\n1,a,yes\na\0b,a,yes\n"}, "on one line"),
        ({"scores.csv": "paper,reviewer,score\n1,a,1\na\0b,a,1\n"}, "on one line"),
        ({"reviews.csv": "paper,reviewer,score\n1,a,1e308\n2,a,3\n"}, "too large"),
        ({"papers.csv": "id,title\n1," + "x" * 9 * 2**20}, "which is the limit"),
        ({"papers.csv": 'id,title\n1,"' + "xxxxxxx\n" * 9 * 2**17 + '"\n'}, "limit"),
        ({"papers.csv": "id\n0007\n", "bids.csv": "paper,reviewer,bid\n7,a,yes"}, "mean '0007'"),
    ],
    ids=range(7),
)
def test_a_value_that_cannot_be_kept_as_it_is_is_refused_by_name(store, files, words):
    with pytest.raises(BadInputError, match=words) as refusal:
        store.upload(files)
    assert refusal.value.faults[0].file == list(files)[-1]
