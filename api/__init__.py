"""The Python interface of semlbd. Tabular results are pandas DataFrames.

    from semlbd.api import Question, Workspace

    workspace = Workspace("my-workspace")
    workspace.load("predications.csv")
    workspace.discover("Migraine Disorders", Question(before=1988))

Progress reports and warnings go to the logger `semlbd`, at the levels INFO and WARNING. Each name is imported on
first use, so importing this package loads no numerical library.
"""

lazy from ..classifier.config import LabelSource, ModelKind, Rules, Settings, TrainingSource
lazy from ..classifier.model_store import is_first_process
lazy from ..classifier.results import Card, Coverage, Explanation, Labels, Metrics, Pretrained, Reasons
lazy from ..corpus.dates import DateOrder, When
lazy from ..corpus.errors import (
    ClassifierError,
    DatabaseError,
    InputError,
    InvalidParameterError,
    QuestionError,
    SemlbdError,
    ServiceError,
    WorkspaceError,
)
lazy from ..corpus.identifiers import BACKGROUND_PREDICATES
lazy from ..corpus.manifest import Counts, IdConflicts, Source
lazy from ..corpus.messages import Message, Operation, Parameter, Reference, ReferenceFormatter, render_text
lazy from ..corpus.progress import Progress, get_progress
lazy from ..corpus.stars import NoteConflictError
lazy from ..corpus.topics import LinkingTerm, Topic
lazy from ..database.address import Address
lazy from ..evaluation.config import GoldName, Plan
lazy from ..evaluation.results import Evaluation, Table
lazy from ..lbd.concept_lookup import AmbiguousConceptError, ConceptNotFoundError, ExcludedConceptError
lazy from ..lbd.consistency_check import Check
lazy from ..lbd.highlighting import Role, Segment
lazy from ..lbd.leakage import LeakError, LeakMarked
lazy from ..lbd.pattern import HopDirection, Pattern
lazy from ..lbd.pubmed import Search
lazy from ..lbd.question import QUESTION_FIELDS, TIMEOUT, Direction, Engine, Hops, Known, Question
lazy from ..lbd.question_fields import FieldInfo
lazy from ..lbd.rankers.registry import RANKERS, Ranker
lazy from ..loader.reload_advice import ReloadAdvice
lazy from .card_results import (
    Argument,
    Benefit,
    CardPath,
    Citation,
    Concept,
    HypothesisCard,
    LaterReports,
    Novelty,
    NoveltyStatus,
    Objection,
    ObjectionKind,
    RankBand,
    RankedIn,
    Ranking,
    Statement,
    Step,
    TrackRecord,
)
lazy from .choices import Choices, Group
lazy from .classifier import Classifier
lazy from .command_syntax import format_command_reference
lazy from .database import Database, ServerStatus
lazy from .evaluation import Replication
lazy from .evidence_claims import Claim, Mentions, claims
lazy from .fetch import Fetched
lazy from .mark_descriptions import why_marked
lazy from .overview import Overview
lazy from .picture import Picture
lazy from .plain_words import PlainWords, PredicateWords, Term
lazy from .serialization import to_json_value, to_records
lazy from .standing import Standing
lazy from .status import Scored, Status
lazy from .user_files import (
    Parse,
    read_names,
    validate_report_path,
    write_csv,
    write_report,
    write_sample,
    write_semrep_input,
)
lazy from .workspace import Workspace

__all__ = [
    "BACKGROUND_PREDICATES",
    "QUESTION_FIELDS",
    "RANKERS",
    "TIMEOUT",
    "Address",
    "AmbiguousConceptError",
    "Argument",
    "Benefit",
    "Card",
    "CardPath",
    "Check",
    "Choices",
    "Citation",
    "Claim",
    "Classifier",
    "ClassifierError",
    "Concept",
    "ConceptNotFoundError",
    "Counts",
    "Coverage",
    "Database",
    "DatabaseError",
    "DateOrder",
    "Direction",
    "Engine",
    "Evaluation",
    "ExcludedConceptError",
    "Explanation",
    "Fetched",
    "FieldInfo",
    "GoldName",
    "Group",
    "HopDirection",
    "Hops",
    "HypothesisCard",
    "IdConflicts",
    "InputError",
    "InvalidParameterError",
    "Known",
    "LabelSource",
    "Labels",
    "LaterReports",
    "LeakError",
    "LeakMarked",
    "LinkingTerm",
    "Mentions",
    "Message",
    "Metrics",
    "ModelKind",
    "NoteConflictError",
    "Novelty",
    "NoveltyStatus",
    "Objection",
    "ObjectionKind",
    "Operation",
    "Overview",
    "Parameter",
    "Parse",
    "Pattern",
    "Picture",
    "PlainWords",
    "Plan",
    "PredicateWords",
    "Pretrained",
    "Progress",
    "Question",
    "QuestionError",
    "RankBand",
    "RankedIn",
    "Ranker",
    "Ranking",
    "Reasons",
    "Reference",
    "ReferenceFormatter",
    "ReloadAdvice",
    "Replication",
    "Role",
    "Rules",
    "Scored",
    "Search",
    "Segment",
    "SemlbdError",
    "ServerStatus",
    "ServiceError",
    "Settings",
    "Source",
    "Standing",
    "Statement",
    "Status",
    "Step",
    "Table",
    "Term",
    "Topic",
    "TrackRecord",
    "TrainingSource",
    "When",
    "Workspace",
    "WorkspaceError",
    "claims",
    "format_command_reference",
    "get_progress",
    "is_first_process",
    "read_names",
    "render_text",
    "to_json_value",
    "to_records",
    "validate_report_path",
    "why_marked",
    "write_csv",
    "write_report",
    "write_sample",
    "write_semrep_input",
]
