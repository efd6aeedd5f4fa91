"""The options that select the optional clauses of a query. Each is a variable in the templates."""

from enum import StrEnum
from typing import TypedDict


class CypherRanker(StrEnum):
    """The rankers that have a formula in Cypher.

    Templates compare with the members, as in `ranker == Ranker.FISHER`, so that a misspelt name raises an error.
    """

    HYBRID = "hybrid"
    LTC = "ltc"
    ADAMIC_ADAR = "adamic-adar"
    RESOURCE_ALLOCATION = "resource-allocation"
    MIN_JACCARD = "min-jaccard"
    DWPC = "dwpc"
    FISHER = "fisher"
    IMPORTANCE = "importance"
    POPULARITY = "popularity"


class QueryOptions(TypedDict, total=False):
    """The keyword arguments of `render_query`. An omitted option is False, or None for `ranker`.

    Options decide which clauses a query has. The values that those clauses compare with are query parameters.

    Attributes:
        has_user_data: The graph may hold nodes and relationships that semlbd did not write.
        has_known_triples: The graph may hold `(:SemlbdKnown)` nodes.
        has_cutoff: Only statements before the date `$before` count.
        has_cutoff_variable: That date is in the Cypher variable `before`, and not in a parameter.
        has_min_papers: A link needs `$min_papers` papers.
        requires_important: A link needs an important statement.
        requires_abstract: A link needs a statement from an abstract.
        includes_generic: Generic concepts are usable.
        has_hidden_concepts: The concepts in `$hidden_concepts` are excluded.
        has_hidden_triples: The triples in `$hidden_triples` are not links.
        has_via_types: A linking term needs a semantic type in `$via_types`.
        has_target_types: A candidate needs a semantic type in `$target_types`.
        has_targets: A candidate's id must be in `$targets`.
        has_excluded_via: A linking term's id must not be in `$exclude_via`.
        has_max_via_degree: A linking term has at most `$max_via_degree` neighbours.
        has_excluded_types: Neither a linking term nor a candidate has a semantic type in `$exclude_types`.
        has_three_hops: A candidate may also lie three hops from the start.
        has_several_groups: The concepts are in more than one semantic group, so `hybrid` computes affinities.
        has_pattern: The question has a pattern, so the first and the second hop may differ.
        pattern_step_count: The length of a pattern that has a sign or more than two steps, and otherwise 0.
        has_a_types: A path's A needs a semantic type in `$a_types`.
        has_b_types: A path's B needs a semantic type in `$b_types`.
        has_c_types: A path's C needs a semantic type in `$c_types`.
        has_first_hop_forward: The predicate list `$first_hop_forward` is not empty.
        has_first_hop_reverse: The predicate list `$first_hop_reverse` is not empty.
        has_second_hop_reverse: The predicate list `$second_hop_reverse` is not empty.
        is_symmetric: Every link may be followed in both directions, as any hop.
        is_forward_only: Paths from the candidate back to the start are not searched.
        has_concluding_predicates: Only the predicates in `$concluding` make a pair known.
        known_requires_link: Only a link makes a pair known, and not every statement.
        has_stated_direction: A link is followed only from its subject to its object.
        ranker: The formula that scores the candidates of `discovery/discover`.
        reads_term_degree: That formula reads the degree of each linking term.
        reads_link_weights: That formula reads the weights of the links A - B and B - C.
        returns_rows: `discovery/discover` returns a row per candidate, and not one row of lists.
        returns_paths: A discovery query returns a row per result, with a few paths for Browser to draw.
        matches_paper: `discovery/statements` selects by `$paper`, and not by the pair `$x` and `$y`.
        matches_all_concepts: `publish/concept_nodes` selects every concept, and not only those in `$ids`.
        matches_retired: `publish/triple_keys` selects the retired relationships, and not the triples in `$rows`.
        matches_subject_only: `publish/triple_keys` selects every triple of each subject in `$rows`.
        omits_papers: `export/triples` omits the column `papers`.
    """

    has_user_data: bool
    has_known_triples: bool
    has_cutoff: bool
    has_cutoff_variable: bool
    has_min_papers: bool
    requires_important: bool
    requires_abstract: bool
    includes_generic: bool
    has_hidden_concepts: bool
    has_hidden_triples: bool
    has_via_types: bool
    has_target_types: bool
    has_targets: bool
    has_excluded_via: bool
    has_max_via_degree: bool
    has_excluded_types: bool
    has_three_hops: bool
    has_several_groups: bool
    has_pattern: bool
    pattern_step_count: int
    has_a_types: bool
    has_b_types: bool
    has_c_types: bool
    has_first_hop_forward: bool
    has_first_hop_reverse: bool
    has_second_hop_reverse: bool
    is_symmetric: bool
    is_forward_only: bool
    has_concluding_predicates: bool
    known_requires_link: bool
    has_stated_direction: bool
    ranker: CypherRanker | None
    reads_term_degree: bool
    reads_link_weights: bool
    returns_rows: bool
    returns_paths: bool
    matches_paper: bool
    matches_all_concepts: bool
    matches_retired: bool
    matches_subject_only: bool
    omits_papers: bool


DEFAULT_OPTIONS = dict.fromkeys(QueryOptions.__optional_keys__, False) | {"ranker": None}
