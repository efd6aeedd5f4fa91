"""Load and query a corpus without a snapshot or a graph."""

from semlbd.corpus.io.input_file import InputFile
from semlbd.corpus.tables import open_corpus
from semlbd.corpus.workspace_directory import WorkspaceDirectory
from semlbd.loader.filters import LoadFilter
from semlbd.loader.ingest import load_files, read_rejected_rows, unload_files
from semlbd.loader.readers.tagged_input import TaggedInput


class Corpus:
    """A corpus without a snapshot or a graph, for the tests of the readers and of the classifier."""

    def __init__(self, path):
        self.directory = WorkspaceDirectory(path)

    def load(self, *paths, input_format=None, keep=None, on_change=None, tag=False, **options):
        """Commit a revision with `paths`, filtered by the LoadFilter fields in `keep`. Return the corpus."""
        with self.directory.acquire_write_lock() as current_manifest:
            files = [(TaggedInput if tag else InputFile)(path, **options) for path in paths]
            load_filter = LoadFilter(**(keep or {}))
            self.directory.commit(
                load_files(self.directory, current_manifest, files, input_format, load_filter, on_change)
            )
        return self

    def unload(self, *paths):
        """Commit a revision without `paths`. Return the corpus."""
        with self.directory.acquire_write_lock() as current_manifest:
            self.directory.commit(unload_files(self.directory, current_manifest, paths))
        return self

    @property
    def rejected(self):
        """The line number and the reason of each rejected row."""
        rows = read_rejected_rows(self.directory, self.directory.read_manifest())
        return list(rows[["line", "reason"]].itertuples(index=False))

    @property
    def counts(self):
        """The counts of the current revision."""
        return self.directory.read_manifest().counts

    def run_sql(self, query):
        """Return the rows of `query` on the current revision."""
        with open_corpus(self.directory, self.directory.read_manifest()) as db:
            return db.sql(query).fetchall()

    def read_tables(self):
        """Return the sorted mentions, statements, concepts and papers, without file-dependent columns."""
        mentions = "SELECT * EXCLUDE (source, ordinal, predication_id, sentence_id) FROM mentions"
        with open_corpus(self.directory, self.directory.read_manifest()) as db:
            tables = [mentions, "FROM statements", "FROM concepts", "FROM papers"]
            return [db.sql(f"{table} ORDER BY ALL").fetchall() for table in tables]


def toggle_files(target, files, steps):
    """Load or unload `files[index]` in `target` for each index in `steps`. Return the files that remain loaded."""
    loaded_paths = set()
    for path in (files[step] for step in steps):
        if path in loaded_paths:
            target.unload(path)
        else:
            target.load(path)
        loaded_paths ^= {path}
    return sorted(loaded_paths)
