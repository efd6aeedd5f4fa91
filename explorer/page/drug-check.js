// What the task "drugs" shows beside its list until a card is opened: how the ranking treats what is known.

import { createButton, createElement } from "./dom.js";
import { formatNumber } from "./format.js";
import { openCard } from "./list-parts.js";

const MAX_ROW_COUNT = 10;

function createRow({ id, name, rank }) {
  return createElement(
    "tr",
    createElement(
      "td",
      createButton(name, () => openCard(id), "button.link", `check ${id}`),
    ),
    createElement("td", rank ? formatNumber(rank) : "not found"),
  );
}

/** `response` is from /api/repurpose, which selects the known rows by their papers and not by their scores. */
export function createDrugCheck(response) {
  const knownRows = response.rows.filter((row) => row.status === "known").slice(0, MAX_ROW_COUNT);
  const [rowName, knownName] = response.lists === "drugs" ? ["drug", "treatment"] : ["disease", "use"];
  return createElement(
    "div.stack.drug-check",
    createElement("h2", `Select a ${rowName} to weigh its evidence`),
    createElement(
      "p",
      "A drug ranks high if it resembles a known treatment, treats a similar disease, or acts on what the disease involves. It is a lead to check, not a finding.",
    ),
    knownRows.length > 0 &&
      createElement(
        "div.box.stack",
        createElement("h3", `Would this ranking have found the known ${knownName}s?`),
        createElement(
          "p.muted",
          `These have the most papers. Each was ranked again without its own link to ${response.start_names.join(" or ")}. The nearer to 1, the better the ranking works here.`,
        ),
        createElement(
          "table",
          createElement(
            "thead",
            createElement(
              "tr",
              createElement("th", `Known ${knownName}`),
              createElement("th", `Rank among ${formatNumber(response.totals.candidate)} candidates`),
            ),
          ),
          createElement("tbody", knownRows.map(createRow)),
        ),
      ),
  );
}
