"""Draw the plots of an evaluation's report as SVG."""

import io
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..lbd.rankers.registry import RANKERS
from .ranking_evaluation import CHANCE, POPULARITY_BASELINES
from .results import Evaluation

# From the palette of Okabe and Ito, which is distinguishable with colour blindness.
_DEFAULT_COLOUR = "#0072b2"
_HIGHLIGHT_COLOUR = "#d55e00"
_BASELINE_COLOUR = "#999999"

_BASELINE_LABELS = {CHANCE, "random flags", *POPULARITY_BASELINES}
_HIGHLIGHTED_LABELS = {"the filter", *(name for name, spec in RANKERS.items() if spec.is_trained)}
_LINE_MARKERS = "osD^v<>PX*hd"


def draw_table_plot(evaluation: Evaluation, part: str) -> bytes | None:
    """Return the bar chart of the table of `evaluation` whose `Table.part` is `part`, or None if it has none."""
    if part == "ranking" and evaluation.ranking is not None:
        means = evaluation.ranking.reset_index()
        metric_titles = {
            "precision": f"precision at {evaluation.recipe['plan']['k']}",
            "lift": "lift",
            "average_precision": "mean average precision",
            "auroc": "AUROC",
        }
        panels = {
            title: means[["ranker", metric, f"{metric}_low", f"{metric}_high"]]
            for metric, title in metric_titles.items()
        }
        return _draw_bar_chart(panels, as_percentage=False)
    if part == "filters" and evaluation.filters is not None:
        rows = evaluation.filters
        label_column = "triples"
    elif part in ("important", "abstract") and evaluation.equal_length is not None:
        rows = evaluation.equal_length[evaluation.equal_length["filter"] == part]
        label_column = "list"
    else:
        return None
    gold_labels = evaluation.format_gold_labels()
    panels = {
        f"gold: {gold_labels[str(gold_name)]}": gold_rows[[label_column, "precision", "low", "high"]]
        for gold_name, gold_rows in rows.groupby("gold", sort=False)
        if gold_rows["hits"].any()
    }
    return _draw_bar_chart(panels, as_percentage=True) if panels else None


def draw_cutoff_plot(evaluations: Sequence[Evaluation]) -> bytes:
    """Return a line chart of precision by cut-off, with a panel for the rankers if all `evaluations` have a ranking."""
    evaluations = sorted(evaluations, key=lambda evaluation: evaluation.cutoff)
    cutoffs = [str(evaluation.cutoff) for evaluation in evaluations]
    rankings = [evaluation.ranking for evaluation in evaluations if evaluation.ranking is not None]
    has_rankings = len(rankings) == len(evaluations)
    # Each panel has a title, a frame per cut-off, and the prefix of the frames' columns `low` and `high`.
    panels = [("precision of all candidates", [evaluation.gold for evaluation in evaluations], "")]
    if has_rankings:
        panels.append((f"precision at {evaluations[0].recipe['plan']['k']}", rankings, "precision_"))
    figure = Figure((11 if has_rankings else 6, 3.2), layout="constrained")
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, frames, prefix) in zip(all_axes, panels, strict=True):
        rows = pd.concat(frames, keys=cutoffs, names=["cutoff", "name"]).reset_index()
        for (name, points), marker in zip(rows.groupby("name", sort=False), _LINE_MARKERS, strict=False):
            precision = points["precision"]
            errors = np.abs([precision - points[f"{prefix}low"], points[f"{prefix}high"] - precision])
            axes.errorbar(points["cutoff"], precision, errors, marker=marker, label=name, elinewidth=0.6)
        axes.set(title=title, ylim=(0, None))
        axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
        _style_axes(axes)
    return _render_svg(figure)


def _draw_bar_chart(panels: dict[str, pd.DataFrame], *, as_percentage: bool) -> bytes:
    """Draw `panels`, by title. The columns of each are the label, the value, and the lower and upper bound."""
    max_bar_count = max(map(len, panels.values()))
    figure = Figure((2 + 3 * len(panels), 0.8 + 0.27 * max_bar_count), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, rows) in zip(all_axes, panels.items(), strict=True):
        labels, values, lower_bounds, upper_bounds = (rows[column].to_numpy() for column in rows)
        errors = np.abs([values - lower_bounds, upper_bounds - values])
        axes.barh(labels, values, xerr=errors, color=[_get_bar_colour(label) for label in labels])
        axes.set(title=title, ylim=(len(labels) - 0.5, -0.5))
        axes.locator_params("x", nbins=4)
        _style_axes(axes)
        if as_percentage:
            axes.xaxis.set_major_formatter(PercentFormatter(1))
            axes.set_xlabel("precision")
    return _render_svg(figure)


def _get_bar_colour(label: str) -> str:
    if label in _BASELINE_LABELS:
        return _BASELINE_COLOUR
    return _HIGHLIGHT_COLOUR if label in _HIGHLIGHTED_LABELS else _DEFAULT_COLOUR


def _style_axes(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.title.set_fontsize(10)


def _render_svg(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return buffer.getvalue()
