"""The operations of the explorer's start page, import, screen and backtest. Lazy imports keep start-up short."""

from dataclasses import replace
from pathlib import Path

from ..corpus.topics import list_topics
from ..cypher.metadata_node import read_graph_state
from ..database.address import Address
from ..lbd.question import Question
from ..loader.publish.backend import ExternalBackend
from .services import WorkspaceServices
lazy from ..loader.readers.registry import FORMAT_NAMES
lazy from .backtest import CorpusBacktest, StartBacktest, backtest_corpus, backtest_start
lazy from .examples import Examples, select_examples
lazy from .name_lists import NameList, match_name_list
lazy from .query_context import QueryContext
lazy from .screen_matrix import Screen, screen_name_lists
lazy from .uploads import UploadBatch


class Tasks:
    """What the explorer's start page, import, screen and backtest use. It is not part of the stable interface."""

    def __init__(self, services: WorkspaceServices) -> None:
        """Use the workspace of `services`."""
        self._services = services

    def get_external_address(self) -> Address | None:
        """Return the address of the workspace's external server, or None if the server is managed."""
        backend = self._services.backend
        return backend.address if isinstance(backend, ExternalBackend) else None

    def validate_path(self) -> None:
        """Raise WorkspaceError unless the directory is an intact workspace, or can become one."""
        self._services.directory.validate_path()

    def has_corpus(self) -> bool:
        """Return whether anything is loaded or, if the workspace has only a server, published there."""
        if not self._services.is_remote_only:
            return self._services.directory.is_loaded()
        with self._services.backend.connect() as connection:
            return read_graph_state(connection) is not None

    def list_own_files(self) -> list[str]:
        """Return the names of the loaded files that no fetch has downloaded."""
        directory = self._services.directory
        if not directory.exists():
            return []
        manifest = directory.read_manifest()
        topics = list_topics(directory, manifest)
        fetched_checksums = {checksum for topic in topics for checksum in topic.checksums + topic.vocabulary_checksums}
        return [Path(source.path).name for source in manifest.sources if source.sha256 not in fetched_checksums]

    def read_revision(self) -> int:
        """Return the number of the current revision, or 0 if nothing is loaded."""
        directory = self._services.directory
        return directory.read_manifest().revision if directory.exists() else 0

    def defer_publication(self) -> None:
        """Let even the first revision wait until the managed server is needed. The explorer reads only snapshots."""
        self._services.backend.defers_first_revision = True

    def list_input_formats(self) -> tuple[str, ...]:
        """Return the values of the parameter `input_format` of `Workspace.load`."""
        return FORMAT_NAMES

    def create_upload_batch(self, files: list[tuple[str, int]]) -> UploadBatch:
        """Return a batch that receives `files`, each a name and a size in bytes."""
        return UploadBatch(self._services.directory, files)

    def select_examples(self) -> Examples:
        """Return an example of each task that has results in this corpus."""
        return select_examples(self._services)

    def match_names(self, text: str, question: Question) -> NameList:
        """Return the concepts in the pasted `text`. `question` determines whether generic concepts are usable."""
        return match_name_list(QueryContext(self._services, replace(question, targets=None)), text)

    def screen(self, start_text: str, target_text: str, question: Question) -> Screen:
        """Return the status of each pair of the concepts in two pasted texts. The targets of `question` are ignored."""
        return screen_name_lists(self._services, start_text, target_text, question)

    def backtest_start(self, starts: list[str], question: Question) -> StartBacktest:
        """Compare the list of the start merged from `starts` with popularity and chance."""
        return backtest_start(self._services, starts, question)

    def backtest_corpus(self, question: Question) -> CorpusBacktest:
        """Compare the lists of a sample of starts with popularity and chance."""
        return backtest_corpus(self._services, question)
