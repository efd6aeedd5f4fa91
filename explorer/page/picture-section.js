// The picture with its heading and its controls, from a response of /api/paths.

import { createButton, createElement, createRemarks } from "./dom.js";
import { formatCount, formatNumber } from "./format.js";
import { listPaths } from "./path-rows.js";
import { createPicture } from "./picture.js";
import { appendValue, getTask, getValue, getValues, navigate } from "./view.js";

/** Return a button that draws more paths to the node `candidate`, or false if all are drawn. `key` is its `data-key`. */
export function createMorePathsButton(candidate, key) {
  // The server selects longer paths only if they carry the candidate's score.
  const hasMoreLongPaths = candidate.shown_paths > 0 && candidate.shown_paths < candidate.long_paths;
  const drawMore = () => navigate(appendValue("more_terms", candidate.id));
  return (
    (candidate.shown < candidate.linking_terms || hasMoreLongPaths) &&
    createButton("Draw more paths", drawMore, "button", key)
  );
}

function createControls(picture, drawnCount, prunedCount) {
  const candidate = picture.nodes.find((node) => node.role === "C" && node.id === getValue("c"));
  const showTerms = () => navigate({ tab: "terms" }, { focusKey: "terms" });
  const restorePruned = () => navigate({ without: null }, { focusKey: "picture" });
  const isListed = getTask() === "hypothesis" || getValue("tab") === "terms";
  return createElement(
    "div.row.wrap.small",
    createElement(
      "span.muted.picture-hint",
      candidate &&
        `${formatNumber(drawnCount)} of ${formatCount(candidate.linking_terms + candidate.long_paths, "path")}. `,
      "Select a link to read its papers.",
    ),
    prunedCount > 0 && createButton(`Restore ${formatCount(prunedCount, "removed path")}`, restorePruned),
    candidate && [
      createMorePathsButton(candidate, "more paths"),
      !isListed && createButton("List the linking terms", showTerms),
    ],
  );
}

export function createPictureSection(picture) {
  const allPaths = listPaths(picture);
  if (!allPaths.length) return getValue("c") && createRemarks(picture);
  const prunedIds = getValues("without");
  const paths = allPaths.filter(
    ({ terms, candidate }) => ![...terms, candidate].some((node) => prunedIds.includes(node.id)),
  );
  return [
    !getValue("c") &&
      createElement(
        "div",
        createElement("h2", "How the first candidates are connected"),
        createElement("p.muted", "Select a candidate in the list to weigh its evidence."),
      ),
    paths.length > 0 &&
      createPicture(
        paths,
        picture.nodes.filter((node) => node.role === "A"),
      ),
    createControls(picture, paths.length, allPaths.length - paths.length),
  ];
}
