// The panel that lists the stars, and the notes that only this browser has.

import { listBackups } from "./backups.js";
import { findStar, isConceptHidden } from "./corpus.js";
import { createButton, createElement } from "./dom.js";
import { downloadDossier } from "./exports.js";
import { createHelpButton } from "./glossary.js";
import { about } from "./server.js";
import { describeStarQuestion, discardBackup, editStar, removeStar, restoreStar } from "./stars.js";
import { convertQuestionToChanges, navigate, RESET_LIST } from "./view.js";

const getStarTitle = (star) => `${star.start_name} – ${star.name}`;

function openStar(star) {
  const changes = {
    ...RESET_LIST,
    ...convertQuestionToChanges(star.question),
    task: "hypothesis",
    start: star.starts,
    c: star.id,
  };
  navigate(changes, { focusKey: "card" });
}

function createStarRow(star) {
  const title = getStarTitle(star);
  return createElement(
    "div.stack.star",
    createElement(
      "div",
      createElement(
        "h3",
        createButton(title, () => openStar(star), "button.link"),
        " ",
        [...star.starts, star.id].some(isConceptHidden) && createElement("span.badge.warning", "hidden"),
      ),
      createElement("p.small.muted", describeStarQuestion(star)),
    ),
    createElement("p.note", star.note),
    createElement(
      "div.row.small",
      createButton("Edit note", () => editStar(star), "button", `edit ${title}`),
      createButton("Unstar", () => removeStar(star), "button", `unstar ${title}`),
    ),
  );
}

function createBackupRow(backup) {
  const isDraft = backup.kind === "draft";
  const discard = () => {
    discardBackup(backup);
    navigate({});
  };
  return createElement(
    "div.stack.star",
    createElement(
      "h4",
      getStarTitle(backup.star),
      " ",
      createElement("span.badge.muted", isDraft ? "draft" : "unstarred"),
    ),
    createElement("p.note", backup.note),
    createElement(
      "div.row.small",
      isDraft
        ? createButton("Edit the draft", () => editStar(backup.star, backup))
        : createButton("Restore", () => restoreStar(backup)),
      createButton("Discard", discard, "button", `discard ${backup.key}`),
    ),
  );
}

export function buildStarsPanel() {
  const isSaved = (backup) => findStar(backup.star.starts, backup.star.id)?.note === backup.note;
  const backups = listBackups().filter((backup) => !isSaved(backup));
  return [
    "Starred hypotheses",
    about.stars.length
      ? [
          createElement(
            "p.row",
            createButton("Export the dossier", downloadDossier, "button.primary"),
            createHelpButton("dossier"),
          ),
          about.stars.map(createStarRow),
        ]
      : createElement("p", "Nothing is starred. Select a candidate, then Star."),
    backups.length > 0 && [createElement("h3", "Notes kept only in this browser"), backups.map(createBackupRow)],
  ];
}
