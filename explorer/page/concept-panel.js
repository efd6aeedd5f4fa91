// The panel for a concept in the picture: what can be done with it, and its links.

import { getGroupColour } from "./corpus.js";
import { createButton, createElement, createSwatch } from "./dom.js";
import { hideConcept } from "./hidden-items.js";
import { describeLink, describeSupport, openEvidence } from "./link-labels.js";
import { openCard } from "./list-parts.js";
import { createMorePathsButton } from "./picture-section.js";
import { getName } from "./server.js";
import { appendValue, getValue, navigate, RESET_LIST, RESET_PANEL } from "./view.js";

const CANDIDATES_PER_EXPANSION = 3;

function createActions(node) {
  const { id, role } = node;
  if (role === "A") {
    const drawMore = () => navigate({ drawn: Number(getValue("drawn")) + CANDIDATES_PER_EXPANSION });
    return !getValue("c") && createButton("Draw more candidates", drawMore);
  }
  const isOnCard = id === getValue("c");
  // Expanding a term adds the candidates that it links to the start, which a term of only longer paths does not have.
  const isLinkingTerm = role === "B" && node.score !== null;
  const prune = () => navigate({ ...RESET_PANEL, ...appendValue("without", id) }, { focusKey: "picture" });
  const startHere = () => navigate({ ...RESET_LIST, task: "candidates", start: id, c: null }, { focusKey: "main" });
  return [
    role === "C" && !isOnCard && createButton("Weigh its evidence", () => openCard(id), "button.primary"),
    role === "C" && createMorePathsButton(node, "more paths to the concept"),
    isLinkingTerm &&
      createButton("Draw more candidates through it", () => navigate(appendValue("more_candidates", id))),
    !isOnCard && createButton("Remove from the picture", prune),
    createButton("Find its candidates", startHere),
    createButton("Hide from all questions", () => hideConcept(id)),
  ];
}

export async function buildConceptPanel(pictures) {
  const [picture] = await pictures;
  const id = getValue("node");
  const role = getValue("role");
  const node = picture?.nodes.find((other) => other.id === id && other.role === role);
  if (!node) return [getName(id), createElement("p", "It is not in this picture.")];
  const links = picture.links.filter(
    ({ side, source, target }) => (side[0] === role && source === id) || (side[1] === role && target === id),
  );
  const createLinkItem = (link) =>
    createElement(
      "li",
      createButton(describeLink(link), () => openEvidence(link.source, link.target), "button.link"),
      createElement("div.small.muted", describeSupport(link)),
    );
  return [
    node.name,
    createElement(
      "p.row.muted",
      createSwatch(getGroupColour(node.group)),
      node.group,
      node.id !== node.name && ` · ${node.id}`,
    ),
    createElement("div.row.wrap", createActions(node)),
    createElement("h3", "Its links in the picture"),
    createElement("ul.stack", links.map(createLinkItem)),
  ];
}
