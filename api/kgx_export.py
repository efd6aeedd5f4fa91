"""Write the links of a question as the edge and node files of a knowledge graph in KGX format."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import CSVWriter, WriteOptions

from ..corpus.biolink import BIOLINK_PREFIX, CATEGORY_BY_TYPE, map_predicate
from ..corpus.errors import WorkspaceError
from ..corpus.identifiers import ANONYMOUS_PAPER_PREFIX, COOCCURRENCE_PREDICATE
from ..corpus.io.atomic_write import create_atomically
from ..corpus.io.checksummed_directory import verify_checksums
from ..corpus.kgx_format import (
    EDGE_COLUMNS,
    NODE_COLUMNS,
    format_concept_curie,
    format_local_curie,
    format_predicate_curie,
)
from ..corpus.manifest import Manifest
from ..corpus.predicate_classes import read_predicate_classes
from ..corpus.progress import report_progress
from ..corpus.sql import connect_in_memory
from ..corpus.statement_batches import TripleBatch, group_by_triple, read_statement_batches
from ..corpus.topics import list_topics
from ..lbd.phrases import parse_doi, parse_pmid
from ..lbd.snapshot.model import Snapshot
from ..lbd.snapshot.triples import UNDATED, Indices, compute_indptr
from .leak_notices import mark_table
from .providers import GraphChangedError
from .query_context import QueryContext
from .user_files import FORMULA_PATTERN, validate_output_path

log = logging.getLogger(__name__)

_EDGE_FILE_SUFFIX = "edges.tsv"
_NODE_FILE_SUFFIX = "nodes.tsv"
_OWN_RESOURCE = "infores:semlbd"
_SEMMEDDB_RESOURCE = "infores:semmeddb"
_TEXT_MINED_FORMATS = ("semmeddb", "semrep", "pubtator3")
# KGX's TSV has no quoting. No cell of an edge can contain a tab, a quote or a line break.
_WRITE_OPTIONS = WriteOptions(delimiter="\t", quoting_style="none", quoting_header="none")
# A leading quote would make other programs read on to the next one.
_UNSAFE_START = re.compile(rf'(?={FORMULA_PATTERN}|^")')
_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f\x85\u2028\u2029]+")
_EDGE_ID_SQL = "'urn:uuid:' || md5(concat_ws(' ', subject, original_predicate, object))::UUID"


def write_kgx(context: QueryContext, batches: list[Indices], concept_indices: Indices, edge_path: Path) -> Path:
    """Write an edge file and, beside it, a node file. Return the path of the latter.

    Args:
        context: The question.
        batches: The indices of the triples that are its links.
        concept_indices: The subjects and objects of those.
        edge_path: The file to create. Its name ends with edges.tsv.

    Raises:
        InputError: The node file exists.
        WorkspaceError: The workspace has no corpus, or that is damaged.
        GraphChangedError: A writer has replaced the revision of `context`.
    """
    node_name = edge_path.name.removesuffix(_EDGE_FILE_SUFFIX) + _NODE_FILE_SUFFIX
    node_path = validate_output_path(edge_path.with_name(node_name), (_NODE_FILE_SUFFIX,))
    manifest = _read_manifest(context)
    concepts = context.snapshot.concepts
    curies = pa.array(map(format_concept_curie, concepts["id"].to_pylist()), pa.string())
    schema = mark_table(pa.schema((name, pa.string()) for name in EDGE_COLUMNS).empty_table(), context.leak).schema
    link_count = sum(map(len, batches))
    written_count = 0
    with create_atomically(edge_path) as temporary_edge_path, create_atomically(node_path) as temporary_node_path:
        _write_nodes(temporary_node_path, concepts.append_column("curie", curies).take(concept_indices))
        with CSVWriter(str(temporary_edge_path), schema, write_options=_WRITE_OPTIONS) as writer:
            for edges in _iterate_edges(context, manifest, batches, curies):
                writer.write_table(mark_table(edges, context.leak).cast(schema))
                written_count += len(edges)
                report_progress(log, "Writing edges", written_count, link_count, unit="edges")
    return node_path


def _read_manifest(context: QueryContext) -> Manifest:
    directory = context.services.directory
    if context.services.is_remote_only:
        raise WorkspaceError(
            "A KGX export reads the corpus, and {path} has only a server. Use the workspace that loaded it.",
            path=directory.path,
        )
    manifest = directory.require_manifest()
    if manifest.fingerprint != context.snapshot.metadata.fingerprint:
        raise GraphChangedError("The corpus is being changed. Try again when that has finished.")
    verify_checksums(directory.get_revision_path(manifest.revision))
    return manifest


def _write_nodes(path: Path, concepts: pa.Table) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write("\t".join(NODE_COLUMNS) + "\n")
        for batch in concepts.select(["curie", "name", "types"]).to_batches(100_000):
            for curie, name, types in zip(*batch.to_pydict().values(), strict=True):
                categories = "|".join(BIOLINK_PREFIX + category for category in _list_categories(curie, types))
                # SemRep joins a gene's names with pipes, and KGX reads any cell with a pipe as a list.
                first_name, _, synonyms = name.partition("|")
                cells = (curie, categories, first_name, synonyms, _OWN_RESOURCE, ";".join(types))
                file.write("\t".join(map(_escape_text, cells)) + "\n")


def _list_categories(curie: str, types: list[str]) -> list[str]:
    # Outside UMLS and MeSH, the type for a nucleotide sequence is that of PubTator's variants.
    if "nusq" in types and not curie.startswith(("UMLS:", "MESH:")):
        return ["SequenceVariant"]
    return list(dict.fromkeys(CATEGORY_BY_TYPE[code] for code in types if code in CATEGORY_BY_TYPE)) or ["NamedThing"]


def _escape_text(text: str) -> str:
    return _UNSAFE_START.sub("'", _CONTROL_CHARACTERS.sub(" ", text))


def _iterate_edges(
    context: QueryContext, manifest: Manifest, batches: list[Indices], curies: pa.Array
) -> Iterator[pa.Table]:
    """Yield the edges with EDGE_COLUMNS. The snapshot has no papers' ids, so they come from the corpus's statements."""
    snapshot = context.snapshot
    triples = snapshot.triples
    link_keys = np.concatenate(
        [
            _compute_keys(snapshot, triples.subject[batch], triples.predicate[batch], triples.object[batch])
            for batch in batches
        ]
    )
    if not len(link_keys):
        return
    link_keys.sort()
    predicate_table = _build_predicate_table(context, manifest)
    predicate_names = pa.array(snapshot.predicates, pa.string())
    statements = read_statement_batches(context.services.directory, manifest, ["paper", "last_day"])
    columns_sql = ", ".join([f"{_EDGE_ID_SQL} AS id", *EDGE_COLUMNS[1:]])
    with connect_in_memory() as db:
        for batch in group_by_triple(statements):
            subjects, objects = (
                pc.index_in(batch.get_first_values(side), snapshot.concepts["id"]).to_numpy()
                for side in ("subject", "object")
            )
            predicates = pc.index_in(batch.get_first_values("predicate"), predicate_names).to_numpy()
            keys = _compute_keys(snapshot, subjects, predicates, objects)
            is_link = link_keys[np.searchsorted(link_keys, keys).clip(max=len(link_keys) - 1)] == keys
            link_predicates = predicate_table.take(predicates[is_link])
            columns = {
                "subject": curies.take(subjects[is_link]),
                "object": curies.take(objects[is_link]),
                **{name: link_predicates[name] for name in link_predicates.column_names},
                **_build_evidence_columns(batch, is_link, context.view.cutoff_day),
            }
            yield db.from_arrow(pa.table(columns)).select(columns_sql).to_arrow_table()


def _compute_keys(snapshot: Snapshot, subjects: Indices, predicates: Indices, objects: Indices) -> Indices:
    concept_count = len(snapshot.concepts)
    shape = (concept_count, concept_count, len(snapshot.predicates))
    return np.ravel_multi_index((subjects, objects, predicates), shape) if len(subjects) else np.zeros(0, np.int64)


def _build_predicate_table(context: QueryContext, manifest: Manifest) -> pa.Table:
    """Return the columns of an edge that follow from its predicate, with a row for each of the snapshot's."""
    directory = context.services.directory
    classes = read_predicate_classes(directory.path)
    # A statement does not record its file, so a source is named only if it is that of all statements.
    sources = [source for source in manifest.sources if source.read]
    resource = _SEMMEDDB_RESOURCE if all(source.format == "semmeddb" for source in sources) else _OWN_RESOURCE
    fetched_checksums = {checksum for topic in list_topics(directory, manifest) for checksum in topic.checksums}
    is_text_mined = all(
        source.format in _TEXT_MINED_FORMATS or source.sha256 in fetched_checksums for source in sources
    )
    rows = [
        {
            **map_predicate(name, classes)._asdict(),
            "category": f"{BIOLINK_PREFIX}Association",
            "original_predicate": format_predicate_curie(name),
            "primary_knowledge_source": resource,
            "knowledge_level": "text_co_occurrence" if name == COOCCURRENCE_PREDICATE else "not_provided",
            "agent_type": "text_mining_agent" if is_text_mined else "not_provided",
            "undirected": "true" if name in context.criteria.symmetric_predicates else None,
        }
        for name in context.snapshot.predicates
    ]
    return pa.Table.from_pylist(rows, pa.schema((name, pa.string()) for name in rows[0]))


