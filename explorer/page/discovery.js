// The two columns of the tasks that have a start: a list, and beside it the card or the picture of the first candidates.

import { createCandidateList, listCandidates } from "./candidate-list.js";
import { createCard } from "./card.js";
import { addCardPaths } from "./card-paths.js";
import { createButton, createElement, createError, replaceContent, select } from "./dom.js";
import { createDrugCheck } from "./drug-check.js";
import { createDrugList } from "./drug-list.js";
import { createAllowLeakButton, renderLeakBar } from "./leaks.js";
import { getRowLimit } from "./list-parts.js";
import { createPictureSection } from "./picture-section.js";
import { conceptNames, createCachedFetch } from "./server.js";
import { createTermList, getTermLimit } from "./term-list.js";
import { renderTrackRecord } from "./track-record.js";
import { getQuestionRequest, getValue, getValues, navigate } from "./view.js";

const DEFAULT_DRAWN_CANDIDATE_COUNT = 5;
const PATHS_PER_CANDIDATE = 3;

const fetchCandidates = createCachedFetch("candidates");
const fetchDrugs = createCachedFetch("repurpose");
const fetchCard = createCachedFetch("card");
const fetchPicture = createCachedFetch("paths");
const fetchTerms = createCachedFetch("paths");

const list = select("#list");
const stage = select("#stage");
/** The picture is a part of the card, but has its own response. */
const pictureContainer = createElement("div.stack", { id: "picture-section", tabindex: -1, "data-key": "picture" });

function storeNames(picture) {
  for (const node of picture.nodes) conceptNames.set(node.id, node.name);
  return picture;
}

/** Empty `container` unless it shows `subject` already, so that no result stays under another concept's name. */
function resetIfChanged(container, subject, placeholder) {
  if (container.dataset.subject === subject) return;
  container.dataset.subject = subject;
  container.scrollTop = 0;
  replaceContent(container, placeholder && createElement("p.muted.placeholder", placeholder));
}

const createFailure = (error) =>
  createElement(
    "div.stack.placeholder",
    createError(error),
    error.details?.is_leak && createElement("p", createAllowLeakButton()),
    createElement(
      "p",
      "Change the question above, or ",
      createButton("go back", () => history.back(), "button.link"),
      ".",
    ),
  );

/** Render the results of `task`, or none if it is null. Return a promise of the pictures that are shown. */
export function renderDiscovery(pass, task) {
  const candidateId = task && getValue("c");
  const showsTerms = Boolean(candidateId) && (task === "hypothesis" || getValue("tab") === "terms");
  select("main").classList.toggle("has-card", Boolean(candidateId));
  select("main").classList.toggle("has-terms", showsTerms);
  if (!task) {
    renderLeakBar(null);
    return Promise.resolve([]);
  }
  const request = getQuestionRequest();
  const startKey = JSON.stringify([task, request.starts]);
  const slowNote =
    getValue("ranker") === "learned"
      ? " This ranking method trains itself for each new question, which can take minutes."
      : "";
  resetIfChanged(list, showsTerms ? startKey + candidateId : startKey, `Searching…${slowNote}`);
  resetIfChanged(stage, startKey + candidateId, candidateId && "Weighing the evidence…");
  resetIfChanged(pictureContainer, startKey + candidateId);

  const ranking = showsTerms ? null : renderRanking(pass, task, request);
  const card =
    candidateId &&
    renderCard(pass, { ...request, candidate: candidateId, ranked_in: task === "drugs" ? "repurpose" : "discover" });
  if (task === "drugs" && !card) {
    renderDrugCheck(pass, ranking);
    return Promise.resolve([]);
  }
  if (!card && pictureContainer.parentNode !== stage) replaceContent(stage, pictureContainer);
  const picture = (
    card ? requestCardPicture(request, candidateId, card) : requestListPicture(pass, request, ranking)
  ).then(storeNames);
  renderPicture(pass, picture, card || ranking);
  const terms = showsTerms && renderTerms(pass, task, { ...request, candidates: [candidateId] }, picture);
  return Promise.all([picture, terms].filter(Boolean)).catch(() => []);
}

