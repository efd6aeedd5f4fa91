"""Turn paths into the steps of a card, and find the reports that contradict them."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import prod

from ..corpus.identifiers import NEGATION_PREFIX
from ..corpus.semantic_types import GROUP_NAMES
from ..lbd.paths import PathLink
from .card_evidence import CardEvidence, Pair
from .card_results import CardPath, Concept, Objection, Statement, Step
from .query_context import QueryContext

type LinkPath = list[PathLink]
"""A link for each hop, from the start. Its `main_triple` is the one to show."""


def build_concept(context: QueryContext, members: Sequence[int]) -> Concept:
    """Return the concept that is merged from the concept indices `members`."""
    concepts = context.snapshot.concepts
    return Concept(
        ", ".join(concepts["id"][member].as_py() for member in members),
        " + ".join(concepts["name"][member].as_py() for member in members),
        GROUP_NAMES[context.snapshot.groups[members[0]]],
    )


def build_card_path(context: QueryContext, evidence: CardEvidence, links: LinkPath) -> CardPath:
    """Return the path over `links`, whose pairs `evidence` must have read."""
    concepts = [build_concept(context, [index]) for index in (links[0].source, *(link.target for link in links))]
    steps = [Step(_get_link_statement(evidence, link), link.main_triple.is_forward) for link in links]
    directions = _list_directions(steps)
    sign = prod(step.statement.sign for step in steps) if len(directions) < 2 else 0
    if not sign:
        return CardPath(concepts, steps, 0, None)
    start, candidate = concepts[0].name, concepts[-1].name
    if any(step.statement.is_symmetric for step in steps):
        effect = f"more {candidate} would go with {'more' if sign > 0 else 'less'} {start}"
    else:
        cause, result = (start, candidate) if True in directions else (candidate, start)
        effect = f"{cause} would {'raise or promote' if sign > 0 else 'lower or counter'} {result}"
    return CardPath(concepts, steps, sign, f"If every step holds, {effect}.")


def find_objections(evidence: CardEvidence, direct_pairs: list[Pair], link_paths: list[LinkPath]) -> list[Objection]:
    """Return the reports in `evidence` against the hypothesis `direct_pairs`, and against the steps of `link_paths`."""
    objections = list(_iterate_pair_objections(evidence, direct_pairs))
    links = {(link.source, link.target, link.main_triple): link for path in link_paths for link in path}
    for link in links.values():
        objections += _iterate_link_objections(evidence, link)
    # Two paths may take one pair by different triples, and then meet the same report.
    unique_objections = {}
    for objection in objections:
        unique_objections.setdefault((objection.kind, objection.statement and objection.statement.triple), objection)
    return list(unique_objections.values())


def find_sign_conflict(paths: list[CardPath], drug_effect: tuple[bool, int] | None) -> Objection | None:
    """Return the objection that one of `paths` predicts the opposite of the proposal, or else of another path.

    `drug_effect` is None, or whether the start is the drug and the sign that is proposed for its effect.
    """
    signed_paths = [(number, path) for number, path in enumerate(paths, 1) if path.sign]
    if drug_effect:
        is_from_drug, sign = drug_effect
        for number, path in signed_paths:
            if path.sign == -sign and _list_directions(path.steps) <= {is_from_drug}:
                return Objection("opposite_sign", f"Path {number} points the other way. {path.effect}", None)
    for (number, path), (other_number, other_path) in permutations(signed_paths, 2):
        if path.sign > other_path.sign and len(_list_directions(path.steps + other_path.steps)) < 2:
            text = f"Path {number} predicts an increase, but path {other_number} predicts a decrease."
            return Objection("opposite_sign", text, None)
    return None


def _list_directions(steps: list[Step]) -> set[bool]:
    """Return the values of `is_forward` among those of `steps` that have a direction."""
    return {step.is_forward for step in steps if not step.statement.is_symmetric}


def _get_link_statement(evidence: CardEvidence, link: PathLink) -> Statement:
    predicate, is_forward = link.main_triple
    subject, object_ = (link.source, link.target) if is_forward else (link.target, link.source)
    return evidence.get_statement(subject, predicate, object_)


def _iterate_pair_objections(evidence: CardEvidence, pairs: list[Pair]) -> Iterator[Objection]:
    """Yield the negated and the retracted statements of the hypothesis itself, and a conflict among the others."""
    statements = evidence.list_statements(pairs)
    for statement in statements:
        if statement.triple[1].startswith(NEGATION_PREFIX):
            yield Objection("negation", f"It is reported that {statement.text} ({statement.support}).", statement)
    for statement in evidence.list_statements(pairs, is_retracted=True):
        yield _build_retraction(statement)
    if main := next((statement for statement in statements if statement.sign), None):
        yield from _iterate_opposite_signs(main, statements)


def _iterate_link_objections(evidence: CardEvidence, link: PathLink) -> Iterator[Objection]:
    step = _get_link_statement(evidence, link)
    predicate = step.triple[1]
    pairs = [(link.source, link.target)]
    statements = evidence.list_statements(pairs)
    for statement in statements:
        if statement.triple[1] == NEGATION_PREFIX + predicate and _has_same_direction(step, statement):
            yield Objection("negation", _describe_conflict(step, statement), statement)
    for statement in evidence.list_statements(pairs, is_retracted=True):
        if statement.triple[1] == predicate and _has_same_direction(step, statement):
            yield _build_retraction(statement)
    yield from _iterate_opposite_signs(step, statements)


def _iterate_opposite_signs(main: Statement, statements: list[Statement]) -> Iterator[Objection]:
    """Yield the first of `statements` that has the opposite sign to `main`, if any. CTD can have a dozen."""
    opposites = [other for other in statements if main.sign * other.sign < 0 and _has_same_direction(main, other)]
    for statement in opposites[:1]:
        yield Objection("opposite_sign", _describe_conflict(main, statement), statement)


def _has_same_direction(first: Statement, second: Statement) -> bool:
    """Return whether two statements are about the same effect: they join the same pair, with the same subject."""
    is_same_pair = set(first.triple[::2]) == set(second.triple[::2])
    return is_same_pair and (first.is_symmetric or second.is_symmetric or first.triple[0] == second.triple[0])


def _describe_conflict(main: Statement, other: Statement) -> str:
    return f"{main.text} ({main.support}), but it is also reported that {other.text} ({other.support})."


def _build_retraction(statement: Statement) -> Objection:
    verb = "was" if statement.papers == 1 else "were"
    return Objection("retracted", f"{statement.support} reporting that {statement.text} {verb} retracted.", statement)
