// Start Neo4j, and hand the view's question to Neo4j Browser.

import { openDialog } from "./dialog.js";
import { createElement, createExternalLink } from "./dom.js";
import { createCopyButton } from "./download.js";
import { fetchJson } from "./server.js";
import { clearToast, showProgressToast, showToast } from "./toasts.js";
import { getQuestionRequest, getValue } from "./view.js";

function showQuery({ query, address, server, row_limit: rowLimit }) {
  clearToast();
  openDialog(
    "Open in Neo4j Browser",
    createElement(
      "p",
      `Log in as ${server.username}`,
      server.password_file && [", with the password in ", createElement("code", server.password_file)],
      ". This question will be in the editor: run it with Ctrl+Enter.",
    ),
    createElement(
      "p",
      `It returns only the first ${rowLimit} rows, so that their paths can be drawn. For more, raise its LIMIT.`,
    ),
    createElement("textarea", { rows: 8, readonly: "", "aria-label": "Cypher" }, query),
    createElement(
      "div.row.wrap",
      createExternalLink("Open Browser", address),
      createElement("span.grow"),
      createCopyButton("Copy the query", query),
      createElement("button", "Close"),
    ),
  );
}

export function openNeo4jBrowser() {
  showProgressToast("Starting Neo4j. That takes a few seconds…");
  fetchJson("browser", { ...getQuestionRequest(), candidate: getValue("c") }).then(showQuery, (error) =>
    showToast(error.message),
  );
}
