"""`load --tag` and `tag` on each format with text."""

import shutil

import pytest

from semlbd.api import InputError
from semlbd.loader.tagging import parallel
from support.cli import JSON_FORMAT
from support.corpus import Corpus
from support.factories import write_text
from support.papers import JATS, PLAIN_TEXT, VOCABULARY, write_cord19_release
from support.pubmed_files import format_article, format_deletion, write_article_set

PAIRS_SQL = "SELECT paper, section, subject || object FROM mentions ORDER BY ALL"


@pytest.fixture
def vocabulary(tmp_path):
    return write_text(tmp_path / "terms.csv", VOCABULARY)


@pytest.fixture
def papers(tmp_path):
    directory = tmp_path / "papers"
    directory.mkdir()
    write_text(directory / "a.txt", "Zorbex cures pox.")
    write_text(directory / "b.txt", "Pox harms the liver.")
    return directory


def format_abstract(pmid, text, extra_xml="", **options):
    abstract = f'<Article><Abstract><AbstractText Label="RESULTS">{text}</AbstractText></Abstract></Article>'
    return format_article(pmid, xml=abstract + extra_xml, **options)


def test_jats_gives_sections_and_date_without_back_matter(corpus, vocabulary, tmp_path):
    corpus.load(write_text(tmp_path / "paper.nxml", JATS), vocabulary, tag=True)
    query = "SELECT section, in_abstract, heading, subject_text, object_text, sentence FROM mentions ORDER BY ordinal"
    assert corpus.run_sql(query) == [
        ("title", True, None, "pox", "Zorbex", "Zorbex for pox"),
        ("abstract", True, "Results", "fever", "Zorbex", "Zorbex lowered fever."),
        ("results", False, None, "liver", "Pox", "Pox harms the liver."),
        ("figure", False, None, "Fever", "pox", "Fever in pox."),
    ]
    assert corpus.run_sql("SELECT paper, first_day::TEXT, last_day::TEXT FROM papers") == [("7", *["2012-06-14"] * 2)]


def test_jats_marks_a_retracted_paper(corpus, vocabulary, tmp_path):
    link = '<related-article related-article-type="retraction-forward"/></article-meta>'
    corpus.load(write_text(tmp_path / "paper.xml", JATS.replace("</article-meta>", link)), vocabulary, tag=True)
    assert (corpus.counts.statements, corpus.counts.retracted) == (0, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PLAIN_TEXT, [("abstract", "FZ"), ("results", "LP"), ("title", "PZ")]),
        (PLAIN_TEXT.replace("\n", "\r\n"), [("abstract", "FZ"), ("results", "LP"), ("title", "PZ")]),
        (
            "# Abstract\n## Results\nZorbex, fever.\n## Conclusions\nPox, fever.\n# Background\nPox, liver.",
            [("abstract", "FP"), ("abstract", "FZ"), ("background", "LP")],
        ),
        (f"Zorbex cures pox. {'It does. ' * 600}", [("body", "PZ")]),
    ],
)
def test_plain_text_is_divided_by_its_headings(corpus, vocabulary, tmp_path, text, expected):
    (tmp_path / "paper.txt").write_bytes(text.encode())
    corpus.load(tmp_path / "paper.txt", vocabulary, tag=True)
    assert corpus.run_sql(PAIRS_SQL) == [("paper", *pair) for pair in expected]


def test_cord19_gives_each_paper_one_abstract_and_one_body(corpus, vocabulary, tmp_path):
    release = write_cord19_release(tmp_path / "release")
    with pytest.raises(InputError, match="would count twice"):
        corpus.load(release / "document_parses", vocabulary, tag=True)
    corpus.load(release, vocabulary, tag=True)
    assert corpus.run_sql(PAIRS_SQL) == [
        ("u1", "abstract", "PZ"),
        ("u1", "results", "LP"),
        ("u2", "abstract", "FP"),
        ("u2", "results", "FL"),
        ("u3", "title", "FZ"),
    ]
    assert corpus.counts.undated == 0


def test_pubmed_updates_and_retractions_apply_to_tagged_abstracts(corpus, vocabulary, tmp_path):
    retraction = "<PublicationType>Retracted Publication</PublicationType>"
    baseline = write_article_set(
        tmp_path / "pubmed24n0001.xml",
        *(format_abstract(pmid, "Zorbex cures pox.") for pmid in (1, 2, 3)),
        format_abstract(3, "Zorbex cures fever."),
        format_abstract(4, "Zorbex harms the liver.", retraction),
    )
    update = write_article_set(tmp_path / "pubmed24n1300.xml", format_abstract(1, "Liver pox."), format_deletion(2))
    medline = write_text(tmp_path / "medline.txt", "PMID- 5\nDP  - 2001\nTI  - On it\nAB  - Pox is a fever.")
    corpus.load(update, baseline, medline, vocabulary, tag=True)
    assert corpus.run_sql(PAIRS_SQL) == [("1", "abstract", "LP"), ("3", "abstract", "FZ"), ("5", "abstract", "FP")]
    assert corpus.counts.retracted == 1
    assert corpus.unload(update).run_sql(PAIRS_SQL)[:2] == [("1", "abstract", "PZ"), ("2", "abstract", "PZ")]


