"""The tools. A method's name, docstring and annotations are what an assistant reads."""

from typing import Annotated

from pydantic import Field

from ..api import Question, RankedIn, Workspace, claims, to_records
from ..api.claim_words import describe_claim
from .card_conversion import CardConverter, convert_claim
from .parameters import Filters, Name, Start, build_question
from .results import (
    BacktestResult,
    Candidate,
    Collection,
    ConceptMatch,
    ConnectResult,
    DiscoverResult,
    DrugCandidate,
    DrugStatus,
    EvidenceResult,
    HitCounts,
    RepurposeResult,
    SearchResult,
)

_MAX_STATEMENT_COUNT = 50
_BACKTEST_LIST_LENGTHS = (10, 20, 100)

_RowCount = Annotated[int, Field(ge=1, le=20, description="The maximum number of rows.")]
# `Workspace.discover` warns about the reasons of rows past the 200th.
_RowOffset = Annotated[int, Field(ge=0, le=150, description="The number of rows to skip.")]


class Tools:
    """The tools for one workspace."""

    def __init__(self, workspace: Workspace) -> None:
        """Answer from `workspace`."""
        self._workspace = workspace

    def search(
        self, text: Annotated[Name, Field(description="Words of a name or synonym, or an id.")], top: _RowCount = 10
    ) -> SearchResult:
        """Find the ids of diseases, drugs, genes and other concepts by name. Approximate spellings match too.

        Call this first. It also gives the size and the years of the collection. A concept with few papers has few
        paths, so look at `paper_count`. It does not search papers' text.
        """
        matches = self._workspace.search(text, top=0)
        years = self._workspace.choices().years
        return SearchResult(
            concepts=[
                ConceptMatch(
                    id=row["id"],
                    name=row["name"],
                    types=row["types"],
                    paper_count=row["papers"],
                    rows_without_paper=row.get("rows_without_paper", 0),
                    is_generic=row["generic"],
                )
                for row in to_records(matches.head(top))
            ],
            collection=Collection(
                paper_count=self._workspace.status().papers,
                first_year=min(years, default=None),
                last_year=max(years, default=None),
            ),
            truncated=[f"{len(matches):,} concepts match. Add a word to `text`."] if len(matches) > top else [],
        )

    def discover(
        self,
        start: Start,
        filters: Filters | None = None,
        top: _RowCount = 10,
        offset: _RowOffset = 0,
        only_new: Annotated[bool, Field(description="Leave out the candidates that are nearly known.")] = False,
    ) -> DiscoverResult:
        """Rank the concepts that no paper relates to `start`, but that paths of two or three statements connect to it.

        Each candidate has a reason, and the statements and PMIDs of its best path. Use `filters.target_types` for one
        kind of candidate, such as genes, and `connect` to read the evidence of one. The ranking does not tell help
        from harm, so for treatments use `repurpose`.
        """
        question = build_question(filters)
        rows = self._workspace.discover(start, question, top=offset + top + 1, only_new=only_new)
        cards = [self._workspace.build_card(start, c, question, top=1) for c in rows["id"][offset : offset + top]]
        candidates = []
        for card in cards:
            converter = CardConverter(card)
            candidates.append(
                Candidate(
                    **converter.build_row_fields(),
                    rank=card.ranking.rank,
                    relative_score=_round_share(card.ranking.relative_score),
                    group=card.candidate.group,
                    reason=converter.build_reason(),
                )
            )
        return DiscoverResult(
            start=cards[0].start.name if cards else None,
            candidates=candidates,
            truncated=_describe_further_rows(len(rows), offset, top),
        )

    def repurpose(
        self,
        start: Start,
        filters: Filters | None = None,
        status: DrugStatus = "candidate",
        top: _RowCount = 8,
        offset: _RowOffset = 0,
    ) -> RepurposeResult:
        """Rank the drugs that may treat a disease, or the diseases that a drug may treat, and weigh benefit and harm.

        Each row has the strongest evidence for and against, with the statements and PMIDs of one path each. `connect`
        with ranked_in="repurpose" has the sentences.

        `status` selects the rows. candidate: no paper relates the pair, and paths suggest a treatment. known: reported
        as a treatment, and ranked as if it were not. likely_cause: paths suggest harm. stated_cause: reported to harm.
        negated: reported not to work. joined: related in another way. no_path: one of `filters.targets` without a
        path. For the papers on the "other diseases" of a drug, start from the drug with known or stated_cause.
        """
        question = build_question(filters)
        frame = self._workspace.repurpose(start, question, top=offset + top + 1)
        rows = to_records(frame[frame["status"] == status])
        candidates = []
        caveats = []
        for row in rows[offset : offset + top]:
            card = self._workspace.build_card(start, row["id"], question, top=1)
            converter = CardConverter(card)
            candidates.append(
                DrugCandidate(
                    **converter.build_row_fields(),
                    **converter.build_arguments(),
                    rank=row["rank"],
                    relative_score=_round_share(card.benefit and card.benefit.ranking.relative_score),
                    benefit=_round_share(row["benefit"]),
                )
            )
            if card.benefit and card.benefit.caveat:
                caveats = [card.benefit.caveat]
        return RepurposeResult(
            start=" + ".join(frame.attrs["start_names"]),
            lists=frame.attrs["lists"],
            totals=frame.attrs["totals"],
            candidates=candidates,
            warnings=caveats,
            truncated=_describe_further_rows(len(rows), offset, top),
        )

    def connect(
        self,
        start: Start,
        candidate: Annotated[Name, Field(description="The other concept's id, exact name or synonym.")],
        filters: Filters | None = None,
        ranked_in: Annotated[RankedIn, Field(description="The tool whose list gives the rank.")] = "discover",
        top: Annotated[int, Field(ge=1, le=10, description="The maximum number of paths of each length.")] = 2,
        sentences: Annotated[int, Field(ge=0, le=3, description="The number of papers to quote per statement.")] = 1,
        track_record: Annotated[bool, Field(description="Backtest the rank. It can take a minute at first.")] = False,
    ) -> ConnectResult:
        """Give the evidence for and against one hypothesis: a pair from a list, or any two concepts.

        It returns the best paths with PMIDs, titles and sentences; negative, retracted and conflicting reports; how
        new the pair is; and for a drug and a disease, benefit against harm. Check that each sentence really supports
        its statement before you rely on a path. A statement that recurs is quoted only once.
        """
        question = build_question(filters)
        card = self._workspace.build_card(start, candidate, question, top=top, ranked_in=ranked_in)
        result = CardConverter(card, sentences).build_connect_result()
        if track_record:
            record = self._workspace.compute_track_record(start, candidate, question, ranked_in=ranked_in)
            result.track_record = record.text
        path_count = card.two_hop_paths + card.longer_paths
        if path_count > len(card.paths):
            result.truncated.append(f"{len(card.paths)} of {path_count:,} paths are listed. `top` sets that.")
        return result

    def evidence(
        self,
        x: Annotated[Name | None, Field(description="A concept's id, exact name or synonym.")] = None,
        y: Annotated[Name | None, Field(description="The other concept, in either role.")] = None,
        paper: Annotated[Name | None, Field(description="A PMID or other id: list only this paper's reports.")] = None,
        filters: Filters | None = None,
        top: Annotated[int, Field(ge=1, le=20, description="The maximum number of reports per statement.")] = 5,
        offset: Annotated[int, Field(ge=0, le=10_000, description="The number of reports to skip in each.")] = 0,
    ) -> EvidenceResult:
        """List the papers and sentences that directly relate `x` and `y`, or all that one `paper` states.

        Use it to check one statement of a path, with the ids in its `triple`. Negations and retracted papers are
        included. Main findings come first, and then the oldest. A paper can report a statement in several sentences.
        A candidate has no direct evidence with its start, so for that pair use `connect`.
        """
        mentions = self._workspace.evidence(x, y, build_question(filters), paper=paper)
        words = self._workspace.choices().words
        entries = [entry for claim in claims(mentions, offset + top) for entry in describe_claim(claim, words)]
        report_count = max((entry.mentions.count for entry in entries), default=0)
        truncated = _describe_further_rows(report_count, offset, top, "reports")
        if len(entries) > _MAX_STATEMENT_COUNT:
            truncated.append(
                f"{_MAX_STATEMENT_COUNT} of {len(entries):,} statements are listed. Set `x` and `y`, or "
                "`filters.predicates`, for the others."
            )
        statements = [convert_claim(entry, offset) for entry in entries[:_MAX_STATEMENT_COUNT]]
        return EvidenceResult(statements=statements, truncated=truncated)

    def backtest(self, start: Start | None = None, filters: Filters | None = None) -> BacktestResult:
        """Measure how far to trust `discover` here: rank from older papers, and count the pairs that later ones linked.

        It tests the list of `start` or, without one, the lists of a sample of concepts, which can take minutes. The
        cut-off is `filters.before`, and by default about three quarters of the papers precede it. A hit shows that a
        pair was studied, not that the hypothesis was right. For the hits and their PMIDs, call `discover` with that
        date as `filters.before`, and read `later_reports`.
        """
        question = build_question(filters)
        if start is None:
            return self._backtest_sample(question)
        test = self._workspace.tasks.backtest_start([start] if isinstance(start, str) else start, question)
        curves = test.curves
        list_lengths = {min(length, len(curves.ranker)) for length in _BACKTEST_LIST_LENGTHS} - {0}
        return BacktestResult(
            cutoff=test.cutoff.isoformat(),
            start_count=1,
            hits=[
                HitCounts(
                    top=length,
                    semlbd=curves.ranker[length - 1],
                    popularity=curves.popularity[length - 1],
                    chance=round(curves.chance[length - 1], 2),
                )
                for length in sorted(list_lengths)
            ],
            over_popularity=curves.over_popularity,
            over_chance=curves.over_chance,
            warnings=[*filter(None, [test.leak]), *_describe_missing_hits(curves.candidate_count, curves.hit_count)],
        )

    def _backtest_sample(self, question: Question) -> BacktestResult:
        test = self._workspace.tasks.backtest_corpus(question)
        hits = test.ranking["hits"].round(2)
        return BacktestResult(
            cutoff=test.cutoff.isoformat(),
            start_count=test.ranking["starts"].max(),
            hits=[
                HitCounts(
                    top=test.list_length, semlbd=hits["ranker"], popularity=hits["popularity"], chance=hits["chance"]
                )
            ],
            over_popularity=test.over_popularity,
            over_chance=test.over_chance,
            warnings=[test.leak] if test.leak else [],
        )


def _round_share(share: float | None) -> float | None:
    return share and float(f"{share:.2g}")


def _describe_further_rows(row_count: int, offset: int, top: int, noun: str = "rows") -> list[str]:
    """Return a note if `row_count`, which may be a lower bound, exceeds the page, or if `offset` skips every row."""
    if row_count > offset + top:
        return [f"There are more {noun}. Add the number that you received to `offset`, or narrow `filters`."]
    return [f"`offset` skips all {row_count:,} {noun}."] if 0 < row_count <= offset else []


def _describe_missing_hits(candidate_count: int, hit_count: int) -> list[str]:
    if hit_count:
        return []
    return [
        f"No later paper links any of the {candidate_count:,} candidates at this cut-off, so the test shows nothing. "
        "Change `filters.before`, or omit `start`."
    ]
