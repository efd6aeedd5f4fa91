// The hypothesis card, from a response of /api/card.

import { createBenefitScale, formatBenefit } from "./benefit-scale.js";
import { createCitation } from "./citation.js";
import { createButton, createDetails, createElement, createExternalLink, createMeter, createRemarks } from "./dom.js";
import { formatNumber, formatPercent } from "./format.js";
import { createHelpButton, createTerm, explainResemblance } from "./glossary.js";
import { hideConcept } from "./hidden-items.js";
import { openPanel } from "./panel.js";
import { createPubmedCount } from "./pubmed-count.js";
import { about, conceptNames } from "./server.js";
import { createStarButtons, createStarQuestionNotice } from "./stars.js";
import { getTask, getValue, navigate, RESET_PICTURE } from "./view.js";

/** The text, the class and the glossary key of each `Novelty.status`. */
const NOVELTY_LABELS = {
  new: ["New here", "benefit", "new"],
  nearly_known: ["Nearly known", "warning", "nearly_known"],
  joined: ["Linked in another way", "warning", "statuses.joined"],
  known: ["Already reported", "muted", "known"],
};

export const closeCard = () => navigate({ ...RESET_PICTURE, c: null, tab: null }, { focusKey: getValue("c") });

const createSection = (id, title, glossaryKey, ...children) =>
  createElement(
    "section.stack",
    { id: `card-${id}` },
    createElement("div.row", createElement("h3", title), glossaryKey && createHelpButton(glossaryKey)),
    children,
  );

/** Return `statement` with `citationCount` of its citations, and a button for the rest. */
function createStatement(statement, { citationCount = 1, isLater = false, keyPrefix }) {
  const [x, , y] = statement.triple;
  const readPapers = () => openPanel({ panel: "evidence", x, y, all_time: isLater || null });
  return createElement(
    "div.statement",
    createElement(
      "p",
      createElement("b", statement.text),
      " ",
      createButton(statement.support, readPapers, "button.link.small", `${keyPrefix} ${statement.triple}`),
    ),
    statement.citations.slice(0, citationCount).map((citation) => createCitation(citation)),
  );
}

/** `label` begins the title, such as "Path 2", which is how an objection refers to it. */
function createPathEvidence(path, label, isOpen) {
  const key = `${label} ${path.concepts.map((concept) => concept.id)}`;
  for (const concept of path.concepts) conceptNames.set(concept.id, concept.name);
  const title = `${label}, through ${path.concepts
    .slice(1, -1)
    .map((concept) => concept.name)
    .join(" and ")}`;
  const details = createDetails(
    key,
    title,
    createElement(
      "div.stack",
      path.steps.map((step) => createStatement(step.statement, { keyPrefix: key })),
      path.effect && createElement("p", path.effect),
    ),
  );
  details.open = isOpen;
  return details;
}

function createSummary({ ranking, benefit, objections, novelty, paths, later }) {
  const createItem = (label, ...value) =>
    createElement("div", createElement("dt.small.muted", label), createElement("dd.row", value));
  const [noveltyText, noveltyClass, noveltyKey] = NOVELTY_LABELS[novelty.status];
  const laterYear = later?.statements[0]?.citations[0]?.year;
  const score = ranking.relative_score;
  return createElement(
    "dl.card-summary",
    ranking.rank &&
      createItem(
        createTerm("rank"),
        createElement("b", formatNumber(ranking.rank)),
        `of ${formatNumber(ranking.candidates)}`,
      ),
    score !== null &&
      createItem(
        createTerm("score"),
        createMeter(score, `${formatPercent(score)} of the first candidate's score`),
        `${formatPercent(score)} of the first`,
      ),
    Number.isFinite(benefit?.benefit) &&
      createItem(
        createTerm("benefit", "Harm to benefit"),
        createBenefitScale(benefit.benefit),
        `${formatBenefit(benefit.benefit)} of 100`,
      ),
    paths.length + objections.length > 0 &&
      createItem(
        "Contradictions",
        objections.length ? createElement("b.harm", `${objections.length} found`) : "none found",
      ),
    createItem(createTerm(noveltyKey, "Novelty"), createElement(`b.${noveltyClass}`, noveltyText)),
    later &&
      createItem(
        createTerm("later_paper", "Later papers"),
        laterYear ? createElement("b.benefit", `Linked in ${laterYear}`) : "none",
      ),
  );
}

