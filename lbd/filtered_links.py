"""The links of a snapshot that pass a question's filters, as flags on its pairs of concepts."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .kernels import link_filter
from .kernels.flags import BOTH_DIRECTIONS, FIRST_HOP, KNOWN, LINK, REVERSE, SECOND_HOP, reverse_flags
from .kernels.known_filter import KnownFilter
from .kernels.link_filter import FlaggedPairs, LinkFilter
from .kernels.parallel import get_thread_count, map_ranges_in_parallel, run_ranges_in_parallel
from .kernels.pattern_steps import PatternLinks
from .link_weights import PAPER_DECAY, LinkWeights
from .locked_property import locked_cached_property
from .pattern_links import build_pattern_links
from .resolved_question import Hop, Names, ResolvedQuestion
from .snapshot.hierarchy import HierarchyIndex
from .snapshot.model import Snapshot
from .snapshot.triples import NEVER, Indices, Mask, make_read_only, to_day_number

_PAIRS_PER_THREAD = 100_000
# The fields of a ResolvedQuestion that have no effect on the links.
_RANKING_FIELDS = ("ranker", "hops", "target_types", "targets", "unmatched_targets")


class FilteredLinks:
    """The part of a GraphView that does not depend on the ranker or the targets.

    Views and threads share it. Each value is computed once, on first use.

    Attributes:
        cutoff_day: The day number of the question's cut-off, or NEVER.
    """

    def __init__(self, snapshot: Snapshot, criteria: ResolvedQuestion) -> None:
        """Filter `snapshot` by `criteria`, ignoring the ranker and the targets."""
        self._snapshot = snapshot
        self._criteria = criteria
        self._concept_count = len(snapshot.concepts)
        self.cutoff_day = to_day_number(criteria.before)

    def is_valid_for(self, criteria: ResolvedQuestion) -> bool:
        """Return whether `criteria` differs from this object's criteria in at most the ranker, hops and targets."""
        link_fields = (field.name for field in fields(criteria) if field.name not in _RANKING_FIELDS)
        return all(getattr(criteria, name) == getattr(self._criteria, name) for name in link_fields)

    @locked_cached_property
    def usable_mask(self) -> Mask:
        """Shape (concepts,). Whether each concept is neither hidden nor excluded as generic."""
        is_visible = ~build_id_mask(self._snapshot, tuple(self._criteria.hidden.concepts))
        if self._criteria.include_generic:
            return is_visible
        return is_visible & ~self._snapshot.concepts["generic"].to_numpy()

    @locked_cached_property
    def hidden_triples(self) -> Indices:
        """The indices of the hidden triples."""
        return self._snapshot.find_triples(self._criteria.hidden.triples)

    @locked_cached_property
    def via_mask(self) -> Mask:
        """Shape (concepts,). Whether each concept passes the question's filters on linking terms, but the pattern's."""
        snapshot = self._snapshot
        criteria = self._criteria
        mask = self.usable_mask & build_type_mask(snapshot, criteria.via_types)
        mask &= ~build_type_mask(snapshot, criteria.exclude_types or ())
        mask &= ~build_id_mask(snapshot, criteria.exclude_via or ())
        if criteria.max_via_degree is not None:
            unrestricted_links = FilteredLinks(snapshot, replace(criteria, max_via_degree=None))
            mask &= unrestricted_links.flagged_pairs.degree <= criteria.max_via_degree
        return mask

    @locked_cached_property
    def weights(self) -> LinkWeights:
        """The weights that walks follow."""
        return self.compute_weights(PAPER_DECAY)

    def compute_weights(self, paper_decay: float) -> LinkWeights:
        """Return the weights of the links, if a paper's weight falls by the factor `paper_decay` each year."""
        return LinkWeights(self._snapshot, self._filters, paper_decay)

    @locked_cached_property
    def pattern_position_masks(self) -> Mask:
        """Shape (steps + 1, concepts). Whether each concept may stand at each position of the pattern, from A to C."""
        pattern = self._criteria.pattern
        assert pattern is not None
        position_masks = np.array([build_type_mask(self._snapshot, types) for types in pattern.position_types])
        position_masks[1:-1] &= self.via_mask
        return position_masks

    @locked_cached_property
    def pattern_links(self) -> PatternLinks:
        """The links that fit a step of the pattern, which must not be None."""
        return build_pattern_links(self._snapshot, self._criteria, self.pattern_position_masks, self.count_papers)

    @locked_cached_property
    def roles(self) -> NDArray[np.uint8]:
        """Shape (concepts,). The flags that each concept's types allow, oriented from it, or 0 if it is not usable."""
        snapshot = self._snapshot
        pattern = self._criteria.pattern
        can_be_a = build_type_mask(snapshot, pattern.a_types if pattern else None)
        can_be_b = build_type_mask(snapshot, pattern.b_types if pattern else None)
        # The flags describe paths of two hops, of which a longer pattern has none. They ignore a pattern's sign.
        can_be_b &= self.via_mask & (pattern is None or pattern.step_count == 2)
        can_be_c = build_type_mask(snapshot, pattern.c_types if pattern else None)
        roles = np.full(self._concept_count, (KNOWN + LINK) * BOTH_DIRECTIONS, np.uint8)
        roles |= can_be_a * np.uint8(FIRST_HOP)
        roles |= can_be_b * np.uint8(FIRST_HOP * REVERSE + SECOND_HOP)
        roles |= can_be_c * np.uint8(SECOND_HOP * REVERSE)
        return roles * self.usable_mask

    @locked_cached_property
    def hierarchy(self) -> HierarchyIndex:
        """Each concept's relatives. Only the cut-off and hidden triples affect them."""
        snapshot = self._snapshot
        has_hidden_isa = any(predicate == "ISA" for _, predicate, _ in self._criteria.hidden.triples)
        if self.cutoff_day == NEVER and not has_hidden_isa:
            return snapshot.hierarchy
        all_links = np.full(len(snapshot.predicates), LINK)
        flags_if_link = _build_kind_table(all_links, np.zeros_like(all_links))
        filters = self._filters._replace(important=False, abstracts=False, min_papers=1, flags_if_link=flags_if_link)
        paper_counts = self._count_filtered_papers(filters, snapshot.index.isa)
        hierarchy = HierarchyIndex.build(snapshot.ancestors, snapshot.triples, snapshot.index, paper_counts)
        return HierarchyIndex._make(map(make_read_only, hierarchy))

    @locked_cached_property
    def flagged_pairs(self) -> FlaggedPairs:
        """The pairs' flags and the concepts' totals, from one pass over all triples, or from that of `weights`."""
        if "weights" in vars(self):
            return self.weights.flagged_pairs
        index = self._snapshot.index
        filters = self._filters
        flags = np.empty(len(index.low), np.uint8)
        # Each range of pairs allocates its own totals, so there are no more ranges than threads.
        range_count = min(get_thread_count(), len(flags) // _PAIRS_PER_THREAD + 1)
        boundaries = np.linspace(0, len(flags), range_count + 1).astype(np.int64)

        def flag_range(first: int, stop: int) -> np.ndarray:
            pair_range = (boundaries[first], boundaries[stop])
            triple_count = index.pair_indptr[pair_range[1]] - index.pair_indptr[pair_range[0]]
            scratch = np.empty((3, triple_count), np.int32)
            range_totals = np.zeros(self._concept_count, np.int64)
            link_filter.flag_pairs(index, self._snapshot.first_dates, filters, pair_range, flags, range_totals, scratch)
            return range_totals

        totals = np.sum(list(map_ranges_in_parallel(flag_range, boundaries, steps_per_unit=10)), axis=0)
        return FlaggedPairs.from_totals(flags, totals)

    @locked_cached_property
    def known_filter(self) -> KnownFilter:
        """The known triples that make their pair known. None do if only links make a pair known."""
        return self.build_known_filter(self._criteria.concluding_predicates)

    def build_known_filter(self, predicates: Names | None) -> KnownFilter:
        """Return the filter of the known triples that count, with only `predicates`, or with all if it is None."""
        snapshot = self._snapshot
        is_selected = np.array([predicates is None or name in predicates for name in snapshot.known_predicates], bool)
        is_selected &= self._criteria.known == "any"
        return KnownFilter(snapshot.known_index, np.repeat(is_selected, 2), self.cutoff_day)

    def count_papers(self, triples: Indices) -> NDArray[np.int32]:
        """Return the number of papers before the cut-off of each of `triples`, or 0 if it is not a link."""
        subjects = self._snapshot.triples.subject[triples]
        objects = self._snapshot.triples.object[triples]
        has_valid_ends = self.usable_mask[subjects] & self.usable_mask[objects] & (subjects != objects)
        return self._count_filtered_papers(self._filters, triples) * has_valid_ends

    def compute_pair_weights(self, pairs: NDArray[np.int32], *, by_importance: bool) -> NDArray[np.int64]:
        """Return n_xy, the sum of the paper counts of the links of each of `pairs`.

        If `by_importance`, return the maximum importance of those links' statements before the cut-off, in percent.
        """
        snapshot = self._snapshot
        filters = self._filters
        weights = np.empty(len(pairs), np.int64)

        def weigh_chunk(chunk: slice) -> None:
            link_filter.weigh_pairs(
                snapshot.index, snapshot.first_dates, filters, pairs[chunk], by_importance, weights[chunk]
            )

        _run_chunks_in_parallel(weigh_chunk, len(pairs))
        return weights

    def _count_filtered_papers(self, filters: LinkFilter, triples: Indices) -> NDArray[np.int32]:
        """Return the number of papers before the cut-off of each of `triples`, or 0 if it fails `filters`."""
        snapshot = self._snapshot
        triples = triples.astype(np.int64)
        paper_counts = np.empty(len(triples), np.int32)

        def count_chunk(chunk: slice) -> None:
            link_filter.count_papers(snapshot.index, snapshot.first_dates, filters, triples[chunk], paper_counts[chunk])

        _run_chunks_in_parallel(count_chunk, len(triples))
        return paper_counts

    @property
    def link_filter(self) -> LinkFilter:
        """The criteria in the form that the kernels take."""
        return self._filters

    @locked_cached_property
    def _filters(self) -> LinkFilter:
        """The criteria in the form that the kernels take."""
        criteria = self._criteria
        triples = self._snapshot.triples
        flags_if_link, flags_if_stated, flags_if_hidden = _compute_predicate_flags(self._snapshot.predicates, criteria)
        kind = self._snapshot.index.kind
        if len(self.hidden_triples):
            kind = kind.copy()
            kind[self.hidden_triples] += 2 * len(self._snapshot.predicates)
        return LinkFilter(
            cutoff_day=self.cutoff_day,
            important=bool(criteria.important),
            abstracts=bool(criteria.abstracts),
            min_papers=criteria.min_papers,
            kind=make_read_only(kind),
            flags_if_link=_build_kind_table(flags_if_link, np.zeros_like(flags_if_link)),
            flags_if_stated=_build_kind_table(flags_if_stated, flags_if_hidden),
            roles=self.roles,
            support=triples.support,
            last_day=triples.statements.last_day,
            importance=triples.statements.importance,
        )


def build_id_mask(snapshot: Snapshot, concept_ids: Names) -> Mask:
    """Return whether each concept of `snapshot` has one of `concept_ids`."""
    if not concept_ids:
        return np.zeros(len(snapshot.concepts), bool)
    return pc.is_in(snapshot.concepts["id"], pa.array(concept_ids, pa.string())).to_numpy()


def build_type_mask(snapshot: Snapshot, type_codes: Sequence[str] | None) -> Mask:
    """Return whether each concept of `snapshot` has one of `type_codes`. None matches every concept."""
    mask = np.full(len(snapshot.concepts), type_codes is None)
    if type_codes:
        types = snapshot.concepts["types"]
        matching_concepts = pc.list_parent_indices(types).filter(pc.is_in(pc.list_flatten(types), pa.array(type_codes)))
        mask[matching_concepts.to_numpy()] = True
    return mask


def _compute_predicate_flags(
    predicates: list[str], criteria: ResolvedQuestion
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the flags that a triple gives if it is a link, if it is stated, and if it is stated but hidden.

    Each array has an element for each of `predicates`, oriented from the triple's subject.
    """

    def build_indicator(names: Names | None) -> np.ndarray:
        selected = set(predicates if names is None else names)
        return np.array([predicate in selected for predicate in predicates], np.int64)

    def build_hop_flags(flag: int, hop: Hop) -> np.ndarray:
        return flag * (build_indicator(hop.forward_predicates) + REVERSE * build_indicator(hop.reverse_predicates))

    flags_if_link = (
        build_hop_flags(FIRST_HOP, criteria.first_hop)
        + build_hop_flags(SECOND_HOP, criteria.second_hop)
        + build_hop_flags(LINK, criteria.build_hop())
    )
    is_concluding = build_indicator(criteria.concluding_predicates)
    if criteria.known == "any":
        known_flags = KNOWN * BOTH_DIRECTIONS * is_concluding
        return flags_if_link, known_flags, known_flags
    known_flag = KNOWN if criteria.direction == "stated" else KNOWN * BOTH_DIRECTIONS
    known_flags = known_flag * is_concluding
    flags_if_link += known_flags * build_indicator(criteria.predicates)
    return flags_if_link, np.zeros_like(known_flags), known_flags


def _build_kind_table(visible_flags: np.ndarray, hidden_flags: np.ndarray) -> NDArray[np.uint8]:
    """Convert flags per predicate, oriented from the subject, to flags per `LinkFilter.kind`, from the low concept."""
    flags = np.concatenate([visible_flags, hidden_flags])
    return np.column_stack([flags, reverse_flags(flags)]).ravel().astype(np.uint8)


def _run_chunks_in_parallel(process_chunk: Callable[[slice], object], item_count: int) -> None:
    """Call `process_chunk` on slices that partition `item_count` items."""
    chunk_size = _PAIRS_PER_THREAD
    if item_count <= chunk_size:
        process_chunk(slice(None))
        return

    def process_range(first: int, stop: int) -> None:
        process_chunk(slice(first * chunk_size, stop * chunk_size))

    run_ranges_in_parallel(process_range, np.arange(item_count // chunk_size + 2), steps_per_unit=30 * chunk_size)
