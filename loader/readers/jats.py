"""Read JATS, the XML of full texts in PubMed Central and at most publishers."""

import re
from collections.abc import Iterable, Iterator
from html.entities import html5

from lxml import etree

from ...corpus.dates import find_first_publication
from ...corpus.io.input_file import InputFile
from .documents import Document, Passage, name_body_section
from .tagged_input import TaggedInput, get_file_stem
from .xml_records import Element, extract_text, has_root_element, parse_records

_NAMED_ENTITY = re.compile(rb"&([A-Za-z0-9]{2,32};)")
_MAX_ENTITY_LENGTH = 34
_SKIPPED_TAGS = (
    *("ref-list", "ack", "fn-group", "glossary", "def-list", "supplementary-material", "table", "table-wrap-foot"),
    *("disp-formula", "inline-formula", "tex-math", "element-citation", "mixed-citation", "label", "code"),
)
_SKIPPED_SECTION_TYPES = ("ref-list", "supplementary-material", "COI-statement", "data-availability")
_SECTION_BY_FLOAT_TAG = {"fig": "figure", "table-wrap": "table"}
# PMC's own dates may be decades after the publication.
_NON_PUBLICATION_DATE_TYPES = ("pmc-release", "nihms-submitted", "received", "accepted", "update", "retracted")


def is_jats(file: InputFile) -> bool:
    """Return whether `file` starts like a JATS article, or a set of them."""
    return has_root_element(file, "article", "pmc-articleset") and b"<front" in file.first_chunk


def read_jats(file: TaggedInput) -> Iterator[Document]:
    """Yield the papers in `file`, without references, tables or peer reviews. Raises InputError if it is malformed."""
    for index, article in enumerate(parse_records(file, _replace_named_entities(file.read_chunks()), ("article",))):
        line = article.sourceline or 1
        metadata = article.find("front/article-meta")
        if metadata is None:
            yield Document("", line, problems=[(line, f"an article in {file} has no front/article-meta")])
        elif paper := _get_paper_id(metadata) or (index == 0 and (file.paper or get_file_stem(file))):
            yield _convert_article(article, metadata, Document(paper, line))
        else:
            yield Document("", line, problems=[(line, f"an article in {file} has no PMID, PMC id or DOI")])


def _replace_named_entities(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Yield `chunks` with numbers in place of the entities, such as `&alpha;`, that JATS's DTD shares with HTML."""

    def replace_entity(match: re.Match[bytes]) -> bytes:
        characters = html5.get(match[1].decode(), "")
        return b"".join(b"&#%d;" % ord(character) for character in characters) or match[0]

    remainder = b""
    for chunk in chunks:
        content = remainder + chunk
        index = content.find(b"&", max(len(content) - _MAX_ENTITY_LENGTH, 0))
        content, remainder = (content, b"") if index < 0 else (content[:index], content[index:])
        yield _NAMED_ENTITY.sub(replace_entity, content)
    yield _NAMED_ENTITY.sub(replace_entity, remainder)


def _get_paper_id(metadata: Element) -> str | None:
    id_by_type = {element.get("pub-id-type"): extract_text(element) for element in metadata.iterchildren("article-id")}
    pmc_id = id_by_type.get("pmcid") or id_by_type.get("pmc")
    return id_by_type.get("pmid") or (pmc_id and f"PMC{pmc_id.removeprefix('PMC')}") or id_by_type.get("doi")


def _convert_article(article: Element, metadata: Element, document: Document) -> Document:
    period = find_first_publication(_list_publication_dates(metadata))
    document.date = period and str(period)
    for link in metadata.iter("related-article"):
        link_type = link.get("related-article-type")
        if link_type == "retraction-forward":
            document.retracted_papers.append(document.paper)
        elif link_type == "retracted-article" and article.get("article-type") == "retraction":
            document.retracted_papers += _list_linked_pmids(link)

    _remove_citations(article)
    document.passages.append(Passage("title", extract_text(metadata.find("title-group/article-title")), []))
    abstracts = metadata.findall("abstract")
    # The others are teasers, graphical abstracts and summaries for lay readers.
    for abstract in [element for element in abstracts if not element.get("abstract-type")] or abstracts[:1]:
        document.passages += _extract_passages(abstract, "abstract")
    for part in article.iterchildren("body", "floats-group"):
        document.passages += _extract_passages(part, None)
    return document


def _list_publication_dates(metadata: Element) -> list[str]:
    dates = {
        element: " ".join(filter(None, (extract_text(element.find(tag)) for tag in ("year", "month", "day"))))
        for element in metadata.iterchildren("pub-date")
        if _get_date_type(element) not in _NON_PUBLICATION_DATE_TYPES
    }
    # "collection" is only the year of a volume.
    return [text for element, text in dates.items() if _get_date_type(element) != "collection"] or [*dates.values()]


def _get_date_type(element: Element) -> str | None:
    return element.get("pub-type") or element.get("date-type")


def _list_linked_pmids(link: Element) -> list[str]:
    pmids = [extract_text(element) for element in link.iter("pub-id") if element.get("pub-id-type") == "pmid"]
    if link.get("ext-link-type") == "pubmed":
        pmids.append(link.get("{http://www.w3.org/1999/xlink}href", ""))
    return list(filter(str.isdecimal, pmids))


def _remove_citations(article: Element) -> None:
    """Remove what is no prose, and raised citation numbers, which would join the word before them."""
    for reference in article.iter("xref"):
        parent = reference.getparent()
        if parent is not None and parent.tag == "sup":
            parent.tag = _SKIPPED_TAGS[0]
        elif reference.find("sup") is not None or (
            reference.get("ref-type") == "bibr" and _get_preceding_text(reference)[-1:].strip("[( ,;-\u2013")
        ):
            reference.tag = _SKIPPED_TAGS[0]
    etree.strip_elements(article, *_SKIPPED_TAGS, "{*}math", with_tail=False)


def _get_preceding_text(element: Element) -> str:
    previous = element.getprevious()
    if previous is not None:
        return previous.tail or extract_text(previous)
    parent = element.getparent()
    return (None if parent is None else parent.text) or ""


def _extract_passages(element: Element, section: str | None, heading: str | None = None) -> Iterator[Passage]:
    """Yield the paragraphs within `element`. If `section` is None, it is the title of their outermost `sec`."""
    for child in list(element.iterchildren("*")):
        if child.tag == "p":
            blocks = list(child.iterchildren("fig", "table-wrap", "list", "boxed-text"))
            holder = etree.Element("body")
            for block in blocks:
                # The text after a block belongs to the paragraph.
                placeholder = etree.Element("break")
                placeholder.tail = f" {block.tail or ''}"
                child.replace(block, placeholder)
                holder.append(block)
            yield Passage(section or "body", extract_text(child), [], heading)
            yield from _extract_passages(holder, section, heading)
        elif child.tag == "sec":
            title = extract_text(child.find("title"))
            if child.get("sec-type") in _SKIPPED_SECTION_TYPES:
                continue
            if section == "abstract":
                yield from _extract_passages(child, section, title or heading)
            elif outer_section := section or name_body_section(title or child.get("sec-type", "")):
                yield from _extract_passages(child, outer_section)
        else:
            yield from _extract_passages(child, _SECTION_BY_FLOAT_TAG.get(str(child.tag), section), heading)
