"""Parse a regular BioC XML document with regular expressions, in less time than lxml takes to build its tree.

A document is regular if it is written as PubTator3 writes it: UTF-8, the elements in the order of BioC's DTD, one
location for each annotation, and no comments, CDATA or character references. lxml parses any other.
"""

import html
import re
from functools import lru_cache

import msgspec

from .bioc_documents import (
    BiocAnnotation,
    BiocDocument,
    BiocEntity,
    BiocLocation,
    BiocPassage,
    BiocPassageInfons,
    BiocRelation,
    BiocRelationInfons,
)

_INFONS_PATTERN = r'((?:<infon key="[^"<]*+"(?:>[^<]*+</infon>| ?/>)\s*+)*+)'
_ID_PATTERN = r'(?: id="[^"<]*+")?'
_INFON = re.compile(r'<infon key="([^"<]*+)">([^<]++)')
_DOCUMENT_START = re.compile(rf"\s*+<id>([^<&]*+)</id>\s*+{_INFONS_PATTERN}")
_PASSAGE_START = re.compile(
    rf"\s*+<passage>\s*+{_INFONS_PATTERN}<offset>([0-9]{{1,9}})</offset>\s*+(?:<text>([^<]*+)</text>|<text ?/>)?\s*+"
)
# The last group of these two matches anything else, which makes the document irregular.
_ANNOTATION = re.compile(
    rf"<annotation{_ID_PATTERN}>\s*+{_INFONS_PATTERN}"
    r'<location offset="([0-9]{1,9})" length="([0-9]{1,9})" ?/>\s*+<text>([^<]*+)</text>\s*+</annotation>\s*+|(.+)',
    re.DOTALL,
)
_RELATION = re.compile(
    rf"<relation{_ID_PATTERN}>\s*+{_INFONS_PATTERN}(?:<node [^<>]*/>\s*+)*+</relation>\s*+|(.+)", re.DOTALL
)
_OTHER_REFERENCE = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)")
_INFON_CACHE_SIZE = 2**12


def parse_regular_document(content: bytes) -> BiocDocument | None:
    """Return the document with `content` between its tags, or None if it is not regular."""
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return None
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    start = _DOCUMENT_START.match(text)
    if start is None or ("&" in text and _OTHER_REFERENCE.search(text)):
        return None
    *passage_texts, relations_text = text[start.end() :].split("</passage>")
    document = BiocDocument([], start[1] or None)
    for passage_text in passage_texts:
        if (passage := _parse_passage(passage_text)) is None:
            return None
        document.passages.append(passage)
    for infons, other_text in _RELATION.findall(relations_text.lstrip()):
        if other_text:
            return None
        document.relations.append(BiocRelation(_parse_infons(infons, BiocRelationInfons)))
    return document


def _parse_passage(text: str) -> BiocPassage | None:
    """Return the passage in `text`, which lacks the end tag, or None if it is not regular."""
    start = _PASSAGE_START.match(text)
    if start is None:
        return None
    annotations = []
    for infons, offset, length, mention_text, other_text in _ANNOTATION.findall(text, start.end()):
        if other_text:
            return None
        location = BiocLocation(int(offset), int(length))
        annotations.append(
            BiocAnnotation(_parse_entity_infons(infons), html.unescape(mention_text) or None, [location])
        )
    passage_text = html.unescape(start[3]) if start[3] else None
    return BiocPassage(int(start[2]), _parse_infons(start[1], BiocPassageInfons), passage_text, annotations)


@lru_cache(_INFON_CACHE_SIZE)
def _parse_entity_infons(text: str) -> BiocEntity:
    return _parse_infons(text, BiocEntity)


def _parse_infons[Infons](text: str, infons_type: type[Infons]) -> Infons:
    infons = dict(_INFON.findall(text))
    if "&" in text:
        infons = {key: html.unescape(value) for key, value in infons.items()}
    return msgspec.convert(infons, infons_type)
