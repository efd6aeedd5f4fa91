// The card's button that asks PubMed for the number of papers that name both concepts.

import { createButton, createElement } from "./dom.js";
import { formatCount } from "./format.js";
import { fetchJson } from "./server.js";

/** The card is rebuilt whenever the view changes, so the elements of the latest request are reused. */
let latest = { key: null, elements: null };

function describeCount(count, before) {
  const period = before ? ` from before ${before}` : "";
  return `PubMed has ${formatCount(count, "paper")}${period} that ${count === 1 ? "names" : "name"} both.`;
}

function createElements(request) {
  const result = createElement("span", { role: "status" });
  const countPapers = async () => {
    result.textContent = "Asking PubMed…";
    result.textContent = await fetchJson("pubmed-count", request).then(
      ({ count }) => describeCount(count, request.question.before),
      (error) => error.message,
    );
  };
  return [createButton("Count them in PubMed", countPapers, "button.link"), result];
}

/** Return the button and the element for its result. The count is limited to the date of `question`. */
export function createPubmedCount({ starts, candidate, question }) {
  const request = { starts, candidate, question: { before: question.before } };
  const key = JSON.stringify(request);
  if (key !== latest.key) latest = { key, elements: createElements(request) };
  return latest.elements;
}
