// The view is all that the page shows. It is stored in the URL's fragment, so that Back and bookmarks work.

import { about } from "./server.js";

const LIST_KEYS = ["predicates", "via_types", "target_types", "targets", "exclude_via", "exclude_types"];
const FLAG_KEYS = ["important", "abstracts", "include_generic", "allow_leak"];
const SCALAR_KEYS = ["min_papers", "max_via_degree", "hops", "direction", "known", "ranker", "pattern"];
const TASKS = ["candidates", "drugs", "hypothesis", "screen"];

export const QUESTION_KEYS = ["before", ...LIST_KEYS, ...FLAG_KEYS, ...SCALAR_KEYS];
/** The fields of a question that the task "drugs" sets for itself. */
export const FIXED_DRUG_KEYS = ["direction", "known", "ranker", "pattern"];

/** Return the changes that remove `keys`. */
export const clearKeys = (keys) => Object.fromEntries(keys.map((key) => [key, null]));
export const RESET_PANEL = clearKeys(["panel", "x", "y", "node", "role", "sentences", "all_time"]);
export const RESET_PICTURE = { ...RESET_PANEL, ...clearKeys(["more_terms", "more_candidates", "without", "drawn"]) };
export const RESET_LIST = { ...RESET_PICTURE, ...clearKeys(["group", "only_new", "rows", "tab", "terms"]) };

export const getView = () => new URLSearchParams(location.hash.slice(1));
export const getValue = (key) => getView().get(key);
export const getValues = (key) => getView().getAll(key);

/** Return the view's task, or null for the start page. A view with a start and no task shows its candidates. */
export function getTask() {
  if (TASKS.includes(getValue("task"))) return getValue("task");
  return getValue("start") ? "candidates" : null;
}

/** Return the URL fragment of `view` with `changes`. Null removes a key, and an array repeats it. */
export function buildUrl(changes, view = getView()) {
  for (const [key, value] of Object.entries(changes)) {
    view.delete(key);
    for (const item of [value ?? []].flat()) view.append(key, typeof item === "object" ? JSON.stringify(item) : item);
  }
  return `#${view}`;
}

/** Apply `changes` to the view, and render it. `focusKey` is the `data-key` of the element to focus then. */
export function navigate(changes, { replace = false, focusKey = null } = {}) {
  const url = buildUrl(changes);
  if (url !== buildUrl({})) history[replace ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new CustomEvent("viewchange", { detail: { focusKey } }));
}

/** Return the change that adds `value` to the values of `key`. */
export const appendValue = (key, value) => ({ [key]: [...getValues(key), value] });

/** Return the starts and the question of `view`, as the routes take them. */
export function getQuestionRequest(view = getView()) {
  const question = {};
  for (const key of QUESTION_KEYS.filter((key) => view.get(key))) {
    question[key] = LIST_KEYS.includes(key) ? view.getAll(key) : view.get(key);
  }
  if (question.hops) question.hops = Number(question.hops);
  if (question.pattern?.startsWith("{")) question.pattern = parsePattern(question.pattern);
  return { starts: view.getAll("start"), question };
}

/** Malformed JSON is passed on as a name, so that the server reports it like any unknown pattern. */
function parsePattern(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Return the changes that set the view's question to `question`, which is a star's. */
export function convertQuestionToChanges(question) {
  const getChange = (key) => (question[key] === about.question_defaults[key] ? null : question[key] || null);
  return Object.fromEntries(QUESTION_KEYS.map((key) => [key, getChange(key)]));
}

/** Return the year from which papers are left out, or Infinity if the view has no date. */
export const getCutoffYear = () => Number(getValue("before")?.match(/\d{4}/)?.[0] ?? Infinity);
