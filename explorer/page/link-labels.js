// The words for a link of /api/paths, and the action that opens its evidence.

import { describePapers } from "./format.js";
import { openPanel } from "./panel.js";
import { getName } from "./server.js";
import { getPhrase } from "./words.js";

export const openEvidence = (x, y) => openPanel({ panel: "evidence", x, y });

/** Return the best supported triple of `link` as a clause, such as "Aspirin inhibits PTGS1". */
export function describeLink({ source, target, relations: [relation] }) {
  const [subject, object] = relation.direction === "backward" ? [target, source] : [source, target];
  return `${getName(subject)} ${getPhrase(relation.predicate)} ${getName(object)}`;
}

/** Return the papers of `link`, and what else they report. */
export function describeSupport(link) {
  const notes = [
    link.important && "a main finding",
    link.has_opposite_sign && "also the opposite effect",
    link.negated && "a negative report",
  ];
  return [describePapers(link), ...notes].filter(Boolean).join(" · ");
}
