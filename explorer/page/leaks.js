// Say when the scores may draw on papers from the view's date on, and offer to allow that.

import { createButton, createElement, replaceContent, select } from "./dom.js";
import { createTerm } from "./glossary.js";
import { getValue, navigate } from "./view.js";

export const createAllowLeakButton = () =>
  createButton("Allow the leak", () => navigate({ allow_leak: true }, { focusKey: "Disallow the leak" }));

/** Describe how a response treats the scores. `leak` is its notice. Return false if no leaking score is involved. */
export function createLeakNotice(leak, areScoresWithheld) {
  if (leak) {
    const disallowLeak = () => navigate({ allow_leak: null }, { focusKey: "Allow the leak" });
    return createElement("p.error.row.wrap", createElement("b", leak), createButton("Disallow the leak", disallowLeak));
  }
  if (!areScoresWithheld) return false;
  const text = [
    createTerm("important", "Main findings"),
    ` are not marked, since that judgement may draw on papers from ${getValue("before")} on.`,
  ];
  return createElement("p.remark.row.wrap", createElement("span", text), createAllowLeakButton());
}

/** Fill the bar under the question from a response of /api/paths, or empty it if `picture` is null. */
export function renderLeakBar(picture) {
  replaceContent(
    select("#leak"),
    createLeakNotice(
      picture?.leak,
      picture?.links.some((link) => link.important === null),
    ),
  );
}
