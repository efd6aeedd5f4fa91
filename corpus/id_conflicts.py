"""Find ids that may stand for several concepts, and concepts that may have several ids. Neither is merged or split."""

from collections.abc import Sequence

import pyarrow.compute as pc

from .manifest import IdConflicts, Source
from .sql import DuckDbConnection
from .tables import build_source_scan, list_source_files
from .workspace_directory import WorkspaceDirectory

_EXAMPLE_COUNT = 3
_NAMES_PER_EXAMPLE = 4

_NAME_CONFLICTS_SQL = f"""
    SELECT count(*) OVER (), id, list((name, uses) ORDER BY uses DESC, name)[:{_NAMES_PER_EXAMPLE}] FROM (
        SELECT id, min(name) AS name, sum(uses) AS uses FROM {{rows}} SEMI JOIN concepts USING (id)
        WHERE name IS NOT NULL GROUP BY id, lower(name)
    ) GROUP BY id HAVING count(*) > 1 ORDER BY sum(uses) - max(uses) DESC, id LIMIT {_EXAMPLE_COUNT}
"""
# A full stop between digits is part of a code: 1.11 is not 11.1.
_SIMILAR_IDS_SQL = rf"""
    SELECT count(*) OVER (), list(id ORDER BY id)[:{_NAMES_PER_EXAMPLE}] FROM normalized_ids
    GROUP BY regexp_replace(lower(normalized), '\.0*$|\.(\D)', '\1', 'g') HAVING count(*) > 1
    ORDER BY sum(papers) DESC, min(id) LIMIT {_EXAMPLE_COUNT}
"""


def find_id_conflicts(db: DuckDbConnection, directory: WorkspaceDirectory, sources: Sequence[Source]) -> IdConflicts:
    """Return the conflicts in the view `concepts` of `db`, which was derived from `sources` in `directory`."""
    # The names of tagged entities may be the words of each mention, so one id has many.
    sources_with_names = [
        source for source in sources if not (source.format.startswith("pubtator") or source.parts.get("entities"))
    ]
    rows = build_source_scan(list_source_files(directory, sources_with_names, "concepts"), "concepts")
    name_conflicts = db.sql(_NAME_CONFLICTS_SQL.format(rows=rows)).fetchall()

    ids = db.sql("SELECT id, papers FROM concepts").to_arrow_table()
    db.register("normalized_ids", ids.append_column("normalized", pc.utf8_normalize(ids["id"], "NFKC")))
    similar_ids = db.sql(_SIMILAR_IDS_SQL).fetchall()

    examples = [
        f"'{concept_id}' is named " + ", ".join(f"'{name[:80]}' ({count:,})" for name, count in names)
        for _, concept_id, names in name_conflicts
    ]
    examples += [
        " and ".join(f"'{concept_id}'" for concept_id in group) + " are separate ids" for _, group in similar_ids
    ]
    return IdConflicts(
        ids_with_several_names=name_conflicts[0][0] if name_conflicts else 0,
        groups_of_similar_ids=similar_ids[0][0] if similar_ids else 0,
        examples=examples,
    )
