// The Export menu: the picture, the tables, the dossier and Neo4j Browser.

import { openDialog } from "./dialog.js";
import { createButton, createElement, createError, replaceContent, select } from "./dom.js";
import { downloadFile } from "./download.js";
import { positionPopover } from "./glossary.js";
import { openNeo4jBrowser } from "./neo4j-browser.js";
import { exportPicture } from "./picture-export.js";
import { about, sendRequest } from "./server.js";
import { showToast } from "./toasts.js";
import { getQuestionRequest, getValue } from "./view.js";

const menu = select("#exports");
const fetchBlob = async (route, body) => (await sendRequest(route, body)).blob();

/** Download a file of the stars from `route`. If a star reads leaking scores, ask whether to allow that. */
function downloadStars(fileName, route, allowLeak = getValue("allow_leak") || false) {
  const handleError = (error) => {
    if (!error.details?.is_leak) return showToast(error.message);
    const allowButton = createElement(
      "button",
      { onclick: () => downloadStars(fileName, route, true) },
      "Allow the leak and export",
    );
    openDialog(
      "Export the stars",
      createError(error),
      createElement("div.row.wrap", allowButton, createElement("button", "Cancel")),
    );
  };
  downloadFile(fileName, () => fetchBlob(route, { allow_leak: allowLeak }), handleError);
}

export const downloadDossier = () => downloadStars("dossier.html", "dossier");

const downloadTable = (fileName, options) =>
  downloadFile(fileName, () => fetchBlob("table", { ...getQuestionRequest(), ...options }));

export function createExportButton() {
  const positionMenu = ({ currentTarget }) => requestAnimationFrame(() => positionPopover(menu, currentTarget));
  return createElement(
    "button",
    { type: "button", popovertarget: "exports", "data-key": "Export", onclick: positionMenu },
    "Export",
  );
}

/** List what can be exported from `task`, which is null if the page shows no results. */
export function renderExportMenu(task) {
  const candidate = task && getValue("c");
  const hasStars = about.stars.length > 0;
  const createItem = (label, isEnabled, onSelect) => {
    const button = createButton(label, () => {
      menu.hidePopover();
      onSelect();
    });
    button.disabled = !isEnabled;
    return button;
  };
  replaceContent(
    menu,
    createItem("The picture (PNG)", candidate || task === "candidates", () => downloadFile("paths.png", exportPicture)),
    task === "drugs"
      ? createItem("The whole list (CSV)", true, () => downloadTable("drugs.csv", { ranked_in: "repurpose" }))
      : createItem("All candidates (CSV)", task, () => downloadTable("candidates.csv", {})),
    createItem("This hypothesis's linking terms (CSV)", candidate, () =>
      downloadTable("linking-terms.csv", { candidate }),
    ),
    createItem("Dossier of the starred (HTML)", hasStars, downloadDossier),
    createItem("References of the starred (RIS)", hasStars, () => downloadStars("references.ris", "references")),
    createItem("Open in Neo4j Browser", candidate || task === "candidates", openNeo4jBrowser),
  );
}
