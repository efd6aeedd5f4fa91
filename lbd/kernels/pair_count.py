"""Count candidate pairs by unions of sets, without scoring them.

Concepts are ranked by descending degree, and each is paired only with concepts of a lower rank. The hubs, which have
the most sets to merge, therefore merge the shortest prefixes. A set is stored as a bitset for its dense prefix, and as
a sorted list for the remainder.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from ...corpus.jit import compile_inline, compile_kernel
from ..snapshot.index import PairIndex
from ..snapshot.triples import CsrLists
from .flags import BACKWARD, FIRST_HOP, FORWARD, KNOWN, REVERSE, SECOND_HOP
from .known_filter import KnownFilter, is_counted

# Setting one bit from a list costs as much as merging this many words of a bitset.
_WORDS_PER_ITEM = 3


class RankedAdjacency(NamedTuple):
    """The linked concepts in order of rank, with their neighbours.

    Attributes:
        concepts: Shape (ranks,). The concept index of each rank.
        ranks: Shape (concepts,). The inverse of `concepts`.
        indptr: Shape (ranks + 1,). The range of each rank's entries in the next two arrays.
        neighbours: The concept index of each entry.
        flags: The flags of each entry, oriented towards the neighbour.
    """

    concepts: np.ndarray
    ranks: np.ndarray
    indptr: np.ndarray
    neighbours: np.ndarray
    flags: np.ndarray


class EndpointSets(NamedTuple):
    """The ranks at which paths through each linking term b end: set 2b for forward paths, set 2b + 1 for backward.

    Attributes:
        starts: The offset of each set in `items`.
        stops: The offset after each set's last item.
        items: The ranks, ascending within each set.
        tail_starts: The offset of each set's first item that its bitset does not hold.
        word_indptr: The range of each set's bitset in `words`.
        words: The bitsets, as uint64.
    """

    starts: np.ndarray
    stops: np.ndarray
    items: np.ndarray
    tail_starts: np.ndarray
    word_indptr: np.ndarray
    words: np.ndarray


def _generate_popcount(_typing_context: Any, word: Any) -> Any:
    """Return the signature and the code generator of LLVM's population count of `word`."""
    return types.int64(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


_count_set_bits: Any = intrinsic(_generate_popcount)


@compile_inline
def _get_bit_mask(item: int) -> Any:
    """Return the mask of `item` within its word, which is word `item >> 6` of a bitset."""
    return np.uint64(1) << np.uint64(item & 63)


@compile_kernel
def fill_sets(adjacency: RankedAdjacency, direction: int, stops: np.ndarray, items: np.ndarray) -> None:
    """Append each rank to its sets for `direction` (FORWARD or BACKWARD) in `items`, advancing those sets' `stops`."""
    for rank in range(len(adjacency.concepts)):
        for entry in range(np.uint64(adjacency.indptr[rank]), np.uint64(adjacency.indptr[rank + 1])):
            if adjacency.flags[entry] & (SECOND_HOP * REVERSE if direction == FORWARD else FIRST_HOP):
                set_index = np.uint64(2 * adjacency.neighbours[entry] + (direction == BACKWARD))
                items[np.uint64(stops[set_index])] = rank
                stops[set_index] += 1


@compile_kernel
def choose_bitset_lengths(
    starts: np.ndarray, stops: np.ndarray, items: np.ndarray, tail_starts: np.ndarray, word_counts: np.ndarray
) -> None:
    """Write the `word_counts` and `tail_starts` that make each set cheapest to merge. See `EndpointSets`."""
    for set_index in range(len(tail_starts)):
        max_saving = 0
        tail_starts[set_index] = starts[set_index]
        word_counts[set_index] = 0
        for position in range(starts[set_index], stops[set_index]):
            word = items[position] >> 6
            saving = _WORDS_PER_ITEM * (position - starts[set_index] - 1) - word
            if saving > max_saving:
                max_saving = saving
                tail_starts[set_index] = position + 1
                word_counts[set_index] = word + 1


@compile_kernel
def fill_bitsets(sets: EndpointSets) -> None:
    """Set the bit in `sets.words`, which must be zero, of each item before its set's tail."""
    for set_index in range(len(sets.tail_starts)):
        for position in range(sets.starts[set_index], sets.tail_starts[set_index]):
            item = sets.items[position]
            sets.words[sets.word_indptr[set_index] + (item >> 6)] |= _get_bit_mask(item)


@compile_kernel
def count_candidate_pairs(
    index: PairIndex,
    flags: np.ndarray,
    known: KnownFilter,
    adjacency: RankedAdjacency,
    sets: EndpointSets,
    directions: int,
    partner_masks: np.ndarray,
    is_target: np.ndarray,
    probes: CsrLists,
    probe_results: np.ndarray,
    rank_range: tuple[int, int],
    scratch: tuple[np.ndarray, np.ndarray],
) -> int:
    """Return the number of candidate pairs that the ranks in `rank_range` form with lower ranks.

    Args:
        index: The snapshot's index.
        flags: Shape (pairs,). The result of `flag_pairs`.
        known: The known triples that make their pair known.
        adjacency: The ranked concepts.
        sets: The endpoints of the paths through each linking term.
        directions: FORWARD, BACKWARD or both: the paths that count, taking the higher rank as the start.
        partner_masks: Shape (2, words). The bitset of the ranks that a non-target may pair with, then that of a target.
        is_target: Shape (ranks,).
        probes: For each rank, the lower ranks to test.
        probe_results: Output: whether each entry of `probes` is a candidate pair.
        rank_range: The first rank and the one after the last.
        scratch: uint64 zeros with shape (words,), and uint32 with shape (words + 1,).
    """
    union, dirty_words = scratch
    total = 0
    for rank in range(*rank_range):
        word_count = (rank >> 6) + 1
        prefix_length = 0
        dirty_count = 0
        for entry in range(adjacency.indptr[rank], adjacency.indptr[rank + 1]):
            for direction in (FORWARD, BACKWARD):
                hop_flag = FIRST_HOP if direction == FORWARD else SECOND_HOP * REVERSE
                if directions & direction and adjacency.flags[entry] & hop_flag:
                    set_index = np.uint64(2 * adjacency.neighbours[entry] + (direction == BACKWARD))
                    first_word = sets.word_indptr[set_index]
                    stop_word = min(sets.word_indptr[set_index + np.uint64(1)], first_word + word_count)
                    bitset = sets.words[first_word:stop_word]
                    for word in range(len(bitset)):
                        union[word] |= bitset[word]
                    prefix_length = max(prefix_length, len(bitset))
                    for position in range(np.uint64(sets.tail_starts[set_index]), np.uint64(sets.stops[set_index])):
                        item = sets.items[position]
                        if item >= rank:
                            break
                        word = np.uint64(item >> 6)
                        dirty_words[np.uint64(dirty_count)] = word
                        dirty_count += union[word] == 0
                        union[word] |= _get_bit_mask(item)

        # Remove this rank, higher ranks and known pairs.
        union[word_count - 1] &= _get_bit_mask(rank) - np.uint64(1)
        concept = adjacency.concepts[rank]
        for entry in range(index.concept_indptr[concept], index.concept_indptr[concept + 1]):
            neighbour = index.neighbour[entry]
            item = adjacency.ranks[np.uint64(neighbour)]
            if item < rank and flags[index.pair[entry]] & (
                KNOWN if (neighbour > concept) == (directions != BACKWARD) else KNOWN * REVERSE
            ):
                union[item >> 6] &= ~_get_bit_mask(item)
        for entry in range(known.entries.indptr[concept], known.entries.indptr[concept + 1]):
            item = adjacency.ranks[np.uint64(known.entries.neighbour[entry])]
            if item < rank and is_counted(known, entry):
                union[item >> 6] &= ~_get_bit_mask(item)

        partner_mask = partner_masks[np.int64(is_target[rank])]
        for probe in range(probes.indptr[rank], probes.indptr[rank + 1]):
            item = probes.indices[probe]
            probe_results[probe] = union[item >> 6] & partner_mask[item >> 6] & _get_bit_mask(item) != 0

        # Each word is cleared as it is counted, so a dirty word within the prefix counts once.
        for word in range(prefix_length):
            total += _count_set_bits(union[word] & partner_mask[word])
            union[word] = 0
        for slot in range(dirty_count):
            total += _count_set_bits(union[dirty_words[slot]] & partner_mask[dirty_words[slot]])
            union[dirty_words[slot]] = 0
    return total
