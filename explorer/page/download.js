// Save a file, or copy text, with feedback.

import { createElement } from "./dom.js";
import { clearToast, showProgressToast, showToast } from "./toasts.js";

const OBJECT_URL_TIMEOUT_MS = 60_000;

/** Download the result of `createBlob` as `fileName`. `onError` handles its rejection, by default with a toast. */
export async function downloadFile(fileName, createBlob, onError = (error) => showToast(error.message)) {
  showProgressToast(`Writing ${fileName}…`);
  try {
    const href = URL.createObjectURL(await createBlob());
    createElement("a", { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_TIMEOUT_MS);
    clearToast();
  } catch (error) {
    clearToast();
    onError(error);
  }
}

/** Return a button that copies `text`, and then says whether it did. */
export function createCopyButton(label, text, tag = "button") {
  const copyText = async () => {
    const result = navigator.clipboard.writeText(text);
    button.textContent = await result.then(
      () => "Copied",
      () => "The browser refused to copy",
    );
  };
  const restoreLabel = () => button.replaceChildren(label);
  const button = createElement(
    tag,
    { type: "button", "aria-live": "polite", onclick: copyText, onblur: restoreLabel },
    label,
  );
  return button;
}
