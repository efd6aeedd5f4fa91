// The ranked drugs for a disease, or diseases for a drug, from a response of /api/repurpose.

import { createBenefitScale, formatBenefit } from "./benefit-scale.js";
import { createDetails, createElement, createRemarks } from "./dom.js";
import { capitalize, formatCount, formatNumber } from "./format.js";
import { createTerm } from "./glossary.js";
import { createCandidateRow, createLaterBadge, createRowTerms, createShowMore, getRowLimit } from "./list-parts.js";
import { about } from "./server.js";
import { getValue } from "./view.js";
import { getTerm } from "./words.js";

/** The statuses that are listed apart from the candidates, in order. */
const OTHER_STATUSES = ["known", "likely_cause", "stated_cause", "negated", "joined", "no_path"];

const createEvidenceLine = (tag, label, text) =>
  text && createElement("span.small.muted", createElement(tag, `${label}: `), text);

function createRow(row) {
  const isPredicted = ["candidate", "likely_cause"].includes(row.status);
  const hasBenefit = isPredicted && row.benefit !== null;
  const rank = row.status === "candidate" ? row.rank : null;
  return createCandidateRow(
    { ...row, rank },
    hasBenefit && [
      createBenefitScale(row.benefit),
      createElement("span.small.benefit-value", { "aria-hidden": true }, formatBenefit(row.benefit)),
    ],
    (row.mark || row.later) &&
      createElement(
        "span.row.wrap",
        row.mark && createElement("span.badge.warning", "nearly known"),
        createLaterBadge(row.later),
      ),
    isPredicted && [
      createEvidenceLine("b.benefit", "For benefit", row.evidence_for),
      createEvidenceLine("b.harm", "For harm", row.evidence_against),
    ],
    isPredicted &&
      !row.evidence_for &&
      !row.evidence_against &&
      createElement("span.small.muted", capitalize(row.reason ?? "")),
    row.status === "known" &&
      row.rank &&
      createElement("span.small.muted", `Would rank ${formatNumber(row.rank)} if it were not known`),
  );
}

function createRows(response, status) {
  const rows = response.rows.filter((row) => row.status === status);
  return [
    createElement("ol", rows.map(createRow)),
    rows.length < response.totals[status] && createShowMore("rows", getRowLimit(), status),
  ];
}

function createStatusSection(response, status) {
  const isKnown = status === "known";
  const title = isKnown
    ? { drugs: "Known treatments", diseases: "Known uses" }[response.lists]
    : getTerm("statuses", status);
  return createDetails(
    `status ${status}`,
    `${title} (${formatNumber(response.totals[status])})`,
    createElement("p.small.muted", about.words.statuses[status].explanation),
    createRows(response, status),
  );
}

export function createDrugList(response) {
  const [known, ...others] = OTHER_STATUSES.map(
    (status) => response.totals[status] > 0 && createStatusSection(response, status),
  );
  return [
    createElement(
      "div.list-header.stack",
      createElement(
        "h2",
        formatCount(response.totals.candidate, response.lists === "drugs" ? "candidate drug" : "candidate disease"),
      ),
      createElement(
        "p.small.muted",
        `No paper here ${getValue("before") ? `before ${getValue("before")} ` : ""}relates them to `,
        response.start_names.join(" or "),
        ".",
        response.rows.some((row) => row.benefit !== null) && [
          " The ",
          createTerm("benefit", "scale"),
          " runs from 0 (harm) to 100 (benefit).",
        ],
      ),
      createRowTerms(response.rows),
      createRemarks(response),
    ),
    known,
    createRows(response, "candidate"),
    others,
  ];
}
