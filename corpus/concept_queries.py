"""SQL over the sources' views that gives each concept's name, types, synonyms and ancestors."""

from .semantic_types import GROUPS
from .vocabularies import DRUG_TYPE, GENE, MESH, MESH_ACTION, MESH_ACTION_TYPE, USER, HierarchySource

_MAX_ANCESTOR_STEPS = 3
# The longest text in upper case that is taken for a symbol, whose case is significant: CAT is a gene, not a cat.
_MAX_SYMBOL_LENGTH = 6
# By the type of a supplementary record's class, the types that it inherits from its mapped headings. Others are
# unsound: a salt that is mapped to Sodium is no element.
_INHERITED_TYPES = {
    "chem": ["aapp", "enzy", "inch", "nnon", "orch", "rcpt"],
    "dsyn": ["neop"],
    "orgm": ["arch", "bact", "fngs", "plnt", "virs"],
}

_MOST_FREQUENT_SQL = """
    SELECT id, arg_min({column}, (-uses, {column})) AS {column}
    FROM (SELECT id, {column}, sum(uses) AS uses FROM concept_rows WHERE {column} IS NOT NULL GROUP BY ALL) GROUP BY id
"""
_CONCEPT_ROWS_CTE = """
    concept_rows AS (
        FROM (
            SELECT source_concepts.* REPLACE (coalesce(canonical, id) AS id)
            FROM source_concepts LEFT JOIN aliases USING (id)
        ) SEMI JOIN requested_concepts USING (id)
    )
"""
# The terms of UMLS have an atom of their own, and those of PubMed's records have none.
_IS_UMLS_TERM = "coalesce(atom <> source_terms.id, false)"
_PARENT_ID_SQL = "substring(atom, strpos(atom, ':') + 1)"


def _build_name_match_sql(names: str) -> str:
    """Return SQL for `id` and `record`: the one vocabulary record whose term is the `name` of each row of `names`.

    A record's name takes precedence over another's synonym. The synonyms of genes are too ambiguous to count.
    """
    return f"""
        SELECT id, min(record) AS record FROM (
            SELECT names.id, terms.id AS record, atom IS NOT NULL AS is_name
            FROM source_terms terms JOIN {names} names ON lower(term) = lower(name)
            WHERE (atom = terms.id OR (atom IS NULL AND NOT preferred AND vocabulary IN ('{MESH}', '{USER}')))
                AND (term = name OR length(name) > {_MAX_SYMBOL_LENGTH} OR upper(name) NOT IN (name, term))
            QUALIFY is_name = max(is_name) OVER (PARTITION BY names.id)
        ) GROUP BY id HAVING min(record) = max(record)
    """


def _build_records_cte(ids: str) -> str:
    """Return CTEs that pair each `id` in the table `ids` with each `record`, the id under which a vocabulary has it.

    `id_records` has the id itself, its aliases, and the CUI of a MeSH id. `listed` has the concepts for which one of
    those is in a vocabulary other than UMLS. `records` adds the record whose term is the id of any other concept that
    has no further name, since many tables have names as ids.
    """
    return f"""
        spellings AS MATERIALIZED (
            SELECT id, id AS record FROM {ids}
            UNION ALL SELECT canonical, id FROM aliases WHERE canonical IN (SELECT id FROM {ids})
        ), id_records AS MATERIALIZED (
            FROM spellings
            UNION SELECT spellings.id, source_terms.id FROM source_terms JOIN spellings ON mesh_id = record
        ), listed AS MATERIALIZED (
            SELECT DISTINCT spellings.id FROM source_terms JOIN spellings ON atom = record WHERE atom = source_terms.id
        ), name_ids AS MATERIALIZED (
            SELECT id, id AS name FROM {ids} ANTI JOIN listed USING (id)
            ANTI JOIN (FROM source_concepts WHERE lower(name) <> lower(id)) USING (id)
            WHERE NOT regexp_matches(id, '^(rs)?[0-9]+$')
        ), records AS MATERIALIZED (FROM id_records UNION {_build_name_match_sql("name_ids")})
    """


_VOCABULARY_NAMES_SQL = f"""
    SELECT id, arg_min(term, (rank, term)) AS term FROM (
        SELECT spellings.id, term, CASE
            WHEN {_IS_UMLS_TERM} THEN if(spellings.id = record, 0, 1)
            WHEN vocabulary = '{USER}' THEN 2 WHEN atom IS NOT NULL THEN 3 WHEN term <> record THEN 4 ELSE 5 END AS rank
        FROM source_terms JOIN spellings ON source_terms.id = record WHERE preferred AND language = 'ENG'
        UNION ALL SELECT spellings.id, term, if(spellings.id = record, 0, 1)
        FROM source_terms JOIN spellings ON mesh_id = record
    ) WHERE term IS NOT NULL GROUP BY id
"""

