"""Read MeSH's XML: the descriptors (descYYYY) and the supplementary concept records (suppYYYY)."""

from collections.abc import Iterator

from lxml import etree

from ...corpus.io.input_file import InputFile
from ...corpus.vocabularies import MESH
from .batch import Batch
from .mesh_trees import approximate_types, get_action_type, is_generic_heading, list_ancestor_numbers
from .pubmed_records import CHECK_TAGS
from .vocabulary_records import VocabularyRecord, build_vocabulary_batches
from .xml_records import Element, has_root_element, parse_records

_DESCRIPTOR_TAG = "DescriptorRecord"
_SUPPLEMENTARY_TAG = "SupplementalRecord"
_CHECK_TAG_CLASS = "3"
# By SCRClass: a chemical, a protocol, a rare disease, an organism, a population group and an anatomical entity.
_TYPE_BY_SUPPLEMENTARY_CLASS = {"1": "chem", "2": "topp", "3": "dsyn", "4": "orgm", "5": "popg", "6": "anst"}


def _compile_path(path: str) -> etree.XPath:
    return etree.XPath(f"{path}/text()", smart_strings=False)


# Ids and names recur in references to other records, so each path starts at the record.
_ID_PATH = _compile_path("(DescriptorUI | SupplementalRecordUI)")
_NAME_PATH = _compile_path("(DescriptorName | SupplementalRecordName)/String")
_TERM_PATH = _compile_path("ConceptList/Concept/TermList/Term/String")
_TREE_NUMBER_PATH = _compile_path("TreeNumberList/TreeNumber")
_ACTION_PATH = _compile_path("PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI")
_MAPPED_HEADING_PATH = _compile_path("HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")


def is_mesh_xml(file: InputFile) -> bool:
    """Return whether `file` starts like MeSH's descriptors or supplementary records."""
    return has_root_element(file, f"{_DESCRIPTOR_TAG}Set", f"{_SUPPLEMENTARY_TAG}Set")


def read_mesh_xml(file: InputFile) -> Iterator[Batch]:
    """Return the terms, types, parents and generic concepts in `file`. Raises InputError if it is malformed."""
    return build_vocabulary_batches(_read_records(file), MESH)


def _read_records(file: InputFile) -> Iterator[VocabularyRecord]:
    """Yield the supplementary records as they are read, and then the descriptors, whose parents may follow them."""
    descriptors: list[tuple[VocabularyRecord, list[str]]] = []
    for element in parse_records(file, file.read_chunks(), (_DESCRIPTOR_TAG, _SUPPLEMENTARY_TAG)):
        if element.tag == _DESCRIPTOR_TAG:
            descriptors.append(_parse_descriptor(element))
        else:
            yield _parse_supplementary_record(element)
    id_by_number = {number: record.id for record, numbers in descriptors if record.id for number in numbers}
    for record, numbers in descriptors:
        # An extract of MeSH may lack the direct parent.
        ancestor_ids = (map(id_by_number.get, list_ancestor_numbers(number)) for number in numbers)
        record.parents = sorted({next(filter(None, ids), "") for ids in ancestor_ids} - {""})
        yield record


def _parse_descriptor(element: Element) -> tuple[VocabularyRecord, list[str]]:
    """Return the record of `element` without its parents, and its tree numbers."""
    record = _parse_common_fields(element)
    numbers = _select_texts(_TREE_NUMBER_PATH, element)
    record.types = approximate_types(numbers)
    record.action_type = get_action_type(numbers)
    record.depth = min((number.count(".") + 1 for number in numbers), default=None)
    is_check_tag = element.get("DescriptorClass") == _CHECK_TAG_CLASS or record.name in CHECK_TAGS
    record.is_generic = is_check_tag or is_generic_heading(numbers)
    return record, numbers


def _parse_supplementary_record(element: Element) -> VocabularyRecord:
    record = _parse_common_fields(element)
    if code := _TYPE_BY_SUPPLEMENTARY_CLASS.get(element.get("SCRClass", "1")):
        record.types = [code]
    # A star marks the headings that are a major topic.
    record.parents = dict.fromkeys(id_.removeprefix("*") for id_ in _select_texts(_MAPPED_HEADING_PATH, element))
    return record


def _parse_common_fields(element: Element) -> VocabularyRecord:
    return VocabularyRecord(
        line=element.sourceline or 0,
        id="".join(_select_texts(_ID_PATH, element)),
        name="".join(_select_texts(_NAME_PATH, element)),
        synonyms=_select_texts(_TERM_PATH, element),
        actions=_select_texts(_ACTION_PATH, element),
    )


def _select_texts(path: etree.XPath, element: Element) -> list[str]:
    return [text.strip() for text in path(element)]
