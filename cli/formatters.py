"""Lay out the results that several commands print. CSV and JSON get the unformatted rows."""

import shlex
import textwrap
from shutil import get_terminal_size

lazy import pandas as pd

from ..api import Status, to_records, why_marked
from .output import Output
lazy from ..api import Evaluation, Overview

_MARK_COLUMNS = ["mark", "relative", "relative_of", "relative_by"]
_LINK_HEADERS = {"a_b": "A - B", "b_c": "B - C"}
_PATH_HEADERS = {
    "a_b": "A - B",
    "name": "B",
    "b_d": "B - D",
    "d_name": "D",
    "d_c": "D - C",
    "d_e": "D - E",
    "e_name": "E",
    "e_c": "E - C",
}
_MAX_START_NAME_COUNT = 3
_MAX_FILE_COUNT = 30
_MIN_LINE_WIDTH = 40
_REPURPOSING_HEADINGS = {
    "candidate": "Candidates",
    "known": "Known treatments, as positive controls: each is scored without its own link",
    "joined": "Not new: joined in another way",
    "likely_cause": "Likely causes, not treatments",
    "stated_cause": "Stated as a cause or a marker",
    "negated": "Stated not to be a treatment",
    "no_path": "No path suggests a treatment",
}
_PUBLICATION_PENDING_NOTE = (
    "Neo4j does not have this revision yet. "
    "It is brought up to date when it is next needed: by `semlbd db start`, --engine cypher or `semlbd check`."
)


def print_overview(output: Output, overview: Overview, ranker: str, *, only_new: bool) -> None:
    """Print the candidates of `overview` by semantic group, and then hints for further commands.

    Args:
        output: The destination, in the table format.
        overview: The result to print.
        ranker: The name of the ranker that ordered the candidates.
        only_new: Whether to omit the list of nearly known candidates.
    """
    output.print_leak_notice(overview.leak)
    groups = overview.groups
    if groups.empty:
        return
    new_count = groups["new"].sum()
    marked_count = groups["marked"].sum()
    headline = f"{_format_start_names(overview.start)}: {new_count + marked_count:,} candidates, ranked by {ranker}"
    if marked_count:
        headline += f"; {marked_count:,} of them are nearly known"
    output.print_text(f"{headline}.")

    common_predicate = _find_common_predicate(overview)
    include_predicates = common_predicate is None
    path_lengths = {*overview.new["via_hops"], *overview.marked["via_hops"]}
    if not include_predicates:
        _print_wrapped(output, f"Every link below is {common_predicate}.")
    elif 2 in path_lengths:
        _print_wrapped(output, "After each linking term: its predicate with the start, then with the candidate.")
    if path_lengths - {2}:
        _print_wrapped(output, '"via X - Y" is the path from the start to X, to Y, to the candidate.')
    for group, candidates in overview.new.groupby("group", sort=False):
        output.print_text(f"\n{group} ({len(candidates)} of {groups['new'][group]:,})")
        _print_candidate_paths(output, candidates, include_predicates=include_predicates)
    omitted_counts = groups["new"].drop(overview.new["group"].unique())
    if omitted_counts.any():
        omitted_groups = ", ".join(f"{group} ({count:,})" for group, count in omitted_counts.items() if count)
        output.print_text()
        _print_wrapped(output, f"Lower down: {omitted_groups}.")
    if marked_count and not only_new:
        output.print_text(f"\nNearly known ({len(overview.marked)} of {marked_count:,})")
        _print_candidate_paths(output, overview.marked, include_predicates=include_predicates)

    output.print_text("\nFor one ranked list add --top 50, and for one group or type, --target-types.")
    if overview.can_learn and ranker != "learned":
        output.print_text(
            "--ranker learned ranks by what came true in this corpus's past. It trains itself on first use."
        )
    if len(overview.start) == 1:
        first_candidate = to_records(overview.new if new_count else overview.marked)[0]
        arguments = shlex.join([first_candidate["start"], first_candidate["id"]])
        output.print_text(f"To follow a candidate: semlbd connect {arguments}")


