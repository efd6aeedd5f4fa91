// A combobox that searches for concepts as the user types.

import { isConceptHidden } from "./corpus.js";
import { createElement, replaceContent } from "./dom.js";
import { describePapers } from "./format.js";
import { aboutLoaded, conceptNames, fetchJson } from "./server.js";
import { getTypeName } from "./words.js";

let searchCount = 0;

function describeConcept(concept) {
  const id = concept.id !== concept.name && concept.id;
  return [concept.types.map(getTypeName).join("; "), describePapers(concept), id].filter(Boolean).join(" · ");
}

/** Return a search box named `label`. `onSelect` receives the chosen row of /api/search. */
export function createConceptSearch({ label, placeholder, onSelect }) {
  const listId = `search-options-${++searchCount}`;
  const keepFocus = (event) => event.preventDefault();
  const list = createElement("ul", {
    role: "listbox",
    id: listId,
    "aria-label": "Matching concepts",
    hidden: "",
    onmousedown: keepFocus,
  });
  const input = createElement("input", {
    role: "combobox",
    "aria-label": label,
    "aria-controls": listId,
    "aria-expanded": false,
    "data-key": `search ${label}`,
    autocomplete: "off",
    maxlength: 1000,
    placeholder,
    oninput: () => {
      pendingSearch = searchConcepts();
    },
    onblur: closeList,
    onkeydown: handleKey,
  });
  let concepts = [];
  let activeIndex = 0;
  let controller;
  let pendingSearch;

  function showList(...children) {
    replaceContent(list, children);
    list.hidden = !list.children.length;
    input.ariaExpanded = !list.hidden;
    input.setAttribute("aria-activedescendant", concepts.length ? `${listId}-${activeIndex}` : "");
    list.children[activeIndex]?.scrollIntoView({ block: "nearest" });
  }

  function closeList() {
    controller?.abort();
    concepts = [];
    showList();
  }

  function selectConcept(concept) {
    conceptNames.set(concept.id, concept.name);
    input.value = "";
    closeList();
    onSelect(concept);
  }

  const createOption = (concept, index) =>
    createElement(
      "li",
      {
        role: "option",
        id: `${listId}-${index}`,
        "aria-selected": index === activeIndex,
        onclick: () => selectConcept(concept),
      },
      createElement(
        "div.row.wrap",
        createElement("b", concept.name),
        concept.generic && createElement("span.badge", "very general"),
        isConceptHidden(concept.id) && createElement("span.badge.warning", "hidden"),
      ),
      createElement("div.small.muted", describeConcept(concept)),
    );

  async function searchConcepts() {
    controller?.abort();
    if (!input.value.trim()) return closeList();
    controller = new AbortController();
    const { signal } = controller;
    const route = `search?${new URLSearchParams({ text: input.value })}`;
    const response = await fetchJson(route, undefined, signal).catch((error) => error);
    await aboutLoaded;
    if (signal.aborted) return;
    concepts = response.concepts ?? [];
    activeIndex = 0;
    list.dataset.text = input.value;
    const message = response.message ?? "No concept has this name. Try fewer words, or an id.";
    showList(
      concepts.length
        ? concepts.map(createOption)
        : createElement("li.muted", { role: "option", "aria-disabled": true }, message),
    );
  }

  async function handleKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") closeList();
    if (step && concepts.length) {
      event.preventDefault();
      activeIndex = (activeIndex + step + concepts.length) % concepts.length;
      showList(concepts.map(createOption));
    }
    if (event.key === "Enter") {
      event.preventDefault();
      await pendingSearch;
      if (concepts.length) selectConcept(concepts[activeIndex]);
    }
  }

  return createElement("div.search", input, list);
}
