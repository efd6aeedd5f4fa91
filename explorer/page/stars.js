// Star, edit, unstar and restore. A note is either in the workspace or in a backup until the user discards it.

import { addBackup, listBackups, removeBackup } from "./backups.js";
import { findStar } from "./corpus.js";
import { openDialog } from "./dialog.js";
import { createButton, createElement, createError, replaceContent, select } from "./dom.js";
import { describeOption } from "./option-values.js";
import { fetchJson, getName, refreshAbout } from "./server.js";
import { addUndoToast, removeUndoToast, showToast } from "./toasts.js";
import {
  buildUrl,
  convertQuestionToChanges,
  getQuestionRequest,
  getValue,
  getValues,
  getView,
  navigate,
  QUESTION_KEYS,
} from "./view.js";

const getStarKey = (star) => JSON.stringify([star.starts.toSorted(), star.id]);
const renderAgain = () => navigate({});
/** The poll in main.js reports a failure to refresh, and tries again. */
const reloadStars = () => refreshAbout().catch(renderAgain);

/** The keys of the stars that are being removed. */
const pendingRemovals = new Set();

/** The server looks up only a new star in the corpus, so a stored one is saved even if its concept is hidden or gone. */
function saveStar(star, note, expectedNote) {
  const body = { starts: star.starts, candidate: star.id, question: star.question, note, expected_note: expectedNote };
  return fetchJson(star.isNew ? "star" : "restore-star", body);
}

const createReadOnlyNote = (label, text) => [
  createElement("b", label),
  createElement("textarea", { rows: 4, readonly: "", "aria-label": label }, text),
];

export function discardBackup(backup) {
  removeBackup(backup);
  removeUndoToast(backup.key);
}

/** Open the dialog for the note of `star`, on the text of `backup` if there is one. `saveError` is shown in it. */
export function editStar(star, backup = findDraft(star), saveError = null) {
  const initialBackup = backup;
  let expectedNote = backup?.expectedNote ?? star.note;
  const input = createElement(
    "textarea",
    { rows: 5, "aria-label": "Note", autofocus: "", oninput: storeDraft },
    backup?.note ?? star.note,
  );
  const status = createElement("div.note-status.stack");
  const saveButton = createButton("Save", saveNote, "button.primary");

  function storeDraft() {
    const previous = backup;
    backup = input.value === expectedNote ? null : addBackup({ kind: "draft", star, note: input.value, expectedNote });
    // Editing the note of a removed star leaves its original text restorable.
    if (previous?.kind === "draft") removeBackup(previous);
  }

  function showError(error) {
    const savedNote = error.details?.saved_note;
    if (savedNote === undefined) return replaceContent(status, createError(error));
    expectedNote = savedNote;
    saveButton.textContent = "Replace the saved note";
    const keepBoth = () => {
      input.value = [savedNote, input.value].filter(Boolean).join("\n\n");
      storeDraft();
      saveNote();
    };
    replaceContent(
      status,
      createError(error),
      createReadOnlyNote("The saved note", savedNote),
      createElement("div", createButton("Keep both", keepBoth)),
    );
  }

  async function saveNote() {
    if (input.readOnly) return;
    input.readOnly = true;
    const isOpen = () => input.isConnected && select("#dialog").open;
    try {
      await saveStar(star, input.value, expectedNote);
    } catch (error) {
      return isOpen()
        ? showError(error)
        : showToast(`The note is not saved, and its draft is under Starred. ${error.message}`);
    } finally {
      input.readOnly = false;
    }
    if (backup) discardBackup(backup);
    if (initialBackup && input.value.includes(initialBackup.note)) discardBackup(initialBackup);
    if (isOpen()) select("#dialog").close();
    showToast(`${star.name} is starred.`);
    await reloadStars();
  }

  openDialog(
    `Star ${star.name}`,
    createElement(
      "p.muted",
      backup?.kind === "draft" ? "This is your unsaved draft." : "Your note goes into the dossier.",
      " Cancel keeps a draft under Starred.",
    ),
    input,
    status,
    createElement("div.row.wrap", saveButton, createElement("button", "Cancel")),
  );
  if (saveError) showError(saveError);
}

