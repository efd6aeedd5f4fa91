"""What tagging a chunk of papers produces: a source's batches for `load`, or a table of mentions for `tag`."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import pyarrow as pa

from ..readers.batch import Batch
from ..readers.document_batches import build_document_batches
from ..readers.documents import Document, Mention
from .tagger import Tagger

MENTION_SCHEMA = pa.schema(
    dict.fromkeys(("paper", "section", "id", "name"), pa.string())
    | {"types": pa.list_(pa.string()), "start": pa.int64(), "end": pa.int64(), "text": pa.string()}
)


def build_tagged_batches(tagger: Tagger, documents: list[Document]) -> list[Batch]:
    """Return the batches of `documents`, with co-mentions. A file's own annotations take precedence over matches."""
    for document, mention_lists in zip(documents, _find_mentions(tagger, documents), strict=True):
        for passage, mentions in zip(document.passages, mention_lists, strict=True):
            passage.mentions = _merge_mentions(passage.mentions, mentions) if passage.mentions else mentions
    return list(build_document_batches(documents, co_mentions=True))


def build_mention_tables(tagger: Tagger, documents: list[Document]) -> list[pa.Table]:
    """Return one table of MENTION_SCHEMA with the matches in `documents`. A file's own annotations are ignored."""
    rows = []
    for document, mention_lists in zip(documents, _find_mentions(tagger, documents), strict=True):
        offset = 0
        for passage, mentions in zip(document.passages, mention_lists, strict=True):
            offset = offset if passage.offset is None else passage.offset
            rows += [
                (
                    *(document.paper, passage.section, mention.entity.id, mention.entity.name),
                    *(tagger.get_types(mention.entity.id), offset + mention.start, offset + mention.stop, mention.text),
                )
                for mention in mentions
            ]
            offset += len(passage.text) + 1
    return [pa.table(list(zip(*rows, strict=True)), schema=MENTION_SCHEMA)] if rows else []


def _find_mentions(tagger: Tagger, documents: Sequence[Document]) -> list[list[list[Mention]]]:
    return tagger.find_mentions([[passage.text for passage in document.passages] for document in documents])


def _merge_mentions(annotations: list[Mention], matches: list[Mention]) -> list[Mention]:
    """Return `annotations` and those of `matches` that overlap none of them, in order."""
    annotations = sorted(annotations, key=lambda mention: mention.start)
    starts = [mention.start for mention in annotations]
    max_stops = [0, *accumulate((mention.stop for mention in annotations), max)]
    additions = [match for match in matches if max_stops[bisect_left(starts, match.stop)] <= match.start]
    return sorted(annotations + additions, key=lambda mention: mention.start)
