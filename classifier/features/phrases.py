"""How a statement is phrased: the words before, between and after its concepts, and those next to each concept.

A finding tends to join its concepts with a verb, whereas background is named in passing, as in "X-induced Y" or "X, a Y
inhibitor". The patterns are for lower-case English.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..kernels import strings
from .groups import Groups, convert_to_floats, encode_values
from .occurrences import Contexts, Occurrences, TargetSentences
from .sentence_features import CUE_PATTERNS

_VERB_PATTERN = r"\b(\w{3,}ed|was|were|is|are|\w+ates|inhibits|induces|promotes|prevents|causes|reduces|increases)\b"
_GAP_PATTERNS = {
    "verb": _VERB_PATTERN,
    "change": CUE_PATTERNS["change"],
    "association": r"associat|correlat|effect|role|risk",
    "modifier": r"^\W*(induced|associated|related|mediated|dependent|treated)\W*$",
    "apposition": r"^\s*[(,] ?(an?|the)?\b",
    "conjunction": r"^\W*(and|or)?\W*$",
    "parenthesis": r"[()]",
}
_PREFIX_PATTERNS = {"verb": _VERB_PATTERN, "change": CUE_PATTERNS["change"], "that": r"\bthat\b"}
_SUFFIX_PATTERNS = {"verb": _VERB_PATTERN, "change": CUE_PATTERNS["change"]}

# These match the two tokens before, and the two tokens after, an occurrence of a concept.
_PRECEDING_PATTERNS = {
    "opens_sentence": r"^\W*$",
    "after_parenthesis": r"\([^)]*$",
    "after_verb": r"(\w+ed|increase in|decrease in) (the )?$",
    "after_topic": r"(effects? of|role of|risk of|associated with|due to|developed|caused by)\W*$",
    "after_population": r"((patients?|rats?|mice|subjects|treated) with|model of|induced|treatment (of|for|with))\W*$",
    "after_conjunction": r"(,|and|or|/) ?$",
}
_FOLLOWING_PATTERNS = {
    "before_agent": r"(inhibitor|agonist|blocker|receptor|kinase|pathway|signal)",
    "before_model": r"^\W*(induced|treated|fed|stimulated|exposed|challenged|infected|model|patient|rat|mice|cell)",
    "before_measure": r"^\W*(expression|level|activit|mrna|protein|phosphoryl|production|concentration)",
    "before_apposition": r"^\W*(is |are )?(an?|the|which)\b",
}
_EARLY_POSITION = 1 / 3
_MIN_CLAUSE_LENGTH = 13


def describe_phrasing(members: TargetSentences, sentence_columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Return the phrasing features of each target.

    Args:
        members: The sentences of each target.
        sentence_columns: The result of `describe_sentences`.
    """
    targets = members.targets
    columns = {
        f"{part}_{name}": matches
        for part, texts, patterns in [
            ("prefix", members.prefix_texts, _PREFIX_PATTERNS),
            ("gap", members.gap_texts, _GAP_PATTERNS),
            ("suffix", members.suffix_texts, _SUFFIX_PATTERNS),
        ]
        for name, matches in _match_patterns(texts, patterns).items()
    }
    gaps = convert_to_floats(pc.utf8_length(members.gap_texts))
    columns |= {
        "gap_mean": gaps,
        "prefix_length": members.first_starts,
        "suffix_length": convert_to_floats(pc.utf8_length(members.suffix_texts)),
    }
    features = {name: targets.compute_mean(values) for name, values in columns.items()}

    def select_values(values: np.ndarray, mask: np.ndarray) -> np.ndarray:
        return np.where(mask, values, np.nan)

    has_pair = ~np.isnan(gaps)
    is_title = sentence_columns["is_title"][members.sentences] == 1
    positions = select_values(sentence_columns["position"][members.sentences], has_pair)
    is_last = positions == targets.compute_max(positions)[targets.indices]
    positions_after_title = select_values(positions, ~is_title)
    is_clause = (columns["gap_verb"] == 1) & (gaps >= _MIN_CLAUSE_LENGTH)
    last_members = targets.select_rows(is_last)
    return (
        features
        | {
            "gap_max": targets.compute_max(gaps),
            "gap_in_title": targets.compute_min(select_values(gaps, is_title)),
            "last_clause_at": targets.compute_max(select_values(positions, is_clause)),
            "first_shared_at": targets.compute_min(positions_after_title),
            "mean_shared_at": targets.compute_mean(positions_after_title),
            "early_shared_count": targets.compute_sum(positions_after_title < _EARLY_POSITION).astype(np.int64),
            "last_shared_gap": last_members.compute_mean(gaps[is_last]),
        }
        | {
            f"last_shared_{cue}": last_members.compute_mean(sentence_columns[cue][members.sentences[is_last]])
            for cue in CUE_PATTERNS
        }
    )


def describe_contexts(contexts: Contexts) -> dict[str, np.ndarray]:
    """Return, for each concept of `contexts`, the share of its occurrences with each kind of adjacent words."""
    columns = {}
    for texts, patterns in [
        (contexts.preceding_texts, _PRECEDING_PATTERNS),
        (contexts.following_texts, _FOLLOWING_PATTERNS),
    ]:
        # Two tokens take few distinct values.
        indices, distinct_texts = encode_values(texts)
        columns |= {name: matches[indices] for name, matches in _match_patterns(distinct_texts, patterns).items()}
    return {name: contexts.concepts.compute_mean(matches) for name, matches in columns.items()}


def describe_occurrences(
    sentence_texts: pa.Array, is_title: np.ndarray, occurrences: Occurrences, concepts: Groups
) -> dict[str, np.ndarray]:
    """Return how often, with what words and where in a sentence each of `concepts`, which group `occurrences`, occurs.

    `sentence_texts` and `is_title` have an element for each sentence.
    """
    is_found = ~np.isnan(occurrences.starts + occurrences.stops)
    sentences, _, starts, stops = (column[is_found] for column in occurrences)
    concepts = concepts.select_rows(is_found)
    words = strings.slice_characters(sentence_texts.take(sentences), starts, stops)
    offsets = starts / np.maximum(convert_to_floats(pc.utf8_length(sentence_texts)), 1)[sentences]
    return {
        "occurrences": np.where(concepts.sizes, concepts.sizes, np.nan),
        "name_length": concepts.compute_mean(stops - starts),
        "name_has_digit": concepts.compute_mean(convert_to_floats(pc.match_substring_regex(words, r"\d"))),
        "offset": concepts.compute_mean(offsets),
        "title_offset": concepts.compute_min(np.where(is_title[sentences] == 1, offsets, np.nan)),
    }


def _match_patterns(texts: pa.Array, patterns: dict[str, str]) -> dict[str, np.ndarray]:
    """Return for each of `patterns` whether it matches each of `texts`, as 0 or 1, or NaN for a null."""
    lower_texts = pc.ascii_lower(texts)
    return {name: convert_to_floats(pc.match_substring_regex(lower_texts, regex)) for name, regex in patterns.items()}
