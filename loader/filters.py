"""Restrict the sources of a load to selected years, predicates, semantic types or papers."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..corpus import concept_queries, sql
from ..corpus.aliases import ALIASES_SQL
from ..corpus.errors import InputError
from ..corpus.identifiers import NEGATION_PREFIX, normalize_paper_id, normalize_predicate
from ..corpus.io.checksummed_directory import create_checksummed_directory
from ..corpus.manifest import Source, compute_digest
from ..corpus.messages import Parameter, join_messages
from ..corpus.name_resolution import resolve_predicates, resolve_types
from ..corpus.predicate_classes import PredicateClasses, read_predicate_classes
from ..corpus.progress import report_progress
from ..corpus.record_versions import PAPER_PERIODS_SQL
from ..corpus.sql import DuckDbConnection
from ..corpus.table_parts import TableParts
from ..corpus.tables import SOURCE_TABLES, build_source_scan, create_source_views, list_source_files, open_database
from ..corpus.workspace_directory import WorkspaceDirectory

log = logging.getLogger(__name__)

_DROPPED_MENTIONS_SQL = """
    SELECT paper, subject, predicate, object, NULL::DATE AS first_day, 'filtered' AS reason
    FROM {mentions} WHERE NOT ({condition})
"""


@dataclass(frozen=True)
class LoadFilter:
    """The conditions that a mention must meet to be loaded. The default accepts every mention.

    Attributes:
        years: The range of publication years, such as "2010-2020", "2010-", "-2020" or "2015".
        predicates: The accepted predicates or classes, which include their negations. Empty accepts all.
        types: Semantic types or groups, of which the subject and the object must each have one. Empty accepts all.
        papers: The accepted paper ids. None accepts all.
    """

    years: str | None = None
    predicates: Sequence[str] = ()
    types: Sequence[str] = ()
    papers: Sequence[str] | None = None

    def __post_init__(self) -> None:
        """Raise InputError if `years` is malformed."""
        self.parse_year_range()

    def parse_year_range(self) -> tuple[int, int]:
        """Return the first and the last year of `years`, inclusive. An open end is 0 or 9999.

        Raises:
            InputError: If `years` is malformed, or ends before it starts.
        """
        text = (self.years or "-").replace(" ", "").replace("\u2013", "-")
        if match := re.fullmatch(r"(\d{4})?(-?)(\d{4})?", text):
            first_year, hyphen, last_year = match.groups(default="")
            if hyphen and (not last_year or first_year <= last_year):
                return int(first_year or 0), int(last_year or 9999)
            if first_year and not last_year:
                return int(first_year), int(first_year)
        raise InputError(
            "{parameter}: '{value}' is not a range of years. Write 2010-2020, 2010-, -2020 or 2015.",
            parameter=Parameter("years"),
            value=self.years,
        )

    def build_label(self) -> str | None:
        """Return the value of `Source.filter`, or None if the filter accepts every mention.

        It is stored in manifests and compared with later loads, so its format must not change.
        """
        values = {
            "years": self.years,
            "predicates": ",".join(sorted(set(map(normalize_predicate, self.predicates)))),
            "types": ",".join(sorted(set(self.types))),
            "papers": None if self.papers is None else f"list {compute_digest(sorted(set(self.papers)))[:8]}",
        }
        return "; ".join(f"{name} {value}" for name, value in values.items() if value) or None


def filter_sources(
    directory: WorkspaceDirectory,
    new_sources: Sequence[Source],
    loaded_sources: Sequence[Source],
    sibling_sources: Sequence[Source],
    load_filter: LoadFilter,
    file_set_label: str,
) -> list[Source]:
    """Write copies of `new_sources` with only the mentions that pass `load_filter`, and their sentences and details.

    Of the other mentions, a copy keeps the paper and the triple, which make a pair known.

    Args:
        directory: The workspace directory.
        new_sources: The sources that this load has read.
        loaded_sources: The sources that remain in the corpus. They and `new_sources` supply dates and types.
        sibling_sources: The sources of this load's other files, which were loaded earlier.
        load_filter: The conditions on mentions.
        file_set_label: The label for a source of sentences or details, whose rows depend on all files of the load.

    Returns:
        The filtered source for each of `new_sources`, or the source itself if it has nothing to filter.

    Raises:
        InputError: If no predication passes, or `load_filter.years` is set and no paper has a date.
        QuestionError: If a predicate or a type in `load_filter` is unknown.
    """
    with open_database(directory) as db:
        create_source_views(db, directory, [*loaded_sources, *new_sources])
        conditions = _build_conditions(db, load_filter, read_predicate_classes(directory.path))
        mention_conditions = {"mentions": " AND ".join(conditions.values())}
        filtered_sources = [
            _write_filtered_source(db, directory, source, load_filter.build_label(), mention_conditions)
            if source.read
            else source
            for source in new_sources
        ]
        load_sources = [*filtered_sources, *sibling_sources]
        if any(source.read for source in load_sources):
            mentions_scan = build_source_scan(list_source_files(directory, load_sources, "mentions"), "mentions")
            dependent_conditions = {
                "sentences": _build_membership_sql("paper", mentions_scan),
                "details": _build_membership_sql("predication_id", mentions_scan),
            }
        elif any(source.read for source in new_sources):
            parameter_names = _find_excluding_parameters(db, directory, new_sources, conditions)
            raise InputError(
                "No predication passes {parameters}.",
                parameters=join_messages(" and ", map(Parameter, parameter_names)),
            )
        else:
            paper_conditions = [conditions[name] for name in ("years", "papers") if name in conditions]
            dependent_conditions = {"sentences": " AND ".join(["true", *paper_conditions])}
        return [
            _write_filtered_source(db, directory, source, source.filter or file_set_label, dependent_conditions)
            if _has_dependent_rows(source)
            else source
            for source in filtered_sources
        ]


def _has_dependent_rows(source: Source) -> bool:
    return "sentences" in source.others or "details" in source.others


def _build_membership_sql(column: str, relation: str) -> str:
    return f"{column} IN (SELECT {column} FROM {relation})"


def _build_conditions(db: DuckDbConnection, load_filter: LoadFilter, classes: PredicateClasses) -> dict[str, str]:
    """Return, by parameter name, the SQL condition on a mention. Creates the tables that the conditions refer to."""
    conditions = {}
    if load_filter.papers is not None:
        db.execute(
            "CREATE TABLE requested_papers AS SELECT unnest($papers::TEXT[]) AS paper",
            {"papers": [*load_filter.papers, *map(normalize_paper_id, load_filter.papers)]},
        )
        conditions["papers"] = _build_membership_sql("paper", "requested_papers")
    if load_filter.years:
        conditions["years"] = _build_year_condition(db, *load_filter.parse_year_range())
    if load_filter.predicates:
        conditions["predicates"] = _build_predicate_condition(db, load_filter.predicates, classes)
    if load_filter.types:
        conditions["types"] = _build_type_condition(db, load_filter.types)
    return conditions


def _build_year_condition(db: DuckDbConnection, first_year: int, last_year: int) -> str:
    if not db.sql("FROM source_dates LIMIT 1").fetchall():
        raise InputError(
            "{parameter}: no paper has a date. Load the file with the dates too, such as CITATIONS.",
            parameter=Parameter("years"),
        )
    db.execute(f"""
        CREATE TABLE papers_in_range AS SELECT paper FROM ({PAPER_PERIODS_SQL.format(dates="source_dates")})
        WHERE year(last_day) BETWEEN {first_year} AND {last_year}
    """)
    return _build_membership_sql("paper", "papers_in_range")


def _build_predicate_condition(db: DuckDbConnection, predicates: Sequence[str], classes: PredicateClasses) -> str:
    present_predicates = {name for (name,) in db.sql("SELECT DISTINCT predicate FROM source_mentions").fetchall()}
    names = resolve_predicates(predicates, present_predicates, "predicates", classes.class_by_name)
    names = classes.expand_names(names, {name.removeprefix(NEGATION_PREFIX) for name in present_predicates})
    literals = [sql.quote_literal(prefix + name) for name in names for prefix in ("", NEGATION_PREFIX)]
    return f"predicate IN ({', '.join(literals)})"


def _build_type_condition(db: DuckDbConnection, types: Sequence[str]) -> str:
    db.execute(f"""
        CREATE TABLE aliases AS {ALIASES_SQL};
        CREATE TABLE requested_concepts AS
        SELECT DISTINCT coalesce(canonical, id) AS id FROM source_concepts LEFT JOIN aliases USING (id)
    """)
    db.execute(f"CREATE TABLE concept_details AS {concept_queries.CONCEPT_DETAILS_SQL}")
    present_types = [code for (code,) in db.sql("SELECT DISTINCT unnest(types) FROM concept_details").fetchall()]
    db.execute(
        "CREATE TABLE matching_concepts AS SELECT id FROM concept_details WHERE list_has_any(types, $codes)",
        {"codes": resolve_types(types, present_types, "types")},
    )
    db.execute("INSERT INTO matching_concepts SELECT id FROM aliases WHERE canonical IN (FROM matching_concepts)")
    return "subject IN (FROM matching_concepts) AND object IN (FROM matching_concepts)"


def _write_filtered_source(
    db: DuckDbConnection,
    directory: WorkspaceDirectory,
    source: Source,
    filter_label: str | None,
    condition_by_table: dict[str, str],
) -> Source:
    """Copy `source` under a new id, with only the rows that meet `condition_by_table`, and return the copy."""
    report_progress(log, f"Filtering {source.path}")
    source_id = compute_digest(source.id, filter_label)
    row_counts = dict.fromkeys(SOURCE_TABLES, 0)
    with create_checksummed_directory(directory.sources / source_id) as temporary_directory:
        parts = TableParts(temporary_directory)
        for table in SOURCE_TABLES:
            columns = f"* REPLACE ('{source_id}' AS source)" if table in ("mentions", "records") else "*"
            order_clause = " ORDER BY subject" if table == "mentions" else ""
            condition = condition_by_table.get(table, "true")
            for path in list_source_files(directory, [source], table):
                query = f"SELECT {columns} FROM {sql.build_parquet_scan([path])} WHERE {condition}{order_clause}"
                row_counts[table] += parts.append_part(db, table, query)
        if condition := condition_by_table.get("mentions"):
            for path in list_source_files(directory, [source], "mentions"):
                query = _DROPPED_MENTIONS_SQL.format(mentions=sql.build_parquet_scan([path]), condition=condition)
                parts.append_part(db, "dropped_mentions", query)
    return replace(
        source,
        id=source_id,
        filter=filter_label,
        read=row_counts["mentions"],
        filtered=source.filtered + source.read - row_counts["mentions"],
        others={
            kind: row_counts[kind] if kind in condition_by_table else count for kind, count in source.others.items()
        },
        parts=dict(parts.counts),
    )


def _find_excluding_parameters(
    db: DuckDbConnection, directory: WorkspaceDirectory, sources: Sequence[Source], conditions: dict[str, str]
) -> list[str]:
    """Return the first parameter whose condition alone excludes every mention of `sources`, or else all of them."""
    mentions_scan = build_source_scan(list_source_files(directory, sources, "mentions"), "mentions")
    for name, condition in conditions.items():
        if not db.sql(f"FROM {mentions_scan} WHERE {condition} LIMIT 1").fetchall():
            return [name]
    return list(conditions)
