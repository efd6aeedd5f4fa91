"""BioC's document structure, which JSON and XML share, and its conversion to a `Document`."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

from msgspec import Struct, field

from ...corpus.io.decompression import CHUNK_SIZE
from ...corpus.io.input_file import UTF_8, InputFile
from .bioc_dates import infer_publication_date
from .documents import Document, EntityIndex, Mention, Passage
from .pubtator_entities import VARIANT, Entity, parse_annotated_entities, parse_entity, scope_entity

# References, acknowledgements, author contributions, competing interests and peer reviews.
_SKIPPED_SECTIONS = frozenset(("REF", "ACK_FUND", "AUTH_CONT", "COMP_INT", "REVIEW_INFO"))
_SECTION_NAMES = {
    "INTRO": "introduction",
    "DISCUSS": "discussion",
    "CONCL": "conclusion",
    "FIG": "figure",
    "SUPPL": "supplement",
    "ABBR": "abbreviations",
}
_SECTION_BY_PASSAGE_TYPE = {"title": "title", "front": "title", "abstract": "abstract", "abstract_title_1": "abstract"}


class BiocEntity(Struct, gc=False):
    """The infons of an annotation, or of a relation's argument."""

    type: str | None = None
    identifier: str | None = None
    name: str | None = None


class BiocLocation(Struct, gc=False):
    """A span, whose offset counts from the start of the document."""

    offset: int
    length: int


class BiocAnnotation(Struct, gc=False):
    """A mention of an entity."""

    infons: BiocEntity
    text: str | None = None
    locations: list[BiocLocation] = []


class BiocRelationInfons(Struct, gc=False):
    """PubTator3's arguments are roles, which XML writes as `Type|id`. BioRED's are identifiers."""

    type: str | None = None
    role1: BiocEntity | str | None = None
    role2: BiocEntity | str | None = None
    entity1: str | None = None
    entity2: str | None = None
    novel: str | None = None


class BiocRelation(Struct, gc=False):
    """A relation. Its `nodes` are not read, since PubTator3's often point to other annotations."""

    infons: BiocRelationInfons = field(default_factory=BiocRelationInfons)


class BiocPassageInfons(Struct, gc=False):
    """The kind of a passage. The first passage also has the paper's metadata."""

    type: str | None = None
    section_type: str | None = None
    journal: str | None = None
    year: str | int | None = None
    pmid: str | int | None = field(default=None, name="article-id_pmid")
    pmc_id: str | int | None = field(default=None, name="article-id_pmc")


class BiocPassage(Struct, gc=False):
    """A passage, or one of the sentences that it has in place of a text."""

    offset: int = 0
    infons: BiocPassageInfons = field(default_factory=BiocPassageInfons)
    text: str | None = None
    annotations: list[BiocAnnotation] = []
    relations: list[BiocRelation] = []
    sentences: list[BiocPassage] = []


class BiocDocument(Struct, gc=False):
    """A paper. In a full text, `id` is the PMC number."""

    passages: list[BiocPassage]
    id: str | int | None = None
    pmid: str | int | None = None
    date: Any = None
    relations: list[BiocRelation] = []


type ParsedDocument = tuple[int, BiocDocument | str]
"""The line at which a document starts, and the document or the reason why it is rejected."""


def read_utf8_chunks(file: InputFile) -> Generator[bytes]:
    """Yield the content of `file` in UTF-8. It is validated only if `file.encoding` is another."""
    if file.encoding == UTF_8:
        yield from file.read_chunks()
        return
    with file.open_text() as stream:
        while text := stream.read(CHUNK_SIZE):
            yield text.encode()


def convert_documents(sources: Iterable[ParsedDocument]) -> Iterator[Document]:
    """Yield a Document for each of `sources`. That of a rejected one has only the problem."""
    for line, source in sources:
        yield (
            Document("", line, problems=[(line, source)])
            if isinstance(source, str)
            else _convert_document(source, line)
        )


def _convert_document(source: BiocDocument, line: int) -> Document:
    metadata = source.passages[0].infons if source.passages else BiocPassageInfons()
    document = Document(_get_paper_id(source, metadata), line)
    if not document.paper:
        document.problems.append((line, "a BioC document has no id"))
        return document
    timestamp = source.date if isinstance(source.date, str) else ""
    document.date = infer_publication_date(metadata.journal or "", timestamp, str(metadata.year or ""))
    relations = list(source.relations)
    parts: list[BiocPassage] = []
    heading = None
    for passage in source.passages:
        infons = passage.infons
        if infons.section_type in _SKIPPED_SECTIONS:
            continue
        section = _get_section(infons)
        is_heading = infons.type in ("abstract_title_1", "title_1")
        if is_heading:
            heading = passage.text
        elif document.passages and section != document.passages[-1].section:
            heading = None
        has_sentences = infons.type not in ("table", "abstract_title_1") and infons.section_type != "ABBR"
        for part in (passage, *passage.sentences):
            mentions = _convert_annotations(part, document.paper)
            document.passages.append(Passage(section, part.text or "", mentions, heading, has_sentences, part.offset))
            relations += part.relations
            parts.append(part)
    if relations:
        _add_relations(document, relations, parts)
    return document


def _get_paper_id(source: BiocDocument, metadata: BiocPassageInfons) -> str:
    document_id = str(source.id or "").strip()
    if pmid := source.pmid or metadata.pmid:
        return str(pmid).strip()
    # A PMC number without its prefix would be another paper's PMID.
    if document_id and document_id == str(metadata.pmc_id).removeprefix("PMC"):
        return f"PMC{document_id}"
    return document_id


def _get_section(infons: BiocPassageInfons) -> str:
    if infons.section_type:
        return _SECTION_NAMES.get(infons.section_type) or infons.section_type.lower()
    return _SECTION_BY_PASSAGE_TYPE.get((infons.type or "abstract").lower(), "body")


def _convert_annotations(passage: BiocPassage, paper: str) -> list[Mention]:
    mentions = []
    for annotation in passage.annotations:
        infons = annotation.infons
        for entity in parse_annotated_entities(infons.type, infons.identifier, infons.name):
            scoped_entity = scope_entity(entity, paper) if entity.type == VARIANT else entity
            for location in annotation.locations:
                start = location.offset - passage.offset
                mentions.append(Mention(scoped_entity, annotation.text or "", start, start + location.length))
    return mentions


def _add_relations(document: Document, relations: list[BiocRelation], passages: list[BiocPassage]) -> None:
    index = None
    for relation in relations:
        infons = relation.infons
        if infons.type and infons.role1 and infons.role2:
            document.add_relation(document.line, infons.type, _parse_role(infons.role1), _parse_role(infons.role2))
        elif infons.type and infons.entity1 and infons.entity2:
            index = index or EntityIndex(
                (annotation.infons.type, annotation.infons.identifier)
                for passage in passages
                for annotation in passage.annotations
            )
            first = index.resolve_identifier(infons.entity1)
            second = index.resolve_identifier(infons.entity2)
            document.add_relation(document.line, infons.type, first, second, infons.novel)
        else:
            reason = f"a relation in paper {document.paper} lacks one of the infons type, role1 and role2"
            document.problems.append((document.line, reason))
    if not (index and index.is_biored):
        document.derive_verbs()


def _parse_role(role: BiocEntity | str) -> Entity | None:
    if isinstance(role, str):
        entity_type, _, identifier = role.partition("|")
        return parse_entity(entity_type, identifier, None)
    return parse_entity(role.type, role.identifier, role.name)
