"""Split an annotated paper into sentences."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from .documents import Mention, Passage

_HEADING = re.compile(r"([A-Z][A-Z ,/&-]{2,60}):")
_SENTENCE_END = re.compile(
    r"[.?!](?<!\bvs\.)(?<!\bal\.)(?<!\bFig\.)(?<!\bFigs\.)(?<!\b[a-z]\.[a-z]\.)\s+(?=\S*[A-Z\d])"
)


class Sentence(NamedTuple):
    """A sentence with its entities.

    Attributes:
        section: The section of its passage.
        heading: The last heading before it, such as RESULTS.
        number: Its position in the section, from 1.
        text: The text.
        offset: The offset of `text` in its passage, from which the offsets of `mentions` count.
        mentions: The mentions that start in it.
    """

    section: str
    heading: str | None
    number: int
    text: str
    offset: int
    mentions: list[Mention]


def split_sentences(passages: Iterable[Passage]) -> Iterator[Sentence]:
    """Yield the sentences of `passages` in order. A title is one sentence, and no mention is divided."""
    sentence_counts = Counter[str]()
    for passage in passages:
        if not (passage.has_sentences and passage.text):
            continue
        starts = [0] if passage.section == "title" else _find_sentence_starts(passage)
        mention_lists: list[list[Mention]] = [[] for _ in starts]
        for mention in passage.mentions:
            if 0 <= mention.start < len(passage.text):
                mention_lists[bisect_right(starts, mention.start) - 1].append(mention)
        heading = passage.heading
        for (start, stop), mentions in zip(pairwise([*starts, None]), mention_lists, strict=True):
            text = passage.text[start:stop].rstrip()
            if passage.section == "abstract" and (match := _HEADING.match(text)):
                heading = match[1]
            sentence_counts[passage.section] += 1
            yield Sentence(passage.section, heading, sentence_counts[passage.section], text, start or 0, mentions)


def _find_sentence_starts(passage: Passage) -> list[int]:
    spans = sorted([(mention.start, mention.stop) for mention in passage.mentions], reverse=True)
    starts = [0]
    last_stop = 0
    for match in _SENTENCE_END.finditer(passage.text):
        while spans and spans[-1][0] < match.end():
            last_stop = max(last_stop, spans.pop()[1])
        if last_stop <= match.end():
            starts.append(match.end())
    return starts
