"""Decide which loaded sources a load replaces: earlier versions of a file, and the same file with other options."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from ..corpus import sql
from ..corpus.errors import InputError
from ..corpus.identifiers import ANONYMOUS_PAPER_PREFIX, format_paper_count
from ..corpus.manifest import Source
from ..corpus.messages import Parameter
from ..corpus.sql import DuckDbConnection
from ..corpus.tables import build_source_scan, list_source_files, open_database
from ..corpus.workspace_directory import WorkspaceDirectory

ChangePolicy = Literal["replace", "keep-both"] | None
"""What to do if a replacement would drop papers. None raises an error."""

_PAPER_TABLES = ("mentions", "dates", "titles", "sentences", "withdrawn", "records", "retractions")


def is_loaded(
    loaded_sources: Sequence[Source], planned_source: Source, filter_label: str | None, file_set_label: str
) -> bool:
    """Return whether one of `loaded_sources` has every row that reading `planned_source` would give.

    Args:
        loaded_sources: The sources of the current revision.
        planned_source: The source of a file to load.
        filter_label: The label of the load's filter, or None if it has none.
        file_set_label: The label that the load's filter gives to a source of sentences or details.
    """

    def has_same_options(source: Source) -> bool:
        # An earlier format's source is read again, unless that would give fewer rows. Format 1 recorded no options.
        if source.reader_version < planned_source.reader_version:
            return source.mesh > planned_source.mesh or (source.filter is None and filter_label is not None)
        return source.options == planned_source.options

    return any(
        source.sha256 == planned_source.sha256
        and source.has_pairs_of(planned_source)
        and planned_source.lexicon in (None, source.lexicon)
        and source.filter in (None, filter_label, file_set_label)
        and has_same_options(source)
        for source in loaded_sources
    )


def assign_paths(source: Source, paths: Collection[str]) -> Source:
    """Return a copy of `source` whose `path` is the first of the sorted `paths`, and whose `copies` are the others."""
    path, *copies = sorted(paths)
    return replace(source, path=path, copies=copies)


class ReplacementPlan:
    """The effect of a load on the sources that are loaded already.

    Attributes:
        unaffected_sources: The loaded sources that remain regardless of what the new files contain.
    """

    def __init__(
        self,
        loaded_sources: Sequence[Source],
        planned_sources: Sequence[Source],
        pending_checksums: Collection[str],
        on_change: ChangePolicy,
    ) -> None:
        """Determine the paths that each content will be recorded under.

        Args:
            loaded_sources: The sources of the current revision.
            planned_sources: A source for each file of the load.
            pending_checksums: The SHA-256 sums of those `planned_sources` that are not loaded yet, and will be read.
            on_change: What to do if a replacement would drop papers.
        """
        self._loaded_sources = loaded_sources
        self._on_change = on_change
        self._checksum_by_path = {source.path: source.sha256 for source in planned_sources}
        self._paths_by_checksum: dict[str, set[str]] = defaultdict(set)
        for source in loaded_sources:
            self._paths_by_checksum[source.sha256].update(source.paths)
        # Loading an unchanged file does not remove the other versions that the user chose to keep.
        unchanged_paths = {
            path
            for path, sha256 in self._checksum_by_path.items()
            if path in self._paths_by_checksum[sha256] and sha256 not in pending_checksums and on_change is None
        }
        if on_change != "keep-both":
            changed_paths = self._checksum_by_path.keys() - unchanged_paths
            for paths in self._paths_by_checksum.values():
                paths -= changed_paths
        for source in planned_sources:
            self._paths_by_checksum[source.sha256].add(source.path)
        self.unaffected_sources = [
            source
            for source in loaded_sources
            if self._paths_by_checksum[source.sha256] and source.sha256 not in pending_checksums
        ]

    def select_sources(
        self, directory: WorkspaceDirectory, added_sources: Sequence[Source]
    ) -> tuple[tuple[Source, ...], list[str]]:
        """Return the sources of the next revision, given `added_sources`, and a description of each replacement.

        Raises:
            InputError: If papers would be dropped and `on_change` is None.
        """
        added_by_checksum = {source.sha256: source for source in added_sources}
        retained_sources: list[Source] = []
        # The replaced sources, by the checksum of the content that replaces them and that they are compared with.
        superseded_sources: dict[str, list[Source]] = defaultdict(list)
        reread_sources: dict[str, list[Source]] = defaultdict(list)
        for old_source in self._loaded_sources:
            new_source = added_by_checksum.get(old_source.sha256)
            has_other_options = new_source is not None and old_source.options not in (None, new_source.options)
            new_lexicon = new_source and new_source.lexicon
            has_other_lexicon = new_lexicon is not None and old_source.lexicon not in (None, new_lexicon)
            if not self._paths_by_checksum[old_source.sha256]:
                superseded_sources[self._checksum_by_path[old_source.path]].append(old_source)
            elif new_source and new_source.has_pairs_of(old_source) and new_source.filter in (None, old_source.filter):
                is_outdated = has_other_lexicon or old_source.reader_version < new_source.reader_version
                if old_source.options != new_source.options or is_outdated:
                    reread_sources[old_source.sha256].append(old_source)
            elif (has_other_options or has_other_lexicon) and self._on_change != "keep-both":
                superseded_sources[old_source.sha256].append(old_source)
            else:
                retained_sources.append(old_source)
        sources = tuple(
            assign_paths(source, self._paths_by_checksum[source.sha256])
            for source in (*retained_sources, *added_sources)
        )
        notes = []
        for replaced, can_drop_papers in [(superseded_sources, self._on_change == "replace"), (reread_sources, True)]:
            for sha256, old_sources in replaced.items():
                new_sources = [source for source in sources if source.sha256 == sha256]
                notes.append(_compare_versions(directory, old_sources, new_sources, can_drop_papers=can_drop_papers))
        return sources, notes


def _compare_versions(
    directory: WorkspaceDirectory,
    old_sources: Sequence[Source],
    new_sources: Sequence[Source],
    *,
    can_drop_papers: bool,
) -> str:
    """Describe what changes if `new_sources` replace `old_sources`.

    Raises:
        InputError: If papers, or the rows of another format, would be dropped, unless `can_drop_papers`.
    """
    old_source = old_sources[0]
    is_same_content = old_source.sha256 == new_sources[0].sha256
    with open_database(directory) as db:
        _create_version_tables(db, directory, "old", old_sources)
        _create_version_tables(db, directory, "new", new_sources)
        db.execute("""
            CREATE TABLE dropped_papers AS SELECT paper FROM old_papers old LEFT JOIN new_papers new USING (paper)
            WHERE new.has_mentions IS NULL OR (old.has_mentions AND NOT new.has_mentions)
        """)
        dropped_papers = _format_paper_count(db, "FROM dropped_papers")
        drops_other_rows = old_source.format != new_sources[0].format and not old_source.read
        if not can_drop_papers and (dropped_papers or drops_other_rows):
            raise InputError(
                "{path} {cause}, and lacks {dropped} of the loaded version. Nothing was changed. "
                "Set {replace} to drop the loaded version, or {keep_both} to load this one in addition.",
                path=old_source.path,
                cause="is now read with other options" if is_same_content else "has changed since it was loaded",
                dropped=dropped_papers or "the rows",
                replace=Parameter("replace", True),
                keep_both=Parameter("keep_both", True),
            )
        difference_query = " UNION ".join(
            f"({sql.build_difference_query(f'FROM old_{table}', f'FROM new_{table}', 'paper')})"
            for table in ("mentions", "dates")
        )
        changed_query = (
            f"FROM ({difference_query}) SEMI JOIN old_papers USING (paper) ANTI JOIN dropped_papers USING (paper)"
        )
        changes = {
            "added": _format_paper_count(db, "SELECT paper FROM new_papers ANTI JOIN old_papers USING (paper)"),
            "changed": _format_paper_count(db, changed_query),
            "removed": dropped_papers,
        }
    summary = "; ".join(f"{papers} {change}" for change, papers in changes.items() if papers) or "no paper changed"
    action = "was read again" if is_same_content else "replaces its earlier version"
    old_count = sum(source.read for source in old_sources)
    new_count = sum(source.read for source in new_sources)
    return f"{old_source.path} {action}: {summary}. Predications: {old_count:,} before, {new_count:,} now."


def _create_version_tables(
    db: DuckDbConnection, directory: WorkspaceDirectory, prefix: str, sources: Sequence[Source]
) -> None:
    """Create `<prefix>_papers`, `<prefix>_mentions` and `<prefix>_dates` from `sources`."""
    scans = {table: build_source_scan(list_source_files(directory, sources, table), table) for table in _PAPER_TABLES}
    papers_query = " UNION ALL ".join(
        f"SELECT paper, {table == 'mentions'} AS has_mentions FROM {scan}" for table, scan in scans.items()
    )
    db.execute(f"""
        CREATE TABLE {prefix}_papers AS
        SELECT paper, bool_or(has_mentions) AS has_mentions FROM ({papers_query}) GROUP BY paper;
        CREATE VIEW {prefix}_mentions AS SELECT * EXCLUDE (source, ordinal) FROM {scans["mentions"]};
        CREATE VIEW {prefix}_dates AS SELECT DISTINCT * FROM {scans["dates"]}
    """)


def _format_paper_count(db: DuckDbConnection, query: str) -> str:
    """Return the number of papers in `query` as a phrase, or "" if there are none."""
    total_count, anonymous_count = sql.fetch_row(
        db, f"SELECT count(*), count(*) FILTER (starts_with(paper, '{ANONYMOUS_PAPER_PREFIX}')) FROM ({query})"
    )
    return format_paper_count(total_count - anonymous_count, anonymous_count) if total_count else ""
