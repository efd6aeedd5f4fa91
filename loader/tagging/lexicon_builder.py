"""Build a lexicon from the loaded vocabularies."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa

from ...corpus.concept_queries import CONCEPT_DETAILS_SQL
from ...corpus.manifest import Source
from ...corpus.sql import DuckDbConnection
from ...corpus.tables import create_source_views, open_database
from ...corpus.vocabularies import GENE, MESH, USER
from ...corpus.workspace_directory import WorkspaceDirectory
from .lexicon import BYTES_PER_TOKEN, UNKNOWN_TOKEN, Candidate, Lexicon, Usage, encode_tokens, hash_pairs
from .term_usage import (
    DISORDER_TYPES,
    NON_TOPIC_TYPES,
    SUBSTANCE_TYPES,
    TermConcept,
    TermOrigin,
    classify_term,
    find_class_adjective,
    is_loose_description,
)
from .term_variants import derive_forms, list_written_forms, name_anion
from .tokens import decode_spelling, split_tokens
from .word_forms import normalize_word

_MAX_TERM_LENGTH = 120
_TERM_BATCH_SIZE = 100_000
_MESH_ID_PATTERN = r"[CD]\d{6}(\d{3})?"

# CONCEPT_DETAILS_SQL describes the concepts that have a row in `source_concepts`.
_CONCEPTS_SQL = f"""
    CREATE TABLE requested_concepts AS SELECT DISTINCT id FROM source_terms WHERE language = 'ENG';
    CREATE TABLE aliases (id VARCHAR, canonical VARCHAR);
    CREATE TABLE concept_list AS
    FROM source_concepts UNION ALL BY NAME SELECT id, false AS generic, []::TEXT[] AS types FROM requested_concepts;
    CREATE OR REPLACE VIEW source_concepts AS FROM concept_list;
    CREATE TABLE concepts AS
    SELECT (row_number() OVER (ORDER BY id) - 1)::INTEGER AS concept_index, *,
        [lower(code) FOR code IN types] AS lower_types
    FROM ({CONCEPT_DETAILS_SQL})
"""
# A MeSH record without a type is in a tree such as Information Science, whereas other vocabularies may have no types.
# A large table of the user's with MeSH's ids is a copy of MeSH, and has its ambiguous entry terms.
_TERMS_SQL = f"""
    SELECT concept_index, term, min(CASE
            WHEN vocabulary = '{GENE}' THEN {TermOrigin.GENE}
            WHEN coalesce(atom <> id, false) THEN {TermOrigin.UMLS}
            WHEN vocabulary = '{USER}' AND NOT ($has_mesh_table AND regexp_full_match(id, '{_MESH_ID_PATTERN}'))
                THEN {TermOrigin.USER}
            WHEN vocabulary NOT IN ('{USER}', '{MESH}') THEN {TermOrigin.UMLS}
            WHEN starts_with(id, 'C') THEN {TermOrigin.MESH_SUPPLEMENT}
            ELSE {TermOrigin.MESH_DESCRIPTOR} END) AS origin,
        bool_or(preferred) AS is_name,
        bool_or(if(len(types) = 0, vocabulary <> '{MESH}' OR atom <> id, NOT list_has_all({NON_TOPIC_TYPES}, types)))
            IS TRUE AS is_topic,
        any_value(list_has_any(lower_types, {list(DISORDER_TYPES)})) AS is_disorder,
        any_value(list_has_any(lower_types, {list(SUBSTANCE_TYPES)}) AND regexp_matches(name, '^[^,]*s(,|$)'))
            AS is_substance_class
    FROM source_terms JOIN concepts USING (id)
    WHERE language = 'ENG' AND length(term) <= {_MAX_TERM_LENGTH} GROUP BY concept_index, term
"""
_MESH_TABLE_SQL = f"""
    SELECT count(DISTINCT id) > 1000 FROM source_terms
    WHERE vocabulary = '{USER}' AND regexp_full_match(id, '{_MESH_ID_PATTERN}')
"""
_PATTERNS_SQL = """
    SELECT pattern, sole_token, first_pair, last_pair, list({
        form: form, usage: usage, distance: distance, origin: origin, rank: rank, concept_index: concept_index
    }) AS candidates
    FROM forms WHERE octet_length(pattern) > 0 GROUP BY ALL ORDER BY sole_token, first_pair
