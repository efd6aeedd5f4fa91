"""The rankers that a question may choose. Commands, the explorer, evaluation and both engines read this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from . import formulas
from .formulas import Measure

Ranker = Literal[
    "hybrid",
    "ltc",
    "adamic-adar",
    "resource-allocation",
    "min-jaccard",
    "dwpc",
    "fisher",
    "importance",
    "popularity",
    "learned",
]
"""The keys of RANKERS, as a type."""


@dataclass(frozen=True)
class RankerSpec:
    """The properties of one ranker.

    Attributes:
        description: What it ranks first, as a noun phrase.
        build_measure: Returns its formula over the linking terms, if its `kind` is "formula".
        kind: "formula", "walk" for a score of the flows in `walks`, or "trained" for a model of the corpus's past.
        reads_scores: Whether it needs importance scores.
        needs_two_hops: Whether its formula has no meaning for the paths of a long or signed pattern.
        is_baseline: Whether every evaluation includes it for comparison.
    """

    description: str
    build_measure: Callable[[], Measure] | None = None
    kind: Literal["formula", "walk", "trained"] = "formula"
    reads_scores: bool = False
    needs_two_hops: bool = False
    is_baseline: bool = False

    def get_measure(self) -> Measure:
        """Return the formula of a ranker whose `kind` is "formula"."""
        assert self.build_measure is not None
        return self.build_measure()

    @property
    def is_trained(self) -> bool:
        """Whether it is a trained model, which runs only in the sparse engine and gives asymmetric scores."""
        return self.kind == "trained"

    @property
    def default_hops(self) -> int:
        """How far a candidate may lie, unless the question says so."""
        return 2 if self.kind == "formula" else 3


RANKERS: dict[Ranker, RankerSpec] = {
    "hybrid": RankerSpec("many strong, recent and specific paths of two or three links", kind="walk"),
    "ltc": RankerSpec("the most linking terms", formulas.build_linking_term_count),
    "adamic-adar": RankerSpec("many linking terms, the rarer the better", formulas.build_adamic_adar),
    "resource-allocation": RankerSpec("rare linking terms above all", formulas.build_resource_allocation),
    "min-jaccard": RankerSpec(
        "linking terms that are specific to both ends", formulas.build_min_jaccard, needs_two_hops=True
    ),
    "dwpc": RankerSpec("paths that avoid well-connected concepts", formulas.build_degree_weighted_path_count),
    "fisher": RankerSpec("more linking terms than chance would give", formulas.build_fisher_test, needs_two_hops=True),
    "importance": RankerSpec(
        "paths of links that were a paper's own finding",
        formulas.build_importance_sum,
        reads_scores=True,
        needs_two_hops=True,
    ),
    "popularity": RankerSpec(
        "the best-connected concepts, whatever the start", formulas.build_popularity, is_baseline=True
    ),
    "learned": RankerSpec("what came true in this corpus's past", kind="trained"),
}

COUNTING_RANKER: Ranker = "ltc"
"""The cheapest ranker, for callers that need the candidates but not their order."""

DEFAULT_RANKER: Ranker = "hybrid"

DEFAULT_TWO_HOP_RANKER: Ranker = "fisher"
"""The default for the papers' method, for patterns of two steps, and for whole lists of pairs."""

DEFAULT_RESTRICTED_RANKER: Ranker = "adamic-adar"
"""Replaces it where only some paths count. `fisher` expects the linking terms of all links, so it would score 0."""
