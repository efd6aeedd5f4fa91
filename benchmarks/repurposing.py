"""Backtest `repurpose` from the diseases of a table, against the same drugs ranked by popularity.

    python benchmarks/repurposing.py ctd.csv.gz WORKSPACE --cutoff 2007 --horizon 5

The table has the columns subject, predicate, object, object_type and date, and CTD's predicates. It is loaded into
WORKSPACE unless that exists. The settings of `repurpose` were chosen at the cut-off 2007, with a horizon of 5 years.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from semlbd.api import Question, Workspace
from semlbd.lbd.link_weights import PAPER_DECAY

TREATMENT = "therapeutic"
CAUSE = "marker/mechanism"
LIST_LENGTH = 20
MIN_START_DEGREE = 5
MAX_SHARED_DRUGS = 5


def compute_popularity(earlier_rows: pd.DataFrame, cutoff: int) -> pd.DataFrame:
    """Return the degree and the recent activity of each concept of `earlier_rows`."""
    reversed_rows = earlier_rows.rename(columns={"subject": "object", "object": "subject"})
    rows = pd.concat([earlier_rows, reversed_rows])
    pair_weights = rows.assign(weight=PAPER_DECAY ** (cutoff - 1 - rows["year"])).groupby(["subject", "object"])[
        "weight"
    ]
    concept_weights = pair_weights.sum().apply(np.log1p).groupby("subject")
    return pd.DataFrame({"degree": concept_weights.size(), "activity": concept_weights.sum()})


def find_later_pairs(rows: pd.DataFrame, cutoff: int, horizon: int) -> pd.DataFrame:
    """Return whether each chemical and disease that were first joined within the horizon is a treatment and a cause."""
    rows = rows[(rows["subject_type"] == "chem") & (rows["object_type"] == "dsyn") & (rows["year"] < cutoff + horizon)]
    pairs = rows.assign(is_treatment=rows["predicate"] == TREATMENT, is_cause=rows["predicate"] == CAUSE)
    pairs = pairs.groupby(["object", "subject"]).agg({"year": "min", "is_treatment": "any", "is_cause": "any"})
    return pairs[pairs["year"] >= cutoff]


def report_hits(
    workspace: Workspace, cutoff: int, starts: list[str], popularity: pd.DataFrame, later_pairs: pd.DataFrame
) -> None:
    """Print the later treatments in the first rows of each ranking, and how far the lists of two starts overlap."""
    results = {start: workspace.repurpose(start, Question(before=cutoff), top=0) for start in starts}
    drugs = pd.concat(results.values())["id"].unique()
    treatments = set(later_pairs.index[later_pairs["is_treatment"]])
    hit_rows = []
    top_lists = []
    for start, rows in results.items():
        candidates = rows["id"][rows["status"] == "candidate"].to_numpy()
        joined_drugs = rows["id"][~rows["status"].isin(["candidate", "likely_cause"])]
        top_lists.append(set(candidates[:LIST_LENGTH]))
        rankings = {"repurpose": candidates[:LIST_LENGTH]}
        for name, values in popularity.items():
            rankings[f"all drugs by {name}"] = values[drugs].drop(joined_drugs).nlargest(LIST_LENGTH).index
            rankings[f"its candidates by {name}"] = values[np.sort(candidates)].nlargest(LIST_LENGTH).index
        hit_rows.append({name: sum((start, drug) in treatments for drug in ids) for name, ids in rankings.items()})
    hits = pd.DataFrame(hit_rows).sum()
    print(f"Later treatments in the first {LIST_LENGTH} of {len(starts):,} diseases, among {len(drugs):,} drugs:")
    print(pd.DataFrame({"hits": hits, "ratio": (hits["repurpose"] / hits).round(2)}).to_string())
    overlaps = np.array([len(first & second) for index, first in enumerate(top_lists) for second in top_lists[:index]])
    print(
        f"Two diseases share {overlaps.mean():.1f} of their first {LIST_LENGTH} on average, "
        f"and {(overlaps <= MAX_SHARED_DRUGS).mean():.0%} of pairs share at most {MAX_SHARED_DRUGS}."
    )


def report_benefit(workspace: Workspace, cutoff: int, later_pairs: pd.DataFrame) -> None:
    """Print how well `benefit` tells the later pairs that are only a treatment from those that are only a cause."""
    labels = later_pairs["is_treatment"][later_pairs["is_treatment"] != later_pairs["is_cause"]]
    benefits = {}
    for disease, disease_labels in labels.groupby("object"):
        question = Question(before=cutoff, targets=disease_labels.index.get_level_values("subject").tolist())
        benefits[disease] = workspace.repurpose(str(disease), question, top=0).set_index("id")["benefit"]
    pairs = labels.to_frame().assign(benefit=pd.concat(benefits)).fillna({"benefit": 0.5})
    print(f"AUROC of benefit on {len(pairs):,} later pairs: {roc_auc_score(labels, pairs['benefit']):.3f}")


def main() -> None:
    """Run the backtest that the command line describes."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("table", type=Path, help="the corpus")
    parser.add_argument("workspace", type=Path, help="the directory of its workspace")
    parser.add_argument("--cutoff", type=int, required=True, help="the first year that the rankings may not see")
    parser.add_argument("--horizon", type=int, default=5, help="the number of years in which a pair is a hit")
    parser.add_argument("--sample", type=int, default=1500, help="the maximum number of diseases")
    arguments = parser.parse_args()
    logging.getLogger("semlbd").setLevel(logging.ERROR)
    cutoff = arguments.cutoff
    workspace = Workspace(arguments.workspace)
    if not workspace.exists():
        workspace.load(arguments.table)

    rows = pd.read_csv(arguments.table, dtype=str)
    rows["year"] = pd.to_numeric(rows["date"].str[:4])
    popularity = compute_popularity(rows[rows["year"] < cutoff], cutoff)
    diseases = popularity.index.intersection(rows["object"][rows["object_type"] == "dsyn"].tolist())
    starts = diseases[popularity["degree"][diseases] >= MIN_START_DEGREE].sort_values()
    starts = np.random.default_rng(0).permutation(starts)[: arguments.sample].tolist()
    later_pairs = find_later_pairs(rows, cutoff, arguments.horizon)
    report_hits(workspace, cutoff, starts, popularity, later_pairs)
    is_predictable = later_pairs.index.isin(starts, "object") & later_pairs.index.isin(popularity.index, "subject")
    report_benefit(workspace, cutoff, later_pairs[is_predictable])


if __name__ == "__main__":
    main()
