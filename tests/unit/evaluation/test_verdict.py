"""The sentence with which an evaluation opens."""

import numpy as np
import pandas as pd
import pytest

from semlbd.evaluation.metrics import RankingMetrics, compute_precision
from semlbd.evaluation.ranking_evaluation import summarize_rankers
from semlbd.evaluation.verdict import format_count_verdict, format_ranking_verdict


def format_verdict(ranker, hybrid_hits, popularity_hits=1, activity_hits=2):
    """Return the verdict for a start per element of `hybrid_hits`. Each has 0.5 hits by chance, and 2 expected."""
    hits_by_ranker = {
        "hybrid": hybrid_hits,
        "popularity": popularity_hits,
        "recent-activity": activity_hits,
        "chance": 0.5,
    }
    columns = dict.fromkeys(RankingMetrics._fields, np.zeros(len(hybrid_hits)))
    per_start = pd.concat(
        pd.DataFrame(columns | {"ranker": name, "hits": hits, "expected_hits": 2})
        for name, hits in hits_by_ranker.items()
    )
    return format_ranking_verdict(summarize_rankers(per_start, 0), ranker, 20)


def test_ranking_verdict_compares_with_the_stronger_baseline():
    assert format_verdict("hybrid", [6] * 10) == (
        "The ranker hybrid beat popularity and chance: it has 60 hits in the top 20 of 10 starts, 3.00 times as many "
        "as popularity by recent activity (95% interval 3.00 to 3.00) and 12.0 times as many as chance, and its lift "
        "over equally popular candidates is 3.00."
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("hybrid", [6] * 10, 7), "The ranker hybrid lost to popularity, but beat chance"),
        (("hybrid", [1, 4] * 5), "The ranker hybrid did not clearly differ from popularity, but beat chance"),
        (("hybrid", [1] * 10, 0, 0), "against none for popularity by degree"),
        (("popularity", [6] * 10), "The ranker popularity lost to recent activity, but beat chance"),
        (("popularity", [6] * 10, 3), "The ranker popularity is the baseline, and beat chance"),
        (("hybrid", [20] * 9), "There are too few starts to judge hybrid"),
        (("hybrid", [0.9] * 10, 0, 0), "There are too few hits to judge hybrid: it has 9 hits"),
    ],
)
def test_ranking_verdict_follows_the_paired_interval(arguments, expected):
    assert expected in format_verdict(*arguments)


@pytest.mark.parametrize(
    ("hit_count", "pair_count", "expected"),
    [
        (50, 1000, "The candidates beat chance: later papers stated 50 of 1,000 (5.00%), 5.00 times as many as"),
        (12, 1000, "The candidates did not clearly differ from chance"),
        (0, 1000, "The candidates lost to chance"),
        (3, 10, "There are too few hits to judge the candidates"),
        (0, 0, "There are no candidate pairs"),
    ],
)
def test_count_verdict_compares_with_chance(hit_count, pair_count, expected):
    record = compute_precision(hit_count, pair_count) | {"chance": 0.01}
    assert format_count_verdict(record, pair_count).startswith(expected)
