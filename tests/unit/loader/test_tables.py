"""The reader of CSV, TSV and Parquet tables."""

import csv
import gzip
import tempfile
from datetime import date
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from semlbd.api import InputError, WorkspaceError
from support.corpus import Corpus
from support.factories import write_rows, write_text

REFERENCE_CSV = """\
paper,date,subject,subject_name,subject_type,predicate,object,section,sentence,importance
1,2012-06-15,007,Café,phsu;orch,TREATS,NA,abstract,"It works, we ""think"".",0.29
1,2012-06-15,007,Café,phsu,NEG_TREATS,NA,body,Or not.,
2,2013,a|b,,,likes,007,title,,1
"""


def create_dialect_writer(**dialect):
    def write_file(path):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, **dialect).writerows(csv.reader(REFERENCE_CSV.splitlines()))

    return write_file


def create_replacing_writer(*replacements):
    def write_file(path):
        text = REFERENCE_CSV
        for old, new in replacements:
            text = text.replace(old, new)
        path.write_bytes(text.encode())

    return write_file


WRITERS_BY_VARIANT = {
    "gzip": lambda path: path.write_bytes(gzip.compress(REFERENCE_CSV.encode())),
    "byte order mark": lambda path: path.write_text(REFERENCE_CSV, encoding="utf-8-sig"),
    "tabs": create_dialect_writer(delimiter="\t"),
    "semicolons": create_dialect_writer(delimiter=";"),
    "all quoted": create_dialect_writer(quoting=csv.QUOTE_ALL),
    "CRLF": create_replacing_writer(("\n", "\r\n")),
    "title": create_replacing_writer(("paper,", "My export\n\npaper,")),
    "empty rows": create_replacing_writer(("\n2,", "\n\n,,,,,,,,,\n2,")),
    "repeated header": create_replacing_writer(("\n2,", f"\n{REFERENCE_CSV.splitlines()[0]}\n2,")),
    "letter case": create_replacing_writer(
        ("subject_name", "Subject Name"), ("TREATS", "treats"), ("abstract", "AB"), ("body", "tx")
    ),
    "padding": create_replacing_writer(("007,", " 007 , "), ("paper,", " paper ,")),
    "spreadsheet numbers": create_replacing_writer(
        ("0.29", '"0,29"'), ("2,2013", "2.0,2013.0"), ("2012-06-15", "6/15/2012")
    ),
    "NA for missing values": create_replacing_writer(
        ("Or not.,", "Or not.,NA"), ("a|b,,,", "a|b,,NA,"), ("title,,", "title,NA,")
    ),
    "comma-separated types": create_replacing_writer(("phsu;orch", '"PHSU, orch"')),
}


@pytest.fixture(scope="module")
def reference_corpus(tmp_path_factory):
    """The corpus of REFERENCE_CSV. Tests must not modify it."""
    directory = tmp_path_factory.mktemp("tables")
    (directory / "reference").write_bytes(REFERENCE_CSV.encode())
    return Corpus(directory / "workspace").load(directory / "reference")


@pytest.fixture(scope="module")
def expected_tables(reference_corpus):
    """The tables of `reference_corpus`."""
    return reference_corpus.read_tables()


@pytest.mark.parametrize("variant", WRITERS_BY_VARIANT)
def test_each_file_variant_yields_same_tables(tmp_path, corpus, expected_tables, variant):
    WRITERS_BY_VARIANT[variant](tmp_path / "variant")
    assert corpus.load(tmp_path / "variant").read_tables() == expected_tables
    assert corpus.counts.rejected == 0


def test_table_yields_expected_concepts_and_statements(reference_corpus):
    assert reference_corpus.run_sql("FROM concepts") == [
        ("007", "Café", ["orch", "phsu"], False, 2),
        ("NA", "NA", [], False, 1),
        ("a|b", "a|b", [], False, 1),
    ]
    assert reference_corpus.run_sql(
        "SELECT predicate, last_day, in_abstract, sentence, importance FROM statements ORDER BY 1"
    ) == [
        ("NEG_TREATS", date(2012, 6, 15), False, "Or not.", None),
        ("TREATS", date(2012, 6, 15), True, 'It works, we "think".', 29),
        ("likes", date(2013, 12, 31), True, None, 100),
    ]


def test_typed_parquet_columns_are_converted(tmp_path, corpus):
    columns = {"paper": [1.0, None], "date": pd.to_datetime(["2012-06-15", None]), "subject": [7, 8], "predicate": "p"}
    columns |= {"object": "x", "object_type": [["dsyn", "sosy"], []], "subject_generic": [True, False]}
    pd.DataFrame(columns).to_parquet(tmp_path / "table")
    corpus.load(tmp_path / "table")
    assert corpus.run_sql("SELECT paper, last_day FROM statements WHERE subject = '7'") == [("1", date(2012, 6, 15))]
    assert corpus.run_sql("SELECT types, generic FROM concepts") == [([], True), ([], False), (["dsyn", "sosy"], False)]


