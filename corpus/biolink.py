"""The correspondence between the Biolink model's categories and predicates, and semlbd's types and predicates."""

import re
from typing import NamedTuple

from .identifiers import COOCCURRENCE_PREDICATE
from .predicate_classes import PredicateClasses

BIOLINK_PREFIX = "biolink:"

# A node may list a category with all its ancestors, so the more specific categories come first.
TYPE_BY_CATEGORY = {
    category: semantic_type
    for semantic_type, categories in [
        ("phsu", "Drug"),
        ("gngm", "Gene"),
        ("aapp", "Protein ProteinIsoform Polypeptide ProteinFamily MacromolecularComplex"),
        ("nusq", "SequenceVariant Snv Haplotype Transcript RNAProduct MicroRNA"),
        ("gngm", "GeneFamily GeneOrGeneProduct"),
        ("food", "Food"),
        ("chem", "SmallMolecule MolecularMixture ChemicalMixture MolecularEntity ChemicalEntity ChemicalSubstance"),
        ("dsyn", "Disease"),
        ("sosy", "PhenotypicFeature"),
        ("dsyn", "DiseaseOrPhenotypicFeature"),
        ("patf", "PathologicalProcess"),
        ("moft", "MolecularActivity Pathway"),
        ("phsf", "PhysiologicalProcess BiologicalProcess BiologicalProcessOrActivity"),
        ("cell", "Cell CellLine"),
        ("celc", "CellularComponent"),
        ("bpoc", "GrossAnatomicalStructure"),
        ("anst", "AnatomicalEntity"),
        ("orgm", "OrganismTaxon"),
        ("topp", "Procedure Treatment"),
        ("medd", "Device"),
        ("bhvr", "Behavior"),
    ]
    for category in categories.split()
}
"""The semantic type of each category, which is spelt without BIOLINK_PREFIX."""

# After Biolink's own mappings of UMLS's types. Where those name a mixin or an abstract class, this has a concrete one.
CATEGORY_BY_TYPE = {
    semantic_type: category
    for category, semantic_types in [
        ("Drug", "antb clnd phsu"),
        ("SmallMolecule", "carb eico elii horm inch lipd nsba opco orch strd vita"),
        ("ChemicalEntity", "bacs bodm chem chvf chvs hops imft irda sbst"),
        ("Food", "food"),
        ("Gene", "gngm"),
        ("Polypeptide", "aapp amas"),
        ("Protein", "enzy rcpt"),
        ("NucleicAcidEntity", "nnon nusq"),
        ("MolecularEntity", "crbs mosq"),
        ("Disease", "acab cgab comd dsyn mobd neop"),
        ("PhenotypicFeature", "anab sosy"),
        ("DiseaseOrPhenotypicFeature", "fndg"),
        ("PathologicalProcess", "inpo patf"),
        ("MolecularActivity", "genf moft"),
        ("PhysiologicalProcess", "celf orgf ortf phsf"),
        ("Behavior", "bhvr inbe menp socb"),
        ("ClinicalAttribute", "clna"),
        ("Cell", "cell"),
        ("CellularComponent", "celc"),
        ("GrossAnatomicalStructure", "bpoc emst tisu"),
        ("AnatomicalEntity", "anst bdsu bdsy blor bsoj ffas"),
        ("OrganismTaxon", "alga amph anim arch bact bird euka fish fngs humn invt mamm orgm plnt rept rich virs vtbt"),
        ("PopulationOfIndividualOrganisms", "popg"),
        ("Cohort", "aggp famg podg prog"),
        ("Procedure", "diap lbpr mbrt topp"),
        ("Activity", "acty dora edac gora hlca mcha ocac resa"),
        ("Device", "drdd medd resd"),
        ("Phenomenon", "biof eehu hcpp lbtr npop phpr"),
        ("GeographicLocation", "geoa"),
    ]
    for semantic_type in semantic_types.split()
}
"""The category of each semantic type that has one, without BIOLINK_PREFIX."""


class QualifiedPredicate(NamedTuple):
    """The fields of an edge that state its relation. Each is named as its column in KGX."""

    predicate: str
    qualified_predicate: str | None = None
    object_aspect_qualifier: str | None = None
    object_direction_qualifier: str | None = None