def print_candidates(output: Output, candidates: pd.DataFrame, *, include_start: bool) -> None:
    """Print the result of `Workspace.discover`. The table format has the column `start` only if `include_start`."""
    if output.format == "table":
        omitted_columns = _MARK_COLUMNS if include_start else ["start", *_MARK_COLUMNS]
        candidates = candidates.drop(columns=omitted_columns).assign(nearly_known=why_marked(candidates))
    output.print_rows(candidates)


def print_linking_terms(output: Output, rows: pd.DataFrame) -> None:
    """Print `rows`, the result of `Workspace.connect`: the linking terms by semantic group, then the longer paths."""
    if output.format != "table":
        output.print_rows(rows)
        return
    attributes = rows.attrs
    a_name, c_name = attributes["names"]
    is_term = rows["hops"] == 2 if "hops" in rows else pd.Series(True, rows.index)
    terms = rows[is_term].drop(columns="hops", errors="ignore")
    output.print_leak_notice(attributes.get("leak"))
    # Only the rows of a long or signed pattern have a sign.
    if "sign" in rows and attributes["hops"] > 2:
        output.print_text(f"The pattern's paths between {a_name} (A) and {c_name} (C).")
    else:
        output.print_text(f"{len(terms):,} linking terms between {a_name} (A) and {c_name} (C).")
    if attributes["reason"]:
        _print_wrapped(output, f"{c_name} {attributes['reason']}.")
    if attributes["joined_by"]:
        output.print_text(f"A and C are joined by {attributes['joined_by']}.")
    elif attributes["joined_by_excluded"]:
        predicates = attributes["joined_by_excluded"]
        output.print_text(f"A and C are joined by {predicates} in a statement that is left out of the graph.")
    elif attributes["mark"]:
        output.print_text(f"Nearly known: {attributes['nearly_known']}.")
    for group, group_terms in terms.rename(columns=_LINK_HEADERS).groupby("group", sort=False):
        output.print_text(f"\n{group} ({len(group_terms):,})")
        output.print_rows(group_terms.drop(columns="group"))
    if attributes["long_paths"]:
        _print_long_paths(output, rows[~is_term])
    output.print_text(f"\nIn PubMed: {attributes['pubmed']}")


def print_evidence(output: Output, mentions: pd.DataFrame) -> None:
    """Print `mentions`, the result of `Workspace.evidence`, each with its source and its sentence."""
    if output.format != "table":
        output.print_rows(mentions)
        return
    output.print_leak_notice(mentions.attrs.get("leak"))
    for mention in to_records(mentions):
        details = [mention["link"] or mention["paper"], mention["date"] or "undated", mention["section"]]
        if mention["importance"] is not None:
            details.append(f"importance {mention['importance']:.2f}")
        if mention["important"]:
            details.append("flagged")
        if mention["hidden"]:
            details.append("hidden")
        if mention["retracted"]:
            details.append("RETRACTED")
        triple = f"{mention['subject_name']} {mention['predicate']} {mention['object_name']}"
        output.print_text(f"{triple}  ({', '.join(filter(None, details))})")
        if mention["sentence"]:
            output.print_text(f"    {mention['sentence']}")
        elif mention["title"]:
            output.print_text(f"    Title: {mention['title']}")


def print_repurposing(output: Output, rows: pd.DataFrame, section_length: int | None) -> None:
    """Print the result of `Workspace.repurpose`. `section_length` limits the rows of each status but candidates."""
    attributes = rows.attrs
    output.print_leak_notice(attributes.get("leak"))
    if rows.empty:
        return
    output.print_text(f"{attributes['lists'].capitalize()} for {_format_start_names(attributes['start_names'])}.")
    _print_wrapped(
        output,
        "Benefit runs from 0, a likely cause, to 1, a likely treatment. "
        "It says which way an effect would go, not that there is one.",
    )
    for status, section in rows.assign(nearly_known=why_marked(rows)).groupby("status", sort=False):
        records = to_records(section if status == "candidate" else section[:section_length])
        output.print_text(
            f"\n{_REPURPOSING_HEADINGS[str(status)]} ({len(records):,} of {attributes['totals'][status]:,})"
        )
        for record in records:
            _print_repurposing_row(output, record)
    output.print_text("\nFor the papers behind a link, run `semlbd evidence X Y`. For more rows, add --top 50.")