const showListError = (error) => replaceContent(list, createFailure(error));

/** Render the ranked list, and return a promise of its response. */
function renderRanking(pass, task, request) {
  const body = { ...request, top: getRowLimit() };
  const selection = { group: getValue("group") ?? "all", in_rank_order: !getValue("only_new") };
  const ranking = task === "drugs" ? fetchDrugs(body) : fetchCandidates({ ...body, ...selection });
  const createList = task === "drugs" ? createDrugList : createCandidateList;
  const showList = (response) => {
    const isFirstRender = !list.querySelector(".candidate");
    replaceContent(list, createList(response));
    if (isFirstRender) list.querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
  };
  pass.show(list, ranking, showList, showListError);
  return ranking;
}

/** Render the linking terms, and return a promise of their response. They wait for `picture`, so as not to slow it. */
function renderTerms(pass, task, request, picture) {
  const requestTerms = () => {
    pass.signal.throwIfAborted();
    return fetchTerms({ ...request, top: getTermLimit() });
  };
  const terms = picture.then(requestTerms).then(storeNames);
  pass.show(list, terms, (response) => replaceContent(list, createTermList(response, task)), showListError);
  return terms;
}

/**
 * An address may have a concept's name or former id, but stars and nodes are matched by the current id.
 * Replace the view's values with the ids of `card`, and return whether any differed.
 */
function replaceAliases({ start, candidate }) {
  const ids = { c: candidate.id, ...(getValues("start").length === 1 && { start: start.id }) };
  const hasAlias = Object.entries(ids).some(([key, id]) => getValue(key) !== id);
  if (hasAlias) navigate(ids, { replace: true });
  return hasAlias;
}

/** Render the card, and return a promise of its response. */
function renderCard(pass, request) {
  const showCard = (response) => {
    if (replaceAliases(response)) return;
    // The new card takes over some elements of the old one, such as the picture, which lose the focus by moving.
    const focusedElement = document.activeElement;
    replaceContent(stage, createCard(response, request, pictureContainer));
    if (stage.contains(focusedElement)) focusedElement.focus({ preventScroll: true });
    renderTrackRecord(request, pass.signal);
  };
  const card = fetchCard(request);
  pass.show(stage, card, showCard, (error) => replaceContent(stage, createFailure(error)));
  return card;
}

function renderDrugCheck(pass, ranking) {
  const showCheck = (response) => {
    renderLeakBar(response && { leak: response.leak, links: [] });
    replaceContent(stage, response && createDrugCheck(response));
  };
  pass.show(stage, ranking, showCheck, () => showCheck(null));
}

const getExpansions = () => ({ more_terms: getValues("more_terms"), more_candidates: getValues("more_candidates") });

async function requestCardPicture(request, candidateId, card) {
  const picture = fetchPicture({ ...request, ...getExpansions(), candidates: [candidateId], top: PATHS_PER_CANDIDATE });
  return addCardPaths(...(await Promise.all([picture, card])));
}

async function requestListPicture(pass, request, ranking) {
  const rows = listCandidates(await ranking).slice(0, DEFAULT_DRAWN_CANDIDATE_COUNT + Number(getValue("drawn")));
  pass.signal.throwIfAborted();
  return fetchPicture({
    ...request,
    ...getExpansions(),
    candidates: rows.map((row) => row.id),
    top: PATHS_PER_CANDIDATE,
  });
}

/** `source` is the response that `picture` depends on. If that fails, its own part of the page reports it. */
function renderPicture(pass, picture, source) {
  const showPicture = (response) => {
    renderLeakBar(response);
    replaceContent(pictureContainer, createPictureSection(response));
  };
  const showError = async (error) => {
    renderLeakBar(null);
    const [{ status }] = await Promise.allSettled([source]);
    if (!pass.signal.aborted) replaceContent(pictureContainer, status === "fulfilled" && createError(error));
  };
  pass.show(pictureContainer, picture, showPicture, showError);
}
