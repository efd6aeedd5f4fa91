// Technical terms, whose explanations are one click away.

import { createElement, replaceContent, select, setStyle } from "./dom.js";
import { getGlossaryEntry } from "./words.js";

const MARGIN_PX = 8;

/** Place the open `popover` under `anchor`, or above it if there is no room, and within the viewport. */
export function positionPopover(popover, anchor) {
  const { left, top, bottom } = anchor.getBoundingClientRect();
  const fitsBelow = bottom + popover.offsetHeight + MARGIN_PX < innerHeight;
  setStyle(popover, {
    left: `${Math.max(MARGIN_PX, Math.min(left, innerWidth - popover.offsetWidth - MARGIN_PX))}px`,
    top: `${Math.max(MARGIN_PX, fitsBelow ? bottom + 4 : top - popover.offsetHeight - 4)}px`,
  });
}

/** Return `label`, by default the term, as a button that explains the glossary's entry `key`. */
export function createTerm(key, label) {
  const entry = getGlossaryEntry(key);
  if (!entry) return label ?? key;
  const showExplanation = (event) => {
    const popover = select("#glossary");
    popover.showPopover();
    replaceContent(popover, createElement("b", entry.term), createElement("p", entry.explanation));
    positionPopover(popover, event.currentTarget);
  };
  const attributes = {
    type: "button",
    "data-key": `term ${key}`,
    "aria-description": "Explain this term",
    onclick: showExplanation,
  };
  return createElement("button.glossary-term", attributes, label ?? entry.term);
}

/** Return the parts of `text`, in which the word "resembles" explains itself. */
export const explainResemblance = (text) =>
  text.split(/\b(resembles)\b/).map((part, index) => (index % 2 ? createTerm("resembles", part) : part));

/** Return a question mark that explains the glossary's entry `key`. */
export function createHelpButton(key) {
  const button = createTerm(key, "?");
  button.className = "help";
  button.ariaLabel = `Explain: ${getGlossaryEntry(key).term}`;
  return button;
}
