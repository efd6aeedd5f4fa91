// The fields for the start and for the other concept of a hypothesis.

import { createChip, createElement, replaceContent, select } from "./dom.js";
import { createConceptSearch } from "./search.js";
import { getName } from "./server.js";
import { getTask, getValues, navigate, RESET_LIST, RESET_PICTURE } from "./view.js";

const START_LABEL = "Starting concept";
const CANDIDATE_LABEL = "Second concept";
const START_PLACEHOLDERS = {
  candidates: "A disease, drug or gene…",
  drugs: "A disease, or a drug…",
  hypothesis: "First concept, such as a disease…",
};

function setStarts(starts, focusKey) {
  const task = getTask();
  navigate({ ...RESET_LIST, task, start: starts, ...(task !== "hypothesis" && { c: null }) }, { focusKey });
}

export function setUpConceptFields() {
  const addStart = ({ id }) => setStarts([...new Set([...getValues("start"), id])]);
  const setCandidate = ({ id }) => navigate({ ...RESET_PICTURE, c: id });
  select("#start").append(
    createElement("span.selection"),
    createConceptSearch({ label: START_LABEL, onSelect: addStart }),
  );
  select("#candidate").append(
    createElement("span.selection"),
    createConceptSearch({ label: CANDIDATE_LABEL, onSelect: setCandidate }),
  );
}

export function renderConceptFields(task) {
  const starts = getValues("start");
  const candidates = getValues("c");
  select("#start").hidden = task === "screen";
  select("#candidate").hidden = task !== "hypothesis";
  if (task === "screen") return;
  const removeStart = (id) =>
    setStarts(
      starts.filter((other) => other !== id),
      `search ${START_LABEL}`,
    );
  const removeCandidate = () => navigate({ ...RESET_PICTURE, c: null }, { focusKey: `search ${CANDIDATE_LABEL}` });
  replaceContent(
    select("#start .selection"),
    starts.map((id) => createChip(getName(id), () => removeStart(id))),
  );
  replaceContent(
    select("#candidate .selection"),
    candidates.map((id) => createChip(getName(id), removeCandidate)),
  );
  select("#start input").placeholder = starts.length ? "Add…" : START_PLACEHOLDERS[task];
  select("#candidate input").placeholder = candidates.length ? "Change…" : "Second concept, such as a drug…";
  if (starts.length) document.title = `${[...starts, ...candidates].map(getName).join(" – ")} · semlbd`;
}
