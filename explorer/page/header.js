// The header: the links to the tasks, and the buttons for stars, hidden items and exports.

import { createElement, replaceContent, select } from "./dom.js";
import { createExportButton, renderExportMenu } from "./exports.js";
import { closePanel, openPanel } from "./panel.js";
import { about } from "./server.js";
import { buildUrl, FIXED_DRUG_KEYS, getValue, getValues, QUESTION_KEYS } from "./view.js";

const TASK_LABELS = {
  candidates: "Find candidates",
  drugs: "Find drugs",
  hypothesis: "Test a hypothesis",
  screen: "Screen a list",
};

/** Return the URL of `task` with the view's start and those of its options that apply. */
function buildTaskUrl(task, currentTask) {
  const omittedKeys = [
    ...(task === "drugs" ? FIXED_DRUG_KEYS : []),
    ...([task, currentTask].includes("screen") ? ["start", "targets"] : []),
  ];
  const keys = ["start", ...QUESTION_KEYS, ...(task === "hypothesis" ? ["c"] : [])].filter(
    (key) => !omittedKeys.includes(key),
  );
  return buildUrl({ task, ...Object.fromEntries(keys.map((key) => [key, getValues(key)])) }, new URLSearchParams());
}

function createPanelButton(panel, label) {
  const isOpen = getValue("panel") === panel;
  const count = about[panel].length;
  const attributes = {
    type: "button",
    id: panel,
    "aria-pressed": isOpen,
    "data-key": `panel ${panel}`,
    onclick: () => (isOpen ? closePanel() : openPanel({ panel })),
  };
  return createElement("button", attributes, count ? `${label} (${count})` : label);
}

export function renderHeader(currentTask, hasResults) {
  const createLink = ([task, label]) => {
    const isCurrent = task === currentTask;
    const href = isCurrent && task === "screen" ? buildUrl({}) : buildTaskUrl(task, currentTask);
    return createElement("a", { href, "aria-current": isCurrent ? "page" : null, "data-key": `task ${task}` }, label);
  };
  replaceContent(select("#tasks"), about.has_corpus && Object.entries(TASK_LABELS).map(createLink));
  replaceContent(
    select("#workspace-actions"),
    about.has_corpus && [
      createPanelButton("stars", "Starred"),
      createPanelButton("hidden", "Hidden"),
      createExportButton(),
    ],
  );
  if (about.has_corpus) renderExportMenu(hasResults ? currentTask : null);
  document.title = [TASK_LABELS[currentTask], "semlbd"].filter(Boolean).join(" · ");
}
