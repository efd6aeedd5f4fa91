// Add a card's paths to its picture. The reason for a drug can rest on a path that is not among the strongest.

import { TERM_ROLES } from "./path-rows.js";

/** Return the link of /api/paths that corresponds to `step`, which joins the nodes `source` and `target`. */
function convertStep({ statement, is_forward: isForward }, source, target, objections) {
  const hasObjection = (kind) =>
    objections.some(
      (objection) =>
        objection.kind === kind && [source.id, target.id].every((id) => objection.statement?.triple.includes(id)),
    );
  const direction = isForward ? "forward" : "backward";
  return {
    ...statement,
    side: source.role + target.role,
    source: source.id,
    target: target.id,
    relations: [{ predicate: statement.triple[1], direction: statement.is_symmetric ? "both" : direction }],
    negated: hasObjection("negation"),
    has_opposite_sign: hasObjection("opposite_sign"),
    important: statement.citations.some((citation) => citation.is_main_finding),
    years: {},
  };
}

const keepFirstByKey = (items, getKey) => [...Map.groupBy(items, getKey).values()].map(([first]) => first);

/** Return `picture` with the paths of `card`, whose order it has in `leading_paths`, as lists of the terms' ids. */
export function addCardPaths(picture, card) {
  const nodes = [...picture.nodes];
  const links = [...picture.links];
  const leadingPaths = card.paths.map(({ concepts }) => concepts.slice(1, -1).map((concept) => concept.id));
  for (const { concepts, steps } of card.paths) {
    const roles = ["A", ...TERM_ROLES.slice(0, steps.length - 1), "C"];
    const pathNodes = concepts.map((concept, index) => ({ ...concept, role: roles[index], score: null }));
    nodes.push(...pathNodes);
    links.push(
      ...steps.map((step, index) => convertStep(step, pathNodes[index], pathNodes[index + 1], card.objections)),
    );
  }
  const longPaths = leadingPaths
    .filter((terms) => terms.length > 1)
    .map((terms) => ({ candidate: card.candidate.id, terms }));
  return {
    ...picture,
    nodes: keepFirstByKey(nodes, (node) => `${node.role} ${node.id}`),
    links: keepFirstByKey(links, (link) => `${link.side} ${link.source} ${link.target}`),
    long_paths: keepFirstByKey([...picture.long_paths, ...longPaths], (path) => `${path.candidate} ${path.terms}`),
    leading_paths: leadingPaths,
  };
}
