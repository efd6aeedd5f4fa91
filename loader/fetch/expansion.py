"""Select the linking terms whose papers are fetched with a topic, since its candidates can only come from those."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest

from ...corpus.topics import LinkingTerm
from ..readers.pubtator_entities import CHEMICAL, DISEASE, GENE, Entity
from .downloader import Downloader, Listing
from .plan import PAPERS_PER_TERM
from .topic_profile import TopicProfile

SHORTLIST_FACTOR = 3
"""PubMed is asked about this many concepts for each linking term."""

# Variants and cell lines are left out: PubMed's search does not know their names.
_TERM_TYPES = (GENE, CHEMICAL, DISEASE)
_MAX_TERM_PAPERS = 300_000
# Oxygen, Water, Steroids, Lipids, Amino Acids, Salts, Carbon, Hydrogen, Sugars; Disease, Death, Neoplasms, Infections,
# Inflammation, Drug-Related Side Effects and Adverse Reactions, and Genetic Diseases, Inborn.
_GENERIC_IDS = frozenset(
    {"D010100", "D014867", "D013256", "D008055", "D000596", "D012492", "D002244", "D006859", "D000073893"}
    | {"D004194", "D003643", "D009369", "D007239", "D007249", "D064420", "D030342"}
)
# In a topic with at least this many annotated papers, a single paper is not enough support for a linking term.
_LARGE_TOPIC_PAPERS = 200
# PubMed's search for a parent or a synonym of the topic matches nearly all of the topic's papers, or nearly no others.
_MAX_OVERLAP = 0.9
_MIN_SPELLING_LENGTH = 6


def select_linking_terms(
    downloader: Downloader, topic: Listing, profile: TopicProfile, topic_entities: Sequence[Entity], term_count: int
) -> list[LinkingTerm]:
    """Return the most specific linking terms of a topic, taking genes, chemicals and diseases in turn.

    A term's specificity is `support / (matches + PAPERS_PER_TERM)`. The constant keeps a term with hardly any papers,
    which can lead to few candidates, from ranking first.

    Args:
        downloader: Counts papers in PubMed.
        topic: The result of the topic's search.
        profile: The entities and relations in the topic's papers.
        topic_entities: The topic's concepts, if it has any.
        term_count: The maximum number of terms.
    """
    support = profile.count_support(topic_entities)
    min_support = 2 if profile.paper_count >= _LARGE_TOPIC_PAPERS else 1
    eligible_entities = [entity for entity in support if support[entity] >= min_support and _is_searchable(entity)]
    shortlist = _rank_by_type(eligible_entities, support.__getitem__)[: SHORTLIST_FACTOR * term_count]

    queries = [build_term_query(entity, profile.find_common_spelling(entity)) for entity in shortlist]
    overlap_queries = [f"({topic.query}) AND ({query})" for query in queries]
    counts = downloader.count_papers([*queries, *overlap_queries], "Selecting linking terms")
    terms = {}
    for entity, query, count, overlap in zip(shortlist, queries, counts, counts[len(queries) :], strict=False):
        if count <= _MAX_TERM_PAPERS and overlap < _MAX_OVERLAP * min(count, topic.count):
            terms[entity] = LinkingTerm(entity.id, entity.name or entity.id, query, support[entity], count)
    ranked_entities = _rank_by_type(terms, lambda entity: support[entity] / (terms[entity].matches + PAPERS_PER_TERM))
    return [terms[entity] for entity in ranked_entities[:term_count]]


def build_term_query(entity: Entity, spelling: str | None) -> str:
    """Return a PubMed query for `entity`, which papers mostly call `spelling`.

    The name is not quoted, so that PubMed maps it to its MeSH heading. Few papers use the symbols of some genes.

    >>> build_term_query(Entity("NCBIGene:6403", "SELP", GENE), "p-selectin")
    'selp OR "p selectin"[tiab]'
    """
    name = _remove_query_syntax(entity.name or "")
    phrase = _remove_query_syntax(spelling or "")
    if entity.type == GENE and len(phrase) >= _MIN_SPELLING_LENGTH and phrase.replace(" ", "") != name:
        return f'{name} OR "{phrase}"[tiab]'
    return name


def _remove_query_syntax(text: str) -> str:
    """Return the words of `text` in lower case, in which none is an operator."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _is_searchable(entity: Entity) -> bool:
    has_name = bool(_remove_query_syntax(entity.name or ""))
    return has_name and entity.type in _TERM_TYPES and not entity.member_ids and entity.id not in _GENERIC_IDS


def _rank_by_type(entities: Iterable[Entity], get_score: Callable[[Entity], float]) -> list[Entity]:
    """Return the best of `entities` of each type, then the second best of each, and so on."""
    ranked_entities = sorted(entities, key=lambda entity: (-get_score(entity), entity.id))
    rankings = [[entity for entity in ranked_entities if entity.type == term_type] for term_type in _TERM_TYPES]
    return [entity for entity in chain.from_iterable(zip_longest(*rankings)) if entity is not None]
