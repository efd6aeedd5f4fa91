"""Check that responses have the fields that the readers use. Each function is a stricter form of a parser."""

lazy from lxml import etree

from .failures import PermanentError
from .responses import Response, decode_documents, get_field, parse_annotations, parse_records


def check_records(status: int, content: bytes) -> Response:
    """As `parse_records`, but raises PermanentError if an article lacks the element of its title or its date."""
    response = parse_records(status, content)
    root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
    for article in root.iterfind("PubmedArticle"):
        for path in ["MedlineCitation/Article/ArticleTitle", "MedlineCitation/Article/Journal/JournalIssue/PubDate"]:
            if article.find(path) is None:
                raise PermanentError(f"expected the element PubmedArticle/{path}")
    return response


def check_annotations(status: int, content: bytes) -> Response:
    """As `parse_annotations`, but raises PermanentError if a passage, an annotation or a relation lacks a field."""
    response = parse_annotations(status, content)
    for document_index, document in enumerate(decode_documents(response.content)):
        path = f"documents[{document_index}]"
        for index, passage in enumerate(document["passages"]):
            _check_passage(passage, f"{path}.passages[{index}]")
        for index, relation in enumerate(get_field(document, "relations", list, path)):
            _check_relation(relation, f"{path}.relations[{index}]")
    return response


def _check_passage(passage: object, path: str) -> None:
    get_field(passage, "offset", int, path)
    get_field(passage, "text", str, path)
    for index, annotation in enumerate(get_field(passage, "annotations", list, path)):
        annotation_path = f"{path}.annotations[{index}]"
        get_field(annotation, "locations", list, annotation_path)
        get_field(get_field(annotation, "infons", dict, annotation_path), "type", str, f"{annotation_path}.infons")


def _check_relation(relation: object, path: str) -> None:
    infons = get_field(relation, "infons", dict, path)
    get_field(infons, "type", str, f"{path}.infons")
    for key in ["role1", "role2"]:
        role = get_field(infons, key, dict | str, f"{path}.infons")
        if isinstance(role, dict):
            get_field(role, "identifier", str | int, f"{path}.infons.{key}")
