"""The schemas of the rows of the tables in responses. A frame has no type from which they could be derived."""

from datetime import date
from typing import Literal

from pydantic import create_model

from ..api import Question, Segment
from .models import Model


class LeakNotice(Model):
    """An object that can be computed from leaking scores.

    Attributes:
        leak: The notice that `allow_leak` let in scores that may draw on papers from the question's date on.
    """

    leak: str | None = None


class NamedConcept(Model):
    """A concept.

    Attributes:
        id: The concept's id.
        name: The concept's name.
    """

    id: str
    name: str


class SearchRow(NamedConcept):
    """A concept that matches a search.

    Attributes:
        types: The abbreviations of its semantic types.
        papers: The number of papers that have a statement on it.
        generic: Whether it is too general to be used, unless the question has `include_generic`.
        rows_without_paper: The number of its input rows that name no paper. Only a corpus with such rows has it.
    """

    types: list[str]
    papers: int
    generic: bool
    rows_without_paper: int | None = None


class MarkedRow(LeakNotice, NamedConcept):
    """A row of a ranked list.

    Attributes:
        start: The ids of the start, joined by ", ".
        mark: Why the pair is nearly known: it is known of a `subtype` or a `parent`, or one `paper` names both. None
            if it is not.
        relative: The name of that subtype or parent.
        relative_of: Whose relative that is.
        relative_by: The source of that relationship: UMLS, MeSH, vocabulary or ISA.
    """

    start: str
    mark: Literal["subtype", "parent", "paper"] | None
    relative: str | None
    relative_of: Literal["start", "candidate"] | None
    relative_by: str | None


class CandidateRow(MarkedRow):
    """A concept that paths connect to the start, and that no paper relates to it.

    Attributes:
        start_name: The start's name. Only a request with `each` has it.
        score: The ranker's score. Higher is better.
        linking_terms: The number of linking terms on paths of two hops.
        hops: The length of the shortest path.
        why: The main paths in words. Only the first rows of a ranker of three hops, or of `learned`, have it.
        also: With a pattern that concludes some predicates, the other predicates that join the pair.
    """

    start_name: str | None = None
    score: float
    linking_terms: int
    hops: int
    why: str | None = None
    also: str | None = None


class OverviewRow(CandidateRow):
    """A candidate, with its best paths.

    Attributes:
        rank: Its rank among all candidates, from 1.
        group: The name of its semantic group.
        nearly_known: The mark in words.
        later: The end of the period of the first paper that joins the pair from the question's date on.
        reason: The main paths in words, or None for a formula of two hops.
        long_paths: The number of its paths of more than two hops.
        via: The best paths, each as the names of its linking terms and its predicates.
        via_hops: The length of those paths.
    """

    rank: int
    group: str
    nearly_known: str | None
    later: date | None
    reason: str | None
    long_paths: int
    via: list[tuple[str, str]]
    via_hops: int


class DrugRow(MarkedRow):
    """A drug for the start if that is a disease, or a disease for it if it is a drug.

    Attributes:
        status: Only a `candidate` is new, and has paths that suggest a treatment. The pair is `known` as a treatment,
            `joined` in another way, a `stated_cause`, or `negated`. A `likely_cause` has paths that suggest harm, and
            one of the question's targets may have `no_path`.
        rank: Its rank among the candidates, from 1. A known treatment has the one that it would have without its own
            link.
        score: The score by which candidates are ranked. Higher is better.
        benefit: From 0 (a cause) to 1 (a treatment), or None if no link has a sign.
        reason: Why it has its status, in words.
        evidence_for: The strongest evidence for benefit, in words.
        evidence_against: The strongest evidence for harm, in words.
        later: The end of the period of the first paper that joins the pair from the question's date on. Only a
            question with a date has it.
    """

    status: Literal["candidate", "known", "joined", "likely_cause", "stated_cause", "negated", "no_path"]
    rank: int | None
    score: float | None
    benefit: float | None
    reason: str | None
    evidence_for: str | None
    evidence_against: str | None
    later: date | None = None


class PathRow(LeakNotice, NamedConcept):
    """A path A - B - C, A - B - D - C or A - B - D - E - C from the start A to the candidate C.

    Attributes:
        id: The id of the linking term B.
        name: Its name.
        score: The weight of the path.
        group: The name of B's semantic group.
        types: The abbreviations of B's semantic types.
        hops: The length of the path. Only a table with a longer path, or of a pattern with a sign, has it.
        d_id: The id of D.
        d_name: The name of D.
        e_id: The id of E.
        e_name: The name of E.
        a_b: The predicates between A and B.
        b_c: Those between B and C.
        b_d: Those between B and D.
        d_c: Those between D and C.
        d_e: Those between D and E.
        e_c: Those between E and C.
        negated: The links that a paper negates.
        sign: With a long or signed pattern, the product of the signs of the links: 1, -1, or 0 for none.
        both_signs: Whether the path can also have the opposite sign.
    """

    score: float
    group: str
    types: list[str]
    hops: int | None = None
    d_id: str | None = None
    d_name: str | None = None
    e_id: str | None = None
    e_name: str | None = None
    a_b: str | None
    b_c: str | None = None
    b_d: str | None = None
    d_c: str | None = None
    d_e: str | None = None
    e_c: str | None = None
    negated: str | None
    sign: int | None = None
    both_signs: bool | None = None


