"""The result of an evaluation, and the formatted tables that the terminal, the explorer and the report show."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

import pandas as pd

from ..lbd.leakage import LeakMarked


class Table(NamedTuple):
    """One formatted table of an Evaluation.

    Attributes:
        part: What it shows: `gold`, `filters`, `lift`, `sizes`, `ranking`, or the name of a filter in `equal_length`.
        title: Its heading.
        rows: Its cells, which are integers or formatted text.
    """

    part: str
    title: str
    rows: pd.DataFrame


@dataclass(frozen=True, kw_only=True)
class Evaluation(LeakMarked):
    """The result of `Workspace.evaluate`. In its frames, `low` and `high` are the bounds of a 95% interval.

    Attributes:
        verdict: One sentence on whether the ranker beat popularity and chance or, with no ranking, the candidates did.
        cutoff: The candidates come from the papers before this date.
        until: The exclusive end of the period in which hits count, or None.
        hops: The hops of `pairs`, `gold`, `filters` and `equal_length`.
        direction: Their direction.
        pairs: The number of candidates at the cut-off, in the whole graph.
        gold: By gold standard: size (its pairs that the question could return), hits, precision, low, high, reach
            (hits / size), model_labelled, and chance (the precision of random unlinked pairs).
        papers: The numbers of papers `before` the cut-off, `after` it, `astride` it and `undated`.
        rows_without_paper: How many of `papers` are rows that name no paper.
        filters: For each choice of `triples`, its numbers of links and pairs, its precision as in `gold`, and its lift.
        equal_length: For each `filter`, the hits of each `list` of the same number of pairs.
        ranking: By ranker, the means of `per_start`, the lift, and the hits over_popularity and over_chance.
        ranking_hops: The hops of all rows of `ranking`.
        ranking_direction: Their direction.
        baseline: The divisor of over_popularity: the row `popularity` or `recent-activity`, whichever has more hits.
        reach: The numbers of the starts' `later` pairs, and of those within `two_hops` and within `three_hops`. It is
            None with a pattern.
        per_start: The metrics of each ranker for each start. JSON omits it.
        notes: Caveats about the result.
        fingerprint: A digest of the corpus and its scores.
        recipe: The inputs that `Workspace.rerun` needs to repeat the evaluation.
    """

    verdict: str
    cutoff: date
    until: date | None
    hops: int
    direction: str
    pairs: int
    gold: pd.DataFrame
    papers: dict[str, int]
    rows_without_paper: int = 0
    filters: pd.DataFrame | None = None
    equal_length: pd.DataFrame | None = None
    ranking: pd.DataFrame | None = None
    ranking_hops: int | None = None
    ranking_direction: str | None = None
    baseline: str | None = None
    reach: dict[str, int] | None = None
    per_start: pd.DataFrame | None = field(default=None, repr=False)
    notes: list[str]
    fingerprint: str
    recipe: dict[str, Any]

    def build_tables(self) -> Iterator[Table]:
        """Yield a formatted table for each measurement that the evaluation has."""
        gold_labels = self.format_gold_labels()
        paths = _format_paths(self.hops, self.direction)
        yield _build_gold_table(self.gold, gold_labels, paths)
        if self.filters is not None:
            precisions = _pivot_by_gold(self.filters, ["triples", "links", "pairs"], gold_labels)
            yield Table("filters", f"Precision and hits, by the triples that are links ({paths})", precisions)
            yield _build_filter_lift_table(self.filters, gold_labels, paths)
            sizes = self.filters.pivot_table("size", "triples", "gold", sort=False).astype(int).drop_duplicates()
            yield Table("sizes", "Sizes of the gold standards", sizes.rename(columns=gold_labels).reset_index())
        if self.equal_length is not None:
            for filter_name, rows in self.equal_length.groupby("filter", sort=False):
                pair_count = rows["pairs"].iloc[0]
                title = (
                    f"{pair_count:,} pairs from {filter_name} triples, beside as many of the best from all ({paths})"
                )
                yield Table(str(filter_name), title, _pivot_by_gold(rows, ["list"], gold_labels))
        if self.ranking is not None:
            plan = self.recipe["plan"]
            paths = _format_paths(self.ranking_hops, self.ranking_direction)
            title = f"Each start's list, against the gold standard {gold_labels[plan['gold']]} ({paths})"
            yield Table("ranking", title, _format_ranking(self.ranking, plan["k"], self.baseline))

    def format_gold_labels(self) -> dict[str, str]:
        """Return the display label of each gold standard by its name. The label says if it is model-labelled."""
        return {
            str(name): f"{name} (model-labelled)" if is_model_labelled else str(name)
            for name, is_model_labelled in self.gold["model_labelled"].items()
        }

    def format_headline(self) -> list[str]:
        """Return two lines: the number of candidates with the dates, and the numbers of papers."""
        until_clause = f", with hits before {self.until}" if self.until else ""
        paper_counts = ", ".join(f"{count:,} {side}" for side, count in self.papers.items())
        label = "Papers"
        if self.rows_without_paper:
            label = f"Papers and rows ({self.rows_without_paper:,} rows name no paper)"
        return [
            f"{self.pairs:,} candidate pairs before {self.cutoff}{until_clause}",
            f"{label}: {paper_counts}. Brackets hold 95% intervals.",
        ]

    def rows(self) -> pd.DataFrame:
        """Return all measurements in one frame, whose column `table` names the field that each row is from."""
        frames = {
            "gold": self.gold.reset_index().assign(pairs=self.pairs),
            "filters": self.filters,
            "equal_length": self.equal_length,
            "ranking": None if self.ranking is None else self.ranking.reset_index(),
        }
        rows = pd.concat(
            [frame.assign(table=name) for name, frame in frames.items() if frame is not None and len(frame)]
        )
        rows = rows.assign(hops=self.hops, direction=self.direction)
        if self.ranking is not None:
            rows.loc[rows["table"] == "ranking", ["hops", "direction"]] = [self.ranking_hops, self.ranking_direction]
        rows = rows.assign(cutoff=self.cutoff, **{f"papers_{side}": count for side, count in self.papers.items()})
        return rows.assign(leak=self.leak) if self.leak else rows


def _format_paths(hops: int | None, direction: str | None) -> str:
    return f"{hops} hops, direction {direction}"


def _build_gold_table(gold: pd.DataFrame, gold_labels: dict[str, str], paths: str) -> Table:
    rows = gold[["size", "hits"]].rename(gold_labels).reset_index()
    rows = rows.assign(
        precision=[_format_precision(record) for record in gold.to_dict("records")],
        chance=gold["chance"].map("{:.3%}".format).to_numpy(),
        reached=gold["reach"].map("{:.1%}".format, na_action="ignore").to_numpy(),
    )
    title = f"Candidates in the whole graph that later papers stated, and their share of each gold standard ({paths})"
    return Table("gold", title, rows)


def _build_filter_lift_table(filters: pd.DataFrame, gold_labels: dict[str, str], paths: str) -> Table:
    cells = [_format_metric(record, "lift", decimals=2) for record in filters.to_dict("records")]
    title = f"Lift: the hits over those of equally popular pairs ({paths})"
    return Table("lift", title, _pivot_cells(filters, cells, ["triples"], gold_labels))


def _format_ranking(ranking: pd.DataFrame, k: int, baseline: str | None) -> pd.DataFrame:
    # Each column has a header, a metric and a number of decimals.
    columns = [
        (f"precision at {k}", "precision", 3),
        (f"over {baseline}", "over_popularity", 2),
        ("lift", "lift", 2),
        (f"recall at {k}", "recall", 3),
        ("mean average precision", "average_precision", 3),
        ("AUROC", "auroc", 3),
    ]
    records = ranking.to_dict("records")
    cells = {
        header: [_format_metric(record, metric, decimals) for record in records] for header, metric, decimals in columns
    }
    return ranking[["hits"]].round().astype(int).reset_index().assign(**cells)


def _pivot_by_gold(rows: pd.DataFrame, key_columns: list[str], gold_labels: dict[str, str]) -> pd.DataFrame:
    """Return one row per key and one column per gold standard, whose cells hold the precision and the hits."""
    cells = [f"{_format_precision(record)}, {record['hits']:,.0f}".lstrip(", ") for record in rows.to_dict("records")]
    return _pivot_cells(rows, cells, key_columns, gold_labels)


def _pivot_cells(
    rows: pd.DataFrame, cells: list[str], key_columns: list[str], gold_labels: dict[str, str]
) -> pd.DataFrame:
    pivoted = rows.assign(cell=cells).pivot_table("cell", key_columns, "gold", aggfunc="first", sort=False)
    return pivoted.rename(columns=gold_labels).reset_index()


def _format_precision(record: dict[Any, Any]) -> str:
    if pd.isna(record["precision"]):
        return ""
    return f"{100 * record['precision']:.3f}% ({100 * record['low']:.3f}-{100 * record['high']:.3f})"


def _format_metric(record: dict[Any, Any], metric: str, decimals: int) -> str:
    value, low, high = (
        "" if pd.isna(record[key]) else f"{record[key]:.{decimals}f}"
        for key in (metric, f"{metric}_low", f"{metric}_high")
    )
    return f"{value} ({low}-{high})" if low else value
