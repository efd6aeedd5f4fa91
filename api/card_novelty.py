"""Say how new a pair is as of a question's date, and what later papers state of it."""

from collections.abc import Sequence

import numpy as np

from ..corpus.identifiers import NEGATION_PREFIX
from ..lbd import novelty
from ..lbd.evidence import KNOWN_TRIPLE_CAUSES
from ..lbd.phrases import describe_cutoff, describe_predicate, label_paper
from ..lbd.pubmed import add_natural_order, build_search
from ..lbd.results import Candidates
from ..lbd.snapshot.triples import CsrLists
from .card_evidence import CardEvidence, Pair
from .card_results import Citation, LaterReports, Novelty, NoveltyStatus, Statement
from .novelty_notice import find_incomplete_starts
from .query_context import QueryContext

_MAX_STATEMENTS = 5
_FORMS = {"subtype": "narrower", "parent": "broader"}


class PairNovelty:
    """The novelty of one pair.

    Attributes:
        is_known: Whether the question counts the pair as known.
        direct_pairs: The candidate with each member of the start.
        pairs: The pairs whose statements the methods need: `direct_pairs`, and those of a relative.
    """

    def __init__(self, context: QueryContext, members: Sequence[int], c: int) -> None:
        """Find the novelty mark of the start `members` and the concept `c`."""
        view = context.view
        self._context = context
        self._members = members
        self._c = c
        *self._start_names, self._candidate_name = context.take_column("name", [*members, c])
        self._start_name = " + ".join(self._start_names)
        before = context.criteria.before
        self._period = f" before {describe_cutoff(before)}" if before else ""
        self.is_known = c in view.find_known_concepts(members)

        zeros = np.zeros(1, np.int32)
        candidates = Candidates(a=zeros, c=np.array([c]), score=zeros, linking_terms=zeros)
        causes = novelty.find_causes(view, CsrLists.from_lists([members]), candidates)
        (self._mark,) = novelty.build_mark_columns(view, candidates.c, causes).fillna("").itertuples()
        self._relative_pairs: list[Pair] = []
        if causes[0] >= 0 and (relative := int(view.hierarchy.relative[causes[0]])) != c:
            other_ends = [c] if self._mark.relative_of == "start" else members
            self._relative_pairs = [(relative, other_end) for other_end in other_ends]
        self.direct_pairs = [(member, c) for member in members]
        self.pairs = self.direct_pairs + self._relative_pairs

    def build_novelty(self, evidence: CardEvidence) -> Novelty:
        """Return the card's section. `evidence` must have read `pairs`."""
        statements = _list_joining_statements(evidence, self.direct_pairs)
        shared_papers = []
        joining_text = self._describe_joining_report(evidence, statements)
        status: NoveltyStatus
        if self.is_known:
            status = "known"
            text = f"Already reported{self._period}: {joining_text or 'a link that you have hidden joins the two'}."
        elif joining_text:
            status = "joined"
            text = f"Related already{self._period}, in a way that this question does not count: {joining_text}."
        elif self._mark.mark:
            status = "nearly_known"
            statements = _list_joining_statements(evidence, self._relative_pairs)
            if self._mark.mark == "paper":
                shared_papers = evidence.find_shared_papers(self._members, self._c)
            text = (
                f"Nearly known: no paper in this collection{self._period} relates the two directly, but "
                f"{self._describe_mark(statements, shared_papers)}."
            )
        else:
            status = "new"
            text = (
                f"New in this collection{self._period}: no paper relates the two, and none was found that names both "
                "or relates one to a broader or narrower form of the other."
            )
        search_names = ["|".join(map(add_natural_order, self._start_names)), add_natural_order(self._candidate_name)]
        return Novelty(
            status=status,
            text=text,
            statements=statements[:_MAX_STATEMENTS],
            shared_papers=shared_papers,
            caveat=None if self.is_known else self._describe_missing_papers(),
            pubmed=build_search(search_names, self._context.criteria.before).url,
        )

    def build_later_reports(self, evidence: CardEvidence) -> LaterReports | None:
        """Return the card's section, or None if the question has no date. `evidence` must have read `pairs`."""
        before = self._context.criteria.before
        if before is None:
            return None
        statements = evidence.list_statements(self.direct_pairs, ["later"])[:_MAX_STATEMENTS]
        if not statements:
            return LaterReports(f"No paper in this collection from {describe_cutoff(before)} on relates the two.", [])
        first = statements[0]
        source = f" ({_cite_paper(first.citations[0])})" if first.citations else ""
        text = f"The first report from {describe_cutoff(before)} on{source} is that {first.text}."
        return LaterReports(text, statements)

    def _describe_joining_report(self, evidence: CardEvidence, statements: list[Statement]) -> str | None:
        """Describe the first of `statements`, or else a known triple of the pair. Return None if there is neither."""
        concluding_predicates = self._context.criteria.concluding_predicates if self.is_known else None
        # Under a pattern, only its conclusions make the pair known.
        statements.sort(key=lambda statement: statement.triple[1] not in (concluding_predicates or ()))
        if statements:
            return _cite_statement(statements[0])
        triple = evidence.find_known_triple(self._members, self._c)
        if triple is None:
            return None
        details = []
        if triple.reason != "hidden":
            is_symmetric = triple.predicate.removeprefix(NEGATION_PREFIX) in self._context.criteria.symmetric_predicates
            if triple.predicate:
                details.append(f"“{describe_predicate(triple.predicate, is_subject=True, is_symmetric=is_symmetric)}”")
            if triple.paper:
                details.append(label_paper(triple.paper))
        return f"{KNOWN_TRIPLE_CAUSES[triple.reason]} joins the two" + (f" ({', '.join(details)})" if details else "")

    def _describe_mark(self, statements: list[Statement], shared_papers: list[Citation]) -> str:
        mark = self._mark
        if mark.mark == "paper":
            return "both are named in " + (", ".join(map(_cite_paper, shared_papers)) or "one paper")
        end_name, other_name = self._start_name, self._candidate_name
        if mark.relative_of == "candidate":
            end_name, other_name = other_name, end_name
        kinship = f"{mark.relative} is a {_FORMS[str(mark.mark)]} form of {end_name}"
        if not self._relative_pairs:
            return kinship
        if statements:
            return f"{kinship}, and {_cite_statement(statements[0])}"
        return f"{kinship}, and a report that is hidden or was left out joins it to {other_name}"

    def _describe_missing_papers(self) -> str | None:
        incomplete_starts = find_incomplete_starts(self._context, self._members)
        if not incomplete_starts:
            return None
        return (
            "Novelty is not assured: the collection has only some of the papers on "
            f"{' and '.join(self._context.take_column('name', incomplete_starts))}, so the pair may be published."
        )


def _list_joining_statements(evidence: CardEvidence, pairs: list[Pair]) -> list[Statement]:
    """Return the statements of `pairs` that may precede the date. The retracted ones are last."""
    timings = ("earlier", "unclear")
    return evidence.list_statements(pairs, timings) + evidence.list_statements(pairs, timings, is_retracted=True)


def _cite_statement(statement: Statement) -> str:
    """Return the clause of `statement`, with its paper if it has one, and else with its count and an example."""
    citation = next((citation for citation in statement.citations if citation.paper), None)
    if citation is None:
        return f"{statement.text} ({statement.support})"
    is_only_paper = statement.papers + statement.rows_without_paper == 1
    return f"{statement.text} ({'' if is_only_paper else f'{statement.support}, such as '}{_cite_paper(citation)})"


def _cite_paper(citation: Citation) -> str:
    return (
        f"{citation.label}{f' of {citation.date}' if citation.date else ', undated'}"
        f"{', retracted' if citation.is_retracted else ''}"
    )
