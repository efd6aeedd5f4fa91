// Turn the nodes and links of /api/paths into whole paths.

/** The roles of the concepts between the start and the candidate, in the order of a path. */
export const TERM_ROLES = ["B", "D", "E"];

/**
 * Return the paths of `picture`, by candidate: its `leading_paths`, and then the longer ones first.
 * Each has `terms`, its `candidate`, and `hops`:
 * for each step the links that take it. The first step has a link from each member of the start that can take it.
 */
export function listPaths(picture) {
  const nodes = new Map(picture.nodes.map((node) => [`${node.role} ${node.id}`, node]));
  const linksByTarget = Map.groupBy(picture.links, (link) => `${link.side} ${link.target}`);

  const leadingKeys = (picture.leading_paths ?? []).map(String).toReversed();
  const getPriority = (termIds) => leadingKeys.indexOf(String(termIds));

  function buildPath(termIds, candidate) {
    const terms = termIds.map((id, index) => nodes.get(`${TERM_ROLES[index]} ${id}`));
    const hops = [...terms, candidate].map((target, index) => {
      const source = terms[index - 1];
      const links = linksByTarget.get(`${source?.role ?? "A"}${target.role} ${target.id}`) ?? [];
      return links.filter((link) => !source || link.source === source.id);
    });
    return { terms, hops, candidate };
  }

  return picture.nodes
    .filter((node) => node.role === "C")
    .flatMap((candidate) => {
      const longPaths = picture.long_paths.filter((path) => path.candidate === candidate.id).map((path) => path.terms);
      const shortPaths = (linksByTarget.get(`BC ${candidate.id}`) ?? []).map((link) => [link.source]);
      return [...longPaths, ...shortPaths]
        .toSorted((x, y) => getPriority(y) - getPriority(x))
        .map((termIds) => buildPath(termIds, candidate));
    });
}
