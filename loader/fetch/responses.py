"""Parse the responses of E-utilities and PubTator3, and recognise the errors among them, whatever their status."""

import json
import re
from dataclasses import dataclass
from typing import Any

lazy import msgspec
lazy from lxml import etree

from .failures import BadRequestError, NotFoundError, PermanentError, RejectedError, TransientError

EMPTY_RECORDS = b'<?xml version="1.0" ?>\n<PubmedArticleSet></PubmedArticleSet>\n'
EMPTY_ANNOTATIONS = b'{"PubTator3": []}\n'

# E-utilities reports a fault of the request and a fault of its own in the same way, so only the text tells them apart.
# An error about the database's name is its own, since that name is constant.
_REJECTION = re.compile(r"invalid (query|uid|date|sort|term)|empty term|cannot be larger than|query syntax", re.I)
_NO_PUBLICATIONS = re.compile(rb"could not retrieve publications", re.I)
_MAX_EXCERPT_LENGTH = 200


@dataclass(frozen=True)
class Response:
    """A valid response with papers.

    Attributes:
        content: The body, as it was received.
        pmids: The papers that it holds, which may be fewer than were requested.
    """

    content: bytes
    pmids: set[str]


@dataclass(frozen=True)
class SearchPage:
    """One response of ESearch.

    Attributes:
        count: The number of matching records.
        pmids: The listed part of them.
        translation: The query as PubMed ran it.
        unmatched_phrases: The phrases and field tags of the query that PubMed did not find.
    """

    count: int
    pmids: list[str]
    translation: str
    unmatched_phrases: tuple[str, ...]


def check_status(status: int, content: bytes) -> None:
    """Raise the error of a response with the HTTP `status` and the body `content`, unless `status` is 200."""
    if status == 200:
        return
    if re.search(rb"api.key.{0,20}invalid|invalid.{0,20}api.key", content[:1000], re.I):
        raise PermanentError("NCBI_API_KEY is not a valid key. Correct it or unset it")
    reason = f"HTTP {status}, {_quote_excerpt(content)}"
    if status != 400:
        raise PermanentError(reason)
    raise RejectedError(reason) if _REJECTION.search(reason) else BadRequestError(reason)


def parse_search_page(status: int, content: bytes) -> SearchPage:
    """Parse ESearch's JSON. Raises TransientError or PermanentError for an error or an unexpected shape."""
    check_status(status, content)
    if content.lstrip().startswith(b"<"):
        raise PermanentError(f"expected JSON, but received the XML element <{_parse_xml(content).tag}>")
    try:
        # An error's text can hold a raw line break.
        body = json.loads(content, strict=False)
    except ValueError, RecursionError:
        raise _create_syntax_error("JSON", content) from None
    _check_json_error(body)
    result = get_field(body, "esearchresult", dict, "$")
    _check_json_error(result)
    path = "$.esearchresult"
    count = _parse_number(get_field(result, "count", str | int, path), f"{path}.count")
    pmids = get_field(result, "idlist", list, path, default=None if int(count) else [])
    errors = get_field(result, "errorlist", dict, path, default={})
    warnings = get_field(result, "warninglist", dict, path, default={})
    phrases = [
        *get_field(errors, "phrasesnotfound", list, f"{path}.errorlist", default=[]),
        *get_field(errors, "fieldsnotfound", list, f"{path}.errorlist", default=[]),
        *get_field(warnings, "quotedphrasesnotfound", list, f"{path}.warninglist", default=[]),
    ]
    return SearchPage(
        count=int(count),
        pmids=[_parse_number(pmid, f"{path}.idlist") for pmid in pmids],
        translation=get_field(result, "querytranslation", str, path, default=""),
        unmatched_phrases=tuple(map(str, phrases)),
    )


def parse_records(status: int, content: bytes) -> Response:
    """Parse EFetch's PubMed XML.

    Raises:
        NotFoundError: The response has no record, and says that the PMIDs cannot be retrieved.
        TransientError, PermanentError: It is another error, or has an unexpected shape.
    """
    check_status(status, content)
    root = _parse_xml(content)
    records = root.findall("PubmedArticle") + root.findall("PubmedBookArticle")
    if not records and root.find(".//CannotRetrievePMID") is not None:
        raise NotFoundError("CannotRetrievePMID")
    if root.tag != "PubmedArticleSet":
        raise PermanentError(f"expected the root element <PubmedArticleSet>, but received <{root.tag}>")
    pmids = {_parse_number(record.findtext("*/PMID"), f"{record.tag}/*/PMID") for record in records}
    return Response(content, pmids)


