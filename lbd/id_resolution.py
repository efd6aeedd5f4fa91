"""Follow ids that a user typed or stored in another spelling than the corpus has now."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

lazy import pyarrow as pa
lazy import pyarrow.compute as pc

from ..corpus.concept_ids import normalize_concept_id
from ..corpus.hidden_items import HiddenItems
from ..corpus.identifiers import COOCCURRENCE_PREDICATE

# PubTator writes the ids of genes and species as bare numbers.
_NUMERIC_ID_PREFIXES = ("NCBIGene:", "NCBITaxon:")


def match_id_spellings(concepts: pa.Table, texts: Sequence[str]) -> list[list[int]]:
    """Return, for each of `texts`, the indices of the `concepts` that have it as an alias or in another spelling."""
    if not texts:
        return []
    spellings = [_list_spellings(text.strip()) for text in texts]
    requested_ids = pa.array({spelling for group in spellings for spelling in group}, pa.string())
    indices_by_id = defaultdict(list)
    id_table = pa.table({"id": concepts["id"], "index": pa.arange(0, len(concepts))})
    if "aliases" in concepts.column_names:
        aliases = concepts["aliases"]
        alias_table = pa.table({"id": pc.list_flatten(aliases), "index": pc.list_parent_indices(aliases)})
        id_table = pa.concat_tables([id_table, alias_table])
    for row in id_table.filter(pc.is_in(id_table["id"], requested_ids)).to_pylist():
        indices_by_id[row["id"]].append(row["index"])
    return [sorted({index for spelling in group for index in indices_by_id[spelling]}) for group in spellings]


def _list_spellings(text: str) -> list[str]:
    if text.isdecimal():
        return [prefix + text for prefix in _NUMERIC_ID_PREFIXES]
    return [text, normalize_concept_id(text)]


class CurrentIds(dict[str, str]):
    """Maps each stored id whose concept now has another id to that id, and any other id to itself."""

    def __init__(self, concepts: pa.Table, stored_ids: Iterable[str]) -> None:
        """Look up `stored_ids` in `concepts`. An id that matches no concept, or several, stays as it is."""
        super().__init__()
        ids = pa.array(set(stored_ids), pa.string())
        if not len(ids):
            return
        present_ids = concepts["id"].filter(pc.is_in(concepts["id"], ids))
        absent_ids = list(set(ids.to_pylist()).difference(present_ids.to_pylist()))
        for stored_id, indices in zip(absent_ids, match_id_spellings(concepts, absent_ids), strict=True):
            if len(indices) == 1:
                self[stored_id] = concepts["id"][indices[0]].as_py()

    def __missing__(self, stored_id: str) -> str:
        """Return `stored_id` itself."""
        return stored_id

    def map_triple(self, triple: tuple[str, str, str]) -> tuple[str, str, str]:
        """Return `triple` with current ids. A co-occurrence whose ids change has the lower id as its subject."""
        subject, predicate, object_ = triple
        ids = [self[subject], self[object_]]
        if predicate == COOCCURRENCE_PREDICATE and ids != [subject, object_]:
            ids.sort()
        return ids[0], predicate, ids[1]


def update_hidden_ids(concepts: pa.Table, items: HiddenItems) -> HiddenItems:
    """Return the hidden `items` with the ids that their concepts now have in `concepts`."""
    current_ids = CurrentIds(concepts, items.list_concept_ids())
    return HiddenItems(
        frozenset(current_ids[concept_id] for concept_id in items.concepts),
        frozenset(map(current_ids.map_triple, items.triples)),
    )
