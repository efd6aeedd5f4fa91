// The start page: what the collection holds, the four tasks with examples, and the forms that add papers.

import { getYearRange } from "../corpus.js";
import { createDetails, createElement, createError, replaceContent } from "../dom.js";
import { describePapers, formatCount, formatNumber } from "../format.js";
import { createTerm } from "../glossary.js";
import { createConceptSearch } from "../search.js";
import { conceptNames, createCachedFetch, fetchJson } from "../server.js";
import { buildUrl } from "../view.js";
import { getImportSection, showImportSection } from "./import-section.js";

const MAX_LISTED_FILE_COUNT = 30;

const fetchExamples = createCachedFetch("examples");

/** Return the URL of a view that has only `values`, so that no earlier filter changes an example's result. */
const buildTaskUrl = (values) => buildUrl(values, new URLSearchParams());

function createTaskLink(text, values, concepts = []) {
  for (const { id, name } of concepts) conceptNames.set(id, name);
  const href = buildTaskUrl(values);
  return createElement("a", { href, "data-key": `link ${href}` }, text);
}

const createStartLinks = (task, concepts) =>
  concepts.map((concept) => createTaskLink(concept.name, { task, start: concept.id }, [concept]));

function createScreenLinks({ screen_starts: starts, screen_targets: targets }) {
  if (!starts.length) return [];
  const summarizeNames = ([first, ...others]) => `${first.name}${others.length ? ` and ${others.length} more` : ""}`;
  const joinLines = (concepts) => concepts.map(({ id, name }) => (id === name ? id : `${name}\t${id}`)).join("\n");
  const values = { task: "screen", screen_starts: joinLines(starts), screen_targets: joinLines(targets) };
  return [createTaskLink(`${summarizeNames(targets)}, against ${summarizeNames(starts)}`, values)];
}

const TASKS = [
  {
    task: "candidates",
    title: "Find candidates for a concept",
    description:
      "Start from a disease, drug or gene. See what is connected to it through other concepts, but by no paper directly.",
    search: { label: "Concept to find candidates for", placeholder: "Type a disease, drug or gene" },
    createExamples: (examples) => createStartLinks("candidates", examples.candidates),
  },
  {
    task: "drugs",
    title: "Find drugs for a disease",
    description:
      "Rank the drugs that no paper here links to the disease yet, and see whether each is more likely to help or to harm.",
    search: { label: "Disease to find drugs for", placeholder: "Type a disease" },
    createExamples: (examples) => createStartLinks("drugs", examples.drugs),
    noExampleText: "This collection gives no example. The task needs papers that say which drugs treat which diseases.",
  },
  {
    task: "hypothesis",
    title: "Test a hypothesis",
    description: "Name two concepts. See what connects them, what speaks against it, and whether it is new.",
    search: { label: "First concept of a hypothesis", placeholder: "Type the first concept" },
    createExamples: (examples) =>
      examples.hypotheses.map(([start, candidate]) =>
        createTaskLink(
          `${start.name} and ${candidate.name}`,
          { task: "hypothesis", start: start.id, c: candidate.id },
          [start, candidate],
        ),
      ),
  },
  {
    task: "screen",
    title: "Screen a list",
    description: "Paste two lists, such as your compounds and some diseases. Every pair gets a status and a rank.",
    createExamples: createScreenLinks,
  },
];

function createTaskTile({ task, title, description, search }, exampleContainer) {
  const openTask = (concept) => {
    location.hash = buildTaskUrl({ task, start: concept.id });
  };
  return createElement(
    "li.box.stack",
    createElement("h3", createTaskLink(title, { task })),
    createElement("p.muted", description),
    search
      ? createConceptSearch({ ...search, onSelect: openTask })
      : createElement("a.task-action", { href: buildTaskUrl({ task }) }, "Paste your lists"),
    exampleContainer,
  );
}

function describeExamples({ createExamples, noExampleText = "This collection gives no example." }, examples) {
  const links = createExamples(examples);
  if (!links.length) return createElement("span.muted", noExampleText);
  return [createElement("span.muted", "Try: "), links.map((link, index) => [index > 0 && " · ", link])];
}

