"""The formulas of the untrained rankers, for the sparse engine. The macro `compute_score` has the same in Cypher.

k(x) is the number of concepts linked to x, and the sums run over the linking terms b of A and C. The examples rank the
candidates of A in this graph from `example_graph`, where each link has one paper and is labelled with its importance:

    A --0.9--> B1 --0.6--> C1        k(A) = 2    k(B1) = 2    k(C1) = 2
    A --0.5--> B2 --0.8--> C1                    k(B2) = 3    k(C2) = 1
               B2 --0.2--> C2

Importing this module loads neither NumPy nor Numba.
"""

from collections.abc import Callable
from dataclasses import dataclass

lazy import numpy as np

lazy from ..adjacency import Adjacency
lazy from ..kernels.top_k import CONSTANT, COUNT, FISHER, SUM

type DegreeFunction = Callable[[np.ndarray], np.ndarray]
"""Maps an array of degrees to an array of weights of the same shape."""

# `dataclass` evaluates the annotations of fields, which would resolve the lazy imports. A type alias defers them.
type LinkFunction = Callable[[Adjacency], np.ndarray]
"""Maps an adjacency to an array with a weight for each of its entries."""


@dataclass(frozen=True)
class Measure:
    """A ranker's formula: score(A, C) = base(A, C) * degree_factor(k(A)) * degree_factor(k(C)).

    Attributes:
        base: The kernel's constant for the base score: COUNT, SUM, FISHER or CONSTANT.
        term_weight: For SUM, maps k(b) to the summand of the linking term b.
        link_weight: For SUM, as an alternative to `term_weight`, returns a weight for each link. The summand is then
            the minimum of the weights of A - b and b - C.
        degree_factor: Maps k(A) and k(C) to factors of the score. None gives the factor 1.
        is_scaled_by_start: Whether the factor of k(A) always applies. If not, it applies only in a search of all pairs,
            where pairs with different starts are compared.
    """

    base: int
    term_weight: DegreeFunction | None = None
    link_weight: LinkFunction | None = None
    degree_factor: DegreeFunction | None = None
    is_scaled_by_start: bool = True


def build_linking_term_count() -> Measure:
    """Return the formula of `ltc`: the number of linking terms.

        score(A, C) = sum of 1

    References:
        Swanson and Smalheiser.

    Examples:
        C1 has the linking terms B1 and B2, and C2 has only B2.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("ltc")
        {'C1': 2.0, 'C2': 1.0}
    """
    return Measure(COUNT)


def build_adamic_adar() -> Measure:
    """Return the formula of `adamic-adar`, which discounts linking terms by the logarithm of their degree.

        score(A, C) = sum of 1 / ln k(b)

    References:
        Kastrin et al. (2016), in which it is the best single measure.

    Examples:
        C1 scores 1 / ln 2 + 1 / ln 3, and C2 scores 1 / ln 3.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("adamic-adar")
        {'C1': 2.353, 'C2': 0.91}
    """
    # A concept of degree 1 is never a linking term. The lower bound only avoids a division by zero.
    return Measure(SUM, term_weight=lambda degree: 1 / np.log(np.maximum(degree, 2)))


def build_resource_allocation() -> Measure:
    """Return the formula of `resource-allocation`, which discounts linking terms by their degree.

        score(A, C) = sum of 1 / k(b)

    References:
        Zhou, Lü and Zhang (2009).

    Examples:
        C1 scores 1/2 + 1/3, and C2 scores 1/3.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("resource-allocation")
        {'C1': 0.833, 'C2': 0.333}
    """
    return Measure(SUM, term_weight=lambda degree: 1 / degree)


def build_min_jaccard() -> Measure:
    """Return the formula of `min-jaccard`, which weights each path by the Jaccard index of its weaker link.

        score(A, C) = sum of min(J(A, b), J(b, C))
        J(x, y) = n_xy / (n_x + n_y - n_xy)

    n_xy sums the paper counts of the links between x and y, and n_x sums n_xy over all y.

    References:
        After the default of LION LBD (Pyysalo et al. 2019).

    Examples:
        C1 scores min(1/3, 1/3) + min(1/4, 1/4), and C2 scores min(1/4, 1/3).

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("min-jaccard")
        {'C1': 0.583, 'C2': 0.25}
    """
    return Measure(SUM, link_weight=lambda links: links.compute_jaccard())


def build_degree_weighted_path_count() -> Measure:
    """Return the formula of `dwpc`, which discounts each path by the degrees at both ends of both its links.

        score(A, C) = sum of (k(A) k(b)² k(C))^-0.4

    References:
        After Himmelstein and Baranzini (2015), and Mayers et al. (2019).

    Examples:
        C1 scores 16^-0.4 + 36^-0.4, and C2 scores 18^-0.4.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("dwpc")
        {'C1': 0.568, 'C2': 0.315}
    """
    return Measure(SUM, term_weight=lambda degree: degree**-0.8, degree_factor=lambda degree: degree**-0.4)


def build_fisher_test() -> Measure:
    """Return the formula of `fisher`: a one-sided hypergeometric test of the number of linking terms.

        score(A, C) = -ln P(X >= number of linking terms)

    X is the size of the intersection of two random sets, of k(A) and of k(C) concepts, out of all linked concepts.
    Where only some concepts or links may be part of a path, the three numbers count only those: see `EligibleCounts`.

    References:
        After SKiM and ALBD.

    Examples:
        There are 5 linked concepts. For C1, two random sets of 2 are equal with probability 1/10. For C2, a random
        concept is in a set of 2 with probability 2/5.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("fisher")
        {'C1': 2.303, 'C2': 0.916}
    """
    return Measure(FISHER)


def build_importance_sum() -> Measure:
    """Return the formula of `importance`, which weights each path by the importance of its weaker link.

        score(A, C) = sum of min(I(A, b), I(b, C))

    I(x, y) is the highest importance, from 0 to 1, of a link between x and y before the cut-off, or 0 if it is
    unscored.

    Examples:
        C1 scores min(0.9, 0.6) + min(0.5, 0.8), and C2 scores min(0.5, 0.2).

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("importance")
        {'C1': 1.1, 'C2': 0.2}
    """
    return Measure(SUM, link_weight=lambda links: links.importance / 100)


def build_popularity() -> Measure:
    """Return the formula of `popularity`, the baseline, which ignores the linking terms.

        score(A, C) = k(C), or k(A) k(C) in a search of all pairs

    Examples:
        C1 has two neighbours, and C2 has one.

        >>> from semlbd.lbd.rankers.example_graph import rank_example
        >>> rank_example("popularity")
        {'C1': 2.0, 'C2': 1.0}
    """
    return Measure(CONSTANT, degree_factor=lambda degree: degree.astype(float), is_scaled_by_start=False)
