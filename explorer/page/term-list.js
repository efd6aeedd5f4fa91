// All the paths between two concepts as a list, from a response of /api/paths.

import { getGroupColour } from "./corpus.js";
import { createButton, createElement, createRemarks, createSwatch } from "./dom.js";
import { formatCount, formatNumber } from "./format.js";
import { createTerm } from "./glossary.js";
import { describeLink, describeSupport, openEvidence } from "./link-labels.js";
import { createShowMore } from "./list-parts.js";
import { listPaths } from "./path-rows.js";
import { createTimeline } from "./timeline.js";
import { getValue, navigate } from "./view.js";

const DEFAULT_TERM_COUNT = 20;

export const getTermLimit = () => Number(getValue("terms") ?? DEFAULT_TERM_COUNT);

function createLinkButton(link, pathKey) {
  const attributes = {
    type: "button",
    "data-key": `${pathKey} ${link.side} ${link.source}`,
    onclick: () => openEvidence(link.source, link.target),
  };
  return createElement(
    "button.term-link.small",
    attributes,
    createElement("span.grow", describeLink(link), " ", createElement("span.muted", `(${describeSupport(link)})`)),
    createTimeline(link.years),
  );
}

function createPathItem({ terms, hops }) {
  const title = terms.map((term) => term.name).join(" – ");
  return createElement(
    "li.term",
    createElement("h4.row", createSwatch(getGroupColour(terms[0].group)), title),
    hops.flat().map((link) => createLinkButton(link, title)),
  );
}

export function createTermList(picture, task) {
  const candidate = picture.nodes.find((node) => node.role === "C");
  const { short = [], long = [] } = Object.groupBy(listPaths(picture), (path) =>
    path.terms.length > 1 ? "long" : "short",
  );
  const showList = () => navigate({ tab: null, terms: null }, { focusKey: candidate.id });
  const hasMore = short.length < candidate.linking_terms || (long.length > 0 && long.length < candidate.long_paths);
  return [
    createElement(
      "div.list-header.stack",
      { tabindex: -1, "data-key": "terms" },
      task !== "hypothesis" && createElement("p", createButton("← Back to the ranked list", showList, "button.link")),
      createElement(
        "h2",
        candidate.linking_terms ? formatCount(candidate.linking_terms, "linking term") : "No path of two steps",
      ),
      createElement(
        "p.small.muted",
        short.length > 0 && [
          createTerm("linking_term", "Linking terms"),
          " that are most specific to both concepts come first. ",
        ],
        short.length + long.length > 0 && "Select a link to read its papers. Its bars are papers by year.",
      ),
      createRemarks(picture),
    ),
    createElement("ol", short.map(createPathItem)),
    long.length > 0 && [
      createElement(
        "h3.list-header",
        `Longer paths: the best ${formatNumber(long.length)} of ${formatNumber(candidate.long_paths)}`,
      ),
      createElement("ol", long.map(createPathItem)),
    ],
    hasMore && createShowMore("terms", getTermLimit()),
  ];
}
