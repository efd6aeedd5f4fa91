"""The pairs that were first stated after a question's date. A statement of such a pair is a hit."""

from datetime import date
from functools import cached_property

import numpy as np

from .graph_view import GraphView
from .kernels.flags import KNOWN, REVERSE
from .pair_keys import PairKeys, decode_pairs, encode_pairs, is_in_sorted
from .resolved_question import resolve_link_predicates
from .snapshot.triples import NEVER, Indices, Mask, get_row_entries, to_day_number


def add_reversed_pairs(view: GraphView, keys: PairKeys) -> PairKeys:
    """Return the sorted `keys` as (start, candidate) pairs: in both orders, unless `view` is ordered."""
    if view.criteria.is_ordered:
        return keys
    a, c = decode_pairs(keys)
    return np.sort(np.concatenate([keys, encode_pairs(c, a)]))


def find_first_future_days(view: GraphView, members: Indices) -> np.ndarray:
    """Return, for each concept, the last day of the earliest hit that joins it to the start made of `members`.

    The result has shape (concepts,) and dtype int32, with NEVER where there is no hit after the cut-off of `view`.
    """
    index = view.snapshot.index
    triples = view.snapshot.triples
    days = np.full(view.concept_count, NEVER, np.int32)
    if view.cutoff_day == NEVER:
        return days
    pair_indices = index.pair[get_row_entries(index.concept_indptr, members)]
    triple_indices = get_row_entries(index.pair_indptr, pair_indices)
    triple_indices = triple_indices[_can_be_hit(view, triple_indices)]
    is_outgoing = np.isin(triples.subject[triple_indices], members)
    if view.criteria.is_ordered:
        triple_indices = triple_indices[is_outgoing]
        is_outgoing = is_outgoing[is_outgoing]
    triple_neighbours = np.where(is_outgoing, triples.object[triple_indices], triples.subject[triple_indices])
    statement_neighbours = np.repeat(triple_neighbours, triples.support[triple_indices])
    statement_indices = get_row_entries(index.triple_indptr, triple_indices)
    is_future = triples.statements.first_day[statement_indices] >= view.cutoff_day
    np.minimum.at(days, statement_neighbours[is_future], triples.statements.last_day[statement_indices[is_future]])
    return days


class FutureLinks:
    """The statements whose whole period lies in a window that starts at a question's date."""

    def __init__(self, view: GraphView, until: date | None) -> None:
        """Use the window from the cut-off of `view` up to, but excluding, `until`. None sets no end."""
        statements = view.snapshot.triples.statements
        self._view = view
        self._eligible_mask = _can_be_hit(view, slice(None))
        self._window_mask = (statements.first_day >= view.cutoff_day) & (statements.last_day < to_day_number(until))

    def find_pairs(self, statement_mask: Mask | bool = True, *, include_known: bool = False) -> PairKeys:
        """Return the pairs that are stated in the window, sorted and oriented as `Workspace.pairs` lists them.

        Args:
            statement_mask: The statements that count, with shape (statements,), or True for all.
            include_known: Whether to include the pairs that were known at the cut-off.
        """
        view = self._view
        index = view.snapshot.index
        is_stated = np.logical_or.reduceat(self._window_mask & statement_mask, index.triple_indptr[:-1])
        is_hit = self._eligible_mask & is_stated
        is_reversed = (index.kind & 1).astype(bool) & view.criteria.is_ordered
        key_arrays = [np.zeros(0, np.int64)]
        for known_flag, orientation_mask, a, c in [
            (KNOWN, ~is_reversed, index.low, index.high),
            (KNOWN * REVERSE, is_reversed, index.high, index.low),
        ]:
            triple_mask = is_hit & orientation_mask
            if not triple_mask.any():
                continue
            pair_mask = np.logical_or.reduceat(triple_mask, index.pair_indptr[:-1])
            if not include_known:
                pair_mask &= (view.flags & known_flag) == 0
            key_arrays.append(encode_pairs(a[pair_mask], c[pair_mask]))
        keys = np.sort(np.concatenate(key_arrays))
        return keys if include_known else keys[~self._has_known_triple(keys)]

    def _has_known_triple(self, keys: PairKeys) -> Mask:
        """Return whether a known triple, in either direction, makes each pair in `keys` known."""
        a, c = decode_pairs(keys)
        known_keys = self._known_triple_keys
        return is_in_sorted(keys, known_keys) | is_in_sorted(encode_pairs(c, a), known_keys)

    @cached_property
    def _known_triple_keys(self) -> PairKeys:
        return encode_pairs(*self._view.find_known_triple_pairs())


def _can_be_hit(view: GraphView, triple_indices: Indices | slice) -> Mask:
    """Return whether each of `triple_indices` can be a hit. The only slice allowed is that of all triples.

    It must be visible and join two different usable concepts. Its predicate must not be negated and, if the pattern
    has concluding predicates, must be one of them.
    """
    snapshot = view.snapshot
    subjects = snapshot.triples.subject[triple_indices]
    objects = snapshot.triples.object[triple_indices]
    hit_predicates = set(resolve_link_predicates("all", snapshot))
    hit_predicates &= set(view.criteria.hit_predicates or snapshot.predicates)
    predicate_mask = np.array([name in hit_predicates for name in snapshot.predicates], bool)
    mask = predicate_mask[snapshot.triples.predicate[triple_indices]] & (subjects != objects)
    mask &= view.usable_mask[subjects] & view.usable_mask[objects]
    if isinstance(triple_indices, slice):
        mask[view.hidden_triples] = False
        return mask
    return mask & ~np.isin(triple_indices, view.hidden_triples)