function describeCorpus({ status, title }) {
  const [firstYear, lastYear] = getYearRange();
  const period = firstYear < lastYear ? ` from ${firstYear} to ${lastYear}` : firstYear ? ` from ${firstYear}` : "";
  const topics = status.topics.map(({ query }) => `“${query}”`);
  return [
    createElement("h2", "What do you want to find out?"),
    createElement(
      "p",
      "The ",
      createTerm("corpus", "collection"),
      " ",
      createElement("b", title),
      ` holds ${describePapers(status)}${period}, with ${formatNumber(status.triples)} `,
      createTerm("link", status.triples === 1 ? "link" : "links"),
      ` between ${formatNumber(status.concepts)} `,
      createTerm("concept", "concepts"),
      ". ",
      topics.length > 0 && `Papers were fetched for ${new Intl.ListFormat("en").format(topics)}. `,
      !firstYear && "Nothing in it has a date. ",
      createElement(
        "button.link",
        { type: "button", "data-key": "show import", onclick: showImportSection },
        "Add papers",
      ),
    ),
  ];
}

function describeSources(topics, files) {
  const describeTopic = ({ query, listed, matches, searched, linking_terms: terms }) =>
    `“${query}”: ${formatNumber(listed)} of PubMed's ${formatCount(matches, "paper")} on ${searched}` +
    (terms.length ? `, and papers on ${terms.map(({ name }) => name).join("; ")}` : "");
  const lines = [...topics.map(describeTopic), ...files.slice(0, MAX_LISTED_FILE_COUNT)];
  if (files.length > MAX_LISTED_FILE_COUNT)
    lines.push(`and ${formatCount(files.length - MAX_LISTED_FILE_COUNT, "more file")}`);
  const list = createElement(
    "ul.source-list",
    lines.map((line) => createElement("li", line)),
  );
  return lines.length > 0 && createDetails("sources", "Where the papers came from", list);
}

/** Render the start page. Without a corpus, or without links in it, it offers only to add papers. */
export async function renderStartPage(container, { about }) {
  const importSection = getImportSection();
  if (!about.has_corpus || !about.status.triples) {
    const text = about.has_corpus
      ? "The files so far hold no links between concepts. Add papers, and then choose a task."
      : "semlbd proposes connections that no paper has reported yet, from what different papers say. It first needs papers to read.";
    const introduction = createElement(
      "div.stack",
      createElement("h2", "Begin with some papers"),
      createElement("p", text),
    );
    replaceContent(
      container,
      createElement("div.start-page", introduction, importSection.statusElement, importSection.formElement),
    );
    return importSection.refresh();
  }
  const exampleContainers = TASKS.map(() =>
    createElement("p.examples.small", createElement("span.muted", "Choosing examples…")),
  );
  const sourceContainer = createElement("div");
  replaceContent(
    container,
    createElement(
      "div.start-page",
      importSection.statusElement,
      createElement("div.stack", describeCorpus(about)),
      createElement(
        "ul.tiles",
        TASKS.map((task, index) => createTaskTile(task, exampleContainers[index])),
      ),
      createElement("div.stack", createElement("h2", "Add papers"), importSection.formElement, sourceContainer),
      createElement("p.small.muted", "For scripts: ", createElement("a", { href: "docs" }, "HTTP API")),
    ),
  );
  const showExamples = (examples) => {
    for (const [index, task] of TASKS.entries())
      replaceContent(exampleContainers[index], describeExamples(task, examples));
  };
  const showExampleError = (error) => {
    for (const [index, element] of exampleContainers.entries())
      replaceContent(element, index === 0 && createError(error));
  };
  await Promise.all([
    importSection.refresh(),
    fetchExamples().then(showExamples, showExampleError),
    fetchJson("own-files").then(({ files }) =>
      replaceContent(sourceContainer, describeSources(about.status.topics, files)),
    ),
  ]);
}