def _print_repurposing_row(output: Output, row: dict) -> None:
    status = row["status"]
    name = row["name"] if row["id"] == row["name"] else f"{row['name']} [{row['id']}]"
    figures = ["benefit unknown" if row["benefit"] is None else f"benefit {row['benefit']:.2f}"]
    if status == "candidate":
        name = f"{row['rank']}. {name}"
        figures.insert(0, f"score {row['score']:.3g}")
    elif status == "known":
        figures.insert(0, f"would rank {row['rank']:,}" if row["rank"] else "would not be a candidate")
    _print_wrapped(output, f"{name}  {', '.join(figures)}", indent=2)
    details = {"nearly known: ": row["nearly_known"]}
    if row["reason"] not in (row["evidence_for"], row["evidence_against"]):
        details[""] = row["reason"]
    if status in ("candidate", "joined", "likely_cause"):
        details |= {"for: ": row["evidence_for"], "against: ": row["evidence_against"]}
    for label, text in details.items():
        if text:
            _print_wrapped(output, label + text, indent=6)


def print_status(output: Output, status: Status) -> None:
    """Print the counts of `status`, its files, its id conflicts, and whether publication is pending."""
    omitted_fields = ["publication_pending"]
    omitted_fields += [name for name in ("retracted", "known_triples", "merged_ids") if not getattr(status, name)]
    if status.rows_without_paper:
        label_width = len("rows without paper")
    else:
        label_width = len("known triples" if status.known_triples else "model before")
        omitted_fields += ["rows_without_paper", "undated_rows"]
    output.print_record(status, omitted_fields)

    for source in status.files[:_MAX_FILE_COUNT]:
        counts = {
            "predications": source.read,
            **source.others,
            "rejected": source.rejected,
            "filtered out": source.filtered,
        }
        content = ", ".join(f"{count:,} {label}" for label, count in counts.items() if count) or "no predications"
        details = "; ".join(filter(None, [f"{source.format}: {content}", source.filter]))
        output.print_text(f"{'file':{label_width}}  {source.path} ({details})")
        for path in source.copies:
            output.print_text(f"{'':{label_width}}  the same content: {path}")
    omitted_file_count = len(status.files) - _MAX_FILE_COUNT
    if omitted_file_count > 0:
        output.print_text(f"and {omitted_file_count:,} more files. `semlbd status --format json` lists them all.")

    for topic in status.topics:
        coverage = "complete" if topic.complete else "incomplete"
        paper_counts = f"{topic.listed:,} of {topic.matches:,} papers on {topic.searched}"
        output.print_text(f"{'topic':{label_width}}  {topic.query} ({coverage}: {paper_counts})")

    conflicts = status.id_conflicts
    if conflicts.examples:
        output.print_text(
            f"\nIds with several names: {conflicts.ids_with_several_names:,}. "
            f"Groups of ids that differ only by letter case, a full stop or a Unicode form: "
            f"{conflicts.groups_of_similar_ids:,}. For example:"
        )
    for example in conflicts.examples:
        output.print_text(f"  {example}")
    if status.reload:
        output.print_text("\nAn earlier semlbd read these files. Load them again, with the same options, to get:")
    for advice in status.reload[:_MAX_FILE_COUNT]:
        output.print_text(f"  {advice.path}: {'; '.join(advice.corrections)}")
    if status.publication_pending:
        output.print_text(f"\n{_PUBLICATION_PENDING_NOTE}")


def print_evaluations(output: Output, evaluations: list[Evaluation]) -> None:
    """Print `evaluations`. In JSON, one evaluation is an object and several are an array."""
    if output.format == "csv":
        output.print_rows(pd.concat([evaluation.rows() for evaluation in evaluations]))
    elif output.format == "table":
        for evaluation in evaluations:
            _print_evaluation_tables(output, evaluation)
    elif len(evaluations) == 1:
        output.print_record(evaluations[0])
    else:
        output.print_json_records(evaluations)


