// The control for an option that is a pasted list of concepts.

import { createButton, createElement, createError, replaceContent } from "./dom.js";
import { conceptNames, fetchJson } from "./server.js";
import { describeNameList } from "./tasks/name-list.js";
import { getQuestionRequest, getValues } from "./view.js";
import { getTerm } from "./words.js";

/** Return the control of the option `key`. `onApply` receives the ids of the names that were found. */
export function createNameListControl(key, onApply) {
  const placeholder = "Paste names or ids: lines, commas or a spreadsheet's columns";
  const input = createElement("textarea", { rows: 4, "aria-label": getTerm("options", key), placeholder });
  const report = createElement("div", { role: "status" });
  let shownValues = null;

  async function applyList() {
    try {
      const question = { include_generic: getQuestionRequest().question.include_generic };
      const nameList = await fetchJson("match-names", { text: input.value, question });
      const ids = nameList.concepts.map((concept) => concept.id);
      for (const { id, name } of nameList.concepts) conceptNames.set(id, name);
      replaceContent(report, input.value.trim() && describeNameList(nameList, input, applyList));
      shownValues = ids.join("\n");
      onApply(ids);
    } catch (error) {
      replaceContent(report, createError(error));
    }
  }

  /** The pasted text and its report stay until the view's list changes in another way, such as by Back. */
  function showViewValues() {
    const values = getValues(key).join("\n");
    if (values === shownValues) return;
    shownValues = values;
    input.value = values;
    replaceContent(report);
  }

  showViewValues();
  for (const type of ["viewchange", "popstate"]) addEventListener(type, showViewValues);
  return createElement("div", input, createButton("Apply", applyList, "button", `apply ${key}`), report);
}
