"""Find the mentions in papers: dictionary matches, checked and extended by what each paper says about them."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np

from ..readers.documents import Mention
from ..readers.pubtator_entities import Entity
from .abbreviations import Definition, find_definitions
from .lexicon import Lexicon, Usage
from .matcher import Matcher
from .senses import Sense, SenseCache

_GENE_WORDS = (
    r"(?:gene|protein|express|overexpress|mutat|mutant|variant|polymorphism|allele|genotype|locus|mRNA|promoter"
    r"|receptor|kinase|enzyme|signal|pathway|knock|inhibit|deficien|phosphoryl|encod|positive)"
)
_GENE_WORD_AFTER = re.compile(rf"\)?[\s-](?:\w+\s)?{_GENE_WORDS}(?!ral|rat|tic)")
_GENE_WORD_BEFORE = re.compile(rf"\b{_GENE_WORDS}(?!ral|rat|tic)\w*\s(?:(?:of|in)\s(?:the\s)?)?\(?$")
_CONTEXT_LENGTH = 30
_NAME_WORD = re.compile(r"[a-z]{5}")
_MAX_ABBREVIATION_COUNT = 200
_get_start = attrgetter("start")
_get_stop = attrgetter("stop")


class Tagger:
    """Finds the concepts of a lexicon in papers."""

    def __init__(self, lexicon: Lexicon) -> None:
        """Find the terms of `lexicon`."""
        self._matcher = Matcher(lexicon)
        self._senses = SenseCache(lexicon)

    def get_types(self, concept_id: str) -> list[str]:
        """Return the semantic types of a concept that `find_mentions` has returned."""
        return self._senses.types_by_id[concept_id]

    def find_mentions(self, papers: Sequence[Sequence[str]]) -> list[list[list[Mention]]]:
        """Return the mentions in each passage of each of `papers`, in order. A paper is its passages' texts.

        A paper's result does not depend on the others. A call has a fixed cost, so it should have many papers.
        """
        matches = self._matcher.find_matches([text for texts in papers for text in texts])
        senses = self._senses.resolve_surfaces(matches.surfaces, matches.pattern_indices)
        has_sense = np.array([sense is not None for sense in senses], np.bool)[matches.surface_indices]
        surface_indices, starts, stops = (
            column[has_sense].tolist() for column in (matches.surface_indices, matches.starts, matches.stops)
        )
        rows: list[Any] = list(zip(map(senses.__getitem__, surface_indices), starts, stops, strict=True))
        offsets = np.searchsorted(matches.text_indices[has_sense], np.arange(sum(map(len, papers)) + 1))
        passage_rows = (rows[first:last] for first, last in pairwise(offsets.tolist()))
        return [_select_mentions(texts, [next(passage_rows) for _ in texts]) for texts in papers]


type _Match = tuple[Sense, int, int]


def _select_mentions(texts: Sequence[str], match_lists: Sequence[Sequence[_Match]]) -> list[list[Mention]]:
    """Return the mentions among the matches of one paper's passages, with those of its abbreviations."""
    symbol_senses: dict[str, Sense] = {}
    confirmed_genes: set[str] = set()
    mention_lists = []
    for text, matches in zip(texts, match_lists, strict=True):
        mentions = []
        for index, (sense, start, stop) in enumerate(matches):
            surface = sense.text
            if sense.usage:
                if sense.usage == Usage.ION:
                    if not _is_counterion(text, matches, index):
                        mentions.append(Mention(sense.entity, surface, start, stop))
                    continue
                symbol_senses[surface] = sense
                if sense.usage == Usage.GENE_SYMBOL and _has_gene_context(text, start, stop):
                    confirmed_genes.add(surface)
            mentions.append(Mention(sense.entity, surface, start, stop))
        mention_lists.append(mentions)
    unconfirmed = {surface for surface, sense in symbol_senses.items() if sense.usage != Usage.SYMBOL} - confirmed_genes
    if unconfirmed:
        mention_lists = [[item for item in mentions if item.text not in unconfirmed] for mentions in mention_lists]

    entity_by_abbreviation: dict[str, Entity | None] = {}
    for text, mentions in zip(texts, mention_lists, strict=True):
        for definition in find_definitions(text):
            abbreviation = definition.abbreviation
            singular = abbreviation[:-1] if abbreviation[-1] == "s" and abbreviation[-2].isupper() else abbreviation
            if singular not in entity_by_abbreviation and len(entity_by_abbreviation) < _MAX_ABBREVIATION_COUNT:
                entity_by_abbreviation[singular] = _find_long_form(definition, mentions) or _confirm_sense(
                    definition, text, symbol_senses.get(abbreviation)
                )
    for abbreviation, entity in entity_by_abbreviation.items():
        for text, mentions in zip(texts, mention_lists, strict=True):
            _apply_abbreviation(abbreviation, entity, text, mentions)
    return mention_lists


def _is_counterion(text: str, matches: Sequence[_Match], index: int) -> bool:
    """Return whether only a space separates the ion at `index` from a substance that is no such ion."""
    _, start, stop = matches[index]
    return any(
        sense.is_substance and sense.usage != Usage.ION and " " in (text[other_stop:start], text[stop:other_start])
        for sense, other_start, other_stop in matches[max(index - 1, 0) : index + 2]
    )


def _has_gene_context(text: str, start: int, stop: int) -> bool:
    return bool(
        _GENE_WORD_AFTER.match(text, stop) or _GENE_WORD_BEFORE.search(text, max(start - _CONTEXT_LENGTH, 0), start)
    )


def _find_long_form(definition: Definition, mentions: Sequence[Mention]) -> Entity | None:
    """Return the concept of the mention that spans the whole long form, if there is one."""
    index = bisect_left(mentions, definition.stop, key=_get_stop)
    return mentions[index].entity if index < len(mentions) and mentions[index].start <= definition.start else None


def _confirm_sense(definition: Definition, text: str, sense: Sense | None) -> Entity | None:
    """Return the concept of `sense`, the abbreviation's in the vocabulary, unless the long form may be another."""
    if sense is None:
        return None
    abbreviation, start, stop = definition
    long_form = text[start:stop].lower()
    is_similar = any(word in long_form for word in _NAME_WORD.findall((sense.entity.name or "").lower()))
    is_distinctive = sense.usage == Usage.SYMBOL and (len(abbreviation) > 4 or not abbreviation.isalpha())
    return sense.entity if is_similar or is_distinctive else None


def _apply_abbreviation(abbreviation: str, entity: Entity | None, text: str, mentions: list[Mention]) -> None:
    """Make each occurrence of `abbreviation` that is in no longer mention a mention of `entity`, or of nothing."""
    stop = 0
    while (start := text.find(abbreviation, stop)) >= 0:
        stop = start + len(abbreviation)
        if text.startswith("s", stop):
            stop += 1
        if text[start - 1 : start].isalnum() or text[stop : stop + 1].isalnum():
            continue
        first = bisect_left(mentions, start + 1, key=_get_stop)
        last = bisect_left(mentions, stop, first, key=_get_start)
        if first == last or (mentions[first].start >= start and mentions[last - 1].stop <= stop):
            mentions[first:last] = [Mention(entity, text[start:stop], start, stop)] if entity else []
