// A removable chip for each option that is set.

import { createButton, createChip, replaceContent, select } from "./dom.js";
import { describeOption } from "./option-values.js";
import { clearKeys, getValue, getValues, navigate, QUESTION_KEYS } from "./view.js";

const removeOptions = (keys) => navigate({ ...clearKeys(keys), group: null, rows: null }, { focusKey: "Options" });

export function renderChips(task) {
  const keys = QUESTION_KEYS.filter((key) => getValue(key) && !(task === "screen" && key === "targets"));
  replaceContent(
    select("#chips"),
    keys.map((key) => createChip(describeOption(key, getValues(key)), () => removeOptions([key]))),
    keys.length > 1 && createButton("Remove all", () => removeOptions(keys), "button.link.small"),
  );
}
