"""Gold standards: the pairs that were first stated after a cut-off."""

from copy import copy
from datetime import date

import numpy as np
import pandas as pd

from ..lbd import candidate_pairs
from ..lbd.future_links import FutureLinks
from ..lbd.graph_view import GraphView
from ..lbd.pair_keys import PairKeys, decode_pairs, is_in_sorted
from .external_gold import ExternalGold
from .lift import Cells, compute_hit_rates
from .metrics import compute_precision
from .pair_scope import PairScope


class GoldStandard:
    """The pairs that are stated within a time window, were not known at its start, and pass a question's filters.

    Attributes:
        view: The question, whose date is the start of the window.
        scope: The pairs that the question could return. No gold standard has a pair outside it.
        pairs: The sorted pairs of each gold standard: `all`, `abstract`, `important` and, if given, `external`.
        sizes: The number of pairs in each. That of `external` may include pairs that the graph cannot represent.
    """

    def __init__(self, view: GraphView, until: date | None, external: ExternalGold | None) -> None:
        """Find the new pairs of `view` before `until`, or with no end if it is None, and those of `external`."""
        self.view = view
        self._until = until
        self._external = external
        future_links = FutureLinks(view, until)
        statements = view.snapshot.triples.statements
        self.scope = PairScope.for_graph(view)
        self.pairs: dict[str, PairKeys] = {}
        for name, statement_mask in [
            ("all", True),
            ("abstract", statements.in_abstract),
            ("important", statements.importance >= view.snapshot.scoring.threshold),
        ]:
            keys = future_links.find_pairs(statement_mask)
            self.pairs[name] = keys[self.scope.contains(*decode_pairs(keys))]
        self.sizes = {name: len(keys) for name, keys in self.pairs.items()}
        if external:
            self.pairs["external"], self.sizes["external"] = external.find_new_pairs(view, self.scope)

    def replace_view(self, view: GraphView) -> GoldStandard:
        """Return the gold standard for `view`, which must have the same cut-off, scope and order of pairs.

        The pairs are reused, unless only links make a pair known.
        """
        if view.criteria.known == "links":
            return GoldStandard(view, self._until, self._external)
        gold = copy(self)
        gold.view = view
        return gold

    def get_all_pairs(self) -> PairKeys:
        """Return the sorted union of the pairs of all gold standards."""
        keys = self.pairs["all"]
        external_keys = self.pairs.get("external")
        if external_keys is None:
            return keys
        return np.sort(np.concatenate([keys, external_keys[~is_in_sorted(external_keys, keys)]]))

    def compute_chance_precisions(self) -> np.ndarray:
        """Return each gold standard's share of the unlinked pairs in the scope whose two concepts have links."""
        bins = (self.view.degree > 0).astype(np.int32)
        return compute_hit_rates(self.view, self.scope, Cells(bins, bins), self.pairs.values())[:, -1]

    def compute_precision_table(self) -> tuple[int, pd.DataFrame]:
        """Measure all candidate pairs of the question against each gold standard.

        Returns:
            The number of candidate pairs, and a row per gold standard: `size`, the keys of `compute_precision`, `reach`
            (the share of its pairs that are candidates) and `model_labelled` (whether a classifier selected them).
        """
        keys = self.get_all_pairs()
        candidate_count, is_candidate = candidate_pairs.count_and_probe_pairs(self.view, *decode_pairs(keys))
        rows = []
        for name, size in self.sizes.items():
            hit_count = int(is_in_sorted(self.pairs[name], keys[is_candidate]).sum())
            rows.append(
                {
                    "size": size,
                    **compute_precision(hit_count, candidate_count),
                    "reach": hit_count / size if size else np.nan,
                    "model_labelled": name == "important" and self.view.snapshot.scoring.model is not None,
                }
            )
        return candidate_count, pd.DataFrame(rows, pd.Index(list(self.sizes), name="gold"))
