// The ranked candidates of a start, from a response of /api/candidates.

import { getGroupColour } from "./corpus.js";
import { createElement, createMeter, createRemarks, createSwatch } from "./dom.js";
import { capitalize, formatCount, formatNumber, formatPercent } from "./format.js";
import { createTerm } from "./glossary.js";
import { createCandidateRow, createLaterBadge, createRowTerms, createShowMore, getRowLimit } from "./list-parts.js";
import { about } from "./server.js";
import { getValue, navigate, RESET_PICTURE } from "./view.js";
import { getTerm } from "./words.js";

/** Return the rows to show, in rank order. */
export const listCandidates = (overview) =>
  [...overview.new, ...(getValue("only_new") ? [] : overview.marked)].toSorted((x, y) => x.rank - y.rank);

const sumBy = (groups, getCount) => groups.reduce((sum, group) => sum + getCount(group), 0);
const countShown = (group) => group.new + (getValue("only_new") ? 0 : group.marked);
const getSelectedGroup = () => (getValue("group") === "all" ? null : getValue("group"));

const describePaths = (row) =>
  row.reason ??
  `through ${row.via.map(([name]) => name).join("; ")} (${formatCount(row.linking_terms, "linking term")})`;

function createRow(row, topScore) {
  const relativeScore = topScore > 0 ? Math.max(row.score / topScore, 0) : 0;
  return createCandidateRow(
    row,
    createMeter(relativeScore, `Score: ${formatPercent(relativeScore)} of the first candidate's`),
    createElement(
      "span.row.wrap.small.muted",
      createSwatch(getGroupColour(row.group)),
      about.words.groups[row.group][0],
      row.mark && createElement("span.badge.warning", "nearly known"),
      createLaterBadge(row.later),
    ),
    createElement("span.small.muted", capitalize(describePaths(row))),
  );
}

function createFilters(groups) {
  const selectGroup = (event) => navigate({ ...RESET_PICTURE, group: event.target.value || null, rows: null });
  const setOnlyNew = (event) => navigate({ ...RESET_PICTURE, only_new: event.target.checked || null });
  const createOption = (value, label) =>
    createElement("option", { value, selected: value === (getSelectedGroup() ?? "") ? "" : null }, label);
  const options = groups.map((group) =>
    createOption(group.group, `${group.group} (${formatNumber(countShown(group))})`),
  );
  const isGroupMissing = getSelectedGroup() && !groups.some(({ group }) => group === getSelectedGroup());
  const markedCount = sumBy(groups, (group) => group.marked);
  return [
    (groups.length > 1 || getSelectedGroup()) &&
      createElement(
        "select",
        { "aria-label": "Show one kind", "data-key": "group", onchange: selectGroup },
        createOption("", "All kinds"),
        options,
        isGroupMissing && createOption(getSelectedGroup(), `${getSelectedGroup()} (0)`),
      ),
    markedCount > 0 &&
      createElement(
        "label.small",
        createElement("input", {
          type: "checkbox",
          "data-key": "only_new",
          checked: getValue("only_new"),
          onchange: setOnlyNew,
        }),
        ` Skip the ${formatNumber(markedCount)} nearly known`,
      ),
  ];
}

export function createCandidateList(overview) {
  const { groups, hits, ranker, unranked } = overview;
  const rows = listCandidates(overview);
  const totalCount = sumBy(groups, (group) => group.new + group.marked);
  const selectedCount = sumBy(
    groups.filter(({ group }) => [null, group].includes(getSelectedGroup())),
    countShown,
  );
  return [
    createElement(
      "div.list-header.stack",
      createElement("h2", formatCount(totalCount, "candidate")),
      totalCount > 0 && [
        createElement(
          "p.small.muted",
          "Ranked by: ",
          createTerm(`rankers.${ranker}`, getTerm("rankers", ranker).toLowerCase()),
          ". The bar is the ",
          createTerm("score", "score"),
          ".",
          hits && [
            " ",
            createTerm("later_paper", "Later papers linked"),
            ` ${formatNumber(hits.at(-1).hits)} of them.`,
          ],
        ),
        createRowTerms(rows),
        createFilters(groups),
        selectedCount < totalCount &&
          createElement("p.small.muted", `Showing ${formatNumber(selectedCount)}, each with its rank among all.`),
      ],
      createRemarks(overview),
    ),
    createElement(
      "ol",
      rows.map((row) => createRow(row, overview.top_score)),
    ),
    rows.length < selectedCount && createShowMore("rows", getRowLimit()),
    unranked.length > 0 && [
      createElement("h3.list-header", `On your list, but not candidates (${formatNumber(unranked.length)})`),
      createElement(
        "ul",
        unranked.map((row) =>
          createCandidateRow(row, null, createElement("span.small.muted", getTerm("statuses", row.status))),
        ),
      ),
    ],
  ];
}