function createBenefitSection({ benefit, paths }) {
  const createArgument = (argument, label, tag) =>
    argument &&
    createElement(
      "div.stack",
      createElement("p", createElement(tag, `${label}: `), explainResemblance(argument.text)),
      argument.path && createPathEvidence(argument.path, "Its evidence", false),
    );
  const effects = [...new Set(paths.map((path) => path.effect).filter(Boolean))];
  if (!benefit) {
    const noEffect =
      "Unknown. None of the best paths predicts a direction of effect, and the collection does not identify the two as a drug and a disease.";
    return createSection(
      "benefit",
      "Benefit or harm",
      "benefit",
      effects.length ? effects.map((effect) => createElement("p", effect)) : createElement("p.muted", noEffect),
    );
  }
  return createSection(
    "benefit",
    "Benefit or harm",
    "benefit",
    benefit.benefit !== null &&
      createElement("p.row.large-scale.small", "0 harm", createBenefitScale(benefit.benefit), "100 benefit"),
    createElement("p", benefit.text),
    benefit.caveat && createElement("p.remark", benefit.caveat),
    createArgument(benefit.evidence_for, "For benefit", "b.benefit"),
    createArgument(benefit.evidence_against, "For harm", "b.harm"),
  );
}

function createObjectionSection({ objections }) {
  const createObjection = ({ kind, text, statement }, index) =>
    createElement(
      "li.stack.objection",
      createElement("p", createElement("b.harm", createTerm(kind)), ": ", text),
      statement && createStatement(statement, { keyPrefix: `objection ${index}` }),
    );
  return createSection(
    "objections",
    "What speaks against it",
    null,
    objections.length
      ? createElement("ul.stack", objections.map(createObjection))
      : createElement(
          "p.muted",
          "No negative report, retraction or opposite effect was found for the pair or for its best paths. That is weak assurance, since many sources record none.",
        ),
  );
}

function createNoveltySection({ novelty }, request) {
  return createSection(
    "novelty",
    "How new it is",
    "new",
    createElement("p", novelty.text),
    novelty.statements.map((statement) => createStatement(statement, { keyPrefix: "novelty" })),
    novelty.shared_papers.map((citation) => createCitation(citation)),
    novelty.caveat && createElement("p.remark", novelty.caveat),
    createElement(
      "p.row.wrap.pubmed-actions",
      createExternalLink("Search PubMed for both", novelty.pubmed),
      createPubmedCount(request),
    ),
  );
}

const createLaterSection = ({ later }) =>
  later &&
  createSection(
    "later",
    `What papers from ${getValue("before")} on report`,
    "later_paper",
    createElement("p", later.text),
    later.statements.map((statement) => createStatement(statement, { isLater: true, keyPrefix: "later" })),
  );

/** Return the card. `request` is the body that it answers, and `picture` the element that holds its picture. */
export function createCard(card, request, picture) {
  const { id, name } = card.candidate;
  conceptNames.set(id, name);
  const isDated = Object.keys(about.years).length > 0;
  return createElement(
    "article.box",
    { id: "card", tabindex: -1, "data-key": "card", "aria-labelledby": "card-title" },
    createElement(
      "header.stack",
      createElement(
        "div.row.wrap.card-actions",
        getTask() !== "hypothesis" && createButton("← All candidates", closeCard, "button.link.small"),
        createElement("span.grow"),
        createStarButtons(id),
        createElement(
          "button",
          { type: "button", title: `Hide ${name} from all questions`, onclick: () => hideConcept(id) },
          "Hide",
        ),
      ),
      createElement("h2", { id: "card-title" }, card.proposal),
      !card.ranking.rank && createElement("p", card.ranking.text),
      createSummary(card),
      createStarQuestionNotice(id),
      createRemarks(card),
    ),
    createSection(
      "why",
      "Why",
      "path",
      card.reason && createElement("p", explainResemblance(card.reason)),
      picture,
      card.paths.length > 0 && createElement("h4", "The evidence for the best paths"),
      card.paths.map((path, index) => createPathEvidence(path, `Path ${index + 1}`, index === 0)),
      createDetails(
        "explanation",
        "How it was ranked",
        createElement("div.stack", createElement("p", card.explanation)),
      ),
    ),
    createBenefitSection(card),
    createObjectionSection(card),
    createNoveltySection(card, request),
    createLaterSection(card),
    isDated &&
      createSection(
        "track-record",
        "How often such a rank was followed by a paper",
        "track_record",
        createElement("div.stack", { id: "track-record" }),
      ),
  );
}
