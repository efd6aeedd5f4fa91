// Hide and unhide concepts, triples and papers, and list those that are hidden.

import { createButton, createElement } from "./dom.js";
import { about, fetchJson, getName, refreshAbout } from "./server.js";
import { showToast } from "./toasts.js";
import { getValue, navigate, RESET_PANEL, RESET_PICTURE } from "./view.js";
import { getGlossaryEntry, getPhrase } from "./words.js";

async function updateHiddenItems(route, items, message, onUndo) {
  try {
    await fetchJson(route, items);
    showToast(message, onUndo);
    await refreshAbout();
  } catch (error) {
    showToast(error.message);
  }
}

/** `items` has `concepts`, `triples` or `papers`, and `name` describes them. */
export const hideItems = (items, name) =>
  updateHiddenItems("hide", items, `${name} is hidden from all questions.`, () => unhideItems(items, name));

export const unhideItems = (items, name) =>
  updateHiddenItems("unhide", items, `${name} is back.`, () => hideItems(items, name));

export function hideConcept(id) {
  navigate(id === getValue("c") ? { ...RESET_PICTURE, c: null, tab: null } : RESET_PANEL, { focusKey: "main" });
  hideItems({ concepts: [id] }, getName(id));
}

function describeItem(item) {
  if (item.paper) return [{ papers: [item.paper] }, `Paper ${item.paper}`];
  if (!item.predicate) return [{ concepts: [item.id] }, item.name];
  return [
    { triples: [[item.id, item.predicate, item.object]] },
    `“${item.name} ${getPhrase(item.predicate)} ${item.object_name}”`,
  ];
}

export function buildHiddenPanel() {
  const createRow = ([items, name]) =>
    createElement(
      "div.row",
      createElement("span.grow", name),
      createButton("Unhide", () => unhideItems(items, name), "button", `unhide ${name}`),
    );
  return [
    "Hidden from all questions",
    createElement("p.muted", getGlossaryEntry("hidden").explanation),
    about.hidden.length
      ? about.hidden.map(describeItem).map(createRow)
      : createElement("p", "Nothing is hidden. Select a concept in a picture to hide it, or a link that was misread."),
  ];
}