def test_unquoted_tsv_preserves_quote_characters(tmp_path, corpus):
    path = write_text(tmp_path / "t", 'subject\tpredicate\tobject\tsentence\na\tp\tb\t"Open\nc\tp\td\t"Hot" spots')
    assert corpus.load(path).run_sql("SELECT sentence FROM mentions ORDER BY ordinal") == [('"Open',), ('"Hot" spots',)]


@settings(max_examples=15)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8), min_size=3, max_size=3))
def test_ids_may_contain_any_character(texts):
    row = {name: f"<{text}>" for name, text in zip(["subject", "predicate", "object"], texts, strict=True)}
    with tempfile.TemporaryDirectory() as directory:
        corpus = Corpus(Path(directory, "w")).load(write_rows(Path(directory, "t.csv"), [row]))
        assert corpus.run_sql("SELECT subject, predicate, object FROM statements") == [tuple(row.values())]


def test_rejected_rows_have_line_numbers_and_reasons(tmp_path, corpus):
    text = f"""
        subject,predicate,object,date,importance,sentence
        a,p,b,2012,,"Two
        lines"

        ,p,b,2012,,
        a,p,b,someday,,
        a,p,b,2012,7,
        a,p
        a,p,b,2012,,"say "so""
        {"x" * 1001},p,b,2012,,
        a,p,c,,,
    """
    corpus.load(write_text(tmp_path / "t.csv", text))
    assert (corpus.counts.read, corpus.counts.rejected) == (2, 6)
    expected_reasons = {
        5: "subject is empty",
        6: "someday",
        7: "0 to 1",
        8: "2 cells",
        9: "not valid CSV",
        10: "longer than",
    }
    reasons = dict(corpus.run_sql("SELECT line, reason FROM source_rejected"))
    assert list(reasons) == list(expected_reasons)
    assert all(expected_reasons[line] in reason for line, reason in reasons.items())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"one,two\n1,2\n", "line 1: cannot tell the format.*`columns=.*`input_format`"),
        (
            b"paper,date,subject,object\n1,2012,a,b\n",
            "line 1: the header has no column predicate.*`columns={'predicate': 'NAME'}`",
        ),
        (b"subject,predicate,object,Object\na,p,b,c\n", "object twice"),
        (b"subject,predicate,object\n", "nothing can be read.*no rows"),
        (b"subject,predicate,object\na,,b\n", "nothing can be read.*Line 2: the predicate is empty"),
        (b'subject,predicate,object\na,p,b\na,p,"b\nc,p,d\n', "line 3: a quote opens and is not closed"),
        (b"subject,predicate,object\na,p,b\ncaf\xe9,p,b\n", "line 3: this is not utf-8.*`encoding='cp1252'`"),
        (b"subject,predicate,object,date\na,p,b,01/02/2024\n", "line 2: .*`date_order='dmy'` or `date_order='mdy'`"),
        (gzip.compress(REFERENCE_CSV.encode())[:-20], "unfinished gzip"),
        (b"PAR1 and no more", "unfinished Parquet"),
    ],
)
def test_invalid_file_raises_and_leaves_workspace_unchanged(tmp_path, corpus, content, message):
    invalid_file = tmp_path / "bad.csv"
    valid_file = write_text(tmp_path / "good.csv", "subject,predicate,object\nx,p,y")
    invalid_file.write_bytes(content)
    with pytest.raises(InputError, match=f"bad.csv.*{message}"):
        corpus.load(valid_file, invalid_file)
    assert not corpus.directory.path.exists()

    corpus.load(write_text(tmp_path / "first.csv", REFERENCE_CSV))
    expected_paths = sorted(corpus.directory.path.rglob("*"))
    expected_manifest = corpus.directory.read_manifest()
    with pytest.raises(InputError):
        corpus.load(valid_file, invalid_file)
    assert sorted(corpus.directory.path.rglob("*")) == expected_paths
    assert corpus.directory.read_manifest() == expected_manifest


def test_columns_option_maps_custom_column_names(tmp_path, corpus):
    text = "My export\nPMID;Year;Drug;subject;Verb;Disease\n7;2012;aspirin;chemistry;treats;pain"
    path = write_text(tmp_path / "t.csv", text)
    columns = {"subject": "drug", "predicate": "Verb", "object": "Disease", "paper": "PMID", "date": "Year"}
    for invalid_columns, message in [
        ({"date": "Yaer"}, "no file has a column 'Yaer'"),
        ({"day": "Year"}, "'day' is none"),
    ]:
        with pytest.raises(InputError, match=message):
            corpus.load(path, columns=columns | invalid_columns)
    statements = corpus.load(path, columns=columns).run_sql(
        "SELECT paper, subject, predicate, object, last_day FROM statements"
    )
    assert statements == [("7", "aspirin", "TREATS", "pain", date(2012, 12, 31))]


