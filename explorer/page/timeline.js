// A small bar chart of papers by year.

import { getYearRange } from "./corpus.js";
import { createElement } from "./dom.js";
import { getCutoffYear } from "./view.js";

const HEIGHT = 16;

/** Chart `paperCounts`, by year, over the corpus's years. Those from the view's date on are pale. Null if empty. */
export function createTimeline(paperCounts) {
  const years = Object.keys(paperCounts);
  if (!years.length) return null;
  const [firstYear, lastYear] = getYearRange();
  const cutoffYear = getCutoffYear();
  const maxCount = Math.max(1, ...Object.values(paperCounts));
  const bars = years.map((year) => {
    const height = 2 + ((HEIGHT - 2) * paperCounts[year]) / maxCount;
    return createElement(year >= cutoffYear ? "rect.later" : "rect", {
      x: year - firstYear,
      y: HEIGHT - height,
      width: 0.85,
      height,
    });
  });
  const attributes = {
    viewBox: `0 0 ${lastYear - firstYear + 1} ${HEIGHT}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": `Papers from ${years[0]} to ${years.at(-1)}`,
  };
  return createElement("svg.timeline", attributes, bars);
}
