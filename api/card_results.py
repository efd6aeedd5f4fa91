"""The results of `Workspace.build_card` and `Workspace.compute_track_record`. Their sentences are for biologists."""

from dataclasses import dataclass
from typing import Literal

from ..lbd.highlighting import Segment
from ..lbd.leakage import LeakMarked
lazy from .card_rendering import render_card

ObjectionKind = Literal["negation", "retracted", "opposite_sign"]
RankedIn = Literal["discover", "repurpose"]
NoveltyStatus = Literal["new", "nearly_known", "joined", "known"]


@dataclass(frozen=True)
class Concept:
    """A concept on a card.

    Attributes:
        id: Its id. A merged start has the ids of its members, joined by ", ".
        name: Its name. A merged start has their names, joined by " + ".
        group: The name of its semantic group.
    """

    id: str
    name: str
    group: str


@dataclass(frozen=True, kw_only=True)
class Citation:
    """One paper's evidence for a statement.

    Attributes:
        paper: The paper's id, or None if the input row names no paper.
        label: That id with its kind, such as "PMID 3283541".
        url: The paper's address, or None.
        title: Its title, or None if the corpus has none.
        year: The year in which its publication period ends, or None if it is undated.
        date: That period in words, at its own precision, such as "1983" or "June 1983". None if it is undated.
        sentence: The sentence as (text, role) segments, where a role is "subject", "object" or None. It is empty if
            the corpus has no sentence.
        is_main_finding: Whether the statement is flagged as important. None if it has no score, or that is withheld.
        is_retracted: Whether the paper is retracted.
    """

    paper: str | None
    label: str
    url: str | None
    title: str | None
    year: int | None
    date: str | None
    sentence: list[Segment]
    is_main_finding: bool | None
    is_retracted: bool


@dataclass(frozen=True, kw_only=True)
class Statement:
    """A triple in words, with its papers.

    Attributes:
        triple: The subject's id, the predicate and the object's id.
        text: The triple as a clause, such as "Aspirin inhibits PTGS1".
        phrase: Its verb phrase, such as "inhibits".
        sign: 1 if the subject raises or causes the object, -1 if it lowers or treats it, and otherwise 0.
        is_symmetric: Whether the predicate has no direction. The counts then include both orders.
        papers: The number of papers. On a path, these are the papers before the question's date.
        rows_without_paper: The number of further input rows that name no paper.
        support: Both numbers in words, such as "3 papers".
        citations: At most three of the papers: main findings and those with a sentence first, and then the newest.
    """

    triple: tuple[str, str, str]
    text: str
    phrase: str
    sign: int
    is_symmetric: bool
    papers: int
    rows_without_paper: int
    support: str
    citations: list[Citation]


@dataclass(frozen=True)
class Step:
    """One hop of a path.

    Attributes:
        statement: The best supported triple by which the path takes it.
        is_forward: Whether the subject is the concept that is nearer to the start.
    """

    statement: Statement
    is_forward: bool


@dataclass(frozen=True)
class CardPath:
    """A path from the start to the candidate.

    Attributes:
        concepts: Its concepts, from a member of the start to the candidate.
        steps: Its hops, in the same order. Step i joins the concepts i and i + 1.
        sign: The product of the steps' signs if they all point one way, and otherwise 0.
        effect: What that sign predicts, as a sentence, or None if it is 0.
    """

    concepts: list[Concept]
    steps: list[Step]
    sign: int
    effect: str | None


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """The position of the candidate in one list.

    Attributes:
        rank: Its rank, from 1, or None if it is not a candidate in that list.
        candidates: The number of candidates in the list.
        score: Its score, as the list has it, or None.
        relative_score: That score as a share of the first candidate's, or None. It is the scale to display.
        text: The above as a sentence, or why there is no rank.
    """

    rank: int | None
    candidates: int
    score: float | None
    relative_score: float | None
    text: str


@dataclass(frozen=True)
class Argument:
    """The evidence on one side of benefit against harm.

    Attributes:
        text: A sentence, which has the phrase of `Workspace.repurpose`.
        path: One path of the kind that it describes, or None if it rests only on the drug's other diseases.
    """

    text: str
    path: CardPath | None


@dataclass(frozen=True, kw_only=True)
class Benefit:
    """What `Workspace.repurpose` says of a drug and a disease, under the question's date and filters.

    Attributes:
        drug: The drug's name.
        disease: The disease's name.
        status: The pair's `status` in that list.
        benefit: From 0 (a cause) to 1 (a treatment), or None if no link has a sign.
        text: The verdict, in one or two sentences.
        caveat: A sentence that says why `benefit` is too high in this corpus, or None.
        ranking: The position in that list. A known treatment has the one that it would have without its own link.
        evidence_for: The strongest evidence for benefit, or None.
        evidence_against: The strongest evidence for harm, or None.
    """

    drug: str
    disease: str
    status: str
    benefit: float | None
    text: str
    caveat: str | None
    ranking: Ranking
    evidence_for: Argument | None
    evidence_against: Argument | None


