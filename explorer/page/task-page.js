// The screens that fill the whole page: the start page, the screen, and what a task says before it has a concept.

import { createElement, replaceContent, select } from "./dom.js";
import { createTerm } from "./glossary.js";
import { about } from "./server.js";
import { renderScreen } from "./tasks/screen.js";
import { renderStartPage } from "./tasks/start-page.js";
import { getView, navigate } from "./view.js";

const INTRODUCTIONS = {
  candidates: () => [
    "Find candidates for a concept",
    [
      "Type a disease, a drug or a gene above. You get its ",
      createTerm("candidate", "candidates"),
      ": concepts that no paper here relates to it, although papers connect them through one or two ",
      createTerm("linking_term", "linking terms"),
      ".",
    ],
  ],
  drugs: () => [
    "Find drugs for a disease",
    [
      "Type a disease above. You get drugs that no paper here has tried on it, each with the evidence for ",
      createTerm("benefit", "benefit or harm"),
      ". Known treatments are listed apart. You can also type a drug, to find diseases for it.",
    ],
  ],
  hypothesis: () => [
    "Test a hypothesis",
    [
      "Type two concepts above, such as a disease and a drug. You get the ",
      createTerm("path", "paths"),
      " that connect them, the papers behind each step, what speaks against the idea, and whether it is new.",
    ],
  ],
};

/** Return what the modules in tasks/ receive. */
export const createTaskContext = (pass) => ({ about, view: getView(), navigate, signal: pass.signal });

export function renderTaskPage(pass, task, hasResults) {
  const container = select("#task-page");
  container.hidden = hasResults;
  const screenName = hasResults ? "" : (task ?? "start");
  if (container.dataset.screen !== screenName) replaceContent(container);
  container.dataset.screen = screenName;
  if (hasResults) return;
  if (task in INTRODUCTIONS) {
    const [title, text] = INTRODUCTIONS[task]();
    replaceContent(container, createElement("div.intro.stack", createElement("h2", title), createElement("p", text)));
  } else {
    const render = task === "screen" ? renderScreen : renderStartPage;
    pass.waitFor(render(container, createTaskContext(pass)), container);
  }
}
