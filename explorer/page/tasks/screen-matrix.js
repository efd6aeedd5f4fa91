// The sortable matrix of a screen. It is one stop for Tab, and the arrow keys move inside it.

import { createElement, setStyle } from "../dom.js";
import { formatNumber } from "../format.js";
import { buildUrl, navigate, RESET_LIST } from "../view.js";

const STATUS_LABELS = { candidate: "Candidate", known: "Already reported", no_path: "No path", unmatched: "Left out" };
const STATUS_ORDER = Object.keys(STATUS_LABELS);
const NAME_SORT_KEY = "name";
const MOVES = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
};

const compareCells = (first, second) =>
  STATUS_ORDER.indexOf(first.status) - STATUS_ORDER.indexOf(second.status) || first.rank - second.rank;

/** Sort `rows` by name, by the column `id:ID`, or else by their best cell. A leading minus sign reverses the order. */
function sortRows(rows, starts, sort) {
  const key = sort?.replace(/^-/, "");
  const columnIndex = starts.findIndex(({ id }) => `id:${id}` === key);
  const getSortCell = (row) => (columnIndex < 0 ? row.bestCell : row.cells[columnIndex]);
  const compareRows =
    key === NAME_SORT_KEY
      ? (first, second) => first.target.name.localeCompare(second.target.name, "en", { numeric: true })
      : (first, second) => compareCells(getSortCell(first), getSortCell(second));
  const sortedRows = rows.toSorted(compareRows);
  return sort?.startsWith("-") ? sortedRows.reverse() : sortedRows;
}

function createHeader(label, key, sort) {
  const direction = { [key]: "ascending", [`-${key}`]: "descending" }[sort];
  const focusKey = `sort ${key}`;
  const applySort = () =>
    navigate({ screen_sort: direction === "ascending" ? `-${key}` : key }, { replace: true, focusKey });
  const arrow = createElement("span", { "aria-hidden": true }, { ascending: "▲", descending: "▼" }[direction] ?? "↕");
  return createElement(
    "th",
    { scope: "col", "aria-sort": direction },
    createElement(
      "button",
      { type: "button", tabindex: -1, title: label, "data-key": focusKey, onclick: applySort },
      createElement("span.label", label),
      arrow,
    ),
  );
}

function createCell(cell, start, target, baseView) {
  const isCandidate = cell.status === "candidate";
  const label = cell.nearly_known ? "Nearly known" : STATUS_LABELS[cell.status];
  const rankText = isCandidate ? `, rank ${formatNumber(cell.rank)} of ${formatNumber(cell.candidates)}` : "";
  const description = `${label}${rankText}: ${start.name} and ${target.name}`;
  const href = buildUrl({ task: "hypothesis", start: start.id, c: target.id }, new URLSearchParams(baseView));
  const link = createElement(
    start.id === target.id ? "span" : "a",
    {
      href: start.id === target.id ? null : href,
      tabindex: -1,
      title: description,
      "data-key": `cell ${start.id} ${target.id}`,
    },
    isCandidate && createElement("b", `Rank ${formatNumber(cell.rank)} `),
    createElement("span", start.id === target.id ? "Same concept" : label),
  );
  // Ranks span orders of magnitude, so the colour follows their logarithm.
  const strength = isCandidate ? 1 - Math.log(cell.rank) / Math.log(cell.candidates + 1) : 0;
  return setStyle(createElement(`td.status-${cell.status}`, link), { "--strength": strength });
}

function moveFocus(event) {
  const cell = event.target.closest("td, th");
  if (!cell || !MOVES[event.key] || event.altKey) return;
  event.preventDefault();
  const { rows } = event.currentTarget;
  const [rowStep, columnStep] = MOVES[event.key];
  const row = rows[Math.max(0, Math.min(rows.length - 1, cell.parentElement.rowIndex + rowStep))];
  const nextCell = row.cells[cell.cellIndex + columnStep];
  (nextCell?.querySelector("[tabindex]") ?? nextCell)?.focus();
}

function moveTabStop(event) {
  event.currentTarget.querySelector("[tabindex='0']").tabIndex = -1;
  event.target.tabIndex = 0;
}

/** Return the matrix of `screen`, which is a response of /api/screen, in the order `sort`. */
export function createMatrix(screen, sort) {
  const starts = screen.starts.concepts;
  const cellsByTarget = Map.groupBy(screen.cells, (cell) => cell.id);
  const rows = screen.targets.concepts.map((target) => {
    const cellByStart = new Map(cellsByTarget.get(target.id).map((cell) => [cell.start, cell]));
    const cells = starts.map(({ id }) => cellByStart.get(id));
    return { target, cells, bestCell: cells.toSorted(compareCells)[0] };
  });
  // The lists can be long, so they are removed once, rather than for each link.
  const baseView = buildUrl({
    ...RESET_LIST,
    targets: null,
    screen_starts: null,
    screen_targets: null,
    screen_sort: null,
  }).slice(1);
  const createRow = ({ target, cells }) =>
    createElement(
      "tr",
      createElement("th", { scope: "row", tabindex: -1 }, target.name),
      cells.map((cell, index) => createCell(cell, starts[index], target, baseView)),
    );
  const table = createElement(
    "table.matrix",
    {
      role: "grid",
      "aria-label": "Screen. Arrow keys move between cells, and Enter opens one.",
      onkeydown: moveFocus,
      onfocusin: moveTabStop,
    },
    createElement(
      "thead",
      createElement(
        "tr",
        createHeader("Your list", NAME_SORT_KEY, sort),
        starts.map(({ id, name }) => createHeader(name, `id:${id}`, sort)),
      ),
    ),
    createElement("tbody", sortRows(rows, starts, sort).map(createRow)),
  );
  table.querySelector("button").tabIndex = 0;
  return createElement("div.matrix-scroller", setStyle(table, { "--column-count": starts.length }));
}
