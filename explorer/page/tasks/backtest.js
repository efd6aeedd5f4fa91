// The backtest: how well the list from earlier papers foretold later ones, for this start and for the collection.

import { createButton, createDetails, createElement, createError, createRemarks, replaceContent } from "../dom.js";
import { formatCount, formatNumber, formatPercent } from "../format.js";
import { createTerm } from "../glossary.js";
import { createCachedFetch } from "../server.js";
import { getQuestionRequest } from "../view.js";
import { createBarPlot, createCurvePlot, formatHitCount, SERIES_LABELS } from "./backtest-plots.js";

const fetchStartBacktest = createCachedFetch("backtest/start");
const fetchCorpusBacktest = createCachedFetch("backtest/corpus");

const OUTCOME_PHRASES = { better: "did better than", worse: "did worse than", unclear: "did not clearly differ from" };
const CORPUS_LABELS = { ...SERIES_LABELS, ranker: "This method" };
const BAD_REQUEST_STATUS = 400;
const TABLE_LENGTHS = [10, 20, 50];

/** Drop the parts of an ISO date that are the first month or day. */
const shortenDate = (isoDate) => isoDate.replace(/(-01)?-01$/, "");

function describeOutcomes(subject, { over_popularity: overPopularity, over_chance: overChance }) {
  const popularity = "choosing the most studied concepts";
  if (overChance === overPopularity) {
    const both = overChance === "unclear" ? `either chance or ${popularity}` : `both chance and ${popularity}`;
    return `${subject} ${OUTCOME_PHRASES[overChance]} ${both}.`;
  }
  return `${subject} ${OUTCOME_PHRASES[overChance]} chance, but ${OUTCOME_PHRASES[overPopularity]} ${popularity}.`;
}

function createTable(caption, headers, rows) {
  const createRow = ([label, ...values]) =>
    createElement(
      "tr",
      createElement("th", { scope: "row" }, label),
      values.map((value) => createElement("td", value)),
    );
  return createElement(
    "table.backtest-table",
    createElement("caption", caption),
    createElement(
      "thead",
      createElement(
        "tr",
        headers.map((header) => createElement("th", { scope: "col" }, header)),
      ),
    ),
    createElement("tbody", rows.map(createRow)),
  );
}

function explainMissingResult({ papers, curves }, name, date) {
  if (!papers.before) return `No paper is from before ${date}, so there is no list to test. Choose a later date.`;
  if (!papers.after)
    return `No paper is from ${date} or later, so nothing can confirm the list. Choose an earlier date.`;
  if (!curves.candidate_count)
    return `${name} had no candidates before ${date}. Choose a later date, or remove an option.`;
  if (!curves.hit_count)
    return `No later paper linked ${name} to any of its ${formatCount(curves.candidate_count, "candidate")}, so this list cannot be judged. Try an earlier date.`;
  return null;
}

function describeStart(backtest, date) {
  const { curves } = backtest;
  const name = backtest.names.join(" + ");
  const explanation = explainMissingResult(backtest, name, date);
  if (explanation) return createElement("p.verdict", explanation);
  const length = curves.ranker.length;
  const [hitCount, popularCount, chanceCount] = Object.keys(SERIES_LABELS).map((key) =>
    formatHitCount(curves[key].at(-1)),
  );
  return [
    createElement("p.verdict", describeOutcomes(`The list for ${name}, as of ${date},`, curves)),
    createElement(
      "p",
      `Of the first ${formatCount(length, "candidate")} from papers before ${date}, ${hitCount} ${hitCount === "1" ? "was" : "were"} `,
      createTerm("later_paper", "linked to it by a later paper"),
      ". The ",
      createTerm("popularity", "most studied"),
      ` candidates gave ${popularCount}, and `,
      createTerm("chance", "chance"),
      ` would give ${chanceCount}.`,
    ),
    createCurvePlot(
      curves,
      `Among the first ${length} candidates: this list ${hitCount}, most studied first ${popularCount}, chance ${chanceCount}.`,
    ),
  ];
}

function createStartTable({ curves, names }) {
  const lengths = [...TABLE_LENGTHS.filter((length) => length < curves.ranker.length), curves.ranker.length];
  const createRow = (length) => [
    `First ${length}`,
    ...Object.keys(SERIES_LABELS).map((key) => formatHitCount(curves[key][length - 1])),
  ];
  const totalRow = [`All ${formatNumber(curves.candidate_count)}`, ...Array(3).fill(formatNumber(curves.hit_count))];
  return createTable(
    `Candidates of ${names.join(" + ")} that a later paper linked`,
    ["Candidates", ...Object.values(SERIES_LABELS)],
    [...lengths.map(createRow), totalRow],
  );
}

