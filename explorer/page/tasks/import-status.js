// Describe a fetch or a load that has ended, with a control for each option that its messages recommend.

import { createButton, createElement } from "../dom.js";
import { downloadFile } from "../download.js";
import { formatCount, formatNumber } from "../format.js";
import { sendRequest } from "../server.js";
import { buildUrl } from "../view.js";
import { createColumnFields, readOptions } from "./import-forms.js";

/** The label of each remedy's button, by the option's name or by its name and value. */
const REMEDY_LABELS = {
  "date_order dmy": "Day first",
  "date_order mdy": "Month first",
  "encoding cp1252": "Windows (cp1252)",
  "encoding utf-16": "UTF-16",
  "replace true": "Replace the loaded version",
  "keep_both true": "Keep both versions",
  "mesh true": "Link MeSH headings that share a paper",
  "co_mentions true": "Link concepts that share a sentence",
  "tag true": "Find concepts in plain text",
  "fetch_vocabularies true": "Download the vocabularies",
  "update true": "Search again for new papers",
};

export const describeJob = ({ batch, options }) =>
  batch ? (batch.names.length > 1 ? formatCount(batch.names.length, "file") : batch.names[0]) : `“${options.query}”`;

function createRemedy({ name, value }, job, onRetry) {
  if (name === "columns") {
    const retryWithColumns = (event) => {
      event.preventDefault();
      onRetry({ columns: {}, ...readOptions(event.target) });
    };
    const button = createElement("p", createElement("button", "Load with these columns"));
    return createElement(
      "form.stack.column-form",
      { onsubmit: retryWithColumns },
      createColumnFields(job.options.columns),
      button,
    );
  }
  const label =
    name === "max_papers" && value
      ? `Take the ${formatNumber(value)} most relevant papers`
      : REMEDY_LABELS[`${name} ${value}`];
  return label && job.options[name] !== value && createButton(label, () => onRetry({ [name]: value }));
}

function createRemedies(job, onRetry) {
  const remedies = (job.error ? [job.error] : job.warnings).flatMap((message) => message.remedies);
  const remedyByKey = new Map(
    remedies.map((remedy) => [remedy.name === "columns" ? "columns" : `${remedy.name} ${remedy.value}`, remedy]),
  );
  return [...remedyByKey.values()].map((remedy) => createRemedy(remedy, job, onRetry));
}

function describeResult({ batch, result, has_changed_corpus: hasChangedCorpus }) {
  if (batch && !hasChangedCorpus) return "Nothing changed, since the collection already had all of it.";
  if (batch) {
    const rejected = result.rejected ? ` ${formatCount(result.rejected, "row")} could not be read.` : "";
    return `Read ${formatCount(result.read, "reported link")}.${rejected}`;
  }
  return `Read ${formatCount(result.papers, "paper")} on the topic and its linking terms. The count below leaves out any that report no link.`;
}

function createResultActions({ result }) {
  const downloadRejectedRows = () =>
    downloadFile("rejected-rows.csv", async () => (await sendRequest("import/rejected")).blob());
  const href = buildUrl({ task: "candidates", start: result.starts }, new URLSearchParams());
  return [
    result.starts?.length > 0 &&
      createElement("a.task-action.primary", { href }, `See the candidates for ${result.names.join(" and ")}`),
    result.rejected > 0 && createButton("Download the rejected rows", downloadRejectedRows),
  ];
}

function describeCancellation({ batch, has_changed_corpus: hasChangedCorpus }) {
  if (hasChangedCorpus) return "The papers had already been saved, so the collection now has all of them.";
  return `The collection is unchanged.${batch ? "" : " What was downloaded is kept, so trying again continues from there."}`;
}

/** Return the heading and the content for the ended `job`. `onRetry` receives the options to change. */
export function describeOutcome(job, onRetry) {
  const subject = describeJob(job);
  const verb = job.batch ? "load" : "fetch";
  const titles = {
    done: `${job.batch ? "Loaded" : "Fetched"} ${subject}`,
    failed: `Could not ${verb} ${subject}`,
    cancelled: `Cancelled: ${subject}`,
  };
  const remedies = job.state === "cancelled" ? [] : createRemedies(job, onRetry).filter(Boolean);
  const canRetry = job.state !== "done" && !job.has_changed_corpus && !remedies.length;
  const actions = [
    job.state === "done" && createResultActions(job),
    remedies,
    canRetry && createButton("Try again", () => onRetry({})),
  ];
  const content = [
    job.state === "done" && createElement("p", describeResult(job)),
    job.state === "cancelled" && createElement("p", describeCancellation(job)),
    job.state === "failed" && createElement("p.error", { role: "alert" }, job.error.text),
    job.state === "done" && job.warnings.map(({ text }) => createElement("p.remark", text)),
  ];
  return { title: titles[job.state], content, actions };
}