def _print_evaluation_tables(output: Output, evaluation: Evaluation) -> None:
    output.print_text(f"{evaluation.verdict}\n")
    for line in evaluation.format_headline():
        output.print_text(line)
    for table in evaluation.build_tables():
        output.print_text(f"\n{table.title}")
        output.print_rows(table.rows)
    output.print_text()
    for note in evaluation.notes:
        output.print_text(note)
    output.print_text()


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_start_names(names: list[str]) -> str:
    text = "; ".join(names[:_MAX_START_NAME_COUNT])
    if len(names) > _MAX_START_NAME_COUNT:
        text += f" and {len(names) - _MAX_START_NAME_COUNT} more"
    return text


def _find_common_predicate(overview: Overview) -> str | None:
    """Return the predicate of all links in `overview`, or None if they differ."""
    predicate_labels = {
        label for candidates in (overview.new, overview.marked) for terms in candidates["via"] for _, label in terms
    }
    if len(predicate_labels) != 1:
        return None
    (label,) = predicate_labels
    return None if ", " in label else label


def _print_candidate_paths(output: Output, candidates: pd.DataFrame, *, include_predicates: bool) -> None:
    for candidate in to_records(candidates):
        name = candidate["name"]
        if candidate["id"] != name:
            name += f" [{candidate['id']}]"
        counts = {"linking term": candidate["linking_terms"], "longer path": candidate["long_paths"]}
        if not candidate["linking_terms"]:
            counts = {"path": candidate["long_paths"]}
        totals = ", ".join(_format_count(count, noun) for noun, count in counts.items() if count)
        if not candidate["linking_terms"]:
            totals += f" of {candidate['hops']} hops"
        _print_wrapped(output, f"{name}  score {candidate['score']:,.4g}, {totals}", indent=2)
        if candidate["nearly_known"]:
            _print_wrapped(output, candidate["nearly_known"], indent=6)
        if candidate.get("also"):
            _print_wrapped(output, f"also joined by {candidate['also']}", indent=6)
        if candidate["reason"]:
            _print_wrapped(output, candidate["reason"], indent=6)
        if candidate.get("why"):
            _print_wrapped(output, f"why: {candidate['why']}", indent=6)
        has_labels = include_predicates and candidate["via_hops"] == 2
        terms = [f"{term} ({label})" if has_labels else term for term, label in candidate["via"]]
        _print_wrapped(output, "via " + "; ".join(terms), indent=6)


def _print_long_paths(output: Output, path_rows: pd.DataFrame) -> None:
    """Print the rows of `Workspace.connect` that have more than two hops, and the best paths with their sentences."""
    attributes = path_rows.attrs
    best_paths = attributes["best_paths"]
    heading = f"\n{_format_count(attributes['long_paths'], 'path')} of {attributes['hops']} hops"
    if len(path_rows):
        output.print_text(f"{heading}{f'; the best {len(path_rows):,}' * (len(path_rows) < attributes['long_paths'])}")
        columns = [name for name in ("score", *_PATH_HEADERS, "sign", "both_signs", "negated") if name in path_rows]
        output.print_rows(path_rows[columns].rename(columns=_PATH_HEADERS))
    else:
        output.print_text(f"{heading}; --hops 3 lists more of them")
    for number, links in enumerate(best_paths, 1):
        names = [links[0]["source_name"], *(link["target_name"] for link in links)]
        output.print_text(f"\nPath {number}: {' - '.join(names)}")
        for link in links:
            mention = link["mention"] or {}
            details = [mention.get("link") or mention.get("paper"), mention.get("date")]
            facts = [link["support"], "negated elsewhere" * link["negated"], ", ".join(filter(None, details))]
            _print_wrapped(output, f"{link['statement']}  ({'; '.join(filter(None, facts))})", indent=2)
            if text := mention.get("sentence") or (mention.get("title") and f"Title: {mention['title']}"):
                _print_wrapped(output, text, indent=6)


def _print_wrapped(output: Output, text: str, indent: int = 0) -> None:
    hanging_indent = indent + 4 if indent else 0
    wrapped_text = textwrap.fill(
        text,
        width=max(get_terminal_size((120, 24)).columns, _MIN_LINE_WIDTH),
        initial_indent=" " * indent,
        subsequent_indent=" " * hanging_indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    output.print_text(wrapped_text)
