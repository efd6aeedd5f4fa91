// Report the names of a pasted list that were not used, each with buttons that correct it.

import { createButton, createElement } from "../dom.js";
import { formatCount } from "../format.js";

const REASON_TEXTS = {
  not_found: "is not in this collection.",
  ambiguous: "is the name of several concepts.",
  hidden: "is hidden. Bring it back under “Hidden”.",
  generic: "is a very general concept. Those are left out, unless you include them under “Options”.",
};

/** Return `text` with each whole entry that equals `entry` replaced. */
function replaceEntry(text, entry, replacement) {
  const pattern = new RegExp(`(?<=(?:^|[\\t,;])[^\\S\\n]*)${RegExp.escape(entry)}(?=[^\\S\\n]*(?:$|[\\t,;]))`, "gim");
  return text.replaceAll("\u00a0", " ").replace(pattern, () => replacement);
}

function describeUnmatchedName({ text, reason, suggestions }, textarea, onChange) {
  const createSuggestion = ({ id, name }) => {
    const needsId = reason === "ambiguous" || suggestions.filter((other) => other.name === name).length > 1;
    const applySuggestion = () => {
      textarea.value = replaceEntry(textarea.value, text, needsId ? id : name);
      onChange();
    };
    return createButton(
      needsId && id !== name ? `${name} (${id})` : name,
      applySuggestion,
      "button.link",
      `suggest ${text} ${id}`,
    );
  };
  return createElement(
    "li",
    createElement("b", text),
    ` ${REASON_TEXTS[reason]}`,
    suggestions.length > 0 && [
      " Did you mean ",
      suggestions.map((suggestion, index) => [index > 0 && " or ", createSuggestion(suggestion)]),
      "?",
    ],
  );
}

/**
 * Describe `nameList`, which is a response of /api/match-names for the text of `textarea`.
 * A click on a suggestion edits `textarea`, and calls `onChange`.
 */
export function describeNameList(nameList, textarea, onChange) {
  const { concepts, unmatched, ignored_columns: ignoredColumns } = nameList;
  const columnText = `${ignoredColumns.length > 1 ? "Columns" : "Column"} ${ignoredColumns.join(", ")} named few concepts, and was skipped.`;
  return [
    createElement(
      "p.small.muted",
      `${formatCount(concepts.length, "concept")} found. `,
      ignoredColumns.length > 0 && columnText,
    ),
    unmatched.length > 0 &&
      createElement(
        "div.remark.unmatched-names",
        { tabindex: 0, role: "group", "aria-label": "Names that were left out" },
        createElement("p", `${formatCount(unmatched.length, "name")} left out:`),
        createElement(
          "ul",
          unmatched.map((name) => describeUnmatchedName(name, textarea, onChange)),
        ),
      ),
  ];
}