class MentionSource(LeakNotice):
    """The paper and the flags of a mention.

    Attributes:
        paper: The paper's id, such as its PMID, or None if the input row names no paper.
        link: The paper's URL.
        title: Its title.
        date: Its date, at its own precision, such as "1983" or "1983-06".
        section: The part of the paper that has the mention, such as `abstract`.
        importance: The statement's score, from 0 to 1. None if it has none, or that is withheld.
        important: Whether the statement is flagged as a main finding. None in the same cases.
        hidden: Whether the triple or the paper is hidden.
        retracted: Whether the paper is retracted.
    """

    paper: str | None
    link: str | None
    title: str | None
    date: str | None
    section: str | None
    importance: float | None
    important: bool | None
    hidden: bool
    retracted: bool


class MentionRow(MentionSource):
    """One occurrence of a triple in a paper.

    Attributes:
        subject: The subject's id.
        predicate: The predicate. A negated one begins with NEG_.
        object: The object's id.
        subject_name: The subject's name.
        object_name: The object's name.
        sentence: The sentence, as the paper has it.
        heading: The heading above the sentence.
        subject_text: The words in it that name the subject.
        object_text: The words in it that name the object.
    """

    subject: str
    predicate: str
    object: str
    subject_name: str
    object_name: str
    sentence: str | None
    heading: str | None
    subject_text: str | None
    object_text: str | None


class QuotedMention(MentionSource):
    """A mention, prepared for display.

    Attributes:
        text: The sentence, split at the names of the subject and the object.
        is_title: Whether `text` is the paper's title, because the corpus has no sentence.
        label: The paper's id with its kind, such as "PMID 3283541".
        period: The paper's date in words.
    """

    text: list[Segment]
    is_title: bool
    label: str
    period: str | None


class GroupRow(Model):
    """The candidates of one semantic group.

    Attributes:
        group: The group's name.
        new: The number of its unmarked candidates.
        marked: The number of those that are nearly known.
    """

    group: str
    new: int
    marked: int


class HitRow(Model):
    """The number of `hits`, candidates that a later paper joined to the start, among the first `top`."""

    top: int
    hits: int


class UnrankedRow(NamedConcept):
    """One of the question's targets that is no candidate."""

    status: Literal["known", "no_path"]


class NodeRow(LeakNotice, NamedConcept):
    """A concept in a picture. `nodes` describes the fields."""

    role: Literal["A", "B", "D", "E", "C"]
    group: str
    score: float | None
    linking_terms: int | None
    shown: int | None
    long_paths: int | None
    shown_paths: int | None


class Relation(Model):
    """A predicate of a link, and its direction from the link's `source` to its `target`."""

    predicate: str
    direction: Literal["forward", "backward", "both"]


class LinkRow(LeakNotice):
    """A link in a picture. `links` describes the fields."""

    side: str
    source: str
    target: str
    predicates: str
    relations: list[Relation]
    negated: bool
    sign: int
    has_opposite_sign: bool
    papers: int
    rows_without_paper: int
    important: bool | None
    years: dict[int, int]


class LongPathRow(LeakNotice):
    """A path of more than two hops to the id `candidate`, through the ids `terms`."""

    candidate: str
    score: float
    terms: list[str]


class HiddenRow(Model):
    """A hidden concept, triple or paper.

    Attributes:
        id: The id of the concept, or of the triple's subject.
        name: Its name.
        predicate: The triple's predicate.
        object: The id of its object.
        object_name: The name of its object.
        paper: The paper's id. It is absent if no paper is hidden.
    """

    id: str | None
    name: str | None
    predicate: str | None
    object: str | None
    object_name: str | None
    paper: str | None = None


class StarRow(NamedConcept):
    """A starred hypothesis.

    Attributes:
        id: The candidate's id.
        name: The candidate's name.
        starts: The ids of the start.
        start_name: Their names, joined by " + ".
        note: The user's note.
        question: The question that found it.
        options: That question in words.
        hidden: Whether one of its concepts is hidden.
    """

    starts: list[str]
    start_name: str
    note: str
    question: Question
    options: str
    hidden: bool


class ScreenRow(Model):
    """One pair of a screen.

    Attributes:
        start: The start's id.
        id: The target's id.
        status: A pair is `unmatched` if the question's filters leave out its target.
        rank: A candidate's rank among all the candidates of its start, from 1.
        candidates: The number of those candidates.
        nearly_known: Why a candidate is nearly known, or None if it is not.
    """

    start: str
    id: str
    status: Literal["candidate", "known", "no_path", "unmatched"]
    rank: int | None
    candidates: int | None
    nearly_known: str | None


_METRIC_NAMES = ("precision", "recall", "average_precision", "auroc", "lift", "over_popularity", "over_chance")
_METRIC_FIELDS: dict = {f"{name}{suffix}": float | None for name in _METRIC_NAMES for suffix in ("", "_low", "_high")}

MetricsRow = create_model(
    "MetricsRow",
    __base__=Model,
    __doc__="The number of `starts` in a backtest, and the `hits` and metrics of one order of their candidates. "
    "`_low` and `_high` are the limits of a bootstrap interval, and are None if there are too few starts.",
    starts=int,
    hits=float,
    **_METRIC_FIELDS,
)
