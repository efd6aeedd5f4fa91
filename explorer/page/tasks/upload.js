// Send files to the server, with progress. Only XMLHttpRequest reports the progress of a request's body.

import { fetchJson } from "../server.js";

function sendFile(url, file, signal, onProgress) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("PUT", url);
    request.responseType = "json";
    request.upload.addEventListener("progress", (event) => onProgress(event.loaded));
    request.addEventListener("loadend", () => {
      const fallback = `${file.name} could not be sent. If it is a folder, or has changed, choose the files again.`;
      if (request.status === 200) resolve();
      else reject(new Error(request.response?.error ?? fallback));
    });
    signal.addEventListener("abort", () => request.abort(), { once: true });
    request.send(file);
  });
}

/** Upload `files`, and return the id of their batch. `onProgress` receives the bytes sent and the total. */
export async function uploadFiles(files, signal, onProgress) {
  const { batch } = await fetchJson("uploads", { files: files.map(({ name, size }) => ({ name, size })) }, signal);
  const totalBytes = files.reduce((sum, file) => sum + file.size, 0);
  let sentBytes = 0;
  for (const [index, file] of files.entries()) {
    await sendFile(`api/uploads/${batch}/${index}`, file, signal, (bytes) => onProgress(sentBytes + bytes, totalBytes));
    sentBytes += file.size;
  }
  signal.throwIfAborted();
  return batch;
}
