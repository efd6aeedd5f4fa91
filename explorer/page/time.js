// The date's field and slider, and the button that opens the backtest.

import { getYearRange } from "./corpus.js";
import { createElement, replaceContent, select } from "./dom.js";
import { formatCount } from "./format.js";
import { openPanel } from "./panel.js";
import { RenderPass } from "./render-pass.js";
import { about } from "./server.js";
import { createTimeline } from "./timeline.js";
import { getCutoffYear, getValue, navigate } from "./view.js";

const slider = select("#slider");
const dateInput = select("#date");
let isDragging = false;
let isWaitingForRender = false;

const getSliderYear = () => (slider.value === slider.max ? null : slider.value);

/** A drag is one entry of the history. While one year is rendered, those that the thumb passes are skipped. */
async function handleSliderInput() {
  dateInput.value = getSliderYear() ?? "";
  if (isWaitingForRender) return;
  isWaitingForRender = isDragging;
  if (isWaitingForRender) await RenderPass.waitUntilRendered();
  isWaitingForRender = false;
  const replace = isDragging;
  isDragging = slider.matches(":active");
  navigate({ before: getSliderYear() }, { replace });
}

export function setUpTime() {
  slider.addEventListener("input", handleSliderInput);
  slider.addEventListener("change", () => {
    isDragging &&= isWaitingForRender;
  });
  dateInput.addEventListener("change", () => navigate({ before: dateInput.value.trim() || null }));
  select("#backtest").addEventListener("click", () => openPanel({ panel: "backtest" }));
}

/** Return a notice if the view's date leaves out undated papers, or else false. */
export function createUndatedNotice() {
  const { undated } = about.status;
  const hasDates = Object.keys(about.years).length > 0;
  if (!getValue("before") || (hasDates && !undated)) return false;
  const text = !hasDates
    ? "No paper in this collection has a date, so none is used while a date is set."
    : `While a date is set, the ${formatCount(undated, "paper")} without a date ${undated === 1 ? "is" : "are"} not used.`;
  return createElement("p.remark", text);
}

export function renderTime(task, hasResults, isNavigation) {
  const [firstYear, lastYear] = getYearRange();
  select("#time").hidden = !firstYear || !(hasResults || task === "screen");
  select("#backtest").hidden = task !== "candidates";
  if (!firstYear) return;
  Object.assign(slider, { min: firstYear, max: lastYear + 1 });
  if (!isWaitingForRender) {
    slider.value = Math.min(getCutoffYear(), lastYear + 1);
    if (isNavigation || document.activeElement !== dateInput) dateInput.value = getValue("before") ?? "";
  }
  slider.ariaValueText = getValue("before") ? `before ${getValue("before")}` : "all papers";
  replaceContent(select("#first-year"), firstYear);
  replaceContent(select("#last-year"), lastYear);
  replaceContent(select("#growth"), createTimeline(about.years));
}
