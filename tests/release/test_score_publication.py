"""The classifier's scores in the graph."""

from datetime import date

import numpy as np
import pytest
from scipy.special import logit

from semlbd.api import Question, QuestionError
from semlbd.lbd.leakage import LeakError
from support.classifier import FAST_SETTINGS, for_each_model, read_scores
from support.graph import run_cypher

SCORES_QUERY = """
    MATCH ()-[r]->()
    RETURN r.importances AS importances, r.importance AS importance, r.important AS important
"""

REPEATED_TRIPLES_QUERY = """
    MATCH ()-[r]->() WHERE size(r.dates) > 1
    RETURN r.dates AS dates, r.spans AS spans, r.importances AS importances
"""


@for_each_model
def test_scores_are_published_and_explained(external_workspace, neo4j_address, sample_file, tmp_path, model):
    external_workspace.load(sample_file)
    with pytest.raises(QuestionError, match="`important` needs scores"):
        external_workspace.count_pairs(Question(important=True))
    threshold = external_workspace.classifier.train(None, FAST_SETTINGS[model], model=model, before=2015).threshold
    status = external_workspace.score()

    relationships = run_cypher(neo4j_address, SCORES_QUERY)
    percent_scores = np.concatenate([row["importances"] for row in relationships])
    assert len(percent_scores) == status.statements
    assert (percent_scores / 100 >= threshold).sum() == status.important
    assert 0 <= percent_scores.min() < percent_scores.max() <= 100
    for row in relationships:
        assert row["importance"] == max(row["importances"]) / 100
        assert row["important"] == (row["importance"] >= threshold)
    single_paper_flags = [row["important"] for row in relationships if len(row["importances"]) == 1]
    expected_summary = ["1", len(single_paper_flags), sum(single_paper_flags), np.mean(single_paper_flags)]
    assert status.by_support.loc[0].tolist() == expected_summary
    assert external_workspace.score() == status
    assert external_workspace.score(again=True) == status

    (paper, *triple), stored_score = next(iter(read_scores(external_workspace).nlargest(1).items()))
    explanation = external_workspace.classifier.reasons(*triple, paper=paper)
    assert explanation.importance == stored_score / 100
    explained_logit = logit(explanation.typical_chance) + explanation.reasons["effect"].sum()
    assert explained_logit == pytest.approx(logit(explanation.chance), abs=1e-4)
    assert 0.02 < explanation.typical_chance < explanation.chance

    plot_path = tmp_path / "plot.png"
    model_explanation = external_workspace.classifier.explain(plot_path)
    assert plot_path.read_bytes().startswith(b"\x89PNG")
    assert model_explanation.features["mean_effect"].is_monotonic_decreasing


def test_default_model_flags_only_earliest_statements_of_triple(external_workspace, neo4j_address, sample_file):
    external_workspace.load(sample_file)
    threshold = external_workspace.classifier.train(before=2015).threshold
    assert external_workspace.classifier.test(after=2015).calibration_error < 0.08
    external_workspace.score()

    earliest_scores = []
    later_scores = []
    for row in run_cypher(neo4j_address, REPEATED_TRIPLES_QUERY):
        earliest_date = row["dates"][0]
        # `importances` is longer than `dates` if some papers are undated.
        for last_day, span, percent_score in zip(row["dates"], row["spans"], row["importances"], strict=False):
            if last_day.toordinal() - span >= earliest_date.toordinal():
                later_scores.append(percent_score / 100)
            else:
                earliest_scores.append(percent_score / 100)
    assert max(later_scores) == pytest.approx(threshold - 0.01)
    assert max(earliest_scores) > threshold

    question = Question(important=True)
    assert external_workspace.evaluate(2015, question).notes[0].startswith("The gold standard")
    with pytest.raises(LeakError, match=r"classifier\.train\(before='2010-01-01'\)") as error:
        external_workspace.evaluate(2010, question)
    assert error.value.cutoff == date(2010, 1, 1)
    assert "future" in external_workspace.evaluate(2010, question, allow_leak=True).notes[0]
    assert external_workspace.score(threshold=0.205).important == (read_scores(external_workspace) >= 21).sum()
