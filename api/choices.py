"""The values that a question may use in one corpus."""

from dataclasses import dataclass

lazy import numpy as np
lazy import pandas as pd

from ..corpus.semantic_types import COLOURS, GROUP_NAMES, GROUPS, LABEL_OF_TYPE, LABELS
from ..lbd.pattern import Pattern
from ..lbd.rankers.registry import DEFAULT_RANKER, RANKERS
from .plain_words import PlainWords, build_plain_words
lazy from ..corpus.type_names import NAME_OF_TYPE
lazy from ..lbd.resolved_question import resolve_link_predicates
lazy from ..lbd.snapshot.model import Snapshot
lazy from ..lbd.snapshot.triples import to_years


@dataclass(frozen=True)
class Group:
    """A semantic group.

    Attributes:
        name: Its display name.
        code: Its UMLS abbreviation, or None for the group of types that are not in UMLS.
        colour: The colour of its concepts in drawings.
        types: The name of each of its semantic types that the corpus uses, by abbreviation.
    """

    name: str
    code: str | None
    colour: str
    types: dict[str, str]


@dataclass(frozen=True)
class Choices:
    """The result of `Workspace.choices`.

    Attributes:
        groups: The semantic groups.
        predicates: For each predicate, whether its triples are links by default.
        patterns: The description of each built-in pattern.
        rankers: The description of each ranker. Those that read scores are omitted if nothing is scored.
        years: The number of dated papers in each year.
        words: The plain words for those values, and the glossary.
    """

    groups: list[Group]
    predicates: dict[str, bool]
    patterns: dict[str, str]
    rankers: dict[str, str]
    years: dict[int, int]
    words: PlainWords


def list_choices(snapshot: Snapshot) -> Choices:
    """Return the values that a question about `snapshot` may use."""
    default_predicates = resolve_link_predicates(None, snapshot)
    has_scores = snapshot.counts.scored > 0
    # The default comes first, then the trained rankers.
    rankers = sorted(RANKERS.items(), key=lambda item: (item[0] != DEFAULT_RANKER, not item[1].is_trained))
    return Choices(
        groups=_list_groups(snapshot),
        predicates={name: name in default_predicates for name in resolve_link_predicates("all", snapshot)},
        patterns={name: Pattern.named(name).description for name in Pattern.list_built_in()},
        rankers={name: spec.description for name, spec in rankers if has_scores or not spec.reads_scores},
        years=count_papers_by_year(snapshot),
        words=build_plain_words(snapshot),
    )


def _list_groups(snapshot: Snapshot) -> list[Group]:
    group_codes = [*(group.code for group in GROUPS), None]
    fallback_label = LABELS[-1]
    groups = []
    for label, name, group_code in zip(LABELS, GROUP_NAMES, group_codes, strict=True):
        type_names = {
            type_code: NAME_OF_TYPE.get(type_code, type_code)
            for type_code in snapshot.types
            if LABEL_OF_TYPE.get(type_code, fallback_label) == label
        }
        groups.append(Group(name, group_code, COLOURS[label], type_names))
    return groups


def count_papers_by_year(snapshot: Snapshot) -> dict[int, int]:
    """Return the number of dated papers of `snapshot` in each year that has any, in ascending order."""
    periods = snapshot.metadata.periods
    period_years = to_years(np.array(periods.last_days, int))
    paper_counts = pd.Series(periods.paper_counts, dtype=int).groupby(period_years).sum()
    return dict(zip(paper_counts.index.tolist(), paper_counts.tolist(), strict=True))
