"""The options and the parameters of cypher/templates/pattern_macros.cypher.j2, for a long or signed pattern."""

from typing import Any

from ...cypher.options import QueryOptions
from ..resolved_question import ResolvedQuestion


def build_pattern_options(criteria: ResolvedQuestion) -> QueryOptions:
    """Return the options that replace those of other questions. The macros check the types of each position."""
    return QueryOptions(pattern_step_count=len(criteria.pattern_hops), has_three_hops=False, has_b_types=False)


def build_pattern_parameters(criteria: ResolvedQuestion) -> dict[str, Any]:
    """Return the parameters that describe the pattern of `criteria`, which must have one."""
    pattern = criteria.pattern
    assert pattern is not None
    signs = criteria.step_signs
    return {
        "steps": [
            {
                "forward": [name for name in forward if name in signs],
                "reverse": [name for name in reverse if name in signs],
            }
            for forward, reverse in criteria.pattern_hops
        ],
        "position_types": pattern.position_types,
        "negative_predicates": [name for name, sign in signs.items() if sign < 0],
        "sign": pattern.sign or 1,
    }
