"""Tabulate the paths of a pair that have more than two hops, and find a sentence for each of their links."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..corpus.identifiers import format_paper_count
from ..lbd import paths
from ..lbd.link_support import compute_link_support
from ..lbd.results import LongPaths
from ..lbd.snapshot.triples import Indices
from .evidence import find_first_statements
from .query_context import QueryContext


def build_term_columns(context: QueryContext, terms: Indices, scores: np.ndarray) -> dict[str, Any]:
    """Return the columns id, name, score, group and types of `Workspace.connect`, for `terms` and their `scores`."""
    snapshot = context.snapshot
    return {
        "id": context.take_column("id", terms),
        "name": context.take_column("name", terms),
        "score": scores,
        "group": snapshot.get_group_names(terms).to_pandas(),
        "types": pd.Series(snapshot.concepts["types"].take(terms).to_pylist(), dtype=object),
    }


def build_path_frame(context: QueryContext, members: list[int], long_paths: LongPaths, c: int) -> pd.DataFrame:
    """Return a row of `Workspace.connect` for each of `long_paths`, from the start `members` to the concept `c`."""
    view = context.view
    hop_count = long_paths.terms.shape[1] + 1
    roles = paths.list_roles(hop_count)
    sides = list(pairwise(roles))
    link_rows = []
    for terms in long_paths.terms.tolist():
        links = paths.find_path_links(view, members, terms, c)
        labels = [
            paths.format_predicates(view, [triple for link in links if link.hop == hop for triple in link.papers])
            for hop in range(hop_count)
        ]
        negated_sides = dict.fromkeys(" - ".join(sides[link.hop]) for link in links if link.negated)
        link_rows.append((*labels, ", ".join(negated_sides) or None))
    columns = build_term_columns(context, long_paths.terms[:, 0], long_paths.score) | {"hops": hop_count}
    for role, terms in zip(roles[2:-1], long_paths.terms.T[1:], strict=True):
        columns |= {f"{role.lower()}_{name}": context.take_column(name, terms) for name in ("id", "name")}
    link_column_names = [*("_".join(side).lower() for side in sides), "negated"]
    frame = pd.DataFrame(columns).join(pd.DataFrame(link_rows, columns=link_column_names, dtype="str"))
    if view.criteria.has_long_or_signed_pattern:
        matches = [paths.match_pattern_path(view, members, terms, c) for terms in long_paths.terms.tolist()]
        frame["sign"] = np.array([match.sign for match in matches], np.int64)
        frame["both_signs"] = np.array([match.has_opposite_sign for match in matches], bool)
    return frame


def list_path_links(context: QueryContext, members: list[int], terms: list[int], c: int) -> list[dict[str, Any]]:
    """Describe each link of the path from the start `members` through `terms` to `c`, by its best supported triple.

    Returns:
        Dicts with `source_name` and `target_name` in the order of the path, the ids and predicate of the `triple`, its
        `statement` with names, its `support`, such as "3 papers", whether the link is `negated`, and a `mention`.
        That is None until `add_mentions` is called.
    """
    records = []
    for link in paths.find_main_links(context.view, members, terms, c):
        predicate, is_forward = link.main_triple
        ends = [link.source, link.target]
        source_name, target_name = context.take_column("name", ends)
        triple_ends = ends if is_forward else ends[::-1]
        subject_id, object_id = context.take_column("id", triple_ends)
        subject_name, object_name = context.take_column("name", triple_ends)
        support = compute_link_support(context.view, link.source, link.target, [link.main_triple])
        records.append(
            {
                "source_name": source_name,
                "target_name": target_name,
                "triple": (subject_id, predicate, object_id),
                "statement": f"{subject_name} {predicate} {object_name}",
                "support": format_paper_count(support.papers, support.rows_without_paper),
                "negated": link.negated,
                "mention": None,
            }
        )
    return records


def add_mentions(context: QueryContext, records: list[dict[str, Any]]) -> None:
    """Set the `mention` of each of `records`, which are from `list_path_links`. The corpus is read once for all."""
    statements = find_first_statements(context, [record["triple"] for record in records])
    for record in records:
        record["mention"] = statements.get(record["triple"])
