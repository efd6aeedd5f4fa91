"""The schemas of requests, with their size limits."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from ..api import Pattern, Question, QuestionError, RankedIn
from .models import Model


def _reject_pattern_file(question: Question) -> Question:
    """Return `question`, unless its pattern is a path: a request must not make the server read a file."""
    if isinstance(question.pattern, str) and question.pattern not in Pattern.list_built_in():
        raise QuestionError("Choose a built-in pattern. For a file of your own, run `semlbd explore --pattern FILE`.")
    return question


def _accept_single_item(list_type: Any) -> BeforeValidator:
    """Return a validator that takes a string as a list of one. R's JSON libraries write a vector of one that way."""
    return BeforeValidator(
        lambda value: [value] if isinstance(value, str | int) else value, json_schema_input_type=str | list_type
    )


Text = Annotated[str, Field(max_length=2000)]
_Texts = Annotated[list[Text], Field(max_length=200)]
_Starts = Annotated[list[Text], Field(min_length=1, max_length=20)]
_StoredStarts = Annotated[list[str], Field(min_length=1)]
TextList = Annotated[_Texts, _accept_single_item(_Texts)]
OptionalRowLimit = Annotated[int, Field(ge=0)]
RowLimit = Annotated[int, Field(ge=1, le=1000)]
Note = Annotated[str, Field(max_length=100_000)]
PageQuestion = Annotated[Question, AfterValidator(_reject_pattern_file)]


class RequestModel(Model):
    """A request. An unknown field is refused, since ignoring a misplaced `before` would give a wrong answer."""

    # A script often holds PMIDs and genes' ids as numbers.
    model_config = ConfigDict(coerce_numbers_to_str=True)


class SearchRequest(RequestModel):
    """A search.

    Attributes:
        text: The words to find.
        top: The maximum number of rows, or 0 for all.
    """

    text: Text
    top: OptionalRowLimit = 12


class CorpusQuestionRequest(RequestModel):
    """A question without a start.

    Attributes:
        question: The date, the filters and the ranker. Each of its fields is optional.
    """

    question: PageQuestion = Question()


class QuestionRequest(CorpusQuestionRequest):
    """A question about one start.

    Attributes:
        starts: An id, a name or a synonym. The concepts of a list are merged into one start.
    """

    starts: Annotated[_Starts, _accept_single_item(_Starts)]


class CandidatesRequest(QuestionRequest):
    """A selection of a start's candidates.

    Attributes:
        top: The maximum number of unmarked candidates.
        group: The name of the only semantic group to show, or "all" for the best candidates regardless of group.
        in_rank_order: Whether to select the first `top` candidates, marked or not, so that no rank is skipped.
    """

    top: RowLimit = 20
    group: Text | None = None
    in_rank_order: bool = False


class RepurposeRequest(QuestionRequest):
    """A disease or a drug to start from. The question may have no pattern, ranker or direction.

    Attributes:
        top: The maximum number of rows of each status, or 0 for all.
    """

    top: OptionalRowLimit = 20


class NamesRequest(RequestModel):
    """The ids of the concepts in a view."""

    ids: Annotated[list[Text], Field(max_length=30)]


class DiscoveryRequest(QuestionRequest):
    """Open discovery, or closed discovery if `candidate` is set."""

    candidate: Text | None = None


class TableRequest(DiscoveryRequest):
    """A table to download.

    Attributes:
        candidate: The concept whose paths from the start are listed, or None for the start's whole list.
        ranked_in: Which list that is.
    """

    ranked_in: RankedIn = "discover"


class PairRequest(QuestionRequest):
    """A question about a start and one candidate.

    Attributes:
        candidate: The id, the name or a synonym of the other concept.
    """

    candidate: Text


class StarRequest(PairRequest):
    """A hypothesis to save.

    Attributes:
        note: A note of up to 10,000 characters. None leaves an existing star's unchanged.
        expected_note: The note that an existing star must have for it to be replaced, or None for any.
        replace_question: Whether even the default question replaces an existing star's.
    """

    note: Note | None = None
    expected_note: Note | None = None
    replace_question: bool = False


class StoredStarRequest(RequestModel):
    """A saved star.

    Attributes:
        starts: The concepts of its start, which may be more than other requests accept.
        candidate: Its candidate.
        expected_note: The note that the star must have, or None for any.
    """

    starts: Annotated[_StoredStarts, _accept_single_item(_StoredStarts)]
    candidate: str
    expected_note: Note | None = None


class RestoreStarRequest(StoredStarRequest):
    """A star to save again, with the ids, the `question` and the `note` that /api/about listed."""

    question: PageQuestion
    note: Note


class DossierRequest(RequestModel):
    """The options of a dossier.

    Attributes:
        allow_leak: Whether to set `allow_leak` in every star's question.
    """

    allow_leak: bool = False


class PathsRequest(QuestionRequest):
    """The paths to draw.

    Attributes:
        candidates: The concepts to reach.
        top: The number of paths of each length per candidate.
        more_terms: Each occurrence of a candidate adds five linking terms to it.
        more_candidates: Each occurrence of a linking term adds three candidates that are reached through it.
    """

    candidates: TextList
    top: RowLimit = 3
    more_terms: TextList = Field(default=[])
    more_candidates: TextList = Field(default=[])


class EvidenceRequest(RequestModel):
    """The two concepts of a link.

    Attributes:
        x: The id, the name or a synonym of one concept.
        y: Those of the other.
        before: Use only papers before this year or date.
        is_later: Whether to list instead the dated mentions that `before` leaves out.
        allow_leak: Whether to show scores that may draw on papers from that date on.
        top: The maximum number of quoted mentions of each triple, and of its negation.
    """

    x: Text
    y: Text
    before: Text | int | None = None
    is_later: bool = False
    allow_leak: bool = False
    top: RowLimit = 10


class HiddenItemsRequest(RequestModel):
    """The items to hide or unhide.

    Attributes:
        concepts: Ids, names or synonyms.
        triples: Triples, each as its subject, predicate and object.
        papers: The ids of papers, such as PMIDs.
    """

    concepts: TextList = Field(default=[])
    triples: Annotated[list[tuple[Text, Text, Text]], Field(max_length=200)] = Field(default=[])
    papers: TextList = Field(default=[])
