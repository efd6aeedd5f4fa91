// The folded form with the expert options. Each control is named after its key in the view.

import { createButton, createDetails, createElement, createSwatch, replaceContent, select } from "./dom.js";
import { createHelpButton } from "./glossary.js";
import { createNameListControl } from "./name-list-field.js";
import { CHOICES, splitValues } from "./option-values.js";
import { about } from "./server.js";
import { FIXED_DRUG_KEYS, getValue, getValues, navigate } from "./view.js";
import { getPhrase, getTerm } from "./words.js";

/** The function that creates the field of each option, by section. */
const SECTIONS = {
  Candidates: {
    target_types: createTypeField,
    exclude_types: createTypeField,
    targets: createNameListField,
    include_generic: createFlagField,
  },
  Paths: {
    via_types: createTypeField,
    exclude_via: createNameListField,
    max_via_degree: createNumberField,
    hops: createChoiceField,
  },
  Evidence: {
    predicates: createPredicateField,
    min_papers: createNumberField,
    abstracts: createFlagField,
    important: createFlagField,
    allow_leak: createFlagField,
  },
  Method: {
    ranker: createChoiceField,
    pattern: createChoiceField,
    direction: createChoiceField,
    known: createChoiceField,
  },
};

const form = select("#options");
const toggle = select("#options-toggle");
let renderedChoices = null;

const listDefaultPredicates = () => Object.keys(about.predicates).filter((name) => about.predicates[name]);
const applyOption = (key, values) => navigate({ [key]: values, group: null, rows: null });

function setExpanded(isExpanded) {
  form.hidden = !isExpanded;
  toggle.ariaExpanded = isExpanded;
}

export function setUpOptions() {
  toggle.addEventListener("click", () => {
    setExpanded(form.hidden);
    form.querySelector("summary")?.focus();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || select(":popover-open")) return;
    toggle.focus();
    setExpanded(false);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    if (!target.name) return;
    let values = new FormData(form).getAll(target.name);
    if (target.name === "predicates" && `${values}` === `${listDefaultPredicates()}`) values = [];
    applyOption(target.name, values.filter(Boolean));
  });
}

const createCheckbox = (name, value, ...label) =>
  createElement(
    "label",
    createElement("input", { type: "checkbox", name, value, "data-key": `${name} ${value}` }),
    " ",
    label,
  );

const createLabelRow = (key) =>
  createElement(
    "div.row",
    createElement("label", { for: `option-${key}` }, getTerm("options", key)),
    createHelpButton(`options.${key}`),
  );

const createFoldedField = (key, ...children) =>
  createDetails(
    `option ${key}`,
    getTerm("options", key),
    createElement("p.muted", about.words.options[key].explanation),
    children,
  );

function createFlagField(key) {
  return createElement(
    "div.row",
    createCheckbox(key, "true", getTerm("options", key)),
    createHelpButton(`options.${key}`),
  );
}

function createNumberField(key) {
  return [
    createLabelRow(key),
    createElement("input", { id: `option-${key}`, name: key, type: "number", min: 1, placeholder: "no limit" }),
  ];
}

function createChoiceField(key) {
  const options = [["", key === "pattern" ? "Any" : "Default"], ...CHOICES[key]()].map(([value, label]) =>
    createElement("option", { value }, label),
  );
  const customOption = createElement("option.custom", { hidden: "" }, "One of your own");
  return [createLabelRow(key), createElement("select", { id: `option-${key}`, name: key }, options, customOption)];
}

function createNameListField(key) {
  return createFoldedField(
    key,
    createNameListControl(key, (ids) => applyOption(key, ids)),
  );
}

function createTypeField(key) {
  const groups = about.groups.filter((group) => Object.keys(group.types).length);
  if (!groups.length)
    return createFoldedField(key, createElement("p", "The concepts of this collection have no kinds."));
  const createItem = (code, name, { colour }) =>
    createElement("li", createCheckbox(key, code, createSwatch(colour), " ", name));
  const groupItems = groups.filter((group) => group.code).map((group) => createItem(group.code, group.name, group));
  const typeItems = groups.flatMap((group) =>
    Object.entries(group.types).map(([code, name]) => createItem(code, name, group)),
  );
  return createFoldedField(
    key,
    groupItems.length > 0 && createElement("ul", groupItems),
    createDetails(`${key} types`, "Narrower kinds", createElement("ul", typeItems)),
  );
}

function createPredicateField(key) {
  const names = Object.keys(about.predicates);
  const isAmbiguous = (name) => names.some((other) => other !== name && getPhrase(other) === getPhrase(name));
  const createItem = (name) =>
    createElement("li", createCheckbox(key, name, getPhrase(name), isAmbiguous(name) && ` (${name})`));
  return createFoldedField(
    key,
    createElement(
      "p.row",
      createButton("The usual kinds", () => applyOption(key, null), "button.link"),
      "·",
      createButton("All kinds", () => applyOption(key, "all"), "button.link"),
    ),
    createElement("ul", names.map(createItem)),
  );
}

function buildForm() {
  const createSection = ([title, fields]) =>
    createElement(
      "fieldset",
      createElement("legend", title),
      createElement(
        "div.stack",
        Object.entries(fields).map(([key, createField]) =>
          createElement("div.field", { "data-option": key }, createField(key)),
        ),
      ),
    );
  replaceContent(form, Object.entries(SECTIONS).map(createSection));
}

function listCheckedValues(key) {
  if (key !== "predicates") return splitValues(getValues(key));
  if (getValue(key) === "all") return Object.keys(about.predicates);
  return getValue(key) ? [...getValues(key), ...splitValues(getValues(key))] : listDefaultPredicates();
}

function isApplicable(key, task) {
  if (["important", "allow_leak"].includes(key)) return about.status.scored > 0 || Boolean(getValue(key));
  return !(task === "drugs" && FIXED_DRUG_KEYS.includes(key)) && !(task === "screen" && key === "targets");
}

/** Set the controls from the view. Unless `isNavigation` is set, the one that has the focus keeps its text. */
export function renderOptions(task, isNavigation) {
  const choices = JSON.stringify([about.groups, about.predicates, about.rankers]);
  if (choices !== renderedChoices) buildForm();
  renderedChoices = choices;
  for (const option of form.querySelectorAll("option.custom"))
    option.value = getValue(option.parentNode.name) ?? "custom";
  for (const control of form.querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = listCheckedValues(control.name).includes(control.value);
    else if (isNavigation || control !== document.activeElement) control.value = getValue(control.name) ?? "";
  }
  for (const field of form.querySelectorAll(".field")) field.hidden = !isApplicable(field.dataset.option, task);
  for (const section of form.children) section.hidden = !section.querySelector(".field:not([hidden])");
}
