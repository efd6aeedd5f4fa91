"""Loading of directories and archives, load filters, and input size limits."""

import gzip
import io
import shutil
import tarfile
import zipfile
from collections import namedtuple

import pytest

from semlbd.api import InputError, QuestionError, WorkspaceError, write_sample
from semlbd.corpus.errors import InvalidParameterError
from support.corpus import Corpus
from support.factories import write_text
from support.semmeddb_samples import write_semmeddb_tables

ROWS = """
    paper,subject,subject_type,predicate,object,object_type
    1,a,phsu,TREATS,b,dsyn
    2,a,,NEG_TREATS,b,
    2,b,,CAUSES,c,gngm
    3,a,,TREATS,d,sosy
"""


@pytest.fixture
def download_directory(tmp_path):
    """A directory with a nested table, a table of dates, and three files that a load skips."""
    directory = tmp_path / "download"
    (directory / "inner").mkdir(parents=True)
    write_text(directory / "inner" / "rows.csv", ROWS + "4,,,TREATS,d,")
    write_text(directory / "dates.csv", "paper,date\n1,2001\n2,2005-06")
    write_text(directory / "README", "Thank you for downloading.")
    write_text(directory / ".hidden.csv", "subject,predicate,object\nx,p,y")
    (directory / "figure.png").write_bytes(b"\x89PNG\xff\xfe\x00")
    return directory


def test_directory_load_skips_unsupported_and_hidden_files(download_directory, caplog):
    corpus = Corpus(download_directory / "workspace").load(download_directory).load(download_directory)
    assert "README" in caplog.text
    assert (corpus.counts.read, corpus.counts.undated, len(corpus.directory.read_manifest().sources)) == (4, 1, 2)
    assert corpus.unload(download_directory / "inner").counts.read == 0
    (download_directory / "inner" / "rows.csv").write_bytes(b"subject,predicate,object\ncaf\xe9,p,b\n")
    with pytest.raises(InputError, match=r"rows\.csv, line 2: this is not utf-8"):
        corpus.load(download_directory)


@pytest.mark.parametrize("archive_format", ["zip", "gztar"])
def test_archive_yields_same_tables_as_directory(download_directory, tmp_path, corpus, archive_format):
    archive = tmp_path / shutil.make_archive(str(tmp_path / "archive"), archive_format, download_directory)
    assert corpus.load(archive).read_tables() == Corpus(tmp_path / "w").load(download_directory).read_tables()
    assert [(line, reason.replace("./", "")) for line, reason in corpus.rejected] == [
        (6, "in inner/rows.csv, the subject is empty")
    ]
    archive.write_bytes(archive.read_bytes()[:300])
    with pytest.raises(InputError, match="damaged or unfinished"):
        corpus.load(archive)


def test_archive_member_name_is_not_used_as_path(tmp_path, corpus):
    with tarfile.open(tmp_path / "archive.tar", "w") as tar:
        content = b"subject,predicate,object\na,p,b"
        entry = tarfile.TarInfo(f"../../../..{tmp_path}/escaped")
        entry.size = len(content)
        tar.addfile(entry, io.BytesIO(content))
    assert corpus.load(tmp_path / "archive.tar").counts.read == 1
    assert not list(tmp_path.rglob("escaped"))


@pytest.mark.parametrize(
    ("keep", "expected"),
    [
        ({"years": "2002-"}, ["2ab", "2bc"]),
        ({"years": "2001"}, ["1ab"]),
        ({"predicates": ["treats"]}, ["1ab", "2ab", "3ad"]),
        ({"types": ["DISO,gngm"]}, ["2bc"]),
        ({"papers": ["3", "1", "9"], "years": "-2010"}, ["1ab"]),
    ],
)
def test_filter_selects_expected_statements(download_directory, corpus, keep, expected):
    counts = corpus.load(download_directory, keep=keep).counts
    rows = corpus.run_sql("SELECT paper || subject || object FROM statements ORDER BY 1")
    assert [row for (row,) in rows] == expected
    assert (counts.read, counts.filtered, counts.rejected) == (len(expected), 4 - len(expected), 1)
    assert corpus.load(download_directory, keep=keep).directory.read_manifest().revision == 1


def test_filtered_loads_accumulate_and_unfiltered_load_replaces_them(download_directory, tmp_path, corpus):
    corpus.load(download_directory, keep={"predicates": ["TREATS"]}).load(download_directory, keep={"years": "2005"})
    unfiltered_corpus = Corpus(tmp_path / "w").load(download_directory).load(download_directory, keep={"years": "2005"})
    assert corpus.read_tables() == unfiltered_corpus.read_tables()
    assert corpus.load(download_directory).counts == unfiltered_corpus.counts


@pytest.mark.parametrize(
    ("keep", "message"),
    [
        ({"years": "2010-2001"}, "`years`: '2010-2001' is not a range of years"),
        ({"years": "2001"}, "`years`: no paper has a date"),
        ({"papers": ["9"], "predicates": ["TREATS"]}, r"No predication passes `papers`\."),
    ],
)
def test_unusable_filter_raises_error_naming_parameter(download_directory, corpus, keep, message):
    with pytest.raises((InputError, QuestionError), match=message):
        corpus.load(download_directory / "inner", keep=keep)
    assert not corpus.directory.path.exists()


