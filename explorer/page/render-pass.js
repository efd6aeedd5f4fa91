// A render pass fills the parts of the page as their responses arrive, until a newer pass supersedes it.

import { createError, focusByKey, replaceContent } from "./dom.js";
import { conceptNames } from "./server.js";

/** The routes receive ids, which their errors quote. */
const replaceIdsWithNames = (text) =>
  [...conceptNames].reduce((result, [id, name]) => result.replaceAll(`'${id}'`, () => `“${name}”`), text);

export class RenderPass {
  static #current = null;
  #controller = new AbortController();
  #jobs = [];
  #focusKey;

  /** Resolves when the names of the view's concepts are loaded. Error messages wait for it. */
  namesLoaded = Promise.resolve();

  /** `focusKey` is the `data-key` of the element to focus once it is rendered. */
  constructor(focusKey = null) {
    RenderPass.#current?.#controller.abort();
    RenderPass.#current = this;
    this.#focusKey = focusKey;
    document.body.dataset.ready = false;
    for (const container of document.querySelectorAll("[aria-busy]")) container.ariaBusy = null;
  }

  /** Resolve when the current pass has rendered every part. */
  static waitUntilRendered() {
    return Promise.all(RenderPass.#current.#jobs);
  }

  /** It is aborted when the pass is superseded. */
  get signal() {
    return this.#controller.signal;
  }

  /** Mark `container` as busy until `promise` settles, and then call `onValue` or `onError`. */
  show(container, promise, onValue, onError = (error) => replaceContent(container, createError(error))) {
    container.ariaBusy = true;
    const job = promise
      .then((value) => this.signal.aborted || onValue(value))
      .catch(async (error) => {
        await this.namesLoaded;
        if (!this.signal.aborted) onError({ message: replaceIdsWithNames(error.message), details: error.details });
      })
      .then(() => {
        if (this.signal.aborted) return;
        container.ariaBusy = null;
        if (this.#focusKey && focusByKey(this.#focusKey)) this.#focusKey = null;
      });
    this.#jobs.push(job);
  }

  /** Wait for `promise`, of a function that fills `container` itself, and show its rejection there. */
  waitFor(promise, container) {
    this.show(container, promise, () => {});
    container.ariaBusy = null;
  }

  /** Wait for every part, and then mark the page as ready. */
  async finish() {
    await Promise.all(this.#jobs);
    if (this.signal.aborted) return;
    // The element that had the focus may have been hidden, which leaves the focus on the body.
    if (this.#focusKey && !focusByKey(this.#focusKey)) focusByKey("main");
    document.body.dataset.ready = true;
  }
}
