"""Find the abbreviations that a text defines, by the algorithm of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PARENTHESIS = re.compile(r"\((?<=\s\()(?=[^\s()]{0,9}[A-Z])(\w[\w+/-]{1,9})(?:\)|[;,] )")
_MAX_LONG_FORM_LENGTH = 150


class Definition(NamedTuple):
    """An abbreviation, and the offsets of the words that it stands for."""

    abbreviation: str
    start: int
    stop: int


def find_definitions(text: str) -> Iterator[Definition]:
    """Yield each abbreviation that follows its long form in parentheses.

    >>> list(find_definitions("Adults with sickle cell disease (SCD) in Ghana (N=12)"))
    [Definition(abbreviation='SCD', start=12, stop=31)]
    """
    for match in _PARENTHESIS.finditer(text):
        abbreviation = match[1]
        stop = match.start() - 1
        window = text[max(stop - _MAX_LONG_FORM_LENGTH, 0) : stop]
        length = _measure_long_form(abbreviation, window)
        long_form = window[len(window) - length :]
        max_word_count = min(len(abbreviation) + 5, 2 * len(abbreviation))
        if length > len(abbreviation) and long_form.count(" ") < max_word_count and ". " not in long_form:
            yield Definition(abbreviation, stop - length, stop)


def _measure_long_form(abbreviation: str, window: str) -> int:
    """Return the length of the shortest end of `window` that has the characters of `abbreviation` in order, or 0."""
    first_character, *characters = filter(str.isalnum, abbreviation.lower().replace("_", "0"))
    window = window.lower()
    index = len(window)
    for character in reversed(characters):
        index = window.rfind(character, 0, index)
        if index < 0:
            return 0
    index = window.rfind(first_character, 0, index)
    while index > 0 and window[index - 1].isalnum():
        index = window.rfind(first_character, 0, index)
    return len(window) - index if index >= 0 else 0
