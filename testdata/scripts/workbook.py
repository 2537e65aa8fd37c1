"""Writes testdata/reviews.xlsx, as a person would lay one out."""

import datetime

import openpyxl
from texts import TESTDATA


def main() -> None:
    book = openpyxl.Workbook()
    notes = book.worksheets[0]
    notes.title = "Notes"
    notes.append(["Collected in March"])
    sheet = book.create_sheet("March")
    sheet.append(["Customer reviews"])
    sheet.merge_cells("A1:D1")
    sheet.append([])
    sheet.append(["ID", " Review ", "Label", "Day"])
    sheet.append([123456789012345, "good “film”", True, datetime.date(2024, 2, 29)])
    sheet.append([])
    sheet.append([2, "bad\nfilm", 0.0])
    sheet.append([7, "unlabelled"])
    sheet["A4"].number_format, sheet["C6"].number_format, sheet["A7"].number_format = "0.00E+00", "0.00", "000"
    book.save(TESTDATA / "reviews.xlsx")


if __name__ == "__main__":
    main()
