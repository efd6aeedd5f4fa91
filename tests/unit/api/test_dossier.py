"""The dossier, its references, and the card in a notebook. All tables are synthetic."""

import re
import shlex
from html import unescape
from urllib.parse import unquote

from semlbd.api import Pattern, Question
from support.factories import write_text

MARKUP_TABLE = """
    paper,date,subject,subject_name,predicate,object,sentence
    10.1000/x,2001,a,<script>A</script>,CAUSES,b,<img src=x> b
    12,2002,b,b,CAUSES,c,Second.
"""


def test_references_are_numbered_once_and_equal_in_every_form(drug_workspace, run_cli, tmp_path):
    drug_workspace.star("Drug", "Pox", Question(before=2005))
    drug_workspace.star("Drug", "Rash", Question(before=2005))
    html = drug_workspace.dossier()
    assert re.findall(r'<li id="r(\d)">.*?PMID (\d)', html) == [("1", "1"), ("2", "2"), ("3", "3"), ("4", "4")]
    assert set(re.findall(r'href="#r(\d)"', html)) == set("1234")
    assert html.count("<svg") == 2
    ris = drug_workspace.export_references()
    assert ris.startswith(
        "TY  - JOUR\r\nID  - 1\r\nTI  - PMID 1\r\nPY  - 2001\r\nAN  - 1\r\nDB  - PubMed\r\n"
        "UR  - https://pubmed.ncbi.nlm.nih.gov/1/\r\nER  - \r\n"
    )
    assert unquote(re.search(r'href="data:[^,]*,([^"]*)"', html)[1]) == ris
    assert run_cli("dossier", "references.ris", "-w", drug_workspace.path).code == 0
    assert (tmp_path / "references.ris").read_bytes() == ris.encode()


def test_names_and_sentences_stay_text(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "table.csv", MARKUP_TABLE))
    workspace.star("a", "c", note="<script>note</script>")
    for html in (workspace.dossier(), workspace.build_card("a", "c")._repr_html_()):
        assert not re.search("<script|<img|<link", html)
        assert "&lt;script&gt;A" in html.partition("<svg")[2].partition("</svg>")[0]
        assert "DOI 10.1000/x" in html
    assert str(tmp_path) not in workspace.dossier()


def test_commands_in_the_dossier_repeat_it(pox_workspace, run_cli, tmp_path):
    pattern = Pattern(first=["CAUSES"], first_direction="backward", second=["INHIBITS"], second_direction="backward")
    pox_workspace.star("Pox", "Fresh", Question(before=2008, pattern=pattern, targets=["Fresh", "Late"]))
    pox_workspace.star(["Pox", "Cowpox"], "Late", Question(predicates=["CAUSES", "INHIBITS"], ranker="ltc", hops=3))
    html = pox_workspace.dossier()
    for star in pox_workspace.stars().itertuples():
        pox_workspace.unstar(star.starts, star.id)
    for name, content in re.findall(r"<code>(\S+)</code> holds:</p>\s*<pre>(.*?)</pre>", html, re.DOTALL):
        (tmp_path / name).write_text(unescape(content))
    for command in unescape(re.search("<pre>(.*?)</pre>", html, re.DOTALL)[1]).splitlines():
        assert run_cli(*shlex.split(command)[1:]).code == 0
    assert (tmp_path / "dossier.html").read_text().partition("How to repeat")[0] == html.partition("How to repeat")[0]


def test_hidden_star_has_its_name_and_is_marked(workspace, tmp_path):
    table = "subject,predicate,object,object_name\nA,P,B,Bridge\nB,P,C0042,Magnesium"
    workspace.load(write_text(tmp_path / "table.csv", table))
    workspace.star("A", "Magnesium")
    workspace.hide("Magnesium")
    assert workspace.stars()["hidden"].tolist() == [True]
    body = workspace.dossier().partition("How to repeat")[0]
    assert "A – Magnesium" in body  # noqa: RUF001
    assert "C0042" not in body


def test_star_says_when_it_keeps_or_replaces_its_question(drug_workspace, run_cli):
    star_command = ["star", "Drug", "Rash", "-w", drug_workspace.path]
    run_cli(*star_command, "--before", "2005")
    assert drug_workspace.stars()["options"].tolist() == ["Papers before 2005"]
    assert "keeps its options: Papers before 2005. --replace-question clears them." in run_cli(*star_command).err
    assert "They were: Papers before 2005." in run_cli(*star_command, "--replace-question").err
    assert drug_workspace.stars()["question"].tolist() == [Question()]
