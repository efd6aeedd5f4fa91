"""Reduce a token to the form under which its plural, its other spellings and its close synonyms are looked up."""

import re
import unicodedata

from anyascii import anyascii

# Transliteration would turn TNF-alpha into TNF-a.
_GREEK_LETTER_NAMES = {
    code_point: unicodedata.name(chr(code_point)).split()[-1].lower().replace("lamda", "lambda")
    for code_point in [*range(0x391, 0x3A2), *range(0x3A3, 0x3AA), *range(0x3B1, 0x3CA)]
}
_BRITISH_SPELLING = re.compile(r"[ao](?=e..)|(?<=..o)u(?=r)")
_MIN_INFLECTED_LENGTH = 4
_ROMAN_NUMERALS = {"ii": "2", "iii": "3"}
# Each line has words that replace each other in a term: renal failure is kidney failure.
_EQUIVALENT_WORDS = """
    kidney renal
    liver hepatic
    heart cardiac
    lung pulmonary
    stomach gastric
    skin cutaneous
    eye ocular
    muscle muscular
    vein venous
    artery arterial
    hemorrhage bleeding
    disease disorder
    cancer tumor neoplasm
    fiber fibre
    child children
"""


def fold_text(text: str) -> str:
    """Return `text` in ASCII, with Greek letters spelled out."""
    return text if text.isascii() else anyascii(unicodedata.normalize("NFKC", text).translate(_GREEK_LETTER_NAMES))


def normalize_word(token: str) -> str:
    """Return the lookup form of `token`, which need not be a word.

    >>> [normalize_word(token) for token in ("Anaemias", "anemia", "stenoses", "stenosis", "Renal", "kidneys")]
    ['anemia', 'anemia', 'stenos', 'stenos', 'kidney', 'kidney']
    """
    word = fold_text(token).lower()
    if len(word) >= _MIN_INFLECTED_LENGTH:
        word = _strip_plural(word)
        word = _BRITISH_SPELLING.sub("", word).replace("sulph", "sulf").replace("isation", "ization")
    return _STANDARD_WORDS.get(word, word)


def _strip_plural(word: str) -> str:
    if word.endswith(("ses", "sis", "xes", "shes", "ches")):
        return word[:-2]
    if word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("se", "che")) or (word.endswith("s") and not word.endswith(("ss", "us", "is"))):
        return word[:-1]
    return word


_STANDARD_WORDS = _ROMAN_NUMERALS | {
    _strip_plural(word): _strip_plural(words[0])
    for words in map(str.split, _EQUIVALENT_WORDS.strip().splitlines())
    for word in words
}