def parse_annotations(status: int, content: bytes) -> Response:
    """Parse PubTator3's BioC JSON. Raises TransientError or PermanentError for an error or an unexpected shape."""
    # This is how PubTator3 answers if it has none of the papers, as with those of the last few days.
    if status in (200, 400, 404) and len(content) < _MAX_EXCERPT_LENGTH and _NO_PUBLICATIONS.search(content):
        return Response(EMPTY_ANNOTATIONS, set())
    check_status(status, content)
    documents = decode_documents(content)
    return Response(content, {_get_pmid(document, f"documents[{index}]") for index, document in enumerate(documents)})


def decode_documents(content: bytes) -> list[Any]:
    """Return the documents in BioC JSON: with or without the wrapper, as a list, as collections, or one per line."""
    try:
        values = [msgspec.json.decode(content)]
    except ValueError, RecursionError:
        try:
            values = msgspec.json.Decoder().decode_lines(content)
        except ValueError, RecursionError:
            values = []
    if not values:
        raise _create_syntax_error("JSON", content)
    documents = []
    for item in (item for value in values for item in (value if isinstance(value, list) else [value])):
        _check_json_error(item)
        key = next((key for key in ("PubTator3", "documents") if isinstance(item, dict) and key in item), None)
        documents += get_field(item, key, list, "$") if key else [item]
    return documents


def get_field(parent: object, key: str, expected_type: Any, path: str, default: Any = None) -> Any:
    """Return `parent[key]`, or `default` if that is given and the key is missing or null.

    Raises:
        PermanentError: The key is missing, or its value is not of `expected_type`. The message names `path`, the
            location of `parent` in the response.
    """
    if not isinstance(parent, dict):
        raise PermanentError(f"expected an object at {path}, but received {parent!r:.60}")
    value = default if parent.get(key) is None else parent[key]
    if value is None:
        raise PermanentError(f"expected the key {key!r} at {path}, whose keys are {list(parent)!r:.200}")
    if not isinstance(value, expected_type):
        type_name = expected_type.__name__ if isinstance(expected_type, type) else expected_type
        raise PermanentError(f"expected {type_name} at {path}.{key}, but received {value!r:.60}")
    return value


def _get_pmid(document: Any, path: str) -> str:
    """Return the PMID of a BioC document. In a full text, `id` is the PMC number."""
    passages = get_field(document, "passages", list, path)
    infons = get_field(passages[0], "infons", dict, f"{path}.passages[0]", default={}) if passages else {}
    return _parse_number(document.get("pmid") or infons.get("article-id_pmid") or document.get("id"), f"{path}.pmid")


def _parse_number(value: object, path: str) -> str:
    text = str(value).strip()
    if not re.fullmatch("[0-9]{1,18}", text):
        raise PermanentError(f"expected a number at {path}, but received {value!r:.60}")
    return text


def _parse_xml(content: bytes) -> etree._Element:
    """Return the root of `content`, unless that is malformed, an HTML page or an error."""
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError:
        raise _create_syntax_error("XML", content) from None
    if etree.QName(root).localname.lower() == "html":
        raise _create_syntax_error("XML", content)
    error = root if root.tag == "ERROR" else root.find("ERROR")
    if error is not None:
        raise _create_reported_error(error.text or "")
    return root


def _check_json_error(value: object) -> None:
    if isinstance(value, dict) and (text := value.get("ERROR") or value.get("error") or value.get("detail")):
        raise _create_reported_error(str(text))


def _create_reported_error(text: str) -> Exception:
    error_class = RejectedError if _REJECTION.search(text) else TransientError
    return error_class(f"the service reported {_quote_excerpt(text.encode(errors='replace'))}")


def _create_syntax_error(expected_format: str, content: bytes) -> TransientError:
    if re.search(rb"<(!doctype )?html", content[:1000], re.I):
        return TransientError(f"expected data, but received an HTML page, {_quote_excerpt(content)}")
    return TransientError(f"the response is incomplete or is not {expected_format}: {_quote_excerpt(content)}")


def _quote_excerpt(content: bytes) -> str:
    """Quote the start of `content`, without markup. It ends at a word boundary, so it has no part of an API key."""
    text = re.sub(r"<[^<>]*>", " ", content[:10_000].decode(errors="replace"))
    text = " ".join(text.split())
    if len(text) > _MAX_EXCERPT_LENGTH:
        text = re.sub(r"[\w-]*$", "...", text[:_MAX_EXCERPT_LENGTH], count=1)
    return repr(text)
