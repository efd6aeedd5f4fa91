"""Tag a stream of papers on all cores, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

lazy import loky

from ..readers.batch import Batch
from ..readers.documents import Document
from .lexicon import Lexicon
from .tagger import Tagger

CHUNK_LENGTH = 2_000_000
"""The number of characters that are tagged at once."""
# Starting the processes takes about as long as this many chunks.
_SERIAL_CHUNK_COUNT = 2
# Reading the files and writing the tables are serial, and cannot keep more processes busy.
_MAX_WORKER_COUNT = 16

type ChunkFunction[T] = Callable[[Tagger, list[Document]], list[T]]


def map_documents[T](
    function: ChunkFunction[T], items: Iterable[Batch | Document], lexicon_path: Path
) -> Iterator[Batch | T]:
    """Yield the results of `function` for the documents among `items`, in order, and the batches unchanged.

    Args:
        function: A module-level function of a tagger and a chunk of documents.
        items: What a reader yields.
        lexicon_path: The directory of the tagger's lexicon.
    """
    worker_count = min(os.process_cpu_count() or 1, _MAX_WORKER_COUNT)
    pending: deque[Future[list[T]]] = deque()
    chunk_count = 0
    executor = None
    with ExitStack() as stack:
        for chunk in group_documents(items):
            if isinstance(chunk, Batch):
                yield chunk
                continue
            chunk_count += 1
            if chunk_count <= _SERIAL_CHUNK_COUNT or worker_count == 1:
                yield from _apply_function(function, lexicon_path, chunk)
                continue
            if executor is None:
                # Unlike those of multiprocessing, loky's processes do not run the caller's script again.
                executor = loky.ProcessPoolExecutor(worker_count)
                stack.callback(executor.shutdown, kill_workers=True)
            pending.append(executor.submit(_apply_function, function, lexicon_path, chunk))
            if len(pending) > worker_count + 1:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


def group_documents(items: Iterable[Batch | Document]) -> Iterator[Batch | list[Document]]:
    """Yield the documents among `items` in chunks of about CHUNK_LENGTH characters, and the batches unchanged."""
    chunk: list[Document] = []
    length = 0
    for item in items:
        if isinstance(item, Batch):
            yield item
            continue
        chunk.append(item)
        length += 1 + sum(len(passage.text) for passage in item.passages)
        if length >= CHUNK_LENGTH:
            yield chunk
            chunk = []
            length = 0
    if chunk:
        yield chunk


def _apply_function[T](function: ChunkFunction[T], lexicon_path: Path, documents: list[Document]) -> list[T]:
    return function(_open_tagger(lexicon_path), documents)


@lru_cache(maxsize=1)
def _open_tagger(lexicon_path: Path) -> Tagger:
    return Tagger(Lexicon.open(lexicon_path))
