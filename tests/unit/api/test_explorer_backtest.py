"""The backtest of one start and of the corpus, and the date that it proposes."""

from datetime import date

import pytest

from semlbd.api import Question, QuestionError
from support.factories import write_rows


def load_pairs(workspace, directory, pairs):
    rows = [
        {"paper": paper, "date": day, "subject": subject, "predicate": "AFFECTS", "object": object_}
        for paper, (subject, object_, day) in enumerate(pairs)
    ]
    workspace.load(write_rows(directory / "pairs.csv", rows))


def test_curves_count_the_hits_of_each_order(workspace, tmp_path):
    # 100 candidates share two linking terms with A, and 100 others share one but have three more neighbours.
    pairs = [("A", term, 2000) for term in ("B1", "B2")]
    pairs += [(term, f"near {index}", 2000) for term in ("B1", "B2") for index in range(100)]
    pairs += [(term, f"popular {index}", 2000) for term in ("B1", "X", "Y", "Z") for index in range(100)]
    pairs += [("A", f"near {index}", 2010) for index in range(20)] + [("A", "popular 0", 2010)]
    load_pairs(workspace, tmp_path, pairs)
    backtest = workspace.tasks.backtest_start(["A"], Question(before=2005, ranker="ltc"))
    curves = backtest.curves
    assert (curves.candidate_count, curves.hit_count) == (200, 21)
    assert (curves.ranker[-1], curves.popularity[-1], curves.chance[-1]) == (20, 1, 10.5)
    assert (curves.over_popularity, curves.over_chance) == ("better", "better")
    curves = workspace.tasks.backtest_start(["A"], Question(before=2005, ranker="popularity", hops=2)).curves
    assert (curves.over_popularity, curves.over_chance) == ("unclear", "worse")


def test_corpus_backtest_has_the_figures_of_evaluate(workspace, sample_file):
    workspace.load(sample_file)
    backtest = workspace.tasks.backtest_corpus(Question(before=2010))
    evaluation = workspace.evaluate(2010, ranking=True, rankers=["hybrid"], sample=200)
    expected_hits = evaluation.ranking["hits"][["hybrid", evaluation.baseline, "chance"]]
    assert backtest.ranking["hits"].tolist() == expected_hits.tolist()
    assert expected_hits.all()


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ([2000, 2001, 2002, 2003, 2004, 2005, 2006, 2007], date(2006, 1, 1)),
        (["2020-01-15", "2020-02-15", "2020-03-15", "2020-04-15"], date(2020, 4, 1)),
        (["2020-01-01", "2020-01-02", "2020-01-03", "2020-01-04"], date(2020, 1, 4)),
        ([2020, "2020-03", 2020], "the same date"),
        (["", ""], "needs publication dates"),
    ],
)
def test_proposed_date_leaves_papers_on_both_sides(workspace, tmp_path, dates, expected):
    load_pairs(workspace, tmp_path, [("A", f"B{index}", day) for index, day in enumerate(dates)])
    if isinstance(expected, date):
        assert workspace.tasks.backtest_start(["A"], Question()).cutoff == expected
    else:
        with pytest.raises(QuestionError, match=expected):
            workspace.tasks.backtest_start(["A"], Question())
