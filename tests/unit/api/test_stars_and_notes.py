"""Stars, their notes and the dossier."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from semlbd.api import NoteConflictError, QuestionError, WorkspaceError
from support.assertions import get_notes
from support.factories import write_text
from support.workspaces import REFUSED_QUESTION


def test_star_and_unstar_print_removed_note(starred_workspace, run_cli):
    assert run_cli("star", "A", "C", "--note", "original").err == ""
    assert run_cli("star", "A", "C", "--note", "line 1\nline 2").err == "Replacing this note: original\n"
    result = run_cli("unstar", "A", "C", "--format", "json")
    assert (result.json, result.err) == ([], "Dropping this note: line 1\nline 2\n")


def test_note_is_editable_when_concept_is_hidden_or_unloaded(starred_workspace, tmp_path):
    starred_workspace.hide("C")
    assert starred_workspace.star("A", "C", REFUSED_QUESTION, note="hidden")["note"].tolist() == ["hidden"]
    starred_workspace.load(write_text(tmp_path / "other.csv", "subject,predicate,object\nx,P,y"))
    starred_workspace.unload(tmp_path / "table.csv")
    (star,) = starred_workspace.star("A", "C", note="unloaded").itertuples()
    assert (star.note, star.question) == ("unloaded", REFUSED_QUESTION)
    assert starred_workspace.unstar("A", "C").empty
    restored_stars = starred_workspace.restore_star(star.starts, star.id, star.question, note=star.note)
    assert list(restored_stars.itertuples()) == [star]


def test_only_one_concurrent_note_edit_succeeds(starred_workspace):
    def edit_note(note):
        try:
            starred_workspace.star("A", "C", note=note, expected_note="original")
        except NoteConflictError as error:
            return error.saved_note
        return note

    with ThreadPoolExecutor(8) as pool:
        (saved_note,) = set(pool.map(edit_note, "12345678"))
    with pytest.raises(NoteConflictError):
        starred_workspace.unstar("A", "C", expected_note="original")
    assert get_notes(starred_workspace) == {"C": saved_note}


def test_stars_and_notes_persist_after_concepts_are_unloaded(drug_workspace, run_cli, tmp_path):
    workspace_option = ["-w", drug_workspace.path]
    assert "Nothing is starred" in run_cli("dossier", "none.html", *workspace_option).err
    assert run_cli("star", "drug", "pox", "--before", "2005", "--note", "=first", *workspace_option).code == 0
    assert (
        run_cli("star", "Drug", "Pox", *workspace_option, "--format", "csv").out.splitlines()[1]
        == "Drug,Drug,Pox,Pox,'=first,before: 2005,False"
    )
    assert run_cli("star", "Rash", "Pox", "Drug", *workspace_option).code == 0
    with pytest.raises(QuestionError, match="10,000 characters"):
        drug_workspace.star("Drug", "Rash", note="x" * 10_001)

    assert run_cli("dossier", "stars.html", *workspace_option).code == 0
    dossier_html = (tmp_path / "stars.html").read_text()
    assert "The first report from 2005 on (PMID 3 of 2009) is that Drug treats Pox." in dossier_html
    assert '<mark class="subject">gene</mark> causes <mark class="object">pox</mark>' in dossier_html
    assert "exists already" in run_cli("dossier", "stars.html", *workspace_option).err

    drug_workspace.load(write_text(tmp_path / "other.csv", "subject,predicate,object\nx,P,y"))
    drug_workspace.unload(tmp_path / "small.csv")
    assert "=first" in drug_workspace.dossier()
    assert "No concept is called" in drug_workspace.dossier()
    assert drug_workspace.unstar("Drug", "Pox")["starts"].tolist() == [["Pox", "Rash"]]
    assert "is not starred" in run_cli("unstar", "x", "y", *workspace_option).err

    (drug_workspace.path / "starred.json").write_text('{"stars": [{"starts": 7')
    with pytest.raises(WorkspaceError, match="damaged"):
        drug_workspace.star("x", "y")
    assert (drug_workspace.path / "starred.json").read_text() == '{"stars": [{"starts": 7'
