"""The sentence that `connect` shows for each link of its best paths."""

from semlbd.api import Question
from support.factories import write_text

ROWS = """subject,predicate,object,paper,date,sentence
a,CAUSES,b,1,2001,
a,CAUSES,b,2,2002,Hidden.
a,CAUSES,b,3,2003,Oldest with a sentence.
a,CAUSES,b,4,2004,Newer.
a,ISA,b,5,2000,Another predicate.
d,CAUSES,b,6,2001,Reversed.
d,CAUSES,c,7,2001,
d,CAUSES,c,8,2010,Late.
"""


def list_mentions(workspace, question):
    (links,) = workspace.connect("a", "c", question, sentences=True).attrs["best_paths"]
    return [(link["mention"]["paper"], link["mention"]["sentence"]) for link in links]


def test_link_shows_its_oldest_sentence_that_the_question_counts(workspace, tmp_path):
    workspace.load(write_text(tmp_path / "rows.csv", ROWS))
    workspace.hide(papers=["2"])
    expected = [("3", "Oldest with a sentence."), ("6", "Reversed.")]
    assert list_mentions(workspace, Question()) == [*expected, ("8", "Late.")]
    assert list_mentions(workspace, Question(before=2005)) == [*expected, ("7", None)]
