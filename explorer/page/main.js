// Render the page from its view, whenever that or the workspace changes.

import { closeCard } from "./card.js";
import { renderConceptFields, setUpConceptFields } from "./concept-fields.js";
import { renderDiscovery } from "./discovery.js";
import { createError, focusByKey, ignoreRepeatedClicks, replaceContent, select } from "./dom.js";
import { renderChips } from "./filter-chips.js";
import { renderHeader } from "./header.js";
import { MAX_NAMES_PER_CHIP } from "./option-values.js";
import { renderOptions, setUpOptions } from "./options.js";
import { closePanel, renderPanel, setUpPanel } from "./panel.js";
import { RenderPass } from "./render-pass.js";
import { about, fetchJson, loadNames, refreshAbout } from "./server.js";
import { setUpStars } from "./stars.js";
import { createTaskContext, renderTaskPage } from "./task-page.js";
import { isImportRunning } from "./tasks/import-section.js";
import { createUndatedNotice, renderTime, setUpTime } from "./time.js";
import { getTask, getValue, getValues } from "./view.js";

const POLL_INTERVAL_MS = 2000;

/** `isNavigation` is false if only the workspace changed. A control then keeps what the user is typing. */
function renderPage({ isNavigation, focusKey = null }) {
  if (!about.state) return;
  const pass = new RenderPass(focusKey);
  const task = about.has_corpus ? getTask() : null;
  const hasResults =
    ![null, "screen"].includes(task) && Boolean(getValue("start") && (task !== "hypothesis" || getValue("c")));
  renderHeader(task, hasResults);
  select("#question").hidden = !task;
  if (task) renderQuestion(pass, task, hasResults, isNavigation);
  replaceContent(select("#undated"), task && createUndatedNotice());
  for (const selector of ["#list", "#stage"]) select(selector).hidden = !hasResults;
  const pictures = renderDiscovery(pass, hasResults ? task : null);
  renderTaskPage(pass, task, hasResults);
  renderPanel(pass, pictures, createTaskContext(pass));
  pass.finish();
}

function renderQuestion(pass, task, hasResults, isNavigation) {
  const renderNames = () => {
    renderConceptFields(task);
    renderChips(task);
  };
  renderNames();
  renderOptions(task, isNavigation);
  renderTime(task, hasResults, isNavigation);
  const shortLists = ["targets", "exclude_via"].map(getValues).filter((values) => values.length <= MAX_NAMES_PER_CHIP);
  const ids = [...["start", "c", "x", "y"].flatMap(getValues), ...shortLists.flat()];
  // If the request fails, the ids are shown, and the failure of the other requests is reported.
  pass.namesLoaded = loadNames(task === "screen" ? [] : ids).catch(() => {});
  pass.show(select("#chips"), pass.namesLoaded, renderNames);
}

/** Follow loads, and what the command line or another tab hides and stars. */
async function pollWorkspace() {
  // A request for the first revision waits for the write lock, and would take it from the import's next write.
  const isFirstImportRunning = !about.has_corpus && isImportRunning();
  try {
    if (!document.hidden && !isFirstImportRunning && (await fetchJson("state")).state !== about.state)
      await refreshAbout();
    replaceContent(select("#connection"));
  } catch (error) {
    if (select("#connection").textContent !== error.message) replaceContent(select("#connection"), createError(error));
  }
  setTimeout(pollWorkspace, POLL_INTERVAL_MS);
}

/** Close the panel, or else the card. A popover, the dialog and the fields handle the key themselves. */
function handleEscapeKey(event) {
  if (event.key !== "Escape" || select(":popover-open") || event.target.closest("dialog, #question, input, textarea"))
    return;
  if (!select("#panel").hidden) closePanel();
  else if (getValue("c") && ["candidates", "drugs"].includes(getTask())) closeCard();
}

ignoreRepeatedClicks();
setUpConceptFields();
setUpOptions();
setUpTime();
setUpPanel();
setUpStars();
select("#skip").addEventListener("click", () => focusByKey("main"));
addEventListener("keydown", handleEscapeKey);
addEventListener("aboutchange", () => renderPage({ isNavigation: false }));
addEventListener("popstate", () => renderPage({ isNavigation: true }));
addEventListener("viewchange", ({ detail }) => renderPage({ isNavigation: true, ...detail }));
refreshAbout()
  .catch((error) => replaceContent(select("#task-page"), createError(error)))
  .then(() => setTimeout(pollWorkspace, POLL_INTERVAL_MS));
