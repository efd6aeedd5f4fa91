"""KGX files, lists of papers, the column `negated`, and tables without a header. All rows are synthetic."""

import json

import pytest

from semlbd.api import InputError, Question
from semlbd.corpus.io.input_file import InputFile
from semlbd.loader.paper_lists import split_paper_ids
from semlbd.loader.readers import registry
from support.factories import write_text

EDGES = [
    {"subject": "X:1", "predicate": "biolink:affects", "object": "X:2", "object_direction_qualifier": "decreased"},
    {"subject": "X:2", "predicate": "biolink:causes", "object": "X:3", "publications": ["PMID:1", "PMID:2", "GO:7"]},
    {"subject": "X:2", "predicate": "biolink:causes", "object": "X:4", "publications": ["PMID:3"], "negated": True},
    {"subject": "X:2", "predicate": "biolink:causes", "object": "X:5", "publications": ["4", "5"], "negated": "maybe"},
]
NODES = [
    {"id": "X:1", "category": ["biolink:ChemicalEntity", "biolink:Drug"], "name": "Zorbex", "synonym": ["ZX", "Zorb"]},
    {"id": "X:2", "category": ["biolink:Gene"], "name": "GLM1"},
    {"id": "X:3", "category": ["biolink:NamedThing"], "name": "Pox"},
]


def write_kgx_table(path, records):
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = [[record.get(name, "") for name in names] for record in records]
    lines = ["\t".join("|".join(cell) if isinstance(cell, list) else str(cell) for cell in row) for row in rows]
    path.write_text("\n".join(["\t".join(names), *lines]))
    return path


def write_json_lines(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize(("write_records", "rejected_line"), [(write_kgx_table, 5), (write_json_lines, 4)])
def test_kgx_edges_and_nodes_are_read(workspace, tmp_path, write_records, rejected_line):
    dates = write_text(tmp_path / "dates.csv", "paper,date\n1,2001\nPMID:2,2002")
    workspace.load(write_records(tmp_path / "edges", EDGES), write_records(tmp_path / "nodes", NODES), dates)
    evidence = workspace.evidence("GLM1", "Pox")
    assert evidence["paper"].tolist() == ["1", "2", "GO:7"]
    assert evidence["date"].tolist()[:2] == ["2001", "2002"]
    assert workspace.evidence("ZX", "GLM1")["predicate"].tolist() == ["biolink:affects^decreased"]
    assert workspace.evidence("GLM1", "X:4")["predicate"].tolist() == ["NEG_biolink:causes"]
    assert workspace.discover("Pox", Question(target_types="phsu"))["name"].tolist() == ["Zorbex"]
    rejected_rows = workspace.rejected()[["line", "reason"]].to_numpy().tolist()
    assert rejected_rows == [[rejected_line, 'negated is "maybe", not true or false']]


@pytest.mark.parametrize(
    ("cell", "expected_ids"),
    [
        ("101;102; 101;", ["101", "102"]),
        ("12345678,23456789 PMC77", ["12345678", "23456789", "PMC77"]),
        ("PMIDs: 12345678, 23456789", ["12345678", "23456789"]),
        ("PMID 1 (review) and pubmed:2.", ["1", "2"]),
        ("https://pubmed.ncbi.nlm.nih.gov/5/|doi:10.1/a", ["5", "doi:10.1/a"]),
        ("[]", []),
        *(
            (cell, [cell])
            for cell in ("12 345 678", "1234567,0", "10.1002/(SICI)1:3<1::AID>3.0.CO;2-X", "Study 3, 2001")
        ),
    ],
)
def test_paper_cell_is_split_into_ids(cell, expected_ids):
    assert split_paper_ids(cell) == expected_ids


def test_negation_and_paper_lists_apply_to_any_table(corpus, tmp_path):
    text = 'subject,predicate,object,negated,Refs\na,treats,b,NO,"1, 2"\nc,treats,d,1,3\ne,neg_treats,f,true,PMID:4'
    corpus.load(write_text(tmp_path / "a.csv", text), columns={"paper": "Refs"})
    assert corpus.run_sql("SELECT paper, subject, predicate FROM statements ORDER BY ALL") == [
        ("1", "a", "TREATS"),
        ("2", "a", "TREATS"),
        ("3", "c", "NEG_TREATS"),
        ("4", "e", "NEG_TREATS"),
    ]


@pytest.mark.parametrize(
    ("text", "columns", "expected_triples"),
    [
        ("a, b\tinhibits\tc\nc\tcauses\tpaper\n", {}, ["a, b inhibits c", "c causes paper"]),
        ("\na,r1,b,\nb,r1,c,\n", {}, ["a r1 b", "b r1 c"]),
        ("1;3;p\n4;5;q\n", {"predicate": "3", "object": "2"}, ["1 p 3", "4 q 5"]),
        ("a,p,b\n", {"subject": "1"}, ["a p b"]),
        ("head,relation,tail\na,p,b\n", {"subject": "3", "object": "1"}, ["b p a"]),
        ("Drug,predicate,object\na,p,b\n", {"subject": "1"}, ["a p b"]),
        ("0,1,2\na,p,b\n", {"subject": "0", "predicate": "1", "object": "2"}, ["a p b"]),
    ],
)
def test_columns_are_selected_by_position(tmp_path, text, columns, expected_triples):
    path = tmp_path / "train.txt"
    path.write_text(text)
    file = InputFile(path, columns=columns)
    rows = [row for batch in registry.require_format(file).read_batches(file) for row in batch.table.to_pylist()]
    assert ["{subject} {predicate} {object}".format_map(row) for row in rows] == expected_triples


@pytest.mark.parametrize(
    "text",
    [
        "Arznei,Wirkung,Krankheit\na,treats,b\nc,treats,d\ne,treats,b",
        "Drug,Treats,Disease\na,treats,b",
        "a,b,treats\nb,c,treats\nc,d,treats\nd,a,causes",
        "a,b,0.5\nc,b,0.25\nd,b,0.1",
    ],
)
def test_unknown_header_or_column_order_is_not_read_as_triples(tmp_path, text):
    with pytest.raises(InputError, match=r"cannot tell the format.*by their positions"):
        registry.require_format(InputFile(write_text(tmp_path / "a.csv", text)))


def test_headerless_table_reports_first_row_and_invalid_position(corpus, tmp_path, caplog):
    path = write_text(tmp_path / "a.csv", "7,a,treats,b\n8,b,,c")
    for columns, message in [
        ({"paper": "1"}, "no position is given for subject"),
        ({"subject": "1", "date": "5"}, "column '5'"),
    ]:
        with pytest.raises(InputError, match=message):
            corpus.load(path, columns=columns)
    corpus.load(path, columns={"paper": "1", "subject": "2", "predicate": "3", "object": "4"})
    assert corpus.run_sql("SELECT paper, subject, predicate, object FROM statements") == [("7", "a", "TREATS", "b")]
    assert corpus.rejected == [(2, "the predicate is empty")]
    assert "line 1 is read as a triple, not as a header: subject 'a', predicate 'treats', object 'b'" in caplog.text
