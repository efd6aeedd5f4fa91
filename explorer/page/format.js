// Format numbers and counts.

export const formatNumber = (value) => value.toLocaleString("en");
export const formatCount = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
export const formatPercent = (fraction) =>
  fraction.toLocaleString("en", { style: "percent", maximumSignificantDigits: 2 });
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Describe the two counts of a corpus, concept, link or claim, as in "2 papers and 1 row without a paper". */
export function describePapers({ papers, rows_without_paper: rowCount }) {
  if (!rowCount) return formatCount(papers, "paper");
  const rows = `${formatCount(rowCount, "row")} without a paper`;
  return papers ? `${formatCount(papers, "paper")} and ${rows}` : rows;
}
