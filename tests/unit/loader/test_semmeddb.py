"""The SemMedDB readers, on synthetic rows in the layouts of its tables."""

import csv
import gzip
import io
from datetime import date
from random import Random

import pandas as pd
import pytest

from semlbd.api import InputError, write_sample
from support.corpus import Corpus
from support.semmeddb_samples import (
    COLUMNS,
    ROWS,
    SENTENCE,
    format_nlm_csv,
    quote_value,
    write_semmeddb_tables,
)


def format_sql_value(value):
    if value is None:
        return "NULL"
    return str(value) if isinstance(value, int) else quote_value(value, "'")


def format_sql_dump(table, row_separator=",", value_separator=","):
    """Return `table` as a MySQL dump. Its columns are reversed, so the reader must take the order from CREATE TABLE."""
    columns = "".join(f"  `{name}` varchar(20) DEFAULT NULL,\n" for name in COLUMNS[table].split()[::-1])
    rows = (map(format_sql_value, row[::-1]) for row in ROWS[table])
    values = row_separator.join(f"({value_separator.join(row)})" for row in rows)
    create_statement = f"CREATE TABLE `{table}` (\n{columns}  PRIMARY KEY (`X`)\n) ENGINE=InnoDB;"
    return f"-- MySQL dump 10.13\n{create_statement}\nINSERT INTO `{table}` VALUES {values};\nUNLOCK TABLES;\n".encode()


def build_frame(table):
    return pd.DataFrame(ROWS[table], columns=COLUMNS[table].split())


