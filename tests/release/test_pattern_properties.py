"""Long and signed patterns in both engines, against the reference implementation."""

from support.contracts.patterns import assert_pattern_matches_reference, iterate_references


def test_both_engines_match_reference(external_workspace, tmp_path):
    for reference in iterate_references(external_workspace, tmp_path, seed=1, step_counts=[2, 3, 4]):
        for engine in ("sparse", "cypher"):
            assert_pattern_matches_reference(external_workspace, reference, engine)
