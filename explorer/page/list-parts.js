// What the ranked lists have in common.

import { findStar } from "./corpus.js";
import { createButton, createElement } from "./dom.js";
import { createTerm } from "./glossary.js";
import { getTask, getValue, getValues, navigate, RESET_PICTURE } from "./view.js";

const DEFAULT_ROW_COUNT = 20;
const MAX_ROW_COUNT = 1000;

export const getRowLimit = () => Number(getValue("rows") ?? DEFAULT_ROW_COUNT);

export const openCard = (id) => navigate({ ...RESET_PICTURE, task: getTask(), c: id, tab: null }, { focusKey: "card" });

/** Return a row that opens the card of `row`. `indicator` follows its name, and `lines` are below that. */
export function createCandidateRow(row, indicator, ...lines) {
  const attributes = {
    type: "button",
    "aria-current": row.id === getValue("c"),
    "data-key": row.id,
    onclick: () => openCard(row.id),
  };
  const isStarred = findStar(getValues("start"), row.id);
  return createElement(
    "li",
    createElement(
      "button.candidate",
      attributes,
      createElement("span.rank.muted", row.rank),
      createElement(
        "span.row",
        createElement(
          "b.grow",
          row.name,
          isStarred && createElement("span.warning", { role: "img", "aria-label": "starred" }, " ★"),
        ),
        indicator,
      ),
      lines,
    ),
  );
}

export const createLaterBadge = (date) =>
  date &&
  createElement(
    "span.badge.benefit",
    { title: "A later paper reports a relation between the two" },
    `linked in ${date.slice(0, 4)}`,
  );

/** Return the technical terms that `rows` show, or false. A row is a button, so it cannot hold their buttons. */
export function createRowTerms(rows) {
  const hasResemblance = (row) =>
    [row.reason, row.evidence_for, row.evidence_against].some((text) => text?.includes("resembles"));
  const terms = [
    rows.some(hasResemblance) && createTerm("resembles", "resembles"),
    rows.some((row) => row.mark) && createTerm("nearly_known", "nearly known"),
    rows.some((row) => row.later) && createTerm("later_paper", "linked later"),
  ].filter(Boolean);
  return terms.length > 0 && createElement("p.row.wrap.small.muted.row-terms", "Explain:", terms);
}

/** Return a button that doubles the view's `key`, which is now `limit`. `listName` tells several such buttons apart. */
export function createShowMore(key, limit, listName = "") {
  const showMore = () => navigate({ [key]: Math.min(2 * limit, MAX_ROW_COUNT) });
  return createElement(
    "p.list-footer",
    limit < MAX_ROW_COUNT
      ? createButton("Show more", showMore, "button", `more ${listName}`)
      : "For the rest, export the table.",
  );
}
