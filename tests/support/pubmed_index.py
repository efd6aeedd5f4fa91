"""A synthetic PubMed, derived from BioC documents: its search and its XML records are not NCBI's."""

import gzip
import json
import re
from dataclasses import dataclass, field
from datetime import date
from xml.sax.saxutils import escape

import msgspec
from lxml import etree

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[()]|[^\s()"\[\]]+')
_OPERATORS = {"AND": set.intersection, "OR": set.union, "NOT": set.difference}
_DATE_TAGS = {"dp": "pdat", "pdat": "pdat", "edat": "edat", "crdt": "edat", "mdat": "mdat", "lr": "mdat"}
_TEXT_TAGS = {"tiab", "ti", "ab", "title", "title/abstract"}
_NAME_TAGS = {"mh", "mh:noexp", "majr", "mesh", "mesh terms", "nm", "supplementary concept"}


def create_document(pmid, title="A synthetic title.", *, day="2020-01-01", abstract="", entities=(), relations=()):
    """Return a synthetic BioC document in PubTator3's JSON form.

    `entities` are (name, type, identifier), annotated wherever the name occurs. `relations` are (type, name, name).
    """
    infons = {name: {"identifier": identifier, "type": kind, "name": name} for name, kind, identifier in entities}
    passages = []
    for kind, offset, text in [("title", 0, title), ("abstract", len(title) + 1, abstract)]:
        annotations = [
            {
                "id": str(offset + match.start()),
                "infons": infons[name],
                "text": match[0],
                "locations": [{"offset": offset + match.start(), "length": len(name)}],
            }
            for name in infons
            for match in re.finditer(rf"\b{re.escape(name)}\b", text, re.I)
        ]
        passages.append({"infons": {"type": kind}, "offset": offset, "text": text, "annotations": annotations})
    relations = [
        {"infons": {"type": kind, "score": "0.99", "role1": infons[first], "role2": infons[second]}, "nodes": []}
        for kind, first, second in relations
    ]
    return {
        "id": str(pmid),
        "pmid": int(pmid),
        "date": f"{day}T00:00:00Z",
        "passages": passages,
        "relations": relations,
    }


def read_real_documents(data_directory):
    """Yield the real abstracts, and then the real full texts, converted from BioC XML to the JSON form."""
    with gzip.open(data_directory / "pubtator3" / "rare-diseases.jsonl.gz") as file:
        yield from map(msgspec.json.decode, file)
    for path in sorted((data_directory / "pubtator3" / "fulltext").glob("*.xml.gz")):
        yield from map(_convert_document, etree.fromstring(gzip.decompress(path.read_bytes())).iter("document"))


def _read_infons(element):
    return {infon.get("key"): infon.text for infon in element.iterfind("infon")}


def _convert_document(element):
    passages = [
        {
            "infons": _read_infons(passage),
            "offset": int(passage.findtext("offset")),
            "text": passage.findtext("text", ""),
            "annotations": [
                {
                    "id": annotation.get("id"),
                    "infons": _read_infons(annotation),
                    "text": annotation.findtext("text"),
                    "locations": [{key: int(value) for key, value in annotation.find("location").items()}],
                }
                for annotation in passage.iterfind("annotation")
            ],
        }
        for passage in element.iterfind("passage")
    ]
    relations = [{"id": item.get("id"), "infons": _read_infons(item), "nodes": []} for item in element.iter("relation")]
    for relation in relations:
        for key in ["role1", "role2"]:
            kind, _, identifier = relation["infons"][key].partition("|")
            relation["infons"][key] = {"identifier": identifier, "type": kind}
    front = passages[0]["infons"]
    return {
        "id": element.findtext("id"),
        "pmid": int(front["article-id_pmid"]),
        "pmcid": f"PMC{element.findtext('id')}",
        "date": f"{front['year']}-01-01T00:00:00Z",
        "passages": passages,
        "relations": relations,
    }


def _normalize_text(text):
    """Return the lower-case words of `text`, each between spaces."""
    return f" {' '.join(re.findall(r'[^\W_]+', text.lower()))} "


def _sort_words(text):
    """Return a key that is equal for a name and its inverted form, such as "Anemia, Sickle Cell"."""
    return tuple(sorted(_normalize_text(text).split()))


def parse_date_range(first, last):
    """Return the first and last day of two dates of the form YYYY[/MM[/DD]], as tuples."""
    first_parts = tuple(map(int, first.split("/")))
    last_parts = tuple(map(int, last.split("/")))
    return (*first_parts, 1, 1)[:3], last_parts + (12, 31)[len(last_parts) - 1 :]


@dataclass
class Paper:
    """One record. `dates` has the keys pdat, edat and mdat. The JSON is None if PubTator3 lacks the paper."""

    pmid: str
    title: str
    abstract: str
    dates: dict[str, date]
    headings: dict[str, str]
    names: set[tuple[str, ...]]
    abstract_json: bytes | None
    full_text_json: bytes | None
    is_retracted: bool = False
    text: str = field(init=False)

    def __post_init__(self):
        self.text = _normalize_text(f"{self.title} {self.abstract}")

    def format_xml(self):
        """Return a synthetic PubmedArticle, whose MeSH headings are the paper's annotated descriptors."""

        def format_date(day):
            return f"<Year>{day.year}</Year><Month>{day.month:02}</Month><Day>{day.day:02}</Day>"

        publication_type = "Retracted Publication" if self.is_retracted else "Journal Article"
        headings = "".join(
            f'<MeshHeading><DescriptorName UI="{identifier}">{escape(name)}</DescriptorName></MeshHeading>'
            for identifier, name in self.headings.items()
        )
        retraction = (
            '<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><RefSource>Synthetic</RefSource>'
            "</CommentsCorrections></CommentsCorrectionsList>"
        )
        return (
            f'<PubmedArticle><MedlineCitation Status="MEDLINE" Owner="NLM"><PMID Version="1">{self.pmid}</PMID>'
            f'<DateRevised>{format_date(self.dates["mdat"])}</DateRevised><Article PubModel="Print"><Journal>'
            f"<JournalIssue><PubDate>{format_date(self.dates['pdat'])}</PubDate></JournalIssue>"
            f"<Title>Synthetic record</Title></Journal><ArticleTitle>{escape(self.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(self.abstract)}</AbstractText></Abstract><PublicationTypeList>"
            f"<PublicationType>{publication_type}</PublicationType></PublicationTypeList></Article>"
            f"{retraction if self.is_retracted else ''}<MeshHeadingList>{headings}</MeshHeadingList>"
            "</MedlineCitation></PubmedArticle>\n"
        )


class PubmedIndex:
    """The papers by PMID, and a search over them."""

    def __init__(self):
        self.papers = {}

    def add(self, document, *, entered=None, is_annotated=True):
        """Add a BioC document that entered PubMed on `entered`, by default when it was published.

        If its PMID exists, the paper is revised on `entered`.
        """
        pmid = str(document.get("pmid") or document["id"])
        published = date.fromisoformat((document.get("date") or "2000-01-01")[:10])
        passages = [
            passage
            for passage in document["passages"]
            if passage["infons"].get("section_type", "TITLE") in ("TITLE", "ABSTRACT")
        ]
        entities = [annotation["infons"] for passage in passages for annotation in passage["annotations"]]
        names = {entity["name"]: entity.get("identifier") or "" for entity in entities if entity.get("name")}
        full_text_json = msgspec.json.encode({"relations": []} | document)
        abstract_json = full_text_json
        if len(passages) < len(document["passages"]):
            abstract_json = msgspec.json.encode({"relations": []} | document | {"id": pmid, "passages": passages})
        modified = entered or published
        entry_date = self.papers[pmid].dates["edat"] if pmid in self.papers else modified
        self.papers[pmid] = Paper(
            pmid=pmid,
            title=passages[0]["text"],
            abstract=" ".join(passage["text"] for passage in passages[1:]),
            dates={"pdat": published, "edat": entry_date, "mdat": modified},
            headings={identifier[5:]: name for name, identifier in names.items() if identifier.startswith("MESH:D")},
            names=set(map(_sort_words, names)),
            abstract_json=abstract_json if is_annotated else None,
            full_text_json=full_text_json if is_annotated else None,
        )

    def filter_dates(self, pmids, date_type, first, last):
        """Return those of `pmids` whose date of `date_type` is from `first` to `last`."""
        first_day, last_day = parse_date_range(first, last)
        return {pmid for pmid in pmids if first_day <= self.papers[pmid].dates[date_type].timetuple()[:3] <= last_day}

    def search(self, query):
        """Return the PMIDs that match `query`, and its phrases that match nothing. Raises ValueError for bad syntax.

        As in PubMed, operators apply from left to right, and adjacent terms are joined by AND.
        """
        tokens = _TOKEN.findall(query)[::-1]
        unmatched_phrases = []

        def parse_expression():
            pmids = parse_operand()
            while tokens and tokens[-1] != ")":
                operator = tokens.pop() if tokens[-1] in _OPERATORS else "AND"
                pmids = _OPERATORS[operator](pmids, parse_operand())
            return pmids

        def parse_operand():
            if not tokens or tokens[-1] in (")", *_OPERATORS):
                raise ValueError(f"Invalid query syntax: {json.dumps(query)}")
            phrase = tokens.pop()
            if phrase == "(":
                pmids = parse_expression()
                del tokens[-1:]
                return pmids
            while phrase[0] != '"' and tokens and tokens[-1][0] not in '"[()' and tokens[-1] not in _OPERATORS:
                phrase += " " + tokens.pop()
            tag = tokens.pop()[1:-1].lower() if tokens and tokens[-1][0] == "[" else ""
            pmids = self._match_phrase(phrase, tag)
            if not pmids and tag not in _DATE_TAGS:
                unmatched_phrases.append(phrase)
            return pmids

        return parse_expression(), unmatched_phrases

    def _match_phrase(self, phrase, tag):
        if tag in _DATE_TAGS:
            first, _, last = phrase.strip('"').partition(":")
            return self.filter_dates(self.papers, _DATE_TAGS[tag], first, last or first)
        if tag in ("uid", "pmid"):
            return set(phrase.strip('"').split()) & self.papers.keys()
        if tag in ("pt", "publication type"):
            is_retracted = "retracted" in phrase.lower()
            return {pmid for pmid, paper in self.papers.items() if paper.is_retracted == is_retracted}
        name = _sort_words(phrase)
        parts = [_normalize_text(part) for part in ([phrase] if tag or phrase[0] == '"' else name)]
        return {
            pmid
            for pmid, paper in self.papers.items()
            if (tag not in _TEXT_TAGS and name in paper.names)
            or (tag not in _NAME_TAGS and name and all(part in paper.text for part in parts))
        }
