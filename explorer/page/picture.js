// The picture: a grid with a row for each path. The start and each candidate span the rows of their paths.

import { getGroupColour } from "./corpus.js";
import { createElement, createSwatch, setStyle } from "./dom.js";
import { describePapers } from "./format.js";
import { createTerm } from "./glossary.js";
import { describeLink, describeSupport, openEvidence } from "./link-labels.js";
import { openPanel } from "./panel.js";
import { getName } from "./server.js";
import { getValue } from "./view.js";
import { getPhrase } from "./words.js";

const SIGN_CLASSES = { 1: "raises", 0: "unsigned", "-1": "lowers" };
const SIGN_SYMBOLS = { 1: "+", "-1": "−" };
const CO_MENTION_PREDICATE = "COOCCURS_WITH";
const MAX_LINE_WIDTH_PX = 5;
const ARROW_STEPS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function createNode(node) {
  const isSelected = getValue("node") === node.id && getValue("role") === node.role;
  const attributes = {
    type: "button",
    "data-role": node.role,
    "data-id": node.id,
    "aria-current": isSelected,
    title: `${node.name} (${node.group})`,
    onclick: () => openPanel({ panel: "node", node: node.id, role: node.role }),
  };
  return setStyle(createElement("button.node", attributes, createElement("span", node.name)), {
    "--group": getGroupColour(node.group),
  });
}

const createSignSymbol = (symbol) => symbol && createElement("span.sign", symbol);

/** Its phrase reads from left to right, whichever way its line points. */
function createEdge(link, namesSource) {
  const [{ predicate, direction }] = link.relations;
  const label = `${describeLink(link)}: ${describeSupport(link)}`;
  const isSelected = getValue("x") === link.source && getValue("y") === link.target;
  const attributes = {
    type: "button",
    "data-source": link.source,
    "data-target": link.target,
    "aria-current": isSelected,
    title: label,
    onclick: () => openEvidence(link.source, link.target),
  };
  const classNames = [direction, SIGN_CLASSES[link.sign], link.negated && "negated"].filter(Boolean).join(".");
  const lineWidth = Math.min(1.5 + 0.6 * Math.log2(link.papers + link.rows_without_paper || 1), MAX_LINE_WIDTH_PX);
  const [source, target] = [link.source, link.target].map((id) =>
    createElement("span.visually-hidden", ` ${getName(id)} `),
  );
  const edge = createElement(
    `button.edge.${classNames}`,
    attributes,
    createElement("span.phrase", source, getPhrase(predicate, direction), target),
    createElement("span.line", createSignSymbol(link.has_opposite_sign ? "±" : SIGN_SYMBOLS[link.sign])),
    createElement(
      "span.support",
      link.important && "◆ ",
      describePapers(link),
      namesSource && `, with ${getName(link.source)}`,
    ),
  );
  return setStyle(edge, { "--line-width": `${lineWidth.toFixed(1)}px` });
}

/** Reorder one candidate's `paths` so that those with the same first term, or else the same last one, are adjacent. */
function groupSharedTerms(paths) {
  const [byFirst, byLast] = [0, -1].map((index) =>
    Map.groupBy(paths, ({ terms }) => `${terms.length} ${terms.at(index).id}`),
  );
  return [...(byFirst.size <= byLast.size ? byFirst : byLast).values()].flat();
}

/** Return the cells of `paths`. A cell that equals the one above it is merged with that. Columns count from 1. */
function layOutCells(paths, starts, columnCount) {
  const cells = [];
  const lastCellByColumn = new Map();
  function addCell(row, column, endColumn, key, createChildren) {
    const above = lastCellByColumn.get(column);
    if (above?.key === key && above.endRow === row) {
      above.endRow++;
    } else {
      cells.push({ key, row, endRow: row + 1, column, endColumn, children: createChildren() });
      lastCellByColumn.set(column, cells.at(-1));
    }
  }
  for (const [index, { terms, hops, candidate }] of paths.entries()) {
    const row = index + 1;
    const ids = ["", ...terms.map((term) => term.id), candidate.id];
    addCell(row, 1, 2, "start", () => starts.map(createNode));
    for (const [hop, links] of hops.entries()) {
      const column = 2 + 2 * hop;
      const endColumn = hop === terms.length ? columnCount : column + 1;
      const key = `${candidate.id} ${hop} ${terms.length} ${ids[hop + 1]}`;
      addCell(row, column, endColumn, `link ${key} ${ids[hop]}`, () =>
        links.map((link) => createEdge(link, hop === 0 && starts.length > 1)),
      );
      if (hop < terms.length) addCell(row, endColumn, endColumn + 1, `term ${key}`, () => [createNode(terms[hop])]);
    }
    addCell(row, columnCount, columnCount + 1, `candidate ${candidate.id}`, () => [createNode(candidate)]);
  }
  return cells;
}

