"""Group the evidence of a link by triple, with the mentions that state it and those that negate it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

lazy import pandas as pd

from ..corpus.dates import parse_period
from ..corpus.identifiers import BACKGROUND_PREDICATES, NEGATION_PREFIX
from ..lbd import highlighting
from ..lbd.phrases import describe_period, label_paper
from .serialization import to_records

_MENTION_COLUMNS = [
    *("paper", "link", "title", "date", "section"),
    *("importance", "important", "hidden", "retracted", "leak"),
]
_MAX_ABBREVIATION_SENTENCES = 500


@dataclass(frozen=True)
class Mentions:
    """The mentions that state a triple, or those that negate it.

    Attributes:
        count: The number of mentions.
        papers: The number of distinct papers that they name, apart from retracted and hidden ones.
        rows_without_paper: The number of mentions that name no paper.
        best: The first few mentions: flagged ones, then the oldest, and retracted ones last. `text` is the sentence
            or, if `is_title`, the title, as a list of (text, role) segments. `label` and `period` are the paper and its
            date in words.
    """

    count: int
    papers: int
    rows_without_paper: int
    best: list[dict[str, Any]]


@dataclass(frozen=True)
class Claim:
    """One triple, with its evidence.

    Attributes:
        triple: The subject's id, the predicate and the object's id.
        names: The names of the subject and the object.
        stated: The mentions that state the triple.
        negated: The mentions that negate it.
    """

    triple: tuple[str, str, str]
    names: tuple[str, str]
    stated: Mentions
    negated: Mentions


def claims(evidence: pd.DataFrame, top: int = 10) -> list[Claim]:
    """Group mentions by triple.

    Args:
        evidence: Rows of `Workspace.evidence`.
        top: The maximum length of each `Mentions.best`.

    Returns:
        A claim for each triple, by descending support. Triples with a background predicate come last.
    """
    # In a hidden triple every mention is hidden, and its papers are still counted.
    is_hidden_triple = evidence.groupby(["subject", "predicate", "object"])["hidden"].transform("all")
    is_excluded_paper = evidence["retracted"] | (evidence["hidden"] & ~is_hidden_triple)
    rows = evidence.assign(
        base_predicate=evidence["predicate"].str.removeprefix(NEGATION_PREFIX),
        is_negated=evidence["predicate"].str.startswith(NEGATION_PREFIX),
        text=evidence["sentence"].fillna(evidence["title"]),
        valid_paper=evidence["paper"].mask(is_excluded_paper),
    )
    rows = rows.sort_values(["retracted", "important"], ascending=[True, False], kind="stable")
    split_text = _create_text_splitter(rows["text"].dropna())

    groups = rows.groupby(["subject", "base_predicate", "object", "is_negated"], sort=False)
    mention_counts = groups.size()
    paper_counts = groups["valid_paper"].nunique()
    anonymous_counts = mention_counts - groups["paper"].count()
    mentions_by_key: dict[Any, Mentions] = {
        key: Mentions(mention_count, paper_count, anonymous_count, [])
        for key, mention_count, paper_count, anonymous_count in zip(
            mention_counts.index, mention_counts, paper_counts, anonymous_counts, strict=True
        )
    }
    names_by_triple = {}
    for row in to_records(groups.head(top)):
        triple = (row["subject"], row["base_predicate"], row["object"])
        names_by_triple[triple] = (row["subject_name"], row["object_name"])
        mention = {column: row[column] for column in _MENTION_COLUMNS if column in row}
        mention["text"] = split_text(row)
        mention["label"] = label_paper(row["paper"])
        mention["period"] = row["date"] and describe_period(parse_period(row["date"]))
        mention["is_title"] = not row["sentence"]
        mentions_by_key[*triple, row["is_negated"]].best.append(mention)

    no_mentions = Mentions(0, 0, 0, [])
    unsorted_claims = [
        Claim(
            triple,
            names,
            stated=mentions_by_key.get((*triple, False), no_mentions),
            negated=mentions_by_key.get((*triple, True), no_mentions),
        )
        for triple, names in names_by_triple.items()
    ]
    return sorted(unsorted_claims, key=_get_sort_key)


def _create_text_splitter(texts: pd.Series) -> Callable[[dict[Any, Any]], list[highlighting.Segment]]:
    """Return a function that splits a mention's text at its concepts, or at their abbreviations defined in `texts`."""
    abbreviation_sentences = texts[texts.str.contains("(", regex=False)].head(_MAX_ABBREVIATION_SENTENCES).tolist()
    compile_patterns = cache(lambda name: highlighting.compile_name_patterns(name, abbreviation_sentences))
    roles: list[highlighting.Role] = ["subject", "object"]

    def split_text(row: dict[Any, Any]) -> list[highlighting.Segment]:
        patterns_by_role = {}
        for role in roles:
            surface_text = row[f"{role}_text"]
            surface_patterns = [highlighting.compile_text_pattern(surface_text)] if surface_text else []
            patterns_by_role[role] = surface_patterns + compile_patterns(row[f"{role}_name"])
        return highlighting.split_sentence(row["text"] or "", patterns_by_role)

    return split_text


def _get_sort_key(claim: Claim) -> tuple[bool, int]:
    _, predicate, _ = claim.triple
    support = claim.stated.papers + claim.stated.rows_without_paper
    return predicate in BACKGROUND_PREDICATES, -support
