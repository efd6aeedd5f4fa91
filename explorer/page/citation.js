// One paper's evidence: its sentence, title, date and id.

import { createElement, createExternalLink } from "./dom.js";
import { createCopyButton } from "./download.js";
import { createTerm } from "./glossary.js";

const markSegments = (segments) => segments.map(([text, role]) => (role ? createElement(`mark.${role}`, text) : text));
const joinSegments = (segments) => segments.map(([text]) => text).join("");

/** Return a `Citation` of /api/card as a quotation that can be copied. `notes` follow its date. */
export function createCitation(citation, ...notes) {
  const { sentence, label, url, date } = citation;
  const sentenceText = joinSegments(sentence);
  const title = citation.title !== sentenceText && citation.title;
  const copiedText = [
    sentenceText && `“${sentenceText}”`,
    title,
    date,
    label,
    citation.is_retracted && "RETRACTED",
    url,
  ]
    .filter(Boolean)
    .join("\n");
  const facts = [
    date ?? "undated",
    url ? createExternalLink(label, url) : label,
    ...notes,
    citation.is_main_finding && createTerm("important", "main finding"),
    citation.is_retracted && createElement("b.harm", createTerm("retracted", "retracted")),
    createCopyButton("Copy", copiedText, "button.link"),
  ].filter(Boolean);
  return createElement(
    citation.is_main_finding ? "blockquote.main-finding" : "blockquote",
    sentenceText && createElement("p", markSegments(sentence)),
    title && createElement("cite.small", title),
    createElement(
      "div.small.muted",
      facts.map((fact, index) => [index > 0 && " · ", fact]),
    ),
  );
}
