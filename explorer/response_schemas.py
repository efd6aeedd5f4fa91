"""The schemas of the responses.

Only the tests validate responses against them, so they cost a route no time. Routes refer to them by name, because
importing the results' classes would delay the server's start by a second.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from .. import api
from ..api import backtest, examples, name_lists
from .import_job import JobState
from .models import Model, derive_model
from .row_schemas import (
    CandidateRow,
    DrugRow,
    GroupRow,
    HiddenRow,
    HitRow,
    LeakNotice,
    LinkRow,
    LongPathRow,
    MentionRow,
    MetricsRow,
    NamedConcept,
    NodeRow,
    OverviewRow,
    PathRow,
    QuotedMention,
    ScreenRow,
    SearchRow,
    StarRow,
    UnrankedRow,
)


class Mentions(derive_model(api.Mentions, best=list[QuotedMention])):
    """The mentions that state a triple, or those that negate it."""


class Claim(derive_model(api.Claim, stated=Mentions, negated=Mentions)):
    """One triple, with its evidence."""


class UnmatchedName(derive_model(name_lists.UnmatchedName, suggestions=list[NamedConcept])):
    """A name that denotes no single usable concept."""


class NameList(derive_model(name_lists.NameList, concepts=list[NamedConcept], unmatched=list[UnmatchedName])):
    """The concepts in a list of names."""


class Status(derive_model(api.Status, files=Annotated[list[Any], Field(max_length=0)])):
    """The contents of a workspace. `read`, `rejected` and `filtered` count rows, and `undated` counts papers."""


class ServerStatus(derive_model(api.ServerStatus)):
    """The state of a Neo4j server."""


class PageTerm(derive_model(api.Term)):
    """A plain name that the page shows, and its meaning."""


class ErrorResponse(Model):
    """A request that failed.

    Attributes:
        error: What failed, and what to try.
        is_leak: True if the question reads scores that may draw on papers from its date on. `allow_leak` permits that.
        saved_note: The star's note, if that is not `expected_note`.
    """

    error: str
    is_leak: bool | None = None
    saved_note: str | None = None


class Result(Model):
    """A response that is computed from the workspace.

    Attributes:
        remarks: The warnings about this result, such as why it is empty or why its novelty is not assured.
    """

    remarks: list[str]


class SearchResponse(Result):
    """The concepts that match a search.

    Attributes:
        concepts: The matches, best first.
    """

    concepts: list[SearchRow]


class DiscoverResponse(Result, LeakNotice):
    """The candidates of a start.

    Attributes:
        rows: The candidates of each start, best first.
        unmatched: Why each name that was skipped, among the starts of `each` or the targets, cannot be used.
    """

    rows: list[CandidateRow]
    unmatched: dict[str, str]


class RepurposeResponse(Result, LeakNotice):
    """The drugs for a disease, or the diseases for a drug.

    Attributes:
        rows: The candidates, best first, and then the rows of each other status.
        start_names: The names of the concepts that are merged into the start.
        lists: What the rows are.
        totals: The number of rows of each status, regardless of `top`.
        unmatched: Why each of the question's targets that was skipped cannot be used.
    """

    rows: list[DrugRow]
    start_names: list[str]
    lists: Literal["drugs", "diseases"]
    totals: dict[str, int]
    unmatched: dict[str, str]


class ConnectResponse(Result, LeakNotice):
    """The paths between two concepts.

    Attributes:
        rows: The paths of two hops, best first, and then the longer ones.
        known: Whether the pair is known, and so no candidate.
        nearly_known: Why the pair is nearly known, or None if it is not.
        reason: The main paths in words, or None for a formula of two hops.
        long_paths: The number of paths of more than two hops, regardless of `top`.
        pubmed: The URL of a PubMed search for the pair.
    """

    rows: list[PathRow]
    known: bool
    nearly_known: str | None
    reason: str | None
    long_paths: int
    pubmed: str


class EvidenceResult(Result, LeakNotice):
    """A response with mentions.

    Attributes:
        scores_withheld: True if `importance` and `important` are withheld, because they may draw on later papers.
    """

    scores_withheld: bool | None = None


class MentionsResponse(EvidenceResult):
    """The mentions that join two concepts, or that are in one paper.

    Attributes:
        rows: The mentions, oldest first.
    """

    rows: list[MentionRow]


class EvidenceResponse(EvidenceResult):
    """The mentions that join two concepts, by triple.

    Attributes:
        claims: The triples, by descending support.
    """

    claims: list[Claim]


class CandidatesResponse(
    Result,
    LeakNotice,
    derive_model(
        api.Overview, new=list[OverviewRow], marked=list[OverviewRow], groups=list[GroupRow], hits=list[HitRow] | None
    ),
):
    """Some candidates of each semantic group.

    Attributes:
        new: The best unmarked candidates.
        marked: The best candidates that are nearly known.
        ranker: The ranker that was used.
        unranked: The question's targets that are no candidates.
    """

    ranker: api.Ranker
    unranked: list[UnrankedRow]


class PathsResponse(
    Result,
    LeakNotice,
    derive_model(api.Picture, nodes=list[NodeRow], links=list[LinkRow], long_paths=list[LongPathRow]),
):
    """The best paths from a start to some candidates, as the nodes and links of a picture."""


class CardResponse(Result, LeakNotice, derive_model(api.HypothesisCard)):
    """One hypothesis in words, with the papers of each claim."""


class TrackRecordResponse(Result, LeakNotice, derive_model(api.TrackRecord)):
    """How often a candidate with a similar rank was followed by a paper."""


class PubmedCountResponse(Result, derive_model(api.Search)):
    """A PubMed search for a pair, with the number of its records."""


class NameListResponse(Result, NameList):
    """The concepts in a list of names."""


class ScreenResponse(Result):
    """The status of each pair of two lists.

    Attributes:
        starts: The list of starts.
        targets: The list of targets.
        cells: A row for each pair whose two names match concepts.
        leak: The notice that leaking scores were used, or None if none were.
    """

    starts: NameList
    targets: NameList
    cells: list[ScreenRow]
    leak: str | None


class StartBacktestResponse(Result, LeakNotice, derive_model(backtest.StartBacktest)):
    """The backtest of one start's list.

    Attributes:
        cutoff: The question's date or, if it has none, one with about three quarters of the papers before it.
    """


class CorpusBacktestResponse(
    Result,
    LeakNotice,
    derive_model(backtest.CorpusBacktest, ranking=dict[Literal["ranker", "popularity", "chance"], MetricsRow]),
):
    """The backtest of the lists of a sample of starts.

    Attributes:
        cutoff: The question's date or, if it has none, one with about three quarters of the papers before it.
        ranking: The metrics of the question's `ranker`, of the better order by `popularity`, and of `chance`.
    """


class HiddenItemsResponse(Result):
    """All the items that are `hidden` after the request."""

    hidden: list[HiddenRow]


class StarCountResponse(Result):
    """The number of `stars` after the request."""

    stars: int


class StateResponse(Result):
    """The state of the workspace.

    Attributes:
        state: A digest that changes with the graph, the hidden items and the stars, or "empty" if nothing is loaded.
    """

    state: str


class WorkspaceSummary(StateResponse):
    """What is known of any workspace.

    Attributes:
        title: The name of the workspace's directory.
        workspace_path: Its absolute path.
        has_corpus: Whether anything is loaded.
    """

    title: str
    workspace_path: str


class EmptyWorkspaceResponse(WorkspaceSummary):
    """A workspace in which nothing is loaded.

    Attributes:
        words: The sections of the plain words that do not depend on a corpus.
    """

    has_corpus: Literal[False]
    words: dict[str, dict[str, PageTerm]]


class LoadedWorkspaceResponse(WorkspaceSummary, derive_model(api.Choices)):
    """A workspace's contents, and the values that a question about it may use.

    Attributes:
        status: The counts of what is loaded. Its list of files is left empty.
        question_defaults: The default question.
        hidden: The hidden items.
        stars: The starred hypotheses, oldest first.
    """

    has_corpus: Literal[True]
    status: Status
    question_defaults: api.Question
    hidden: list[HiddenRow]
    stars: list[StarRow]


type WorkspaceResponse = LoadedWorkspaceResponse | EmptyWorkspaceResponse


class NamesResponse(Result):
    """The `names` of the requested ids, in their order. An unknown id is its own name."""

    names: list[str]


class ExamplesResponse(
    Result,
    derive_model(
        examples.Examples,
        **dict.fromkeys(("candidates", "drugs", "screen_starts", "screen_targets"), list[NamedConcept]),
        hypotheses=list[tuple[NamedConcept, NamedConcept]],
    ),
):
    """An example of each task that has results in this corpus. Each list may be empty."""


class OwnFilesResponse(Result):
    """The names of the loaded `files` that no fetch has downloaded."""

    files: list[str]


class BrowserResponse(Result):
    """A question in Neo4j Browser.

    Attributes:
        query: The question as Cypher.
        address: The URL that opens Neo4j Browser with that query in its editor.
        server: The Neo4j server.
        row_limit: The number of rows to which the query is limited.
    """

    query: str
    address: str
    server: ServerStatus
    row_limit: int


class JobProgress(Model):
    """The current `stage` of a job, its `amount` of work as text, and its `fraction` from 0 to 1 if that is known."""

    stage: str
    amount: str | None
    fraction: float | None


class Remedy(Model):
    """The `name` of an option that a message mentions, and the `value` that it recommends, if any."""

    name: str
    value: Any


class JobMessage(Model):
    """The `text` of a message in the page's words, and the options that it mentions as `remedies`."""

    text: str
    remedies: list[Remedy]


