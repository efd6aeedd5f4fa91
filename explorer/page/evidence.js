// The panel with the papers behind a link, by triple, each followed by those that negate it.

import { createCitation } from "./citation.js";
import { getYearRange, isTripleHidden } from "./corpus.js";
import { createButton, createElement } from "./dom.js";
import { describePapers, formatNumber } from "./format.js";
import { createTerm } from "./glossary.js";
import { hideItems, unhideItems } from "./hidden-items.js";
import { createLeakNotice } from "./leaks.js";
import { createCachedFetch, getName } from "./server.js";
import { createTimeline } from "./timeline.js";
import { getValue, navigate } from "./view.js";
import { getPhrase } from "./words.js";

const DEFAULT_MENTION_COUNT = 8;
const MAX_MENTION_COUNT = 1000;

const fetchEvidence = createCachedFetch("evidence");
const getMentionLimit = () => Number(getValue("sentences") ?? DEFAULT_MENTION_COUNT);

function createMention(mention) {
  const citation = {
    ...mention,
    date: mention.period,
    sentence: mention.text,
    url: mention.link,
    is_main_finding: mention.important,
    is_retracted: mention.retracted,
  };
  return createCitation(citation, mention.section, mention.hidden && "hidden");
}

function createMentions(mentions, key) {
  const limit = getMentionLimit();
  const nextLimit = Math.min(5 * limit, MAX_MENTION_COUNT);
  const nextCount = Math.min(mentions.count, nextLimit) - mentions.best.length;
  const showMore = () => navigate({ sentences: nextLimit });
  return [
    mentions.best.map(createMention),
    mentions.count > mentions.best.length &&
      createElement(
        "p.small",
        nextCount > 0
          ? createButton(`Show ${formatNumber(nextCount)} more`, showMore, "button.link", `more ${key}`)
          : `The page shows the first ${formatNumber(limit)}.`,
      ),
  ];
}

function createClaim({ triple, names, stated, negated }, isOnPath) {
  const phrase = getPhrase(triple[1]);
  const text = `“${names[0]} ${phrase} ${names[1]}”`;
  const items = { triples: [triple] };
  const isHidden = isTripleHidden(triple);
  const [label, toggle] = isHidden ? ["Unhide", unhideItems] : ["Hide this link", hideItems];
  return createElement(
    "section.claim.stack",
    createElement(
      "div",
      createElement(
        "h3",
        createElement("mark.subject", names[0]),
        ` ${phrase} `,
        createElement("mark.object", names[1]),
      ),
      createElement(
        "p.row.wrap.small.muted",
        stated.count ? describePapers(stated) : "No paper reports it",
        !isOnPath && " · not on this path",
        isHidden && createElement("span.badge.warning", "hidden"),
        createElement("span.grow"),
        (isHidden || stated.count > 0) &&
          createButton(label, () => toggle(items, text), "button.link", `hide ${triple}`),
      ),
    ),
    createMentions(stated, triple),
    negated.count > 0 &&
      createElement(
        "div.objection.stack",
        createElement("b.harm", createTerm("negation", "Denied"), ` in ${describePapers(negated)}`),
        createMentions(negated, `negated ${triple}`),
      ),
  );
}

/** If the pair is a `link` of the picture, the triples that make it one come first, and of those the contested. */
function createClaims(claims, link) {
  const isOnPath = ({ triple: [subject, predicate] }) =>
    !link ||
    link.relations.some(
      (relation) =>
        relation.predicate === predicate &&
        ["both", subject === link.source ? "forward" : "backward"].includes(relation.direction),
    );
  const getPriority = (claim) =>
    2 * isOnPath(claim) + (claim.negated.count > 0 && claim.stated.count > 0) - 4 * isTripleHidden(claim.triple);
  return claims.toSorted((x, y) => getPriority(y) - getPriority(x)).map((claim) => createClaim(claim, isOnPath(claim)));
}

/** With `all_time`, the panel shows the papers from the view's date on, instead of those before it. */
export async function buildEvidencePanel(pictures) {
  const [x, y, before] = ["x", "y", "before"].map(getValue);
  const isLater = Boolean(before && getValue("all_time"));
  const response = await fetchEvidence({
    x,
    y,
    before,
    is_later: isLater,
    allow_leak: getValue("allow_leak") || false,
    top: getMentionLimit(),
  });
  const shownPictures = await pictures;
  const link = isLater
    ? null
    : shownPictures.flatMap((picture) => picture.links).find(({ source, target }) => source === x && target === y);
  const timeline = link && createTimeline(link.years);
  const [firstYear, lastYear] = getYearRange();
  const period = before && (isLater ? `from ${before} on` : `before ${before}`);
  return [
    `${getName(x)} and ${getName(y)}`,
    isLater
      ? createElement("p.remark", `Later papers, ${period}. The ranking does not use them.`)
      : before && createElement("p.muted", `Papers ${period}`),
    timeline && createElement("p.row.small.muted.wide-timeline", firstYear, timeline, lastYear),
    // The bar under the question reports a leak only while there is a picture.
    !shownPictures.length && createLeakNotice(response.leak, response.scores_withheld),
    response.claims.length
      ? createClaims(response.claims, link)
      : createElement("p", ["No paper", period, "relates these two."].filter(Boolean).join(" ")),
  ];
}
