"""The id, name and semantic type of an entity, which are the same in all of PubTator's formats and in BioRED."""

import re
from functools import lru_cache

from msgspec import Struct, structs

from ...corpus.concept_ids import normalize_concept_id

CHEMICAL = "chem"
DISEASE = "dsyn"
GENE = "gngm"
VARIANT = "nusq"
SPECIES = "orgm"

PUBTATOR_TYPES = {
    "Chemical": CHEMICAL,
    "Disease": DISEASE,
    "Gene": GENE,
    "Species": SPECIES,
    "CellLine": "cell",
    **dict.fromkeys(["Mutation", "DNAMutation", "ProteinMutation", "SNP", "Variant"], VARIANT),
}
BIORED_TYPES = {
    "ChemicalEntity": CHEMICAL,
    "DiseaseOrPhenotypicFeature": DISEASE,
    "GeneOrGeneProduct": GENE,
    "SequenceVariant": VARIANT,
    "OrganismTaxon": SPECIES,
}
GENERIC_SPECIES_NAMES = {
    f"NCBITaxon:{taxon}": name
    for taxon, name in {
        9606: "Humans",
        10090: "Mice",
        10116: "Rats",
        9615: "Dogs",
        9685: "Cats",
        9913: "Cattle",
        9986: "Rabbits",
        10141: "Guinea Pigs",
    }.items()
}
"""The species that describe a study's population and not its topic. PubTator3 gives species no names."""
PAPER_SCOPE_SUFFIX = "@paper:"
"""The end of an id that identifies an entity only within one paper. The paper's id must be appended."""

_SEMANTIC_TYPES = {name.lower(): code for name, code in (PUBTATOR_TYPES | BIORED_TYPES).items()}
# These annotations only help tmVar to locate a variant.
_IGNORED_TYPES = ("Chromosome", "RefSeq", "GenomicRegion")
_MISSING_IDS = ("", "-", "-1", "None")
_GENE_IDS = re.compile(r"\d+(;\d+)*")
_TAXON_SUFFIX = re.compile(r"\(Tax:\d+\)")
_VARIANT_FIELD = re.compile(r"(?:^|;)(RS#|HGVS|tmVar|CorrespondingGene):([^;]+)")
_ENTITY_CACHE_SIZE = 2**17


class Entity(Struct, frozen=True, gc=False):
    """A concept that a paper names.

    Attributes:
        id: The normalized id.
        name: PubTator3's preferred name, or None if the file has none.
        type: The semantic type, or the file's own type if that is not one of PubTator's or BioRED's.
        member_ids: The ids of the single entities, if `id` stands for several.
    """

    id: str
    name: str | None
    type: str | None
    member_ids: tuple[str, ...] = ()

    @property
    def ids(self) -> tuple[str, ...]:
        """`id`, and then `member_ids`."""
        return (self.id, *self.member_ids)


@lru_cache(_ENTITY_CACHE_SIZE)
def parse_entity(entity_type: str | None, identifier: str | None, name: str | None = None) -> Entity | None:
    """Return the entity for PubTator's type, identifier and name, or None if the identifier is missing.

    The id may end with PAPER_SCOPE_SUFFIX; see `scope_entity`.

    >>> parse_entity("Gene", "6517;6513").id
    'NCBIGene:6513+6517'
    >>> parse_entity("Variant", "HGVS:c.185delAG;CorrespondingGene:672").id
    'c.185delAG@NCBIGene:672'
    """
    identifier = (identifier or "").strip()
    if identifier in _MISSING_IDS or entity_type in _IGNORED_TYPES:
        return None
    semantic_type = entity_type and _SEMANTIC_TYPES.get(entity_type.strip().lower(), entity_type)
    # In place of a name, PubTator3 writes a variant's gene as #673#, and repeats any other entity's number.
    if semantic_type == VARIANT or _VARIANT_FIELD.search(identifier):
        return Entity(_build_variant_id(identifier), None if name and name.startswith("#") else name, VARIANT)
    if name == identifier.rpartition(":")[2]:
        name = None
    if semantic_type == GENE and _GENE_IDS.fullmatch(gene_text := _TAXON_SUFFIX.sub("", identifier)):
        numbers = sorted(set(gene_text.split(";")), key=lambda number: (len(number), number))
        if len(numbers) == 1:
            return Entity(f"NCBIGene:{numbers[0]}", name, GENE)
        # The name is that of the first gene only.
        return Entity(f"NCBIGene:{'+'.join(numbers)}", None, GENE, tuple(f"NCBIGene:{number}" for number in numbers))
    if semantic_type == SPECIES and identifier.isdecimal():
        concept_id = f"NCBITaxon:{identifier}"
        return Entity(concept_id, GENERIC_SPECIES_NAMES.get(concept_id, name), SPECIES)
    parts = identifier.replace("MESH:", "").split("|")
    member_ids = tuple(normalize_concept_id(part) if ":" in part else part for part in parts)
    return Entity("|".join(member_ids), name, semantic_type, member_ids if len(member_ids) > 1 else ())


@lru_cache(_ENTITY_CACHE_SIZE)
def parse_annotated_entities(entity_type: str | None, identifier: str | None, name: str | None) -> tuple[Entity, ...]:
    """Return the entities of one annotation. One such as "hyper- or dyskinetic" has several identifiers."""
    entity = parse_entity(entity_type, identifier, name)
    if entity is None:
        return ()
    identifiers = re.split(r"[,|]", identifier or "")
    if entity.type == VARIANT or len(identifiers) == 1:
        return (entity,)
    return tuple(filter(None, (parse_entity(entity_type, part) for part in identifiers)))


def scope_entity(entity: Entity, paper: str) -> Entity:
    """Return `entity`, with `paper` appended to its id if that ends with PAPER_SCOPE_SUFFIX."""
    return structs.replace(entity, id=entity.id + paper) if entity.id.endswith(PAPER_SCOPE_SUFFIX) else entity


def _build_variant_id(identifier: str) -> str:
    """Return the dbSNP id, else the change with its gene. An annotation and a relation list different fields."""
    identifier = normalize_concept_id(identifier)
    fields = dict(_VARIANT_FIELD.findall(identifier))
    change = fields.get("HGVS") or fields.get("tmVar")
    if change is None:
        return identifier
    # A dbSNP id and a position in the mitochondrial genome need no gene.
    if re.match(r"rs\d+$|m[.|]\D*\d", change):
        return change
    gene = parse_entity("Gene", fields.get("CorrespondingGene"))
    if gene and re.search(r"\d", change):
        return f"{change}@{gene.id}"
    if re.match(r"g\.\d", change):
        return change
    # Without its gene or its position, c.76A>G or A>G in two papers may be two variants.
    return f"{change}@{gene.id}{PAPER_SCOPE_SUFFIX}" if gene else change + PAPER_SCOPE_SUFFIX
