"""An annotated paper, as the readers of BioC and of PubTator text produce it."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct, structs

from ...corpus.identifiers import normalize_section
from .pubtator_entities import BIORED_TYPES, Entity, parse_annotated_entities, parse_entity, scope_entity
from .pubtator_verbs import derive_verb

_IMPORTANCE_BY_NOVELTY = {"novel": "1", "no": "0"}
_BACK_MATTER_TITLE = re.compile(
    r"[\d.\s]*(?:references?$|bibliography|literature cited|acknowledg|funding|author(?:s'?)? contribution"
    r"|(?:competing|conflicts? of) interest|(?:list of )?abbreviations)",
    re.IGNORECASE,
)


class Mention(Struct, gc=False):
    """An occurrence of `entity` as `text`, from the offset `start` to `stop` in its passage's text."""

    entity: Entity
    text: str
    start: int
    stop: int


class Passage(Struct):
    """A title, an abstract, a paragraph or a heading.

    Attributes:
        section: "title", "abstract", or the section of the body.
        text: The text.
        mentions: Its entities.
        heading: The heading under which it stands, if that is a passage of its own.
        has_sentences: False for a table or a list, whose adjacent entities share no sentence.
        offset: The offset of `text` in its paper, if the format defines one.
    """

    section: str
    text: str
    mentions: list[Mention]
    heading: str | None = None
    has_sentences: bool = True
    offset: int | None = None


class Relation(Struct, gc=False):
    """A relation at `line` of a file. The arguments are in the file's order, and `importance` is BioRED's label."""

    subject: Entity
    predicate: str
    object: Entity
    line: int
    importance: str | None = None


class Document(Struct):
    """One paper.

    Attributes:
        paper: Its PMID, else its PMC id. It is empty if the document only carries `problems`.
        line: The line at which it starts.
        passages: Its text, without the references.
        relations: Its valid relations.
        problems: The line and the reason of everything in it that is rejected.
        date: The period of its earliest publication, in ISO format, if known.
        retracted_papers: The papers that it marks as retracted, which may include itself.
        has_record: Whether its file gives its date and title in a row of their own.
    """

    paper: str
    line: int
    passages: list[Passage] = []
    relations: list[Relation] = []
    problems: list[tuple[int, str]] = []
    date: str | None = None
    retracted_papers: list[str] = []
    has_record: bool = False

    @property
    def title(self) -> str | None:
        """The text of the first title passage."""
        return next((passage.text for passage in self.passages if passage.section == "title"), None)

    @property
    def mentions(self) -> Iterator[Mention]:
        """The mentions of all passages."""
        return chain.from_iterable(passage.mentions for passage in self.passages)

    def add_relation(
        self, line: int, predicate: str, first: Entity | None, second: Entity | None, novelty: str | None = None
    ) -> None:
        """Add a relation, or a problem if an argument is None or `novelty` is not None, "Novel" or "No"."""
        if first is None or second is None:
            self.problems.append((line, f"an entity of a relation in paper {self.paper} has no id"))
        elif novelty and novelty.lower() not in _IMPORTANCE_BY_NOVELTY:
            self.problems.append((line, f'a relation ends with Novel or No, not "{novelty[:60]}"'))
        else:
            importance = _IMPORTANCE_BY_NOVELTY[novelty.lower()] if novelty else None
            first = scope_entity(first, self.paper)
            second = scope_entity(second, self.paper)
            self.relations.append(Relation(first, predicate, second, line, importance))

    def derive_verbs(self) -> None:
        """Replace BioRED's relation types by PubTator3's verbs, except in relations with BioRED's label."""
        for relation in self.relations:
            if relation.importance is None:
                relation.predicate = derive_verb(relation.predicate, relation.subject.type, relation.object.type)


def name_body_section(title: str) -> str | None:
    """Return the section of the body that has `title`, or None if it is references or other back matter.

    >>> [name_body_section(title) for title in ("Results", "Abstract", "", "6. References")]
    ['Results', 'body', 'body', None]
    """
    if _BACK_MATTER_TITLE.match(title):
        return None
    return "body" if normalize_section(title) in ("", "title", "abstract", "none", "na", "n/a") else title[:200]


class EntityIndex:
    """Resolves the arguments of a document's relations in formats that give an identifier and no type.

    Attributes:
        is_biored: Whether an annotation has one of BioRED's entity types.
    """

    def __init__(self, annotations: Iterable[tuple[str | None, str | None]]) -> None:
        """Index `annotations`, each an entity type and an identifier."""
        self.is_biored = False
        self._entities: dict[str, Entity] = {}
        for entity_type, identifier in annotations:
            self.is_biored |= entity_type in BIORED_TYPES
            for entity in parse_annotated_entities(entity_type, identifier, None):
                self._entities[entity.id] = entity

    def resolve_identifier(self, identifier: str) -> Entity | None:
        """Return the entity with `identifier`, or None if that marks a missing id."""
        untyped_entity = parse_entity(None, identifier)
        if untyped_entity is None:
            return None
        # A number is a gene's or a species' id.
        gene = parse_entity("Gene", identifier)
        for candidate in (gene, parse_entity("Species", identifier), untyped_entity):
            if candidate and candidate.id in self._entities:
                return self._entities[candidate.id]
        if untyped_entity.member_ids and (member := self._entities.get(untyped_entity.member_ids[0])):
            return structs.replace(untyped_entity, type=member.type)
        return gene if gene and gene.id != untyped_entity.id else untyped_entity
