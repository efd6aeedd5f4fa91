"""Find the longest of a lexicon's patterns in texts, with an Aho-Corasick automaton over token ids."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from .lexicon import BYTES_PER_TOKEN, PAIR_HASH_COUNT, UNKNOWN_TOKEN, Lexicon, encode_tokens, hash_pairs
from .tokens import decode_spelling, index_spans, split_tokens
from .word_forms import normalize_word

MAX_CACHE_SIZE = 500_000
_NO_PATTERN = -1


class Matches(NamedTuple):
    """The matches in several texts, in order. They do not overlap.

    Attributes:
        text_indices: The index of each match's text. Shape (matches,).
        starts: The offset of each match in its text. Shape (matches,).
        stops: The offset after each match. Shape (matches,).
        surface_indices: The index of each match in `surfaces`. Shape (matches,).
        surfaces: The distinct matched texts, as `decode_spelling` reads them.
        pattern_indices: The row in the lexicon's patterns that each of `surfaces` matches. Shape (surfaces,).
    """

    text_indices: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    surface_indices: np.ndarray
    surfaces: list[bytes]
    pattern_indices: np.ndarray


class Matcher:
    """Searches texts for a lexicon's patterns.

    An automaton of all of MeSH takes seconds to build in each process. Each call therefore builds one of only the
    phrases whose first and last pairs of tokens occur in its texts. Patterns of one token are looked up in an array.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        """Search for the patterns of `lexicon`."""
        tokens = lexicon.tokens["token"].to_pylist()
        self._id_by_token = dict(zip(tokens, range(len(tokens)), strict=True))
        self._get_token_id = lru_cache(MAX_CACHE_SIZE)(self._look_up_spelling)
        self._patterns = lexicon.patterns["pattern"]
        sole_tokens = lexicon.patterns["sole_token"].to_numpy()
        phrase_count = np.count_nonzero(sole_tokens == UNKNOWN_TOKEN)
        self._first_pairs = lexicon.patterns["first_pair"].to_numpy()[:phrase_count]
        self._last_pairs = lexicon.patterns["last_pair"].to_numpy()[:phrase_count]
        self._pattern_by_token = np.full(len(tokens), _NO_PATTERN, np.int32)
        self._pattern_by_token[sole_tokens[phrase_count:]] = np.arange(phrase_count, len(sole_tokens))

    def find_matches(self, texts: Sequence[str]) -> Matches:
        """Return the leftmost longest matches in `texts` that start and end with a whole word."""
        tokens = split_tokens(texts)
        token_ids = np.fromiter(map(self._get_token_id, tokens.spellings), np.uint32)[tokens.spelling_indices]
        first_tokens, last_tokens, pattern_indices = self._match_tokens(token_ids)
        # CD is no mention in CD4.
        is_whole = ~(tokens.continues_word[first_tokens] | tokens.continues_word[last_tokens + 1])
        starts = tokens.starts[first_tokens[is_whole]]
        stops = tokens.stops[last_tokens[is_whole]]
        text_indices = np.searchsorted(tokens.text_offsets, starts, "right") - 1
        offsets = tokens.text_offsets[text_indices]
        surfaces, surface_indices = index_spans(tokens.codes, starts, stops)
        surface_patterns = np.zeros(len(surfaces), np.int64)
        surface_patterns[surface_indices] = pattern_indices[is_whole]
        return Matches(text_indices, starts - offsets, stops - offsets, surface_indices, surfaces, surface_patterns)

    def _match_tokens(self, token_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the first token, the last token and the pattern of each match in `token_ids`."""
        selected = self._select_phrases(token_ids)
        automaton = BytesAhoCorasick(
            self._patterns.take(selected).to_pylist(), MatchKind.LeftmostLongest, Implementation.ContiguousNFA
        )
        found = automaton.find_matches_as_indexes(encode_tokens(token_ids))
        phrases, starts, stops = np.fromiter(chain.from_iterable(found), np.int64, 3 * len(found)).reshape(-1, 3).T
        starts = starts // BYTES_PER_TOKEN
        stops = stops // BYTES_PER_TOKEN
        # By token: the pattern and the length of the match that starts there.
        pattern_indices = self._pattern_by_token[token_ids]
        pattern_indices[starts] = selected[phrases]
        lengths = np.ones(len(token_ids), np.int64)
        lengths[starts] = stops - starts
        first_tokens = np.flatnonzero(pattern_indices != _NO_PATTERN)
        last_tokens = first_tokens + lengths[first_tokens] - 1
        is_outermost = np.diff(np.maximum.accumulate(last_tokens), prepend=-1) > 0
        return first_tokens[is_outermost], last_tokens[is_outermost], pattern_indices[first_tokens[is_outermost]]

    def _look_up_spelling(self, spelling: bytes) -> int:
        return self._id_by_token.get(normalize_word(decode_spelling(spelling)), UNKNOWN_TOKEN)

    def _select_phrases(self, token_ids: np.ndarray) -> np.ndarray:
        """Return the indices of a superset of the patterns of several tokens that occur in `token_ids`."""
        is_present = np.zeros(PAIR_HASH_COUNT, np.bool)
        is_present[hash_pairs(token_ids[:-1], token_ids[1:])] = True
        indices = np.flatnonzero(is_present.take(self._first_pairs))
        return indices[is_present[self._last_pairs[indices]]]
