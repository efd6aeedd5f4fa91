// The task "screen": two pasted lists, and the matrix of their pairs.

import { createButton, createElement, createError, createRemarks, replaceContent } from "../dom.js";
import { downloadFile } from "../download.js";
import { formatCount, formatNumber } from "../format.js";
import { createTerm } from "../glossary.js";
import { conceptNames, createCachedFetch, sendRequest } from "../server.js";
import { getQuestionRequest, navigate } from "../view.js";
import { describeNameList } from "./name-list.js";
import { createMatrix } from "./screen-matrix.js";

const fetchScreen = createCachedFetch("screen");

/** Return the elements of one list, whose text is stored in the view under `key`. */
function createListField(key, label, placeholder) {
  const textarea = createElement("textarea", { rows: 5, placeholder, spellcheck: false, "data-key": key });
  const report = createElement("div.stack");
  const element = createElement(
    "div.stack",
    createElement("label.form-field", createElement("b", label), textarea),
    report,
  );
  return { key, textarea, report, element, appliedText: "" };
}

// The elements are created once, so that a change of the options keeps a list that is not submitted yet.
const targetField = createListField("screen_targets", "Rows: your list", "Compounds, genes or other concepts");
// The columns are the starts, so that a column ranks the rows, and a long list costs no more than a short one.
const startField = createListField(
  "screen_starts",
  "Columns: what to test them against",
  "A few diseases or other concepts",
);
const fields = [targetField, startField];
const resultElement = createElement("section.stack", {
  "aria-label": "Result of the screen",
  tabindex: -1,
  "data-key": "screen result",
});
const pageElement = createElement(
  "div.screen-page.stack",
  createElement("h2", "Screen a list"),
  createElement(
    "form.stack",
    { onsubmit: submitForm },
    createElement(
      "p.muted",
      "Paste names or ids: one on each line, separated by commas, or as columns from a spreadsheet. Up to 1,000 names in a list, and 10,000 pairs.",
    ),
    createElement("div.tiles", targetField.element, startField.element),
    createElement("p.row", createElement("button.primary", "Screen"), createButton("Swap rows and columns", swapLists)),
  ),
  resultElement,
);

/** Store both lists in the view, and then focus the element whose `data-key` is `focusKey`. */
function applyLists(focusKey) {
  const changes = fields.map(({ key, textarea }) => [key, textarea.value.trim() ? textarea.value : null]);
  navigate(Object.fromEntries(changes), { focusKey });
}

function submitForm(event) {
  event.preventDefault();
  applyLists("screen result");
}

function swapLists() {
  [startField.textarea.value, targetField.textarea.value] = [targetField.textarea.value, startField.textarea.value];
  applyLists(null);
}

function describeCounts(cells) {
  const {
    candidate = [],
    known = [],
    no_path: unreached = [],
    unmatched = [],
  } = Object.groupBy(cells, (cell) => cell.status);
  return createElement(
    "p.grow",
    createElement("b", `${formatCount(cells.length, "pair")}: `),
    `${formatNumber(candidate.length)} `,
    createTerm("candidate", candidate.length === 1 ? "candidate" : "candidates"),
    `, ${formatNumber(known.length)} `,
    createTerm("known", "already reported"),
    unreached.length > 0 && [`, ${formatNumber(unreached.length)} with no `, createTerm("path", "path")],
    unmatched.length > 0 && `, ${formatNumber(unmatched.length)} left out by your options`,
    ".",
  );
}

function describeScreen(screen, request, view) {
  const downloadCsv = () => downloadFile("screen.csv", async () => (await sendRequest("screen/csv", request)).blob());
  if (!screen.cells.length) return createElement("p", "Each list needs at least one name that is in the collection.");
  return [
    screen.leak && createElement("p.error", screen.leak),
    createRemarks(screen),
    createElement(
      "div.row.wrap.screen-summary",
      describeCounts(screen.cells),
      createButton("Download CSV", downloadCsv),
    ),
    createElement(
      "p.small.muted",
      "The ",
      createTerm("rank", "rank"),
      " is the row's position among all candidates for the column's concept, so 1 is best. It does not tell benefit from harm. Click a heading to sort, or a cell to read the hypothesis.",
    ),
    createMatrix(screen, view.get("screen_sort")),
  ];
}

/** Render the lists of `view` and, if there is one, the screen's result. */
export async function renderScreen(container, { view, signal }) {
  for (const field of fields) {
    const text = view.get(field.key) ?? "";
    if (text !== field.appliedText) field.textarea.value = text;
    field.appliedText = text;
  }
  if (!container.contains(pageElement)) replaceContent(container, pageElement);
  const clearReports = () => {
    for (const { report } of fields) replaceContent(report);
  };
  if (!fields.some((field) => field.appliedText)) {
    clearReports();
    return replaceContent(resultElement);
  }
  const request = {
    start_text: startField.appliedText,
    target_text: targetField.appliedText,
    question: getQuestionRequest().question,
  };
  if (!resultElement.children.length) replaceContent(resultElement, createElement("p", "Screening…"));
  resultElement.ariaBusy = true;
  const screen = await fetchScreen(request).catch((error) => error);
  if (signal.aborted) return;
  resultElement.ariaBusy = null;
  if (screen instanceof Error) {
    clearReports();
    return replaceContent(resultElement, createError(screen));
  }
  for (const [field, nameList] of [
    [startField, screen.starts],
    [targetField, screen.targets],
  ]) {
    for (const { id, name } of nameList.concepts) conceptNames.set(id, name);
    replaceContent(
      field.report,
      describeNameList(nameList, field.textarea, () => applyLists(field.key)),
    );
  }
  replaceContent(resultElement, describeScreen(screen, request, view));
}