@dataclass(frozen=True)
class Objection:
    """A report that speaks against the pair, or against a step of one of the card's paths.

    Attributes:
        kind: "negation", "retracted" or "opposite_sign". Each is also a key of the glossary.
        text: A sentence.
        statement: The report, or None if a path predicts the opposite of the proposal or of another path.
    """

    kind: ObjectionKind
    text: str
    statement: Statement | None


@dataclass(frozen=True, kw_only=True)
class Novelty:
    """How new the pair is, as of the question's date.

    Attributes:
        status: "new"; "nearly_known"; "joined" if a statement joins the pair that the question does not count; or
            "known".
        text: One or two sentences, which name a paper unless the pair is new.
        statements: The statements that join the pair, or that join one end to a relative of the other.
        shared_papers: At most three papers that name both, if that is why the pair is nearly known.
        caveat: Why novelty is not assured, or None if the corpus is not known to lack papers on the start.
        pubmed: The URL of a PubMed search for the pair, before the question's date.
    """

    status: NoveltyStatus
    text: str
    statements: list[Statement]
    shared_papers: list[Citation]
    caveat: str | None
    pubmed: str


@dataclass(frozen=True)
class LaterReports:
    """What the papers from the question's date on state of the pair. Nothing else on the card draws on them.

    Attributes:
        text: A sentence, also if there is no such paper.
        statements: The statements, the earliest first. Their counts and citations are of later papers, oldest first.
    """

    text: str
    statements: list[Statement]


@dataclass(frozen=True, kw_only=True)
class HypothesisCard(LeakMarked):
    """The result of `Workspace.build_card`. A notebook displays it with its picture.

    Attributes:
        start: A.
        candidate: C.
        proposal: What is proposed, as a sentence.
        options: A phrase for each field of the question that differs from its default.
        ranking: The position of C in the list that `ranked_in` names.
        reason: The main paths in words, or None if there is no path. If `proposal` is a treatment or a cause, these
            are the evidence for that, and `explanation` has the reason that `Workspace.discover` gives.
        explanation: How many paths there are, and how the ranker weighs them.
        paths: The best paths. The one that `reason` describes is first.
        two_hop_paths: The number of all the pair's paths of two hops.
        longer_paths: The number of its paths of three hops, or of a pattern's four.
        benefit: Benefit against harm, or None unless the pair is a drug and a disease.
        objections: What speaks against the pair or the steps of the card's paths.
        novelty: How new the pair is.
        later: What later papers state, or None if the question has no date.
        scores_withheld: Whether `is_main_finding` is withheld, because the scores may draw on later papers.
    """

    start: Concept
    candidate: Concept
    proposal: str
    options: list[str]
    ranking: Ranking
    reason: str | None
    explanation: str
    paths: list[CardPath]
    two_hop_paths: int
    longer_paths: int
    benefit: Benefit | None
    objections: list[Objection]
    novelty: Novelty
    later: LaterReports | None
    scores_withheld: bool

    def _repr_html_(self) -> str:
        return render_card(self)


@dataclass(frozen=True, kw_only=True)
class RankBand:
    """The candidates that had a range of ranks in a backtest.

    Attributes:
        first_rank: The best rank of the range.
        last_rank: The worst, or None if the range has no end.
        candidates: The number of those candidates, over all the starts.
        hits: The number of them that a paper joined to their start within the window.
        chance_hits: The number that as many random candidates of the same lists would give, on average.
        popularity_hits: The number at these ranks if each list is ordered by the candidates' degree.
    """

    first_rank: int
    last_rank: int | None
    candidates: int
    hits: int
    chance_hits: float
    popularity_hits: int


@dataclass(frozen=True, kw_only=True)
class TrackRecord(LeakMarked):
    """The result of `Workspace.compute_track_record`.

    Attributes:
        text: The result in sentences, or why there is none.
        band: The element of `bands` that has the candidate's rank, or None if there is no result.
        bands: All ranges of ranks that had candidates.
        starts: The number of starts in the backtest.
        first_year: The first year of the window. The lists were made from the papers before it.
        last_year: The last year of the window, which ends before the question's date.
    """

    text: str
    band: RankBand | None = None
    bands: tuple[RankBand, ...] = ()
    starts: int = 0
    first_year: int | None = None
    last_year: int | None = None
