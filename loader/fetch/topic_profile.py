"""Identify the concepts that a query is about, and those that are related to them, from the query's papers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..readers.documents import Document
from ..readers.pubtator_entities import SPECIES, Entity

# A concept that the query does not name is the topic if this share of the annotated papers mentions it.
_MIN_TOPIC_SHARE = 0.5
_OPERATOR = re.compile(r"\b(?:AND|OR|NOT)\b")
_RESTRICTION = re.compile(r'\b(?:AND|NOT)\b|["“”\[*]')
_MAPPED_HEADING = re.compile(r'"([^"]+)"\[(?:MeSH Terms|Supplementary Concept)\]')


class TopicConcepts(NamedTuple):
    """The concepts of a query.

    Attributes:
        entities: Those that its papers are about, the most frequent first.
        covered_names: The ids of those that it asks for without any restriction. A phrase that matches no entity's
            name is listed itself, since a vocabulary may have it as a synonym.
    """

    entities: list[Entity]
    covered_names: list[str]


class TopicProfile:
    """The numbers of a topic's papers that mention each entity, and that relate each pair of entities."""

    def __init__(self, documents: Iterable[Document]) -> None:
        """Count in the titles and abstracts of `documents`."""
        self.paper_count = 0
        self._entities: dict[str, Entity] = {}
        self._paper_counts: Counter[str] = Counter()
        self._spelling_counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._papers_by_pair: dict[tuple[str, str], set[str]] = defaultdict(set)
        for document in documents:
            self._add_document(document)

    def identify_concepts(self, query: str, translation: str) -> TopicConcepts:
        """Return the concepts of `query`, which PubMed expanded to `translation`."""
        phrases = _split_alternatives(query)
        named_ids = {phrase: self._find_by_name(phrase) for phrase in phrases}
        headings = set(_MAPPED_HEADING.findall(translation))
        if len(phrases) == len(headings) == 1 and not _OPERATOR.search(query) and _is_single_concept(translation):
            named_ids[query] = named_ids[query] or self._find_by_name(*headings)
        covered_names = [concept_id or phrase for phrase, concept_id in named_ids.items()]

        ids = {concept_id or self._find_by_spelling(phrase) for phrase, concept_id in named_ids.items()} - {None}
        if not ids:
            min_count = _MIN_TOPIC_SHARE * self.paper_count
            ids = {concept_id for concept_id, count in self._paper_counts.items() if count >= min_count}
        return TopicConcepts([self._entities[concept_id] for concept_id in self._sort_ids(ids)], covered_names)

    def count_support(self, topic_entities: Iterable[Entity]) -> dict[Entity, int]:
        """Return the number of papers that relate each other entity to one of `topic_entities`.

        Without `topic_entities`, every relation counts for both of its entities.
        """
        topic_ids = {entity.id for entity in topic_entities}
        papers_by_id: dict[str, set[str]] = defaultdict(set)
        for (first_id, second_id), papers in self._papers_by_pair.items():
            if (not topic_ids or first_id in topic_ids) and second_id not in topic_ids:
                papers_by_id[second_id] |= papers
        return {self._entities[concept_id]: len(papers) for concept_id, papers in papers_by_id.items()}

    def find_common_spelling(self, entity: Entity) -> str | None:
        """Return the lower-case text by which most papers mention `entity`, or None if none mentions it."""
        counts = self._spelling_counts[entity.id]
        return min(counts, key=lambda spelling: (-counts[spelling], spelling), default=None)

    def _add_document(self, document: Document) -> None:
        self.paper_count += 1
        spellings = set()
        for passage in document.passages:
            if passage.section in ("title", "abstract"):
                for mention in passage.mentions:
                    if mention.entity.type != SPECIES:
                        self._register_entity(mention.entity)
                        spellings.add((mention.entity.id, mention.text.lower()))
        self._paper_counts.update({concept_id for concept_id, _ in spellings})
        for concept_id, spelling in spellings:
            self._spelling_counts[concept_id][spelling] += 1
        for relation in document.relations:
            for first, second in ((relation.subject, relation.object), (relation.object, relation.subject)):
                self._register_entity(first)
                self._papers_by_pair[first.id, second.id].add(document.paper)

    def _register_entity(self, entity: Entity) -> None:
        registered = self._entities.get(entity.id)
        if registered is None or registered.name is None:
            self._entities[entity.id] = entity

    def _find_by_name(self, phrase: str) -> str | None:
        words = _to_word_set(phrase)
        ids = [entity.id for entity in self._entities.values() if entity.name and _to_word_set(entity.name) == words]
        return next(iter(self._sort_ids(ids)), None)

    def _find_by_spelling(self, phrase: str) -> str | None:
        spelling = phrase.lower()
        counts = {concept_id: counts[spelling] for concept_id, counts in self._spelling_counts.items()}
        return min(filter(counts.get, counts), key=lambda concept_id: (-counts[concept_id], concept_id), default=None)

    def _sort_ids(self, ids: Iterable[str | None]) -> list[str]:
        return sorted(filter(None, ids), key=lambda concept_id: (-self._paper_counts[concept_id], concept_id))


def _split_alternatives(query: str) -> list[str]:
    """Return the phrases of which `query` matches every paper: none if it has a field, a quotation, AND or NOT.

    >>> [_split_alternatives(query) for query in ("gout OR melas", "gout[ti]", "(gout OR melas) review")]
    [['gout', 'melas'], [], []]
    """
    phrases = query.split(" OR ")
    if _RESTRICTION.search(query) or (len(phrases) > 1 and "(" in query):
        return []
    return phrases


def _is_single_concept(translation: str) -> bool:
    """Return whether `translation` joins its MeSH heading to the rest by OR, and so has all papers of the heading."""
    outer_text = translation
    while (reduced_text := re.sub(r"\([^()]*\)", "", outer_text)) != outer_text:
        outer_text = reduced_text
    return _MAPPED_HEADING.search(outer_text) is not None and " AND " not in outer_text


def _to_word_set(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.lower()))
