"""Ids, dates and predicates as spreadsheets and data frames write them."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from semlbd.api import InputError, Question
from support.factories import write_rows, write_text

HEADER = "subject,predicate,object,paper,date\n"


def write_column(tmp_path, column, values):
    """Write a table with one row for each of `values`, whose other columns differ in every row."""
    rows = [
        {"subject": f"s{index}", "predicate": "p", "object": f"o{index}", "paper": f"p{index}", column: value}
        for index, value in enumerate(values)
    ]
    return write_rows(tmp_path / "table.csv", rows)


def read_column(corpus, column):
    rows = corpus.run_sql(f"SELECT {column} FROM mentions JOIN papers USING (paper) ORDER BY ordinal")
    return [str(value) for (value,) in rows]


@pytest.mark.parametrize("missing_marker", ["NA", "n/a", "NaN", "NULL", "<NA>", "#N/A", "-", "?", r"\N"])
def test_missing_value_marker_is_not_shared_paper_id(corpus, tmp_path, missing_marker):
    rows = f"X,TREATS,Y,{missing_marker},1990\nA,TREATS,B,{missing_marker},2020\nB,TREATS,C,{missing_marker},2021"
    corpus.load(write_text(tmp_path / "a.csv", HEADER + rows))
    assert read_column(corpus, "year(last_day)") == ["1990", "2020", "2021"]


def test_rows_without_paper_keep_individual_dates(workspace, tmp_path):
    rows = "X,TREATS,Y,NA,1990\nA,TREATS,B,NA,2020\nB,TREATS,C,NA,2021"
    workspace.load(write_text(tmp_path / "a.csv", HEADER + rows))
    assert workspace.discover("A", Question(before=2000)).empty
    assert workspace.discover("A")["id"].tolist() == ["C"]


@pytest.mark.parametrize("load_order", ["sequential", "reversed", "single load"])
def test_paper_id_with_distant_dates_across_files_raises_input_error(corpus, tmp_path, load_order):
    old_file = write_text(tmp_path / "old.csv", HEADER + "X,TREATS,Y,1,1990")
    new_file = write_text(tmp_path / "new.csv", HEADER + "A,TREATS,B,2,2020\nB,TREATS,C,1,2020")
    loads = {
        "sequential": [[old_file], [new_file]],
        "reversed": [[new_file], [old_file]],
        "single load": [[old_file, new_file]],
    }[load_order]
    for paths in loads[:-1]:
        corpus.load(*paths)
    with pytest.raises(InputError, match=r"'1' is dated 1990 in .*old.csv, line 2, and 2020 in .*new.csv, line 3.*ids"):
        corpus.load(*loads[-1])


def test_paper_id_with_distant_dates_in_concatenated_tables_raises_input_error(corpus, tmp_path):
    path = write_text(tmp_path / "a.csv", HEADER + "X,TREATS,Y,1,1990\n" + HEADER + "B,TREATS,C,1,1996")
    with pytest.raises(InputError, match=r"1990 in .*line 2, and 1996 in .*line 4"):
        corpus.load(path)


def test_close_dates_and_medline_dates_do_not_conflict(corpus, tmp_path):
    corpus.load(write_text(tmp_path / "a.csv", HEADER + "X,TREATS,Y,1,1990"))
    corpus.load(write_text(tmp_path / "b.csv", HEADER + "A,TREATS,B,1,1995"))
    corpus.load(write_text(tmp_path / "medline.txt", "PMID- 1\nDP  - 1970\nTI  - A title."))
    assert corpus.run_sql("SELECT year(last_day) FROM papers") == [(1970,)]


@pytest.mark.parametrize(
    ("texts", "order", "expected"),
    [
        (["03.04.2013"], "mdy", "2013-03-04"),
        (["03.04.2013"], "dmy", "2013-04-03"),
        (["03.04.2013"], None, "2013-04-03"),
        (["03.04.2013", "12.25.2013"], None, "2013-03-04"),
        (["4-Mar-13"], None, "2013-03-04"),
        (["04Mar13"], None, "2013-03-04"),
        (["4-Mar-66"], None, "1966-03-04"),
        (["Mar-13"], None, "2013-03-31"),
        (["3/4/13"], "mdy", "2013-03-04"),
        (["3/4/13 0:00"], "dmy", "2013-04-03"),
        (["3/4/13", "12/25/13"], None, "2013-03-04"),
        (["04-03-13"], "dmy", "2013-03-04"),
        (["41337"], None, "2013-03-04"),
        (["41337.75"], None, "2013-03-04"),
        (["24108", "41337"], None, "1966-01-01"),
    ],
)
def test_spreadsheet_dates_are_parsed(corpus, tmp_path, texts, order, expected):
    corpus.load(write_column(tmp_path, "date", texts), date_order=order)
    assert (read_column(corpus, "last_day")[0], corpus.rejected) == (expected, [])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["3/4/13"], "line 2: .*'3/4/13'.*`date_order='dmy'` or `date_order='mdy'`"),
        (["13-03-04"], "line 2: .*year could come first or last.*`date_order='dmy'` or `date_order='mdy'`"),
        (["15768"], r"line 2: .*1970 \(R\)"),
    ],
)
def test_ambiguous_spreadsheet_dates_raise_input_error(corpus, tmp_path, texts, message):
    with pytest.raises(InputError, match=message):
        corpus.load(write_column(tmp_path, "date", texts))


def test_rows_with_invalid_numeric_dates_are_rejected(corpus, tmp_path):
    corpus.load(write_column(tmp_path, "date", ["2013", "20133", "4-Mar"]))
    assert [line for line, _ in corpus.rejected] == [3, 4]


def test_predicate_spellings_are_normalized(corpus, tmp_path):
    expected = {
        "neg_binds": "NEG_binds",
        "cooccurs_with": "COOCCURS_WITH",
        "Co-occurs with": "COOCCURS_WITH",
        "interacts with": "INTERACTS_WITH",
        "part of": "PART_OF",
        "neg part of": "NEG_PART_OF",
        "positive correlation": "Positive_Correlation",
        "neg regulates": "neg regulates",
        "binds to": "binds to",
    }
    assert read_column(corpus.load(write_column(tmp_path, "predicate", expected)), "predicate") == [*expected.values()]


@pytest.mark.parametrize(
    ("column", "texts", "expected"),
    [
        ("subject", ["4193", "4193.0", "4193.00", "4.193E3", "4,193", "4\xa0193"], ["4193"] * 6),
        ("object", ["caf\u00e9", "cafe\u0301"], ["caf\u00e9"] * 2),
        ("subject", ["250", "250.0", "250.1"], ["250", "250.0", "250.1"]),
        ("subject", ["4E10", "007.0", "1.000", "1.1.1.1"], ["4E10", "007.0", "1.000", "1.1.1.1"]),
        ("paper", ["1.2345678E7", "12345678.00", "1,2345678E+07", "1.234567800e+07", "12,345,678"], ["12345678"] * 5),
        ("paper", ["2101.00010", "10.1000/182"], ["2101.00010", "10.1000/182"]),
    ],
)
def test_id_spellings_are_normalized(corpus, tmp_path, column, texts, expected):
    assert read_column(corpus.load(write_column(tmp_path, column, texts)), column) == expected


@pytest.mark.parametrize(("column", "text"), [("paper", "1.23457E+07"), ("paper", "1E+07"), ("object", "2.31E+13")])
def test_row_with_rounded_id_is_rejected(corpus, tmp_path, caplog, column, text):
    corpus.load(write_column(tmp_path, column, ["12345678", text]))
    assert read_column(corpus, column) == ["12345678"]
    assert f'line 3: the {column} "{text}" is a rounded number, so digits of the id are lost' in caplog.text


def test_float32_parquet_id_column_raises_input_error(corpus, tmp_path):
    columns = {"subject": ["a"], "predicate": ["p"], "object": ["b"], "paper": pa.array([31234567.0], pa.float32())}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="paper holds float, so digits are lost"):
        corpus.load(tmp_path / "a.parquet")


def test_load_summary_and_status_report_id_conflicts(run_cli, deferred_publication, tmp_path):
    rows = [{"subject": "C1", "subject_name": name} for name in ["Aspirin", *["Insulin"] * 4, "insulin"]]
    rows += [
        {"subject": text} for text in ["TP53", "tp53", "E. coli", "E coli", "\ufb01brin", "fibrin", "1.11", "11.1"]
    ]
    path = write_rows(tmp_path / "a.csv", [row | {"predicate": "p", "object": "caf\u00e9"} for row in rows])
    summary = run_cli("load", path).out
    assert "'C1' is named 'Insulin' (5), 'Aspirin' (1)" in summary
    assert "'TP53' and 'tp53' are separate ids" in summary
    conflicts = run_cli("status", "--format", "json").json["id_conflicts"]
    assert (conflicts["ids_with_several_names"], conflicts["groups_of_similar_ids"]) == (1, 3)
    assert run_cli("evidence", "TP53", "cafe\u0301", "--format", "json").json[0]["object"] == "caf\u00e9"


@pytest.mark.parametrize("encoding", ["dictionary", "list", "prefix"])
def test_parquet_file_exceeding_compression_ratio_raises_input_error(corpus, tmp_path, encoding):
    row_count = 400 if encoding == "prefix" else 20_000
    repeated_values = pa.DictionaryArray.from_arrays(np.zeros(row_count, np.int32), ["x" * 500_000])
    columns = {name: ["a"] * row_count for name in ("subject", "predicate", "object")}
    options = {"compression": "zstd", "store_schema": False, "write_statistics": False}
    if encoding == "list":
        columns["subject_type"] = pa.ListArray.from_arrays(np.arange(row_count + 1, dtype=np.int32), repeated_values)
    elif encoding == "prefix":
        columns["sentence"] = pa.chunked_array([["x" * 500_000]] * row_count)
        options |= {"use_dictionary": False, "column_encoding": {"sentence": "DELTA_BYTE_ARRAY"}}
    else:
        columns["sentence"] = repeated_values
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", **options)
    with pytest.raises(InputError, match=r"more than 200 times its size.*save it as CSV"):
        corpus.load(tmp_path / "a.parquet")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "idna", "punycode", "hex", "undefined", "a\0b"])
def test_wrong_encoding_raises_error_naming_parameter(corpus, tmp_path, encoding):
    with pytest.raises(InputError, match=r"`encoding[`=]"):
        corpus.load(write_text(tmp_path / "a.csv", HEADER + "A,TREATS,B,1,2001"), encoding=encoding)