class LoadResult(Model):
    """The numbers of rows that a load has `read` and `rejected`."""

    read: int
    rejected: int


class FetchResult(Model):
    """The number of `papers` of a fetch, and the ids and names of the concepts to start from."""

    papers: int
    starts: list[str]
    names: list[str]


class JobBatch(Model):
    """The `id` of an uploaded batch, and the `names` of its files."""

    id: str
    names: list[str]


class Job(Model):
    """A fetch or a load that runs in the background.

    Attributes:
        id: Its id, to cancel or dismiss it.
        state: It has ended unless this is `running` or `cancelling`.
        options: The fields of the request that started it.
        batch: The files of a load, or None for a fetch.
        progress: Its latest progress report.
        result: Its result, when it is done.
        error: Why it failed.
        vocabularies: The `revision` that loaded the vocabularies, if they were requested.
        notes: Its first informational messages.
        warnings: Its first warnings.
        has_changed_corpus: Whether it has written a revision.
    """

    id: str
    state: JobState
    options: dict[str, Any]
    batch: JobBatch | None
    progress: JobProgress | None
    result: LoadResult | FetchResult | None
    error: JobMessage | None
    vocabularies: dict[str, int] | None = None
    notes: list[JobMessage]
    warnings: list[JobMessage]
    has_changed_corpus: bool


class JobResponse(Model):
    """The latest `job`, or None if there is none or it was dismissed."""

    job: Job | None


class ImportChoicesResponse(Model):
    """The limits of one batch of uploads, and the values of `input_format` as `formats`."""

    max_file_count: int
    max_total_bytes: int
    formats: list[str]


class BatchResponse(Model):
    """The id of a new `batch` of uploads."""

    batch: str


class EmptyResponse(Model):
    """An object without fields."""
