// The modal dialog.

import { createElement, focusByKey, replaceContent, select } from "./dom.js";

/** Show `children` under `title`. A button without a type closes the dialog. */
export function openDialog(title, ...children) {
  const dialog = select("#dialog");
  const openerKey = document.activeElement.dataset.key ?? "";
  const heading = createElement("h2", { id: "dialog-title" }, title);
  replaceContent(dialog, createElement("form.stack", { method: "dialog" }, heading, children));
  // The browser cannot return the focus to an opener that has been rendered again.
  const restoreFocus = () => select(":focus:not(dialog *)") || focusByKey(openerKey);
  dialog.addEventListener("close", restoreFocus, { once: true });
  dialog.showModal();
}
