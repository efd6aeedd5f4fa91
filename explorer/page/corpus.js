// Look up facts in the server's description of the workspace.

import { about } from "./server.js";

export const getGroupColour = (name) => about.groups.find((group) => group.name === name).colour;

/** Return the first and the last year of the dated papers, which are NaN if there are none. */
export function getYearRange() {
  const years = Object.keys(about.years);
  return [Number(years[0]), Number(years.at(-1))];
}

export const findStar = (starts, id) =>
  about.stars.find((star) => star.id === id && `${star.starts}` === `${starts.toSorted()}`);

export const isConceptHidden = (id) => about.hidden.some((item) => item.id === id && !item.predicate);

export const isTripleHidden = (triple) =>
  about.hidden.some((item) => `${[item.id, item.predicate, item.object]}` === `${triple}`);