@pytest.mark.parametrize(
    ("parameter", "value", "expected"),
    [("predicates", "TRAETS", "one of CAUSES, NEG_TREATS, TREATS"), ("types", "drugs", "a semantic type or group")],
)
def test_filter_with_invalid_value_raises_invalid_parameter_error(
    download_directory, corpus, parameter, value, expected
):
    with pytest.raises(InvalidParameterError, match=expected) as raised:
        corpus.load(download_directory / "inner", keep={parameter: [value]})
    assert (raised.value.parameter, raised.value.value) == (parameter, value)
    assert not corpus.directory.path.exists()


def test_filter_keeps_only_sentences_of_selected_papers(tmp_path, corpus):
    corpus.load(write_semmeddb_tables(tmp_path / "semmeddb"), keep={"predicates": ["TREATS"]})
    assert corpus.run_sql("SELECT DISTINCT paper FROM source_sentences") == [("7",)]
    assert corpus.run_sql("SELECT section, subject_text FROM mentions") == [("abstract", "media")]
    corpus.load(tmp_path / "semmeddb", keep={"years": "2001"})
    assert corpus.counts.statements == 2


def test_load_command_accepts_filters_and_column_mapping(run_cli, deferred_publication, download_directory, tmp_path):
    (download_directory / "inner" / "rows.csv").write_text(ROWS.strip().replace("predicate", "Verb"))
    assert "--column predicate=" in run_cli("load", download_directory).err
    papers = write_text(tmp_path / "papers.txt", "1\n2")
    options = ["--column", "predicate=verb", "--papers", papers, "--years", "2005", "--types", "CHEM,DISO"]
    status = run_cli("load", download_directory, *options, "--predicates", "TREATS,CAUSES", "--format", "json").json
    assert (status["read"], status["filtered"]) == (1, 3)
    assert "1 predications, 3 filtered out" in run_cli("status").out


def build_zip_archive(content, name="rows.csv"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


HEADER = b"subject,predicate,object\n"

XML_ROOT = b"<PubmedArticleSet>\n"

NESTED_ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))

RECORD_TEMPLATE = "\n<PubmedArticleSet><MedlineCitation><PMID>{}</PMID></MedlineCitation></PubmedArticleSet>"

INPUT_BUILDERS_BY_MESSAGE = {
    "line of more than 32 MB": lambda: HEADER + b"a" * 34 * 2**20,
    "unpacks to more than 200 times": lambda: gzip.compress(HEADER) + gzip.compress(b"\n" * 2**24) * 600,
    "more than 200 times": lambda: build_zip_archive(HEADER + b"a,p,b\n" * 12_000_000),
    "nested more than 256": lambda: XML_ROOT + b"<a>" * 100_000,
    "record of more than 16 MB": lambda: XML_ROOT + (b"<a>" + b"x" * 1000 + b"</a>") * 20_000,
    "XML is damaged": lambda: (
        f'<!DOCTYPE x [<!ENTITY e0 "ha">{NESTED_ENTITIES}]>{RECORD_TEMPLATE.format("&e10;")}'.encode()
    ),
    "line 2: this is not text in the encoding": lambda: XML_ROOT + b"<a>J\xe4rvi</a></PubmedArticleSet>",
    "spreadsheet": lambda: build_zip_archive(b"", "[Content_Types].xml"),
}


@pytest.mark.parametrize("message", INPUT_BUILDERS_BY_MESSAGE)
def test_input_exceeding_limit_raises_input_error(tmp_path, corpus, message):
    (tmp_path / "file").write_bytes(INPUT_BUILDERS_BY_MESSAGE[message]())
    with pytest.raises(InputError, match=message):
        corpus.load(tmp_path / "file")
    assert not corpus.directory.path.exists()


@pytest.mark.parametrize("doctype", ['[<!ENTITY e SYSTEM "{entity}">]', 'SYSTEM "{dtd}"'])
def test_xml_parser_does_not_resolve_external_entities(tmp_path, corpus, doctype):
    entity_file = write_text(tmp_path / "entity", "4242")
    dtd_file = write_text(tmp_path / "x.dtd", '<!ENTITY e "4242">')
    declaration = doctype.format(entity=entity_file.as_uri(), dtd=dtd_file.as_uri())
    text = f"<!DOCTYPE PubmedArticleSet {declaration}>{RECORD_TEMPLATE.format('&e;')}"
    with pytest.raises(InputError, match="Entity 'e' not defined"):
        corpus.load(write_text(tmp_path / "t.xml", text))


def test_load_exceeding_free_disk_space_raises_workspace_error(tmp_path, corpus, monkeypatch):
    write_sample(tmp_path / "sample", 100_000, semmeddb=True)
    monkeypatch.setattr("semlbd.loader.disk_estimate._MIN_ESTIMATED_BYTES", 0)
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("Usage", "free")(8_000_000))
    with pytest.raises(WorkspaceError, match=r"needs about .* GB of disk.*`years`"):
        corpus.load(tmp_path / "sample")
    assert corpus.load(tmp_path / "sample", keep={"years": "2001"}).counts.read > 0
