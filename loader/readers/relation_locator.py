"""Find the sentences at which to show a relation whose source does not say where it is stated."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .pubtator_entities import Entity
from .sentences import Sentence


class Location(NamedTuple):
    """Up to two ascending `sentence_indices`, and the texts of the relation's two mentions, where it has them."""

    sentence_indices: list[int]
    subject_text: str | None
    object_text: str | None


class RelationLocator:
    """The mentions in one paper's title and abstract. PubTator3 extracts no relations from the body."""

    def __init__(self, sentences: list[Sentence]) -> None:
        """Index the mentions in `sentences`."""
        self._sentence_indices: dict[str | None, list[int]] = defaultdict(list)
        self._texts: dict[tuple[str | None, int], list[str]] = defaultdict(list)
        self._locations: dict[tuple[str | None, str | None], Location] = {}
        for index, sentence in enumerate(sentences):
            for mention in sentence.mentions if sentence.section in ("title", "abstract") else ():
                for concept_id in mention.entity.ids:
                    self._texts[concept_id, index].append(mention.text)
        for concept_id, index in self._texts:
            self._sentence_indices[concept_id].append(index)

    def locate_pair(self, subject: Entity, object_: Entity) -> Location:
        """Return the sentences in which `subject` and `object_` are nearest, and the earliest such ones."""
        ids = (self._find_mentioned_id(subject), self._find_mentioned_id(object_))
        if ids not in self._locations:
            self._locations[ids] = self._locate_ids(*ids)
        return self._locations[ids]

    def _find_mentioned_id(self, entity: Entity) -> str | None:
        return next((concept_id for concept_id in entity.ids if concept_id in self._sentence_indices), None)

    def _locate_ids(self, subject_id: str | None, object_id: str | None) -> Location:
        if subject_id is None and object_id is None:
            return Location([], None, None)
        # A relation may name the human gene where the text is annotated with the mouse's.
        subject_indices = self._sentence_indices[subject_id] or self._sentence_indices[object_id][:1]
        object_indices = self._sentence_indices[object_id] or subject_indices[:1]
        if len(subject_indices) <= len(object_indices):
            pairs = _iterate_adjacent_pairs(subject_indices, object_indices)
        else:
            pairs = (pair[::-1] for pair in _iterate_adjacent_pairs(object_indices, subject_indices))
        # The order of the arguments must not decide between equally near pairs of sentences.
        subject_index, object_index = min(pairs, key=lambda pair: (abs(pair[0] - pair[1]), sum(pair), pair))
        subject_texts = self._texts[subject_id, subject_index] or [None]
        object_texts = self._texts[object_id, object_index] or [None]
        object_text = object_texts[-1 if object_index < subject_index else 0]
        return Location(sorted({subject_index, object_index}), subject_texts[0], object_text)


def _iterate_adjacent_pairs(indices: list[int], other_indices: list[int]) -> Iterator[tuple[int, int]]:
    """Yield each of `indices` with its nearest one on either side among the ascending `other_indices`."""
    for index in indices:
        position = bisect_left(other_indices, index)
        for other_index in other_indices[max(position - 1, 0) : position + 1]:
            yield index, other_index
