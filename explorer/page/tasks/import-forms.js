// The forms that fetch a topic and that load files. explorer/import_messages.py refers to their labels.

import { createDetails, createElement } from "../dom.js";
import { formatNumber } from "../format.js";

const COLUMN_LABELS = {
  subject: "Subject",
  predicate: "Relation",
  object: "Object",
  paper: "Paper or PMID",
  date: "Date",
};
const DATE_ORDERS = { "": "Tell from the file", dmy: "Day first", mdy: "Month first" };
const ENCODINGS = { "": "UTF-8", cp1252: "Windows (cp1252)", "utf-16": "UTF-16", mac_roman: "Mac (Roman)" };

const createField = (label, control) => createElement("label.form-field", createElement("span", label), control);
const createInput = (name, attributes) => createElement("input", { name, autocomplete: "off", ...attributes });
const createCheckbox = (name, label) =>
  createElement("label.form-checkbox", createInput(name, { type: "checkbox" }), label);
const createSelect = (name, labels) =>
  createElement(
    "select",
    { name },
    Object.entries(labels).map(([value, label]) => createElement("option", { value }, label)),
  );

function createForm(label, onSubmit, ...children) {
  const submitForm = (event) => {
    event.preventDefault();
    onSubmit(event.target);
  };
  return createElement(
    "form.box.stack",
    { "aria-label": label, onsubmit: submitForm },
    createElement("h3", label),
    children,
  );
}

/** Return the form of a fetch. `onSubmit` receives it. */
export const createFetchForm = (onSubmit) =>
  createForm(
    "Fetch a topic from PubMed",
    onSubmit,
    createElement(
      "p.muted",
      "Downloads the papers on a topic, and on the genes and drugs that are closest to it. The topic is sent to NCBI. It can take from minutes to an hour.",
    ),
    createField(
      "Topic",
      createInput("query", { required: "", maxlength: 4000, placeholder: "such as sickle cell anemia" }),
    ),
    createDetails(
      "fetch options",
      "Options for fetching",
      createElement(
        "div.stack",
        createField(
          "Maximum papers",
          createInput("max_papers", { type: "number", min: 1, max: 200000, placeholder: "all of the topic's" }),
        ),
        createField(
          "Linking terms to follow",
          createInput("expand", { type: "number", min: 0, max: 200, placeholder: "20" }),
        ),
        createCheckbox("full_text", "Use full texts"),
        createCheckbox("co_mentions", "Link concepts that share a sentence"),
        createCheckbox("update", "Search again for new papers"),
      ),
    ),
    createElement("p", createElement("button.primary", "Fetch papers")),
  );

/** Return the form of a load. `choices` is the response of /api/import/choices. `onSubmit` receives the form. */
export function createLoadForm(choices, onSubmit) {
  const formats = { "": "Tell from the file", ...Object.fromEntries(choices.formats.map((name) => [name, name])) };
  const limits = `${formatNumber(choices.max_file_count)} files and ${choices.max_total_bytes / 1e9} GB`;
  return createForm(
    "Load your own files",
    onSubmit,
    createElement(
      "p.muted",
      "A table (CSV or Excel) with the columns subject, predicate, object, paper and date; files from PubMed, PubTator or SemMedDB; or papers as plain text. They stay on this computer.",
    ),
    createField(
      `Files (up to ${limits} at a time)`,
      createInput("files", { type: "file", multiple: "", required: "" }),
    ),
    createDetails(
      "load options",
      "Options for reading",
      createElement(
        "div.stack",
        createCheckbox("tag", "Find concepts in plain text"),
        createCheckbox("co_mentions", "Link concepts that share a sentence"),
        createCheckbox("mesh", "Link MeSH headings that share a paper"),
        createField("Date order", createSelect("date_order", DATE_ORDERS)),
        createField("Text encoding", createSelect("encoding", ENCODINGS)),
        createField("File format", createSelect("input_format", formats)),
        createField("Only these years", createInput("years", { placeholder: "such as 2010-2020" })),
        createColumnFields(),
      ),
    ),
    createElement("p", createElement("button.primary", "Load files")),
  );
}

/** Return the inputs for a table's own column names, filled from `columns`. */
export const createColumnFields = (columns = {}) =>
  createElement(
    "fieldset.column-fields",
    createElement("legend", "Column names, if your table has others"),
    Object.entries(COLUMN_LABELS).map(([column, label]) =>
      createField(label, createInput(`columns.${column}`, { value: columns[column], placeholder: column })),
    ),
  );

/** Return the values that are set in `form`, as the routes take them. */
export function readOptions(form) {
  const options = {};
  for (const control of form.querySelectorAll("[name]:not([type=file])")) {
    const value = control.type === "checkbox" ? control.checked : control.value.trim();
    const [name, key] = control.name.split(".");
    if (value) options[name] = key ? { ...options[name], [key]: value } : value;
  }
  return options;
}
