"""Decide how much a text must show before a term counts as a mention of its concept."""

import re
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from wordfreq import top_n_list

from ...corpus.semantic_types import GROUPS
from .generic_words import GENERIC_WORDS
from .lexicon import Usage
from .word_forms import normalize_word

_TYPES_BY_GROUP = {group.code: group.types for group in GROUPS}
# In lower case, with the names that a user's table may have in place of UMLS's types.
DISORDER_TYPES = (*_TYPES_BY_GROUP["DISO"], "diso", "disease", "disorder")
SUBSTANCE_TYPES = (*_TYPES_BY_GROUP["CHEM"], "chemical", "drug")
NON_TOPIC_TYPES = sorted(
    {code for group in ("ACTI", "CONC", "GEOG", "OBJC", "OCCU", "ORGA") for code in _TYPES_BY_GROUP[group]}
    - {"food", "dora", "inbe"}
    # Groups of people, research methods, health services, education and the phenomena of physics.
    | {"aggp", "famg", "grup", "podg", "popg", "prog", "resa", "hlca", "edac", "npop"}
)

_ADJECTIVE_ENDINGS = ("ic", "ive", "ant", "al", "ory")
_COUNTERIONS = frozenset(
    (
        *("sodium", "potassium", "calcium", "acetate", "bromide", "carbonate", "chloride", "citrate", "fumarate"),
        *("gluconate", "lactate", "maleate", "mesylate", "nitrate", "phosphate", "propionate", "succinate"),
        *("sulfate", "sulphate", "tartrate", "valerate"),
    )
)
_COMMON_WORD_COUNT = 20_000
_MAX_SYMBOL_LENGTH = 10
_MAX_ACRONYM_LENGTH = 6
_TWO_WORDS = re.compile(r"[A-Za-z]+[ -]([a-z]{4,})")
_LOWER_CASE_WORD = re.compile(r"[a-z]{3}")


class TermOrigin(IntEnum):
    """The vocabulary of a term, in order of precedence."""

    USER = 0
    UMLS = 1
    MESH_DESCRIPTOR = 2
    GENE = 3
    MESH_SUPPLEMENT = 4


class TermConcept(NamedTuple):
    """What the rules know of a term's concept.

    Attributes:
        origin: The TermOrigin of the term.
        is_name: Whether the term is the concept's preferred name.
        is_topic: Whether the concept is a biomedical entity, unlike a place, a profession or a statistical method.
        is_disorder: Whether it has one of DISORDER_TYPES.
        is_substance_class: Whether it is a substance with a plural name, such as Analgesics.
    """

    origin: int
    is_name: bool
    is_topic: bool
    is_disorder: bool
    is_substance_class: bool


def classify_term(form: str, concept: TermConcept) -> Usage:
    """Return the usage of `form`, which is a term of `concept`. The user's own terms are taken as they are."""
    is_symbol = _is_symbol(form, concept)
    if concept.origin == TermOrigin.USER:
        return Usage.SYMBOL if is_symbol else Usage.WORD
    if not concept.is_topic:
        return Usage.IGNORED
    if is_symbol and concept.origin == TermOrigin.GENE:
        return _classify_gene_symbol(form, is_name=concept.is_name)
    if _is_generic(form.lower()):
        return Usage.IGNORED
    if is_symbol:
        is_ambiguous = concept.origin == TermOrigin.MESH_SUPPLEMENT and _is_ambiguous_symbol(form, 4)
        return Usage.DEFINED if is_ambiguous or _is_label(form) else Usage.SYMBOL
    if form.lower().removesuffix("s") in _COUNTERIONS:
        return Usage.ION
    if not form.isalpha():
        return Usage.WORD
    # Trade names and the names of genes are often ordinary words.
    if concept.origin in (TermOrigin.GENE, TermOrigin.MESH_SUPPLEMENT) and _is_common_word(form):
        return Usage.DEFINED
    return Usage.WORD


def is_loose_description(form: str, concept: TermConcept) -> bool:
    """Return whether `form` only describes a gene, as `coat protein` does, and so is left out of the lexicon."""
    match = _TWO_WORDS.fullmatch(form) if concept.origin == TermOrigin.GENE and not concept.is_name else None
    return match is not None and match[1] != "receptor" and _is_common_word(match[1])


def find_class_adjective(form: str, concept: TermConcept) -> str | None:
    """Return the singular of `form` if that is mostly an adjective, as in `an analgesic effect`, and else None."""
    singular = form.removesuffix("s")
    is_class = concept.is_substance_class and concept.origin != TermOrigin.USER
    return singular if is_class and " " not in form and singular.endswith(_ADJECTIVE_ENDINGS) else None


def _is_symbol(form: str, concept: TermConcept) -> bool:
    """Return whether the letter case of `form` is significant, as in AIDS, mTOR and Met, but not in Eye or ASPIRIN."""
    if len(form) <= (5 if concept.origin == TermOrigin.GENE else 2):
        return True
    if len(form) > _MAX_SYMBOL_LENGTH or form.islower() or _LOWER_CASE_WORD.search(form):
        return False
    if concept.origin == TermOrigin.GENE or not form.isalpha():
        return True
    if form.istitle():
        return not (concept.is_name or concept.origin == TermOrigin.USER)
    return len(form) <= _MAX_ACRONYM_LENGTH


def _classify_gene_symbol(form: str, *, is_name: bool) -> Usage:
    if _is_label(form) or (form.isalpha() and not form.isupper() and _is_common_word(form)):
        return Usage.DEFINED
    is_ambiguous = _is_ambiguous_symbol(form, 3) or (not is_name and sum(map(str.isalnum, form)) <= 4)
    return Usage.GENE_SYMBOL if is_ambiguous else Usage.SYMBOL


def _is_label(form: str) -> bool:
    """Return whether the symbol `form` is so short that it may as well label a figure, a group or a unit."""
    return sum(map(str.isalnum, form)) <= 2 or _count_letters(form) == 0


def _is_ambiguous_symbol(form: str, max_ambiguous_length: int) -> bool:
    """Return whether the symbol `form` may also be a word, a common abbreviation, or a label such as S100."""
    if form.isalpha():
        return len(form) <= max_ambiguous_length or _is_common_word(form)
    return _count_letters(form) < 2


def _count_letters(form: str) -> int:
    return sum(map(str.isalpha, form))


def _is_generic(form: str) -> bool:
    singular = form[:-3] + "y" if form.endswith("ies") else form.removesuffix("s")
    return form in GENERIC_WORDS or singular in GENERIC_WORDS or form.removesuffix("es") in GENERIC_WORDS


def _is_common_word(form: str) -> bool:
    return normalize_word(form) in _read_common_words()


@cache
def _read_common_words() -> frozenset[str]:
    return frozenset(map(normalize_word, top_n_list("en", _COMMON_WORD_COUNT)))
