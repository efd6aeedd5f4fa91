"""Loading of .xlsx workbooks. All rows are synthetic."""

import zipfile
from datetime import date

import pytest

from semlbd.api import InputError
from support.workbooks import write_workbook

HEADER = ["subject", "predicate", "object", "paper", "date"]
STATEMENTS_SQL = "SELECT subject, predicate, object, paper, last_day::TEXT FROM statements ORDER BY ALL"


def test_sheets_are_read_as_tables(corpus, tmp_path, caplog):
    trials = [
        [],
        [None, "Table S1, trials"],
        [None, "Drug", "Predicate", "Object", "PMID", "Date"],
        [None, 'zorbex, "forte"', "treats", 4193, 12345678, date(2013, 3, 4)],
        [None, None, "treats", "glim\npox", 7, 2001],
        [None, "#NAME?", "treats", "pox", 8, 2001],
        [None, "zorbex", "inhibits", date(2024, 3, 1), 9, "#N/A"],
        [None, "zorbex", "treats", "pox", 12345678901234567890, 2001],
    ]
    sheets = {
        "Notes": [["Synthetic rows"]],
        "Trials": trials,
        "Empty": [],
        "Dates": [["paper", "date"], [9, date(2005, 6, 7)]],
        "Names": [["id", "name", "synonyms"], [4193, "MDM2", "HDM2\nACTFS"]],
        "Draft": [HEADER, ["a", "TREATS", "b"]],
    }
    path = write_workbook(tmp_path / "book.xlsx", sheets, merged_ranges=["B4:B5", "B2:F2"], hidden_sheets=["Draft"])
    with pytest.raises(InputError, match="no file has a column 'Pmd'"):
        corpus.load(path, columns={"subject": "Drug", "paper": "Pmd"})
    corpus.load(path, columns={"subject": "Drug", "paper": "PMID"}, encoding="utf-16")
    assert corpus.run_sql(STATEMENTS_SQL) == [
        ("zorbex", "INHIBITS", "2024-03-01", "9", "2005-06-07"),
        ('zorbex, "forte"', "TREATS", "4193", "12345678", "2013-03-04"),
        ('zorbex, "forte"', "TREATS", "glim\npox", "7", "2001-12-31"),
    ]
    assert corpus.run_sql("SELECT term FROM source_terms ORDER BY ALL") == [("ACTFS",), ("HDM2",), ("MDM2",)]
    assert corpus.rejected[0] == (6, "in Trials, the subject is empty")
    assert corpus.rejected[1].line == 8
    assert "digits of the id are lost" in corpus.rejected[1].reason
    assert 'book.xlsx/Trials, line 7: the object "2024-03-01" is a date. Spreadsheets turn gene' in caplog.text
    assert f"not supported: {path}/Notes." in caplog.text
    assert f"the sheet is hidden: {path}/Draft." in caplog.text


def test_workbooks_are_found_in_directories_and_archives(corpus, tmp_path):
    directory = tmp_path / "data"
    directory.mkdir()
    write_workbook(directory / "budget.xlsx", {"Costs": [["item", "price"], ["tips", 5]]})
    write_workbook(directory / "a.xlsx", {"A": [HEADER, ["a", "TREATS", "b", 1, 2001]]})
    semmeddb_rows = [["PMID", "PREDICATE", "SUBJECT_CUI", "OBJECT_CUI"], [2, "CAUSES", "C9000001", "C9000002"], [3]]
    with zipfile.ZipFile(directory / "b.zip", "w") as archive:
        archive.write(write_workbook(tmp_path / "b.xlsx", {"B": semmeddb_rows}), "in/b.xlsx")
    corpus.load(directory)
    assert corpus.run_sql(STATEMENTS_SQL) == [
        ("C9000001", "CAUSES", "C9000002", "2", None),
        ("a", "TREATS", "b", "1", "2001-12-31"),
    ]
    assert corpus.rejected[0].reason.startswith("in in/b.xlsx/B, ")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([], "is empty"),
        ([["Drug", "Effect", "Disease"], ["a", "p", "b"]], "Sheet, line 1: cannot tell the format"),
        ([["subject", "object"], ["a", "b"]], "Sheet, line 1: the header has no column predicate"),
        ([HEADER, {"XFD5000": 1}], "more than 200 times its size"),
        ([HEADER, *[["a" * 30_000, "p", "b"]] * 3000], "more than 200 times its size"),
        ([HEADER, {"A?": 1}], "damaged or unfinished workbook"),
    ],
)
def test_invalid_workbook_raises(corpus, tmp_path, rows, message):
    with pytest.raises(InputError, match=f"book.xlsx.*{message}"):
        corpus.load(write_workbook(tmp_path / "book.xlsx", {"Sheet": rows}))
