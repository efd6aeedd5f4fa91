// Send requests to the server, and hold its description of the workspace.

const MAX_CACHED_RESPONSE_COUNT = 30;

/** The latest response of /api/about. */
export const about = {};

/** The names of the concepts that the page has seen, by id. */
export const conceptNames = new Map();
export const getName = (id) => conceptNames.get(id) ?? id;

/** Resolves when `about` is first filled. */
export const aboutLoaded = new Promise((resolve) => addEventListener("aboutchange", resolve, { once: true }));

/** POST `body` to `route`, or GET it if there is no body. A rejection has the `status`, and the JSON in `details`. */
export async function sendRequest(route, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, { signal, ...(body && post) }).catch(() => {
    // The next response to a poll then counts as a change, and the page is rendered again.
    if (!signal?.aborted) about.state &&= "unknown";
    throw new Error("The explorer does not answer. Run `semlbd explore` again, and this page will carry on.");
  });
  if (response.ok) return response;
  const details = await response.json().catch(() => ({}));
  const message = details.error ?? "The explorer failed. The terminal that runs it says why.";
  throw Object.assign(new Error(message), { details, status: response.status });
}

export const fetchJson = async (route, body, signal) => (await sendRequest(route, body, signal)).json();

/** It is part of each cache key, and is incremented when responses may have changed. */
let cacheVersion = 0;

/** Return a function that posts a body to `route`. It caches responses, and aborts a request that it supersedes. */
export function createCachedFetch(route) {
  const responses = new Map();
  let pending = null;
  return (body) => {
    const key = JSON.stringify([cacheVersion, body]);
    if (pending && pending.key !== key) {
      pending.controller.abort();
      responses.delete(pending.key);
      pending = null;
    }
    if (!responses.has(key)) {
      const request = { key, controller: new AbortController() };
      const response = fetchJson(route, body, request.controller.signal);
      pending = request;
      responses.set(key, response);
      response
        .catch(() => responses.get(key) === response && responses.delete(key))
        .then(() => {
          if (pending === request) pending = null;
        });
      if (responses.size > MAX_CACHED_RESPONSE_COUNT) responses.delete(responses.keys().next().value);
    }
    return responses.get(key);
  };
}

let refreshCount = 0;

/** Fetch `about` again, with the hidden items and the stars, and dispatch "aboutchange". */
export async function refreshAbout() {
  const refreshIndex = ++refreshCount;
  const response = await fetchJson("about");
  if (refreshIndex !== refreshCount) return;
  const hasChanged = (key) => JSON.stringify(response[key]) !== JSON.stringify(about[key]);
  const isStarChangeOnly = hasChanged("stars") && !hasChanged("status") && !hasChanged("hidden");
  if (hasChanged("state") && !isStarChangeOnly) cacheVersion++;
  Object.assign(about, response);
  dispatchEvent(new Event("aboutchange"));
}

/** Add those of `ids` that are missing to `conceptNames`. A bookmark holds only ids. */
export async function loadNames(ids) {
  const missingIds = ids.filter((id) => !conceptNames.has(id));
  if (!missingIds.length) return;
  const { names } = await fetchJson("names", { ids: missingIds });
  for (const [index, id] of missingIds.entries()) conceptNames.set(id, names[index]);
}
