"""Summarize one start's ranked candidates: select rows by semantic group, count hits, and describe the best paths."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..corpus.semantic_types import GROUP_NAMES
from . import paths
from .graph_view import GraphView
from .reasons import Reason
from .snapshot.triples import Indices, Mask

PATHS_PER_CANDIDATE = 3
"""The number of paths that an overview shows for each candidate."""

_MIN_GROUP_QUOTA = 5
_MARKED_ROW_PERCENT = 30
_HIT_LIST_LENGTHS = (10, 20, 100, 1000)


def select_rows(
    group_codes: Indices, is_new: Mask, top: int, group: str | None, *, in_rank_order: bool = False
) -> tuple[Indices, Indices]:
    """Select the rows of a ranking that an overview shows.

    Args:
        group_codes: Each candidate's index into GROUP_NAMES, in rank order. Shape (candidates,).
        is_new: Whether each candidate is unmarked. Shape (candidates,).
        top: The maximum number of unmarked rows. The maximum number of marked rows is proportional to it.
        group: One of GROUP_NAMES for only that group, "all" to ignore groups, or None for some rows of each group.
        in_rank_order: Whether to select the first `top` rows instead, marked or not.

    Returns:
        The row indices of the selected unmarked candidates, and those of the selected marked ones.
    """
    new_rows = np.flatnonzero(is_new)
    marked_rows = np.flatnonzero(~is_new)
    if group in GROUP_NAMES:
        group_code = GROUP_NAMES.index(group)
        new_rows = new_rows[group_codes[new_rows] == group_code]
        marked_rows = marked_rows[group_codes[marked_rows] == group_code]
    if in_rank_order:
        rows = np.union1d(new_rows[:top], marked_rows[:top])[:top]
        return rows[is_new[rows]], rows[~is_new[rows]]
    new_rows = new_rows[:top] if group else _select_from_each_group(new_rows, group_codes[new_rows], top)
    return new_rows, marked_rows[: top * _MARKED_ROW_PERCENT // 100]


def count_by_group(group_codes: Indices, is_new: Mask) -> pd.DataFrame:
    """Count the `new` and `marked` candidates of each group. The parameters are those of `select_rows`.

    Returns:
        A frame indexed by group name, in the order of each group's best unmarked candidate.
    """
    new_codes = group_codes[is_new]
    marked_codes = group_codes[~is_new]
    ordered_codes = pd.unique(np.concatenate([new_codes, marked_codes]))
    counts = {
        "new": np.bincount(new_codes, minlength=len(GROUP_NAMES))[ordered_codes],
        "marked": np.bincount(marked_codes, minlength=len(GROUP_NAMES))[ordered_codes],
    }
    return pd.DataFrame(counts, pd.Index([GROUP_NAMES[code] for code in ordered_codes], name="group"))


def count_hits(is_hit: Mask) -> pd.DataFrame:
    """Return the number of `hits` among the first `top` entries of `is_hit`, for several lengths and for all."""
    lengths = [length for length in _HIT_LIST_LENGTHS if length < len(is_hit)] + [len(is_hit)]
    return pd.DataFrame({"top": lengths, "hits": [int(is_hit[:length].sum()) for length in lengths]})


def describe_best_paths(view: GraphView, members: Sequence[int], c: int, reason: Reason) -> list[tuple[str, str]]:
    """Describe the best paths of the kind that `reason` describes, from the start `members` to the candidate `c`.

    Returns:
        For each path, the names of its linking terms, and the most frequent predicate of each of its links.
    """
    term_rows = reason.linking_terms[:, None] if reason.hops == 2 else reason.long_paths.terms
    names = view.snapshot.concepts["name"]
    descriptions = []
    for terms in term_rows[:PATHS_PER_CANDIDATE].tolist():
        label = _format_path(view, paths.find_main_links(view, members, terms, c))
        descriptions.append((" - ".join(names[term].as_py() for term in terms), label))
    return descriptions


def _select_from_each_group(rows: Indices, group_codes: Indices, top: int) -> Indices:
    """Return the first `top` of `rows`, by group, under a per-group quota that is raised until `top` rows fit in it."""
    group_order, _ = pd.factorize(group_codes)
    rank_in_group = pd.Series(group_order).groupby(group_order).cumcount().to_numpy()
    sufficient_quota = np.searchsorted(np.cumsum(np.bincount(rank_in_group)), top) + 1
    selected = np.flatnonzero(rank_in_group < max(_MIN_GROUP_QUOTA, sufficient_quota))[:top]
    return rows[selected[np.argsort(group_order[selected], kind="stable")]]


def _format_path(view: GraphView, links: list[paths.PathLink]) -> str:
    labels = [str(paths.format_predicates(view, [link.main_triple])) for link in links]
    is_uniform = len(set(labels)) == 1 and labels[0] in view.criteria.symmetric_predicates
    label = labels[0] if is_uniform else ", ".join(labels)
    return f"{label}; negated" if any(link.negated for link in links) else label