# An action whose descriptor is not loaded is taken for a drug's, as most are.
_ACTION_TYPES_SQL = f"""
    SELECT type_rows.id, coalesce(actions.type, '{DRUG_TYPE}') AS type, '{MESH}' FROM type_rows
    LEFT JOIN (FROM source_vocabulary_types WHERE vocabulary = '{MESH_ACTION_TYPE}') actions
        ON actions.id = type_rows.type
    WHERE type_rows.vocabulary = '{MESH_ACTION}'
"""
_TYPE_ROWS_CTE = """
    type_rows AS MATERIALIZED (
        SELECT records.id, record, type, vocabulary FROM source_vocabulary_types types JOIN records ON types.id = record
    )
"""
_VOCABULARY_TYPES_SQL = f"""
    WITH {_TYPE_ROWS_CTE}, mapped_headings AS MATERIALIZED (
        SELECT type_rows.id, {_PARENT_ID_SQL} AS heading, (MAP {_INHERITED_TYPES})[type] AS inheritable_types
        FROM type_rows JOIN source_parents parents ON parents.id = record
        WHERE vocabulary = '{MESH}' AND depth IS NULL AND starts_with(atom, '{MESH}:')
    ), inherited_types AS (
        SELECT mapped_headings.id, type, vocabulary
        FROM mapped_headings JOIN source_vocabulary_types types ON types.id = heading
        WHERE vocabulary = '{MESH}' AND list_contains(inheritable_types, type)
    ), action_types AS ({_ACTION_TYPES_SQL})
    SELECT id, list(type) FILTER (vocabulary = '{USER}') AS user_types,
        list(type) FILTER (vocabulary IN ('{MESH}', '{GENE}')) AS approximate_types
    FROM (SELECT id, type, vocabulary FROM type_rows UNION ALL FROM inherited_types UNION ALL FROM action_types)
    GROUP BY id
"""

# Where the user gives types, the approximation adds only the drug type. Where a tagger gives one, it adds the types of
# that one's group.
_MERGED_TYPES_SQL = f"""list_sort(list_distinct(list_concat(
    if(len(types) = 0, [used_type], types),
    user_types,
    list_filter(approximate_types, lambda code: code = '{DRUG_TYPE}' OR (
        len(types) = 0 AND user_types IS NULL AND (used_type IS NULL OR list_contains(group_types, code))
    ))
)))"""
_GROUP_TYPES_SQL = (
    "SELECT unnest(types) AS used_type, types AS group_types FROM (VALUES {groups}) groups (types)".format(
        groups=", ".join(f"({list(group.types)})" for group in GROUPS)
    )
)

CONCEPT_DETAILS_SQL = f"""
    WITH {_build_records_cte("requested_concepts")}, {_CONCEPT_ROWS_CTE},
    merged_rows AS (
        SELECT id, bool_or(generic) AS generic, list_sort(list_distinct(flatten(list(types)))) AS types
        FROM concept_rows GROUP BY id
    ), generic_records AS (
        SELECT records.id FROM (FROM records ANTI JOIN id_records USING (id, record)) records
        JOIN source_concepts ON source_concepts.id = record WHERE generic
    ), umls_types AS (
        SELECT id_records.id, list_sort(list(DISTINCT type)) AS umls_types
        FROM id_records JOIN source_types ON source_types.id = record GROUP BY ALL
    )
    SELECT id, coalesce(term, name, id) AS name, coalesce(umls_types, {_MERGED_TYPES_SQL}) AS types,
        generic OR id IN (FROM generic_records) AS generic
    FROM merged_rows LEFT JOIN ({_VOCABULARY_NAMES_SQL}) USING (id) LEFT JOIN umls_types USING (id)
    LEFT JOIN ({_VOCABULARY_TYPES_SQL}) USING (id)
    LEFT JOIN ({_MOST_FREQUENT_SQL.format(column="name")}) USING (id)
    LEFT JOIN ({_MOST_FREQUENT_SQL.format(column="used_type")}) USING (id)
    LEFT JOIN ({_GROUP_TYPES_SQL}) USING (used_type)
"""
"""id, name, types and generic, for the ids in the table `requested_concepts`."""