def test_annotations_take_precedence_in_a_load_and_are_ignored_by_tag(run_cli, default_workspace, vocabulary, tmp_path):
    path = write_text(tmp_path / "a.pubtator", "7|t|On pox\n7|a|Pox harms the liver.\n7\t7\t10\tPox\tDisease\tD9")
    run_cli("load", path, vocabulary, "--tag")
    assert Corpus(default_workspace.path).run_sql(PAIRS_SQL) == [("7", "abstract", "D9L")]
    keys = ("paper", "id", "types", "start", "end", "text")
    assert [[row[key] for key in keys] for row in run_cli("tag", path, *JSON_FORMAT).json] == [
        ["7", "P", ["dsyn"], 3, 6, "pox"],
        ["7", "P", ["dsyn"], 7, 10, "Pox"],
        ["7", "L", ["bpoc"], 21, 26, "liver"],
    ]
    assert run_cli("tag", write_text(tmp_path / "notes", "Nothing."), "--input-format", "text", *JSON_FORMAT).json == []


def test_directory_is_one_source_and_equals_its_archive(corpus, vocabulary, papers, tmp_path, caplog):
    write_text(papers / "README.md", "Zorbex and fever")
    write_text(papers / "c.pdf", "%PDF-1.4")
    (papers / "empty.txt").touch()
    corpus.load(vocabulary).load(papers, tag=True)
    assert corpus.run_sql(PAIRS_SQL) == [("a", "abstract", "PZ"), ("b", "abstract", "LP")]
    assert [source.format for source in corpus.directory.read_manifest().sources] == ["vocabulary", "papers"]
    assert "empty.txt has no text" in corpus.rejected[0].reason
    assert "pdftotext" in caplog.text
    archive = tmp_path / shutil.make_archive(tmp_path / "papers", "zip", papers)
    assert Corpus(tmp_path / "other").load(archive, vocabulary, tag=True).read_tables() == corpus.read_tables()
    assert corpus.unload(papers).counts.statements == 0


def test_papers_with_the_same_file_name_stay_apart(corpus, vocabulary, papers):
    (papers / "more").mkdir()
    write_text(papers / "more" / "a.txt", "Pox is a fever.")
    assert corpus.load(papers, vocabulary, tag=True).counts.papers == 3


def test_reload_tags_again_only_after_a_change(corpus, vocabulary, papers, tmp_path, caplog):
    corpus.load(papers, vocabulary, tag=True).load(papers, tag=True)
    assert "papers is loaded already" in caplog.text
    caplog.clear()
    corpus.load(write_text(tmp_path / "more.csv", "id,name\nH,harm"))
    assert "keep the tags of the earlier vocabularies: 1" in caplog.text
    assert corpus.load(papers, tag=True).counts.statements == 4
    write_text(papers / "c.txt", "Pox is a fever.")
    assert corpus.load(papers, tag=True).counts.statements == 5
    assert "loaded already" not in caplog.text
    (papers / "a.txt").unlink()
    with pytest.raises(InputError, match="lacks 1 paper"):
        corpus.load(papers, tag=True)


def test_list_of_concepts_gives_no_pairs(corpus, tmp_path):
    names = [f"zorbex{index}" for index in range(31)]
    vocabulary = write_text(tmp_path / "terms.csv", "id,name\n" + "\n".join(f"{name},{name}" for name in names))
    corpus.load(write_text(tmp_path / "a.txt", f"{', '.join(names)}. Zorbex1 is zorbex2."), vocabulary, tag=True)
    assert corpus.counts.statements == 1
    assert "more than 30 entities" in corpus.rejected[0].reason


def test_worker_processes_give_the_same_rows(workspace, vocabulary, papers, monkeypatch):
    for index in range(8):
        write_text(papers / f"{index}.txt", f"{'Fever. ' * index}Pox harms the liver.")
    workspace.load(vocabulary)
    expected = workspace.tag(papers)
    monkeypatch.setattr(parallel, "CHUNK_LENGTH", 1)
    monkeypatch.setattr(parallel.os, "process_cpu_count", lambda: 2)
    assert workspace.tag(papers).equals(expected)
    assert workspace.load(papers, tag=True).statements == 10


def test_errors_name_the_remedy(run_cli, default_workspace, ncbi_server, papers, vocabulary, tmp_path):
    for arguments in [("load", papers, "--tag"), ("tag", papers)]:
        assert "`semlbd fetch-vocabularies`" in run_cli(*arguments).err
    assert not default_workspace.path.exists()
    assert len(run_cli("fetch-vocabularies", *JSON_FORMAT).json["files"]) == 3
    assert run_cli("load", papers, "--tag").code == 0
    pdf_directory = tmp_path / "pdf"
    pdf_directory.mkdir()
    for path in (write_text(pdf_directory / "a.pdf", "%PDF-1.4"), pdf_directory):
        assert "pdftotext" in run_cli("load", path, "--tag").err
    for path in (papers, papers / "a.txt", write_text(tmp_path / "paper.xml", JATS)):
        assert "set --tag" in run_cli("load", path).err
    assert "None of the files has text" in run_cli("tag", vocabulary).err
