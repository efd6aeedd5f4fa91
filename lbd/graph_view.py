"""A snapshot as one question sees it. This is the input of the sparse engine."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .filtered_links import FilteredLinks, build_id_mask, build_type_mask
from .graph_view_cache import LearnedRankerCache
from .kernels.flags import KNOWN, REVERSE
from .kernels.known_filter import KnownFilter, is_counted
from .kernels.link_filter import LinkFilter
from .kernels.pattern_steps import PatternLinks
from .link_weights import LinkWeights
from .locked_property import locked_cached_property
from .pair_keys import decode_pairs, encode_pairs
from .resolved_question import ResolvedQuestion
from .snapshot.hierarchy import HierarchyIndex
from .snapshot.model import Snapshot
from .snapshot.triples import Indices, Mask, get_row_entries
lazy from .rankers.learned.ranker import LearnedRanker


class GraphView:
    """A question's filtered links, targets and ranker. Threads may share it.

    Attributes:
        snapshot: The unfiltered graph.
        criteria: The question.
        learned_rankers: The cache that the views of one snapshot share.
        concept_count: The number of concepts in `snapshot`, which is the length of every mask and total.
        cutoff_day: The day number of the question's cut-off, or NEVER.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        criteria: ResolvedQuestion,
        learned_rankers: LearnedRankerCache | None = None,
        *,
        links: FilteredLinks | None = None,
    ) -> None:
        """Filter `snapshot` by `criteria`, or reuse `links`, which must be valid for both."""
        self.snapshot = snapshot
        self.criteria = criteria
        self.learned_rankers = learned_rankers or LearnedRankerCache()
        self.concept_count = len(snapshot.concepts)
        self._links = links or FilteredLinks(snapshot, criteria)
        self.cutoff_day = self._links.cutoff_day

    def replace_criteria(self, **changes: Any) -> GraphView:
        """Return the view with `changes` to its criteria. If only the ranker or targets change, it shares the links."""
        criteria = replace(self.criteria, **changes)
        if criteria == self.criteria:
            return self
        links = self._links if self.has_same_links(criteria) else None
        return GraphView(self.snapshot, criteria, self.learned_rankers, links=links)

    def get_learned_ranker(self) -> LearnedRanker:
        """Return the trained ranker of this view."""
        return self.learned_rankers.get_ranker(self)

    def has_same_links(self, criteria: ResolvedQuestion) -> bool:
        """Return whether `criteria` differs from this view's criteria in at most the ranker and the targets."""
        return self._links.is_valid_for(criteria)

    @locked_cached_property
    def target_mask(self) -> Mask:
        """Whether each concept may be a candidate."""
        mask = self.usable_mask & build_type_mask(self.snapshot, self.criteria.target_types)
        mask &= ~build_type_mask(self.snapshot, self.criteria.exclude_types or ())
        if self.criteria.targets is not None:
            mask &= build_id_mask(self.snapshot, self.criteria.targets)
        return mask

    @property
    def usable_mask(self) -> Mask:
        """Whether each concept is neither hidden nor excluded as generic."""
        return self._links.usable_mask

    @property
    def via_mask(self) -> Mask:
        """Whether each concept passes the question's filters on linking terms, apart from those of the pattern."""
        return self._links.via_mask

    @property
    def weights(self) -> LinkWeights:
        """The weights that walks follow."""
        return self._links.weights

    @property
    def pattern_position_masks(self) -> Mask:
        """Shape (steps + 1, concepts). Whether each concept may stand at each position of the pattern, from A to C."""
        return self._links.pattern_position_masks

    @property
    def pattern_links(self) -> PatternLinks:
        """The links that fit a step of the question's pattern, which must not be None."""
        return self._links.pattern_links

    @property
    def link_filter(self) -> LinkFilter:
        """The criteria in the form that the kernels take."""
        return self._links.link_filter

    @property
    def hidden_triples(self) -> Indices:
        """The indices of the hidden triples."""
        return self._links.hidden_triples

    @property
    def roles(self) -> NDArray[np.uint8]:
        """The flags that each concept's types allow, oriented from that concept."""
        return self._links.roles

    @property
    def hierarchy(self) -> HierarchyIndex:
        """Each concept's relatives, as of the cut-off and without hidden triples."""
        return self._links.hierarchy

    @property
    def flags(self) -> NDArray[np.uint8]:
        """Shape (pairs,). The bits of `kernels.flags`, where x is the pair's low concept.

        KNOWN reflects statements only. A pair is also known if an entry of `known_filter` joins it.
        """
        return self._links.flagged_pairs.flags

    @property
    def known_filter(self) -> KnownFilter:
        """The known triples that make their pair known, in both directions."""
        return self._links.known_filter

    @property
    def joining_filter(self) -> KnownFilter:
        """`known_filter` with every predicate, also those that the pattern does not conclude."""
        return self._links.build_known_filter(None)

    @property
    def degree(self) -> NDArray[np.int64]:
        """k(x): the number of concepts that are linked to each concept x."""
        return self._links.flagged_pairs.degree

    @property
    def strength(self) -> NDArray[np.int64]:
        """n_x: the sum of the paper counts of the links of each concept x."""
        return self._links.flagged_pairs.strength

    def find_flagged_pairs(self, flag: int) -> tuple[Indices, Indices]:
        """Return the concept indices x and y of every ordered pair that has `flag` in the direction from x to y.

        For KNOWN, that includes the pairs of known triples. Each pair is listed once.
        """
        index = self.snapshot.index
        from_low = self.flags & flag != 0
        from_high = self.flags & flag * REVERSE != 0
        x = np.concatenate([index.low[from_low], index.high[from_high]])
        y = np.concatenate([index.high[from_low], index.low[from_high]])
        if flag != KNOWN or not self.known_filter.kind_mask.any():
            return x, y
        subjects, objects = self.find_known_triple_pairs()
        keys = encode_pairs(np.concatenate([x, subjects, objects]), np.concatenate([y, objects, subjects]))
        keys.sort()
        return decode_pairs(keys[np.diff(keys, prepend=-1) != 0])

    def find_known_triple_pairs(self) -> tuple[Indices, Indices]:
        """Return the subjects and the objects of the triples in `known_filter`, sorted by subject and then object.

        Self-loops and concepts that are not usable are left out.
        """
        subjects, predicates, objects, not_before = self.snapshot.known_triples
        mask = self.known_filter.kind_mask[::2][predicates] & (not_before < self.cutoff_day)
        mask &= self.usable_mask[subjects] & self.usable_mask[objects] & (subjects != objects)
        return subjects[mask], objects[mask]

    def find_known_concepts(self, members: Sequence[int]) -> Indices:
        """Return the sorted concepts outside `members` that form a known pair with one, and so are no candidates."""
        index = self.snapshot.index
        entries = get_row_entries(index.concept_indptr, np.array(members))
        pairs = index.pair[entries]
        neighbours = index.neighbour[entries]
        known_flags = np.where(neighbours == index.low[pairs], KNOWN * REVERSE, KNOWN)
        stated_concepts = neighbours[self.flags[pairs] & known_flags != 0]
        known_index = self.snapshot.known_index
        known_entries = get_row_entries(known_index.indptr, np.array(members))
        known_concepts = known_index.neighbour[known_entries[is_counted(self.known_filter, known_entries)]]
        return np.setdiff1d(np.append(stated_concepts, known_concepts[self.usable_mask[known_concepts]]), members)

    def compute_weights(self, paper_decay: float) -> LinkWeights:
        """Return `weights` as they would be if a paper's weight fell by the factor `paper_decay` each year."""
        return self._links.compute_weights(paper_decay)

    def count_papers(self, triples: Indices) -> NDArray[np.int32]:
        """Return the number of papers before the cut-off of each of `triples`, or 0 if it is not a link."""
        return self._links.count_papers(triples)

    def compute_pair_weights(self, pairs: NDArray[np.int32], *, by_importance: bool) -> NDArray[np.int64]:
        """Return the paper total n_xy of each of `pairs`, or if `by_importance` its maximum importance in percent."""
        return self._links.compute_pair_weights(pairs, by_importance=by_importance)