# The predicates whose class would claim more than their source does, and those that have no class.
_PREDICATE_BY_NAME = {
    name: predicate
    for predicate, names in [
        ("positively_correlated_with", "Positive_Correlation positive_correlate stimulate"),
        ("negatively_correlated_with", "Negative_Correlation negative_correlate inhibit"),
        ("correlated_with", "marker/mechanism"),
        ("exacerbates_condition", "COMPLICATES exacerbates"),
        ("occurs_together_in_literature_with", COOCCURRENCE_PREDICATE),
        ("coexists_with", "COEXISTS_WITH"),
        ("diagnoses", "DIAGNOSES"),
        ("subclass_of", "ISA"),
        ("close_match", "same_as"),
        ("location_of", "LOCATION_OF"),
        ("part_of", "PART_OF"),
        ("occurs_in", "OCCURS_IN PROCESS_OF"),
        ("manifestation_of", "MANIFESTATION_OF"),
        ("precedes", "PRECEDES"),
        ("has_input", "USES"),
    ]
    for name in names.split()
}
# The first class of a predicate applies. Biolink keeps `treats` for approved and established treatments.
_PREDICATE_BY_CLASS = {
    "TREATS": "treats_or_applied_or_studied_to_treat",
    "PREVENTS": "preventative_for_condition",
    "CAUSES": "causes",
    "PREDISPOSES": "predisposes_to_condition",
    "DISRUPTS": "disrupts",
    "PRODUCES": "produces",
    "CONVERTS_TO": "derives_into",
    "INTERACTS_WITH": "interacts_with",
    "ASSOCIATED_WITH": "associated_with",
    "COEXISTS_WITH": "related_to",
    **dict.fromkeys(["INHIBITS", "STIMULATES", "AUGMENTS", "AFFECTS"], "affects"),
}
_DIRECTION_BY_CLASS = {"INHIBITS": "decreased", "STIMULATES": "increased", "AUGMENTS": "increased"}
# As CTD and DrugMechDB spell a change, with those of their aspects that Biolink has.
_ASPECT_CHANGE = re.compile(
    r"(?:(increase|decrease)s|affects)[ _^]"
    r"(abundance|activity|expression|synthesis|degradation|cleavage|hydrolysis|metabolic[ _]processing|stability"
    r"|folding|localization|transport|secretion|uptake|splicing|acetylation|glycosylation|hydroxylation|methylation"
    r"|phosphorylation|sumoylation|ubiquitination|oxidation|reduction)(?:[ _]of)?"
)


def map_predicate(name: str, classes: PredicateClasses) -> QualifiedPredicate:
    """Return the Biolink form of the predicate `name`. One that has no counterpart and no class is `related_to`.

    >>> from semlbd.corpus.predicate_classes import read_predicate_classes
    >>> tuple(map_predicate("decreases^expression", read_predicate_classes()))
    ('biolink:affects', 'biolink:causes', 'expression', 'decreased')
    """
    if re.fullmatch(rf"{BIOLINK_PREFIX}\w+(\^\w+)?", name):
        predicate, _, direction = name.partition("^")
        return QualifiedPredicate(predicate, object_direction_qualifier=direction or None)
    if name in _PREDICATE_BY_NAME:
        return QualifiedPredicate(BIOLINK_PREFIX + _PREDICATE_BY_NAME[name])
    if change := _ASPECT_CHANGE.fullmatch(name):
        return _build_change(change[2].replace(" ", "_"), change[1] and f"{change[1]}d")
    for class_name, predicate in _PREDICATE_BY_CLASS.items():
        if name in classes.expand_names([class_name], [name]):
            if class_name in _DIRECTION_BY_CLASS:
                return _build_change("activity_or_abundance", _DIRECTION_BY_CLASS[class_name])
            return QualifiedPredicate(BIOLINK_PREFIX + predicate)
    return QualifiedPredicate(f"{BIOLINK_PREFIX}related_to")


def _build_change(aspect: str, direction: str | None) -> QualifiedPredicate:
    return QualifiedPredicate(f"{BIOLINK_PREFIX}affects", direction and f"{BIOLINK_PREFIX}causes", aspect, direction)
