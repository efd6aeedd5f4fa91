// The scale from harm to benefit.

import { createElement, setStyle } from "./dom.js";

export const formatBenefit = (benefit) => Math.round(100 * benefit);

/** Return a scale with a marker at `benefit`, from 0 (harm) to 1 (benefit). */
export function createBenefitScale(benefit) {
  const label = `${formatBenefit(benefit)} on a scale from 0, harm, to 100, benefit`;
  return setStyle(createElement("span.benefit-scale", { role: "img", "aria-label": label, title: label }), {
    "--fraction": benefit,
  });
}
