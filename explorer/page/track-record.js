// The card's last section, which needs a backtest and so arrives after the rest.

import { createElement, createError, createMeter, replaceContent, select } from "./dom.js";
import { formatPercent } from "./format.js";
import { createTerm } from "./glossary.js";
import { createCachedFetch } from "./server.js";

/** A backtest cannot be interrupted, so none is started for a card that the user only passes through. */
const REQUEST_DELAY_MS = 700;

const fetchTrackRecord = createCachedFetch("track-record");
let previous = { key: null, record: null };

function createBars({ candidates, hits, popularity_hits: popularityHits, chance_hits: chanceHits }) {
  const maxHits = Math.max(hits, popularityHits, chanceHits) || 1;
  const createBar = (label, hitCount, tag = "span.meter.baseline") => {
    const share = formatPercent(hitCount / candidates);
    return [
      createElement("span", label),
      createMeter(hitCount / maxHits, share, tag),
      createElement("span", { "aria-hidden": true }, share),
    ];
  };
  return createElement(
    "div.bars.small",
    createBar("Such a rank", hits, "span.meter"),
    createBar(createTerm("popularity"), popularityHits),
    createBar(createTerm("chance"), chanceHits),
  );
}

const createTrackRecord = (record) => [createElement("p", record.text), record.band && createBars(record.band)];

/** Fill the card's section for `request`, if it has one, unless `signal` is aborted first. */
export async function renderTrackRecord(request, signal) {
  const container = select("#track-record");
  if (!container) return;
  const key = JSON.stringify(request);
  if (key === previous.key) {
    replaceContent(container, createTrackRecord(previous.record));
  } else {
    replaceContent(container, createElement("p.muted", "Asking the same question of older papers…"));
    await new Promise((resolve) => setTimeout(resolve, REQUEST_DELAY_MS));
  }
  if (signal.aborted) return;
  try {
    previous = { key, record: await fetchTrackRecord(request) };
    replaceContent(container, createTrackRecord(previous.record));
  } catch (error) {
    replaceContent(container, createError(error));
  }
}