function describeCorpus(backtest) {
  const { ranker, popularity, chance } = backtest.ranking;
  const verdict =
    backtest.over_chance === "too_few"
      ? "Across the collection, there are too few later links or concepts to judge the method."
      : describeOutcomes("Across the collection, this method", backtest);
  return [
    createElement("p.verdict", verdict),
    createElement(
      "p",
      `The same question was asked of ${formatCount(ranker.starts, "concept")} drawn at random. Among the first ${backtest.list_length} candidates of each, ` +
        `later papers linked ${formatHitCount(ranker.hits)} in total. The most studied candidates gave ${formatHitCount(popularity.hits)}, and chance would give ${formatHitCount(chance.hits)}.`,
    ),
    createBarPlot(backtest.ranking, CORPUS_LABELS, "Candidates that a later paper linked"),
  ];
}

function createCorpusTable({ ranking: { ranker }, list_length: length }) {
  const formatRatio = (ratio) => `${ratio.toLocaleString("en", { maximumSignificantDigits: 2 })}×`;
  const measures = [
    ["Candidates that a later paper linked", "precision", formatPercent],
    ["Compared with the most studied", "over_popularity", formatRatio],
    ["Compared with equally studied concepts", "lift", formatRatio],
    ["Compared with chance", "over_chance", formatRatio],
  ];
  const createRow = ([label, key, format]) => {
    const limits = [ranker[`${key}_low`], ranker[`${key}_high`]];
    return [
      label,
      ranker[key] === null ? "unknown" : format(ranker[key]),
      limits.includes(null) ? "unknown" : limits.map(format).join(" to "),
    ];
  };
  return createTable(
    `This method's first ${length} candidates, for ${formatCount(ranker.starts, "concept")}`,
    ["Measure", "Result", "95% confidence"],
    measures.map(createRow),
  );
}

function describeMethod({ papers }, date) {
  const unusedCount = papers.astride + papers.undated;
  return createDetails(
    "backtest method",
    "How this was measured",
    createElement(
      "div.stack.small",
      createElement(
        "p",
        `The lists use the ${formatCount(papers.before, "paper")} from before ${date}, and are checked against the ${formatNumber(papers.after)} from then on.`,
        unusedCount > 0 &&
          ` Another ${formatNumber(unusedCount)} have no date, or one too vague to tell the side, and are on neither side.`,
      ),
      createElement(
        "p",
        "A later paper counts if it reports any relation between the two. That shows that the pair was studied, not that a hypothesis was right.",
      ),
      createElement(
        "p",
        "All three orders sort the same candidates, the nearly known ones included. “Most studied” is the better of two orders: by number of links, and by recent papers.",
      ),
      createElement(
        "p",
        "“Better” and “worse” mean that luck is an unlikely explanation (p < 0.05). One concept often has too few later links to show a difference.",
      ),
    ),
  );
}

/** Render the backtest of the view's question. If the view has no date, the server proposes one. */
export async function renderBacktest(container, { navigate, signal }) {
  const request = getQuestionRequest();
  if (!container.children.length) replaceContent(container, createElement("p.muted", "Testing the list on the past…"));
  container.firstElementChild.ariaBusy = true;
  const start = await fetchStartBacktest(request);
  if (signal.aborted) return;
  const date = shortenDate(start.cutoff);
  const hasPapers = start.papers.before > 0 && start.papers.after > 0;
  const corpusElement = createElement(
    "section.stack",
    { "aria-label": "The whole collection" },
    hasPapers &&
      createElement(
        "p.muted",
        { role: "status" },
        "Asking the same question across the collection. In a large one, that takes about a minute…",
      ),
  );
  const corpusTableElement = createElement("div");
  const applyDate = createButton(`Show the list as of ${date}`, () => navigate({ before: date }), "button.link");
  replaceContent(
    container,
    createElement(
      "div.backtest",
      start.leak && createElement("p.error", start.leak),
      createElement(
        "section.stack",
        { "aria-label": "This list" },
        describeStart(start, date),
        !request.question.before &&
          createElement(
            "p.small.muted",
            `You set no date, so the test uses ${date}, which leaves enough papers on each side. `,
            applyDate,
          ),
        createRemarks(start),
      ),
      corpusElement,
      start.curves.hit_count > 0 && createStartTable(start),
      corpusTableElement,
      describeMethod(start, date),
    ),
  );
  if (!hasPapers) return;
  const showCorpus = (corpus) => {
    replaceContent(corpusElement, describeCorpus(corpus));
    replaceContent(corpusTableElement, createCorpusTable(corpus));
  };
  // The question was accepted for one start, so the server refuses it only if there are no starts to sample.
  const noSampleText = `Across the collection, too few concepts have enough links before ${date} to judge the method.`;
  const showError = (error) =>
    replaceContent(
      corpusElement,
      error.status === BAD_REQUEST_STATUS && !error.details.is_leak
        ? createElement("p.verdict", noSampleText)
        : createError(error),
    );
  await fetchCorpusBacktest({ question: request.question }).then(showCorpus, showError);
}
