"""Render the starred hypotheses as one HTML page without scripts or external resources, and list their references."""

import logging
from dataclasses import replace
from datetime import date
from importlib.metadata import version
from pathlib import PurePath
from typing import Any, NamedTuple

from ..corpus.errors import QuestionError
from ..corpus.hidden_items import HiddenItems
from ..corpus.messages import Operation
from ..corpus.progress import report_progress
from ..lbd.concept_lookup import ConceptNotFoundError
from ..lbd.leakage import LeakDecision, LeakError
from .card import build_card
from .card_rendering import render_template
from .card_results import HypothesisCard, TrackRecord
from .choices import count_papers_by_year
from .dossier_recipe import StarRecipe, build_star_recipe
from .leak_notices import log_leak
from .plain_words import render_plain_text
from .query_context import QueryContext
from .references import References
from .serialization import to_records
from .services import WorkspaceServices
from .stars import list_stars
from .status import read_status
from .track_record import compute_track_record

log = logging.getLogger(__name__)

# On a larger graph, one backtest takes several times as long as the rest of a star.
_MAX_BACKTESTED_TRIPLES = 5_000_000


class Dossier(NamedTuple):
    """The page, and the papers that it cites in the RIS format."""

    html: str
    ris: str


class _Entry(NamedTuple):
    """One star of the dossier. It has either a `card` or the `problem` that prevents one."""

    star: dict[str, Any]
    recipe: StarRecipe
    leak: LeakDecision
    card: HypothesisCard | None = None
    track_record: TrackRecord | None = None
    problem: str | None = None


def build_dossier(services: WorkspaceServices, top: int, *, allow_leak: bool, track_record: bool | None) -> Dossier:
    """Return the dossier of the workspace of `services`. `Workspace.dossier` documents the other parameters.

    Raises:
        QuestionError: Nothing is starred.
        LeakError: A star's question reads leaking scores.
    """
    stars = to_records(list_stars(services))
    if not stars:
        raise QuestionError(
            "Nothing is starred. Star a hypothesis in the explorer, or with {star}.", star=Operation("star")
        )
    status = read_status(services)
    has_track_record = status.triples <= _MAX_BACKTESTED_TRIPLES if track_record is None else track_record
    entries: dict[int, _Entry] = {}
    # The stars of one question and one start share their cached ranking, so they are processed together.
    order = sorted(range(len(stars)), key=lambda index: (repr(stars[index]["question"]), stars[index]["starts"]))
    for index in order:
        report_progress(log, "Gathering evidence", len(entries), len(stars), "hypotheses")
        entries[index] = _build_entry(
            services, index + 1, stars[index], top, allow_leak=allow_leak, has_track_record=has_track_record
        )
    for leak in dict.fromkeys(entry.leak for entry in entries.values()):
        log_leak(leak)
    references = References()
    html = render_template(
        "dossier.html",
        references,
        id_prefix="",
        entries=[entries[index] for index in sorted(entries)],
        status=status,
        # A path would reveal the sender's directories.
        files=[(PurePath(source.path).name, source) for source in status.files],
        years=list(count_papers_by_year(services.provider.load_snapshot())),
        hidden=HiddenItems.read(services.directory),
        top=top,
        track_record=track_record,
        today=date.today(),
        version=version("semlbd"),
    )
    return Dossier(html, references.format_ris())


def _build_entry(
    services: WorkspaceServices,
    number: int,
    star: dict[str, Any],
    top: int,
    *,
    allow_leak: bool,
    has_track_record: bool,
) -> _Entry:
    question = replace(star["question"], allow_leak=star["question"].allow_leak or allow_leak)
    recipe = build_star_recipe(number, [*star["starts"], star["id"]], question)
    if star["hidden"]:
        return _Entry(star, recipe, LeakDecision(), problem="One of its concepts is hidden.")
    try:
        context = QueryContext(services, question, shows_scores=True)
        card = build_card(context, star["starts"], star["id"], top, "discover")
        record = None
        if has_track_record and card.ranking.rank:
            record = compute_track_record(context, star["starts"], star["id"], "discover")
    except LeakError as error:
        raise LeakError(
            "The star {start} - {candidate} reads scores. {cause}",
            start=star["start_name"],
            candidate=star["name"],
            cause=error.message,
            cutoff=error.cutoff,
        ) from None
    except QuestionError as error:
        return _Entry(star, recipe, LeakDecision(), problem=_describe_problem(error))
    return _Entry(star, recipe, context.leak, card, record)


def _describe_problem(error: QuestionError) -> str:
    if isinstance(error, ConceptNotFoundError):
        # The error's suggestions would not help, since the reader cannot correct a star.
        return f"No concept is called '{error.name}'."
    return render_plain_text(error.message)
