"""Refuse a publication that would delete or overwrite a node or a relationship that semlbd did not write."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from ...corpus.errors import DatabaseError
from ...corpus.messages import Message
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import TRIPLE_KEY
from ...cypher.concept_nodes import read_concept_nodes
from ...cypher.metadata_node import GraphState
from ...cypher.renderer import render_query
from ...database.connection import Connection
from .graph_records import fetch_ids

_BATCH_SIZE = 5_000
_MAX_LISTED_ITEMS = 10


def check_patch(db: DuckDbConnection, connection: Connection, state: GraphState) -> None:
    """Check the changes that `bolt_writer.write_changes` would write. An incomplete graph may have some already.

    Args:
        db: The database, after `revision_diff.find_changed_triples`.
        connection: The connection to the graph.
        state: The graph's publication state.

    Raises:
        DatabaseError: A change would overwrite or delete data of the user's.
    """
    added_ids = fetch_ids(db, "SELECT id FROM main.concepts EXCEPT SELECT id FROM before.concepts")
    nodes = read_concept_nodes(connection, added_ids)
    live_ids = [concept_id for concept_id in added_ids if concept_id in nodes and nodes[concept_id].is_live]
    conflicting_ids = [concept_id for concept_id in live_ids if state.complete or not nodes[concept_id].has_schema]
    _reject_concepts(connection, conflicting_ids)

    (counts,) = connection.read(render_query("discovery/relationships"))
    if not state.complete or counts["relationships"] != state.triples:
        schemas = ["before"] if state.complete else ["before", "main"]
        _check_triples(db, connection, f"SELECT {TRIPLE_KEY} FROM changed", schemas, matches_subject_only=False)


def check_replacement(db: DuckDbConnection, connection: Connection, *, is_current: bool) -> None:
    """Check the publication of a whole revision by `bolt_writer.write_all`.

    Args:
        db: The database with the revision's tables.
        connection: The connection to the graph.
        is_current: Whether the graph holds that revision, so that the corpus lists all that semlbd wrote.

    Raises:
        DatabaseError: The publication would overwrite or delete data of the user's.
    """
    corpus_ids = set(fetch_ids(db, "SELECT id FROM main.concepts"))
    live_nodes = {concept_id: node for concept_id, node in read_concept_nodes(connection).items() if node.is_live}
    ids_with_schema = {concept_id for concept_id, node in live_nodes.items() if node.has_schema}
    if is_current:
        _reject_concepts(connection, ids_with_schema - corpus_ids)
        _check_triples(db, connection, "SELECT id AS subject FROM main.concepts", ["main"], matches_subject_only=True)
    else:
        _reject_concepts(connection, (live_nodes.keys() - ids_with_schema) & corpus_ids)


def _check_triples(
    db: DuckDbConnection, connection: Connection, key_query: str, schemas: Sequence[str], *, matches_subject_only: bool
) -> None:
    """Reject the graph's triples that match a row of `key_query`, and are duplicated or in none of `schemas`."""
    cypher_query = render_query("publish/triple_keys", matches_subject_only=matches_subject_only)
    db.execute("CREATE TABLE published_triples (subject VARCHAR, predicate VARCHAR, object VARCHAR)")
    for batch in db.sql(key_query).to_arrow_table().to_batches(_BATCH_SIZE):
        (columns,) = connection.read(cypher_query, rows=batch.to_pylist())
        if columns["subject"]:
            db.from_arrow(pa.table(columns)).insert_into("published_triples")
    expected_query = " UNION ALL ".join(f"SELECT {TRIPLE_KEY} FROM {schema}.statements" for schema in schemas)
    unexpected_triples = db.sql(f"""
        FROM published_triples ANTI JOIN ({expected_query}) USING ({TRIPLE_KEY})
        UNION FROM published_triples GROUP BY {TRIPLE_KEY} HAVING count(*) > 1
    """).fetchall()
    _reject_items(
        connection,
        "relationships that have the property `importances`",
        [f"({subject})-[:{predicate}]->({object_})" for subject, predicate, object_ in unexpected_triples],
        Message("Remove or rename that property on your own relationships"),
    )


def _reject_concepts(connection: Connection, ids: Iterable[str]) -> None:
    items = [f"cui {concept_id!r}" for concept_id in ids]
    _reject_items(connection, "Concept nodes", items, Message("Replace their label Concept with another"))


def _reject_items(connection: Connection, kind: str, items: Sequence[str], remedy: Message) -> None:
    """Raise a DatabaseError that lists `items`, unless there are none."""
    if not items:
        return
    item_list = ", ".join(sorted(items)[:_MAX_LISTED_ITEMS])
    if len(items) > _MAX_LISTED_ITEMS:
        item_list += f" and {len(items) - _MAX_LISTED_ITEMS:,} more"
    raise DatabaseError(
        "The database at {uri} has {kind} that semlbd did not write, and publishing would overwrite or delete them: "
        "{items}. Nothing was changed. {remedy}, and try again.",
        uri=connection.address.uri,
        kind=kind,
        items=item_list,
        remedy=remedy,
    )