"""
_FORM_SCHEMA = pa.schema(
    dict.fromkeys(Candidate.__struct_fields__, pa.int8()) | {"form": pa.string(), "concept_index": pa.int32()}
)


def build_lexicon(directory: WorkspaceDirectory, vocabularies: Sequence[Source]) -> Lexicon:
    """Return the lexicon of `vocabularies`, which are sources in the workspace `directory`."""
    with open_database(directory) as db:
        create_source_views(db, directory, vocabularies)
        db.execute(_CONCEPTS_SQL)
        id_by_token = {"": UNKNOWN_TOKEN}
        tables = [_add_patterns(forms, id_by_token) for forms in _generate_forms(db)]
        db.register("forms", pa.concat_tables(tables or [_add_patterns(_FORM_SCHEMA.empty_table(), id_by_token)]))
        return Lexicon(
            pa.table({"token": list(id_by_token)}),
            db.sql(_PATTERNS_SQL).to_arrow_table(),
            db.sql("SELECT id, name, types FROM concepts ORDER BY concept_index").to_arrow_table(),
        )


def _generate_forms(db: DuckDbConnection) -> Iterator[pa.Table]:
    """Yield tables with the fields of Candidate, for all forms of all terms."""
    has_mesh_table = db.sql(_MESH_TABLE_SQL).fetchall()[0][0]
    result = db.execute(_TERMS_SQL, {"has_mesh_table": has_mesh_table})
    while terms := result.fetchmany(_TERM_BATCH_SIZE):
        rows = [
            (form, usage, distance, origin, rank, concept_index)
            for concept_index, term, origin, *fields in terms
            for form, usage, distance, rank in _expand_term(term, TermConcept(origin, *fields))
        ]
        yield pa.table(list(zip(*rows, strict=True)), schema=_FORM_SCHEMA)


def _expand_term(term: str, concept: TermConcept) -> Iterator[tuple[str, Usage, int, int]]:
    """Yield each form of `term`, with its usage, distance and rank."""
    rank = int(not concept.is_name)
    for form in list_written_forms(term):
        if is_loose_description(form, concept):
            continue
        usage = classify_term(form, concept)
        adjective = find_class_adjective(form, concept)
        if adjective:
            yield adjective, Usage.IGNORED, 0, rank
        if adjective != form:
            yield form, usage, 0, rank
        if anion := name_anion(form):
            yield anion, classify_term(anion, concept), 0, 2
        for derived_form, distance in derive_forms(form, is_disorder=concept.is_disorder, is_name=concept.is_name):
            yield derived_form, usage, distance, rank


def _add_patterns(forms: pa.Table, id_by_token: dict[str, int]) -> pa.Table:
    """Return `forms` with the columns that `Lexicon.patterns` derives from a form. New tokens join `id_by_token`."""
    tokens = split_tokens([form.replace("\0", " ") for form in forms["form"].to_pylist()])
    words = (normalize_word(decode_spelling(spelling)) for spelling in tokens.spellings)
    spelling_ids = np.array([id_by_token.setdefault(word, len(id_by_token)) for word in words])
    # The first token is the padding, which precedes and follows each form.
    is_padding = tokens.spelling_indices == tokens.spelling_indices[0]
    token_ids = spelling_ids[tokens.spelling_indices[~is_padding]]
    offsets = np.flatnonzero(is_padding) - np.arange(len(forms) + 1)
    buffers = [None, pa.py_buffer(offsets * BYTES_PER_TOKEN), pa.py_buffer(encode_tokens(token_ids))]
    token_ids = np.append(token_ids, [UNKNOWN_TOKEN] * 2)
    first = offsets[:-1]
    last = offsets[1:] - 1
    columns = {
        "pattern": pa.Array.from_buffers(pa.large_binary(), len(forms), buffers),
        "sole_token": np.where(first == last, token_ids[first], UNKNOWN_TOKEN),
        "first_pair": hash_pairs(token_ids[first], token_ids[first + 1]) * (first < last),
        "last_pair": hash_pairs(token_ids[last - 1], token_ids[last]) * (first < last),
    }
    return pa.table(dict(zip(forms.column_names, forms.columns, strict=True)) | columns)