# A term belongs only to the concepts that have it at the lowest rank. Loading a vocabulary then leaves unambiguous the
# name that it replaces and the terms of a more reliable one.
SYNONYMS_SQL = f"""
    WITH {_build_records_cte("requested_concepts")}, {_CONCEPT_ROWS_CTE},
    named_records AS (
        FROM records ANTI JOIN id_records USING (id, record)
        UNION {_build_name_match_sql("(FROM concepts ANTI JOIN listed USING (id) WHERE name <> id)")}
    ), ranked_terms AS (
        SELECT id_records.id, term, CASE
            WHEN {_IS_UMLS_TERM} OR (preferred AND atom IS NULL) THEN 0
            WHEN vocabulary = '{USER}' THEN 1 WHEN vocabulary = '{MESH}' THEN 2 ELSE 3 END AS rank
        FROM id_records JOIN source_terms ON source_terms.id = record WHERE language = 'ENG'
        UNION ALL SELECT id, name, 0 FROM ({_MOST_FREQUENT_SQL.format(column="name")}) SEMI JOIN listed USING (id)
        UNION ALL SELECT named_records.id, term, 4 FROM named_records JOIN source_terms ON source_terms.id = record
        WHERE NOT {_IS_UMLS_TERM}
    )
    SELECT id, list_sort(list(DISTINCT synonym)) AS synonyms FROM (
        SELECT id, lower(term) AS synonym FROM ranked_terms WHERE term IS NOT NULL
        QUALIFY rank = min(rank) OVER (PARTITION BY synonym)
    ) GROUP BY id
"""
"""Each English term of the ids in the table `requested_concepts`, in lower case. It also reads the view `concepts`."""

_PARENTS_SQL = f"""
    SELECT DISTINCT child.id AS record, terms.id AS parent, {HierarchySource.UMLS} AS source
    FROM (SELECT DISTINCT id, atom FROM source_parents WHERE NOT contains(atom, ':')) child
    JOIN source_terms terms USING (atom)
    UNION ALL SELECT id, {_PARENT_ID_SQL},
        if(starts_with(atom, '{MESH}:'), {HierarchySource.MESH}, {HierarchySource.USER})
    FROM source_parents WHERE contains(atom, ':')
"""

ANCESTORS_SQL = f"""
    WITH RECURSIVE {_build_records_cte("concepts")}, parents AS MATERIALIZED ({_PARENTS_SQL}), ancestors AS (
        SELECT id, parent AS record, 1 AS steps, source FROM records JOIN parents USING (record)
        UNION SELECT id, parent, steps + 1, greatest(ancestors.source, parents.source)
        FROM ancestors JOIN parents USING (record) WHERE steps < {_MAX_ANCESTOR_STEPS}
    )
    SELECT ancestors.id, records.id AS ancestor, min(steps) AS steps,
        arg_min(source, (steps, source))::TINYINT AS source
    FROM ancestors JOIN records USING (record) WHERE ancestors.id <> records.id GROUP BY ALL
    UNION ALL SELECT DISTINCT id, id, 0, {HierarchySource.UMLS}::TINYINT FROM records
    WHERE record IN (SELECT id FROM source_parents UNION ALL SELECT parent FROM parents)
"""
"""Each concept's ancestors within three steps, and the HierarchySource of the least reliable step of the shortest path.

A concept in any hierarchy is its own ancestor, at 0 steps.
"""

MESH_ACTION_COUNT_SQL = f"SELECT count(*) FROM source_vocabulary_types WHERE vocabulary = '{MESH_ACTION}'"

MESH_DRUGS_SQL = f"""
    WITH {_build_records_cte("concepts")}, {_TYPE_ROWS_CTE}
    SELECT CASE
        WHEN id IN (SELECT id FROM ({_ACTION_TYPES_SQL}) WHERE type = '{DRUG_TYPE}') THEN true
        WHEN id IN (SELECT id FROM type_rows WHERE vocabulary IN ('{MESH}', '{MESH_ACTION}')) THEN false END
    FROM concepts ORDER BY id
"""
"""Whether MeSH gives each concept a drug's action, or null if no loaded file of MeSH has the concept."""

PAPER_COUNTS_SQL = """
    SELECT id, count(*) AS papers
    FROM (SELECT DISTINCT unnest([subject, object]) AS id, paper FROM {statements}) GROUP BY id
"""
