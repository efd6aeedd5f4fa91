"""Export the links of a question as a table, as GraphML, in KGX format, or as a sparse matrix."""

from pathlib import Path
from typing import Any

from ..corpus.errors import QuestionError
from ..corpus.messages import Operation, Parameter, join_messages
from ..lbd.graphml_writer import write_graphml
from ..lbd.link_table import build_link_table, find_link_batches, find_linked_concepts, has_links
from .query_context import QueryContext
from .table_writer import write_table
lazy from ..lbd.matrix_writer import write_matrix
lazy from .kgx_export import write_kgx

_PATH_FILTERS = ("via_types", "target_types", "targets", "exclude_via", "max_via_degree", "exclude_types", "pattern")


def export_links(context: QueryContext, path: Path) -> dict[str, Any]:
    """Write the links of `context` in the format that the suffix of `path` names.

    Returns:
        The number of `links` and of their `concepts`, `node_file` for KGX, and `leak` if the file has a leak
        notice.

    Raises:
        QuestionError: The question has a filter that applies to paths.
    """
    criteria = context.criteria
    if path_filters := [Parameter(name) for name in _PATH_FILTERS if getattr(criteria, name) is not None]:
        raise QuestionError(
            "{export} writes links, not paths. Omit {filters}.",
            export=Operation("export"),
            filters=join_messages(" and ", path_filters),
        )
    view = context.view
    leak = context.leak
    batches = find_link_batches(view)
    concept_indices = find_linked_concepts(view, batches)
    tables = (build_link_table(view, batch, withhold_scores=leak.withholds_scores) for batch in batches)
    counts: dict[str, Any] = {"links": sum(map(len, batches)), "concepts": len(concept_indices)}
    if path.suffix == ".tsv":
        counts["node_file"] = str(write_kgx(context, batches, concept_indices, path))
    elif path.suffix == ".npz":
        write_matrix(view, concept_indices, path, leak.notice)
    elif path.suffix == ".graphml":
        write_graphml(view, concept_indices, tables, path, leak.notice)
    else:
        empty_table = build_link_table(view, batches[0][:0], withhold_scores=leak.withholds_scores)
        write_table(path, empty_table, tables, leak)
    if not len(concept_indices):
        context.report_empty_result("links", has_links)
    return counts | leak.to_record()
