// Brief messages in a corner of the page.

import { createButton, createElement, replaceContent, select } from "./dom.js";

const TOAST_TIMEOUT_MS = 8000;
const undoToasts = new Map();
let timeoutId;

const createToast = (text, onUndo, onDismiss) =>
  createElement(
    "div.toast",
    createElement("span.grow", text),
    onUndo && createButton("Undo", onUndo),
    createButton("Dismiss", onDismiss),
  );

export function clearToast() {
  clearTimeout(timeoutId);
  replaceContent(select("#latest-toast"));
}

/** Show `text` in place of the previous message, until `clearToast` is called. */
export function showProgressToast(text, onUndo = null) {
  clearTimeout(timeoutId);
  replaceContent(select("#latest-toast"), createToast(text, onUndo, clearToast));
}

function scheduleClear() {
  timeoutId = setTimeout(
    () => (select("#latest-toast").matches(":hover, :focus-within") ? scheduleClear() : clearToast()),
    TOAST_TIMEOUT_MS,
  );
}

/** Show `text` in place of the previous message, for some seconds or as long as it has the pointer or the focus. */
export function showToast(text, onUndo = null) {
  const undo = () => {
    clearToast();
    onUndo();
  };
  showProgressToast(text, onUndo && undo);
  scheduleClear();
}

/** Show a message that no later one replaces. It stays until it is dismissed, or until `removeUndoToast(key)`. */
export function addUndoToast(key, text, onUndo) {
  clearToast();
  undoToasts.set(
    key,
    createToast(text, onUndo, () => removeUndoToast(key)),
  );
  select("#undo-toasts").prepend(undoToasts.get(key));
}

export function removeUndoToast(key) {
  undoToasts.get(key)?.remove();
  undoToasts.delete(key);
}
