// Look up the plain words that the server provides in `about.words`.

import { about } from "./server.js";

/** Return the `term` and `explanation` of `key`: an entry of the glossary, or a path such as "options.hops". */
export function getGlossaryEntry(key) {
  const [section, name] = key.includes(".") ? key.split(".") : ["glossary", key];
  return about.words?.[section]?.[name];
}

/** Return the plain name of the value `key` in `section`, such as "rankers", or else `key`. */
export const getTerm = (section, key) => about.words[section][key]?.term ?? key;

/** Return the name of a semantic type or group by its abbreviation. */
export const getTypeName = (code) =>
  about.words.types[code] ?? about.groups.find((group) => group.code === code)?.name ?? code;

/** Return the verb phrase of `predicate`: from its subject to its object, or the reverse if `direction` is "backward". */
export const getPhrase = (predicate, direction) =>
  about.words.predicates[predicate]?.[direction === "backward" ? "backward" : "forward"] ?? predicate;
