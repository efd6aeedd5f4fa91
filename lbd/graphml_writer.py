"""Write the links of a question as GraphML. Elements are formatted a batch at a time, with Arrow's string kernels."""

import re
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..corpus.io.atomic_write import create_atomically
from .dictionary_arrays import decode_dictionary_columns
from .graph_view import GraphView
from .snapshot.triples import Indices

_NODE_KEY_TYPES = {"name": "string", "types": "string", "group": "string"}
_EDGE_KEY_TYPES = {"predicate": "string", "papers": "int", "date": "string", "importance": "double"}
_INVALID_XML_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
# The ampersand must be replaced first, since the other replacements contain it.
_XML_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def write_graphml(
    view: GraphView, concept_indices: Indices, link_tables: Iterable[pa.Table], path: Path, leak_notice: str | None
) -> None:
    """Write a directed multigraph.

    Args:
        view: The question.
        concept_indices: The concepts that become nodes.
        link_tables: The edges, as batches from `build_link_table`.
        path: The file to create.
        leak_notice: The text of the graph attribute `leak`, or None to omit that attribute.
    """
    nodes = _build_node_table(view, concept_indices)
    edge_key_types = dict(_EDGE_KEY_TYPES)
    if view.snapshot.anonymous is not None:
        edge_key_types["rows_without_paper"] = "int"
    key_types_by_domain = {"node": _NODE_KEY_TYPES, "edge": edge_key_types}
    if leak_notice:
        key_types_by_domain["graph"] = {"leak": "string"}
    with create_atomically(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for domain, key_types in key_types_by_domain.items():
            for key, key_type in key_types.items():
                file.write(f'<key id="{key}" for="{domain}" attr.name="{key}" attr.type="{key_type}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        if leak_notice:
            file.write(f'<data key="leak">{leak_notice}</data>\n')
        file.writelines(_format_elements("node", ['id="', nodes["id"], '"'], nodes.select([*_NODE_KEY_TYPES])))
        for link_table in link_tables:
            edges = decode_dictionary_columns(link_table.select(["subject", "object", *edge_key_types]), _escape_xml)
            attributes = ['source="', edges["subject"], '" target="', edges["object"], '"']
            file.writelines(_format_elements("edge", attributes, edges.select([*edge_key_types])))
        file.write("</graph>\n</graphml>\n")


def _build_node_table(view: GraphView, concept_indices: Indices) -> pa.Table:
    snapshot = view.snapshot
    concepts = snapshot.concepts.drop_columns("synonyms").take(concept_indices)
    nodes = concepts.select(["id", "name"])
    nodes = nodes.append_column("types", pc.binary_join(concepts["types"], ";"))
    nodes = nodes.append_column("group", snapshot.get_group_names(concept_indices))
    return pa.table({name: _escape_xml(nodes[name]) for name in nodes.column_names})


def _format_elements(tag: str, attributes: list[object], rows: pa.Table) -> list[str]:
    """Return a `tag` element for each of `rows`, with a `data` child for each non-null cell.

    `attributes` holds the strings and columns that are concatenated inside the opening tag.
    """
    children = [
        _concatenate_strings(f'<data key="{key}">', rows[key].cast(pa.string()), "</data>").fill_null("")
        for key in rows.column_names
    ]
    return _concatenate_strings(f"<{tag} ", *attributes, ">", *children, f"</{tag}>\n").to_pylist()


def _concatenate_strings(*operands: object) -> pa.Array:
    return pc.binary_join_element_wise(*operands, "")


def _escape_xml(texts: pa.Array) -> pa.Array:
    """Escape `texts`. Control characters that XML cannot represent become Python escape sequences."""
    for character, entity in _XML_ENTITIES.items():
        texts = pc.replace_substring(texts, character, entity)
    if not pc.any(pc.match_substring_regex(texts, _INVALID_XML_CHARACTER)).as_py():
        return texts
    escaped = (re.sub(_INVALID_XML_CHARACTER, lambda match: ascii(match[0])[1:-1], text) for text in texts.to_pylist())
    return pa.array(escaped, pa.string())
