// The panel: the evidence of a link, a concept's actions, the stars, the hidden items or the backtest.

import { buildConceptPanel } from "./concept-panel.js";
import { createButton, createElement, createError, replaceContent, select } from "./dom.js";
import { buildEvidencePanel } from "./evidence.js";
import { buildHiddenPanel } from "./hidden-items.js";
import { about } from "./server.js";
import { buildStarsPanel } from "./star-list.js";
import { renderBacktest } from "./tasks/backtest.js";
import { getValue, navigate, RESET_PANEL } from "./view.js";

const panel = select("#panel");
const title = createElement("h2");
const body = createElement("div.stack");
/** The `data-key` of the element that opened the panel, which gets the focus back. */
let openerKey = "main";

/** `changes` has the key `panel`, and the keys of its subject. */
export function openPanel(changes) {
  if (!panel.contains(document.activeElement)) openerKey = document.activeElement.dataset.key ?? "main";
  navigate({ ...RESET_PANEL, ...changes }, { focusKey: "panel" });
}

export const closePanel = () => navigate(RESET_PANEL, { focusKey: openerKey });

export function setUpPanel() {
  panel.append(createElement("header", title, createButton("Close", closePanel)), body);
}

function showContent([heading, ...children]) {
  replaceContent(title, heading);
  replaceContent(body, children);
}

/** `pictures` is a promise of the responses of /api/paths that are shown, and `taskContext` is for the backtest. */
export function renderPanel(pass, pictures, taskContext) {
  // Each builder returns the heading, and then the body's children.
  const builders = {
    evidence: buildEvidencePanel,
    node: buildConceptPanel,
    stars: buildStarsPanel,
    hidden: buildHiddenPanel,
  };
  const name = getValue("panel");
  const isBacktest = name === "backtest" && Boolean(getValue("start"));
  panel.hidden = !about.has_corpus || !(isBacktest || Object.hasOwn(builders, name));
  panel.classList.toggle("wide", isBacktest);
  const subject = JSON.stringify(["panel", "x", "y", "node", "all_time"].map(getValue));
  if (panel.dataset.subject !== subject) {
    showContent([isBacktest ? "Backtest" : "Loading…"]);
    panel.scrollTop = 0;
  }
  panel.dataset.subject = subject;
  if (panel.hidden) return;
  // The panel gets the focus at once, since on a narrow screen it hides its opener.
  pass.waitFor(Promise.resolve(), body);
  if (isBacktest) {
    pass.waitFor(renderBacktest(body, taskContext), body);
  } else {
    const content = pass.namesLoaded.then(() => builders[name](pictures));
    pass.show(body, content, showContent, (error) => showContent(["That did not work", createError(error)]));
  }
}
