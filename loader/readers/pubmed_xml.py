"""Read PubMed's XML: the baseline and update files, and the responses of efetch."""

from collections.abc import Iterator

from ...corpus.io.input_file import InputFile
from .batch import Batch
from .documents import Document
from .pubmed_records import (
    PUBLIC_HISTORY_STATUSES,
    RETRACTED_PUBLICATION_TYPE,
    SUBSTANCE_TYPE,
    PubmedRecord,
    build_record_batches,
    read_record_text,
)
from .xml_records import Element, extract_text, has_root_element, parse_records

_CITATION_TAGS = ("MedlineCitation", "BookDocument")
_DELETION_TAGS = ("DeleteCitation", "DeleteDocument")
# E-utilities send these in place of records, with HTTP status 200.
_ERROR_TAGS = ("ERROR", "CannotRetrievePMID")

# A partial retraction is a correction, so PartialRetractionIn and PartialRetractionOf are absent.
_RETRACTED_LINK_TYPES = ("RetractionIn", "RetractedandRepublishedIn")
_RETRACTING_LINK_TYPES = ("RetractionOf", "RetractedandRepublishedFrom")
_SEMANTIC_TYPE_BY_SUPPLEMENTARY_TYPE = {
    "Disease": "dsyn",
    "Protocol": "topp",
    "Organism": "orgm",
    "Anatomy": "anst",
    "Population": "popg",
}


def is_pubmed_xml(file: InputFile) -> bool:
    """Return whether `file` starts like PubMed's XML."""
    return has_root_element(file, "PubmedArticleSet", "MedlineCitationSet", "PubmedArticle", "PubmedBookArticleSet")


def read_pubmed_xml(file: InputFile) -> Iterator[Batch]:
    """Return the records, retractions and MeSH terms in `file`, and the pairs of concepts if `file.mesh`."""
    return build_record_batches(file, _read_records(file))


def read_pubmed_xml_text(file: InputFile) -> Iterator[Batch | Document]:
    """Return the result of `read_pubmed_xml`, and then the papers' titles and abstracts."""
    return read_record_text(file, _read_records)


def _read_records(file: InputFile, reads_abstracts: bool = False) -> Iterator[PubmedRecord]:
    # A citation's History follows it, so each record is yielded when the next one starts.
    pending_records: list[PubmedRecord] = []
    for element in parse_records(file, file.read_chunks(), (*_CITATION_TAGS, *_DELETION_TAGS, *_ERROR_TAGS, "History")):
        if element.tag == "History":
            for record in pending_records:
                record.history_dates = _extract_history_dates(element)
        else:
            yield from pending_records
            pending_records = _parse_element(element)
            if reads_abstracts and element.tag in _CITATION_TAGS:
                parts = element.iterfind(".//Abstract/AbstractText")
                pending_records[0].abstract = [(part.get("Label"), extract_text(part)) for part in parts]
    yield from pending_records


def _parse_element(element: Element) -> list[PubmedRecord]:
    if element.tag in _CITATION_TAGS:
        return [_parse_citation(element)]
    if element.tag in _DELETION_TAGS:
        return [
            PubmedRecord(pmid.sourceline or 0, extract_text(pmid), _get_version(pmid), is_deletion=True)
            for pmid in element.iter("PMID")
        ]
    problem = f'NCBI sent {element.tag} "{extract_text(element)[:200]}" in place of records; download them again'
    return [PubmedRecord(element.sourceline or 0, "", problem=problem)]


def _parse_citation(element: Element) -> PubmedRecord:
    pmid = element.find("PMID")
    title = element.find("*/ArticleTitle" if element.tag == "MedlineCitation" else "ArticleTitle")
    record = PubmedRecord(
        line=element.sourceline or 0,
        paper=extract_text(pmid),
        version=_get_version(pmid),
        revised=_extract_date(element.find("DateRevised")),
        title=extract_text(element.find("Book/BookTitle") if title is None else title),
        publication_dates=[_extract_date(date) for date in element.iter("PubDate", "ArticleDate")],
    )
    for concept in element.iter("DescriptorName", "NameOfSubstance", "SupplMeshName"):
        record.add_concept(extract_text(concept), concept.get("UI"), _get_semantic_type(concept))
    _add_retractions(record, element)
    return record


def _add_retractions(record: PubmedRecord, citation: Element) -> None:
    if RETRACTED_PUBLICATION_TYPE in map(extract_text, citation.iter("PublicationType")):
        record.retracted_papers.add(record.paper)
    for link in citation.iter("CommentsCorrections"):
        if link.get("RefType") in _RETRACTED_LINK_TYPES:
            record.retracted_papers.add(record.paper)
        elif link.get("RefType") in _RETRACTING_LINK_TYPES:
            record.retracted_papers.update(map(extract_text, link.iter("PMID")))


def _get_version(pmid: Element | None) -> str:
    return "1" if pmid is None else pmid.get("Version", "1")


def _get_semantic_type(concept: Element) -> str | None:
    if concept.tag == "NameOfSubstance":
        return SUBSTANCE_TYPE
    return _SEMANTIC_TYPE_BY_SUPPLEMENTARY_TYPE.get(concept.get("Type", ""))


def _extract_history_dates(history: Element) -> list[str]:
    return [_extract_date(event) for event in history if event.get("PubStatus") in PUBLIC_HISTORY_STATUSES]


def _extract_date(date: Element | None) -> str:
    """Return the parts of `date` without its time, joined by spaces. None gives ""."""
    parts = () if date is None else date.iterchildren("Year", "Season", "Month", "Day", "MedlineDate")
    return " ".join((part.text or "").strip() for part in parts)
