"""Detect importance scores that may depend on papers after a cut-off, and decide how an output treats them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, LiteralString

from ..corpus.dates import parse_first_day
from ..corpus.errors import QuestionError
from ..corpus.messages import Message, Operation, Parameter
lazy from .question import Question
lazy from .snapshot.model import Snapshot


class LeakError(QuestionError):
    """A question reads scores that may depend on papers from its date on, and `allow_leak` is not set.

    Attributes:
        cutoff: The date from which papers must not be used.
    """

    def __init__(self, template: LiteralString, /, **fields: Any) -> None:
        """Create the error from the arguments of `Message`. The field `cutoff` need not occur in `template`."""
        super().__init__(template, **fields)
        self.cutoff: date | None = fields.get("cutoff")


@dataclass(frozen=True, kw_only=True)
class LeakMarked:
    """The base class of results that can be computed from leaking scores."""

    leak: str | None = field(default=None, metadata={"omit_if_none": True})
    """The notice that leaking scores were used. If none were, it is None, and JSON and CSV omit it."""


@dataclass(frozen=True)
class LeakDecision:
    """How one output treats the scores. The defaults mean that no leaking score is involved.

    Attributes:
        notice: The text that marks an output computed from leaking scores.
        withholds_scores: Whether the output must replace `importance` and `important` with null.
        warning: The reason for either, with the remedy.
    """

    notice: str | None = None
    withholds_scores: bool = False
    warning: Message | None = None

    def to_record(self) -> dict[str, str]:
        """Return the entry that a result in the form of a dict gains: `leak`, or none."""
        return {"leak": self.notice} if self.notice else {}


def find_leak_reason(snapshot: Snapshot, cutoff: date) -> Message | None:
    """Return why the scores of `snapshot` may depend on papers from `cutoff` on, with the remedy, or None."""
    scoring = snapshot.scoring
    if not snapshot.counts.scored:
        return None
    if scoring.before and date.fromisoformat(scoring.before) <= cutoff:
        return None
    return Message(
        "The scores come from {origin} papers from {cutoff} on, so the future would choose or rank the candidates. "
        "Refit with {train} and {score}.",
        origin="a model that may have seen" if scoring.model else "your files, and may draw on",
        cutoff=cutoff,
        train=Operation("classifier.train", (Parameter("before", cutoff),)),
        score=Operation("score"),
    )


def decide_leak(
    snapshot: Snapshot, question: Question, *, shows_scores: bool = False, since: date | None = None
) -> LeakDecision:
    """Decide whether an output may use the importance scores.

    Args:
        snapshot: The graph that holds the scores.
        question: The question that the output answers.
        shows_scores: Whether the output contains scores even if `question` does not filter or rank by them.
        since: A further cut-off. The earlier of it and `question.before` applies.

    Raises:
        LeakError: `question` reads leaking scores without `allow_leak`.
    """
    cutoff = min(filter(None, [parse_first_day(question.before, "before"), since]), default=None)
    reason = find_leak_reason(snapshot, cutoff) if cutoff and (question.reads_scores or shows_scores) else None
    if reason is None:
        return LeakDecision()
    if question.allow_leak:
        notice = f"Leak allowed: the scores used here may draw on papers from {cutoff} on."
        return LeakDecision(notice=notice, warning=Message("Leak allowed. {reason}", reason=reason))
    allow_leak = Parameter("allow_leak", True)
    if question.reads_scores:
        raise LeakError(
            "{reason} To use the scores anyway, set {allow_leak}.", reason=reason, allow_leak=allow_leak, cutoff=cutoff
        )
    warning = Message(
        "Importance is withheld, since the scores may draw on papers from {cutoff} on. {allow_leak} shows it.",
        cutoff=cutoff,
        allow_leak=allow_leak,
    )
    return LeakDecision(withholds_scores=True, warning=warning)