const findDraft = (star) =>
  listBackups().find((backup) => backup.kind === "draft" && getStarKey(backup.star) === getStarKey(star));

export async function removeStar(star) {
  const starKey = getStarKey(star);
  if (pendingRemovals.has(starKey)) return;
  pendingRemovals.add(starKey);
  // The backup is written first, since the server may remove the star and its response may never arrive.
  const backup = addBackup({ kind: "removed", star, note: star.note, expectedNote: "" });
  try {
    await fetchJson("unstar", { starts: star.starts, candidate: star.id, expected_note: star.note });
    addUndoToast(backup.key, `${star.name} is no longer starred.`, () => restoreStar(backup));
    if (!star.note) removeBackup(backup);
    await reloadStars();
  } catch (error) {
    if (error.details?.error || !star.note) removeBackup(backup);
    if (error.details?.saved_note === undefined) showToast(error.message);
    else confirmUnstar(star, error);
  }
  pendingRemovals.delete(starKey);
}

function confirmUnstar(star, conflictError) {
  const savedNote = conflictError.details.saved_note;
  const unstarAnyway = () => {
    select("#dialog").close();
    removeStar({ ...star, note: savedNote });
  };
  openDialog(
    `Unstar ${star.name}?`,
    createError(conflictError),
    createReadOnlyNote("The note that this page had", star.note),
    createReadOnlyNote("The saved note", savedNote),
    createElement("div.row.wrap", createButton("Unstar anyway", unstarAnyway), createElement("button", "Cancel")),
  );
}

export async function restoreStar(backup) {
  try {
    await saveStar(backup.star, backup.note, backup.expectedNote);
  } catch (error) {
    return error.details?.saved_note === undefined ? showToast(error.message) : editStar(backup.star, backup, error);
  }
  discardBackup(backup);
  showToast(`${backup.star.name} is starred.`);
  await reloadStars();
}

const getStarView = (star) =>
  new URLSearchParams(buildUrl(convertQuestionToChanges(star.question), new URLSearchParams()).slice(1));
const listOptionKeys = (view) => QUESTION_KEYS.filter((key) => view.get(key));
const serializeQuestion = (view) => JSON.stringify(listOptionKeys(view).map((key) => [key, view.getAll(key)]));

/** Return the date and the options that `star` keeps, as one line. */
export function describeStarQuestion(star) {
  const view = getStarView(star);
  const options = listOptionKeys(view).map((key) => describeOption(key, view.getAll(key)));
  return [...(view.get("before") ? [] : ["Papers of any date"]), ...options].join(" · ");
}

async function replaceStarQuestion(star) {
  try {
    await fetchJson("star", { ...getQuestionRequest(), candidate: star.id, replace_question: true });
  } catch (error) {
    return showToast(error.message);
  }
  showToast("The star now has this date and these options.");
  await reloadStars();
}

/** If the candidate `id` is starred under another question than the view's, say so and offer to replace that. */
export function createStarQuestionNotice(id) {
  const star = findStar(getValues("start"), id);
  if (!star || serializeQuestion(getStarView(star)) === serializeQuestion(getView())) return false;
  return createElement(
    "p.remark",
    `The star keeps another question, which the dossier uses: ${describeStarQuestion(star)}. `,
    createButton("Keep this question instead", () => replaceStarQuestion(star), "button.link"),
  );
}

export function createStarButtons(id) {
  const starts = getValues("start");
  const star = findStar(starts, id);
  if (star)
    return [
      createButton("★ Edit note", () => editStar(star), "button", "star"),
      createButton("Unstar", () => removeStar(star)),
    ];
  const names = { name: getName(id), start_name: starts.map(getName).join(" + ") };
  return createButton(
    "☆ Star",
    () => editStar({ ...getQuestionRequest(), ...names, id, note: "", isNew: true }),
    "button",
    "star",
  );
}

export function setUpStars() {
  const renderBackups = () => getValue("panel") === "stars" && renderAgain();
  select("#dialog").addEventListener("close", renderBackups);
  addEventListener("storage", renderBackups);
}
