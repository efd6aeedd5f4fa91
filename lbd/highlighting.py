"""Find where sentences name the two concepts of their triples.

SemRep records which words it read as each concept. Other formats do not, so the concept's name is searched for
instead: the full name, with any inflection or as an abbreviation that one of the sentences defines; or, if the
sentence has neither, the name's single words.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

Role = Literal["subject", "object"]

_STRIPPED_SUFFIX = re.compile(r"(?<=\w{4})(?:'?s|es|ies|ed|ing|ion|ic|al|e|y|a)$")
_OPTIONAL_SUFFIX = r"(?:['\u2019]?s|es|ies|e|ed|ing|ions?|ive|ory|ic|al|y|ae?)?"
_STOP_WORDS = {
    "with",
    "from",
    "disease",
    "diseases",
    "disorder",
    "disorders",
    "gene",
    "protein",
    "human",
    "other",
    "type",
}
_MAX_NAME_WORD_COUNT = 20
_MAX_SYMBOL_LENGTH = 3


class Segment(NamedTuple):
    """A part of a sentence, and the role of the concept that it names, or None."""

    text: str
    role: Role | None


def split_sentence(sentence: str, patterns_by_role: dict[Role, list[re.Pattern[str]]]) -> list[Segment]:
    """Split `sentence` at the mentions of its concepts.

    For each role in `patterns_by_role`, only the first pattern that matches is used. Of overlapping matches, the
    earliest is used, and then the longest.
    """
    spans: list[tuple[int, int, Role]] = []
    for role, patterns in patterns_by_role.items():
        for pattern in patterns:
            if matches := list(pattern.finditer(sentence)):
                for match in matches:
                    spans.append((match.start(), match.end(), role))
                break
    segments = []
    offset = 0
    for start, stop, role in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= offset:
            segments += [Segment(sentence[offset:start], None), Segment(sentence[start:stop], role)]
            offset = stop
    segments.append(Segment(sentence[offset:], None))
    return [segment for segment in segments if segment.text]


def compile_text_pattern(*texts: str) -> re.Pattern[str]:
    """Return a pattern that matches the longest of the literal `texts` as whole words, in any case."""
    return _compile_alternatives([re.escape(text) for text in sorted(texts, key=len, reverse=True)])


def compile_name_patterns(name: str, sentences: Sequence[str]) -> list[re.Pattern[str]]:
    """Return the patterns for a concept's `name`, in order of precedence.

    The first matches the full name or an abbreviation that one of `sentences` defines. The second, if the name has
    distinctive words, matches any of them. The list is empty if `name` has no word.
    """
    # MeSH inverts its names, as in "Aorta, Thoracic", and SemRep joins a gene's names with pipes.
    variants = [variant for alias in name.split("|") for variant in (alias, " ".join(reversed(alias.split(", "))))]
    word_lists = [re.findall(r"[\w']+", variant)[:_MAX_NAME_WORD_COUNT] for variant in dict.fromkeys(variants)]
    word_lists = [words for words in word_lists if words]
    if not word_lists:
        return []
    full_names = [r"\W{1,3}".join(map(_build_inflection_pattern, words)) for words in word_lists]
    definition_pattern = re.compile(rf"(?<!\w)(?i:{'|'.join(full_names)})(?: [\w-]+)? \(([A-Z][\w-]{{1,7}})\)")
    initials = {words[0][0].upper() for words in word_lists}
    abbreviations = {
        abbreviation
        for sentence in sentences
        for abbreviation in definition_pattern.findall(sentence)
        if abbreviation[0] in initials
    }
    case_sensitive_abbreviations = [f"(?-i:{abbreviation})" for abbreviation in sorted(abbreviations)]
    patterns = [_compile_alternatives([*full_names, *case_sensitive_abbreviations])]
    single_words = [
        _build_inflection_pattern(word)
        for words in word_lists
        for word in words
        if len(word) > _MAX_SYMBOL_LENGTH and word.lower() not in _STOP_WORDS
    ]
    if single_words:
        patterns.append(_compile_alternatives(single_words))
    return patterns


@lru_cache(10_000)
def _build_inflection_pattern(word: str) -> str:
    """Return a regular expression for `word` with any suffix.

    A short word, or one with a digit, is a symbol and must match exactly: another suffix would name another gene.
    """
    if len(word) <= _MAX_SYMBOL_LENGTH or not word.replace("'", "").isalpha():
        return re.escape(word)
    return re.escape(_STRIPPED_SUFFIX.sub("", word)) + _OPTIONAL_SUFFIX


def _compile_alternatives(alternatives: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?!\w)", re.IGNORECASE)