def test_result_is_independent_of_block_part_and_batch_sizes(tmp_path, corpus, monkeypatch):
    rows = [f'{index % 7},1/2/2012,s{index % 5},p,o{index % 3},"Text, {index}"' for index in range(60)]
    rows[20:20] = ['3,25/2/2012,s1,p,o1,"Two\nlines"', "", "too,few", 'x,,a,p,b,"say "so""']
    path = write_text(tmp_path / "t.csv", "\n".join(["paper,date,subject,predicate,object,sentence", *rows]))
    corpus.load(path)
    assert [line for line, _ in corpus.rejected] == [25, 26]
    assert corpus.run_sql("SELECT min(last_day) FROM papers") == [(date(2012, 2, 1),)]
    monkeypatch.setattr("semlbd.loader.readers.delimited.BLOCK_SIZE", 50)
    monkeypatch.setattr("semlbd.loader.normalization.PART_ROW_COUNT", 15)
    monkeypatch.setattr("semlbd.corpus.revision_builder.MENTION_BATCH_SIZE", 20)
    partitioned_corpus = Corpus(tmp_path / "small").load(path)
    assert partitioned_corpus.directory.read_manifest().parts["statements"] > 2
    assert partitioned_corpus.read_tables() == corpus.read_tables()
    assert partitioned_corpus.rejected == corpus.rejected
    assert partitioned_corpus.counts == corpus.counts


def test_encoding_and_date_order_options_are_applied(tmp_path, corpus):
    (tmp_path / "t").write_bytes(b"subject,predicate,object,date\ncaf\xe9,p,b,01/02/2024\n")
    corpus.load(tmp_path / "t", encoding="cp1252", date_order="dmy")
    assert corpus.run_sql("SELECT subject, last_day FROM statements") == [("café", date(2024, 2, 1))]


def test_paper_date_is_period_with_earliest_end_then_shortest_length(tmp_path, corpus):
    rows = write_text(tmp_path / "rows", "paper,date,subject,predicate,object\n1,2012,a,p,b\n2,2012,a,p,b\n3,,a,p,b")
    corpus.load(rows, write_text(tmp_path / "dates", "paper,date\n1,2012 Dec\n1,2013-01-01\n2,2011\n4,1999"))
    assert corpus.run_sql("FROM papers ORDER BY paper") == [
        ("1", date(2012, 12, 1), date(2012, 12, 31)),
        ("2", date(2011, 1, 1), date(2011, 12, 31)),
        ("3", None, None),
    ]


def test_each_distinct_row_without_paper_is_separate_statement(tmp_path, corpus):
    text = "subject,predicate,object,sentence\na,p,b,One\na,p,b,One\na,p,b,Two\na,p,c,One"
    counts = corpus.load(write_text(tmp_path / "t", text)).counts
    assert (counts.read, counts.rows_without_paper, counts.statements, counts.triples) == (4, 3, 3, 2)


def test_overlapping_files_yield_same_tables_in_any_order(tmp_path):
    header = "paper,subject,subject_name,predicate,object,section,sentence\n"
    texts = [
        "1,a,Ay,p,b,body,first\n1,a,Ay,p,b,abstract,only here",
        "1,a,Aye,p,b,body,second\n1,a,Aye,p,b,body,third\n2,a,Aye,p,b,,tie one",
        "2,a,,p,b,,tie two",
    ]
    files = [write_text(tmp_path / f"{index}.csv", header + text) for index, text in enumerate(texts)]
    tables_by_order = []
    for index, order in enumerate(permutations(files)):
        corpus = Corpus(tmp_path / f"w{index}").load(order[0]).load(*order[1:])
        tables_by_order.append(corpus.read_tables())
    assert all(tables == tables_by_order[0] for tables in tables_by_order)
    sentence_prefixes = corpus.run_sql("SELECT left(sentence, 3) FROM mentions ORDER BY 1")
    assert sentence_prefixes == [("onl",), ("sec",), ("thi",), ("tie",)]
    assert corpus.run_sql("SELECT name FROM concepts WHERE id = 'a'") == [("Aye",)]


def test_loading_file_twice_keeps_manifest(tmp_path, corpus):
    path = write_text(tmp_path / "t", REFERENCE_CSV)
    expected_manifest = corpus.load(path).directory.read_manifest()
    assert corpus.load(path).directory.read_manifest() == expected_manifest


def test_second_writer_raises_error_naming_lock_owner(tmp_path, corpus):
    path = write_text(tmp_path / "t", REFERENCE_CSV)
    with corpus.directory.acquire_write_lock(), pytest.raises(WorkspaceError, match=r"being changed by process \d+"):
        Corpus(corpus.directory.path).load(path)


def test_non_workspace_directory_is_not_modified(tmp_path):
    (tmp_path / "sources").mkdir()
    path = write_text(tmp_path / "sources" / "t.csv", REFERENCE_CSV)
    with pytest.raises(WorkspaceError, match="not a workspace"):
        Corpus(tmp_path).load(path)
    assert list(tmp_path.rglob("*")) == [path.parent, path]
