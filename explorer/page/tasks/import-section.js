// Start, follow and cancel a fetch or a load. The elements are created once, so a new render keeps what was typed.

import { createButton, createElement, createError, replaceContent } from "../dom.js";
import { formatNumber } from "../format.js";
import { fetchJson, refreshAbout } from "../server.js";
import { createFetchForm, createLoadForm, readOptions } from "./import-forms.js";
import { describeJob, describeOutcome } from "./import-status.js";
import { uploadFiles } from "./upload.js";

const POLL_INTERVAL_MS = 500;

const heading = createElement("span", { "aria-live": "polite" });
const body = createElement("div.stack");
const statusElement = createElement(
  "section.box.stack.import-status",
  { "aria-label": "Progress of adding papers", tabindex: -1, "data-key": "import status", hidden: "" },
  createElement("h3", heading),
  body,
);
const formElement = createElement("fieldset.tiles", { "aria-label": "Add papers" });

const stageElement = createElement("p");
const progressBar = createElement("progress", { "aria-label": "Progress of this step" });
const noteList = createElement("div.stack.small.muted");
const cancelButton = createButton("Cancel", () => cancelWork());

/** The server's latest job, or null. */
let job = null;
/** The AbortController of the running upload, or null. */
let uploadController = null;
let pollTimer;
let formsCreated;
/** It is incremented by each request for the job, so that a late response cannot replace a newer one. */
let requestCount = 0;

const isActive = (someJob) => ["running", "cancelling"].includes(someJob?.state);
export const isImportRunning = () => isActive(job);

function showStatus(title, isBusy, ...children) {
  statusElement.hidden = false;
  formElement.disabled = isBusy;
  if (heading.textContent !== title) heading.textContent = title;
  replaceContent(body, children);
}

/** Update the progress in place, so that a click on Cancel is never lost to a replaced button. */
function showProgress(title, stage, fraction, notes = []) {
  if (!body.contains(progressBar) || heading.textContent !== title) {
    showStatus(title, true, stageElement, createElement("div.row", progressBar, cancelButton), noteList);
  }
  stageElement.textContent = stage;
  if (fraction) progressBar.value = fraction;
  else progressBar.removeAttribute("value");
  replaceContent(
    noteList,
    notes.map(({ text }) => createElement("p", text)),
  );
}

function showError(error) {
  showStatus("That did not work", false, createError(error), createElement("p", createButton("Close", closeStatus)));
}

function showJob() {
  if (!job) {
    statusElement.hidden = true;
    formElement.disabled = false;
    replaceContent(body);
  } else if (isActive(job)) {
    const stage =
      job.state === "cancelling"
        ? "Stopping…"
        : [job.progress?.stage ?? (job.batch ? "Starting" : "Contacting PubMed"), job.progress?.amount]
            .filter(Boolean)
            .join(": ");
    showProgress(`${job.batch ? "Loading" : "Fetching"} ${describeJob(job)}`, stage, job.progress?.fraction, job.notes);
  } else {
    const { title, content, actions } = describeOutcome(job, retryJob);
    showStatus(title, false, content, createElement("div.row.wrap", actions, createButton("Close", closeStatus)));
  }
}

/** Send a request that responds with the job, show the job, and poll until it has ended. */
async function requestJob(route, requestBody) {
  clearTimeout(pollTimer);
  const requestIndex = ++requestCount;
  const response = await fetchJson(route, requestBody).catch((error) => error);
  if (requestIndex !== requestCount || uploadController) return;
  const previousJob = job;
  if (response instanceof Error) {
    showError(response);
  } else {
    job = response.job;
    const isShownAlready = job && job.id === previousJob?.id && !isActive(previousJob) && !statusElement.hidden;
    if (!isShownAlready) showJob();
  }
  if (isActive(job)) pollTimer = setTimeout(() => requestJob("import"), POLL_INTERVAL_MS);
  else if (isActive(previousJob) && job?.has_changed_corpus) refreshAbout().catch(showError);
}

function showStart(title) {
  job = null;
  showProgress(title, "Starting", null);
  statusElement.focus();
}

function retryJob(changes) {
  const { batch, options } = job;
  showStart("Trying again");
  requestJob(batch ? "import/load" : "import/fetch", { ...options, ...changes, ...(batch && { batch: batch.id }) });
}

function startFetch(form) {
  const options = readOptions(form);
  showStart("Fetching");
  requestJob("import/fetch", { query: "", ...options });
}

async function startLoad(form) {
  const options = readOptions(form);
  const title = "Copying the files into the workspace";
  const formatMegabytes = (bytes) => formatNumber(Math.ceil(bytes / 1e6));
  const showBytes = (sentBytes, totalBytes) =>
    showProgress(title, `${formatMegabytes(sentBytes)} of ${formatMegabytes(totalBytes)} MB`, sentBytes / totalBytes);
  uploadController = new AbortController();
  const { signal } = uploadController;
  showStart(title);
  const batch = await uploadFiles([...form.elements.files.files], signal, showBytes).catch((error) => error);
  uploadController = null;
  if (signal.aborted)
    showStatus(
      "Cancelled",
      false,
      createElement("p", "The collection is unchanged. ", createButton("Close", closeStatus)),
    );
  else if (batch instanceof Error) showError(batch);
  else requestJob("import/load", { batch, ...options });
}

async function cancelWork() {
  if (uploadController) return uploadController.abort();
  // The request that starts the job may still be pending.
  const currentJob = job ?? (await fetchJson("import")).job;
  if (!currentJob) return;
  stageElement.textContent = "Stopping…";
  requestJob("import/cancel", { id: currentJob.id });
}

function closeStatus() {
  statusElement.hidden = true;
  statusElement.closest("main").focus();
  if (job) requestJob("import/dismiss", { id: job.id });
  else requestJob("import");
}

async function createForms() {
  const choices = await fetchJson("import/choices");
  replaceContent(formElement, createFetchForm(startFetch), createLoadForm(choices, startLoad));
}

async function refreshSection() {
  formsCreated ??= createForms().catch((error) => {
    formsCreated = null;
    throw error;
  });
  await Promise.all([formsCreated, isActive(job) || requestJob("import")]);
}

/** Return the elements of the status and of the forms, and the function that brings them up to date. */
export const getImportSection = () => ({ statusElement, formElement, refresh: refreshSection });

/** Move the focus to the forms or, while they are disabled, to the running job. */
export const showImportSection = () =>
  (formElement.disabled ? statusElement : formElement.querySelector("input"))?.focus();
