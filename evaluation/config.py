"""The options of an evaluation, other than its question and its cut-off."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from ..corpus.dates import When, parse_first_day
from ..corpus.errors import InvalidParameterError, QuestionError, require_choice, require_count
from ..corpus.messages import Parameter
from ..lbd.question import to_string_list
from ..lbd.rankers.registry import RANKERS

GoldName = Literal["all", "abstract", "important", "external"]

_HORIZON_PATTERN = re.compile(r"(?P<amount>[1-9][0-9]{0,2})(?P<unit>[ymd]?)")
# From a later year, a horizon of 999 years could exceed `date.max`.
_MAX_CUTOFF_YEAR = 8999


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What an evaluation measures. `Workspace.evaluate` takes these fields as keywords.

    Attributes:
        until: Count only hits whose period ends before this date.
        horizon: Instead of `until`, a number of years from the cut-off. "6m" and "90d" give months and days.
        external: The path of another workspace, or of a table of pairs, as the gold standard `external`.
        filters: Whether to compare all, abstract and important triples, random flags, and the rankers' lists of equal
            length.
        ranking: Whether to measure each ranker's list for a sample of starts. `starts` and `start_types` imply it.
        rankers: The rankers to compare. By default all that need no training, and the question's ranker.
        starts: The ids or names of the starts, instead of a sample. `sample` and `min_neighbours` then have no effect.
        start_types: The semantic types or groups from which the starts are sampled.
        sample: The number of starts; 0 for all.
        min_neighbours: The minimum number of neighbours that a start has at the cut-off.
        k: The list length at which precision and recall are measured.
        gold: The gold standard of the ranking.
        seed: The seed of the sample, the random flags and the bootstrap intervals.
        allow_leak: Whether to use scores that may draw on papers from the cut-off on, as `Question.allow_leak` does.
    """

    until: When | None = None
    horizon: int | str | None = None
    external: str | Path | None = None
    filters: bool = False
    ranking: bool = False
    rankers: Sequence[str] | str | None = None
    starts: Sequence[str] | str | None = None
    start_types: Sequence[str] | str | None = None
    sample: int = 500
    min_neighbours: int = 5
    k: int = 20
    gold: GoldName = "all"
    seed: int = 0
    allow_leak: bool = False

    def __post_init__(self) -> None:
        """Validate the fields, and normalize `rankers`, `starts` and `start_types` to tuples."""
        if self.until is not None and self.horizon is not None:
            raise QuestionError(
                "Give {until} or {horizon}, not both.", until=Parameter("until"), horizon=Parameter("horizon")
            )
        if self.starts is not None and self.start_types is not None:
            raise QuestionError(
                "Give {starts} or {types}, not both.",
                starts=Parameter("Plan.starts"),
                types=Parameter("start_types"),
            )
        for name in ("starts", "start_types"):
            if (value := getattr(self, name)) is not None:
                names = tuple(to_string_list(value))
                if not names:
                    raise InvalidParameterError(name, value, "one or more names")
                object.__setattr__(self, name, names)
                object.__setattr__(self, "ranking", True)
        require_count("sample", self.sample, 0)
        require_count("min_neighbours", self.min_neighbours, 1)
        require_count("k", self.k, 1)
        require_count("seed", self.seed, 0)
        require_choice("gold", self.gold, GoldName)
        if self.gold == "external" and self.external is None:
            raise QuestionError(
                "{gold} needs {external}, with a workspace or a table of pairs.",
                gold=Parameter("gold", "external"),
                external=Parameter("external"),
            )
        if self.rankers is not None:
            names = [name.strip() for text in to_string_list(self.rankers) for name in text.split(",")]
            for name in names:
                require_choice("rankers", name, RANKERS)
            object.__setattr__(self, "rankers", tuple(dict.fromkeys(names)))

    def end(self, cutoff: date) -> date | None:
        """Return the exclusive end of the period from `cutoff` in which hits count, or None if it has no end.

        Raises:
            QuestionError: `until` or `horizon` is malformed, or the end is not later than `cutoff`.
        """
        if self.horizon is None:
            end_date = parse_first_day(self.until, "until")
        else:
            end_date = _add_horizon(cutoff, str(self.horizon))
        if end_date and end_date <= cutoff:
            raise QuestionError(
                "{until} ({end_date}) must be later than {cutoff} ({cutoff_date}).",
                until=Parameter("until"),
                end_date=end_date,
                cutoff=Parameter("cutoff"),
                cutoff_date=cutoff,
            )
        return end_date


def _add_horizon(cutoff: date, horizon: str) -> date:
    """Return `cutoff` plus `horizon`. A day that the resulting month lacks becomes the month's last day."""
    match = _HORIZON_PATTERN.fullmatch(horizon.strip().lower())
    if not match or cutoff.year > _MAX_CUTOFF_YEAR:
        raise InvalidParameterError("horizon", horizon, "a length of time, such as 4 or 4y, 6m or 90d")
    amount = int(match["amount"])
    if match["unit"] == "d":
        return cutoff + timedelta(days=amount)
    month_count = amount if match["unit"] == "m" else 12 * amount
    year, month_index = divmod(12 * cutoff.year + cutoff.month - 1 + month_count, 12)
    month = month_index + 1
    _, days_in_month = calendar.monthrange(year, month)
    return date(year, month, min(cutoff.day, days_in_month))