def _build_evidence_columns(batch: TripleBatch, is_link: np.ndarray, cutoff_day: int) -> dict[str, pa.Array]:
    """Return `publications` and `evidence_count` for the triples of `batch` that `is_link` selects."""
    papers = batch.statements["paper"]
    is_counted = np.repeat(is_link, batch.support) & (batch.get_integer_column("last_day", UNDATED) < cutoff_day)
    is_cited = is_counted & ~pc.starts_with(papers, ANONYMOUS_PAPER_PREFIX).to_numpy(False)
    evidence_counts, paper_counts = (
        np.add.reduceat(mask, batch.offsets, dtype=np.int32)[is_link] for mask in (is_counted, is_cited)
    )
    paper_lists = pa.ListArray.from_arrays(
        compute_indptr(paper_counts).astype(np.int32), _format_paper_curies(papers.filter(is_cited))
    )
    return {"publications": pc.binary_join(paper_lists, "|"), "evidence_count": pa.array(evidence_counts)}


def _format_paper_curies(papers: pa.Array) -> pa.Array:
    """Apply `_format_paper_curie` to each of `papers`. Most are bare PMIDs, which take a faster path."""
    is_other = pc.invert(pc.match_substring_regex(papers, "^[1-9][0-9]{0,8}$"))
    others = papers.filter(is_other).dictionary_encode()
    other_curies = pa.array(map(_format_paper_curie, others.dictionary.to_pylist()), pa.string())
    pmids = pc.binary_join_element_wise("PMID:", papers, "")
    return pc.replace_with_mask(pmids, is_other, other_curies.take(others.indices))


def _format_paper_curie(paper: str) -> str:
    if pmid := parse_pmid(paper):
        return f"PMID:{pmid}"
    if doi := parse_doi(paper):
        return f"doi:{quote(doi)}"
    if re.fullmatch(r"PMC[0-9]+", paper):
        return f"PMC:{paper.removeprefix('PMC')}"
    return format_local_curie(paper)