def format_headerless_csv(table, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(ROWS[table])
    return buffer.getvalue().encode()


def format_release_4_0_csv(table):
    rows = [[*row[:5], *row[6:], row[5]] if table == "SENTENCE" else row for row in ROWS[table]]
    return format_nlm_csv(table, [row[:12] for row in rows] if table == "PREDICATION" else rows)


FORMATTERS_BY_VARIANT = {
    "gzip": lambda table: gzip.compress(format_nlm_csv(table)),
    "Latin-1": lambda table: format_nlm_csv(table, encoding="latin-1"),
    "CRLF and empty rows": lambda table: b"\xef\xbb\xbf" + format_nlm_csv(table).replace(b"\n", b"\r\n\r\n"),
    "a title and no header": lambda table: b"sep=,\nExport\n" + format_nlm_csv(table),
    "older columns": format_release_4_0_csv,
    "header added": lambda table: ",".join(COLUMNS[table].split()).encode() + b"\n" + format_nlm_csv(table),
    "dump": format_sql_dump,
    "dump with a row on each line": lambda table: format_sql_dump(table, ",\n", ", "),
    "pandas": lambda table: build_frame(table).to_csv().encode(),
    "semicolons and a title": lambda table: (
        b"Export\n" + build_frame(table).rename(columns=str.lower).to_csv(sep=";").encode()
    ),
    "tabs and NULL": lambda table: build_frame(table).to_csv(sep="\t", na_rep="NULL", quoting=csv.QUOTE_NONE).encode(),
    "tabs and no header": lambda table: format_headerless_csv(table, delimiter="\t"),
    "Parquet": lambda table: build_frame(table).to_parquet(),
}


@pytest.fixture(scope="module")
def expected_corpus(tmp_path_factory):
    """The corpus of the tables in NLM's own CSV dialect."""
    directory = tmp_path_factory.mktemp("semmeddb")
    return Corpus(directory / "w").load(write_semmeddb_tables(directory / "files"))


@pytest.fixture(scope="module")
def expected_tables(expected_corpus):
    """The tables of `expected_corpus`."""
    return expected_corpus.read_tables()


def test_joined_tables_yield_expected_mentions_concepts_and_papers(expected_corpus):
    columns = "paper, subject, predicate, object, section, heading, sentence, subject_text, inference"
    assert expected_corpus.run_sql(f"SELECT {columns} FROM mentions ORDER BY ordinal") == [
        ("7", "C0000001", "TREATS", "C0000002", "abstract", "RESULTS", SENTENCE, "media", "INFER"),
        ("7", "NCBIGene:914+7170", "NEG_AFFECTS", "C0000003", "title", None, "A title.", None, None),
        ("8 [2]", "NCBIGene:1756", "same_as", "C0000004", None, None, None, None, None),
    ]
    assert expected_corpus.run_sql("SELECT name, types[1], generic FROM concepts") == [
        ("Media,", "phsu", False),
        ("Ménière", "dsyn", False),
        ("N", "podg", True),
        ("5'\\3\"", "alga", True),
        ("DMD", "gngm", False),
        ("TP,NT", "gngm", False),
    ]
    assert expected_corpus.run_sql("FROM papers ORDER BY paper") == [
        ("7", date(1998, 12, 1), date(1999, 1, 31)),
        ("8 [2]", date(2001, 1, 1), date(2001, 12, 31)),
    ]


@pytest.mark.parametrize("variant", FORMATTERS_BY_VARIANT)
def test_each_file_variant_yields_same_tables(expected_tables, corpus, tmp_path, variant):
    corpus.load(write_semmeddb_tables(tmp_path / "files", FORMATTERS_BY_VARIANT[variant]))
    assert corpus.rejected == []
    assert corpus.read_tables() == expected_tables


def test_single_dump_of_all_tables_yields_same_tables(expected_tables, corpus, tmp_path):
    unrelated_dump = b"CREATE TABLE `ENTITY` (\n `ID` int\n);\nINSERT INTO `ENTITY` VALUES\n(1),\n(2);\n"
    (tmp_path / "all.sql").write_bytes(unrelated_dump.join(map(format_sql_dump, ROWS)))
    assert corpus.load(tmp_path / "all.sql").read_tables() == expected_tables


@pytest.mark.parametrize("seed", range(2))
def test_tables_load_in_any_order_and_unload_separately(expected_tables, corpus, tmp_path, seed):
    files = sorted(write_semmeddb_tables(tmp_path / "files").iterdir())
    for path in Random(seed).sample(files, len(files)):
        corpus.load(path)
    assert corpus.read_tables() == expected_tables
    auxiliary_files = [path for path in files if path.name != "PREDICATION"]
    assert corpus.unload(*auxiliary_files).read_tables() == Corpus(tmp_path / "w").load(files[2]).read_tables()


def test_denormalized_table_yields_same_tables(expected_tables, corpus, tmp_path):
    joined = build_frame("PREDICATION").merge(build_frame("SENTENCE")[:2], "left", on="SENTENCE_ID")
    joined = joined.merge(build_frame("CITATIONS"), left_on="PMID_x", right_on="PMID").drop(columns="PMID")
    joined.merge(build_frame("PREDICATION_AUX"), "left").to_csv(tmp_path / "joined.csv")
    (tmp_path / "generic").write_bytes(format_nlm_csv("GENERIC_CONCEPT"))
    assert corpus.load(tmp_path / "joined.csv", tmp_path / "generic").read_tables() == expected_tables


@pytest.mark.parametrize(("column", "expected_subject"), [("CUI", "C0000001"), ("NAME", "DMD")])
def test_table_with_only_triple_columns_loads(corpus, tmp_path, column, expected_subject):
    build_frame("PREDICATION")[[f"SUBJECT_{column}", "PREDICATE", f"OBJECT_{column}"]].to_csv(
        tmp_path / "t", index=False
    )
    assert corpus.load(tmp_path / "t").run_sql("SELECT count(*), min(subject) FROM statements") == [
        (3, expected_subject)
    ]


def test_predicate_suffix_is_stored_as_inference(corpus, tmp_path):
    (tmp_path / "t").write_bytes(format_nlm_csv("PREDICATION").replace(b"TREATS", b"treats(SPEC)"))
    assert corpus.load(tmp_path / "t").run_sql("SELECT predicate, inference FROM mentions WHERE ordinal = 0") == [
        ("TREATS", "SPEC")
    ]


def test_spreadsheet_formatted_pmids_are_normalized_or_rejected(corpus, tmp_path):
    build_frame("PREDICATION").assign(PMID=["12,345,678", "#N/A", "1.23E+07"]).to_csv(tmp_path / "t")
    assert corpus.load(tmp_path / "t").run_sql("SELECT left(paper, 9) FROM papers ORDER BY 1") == [
        ("12345678",),
        ("anonymous",),
    ]
    assert [(line, "rounded" in reason) for line, reason in corpus.rejected] == [(4, True)]


def test_malformed_rows_are_rejected_without_losing_valid_rows(corpus, tmp_path):
    valid_row = ROWS["PREDICATION"][0]
    shifted_row = [*valid_row[:8], "1|medd", *valid_row[9:]]
    numeric_predicate_row = [*valid_row[:3], "1532", *valid_row[4:]]
    lines = [
        format_nlm_csv("", [row])
        for row in (shifted_row, valid_row, numeric_predicate_row, valid_row[:9], valid_row, valid_row, valid_row)
    ]
    lines[4] = lines[4][:40] + b"\n"
    (tmp_path / "t").write_bytes(b"".join(lines) + lines[1][:40])
    expected_reasons = {1: "no CUI", 3: "no predicate", 4: "9 cells", 5: "not valid CSV", 8: "not valid CSV"}
    reasons = dict(corpus.load(tmp_path / "t").rejected)
    assert (corpus.counts.read, list(reasons)) == (3, list(expected_reasons))
    assert all(expected_reasons[line] in reason for line, reason in reasons.items())


def test_dump_without_create_table_raises_and_truncated_row_is_rejected(corpus, tmp_path):
    (tmp_path / "no-create.sql").write_bytes(format_sql_dump("PREDICATION").partition(b"InnoDB;\n")[2])
    with pytest.raises(InputError, match="line 1: no CREATE TABLE"):
        corpus.load(tmp_path / "no-create.sql")
    (tmp_path / "truncated.sql").write_bytes(format_sql_dump("PREDICATION").partition(b"DMD")[0])
    assert corpus.load(tmp_path / "truncated.sql").rejected == [(20, "a row breaks off")]
    assert corpus.counts.read == 2


def test_semmeddb_sample_loads_completely_in_multiple_parts(corpus, tmp_path, monkeypatch):
    write_sample(tmp_path / "sample", 3000, semmeddb=True, sentences=True)
    monkeypatch.setattr("semlbd.loader.readers.delimited.BLOCK_SIZE", 20_000)
    monkeypatch.setattr("semlbd.loader.normalization.PART_ROW_COUNT", 1000)
    counts = corpus.load(tmp_path / "sample").counts
    assert (counts.read, counts.rejected) == (3000, 0)
    assert counts.undated < counts.papers / 20
    sentences = corpus.run_sql("""
        SELECT count(*) FILTER (contains(sentence, split_part(name, ',', 1)))
        FROM mentions JOIN concepts ON id = subject
    """)
    assert sentences == [(3000,)]


def test_missing_column_raises_until_mapped_with_columns(corpus, tmp_path, caplog):
    rows = build_frame("PREDICATION")[["PMID", "SUBJECT_CUI", "PREDICATE", "OBJECT_CUI"]].assign(PYEAR=1990, Seen=2001)
    rows.rename(columns={"OBJECT_CUI": "Target"}).to_csv(tmp_path / "t")
    with pytest.raises(InputError, match=r"no column object.*`columns=\{'object': 'NAME'\}`"):
        corpus.load(tmp_path / "t")
    corpus.load(tmp_path / "t", columns={"object": "Target"})
    assert "not read: Seen." in caplog.text
    assert corpus.run_sql("SELECT min(object), min(year(last_day)) FROM statements") == [("C0000002", 1990)]


def test_dumps_of_unrelated_tables_are_skipped(expected_tables, corpus, tmp_path):
    directory = write_semmeddb_tables(tmp_path / "files", format_sql_dump)
    unrelated_dump = format_sql_dump("CITATIONS").replace(b"CITATIONS", b"ENTITY")
    (directory / "ENTITY").write_bytes(unrelated_dump)
    assert corpus.load(directory).read_tables() == expected_tables
    (tmp_path / "late.sql").write_bytes(unrelated_dump * 1000 + format_sql_dump("PREDICATION"))
    assert Corpus(tmp_path / "w").load(tmp_path / "late.sql").counts.read == 3
