import io

import xlsxwriter

from peerage.services.ingest.readers import workbooks


def test_a_cell_that_is_merged_down_holds_for_each_row_and_a_title_stays_one_cell():
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet("Committee")
        sheet.merge_range("B1:C1", "Our committee")
        sheet.merge_range("B2:B3", "id")
        sheet.merge_range("C2:C3", "institution")
        sheet.write_column("B4", ["ada", "bo", "cy"])
        sheet.merge_range("C4:C5", "Moss University")
    assert [row[1:] for _, row in workbooks.read(data.getvalue())["Committee"]] == [
        ["Our committee", ""],
        ["id", "institution"],
        ["", ""],
        ["ada", "Moss University"],
        ["bo", "Moss University"],
        ["cy", ""],
    ]
