"""Prediction by LightGBM's trees with the bit vectors of QuickScorer (Lucchese et al. 2015).

Each row has a bit for each leaf of a tree. A split that sends the row to the right clears the bits of its left subtree,
and the lowest bit that remains is the row's leaf. That takes no branch, so a split is applied to several rows per
instruction, and prediction is over ten times as fast as by `Booster.predict`, with the same result.
"""

from typing import Any, NamedTuple

import lightgbm
import numpy as np

from ...corpus.jit import compile_inline, compile_kernel

MAX_LEAF_COUNT = 32
MAX_CATEGORY_COUNT = 63
_BLOCK_ROW_COUNT = 256
# Multiplying a power of 2 by this de Bruijn sequence gives it distinct top 5 bits.
_DE_BRUIJN_SEQUENCE = 0x077CB531

_SPLIT_TYPE = np.dtype(
    [
        ("feature", np.int32),
        ("threshold", np.float32),
        ("is_missing_left", np.bool_),
        # For a categorical split, a bit for each category that goes left. Otherwise 0.
        ("left_categories", np.int64),
        ("remaining_leaves", np.uint32),
    ],
    align=True,
)


class Forest(NamedTuple):
    """The trees of a booster.

    Attributes:
        splits: The splits of all trees, of `_SPLIT_TYPE`.
        split_offsets: Shape (trees + 1,). The index of each tree's first split.
        leaf_values: Shape (trees, MAX_LEAF_COUNT). Each leaf's value, at the `_hash_leaf_bit` of its bit.
    """

    splits: np.ndarray
    split_offsets: np.ndarray
    leaf_values: np.ndarray


def build_forest(booster: lightgbm.Booster) -> Forest:
    """Convert `booster`, which has at most MAX_LEAF_COUNT leaves per tree and MAX_CATEGORY_COUNT categories."""
    trees = booster.dump_model()["tree_info"]
    splits = []
    split_offsets = [0]
    leaf_values = np.zeros((len(trees), MAX_LEAF_COUNT))

    def add_node(node: dict[str, Any], first_leaf: int) -> int:
        """Add the subtree `node`, whose leaves are numbered from `first_leaf`. Return the next leaf's number."""
        if "leaf_value" in node:
            leaf_values[len(split_offsets) - 1, _hash_leaf_bit(1 << first_leaf)] = node["leaf_value"]
            return first_leaf + 1
        first_right_leaf = add_node(node["left_child"], first_leaf)
        left_leaves = (1 << first_right_leaf) - (1 << first_leaf)
        splits.append((node["split_feature"], *_convert_condition(node), 0xFFFFFFFF - left_leaves))
        return add_node(node["right_child"], first_right_leaf)

    for tree in trees:
        add_node(tree["tree_structure"], 0)
        split_offsets.append(len(splits))
    return Forest(np.array(splits, _SPLIT_TYPE), np.array(split_offsets), leaf_values)


def predict_raw_scores(forest: Forest, inputs: np.ndarray) -> np.ndarray:
    """Return the sum of the leaf values of `forest` for each row of `inputs`, of shape (rows, features)."""
    scores = np.zeros(len(inputs))
    columns = np.require(inputs.T, np.float32, ["C_CONTIGUOUS", "WRITEABLE"])
    _add_leaf_values(forest, columns, np.empty(_BLOCK_ROW_COUNT, np.uint32), scores)
    return scores


def _convert_condition(node: dict[str, Any]) -> tuple[np.float32, bool, int]:
    """Return `threshold`, `is_missing_left` and `left_categories` of the split `node`."""
    if node["decision_type"] == "==":
        return np.float32(0), False, sum(1 << int(category) for category in str(node["threshold"]).split("||"))
    # Rounding down keeps the result of every comparison with a float32.
    threshold = np.float32(min(node["threshold"], float(np.finfo(np.float32).max)))
    if float(threshold) > node["threshold"]:
        threshold = np.nextafter(threshold, np.float32(-np.inf))
    # Where training saw no missing value, LightGBM reads one as 0.
    return threshold, node["default_left"] if node["missing_type"] == "NaN" else bool(threshold >= 0), 0


@compile_inline
def _hash_leaf_bit(bit: int) -> int:
    return (bit * _DE_BRUIJN_SEQUENCE & 0xFFFFFFFF) >> 27


@compile_kernel
def _add_leaf_values(forest: Forest, columns: np.ndarray, leaves: np.ndarray, scores: np.ndarray) -> None:
    all_leaves = np.uint32(0xFFFFFFFF)
    for first_row in range(0, len(scores), len(leaves)):
        block_scores = scores[first_row : first_row + len(leaves)]
        row_count = len(block_scores)
        for tree in range(len(forest.leaf_values)):
            for row in range(row_count):
                leaves[row] = all_leaves
            for index in range(forest.split_offsets[tree], forest.split_offsets[tree + 1]):
                split = forest.splits[index]
                values = columns[split.feature][first_row:]
                threshold = split.threshold
                remaining = split.remaining_leaves
                left_categories = split.left_categories
                if left_categories:
                    for row in range(row_count):
                        category = np.int32(values[row] if values[row] >= 0 else np.float32(MAX_CATEGORY_COUNT))
                        leaves[row] &= all_leaves if left_categories >> category & 1 else remaining
                elif split.is_missing_left:
                    for row in range(row_count):
                        leaves[row] &= remaining if values[row] > threshold else all_leaves
                else:
                    for row in range(row_count):
                        leaves[row] &= all_leaves if values[row] <= threshold else remaining
            leaf_values = forest.leaf_values[tree]
            for row in range(row_count):
                bits = np.int64(leaves[row])
                block_scores[row] += leaf_values[_hash_leaf_bit(bits & -bits)]
