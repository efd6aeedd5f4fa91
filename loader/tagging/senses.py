"""Choose the concept that a matched text stands for, among the candidates of its pattern."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct

from ..readers.pubtator_entities import Entity
from .lexicon import Candidate, Lexicon, Usage
from .matcher import MAX_CACHE_SIZE
from .tokens import decode_spelling
from .word_forms import fold_text

_NON_ALPHANUMERIC = re.compile(r"[^A-Za-z0-9]+")
_SUBSTANCE_TYPES = frozenset(("chem", "orch", "phsu", "antb", "chemical", "drug"))
_MIN_CASELESS_SYMBOL_LENGTH = 4
_CASELESS_USAGES = (Usage.WORD, Usage.ION, Usage.IGNORED)


class Sense(Struct, frozen=True, gc=False):
    """A matched text, its concept, and the value of Usage that says what a paper must show for it to count."""

    text: str
    entity: Entity
    usage: int
    is_substance: bool


class SenseCache:
    """The sense of each matched text, which does not depend on its context.

    Attributes:
        types_by_id: The semantic types of the concepts that were returned.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        """Take the candidates and concepts from `lexicon`."""
        self._lexicon = lexicon
        self._sense_by_surface: dict[bytes, Sense | None] = {}
        self.types_by_id: dict[str, list[str]] = {}

    def resolve_surfaces(self, surfaces: Sequence[bytes], pattern_indices: np.ndarray) -> list[Sense | None]:
        """Return the sense of each of `surfaces`, which match `pattern_indices`. It is None if none or several fit."""
        cache = self._sense_by_surface
        if len(cache) > MAX_CACHE_SIZE:
            cache.clear()
        if missing := [index for index, surface in enumerate(surfaces) if surface not in cache]:
            self._add_senses([surfaces[index] for index in missing], pattern_indices[missing])
        return [cache[surface] for surface in surfaces]

    def _add_senses(self, surfaces: list[bytes], pattern_indices: np.ndarray) -> None:
        candidate_lists = self._lexicon.patterns["candidates"].take(pattern_indices).combine_chunks()
        fields = candidate_lists.flatten().flatten()
        candidates = list(map(Candidate, *(field.to_pylist() for field in fields), strict=True))
        choices = []
        for surface, (first, last) in zip(surfaces, pairwise(candidate_lists.offsets.to_pylist()), strict=True):
            text = decode_spelling(surface)
            if choice := _choose_candidate(text, candidates[first:last]):
                choices.append((surface, text, choice))
            self._sense_by_surface[surface] = None
        concepts = self._lexicon.concepts.take(np.array([choice.concept_index for *_, choice in choices], np.int64))
        for (surface, text, choice), concept_id, name, types in zip(
            choices, *concepts.to_pydict().values(), strict=True
        ):
            self.types_by_id[concept_id] = types
            is_substance = not _SUBSTANCE_TYPES.isdisjoint(map(str.lower, types))
            self._sense_by_surface[surface] = Sense(text, Entity(concept_id, name, None), choice.usage, is_substance)


def _choose_candidate(surface: str, candidates: Sequence[Candidate]) -> Candidate | None:
    """Return the candidate that fits `surface` best, or None if there is none, it is ignored, or two concepts tie."""
    if len(candidates) == 1 and candidates[0].usage == Usage.WORD and not surface.isupper():
        return candidates[0]
    letters = _strip_punctuation(surface)
    fitting = []
    for candidate in candidates:
        form_letters = _strip_punctuation(candidate.form)
        if candidate.usage in _CASELESS_USAGES:
            # A short word in capitals is an abbreviation: EAR, or CAT.
            is_fitting = form_letters.isupper() or not (letters.isupper() and letters.isalpha() and len(letters) <= 4)
        else:
            # `pH 4` is not PH4.
            is_fitting = _is_same_symbol(letters, form_letters) and not (" " in surface and " " not in candidate.form)
        if is_fitting:
            fitting.append((_compute_priority(letters.lower(), form_letters.lower(), candidate), candidate))
    if not fitting:
        return None
    best_priority, choice = min(fitting, key=lambda item: (item[0], item[1].usage))
    concept_indices = {candidate.concept_index for priority, candidate in fitting if priority == best_priority}
    return None if len(concept_indices) > 1 or choice.usage == Usage.IGNORED else choice


def _is_same_symbol(letters: str, symbol: str) -> bool:
    """Return whether `letters` is `symbol` or its plural. One such as TP53 is no word, and may be in any case."""
    is_distinctive = len(symbol) >= _MIN_CASELESS_SYMBOL_LENGTH and symbol[-1].isdigit()
    return letters in (symbol, f"{symbol}s") or (is_distinctive and letters.upper() == symbol.upper())


def _compute_priority(letters: str, form_letters: str, candidate: Candidate) -> tuple[int, ...]:
    """Return a key that is lowest for the best candidate. `letters` and `form_letters` are in lower case."""
    return (
        candidate.usage == Usage.DEFINED,
        candidate.distance,
        letters.removesuffix("s") != form_letters.removesuffix("s"),
        candidate.origin,
        letters != form_letters,
        candidate.rank,
    )


def _strip_punctuation(text: str) -> str:
    text = fold_text(text)
    return text if text.isalnum() else _NON_ALPHANUMERIC.sub("", text)
