"""Merge the ids that different sources give to one entity.

A source keeps its ids as they were read. Each revision derives the table `aliases` from all sources, so the order of
loading does not matter, and unloading a file undoes the merges that it caused.
"""

from .concept_ids import build_normalized_id_sql
from .identifiers import COOCCURRENCE_PREDICATE

# SemRep attaches a gene id to any concept whose words are one of the gene's symbols, such as NPS to Neuropeptides.
# The two are therefore merged only if the concept's name also identifies the gene.
_GENE_CUIS_SQL = """
    SELECT gene AS id, min(id) AS target FROM (
        SELECT gene, id, CASE
            WHEN lower(name) = lower(symbol) || ' gene' THEN 1
            WHEN lower(name) IN (lower(symbol) || ' protein, human', lower(symbol)) THEN 2
            WHEN ends_with(name, ' gene') THEN 3 END AS rank
        FROM source_gene_links
        QUALIFY min(gene) OVER (PARTITION BY id) = max(gene) OVER (PARTITION BY id)
            AND rank = min(rank) OVER (PARTITION BY gene)
    ) WHERE NOT contains(gene, '+') GROUP BY gene HAVING min(id) = max(id)
"""

_MESH_CUIS_SQL = """
    SELECT mesh_id AS id, min(id) AS target FROM source_terms WHERE mesh_id IS NOT NULL
    GROUP BY mesh_id HAVING min(id) = max(id)
"""

# MEDLINE text has no ids, so its reader uses a heading's name. A heading that was renamed remains an entry term.
_HEADING_IDS_SQL = r"""
    SELECT name AS id, min(mesh_id) AS target FROM (
        SELECT name, coalesce(mesh_id, id) AS mesh_id, coalesce(preferred OR mesh_id IS NOT NULL, false) AS is_name
        FROM (SELECT DISTINCT id AS name FROM source_terms WHERE vocabulary = 'MSH' AND id = term)
        JOIN source_terms ON term = name
        WHERE vocabulary = 'MSH' AND regexp_full_match(coalesce(mesh_id, id), '[CD]\d{6}(\d{3})?')
        QUALIFY is_name = max(is_name) OVER (PARTITION BY name)
    ) GROUP BY name HAVING min(mesh_id) = max(mesh_id)
"""

# Vocabularies apply to an id under its aliases, so the standard spelling of a merged id is an alias too.
ALIASES_SQL = f"""
    WITH read_ids AS (
        SELECT id FROM source_concepts UNION SELECT id FROM source_entities
        UNION SELECT unnest([subject, object]) FROM source_dropped_mentions WHERE reason = 'rejected'
    ), spellings AS MATERIALIZED (
        SELECT id, coalesce(target, if(regexp_matches(id, '[:_]'), {build_normalized_id_sql("id")}, id)) AS standard_id
        FROM read_ids LEFT JOIN ({_HEADING_IDS_SQL}) USING (id)
    ), cuis AS (
        FROM (({_GENE_CUIS_SQL}) UNION ALL ({_MESH_CUIS_SQL})) WHERE target IN (SELECT standard_id FROM spellings)
    )
    SELECT DISTINCT * FROM (
        SELECT unnest([spellings.id, standard_id]) AS id, coalesce(target, standard_id) AS canonical
        FROM spellings LEFT JOIN cuis ON cuis.id = standard_id
    ) WHERE id <> canonical ORDER BY id
"""
"""Each id that was read and is merged into another, with the `canonical` id."""

POSSIBLE_SYNONYMS_SQL = """
    WITH pairs AS (
        SELECT DISTINCT id AS cui, coalesce(canonical, gene) AS gene
        FROM source_gene_links LEFT JOIN (SELECT id AS gene, canonical FROM aliases) USING (gene)
    )
    SELECT DISTINCT unnest([cui, gene]) AS id, unnest([gene, cui]) AS synonym FROM pairs
    WHERE cui <> gene AND cui IN (SELECT id FROM concepts) AND gene IN (SELECT id FROM concepts)
"""
"""The concepts that SemRep identifies with each other but that are not merged, in both orders."""


def build_aliased_query(relation: str, aliases: str = "aliases", *, has_mention_texts: bool = False) -> str:
    """Return SQL for the rows of `relation`, with canonical ids as `subject` and `object`.

    A co-occurrence whose ids change keeps the lower id as its subject. Most rows come from the first branch of the
    union, in which a filter on `subject` reaches the files.

    Args:
        relation: A view or a subquery with the columns of a triple.
        aliases: The name of the table of aliases.
        has_mention_texts: Whether `relation` has the columns `subject_text` and `object_text`.
    """
    subject_aliases = f"(SELECT id AS subject, canonical AS new_subject FROM {aliases}) USING (subject)"
    object_aliases = f"(SELECT id AS object, canonical AS new_object FROM {aliases}) USING (object)"
    is_cooccurrence = f"predicate = '{COOCCURRENCE_PREDICATE}'"
    new_object = "coalesce(new_object, object) AS object"
    ordered_columns = ", ".join(
        f"if(subject > object, {second}{suffix}, {first}{suffix}) AS {first}{suffix}"
        for suffix in (["", "_text"] if has_mention_texts else [""])
        for first, second in [("subject", "object"), ("object", "subject")]
    )
    return f"""
        SELECT rows.* REPLACE ({new_object})
        FROM {relation} rows ANTI JOIN {subject_aliases} LEFT JOIN {object_aliases}
        WHERE new_object IS NULL OR NOT {is_cooccurrence}
        UNION ALL SELECT rows.* REPLACE (new_subject AS subject, {new_object})
        FROM {relation} rows JOIN {subject_aliases} LEFT JOIN {object_aliases} WHERE NOT {is_cooccurrence}
        UNION ALL SELECT * REPLACE ({ordered_columns}) FROM (
            SELECT rows.* REPLACE (coalesce(new_subject, subject) AS subject, {new_object})
            FROM {relation} rows LEFT JOIN {subject_aliases} LEFT JOIN {object_aliases}
            WHERE {is_cooccurrence} AND coalesce(new_subject, new_object) IS NOT NULL
        )
    """
