// The values that each option of a question can take, and the words for them.

import { formatCount } from "./format.js";
import { about, getName } from "./server.js";
import { getPhrase, getTerm, getTypeName } from "./words.js";

export const MAX_NAMES_PER_CHIP = 3;

const mapTerms = (section, keys = Object.keys(about.words[section])) => keys.map((key) => [key, getTerm(section, key)]);

/** For each option that is a choice, a function that returns its values, each with its label. */
export const CHOICES = {
  hops: () => [
    ["2", "2"],
    ["3", "3"],
  ],
  direction: () => mapTerms("directions"),
  known: () => mapTerms("known"),
  ranker: () => mapTerms("rankers", Object.keys(about.rankers)),
  pattern: () => Object.entries(about.patterns).map(([name, text]) => [name, `${text.replace(/\.$/, "")} (${name})`]),
};

/** A list of types or predicates may also be one value with commas, as on the command line. */
export const splitValues = (values) => values.flatMap((value) => value.split(",").map((part) => part.trim()));

function joinNames(names, noun) {
  return names.length > MAX_NAMES_PER_CHIP ? formatCount(names.length, noun) : names.join("; ");
}

/** Return a phrase for the option `key` with `values`, as the URL holds them. */
export function describeOption(key, values) {
  const label = getTerm("options", key);
  const [value] = values;
  if (key === "before") return `${label} ${value}`;
  if (about.question_defaults[key] === false) return label;
  if (key in CHOICES) {
    const customLabel = value.startsWith("{") ? "one of your own" : value;
    return `${label}: ${new Map(CHOICES[key]()).get(value) ?? customLabel}`;
  }
  if (key.endsWith("_types")) return `${label}: ${joinNames(splitValues(values).map(getTypeName), "kind")}`;
  if (key === "predicates")
    return `${label}: ${joinNames(
      splitValues(values).map((name) => getPhrase(name)),
      "kind",
    )}`;
  return `${label}: ${joinNames(values.map(getName), "name")}`;
}
