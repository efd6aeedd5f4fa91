"""A synthetic paper in PubTator3's BioC, as JSON and as XML."""

from lxml import etree
from lxml.builder import E

TITLE = "Zorbex for glimpox."
ABSTRACT = 'AIM: We gave zx to mice with glimpox {"é}\\. RESULTS: ZZ1 & ZZ2 rose. It had V6E.'
# The mention text, the type, the identifier and the name.
ENTITIES = [
    ("Zorbex", "Chemical", "MESH:D900001", "Zorbexamide"),
    ("zx", "Chemical", "MESH:D900001", "Zorbexamide"),
    ("glimpox", "Disease", "MESH:D900002", "Glimpox"),
    ("mice", "Species", "10090", "10090"),
    ("ZZ1 & ZZ2", "Gene", "92;101", "ZZ1"),
    ("V6E", "Variant", "tmVar:p|SUB|V|6|E;HGVS:p.V6E;VariantGroup:0;CorrespondingGene:92;RS#:55", "p.V6E"),
]
RELATIONS = [
    ("Negative_Correlation", ("Chemical", "MESH:D900001", "Zorbexamide"), ("Disease", "MESH:D900002", "Glimpox")),
    ("Positive_Correlation", ("Disease", "MESH:D900002", "Glimpox"), ("Variant", "RS#:55;HGVS:p.V6E", "p.V6E")),
    ("Positive_Correlation", ("Gene", "92", "ZZ1"), ("Disease", "MESH:D900002", "Glimpox")),
]


def build_passage(text, offset, **infons):
    """Return a passage with an annotation for each of ENTITIES that `text` contains."""
    annotations = [
        {
            "infons": {"identifier": identifier, "type": entity_type, "name": name},
            "text": mention_text,
            "locations": [{"offset": offset + text.index(mention_text), "length": len(mention_text)}],
        }
        for mention_text, entity_type, identifier, name in ENTITIES
        if mention_text in text
    ]
    return {"infons": infons, "offset": offset, "text": text, "annotations": annotations}


def build_json_document(pmid=7):
    """Return a document with TITLE, ABSTRACT and RELATIONS."""
    relations = [
        {
            "infons": {
                "score": "0.9",
                "role1": dict(zip(("type", "identifier", "name"), first, strict=True)),
                "role2": dict(zip(("type", "identifier", "name"), second, strict=True)),
                "type": relation_type,
            }
        }
        for relation_type, first, second in RELATIONS
    ]
    passages = [
        build_passage(TITLE, 0, type="title", journal="J Zorb. 2001 Dec;9(6):53-8."),
        build_passage(ABSTRACT, len(TITLE) + 1, type="abstract"),
    ]
    return {"id": str(pmid), "passages": passages, "relations": relations, "date": "2001-12-01T00:00:00Z"}


def format_xml_collection(documents, *, pretty_print=False):
    """Return the JSON `documents` as one XML collection."""

    def build_infons(item):
        return [
            E.infon(value if isinstance(value, str) else f"{value['type']}|{value['identifier']}", key=key)
            for key, value in item["infons"].items()
        ]

    def build_annotation(annotation):
        locations = [E.location({key: str(value) for key, value in item.items()}) for item in annotation["locations"]]
        return E.annotation(*build_infons(annotation), *locations, E.text(annotation["text"]), id="1")

    def build_document(document):
        passages = [
            E.passage(
                *build_infons(passage),
                E.offset(str(passage["offset"])),
                E.text(passage["text"]),
                *map(build_annotation, passage["annotations"]),
            )
            for passage in document["passages"]
        ]
        relations = [E.relation(*build_infons(relation), id="R1") for relation in document["relations"]]
        return E.document(E.id(document["id"]), *passages, *relations)

    collection = E.collection(E.source("Synthetic"), *map(build_document, documents))
    return etree.tostring(collection, encoding="UTF-8", xml_declaration=True, pretty_print=pretty_print).decode()
