// Keep the notes that the workspace does not have in localStorage: unsaved drafts, and the notes of removed stars.
// A backup is { key, kind, star, note, expectedNote }, and its `kind` is "draft" or "removed".

import { about } from "./server.js";

/** The backups that localStorage refused, by key. They last only as long as the page. */
const memoryBackups = new Map();

// Explorers of different workspaces share an origin when they use the same port in turn.
const getKeyPrefix = () => `semlbd-note ${JSON.stringify(about.workspace_path)} `;

function readStorage() {
  try {
    return { ...localStorage };
  } catch {
    return {};
  }
}

/** Return this workspace's backups, the newest first. */
export function listBackups() {
  return Object.entries({ ...readStorage(), ...Object.fromEntries(memoryBackups) })
    .filter(([key]) => key.startsWith(getKeyPrefix()))
    .toSorted(([x], [y]) => (x < y ? 1 : -1))
    .map(([key, json]) => ({ ...JSON.parse(json), key }));
}

/** Store `backup` under a new key, and return it with that key. No key is reused, so two tabs never overwrite each other. */
export function addBackup({ kind, star, note, expectedNote }) {
  const backup = { kind, star, note, expectedNote };
  const key = `${getKeyPrefix()}${Date.now()} ${crypto.randomUUID()}`;
  try {
    localStorage.setItem(key, JSON.stringify(backup));
  } catch {
    memoryBackups.set(key, JSON.stringify(backup));
  }
  return { ...backup, key };
}

export function removeBackup(backup) {
  if (backup && !memoryBackups.delete(backup.key) && backup.key in readStorage()) localStorage.removeItem(backup.key);
}

addEventListener("beforeunload", (event) => {
  if (memoryBackups.size) event.preventDefault();
});
