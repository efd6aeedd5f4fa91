"""The forms in which a vocabulary's term occurs in running text."""

import re
from collections.abc import Iterator

_INVERSION_SEPARATOR = re.compile(r"(?<=[^\W\d]{2}|\w\d|\s\w), (?=\w+\b(?![,-]\d|-\()(?!-$))")
_NATURAL_COMMA = re.compile(r"\b(?:and|or|type)\b|, \d", re.IGNORECASE)
_MAX_INVERTED_PART_COUNT = 4
_ACID_ENDING = "ic acid"
_FINAL_GREEK_LETTER = re.compile(r"(?<=[A-Z])-(alpha|beta|gamma|delta|kappa)\b")
_DISORDER_OF_ORGAN = re.compile(r"(\w+(?: \w+){0,2}) (?:disease|disorder)s?", re.IGNORECASE)
# The first word alone names the disorder, as in Neurotoxicity Syndromes.
_REDUNDANT_HEAD = re.compile(
    r"(\w+(?:toxicity|toxic|pathy|itis|osis|emia)) (?:disease|disorder|syndrome)s?", re.IGNORECASE
)
# The singular of a class that names one member of it. The plural still names the class.
_COMMON_NAMES = {"ethyl alcohol": "alcohol"}
_DISORDER_NOUNS = ("dysfunction", "damage", "impairment", "toxicity", "injury", "lesion")
# As in nephropathy and hepatotoxicity.
_COMBINING_FORMS = {
    "kidney": "nephro",
    "liver": "hepato",
    "heart": "cardio",
    "brain": "encephalo",
    "retinal": "retino",
    "lung": "pneumo",
    "stomach": "gastro",
    "intestinal": "entero",
    "vascular": "vasculo",
    "muscular": "myo",
    "nervous system": "neuro",
    "bone marrow": "myelo",
    "joint": "arthro",
    "skin": "dermato",
    "ear": "oto",
}
# The endings of a disorder's noun, and those of its adjective.
_ADJECTIVE_ENDINGS = (
    *(("tension", "tensive"), ("osis", "otic"), ("itis", "itic"), ("epsy", "eptic"), ("pathy", "pathic")),
    *(("trophy", "trophic"), ("plasia", "plastic"), ("esia", "etic"), ("ia", "ic"), ("rrhage", "rrhagic")),
    *(("lysis", "lytic"), ("asthma", "asthmatic"), ("oidism", "oid"), ("toxicity", "toxic"), ("embolism", "embolic")),
)


def list_written_forms(term: str) -> list[str]:
    """Return `term` in natural word order, and as it is if a text may have it so.

    >>> list_written_forms("Anemia, Sickle Cell"), list_written_forms("Diabetes Mellitus, Type 2")
    (['Sickle Cell Anemia'], ['Type 2 Diabetes Mellitus', 'Diabetes Mellitus, Type 2'])
    """
    if ", " not in term:
        return [term]
    parts = _INVERSION_SEPARATOR.split(term)
    if not 1 < len(parts) <= _MAX_INVERTED_PART_COUNT or term.endswith("-"):
        return [term]
    forms = [" ".join(reversed(parts))]
    if _NATURAL_COMMA.search(term):
        forms.append(term)
    return forms


def name_anion(form: str) -> str | None:
    """Return the name of the anion if `form` is an acid, since papers write valproate for valproic acid."""
    return f"{form[: -len(_ACID_ENDING)]}ate" if form.lower().endswith(_ACID_ENDING) else None


def derive_forms(form: str, *, is_disorder: bool, is_name: bool) -> Iterator[tuple[str, int]]:
    """Yield looser equivalents of `form`, each with its distance. It counts only if no nearer form is written alike.

    >>> list(derive_forms("Ischemia", is_disorder=True, is_name=True))
    [('Ischemic', 1)]
    """
    if common_name := _COMMON_NAMES.get(form.lower()):
        yield common_name, 0
    if "-" in form and (joined_form := _FINAL_GREEK_LETTER.sub(r"\1", form)) != form:
        yield joined_form, 1
    if not is_disorder:
        return
    if match := _REDUNDANT_HEAD.fullmatch(form):
        yield match[1], 1
    if match := _DISORDER_OF_ORGAN.fullmatch(form):
        yield from ((f"{match[1]} {noun}", 2) for noun in _DISORDER_NOUNS)
        if prefix := _COMBINING_FORMS.get(match[1].lower()):
            yield from ((prefix + ending, 2) for ending in ("pathy", "toxicity", "toxic"))
    if is_name and " " not in form:
        for noun_ending, adjective_ending in _ADJECTIVE_ENDINGS:
            if form.lower().endswith(noun_ending):
                yield form[: -len(noun_ending)] + adjective_ending, 1
                break
