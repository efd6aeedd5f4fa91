"""Convert hypothesis cards and claims to the tools' results."""

from collections.abc import Iterator, Sequence
from typing import Any

from .. import api
from ..api.claim_words import WordedClaim
from .limits import join_sentence
from .results import Benefit, ConnectResult, Finding, Novelty, Objection, Paper, Path, Statement


class CardConverter:
    """Converts the parts of one card. A statement that recurs has its papers' text only the first time."""

    def __init__(self, card: api.HypothesisCard, quote_count: int = 0) -> None:
        """Convert `card`, with the title and the sentence of the first `quote_count` papers of each statement."""
        self._card = card
        self._quote_count = quote_count
        self._quoted_reports: set[tuple[tuple[str, str, str], str]] = set()

    def build_row_fields(self) -> dict[str, Any]:
        """Return the fields that the rows of `discover` and `repurpose` share, apart from the ranking."""
        card = self._card
        novelty = card.novelty
        return {
            "id": card.candidate.id,
            "name": card.candidate.name,
            "novelty": Novelty(status=novelty.status, text=None if novelty.status == "new" else novelty.text),
            "later_reports": self._convert_statements(card.later.statements if card.later else []),
        }

    def build_reason(self) -> Finding:
        """Return the card's reason, with the statements of the path that it describes."""
        card = self._card
        statements = self._convert_steps(card.paths[0]) if card.paths else []
        return Finding(text=card.reason or card.proposal, statements=statements)

    def build_arguments(self) -> dict[str, Any]:
        """Return the fields `evidence_for` and `evidence_against`. Without a benefit, the first is the reason."""
        benefit = self._card.benefit
        if benefit is None:
            return {"evidence_for": self.build_reason()}
        arguments = {"evidence_for": benefit.evidence_for, "evidence_against": benefit.evidence_against}
        return {
            name: Finding(text=argument.text, statements=self._convert_steps(argument.path) if argument.path else [])
            for name, argument in arguments.items()
            if argument
        }

    def build_connect_result(self) -> ConnectResult:
        """Return the whole card."""
        card = self._card
        benefit = card.benefit
        later = card.later
        return ConnectResult(
            proposal=card.proposal,
            ranking=card.ranking.text,
            reason=card.reason,
            explanation=card.explanation,
            novelty=self._build_novelty(),
            paths=[Path(statements=self._convert_steps(path), effect=path.effect) for path in card.paths],
            benefit=benefit
            and Benefit(
                text=benefit.text, caveat=benefit.caveat, ranking=benefit.ranking.text, **self.build_arguments()
            ),
            objections=[
                Objection(
                    kind=objection.kind,
                    text=objection.text,
                    statements=self._convert_statements([objection.statement] if objection.statement else []),
                )
                for objection in card.objections
            ],
            later_reports=later and Finding(text=later.text, statements=self._convert_statements(later.statements)),
        )

    def _build_novelty(self) -> Novelty:
        novelty = self._card.novelty
        return Novelty(
            status=novelty.status,
            text=novelty.text,
            statements=self._convert_statements(novelty.statements),
            shared_papers=[
                _convert_citation(paper, is_quoted=self._quote_count > 0) for paper in novelty.shared_papers
            ],
            caveat=novelty.caveat,
            pubmed_url=novelty.pubmed,
        )

    def _convert_steps(self, path: api.CardPath) -> list[Statement]:
        return self._convert_statements([step.statement for step in path.steps])

    def _convert_statements(self, statements: Sequence[api.Statement]) -> list[Statement]:
        return [
            Statement(
                text=statement.text,
                triple=statement.triple,
                paper_count=statement.papers,
                rows_without_paper=statement.rows_without_paper,
                papers=list(self._iterate_papers(statement)),
            )
            for statement in statements
        ]

    def _iterate_papers(self, statement: api.Statement) -> Iterator[Paper]:
        for index, citation in enumerate(statement.citations):
            report = (statement.triple, citation.label)
            yield _convert_citation(
                citation, is_quoted=index < self._quote_count and report not in self._quoted_reports
            )
            self._quoted_reports.add(report)


def convert_claim(claim: WordedClaim, offset: int) -> Statement:
    """Return `claim` with its best mentions from the index `offset` on."""
    return Statement(
        text=claim.text,
        triple=claim.triple,
        paper_count=claim.mentions.papers,
        rows_without_paper=claim.mentions.rows_without_paper,
        papers=list(map(_convert_mention, claim.mentions.best[offset:])),
    )


def _convert_citation(citation: api.Citation, *, is_quoted: bool) -> Paper:
    return Paper(
        id=citation.label,
        year=citation.year,
        is_main_finding=citation.is_main_finding,
        is_retracted=citation.is_retracted,
        title=citation.title if is_quoted else None,
        sentence=join_sentence(citation.sentence) if is_quoted else None,
    )


def _convert_mention(mention: dict[str, Any]) -> Paper:
    return Paper(
        id=mention["label"],
        # A period of several years, such as 1999/2000, counts by its end, as on a card.
        year=mention["date"] and int(mention["date"].rpartition("/")[2][:4]),
        is_main_finding=mention["important"],
        is_retracted=mention["retracted"],
        is_hidden=mention["hidden"],
        title=mention["title"],
        sentence=None if mention["is_title"] else join_sentence(mention["text"]),
    )