/** Move the focus to the nearest button in the direction of an arrow key. The picture is one stop of the Tab key. */
function handleArrowKey(event) {
  if (!(event.key in ARROW_STEPS) || event.altKey || event.ctrlKey || event.metaKey) return;
  const [down, right] = ARROW_STEPS[event.key];
  const from = event.target.getBoundingClientRect();
  const measureDistance = (button) => {
    const to = button.getBoundingClientRect();
    const vertical = [to.top - from.bottom, from.top - to.bottom];
    const horizontal = [to.left - from.right, from.left - to.right];
    const [along, across] = down ? [vertical, horizontal] : [horizontal, vertical];
    const gap = along[down + right > 0 ? 0 : 1];
    return gap < -1 ? Infinity : gap + 100 * Math.max(0, across[0] + 1, across[1] + 1);
  };
  const distances = new Map(
    [...event.currentTarget.querySelectorAll("button")].map((button) => [button, measureDistance(button)]),
  );
  const [nearest, distance] = [...distances].reduce((best, entry) => (entry[1] < best[1] ? entry : best));
  event.preventDefault();
  if (distance < Infinity) nearest.focus();
}

function createKey(paths, starts) {
  const links = paths.flatMap((path) => path.hops.flat());
  const groups = new Set(
    [...starts, ...paths.flatMap((path) => [...path.terms, path.candidate])].map((node) => node.group),
  );
  const createEntry = (condition, ...children) => links.some(condition) && createElement("li.row", children);
  const createSample = (className, symbol) => createElement(`span.${className}`, createSignSymbol(symbol));
  return createElement(
    "ul.picture-key.row.wrap.small.muted",
    [...groups].map((name) => createElement("li.row", createSwatch(getGroupColour(name)), name)),
    createEntry(
      (link) => link.sign > 0 && !link.has_opposite_sign,
      createSample("raises", "+"),
      createTerm("sign", "raises or causes"),
    ),
    createEntry(
      (link) => link.sign < 0 && !link.has_opposite_sign,
      createSample("lowers", "−"),
      createTerm("sign", "lowers or treats"),
    ),
    createEntry(
      (link) => link.has_opposite_sign,
      createSample("unsigned", "±"),
      createTerm("opposite_sign", "both are reported"),
    ),
    createEntry(
      (link) => link.negated,
      createElement("span.dashed-sample"),
      createTerm("negation", "a paper denies it"),
    ),
    createEntry((link) => link.important, "◆", createTerm("important", "a main finding")),
    createEntry(
      (link) => link.relations[0].predicate === CO_MENTION_PREDICATE,
      createTerm("co_mention", getPhrase(CO_MENTION_PREDICATE)),
    ),
    createElement("li", "A thicker line has more papers."),
  );
}

/** Return the figure of `paths`, which `listPaths` gives, from the nodes `starts`. */
export function createPicture(paths, starts) {
  const termCount = Math.max(...paths.map((path) => path.terms.length));
  const orderedPaths = [...Map.groupBy(paths, (path) => path.candidate).values()].flatMap(groupSharedTerms);
  const cells = layOutCells(orderedPaths, starts, 2 * termCount + 3).map((cell) => {
    for (const [index, button] of cell.children.entries()) {
      button.dataset.key = `cell ${cell.key} ${cell.row} ${index}`;
      button.tabIndex = -1;
    }
    return setStyle(createElement(cell.endColumn > cell.column + 1 ? "div.cell.wide" : "div.cell", cell.children), {
      "grid-area": `${cell.row} / ${cell.column} / ${cell.endRow} / ${cell.endColumn}`,
    });
  });
  const moveTabStop = ({ target }) => {
    for (const button of grid.querySelectorAll("button")) button.tabIndex = button === target ? 0 : -1;
  };
  const attributes = {
    role: "group",
    "aria-label": "Paths. The arrow keys move between concepts and links, and Enter opens one.",
    "data-terms": termCount,
    onkeydown: handleArrowKey,
    onfocusin: moveTabStop,
  };
  const grid = setStyle(createElement("div.picture-grid", attributes, cells), { "--term-count": termCount });
  grid.querySelector("button").tabIndex = 0;
  return createElement("figure.picture", grid, createKey(paths, starts));
}
