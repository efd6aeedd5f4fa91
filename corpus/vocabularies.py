"""How the vocabularies other than UMLS are stored in the source tables.

In `terms`, the row with a record's name has the record's id as its `atom`. In `parents`, `atom` is the vocabulary's
name, a colon and the parent's id, so that the parent need not be in a loaded file.
"""

from enum import IntEnum

MESH = "MSH"
"""The value of the column `vocabulary` for MeSH, which is UMLS's abbreviation."""
GENE = "NCBIGene"
USER = "USER"

# An action and the records that have it may be in different files, so each revision joins these two.
MESH_ACTION = "MSH action"
"""Marks a row of `vocabulary_types` whose `type` is the id of one of the record's pharmacological actions."""
MESH_ACTION_TYPE = "MSH action type"
"""Marks a row of `vocabulary_types` whose `id` is an action, and whose `type` is that of the substances with it."""

DRUG_TYPE = "phsu"


class HierarchySource(IntEnum):
    """The origin of an edge of the hierarchy. Snapshots store the values."""

    UMLS = 0
    MESH = 1
    USER = 2
