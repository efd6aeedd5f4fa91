// The two plots of a backtest. Their text is HTML, so that it keeps its size at any width.

import { createElement, setStyle } from "../dom.js";
import { formatNumber } from "../format.js";

export const SERIES_LABELS = { ranker: "This list", popularity: "Most studied first", chance: "Chance" };

export const formatHitCount = (count) => formatNumber(Number(count.toFixed(count < 10 ? 1 : 0)));

/** Return a plot of the cumulative hits in `curves`, from /api/backtest/start. `description` is its text alternative. */
export function createCurvePlot(curves, description) {
  const length = curves.ranker.length;
  const maxHitCount = 2 * Math.ceil(Math.max(1, ...Object.keys(SERIES_LABELS).map((key) => curves[key].at(-1))) / 2);
  const createLine = (key) => {
    const points = [0, ...curves[key]].map((hitCount, index) => `${index},${maxHitCount - hitCount}`).join(" ");
    return createElement(`polyline.series-${key}`, { points });
  };
  const createTicks = (className, values) =>
    createElement(
      `div.${className}`,
      { "aria-hidden": true },
      values.map((value) => createElement("span", formatNumber(value))),
    );
  const createKey = ([key, label]) =>
    createElement(
      "li",
      createElement(
        "svg",
        { viewBox: "0 0 26 6", "aria-hidden": true },
        createElement(`polyline.series-${key}`, { points: "0,3 26,3" }),
      ),
      `${label}: ${formatHitCount(curves[key].at(-1))}`,
    );
  return createElement(
    "figure.curve-plot",
    createElement("figcaption.small.muted", "Candidates that a later paper linked"),
    createTicks("y-ticks", [maxHitCount, maxHitCount / 2, 0]),
    createElement(
      "svg.plot-area",
      { viewBox: `0 0 ${length} ${maxHitCount}`, preserveAspectRatio: "none", role: "img", "aria-label": description },
      [0, maxHitCount / 2].map((y) => createElement("line", { x1: 0, x2: length, y1: y, y2: y })),
      Object.keys(SERIES_LABELS).toReversed().map(createLine),
    ),
    createElement(
      "div.x-ticks",
      { "aria-hidden": true },
      createElement("span", "0"),
      createElement("span", "Candidates read, from the top"),
      createElement("span", formatNumber(length)),
    ),
    createElement("ul.plot-key.small", Object.entries(SERIES_LABELS).map(createKey)),
  );
}

/** Return a bar for each row of `ranking`, from /api/backtest/corpus. `labels` names the rows. */
export function createBarPlot(ranking, labels, caption) {
  const maxHitCount = Math.max(1, ...Object.values(ranking).map((row) => row.hits));
  const createBar = ([key, label]) => [
    createElement("span", label),
    createElement(
      "span.row",
      setStyle(createElement(`span.bar.series-${key}`), { "--fraction": ranking[key].hits / maxHitCount }),
      createElement("b", formatHitCount(ranking[key].hits)),
    ),
  ];
  return createElement(
    "figure.bar-plot",
    createElement("figcaption.small.muted", caption),
    Object.entries(labels).map(createBar),
  );
}
