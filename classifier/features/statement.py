"""The statement features of Preiss (2021)."""

import numpy as np
import pyarrow as pa

from .documents import Documents
from .groups import Groups, convert_to_floats, take_or_nan
from .sections import SECTION_KINDS
from .textrank import rank_sentences

SECTION_COLUMNS = [f"in_{kind}" for kind in SECTION_KINDS]

Features = dict[str, np.ndarray | pa.Array | pa.ChunkedArray]
"""Columns by name, with a row per target. A numpy column has NaN where the value is missing."""


def compute_statement_features(documents: Documents) -> Features:
    """Return the features of each target of `documents`."""
    targets = documents.targets
    mentions = documents.mentions
    target_mentions = Groups(mentions.statements[mentions.is_target], len(targets.table))
    sentence_ranks = take_or_nan(rank_sentences(documents.sentences), mentions.sentences[mentions.is_target])
    features: Features = {"mentions": target_mentions.sizes, "textrank": target_mentions.compute_min(sentence_ranks)}
    kinds = mentions.kinds[mentions.is_target]
    has_kind = target_mentions.compute_sum(kinds >= 0) > 0
    for kind, name in enumerate(SECTION_COLUMNS):
        features[name] = np.where(has_kind, target_mentions.compute_sum(kinds == kind), np.nan)
    features["paper_mentions"] = mentions.documents.sizes[targets.documents.indices]
    for role, concepts, paper_counts in zip(
        ("subject", "object"), targets.concepts, count_concept_papers(documents), strict=True
    ):
        features[f"{role}_papers"] = paper_counts
        features[f"{role}_sources"] = documents.concepts["sources"].take(concepts)
        features[f"{role}_depth"] = convert_to_floats(documents.concepts["depth"])[concepts]
    return features


def count_concept_papers(documents: Documents) -> np.ndarray:
    """Return the paper counts of each target's subject and object, of shape (2, targets).

    A concept's paper count is its count at training time, plus 1 if the current paper was not counted then. The feature
    therefore has the same distribution for new papers as for training papers.
    """
    training_counts = documents.concepts["papers"].fill_null(0).to_numpy()[documents.targets.concepts]
    return np.maximum(training_counts + ~documents.targets.table["is_counted"].to_numpy(), 1)
