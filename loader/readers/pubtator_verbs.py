"""PubTator3's verbs and the order of their arguments, so that a relation is one triple in all of its formats."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from .batch import Batch, ColumnMapping
from .pubtator_entities import CHEMICAL, DISEASE, GENE, VARIANT

DIRECTED_VERBS = ("treat", "cause", "prevent")
"""The verbs whose object is the disease. PubTator3 does not say which argument of another verb is the agent."""

_VERB_BY_RELATION_TYPE = {
    "association": "associate",
    "positive_correlation": "positive_correlate",
    "negative_correlation": "negative_correlate",
    "bind": "interact",
    "comparison": "compare",
    "conversion": "convert",
    "cotreatment": "cotreat",
    "drug_interaction": "drug_interact",
    # BC5CDR's chemical-induced disease.
    "cid": "cause",
}
# The verbs for a positive and for a negative correlation, by the arguments' semantic types.
_SIGNED_VERBS = {
    frozenset((CHEMICAL, DISEASE)): ("cause", "treat"),
    frozenset((VARIANT, DISEASE)): ("cause", "prevent"),
    frozenset((DISEASE, GENE)): ("stimulate", "inhibit"),
    frozenset((CHEMICAL, VARIANT)): ("stimulate", "inhibit"),
}
VERBS = frozenset([*_VERB_BY_RELATION_TYPE.values(), *(verb for pair in _SIGNED_VERBS.values() for verb in pair)])

_DIRECTED_MAPPING = ColumnMapping()
_UNDIRECTED_MAPPING = ColumnMapping(is_directed=False)


def derive_verb(relation_type: str, first_type: str | None, second_type: str | None) -> str:
    """Return the bulk file's verb for BioRED's `relation_type` between two semantic types. Other text is kept.

    >>> derive_verb("Negative_Correlation", "dsyn", "chem")
    'treat'
    """
    verb = _VERB_BY_RELATION_TYPE.get(relation_type.lower(), relation_type.lower())
    if verb.endswith("_correlate") and (signed_verbs := _SIGNED_VERBS.get(frozenset((first_type, second_type)))):
        verb = signed_verbs[verb.startswith("negative")]
    return verb if verb in VERBS else relation_type


def build_verb_batches(relations: pa.Table) -> Iterator[Batch]:
    """Yield the directed and the undirected `relations` as two batches, with their arguments in the standard order.

    The object of a directed verb is the disease. Other arguments are sorted by semantic type, and then by id.

    Args:
        relations: The columns `predicate`, `subject` and `subject_used_type`, any other `subject_*`, and the same
            for the object.
    """
    directed_mask = pc.is_in(relations["predicate"], pa.array(DIRECTED_VERBS))
    subject_types = relations["subject_used_type"]
    object_types = relations["object_used_type"]
    descending_mask = pc.if_else(
        pc.equal(subject_types, object_types),
        pc.greater(relations["subject"], relations["object"]),
        pc.greater(subject_types, object_types),
    )
    disease_first_mask = pc.and_(pc.equal(subject_types, DISEASE), pc.not_equal(object_types, DISEASE))
    swap_mask = pc.if_else(directed_mask, disease_first_mask, descending_mask).fill_null(fill_value=False)
    columns = {name: relations[name] for name in relations.column_names}
    for subject_name in relations.column_names:
        if subject_name.startswith("subject"):
            object_name = subject_name.replace("subject", "object")
            columns[subject_name] = pc.if_else(swap_mask, relations[object_name], relations[subject_name])
            columns[object_name] = pc.if_else(swap_mask, relations[subject_name], relations[object_name])
    for mask, mapping in ((directed_mask, _DIRECTED_MAPPING), (pc.invert(directed_mask), _UNDIRECTED_MAPPING)):
        if table := pa.table(columns).filter(mask):
            yield Batch(table, mapping)
