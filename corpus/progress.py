"""Structured progress reports, which travel as INFO log records with the attribute `progress`."""

import logging
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """The state of one stage of a long operation.

    Attributes:
        stage: What is being done. It is the same in every report of a stage, so it identifies the stage.
        completed: The amount of work done, or None if the stage does not measure it.
        total: The amount of work in all, or None if it is unknown.
        unit: What the two amounts count, in the plural. If None, only their ratio is meaningful.
        detail: A further value that changes during the stage, such as a training loss.
    """

    stage: str
    completed: float | None = None
    total: float | None = None
    unit: str | None = None
    detail: str | None = None

    def format_amount(self) -> str:
        """Return the amounts and the detail as text, such as "40%" or "2,000 of 5,000 triples", or else ""."""
        if self.completed is None:
            amount = ""
        elif self.total is None:
            amount = f"{self.completed:,.0f} {self.unit or ''}".rstrip()
        elif self.unit is None:
            amount = f"{self.completed / (self.total or 1):.0%}"
        else:
            amount = f"{self.completed:,.0f} of {self.total:,.0f} {self.unit}"
        return ", ".join(filter(None, [amount, self.detail]))

    def __str__(self) -> str:
        """Return the report as one line, for log handlers that do not read its fields."""
        return ": ".join(filter(None, [self.stage, self.format_amount()]))


def report_progress(
    logger: logging.Logger,
    stage: str,
    completed: float | None = None,
    total: float | None = None,
    unit: str | None = None,
    *,
    detail: str | None = None,
) -> None:
    """Log a `Progress` with the given fields on `logger`."""
    progress = Progress(stage, completed, total, unit, detail)
    logger.info("%s", progress, extra={"progress": progress}, stacklevel=2)


def get_progress(record: logging.LogRecord) -> Progress | None:
    """Return the `Progress` that `record` carries, or None if it is another kind of record."""
    return getattr(record, "progress", None)
