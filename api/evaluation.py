"""Run an evaluation and record its recipe, repeat a recorded evaluation, and replicate one discovery."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any
lazy from importlib.metadata import version

from ..corpus.dates import When, parse_first_day
from ..corpus.errors import InputError, QuestionError
from ..corpus.manifest import compute_digest
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.workspace_directory import WorkspaceDirectory
from ..evaluation.config import Plan
from ..lbd.leakage import LeakMarked, decide_leak
from ..lbd.question import TIMEOUT, Question
from ..lbd.rankers.registry import DEFAULT_RANKER, Ranker
from .leak_notices import log_leak, mark_frame
from .services import WorkspaceServices
from .type_aliases import DataFrame
lazy from ..evaluation.backtest import (
    decide_plan_leak,
    list_default_rankers,
    require_dated_papers,
    run_backtest,
)
lazy from ..evaluation.external_gold import ExternalGold, read_table_gold, read_workspace_gold
lazy from ..evaluation.replication import compute_pair_ranks, find_first_stated_date
lazy from ..evaluation.results import Evaluation
lazy from .candidate_pairs import report_no_pairs, write_candidate_pairs
lazy from .closed_discovery import list_linking_terms
lazy from .query_context import QueryContext

log = logging.getLogger(__name__)

_LISTED_PATH_COUNT = 20

_RECIPE_INPUTS = {
    "version": "semlbd's version",
    "fingerprint": "the corpus or its scores",
    "hidden": "what is hidden",
    "external": "the external gold standard",
}
"""The keys of a recipe that identify its inputs, each with its description in a note."""


@dataclass(frozen=True)
class Replication(LeakMarked):
    """The result of `Workspace.replicate`.

    Attributes:
        cutoff: The first day whose papers were excluded.
        hops: The hops within which every ranker had its candidates.
        direction: The direction of their paths.
        candidates: The number of the start's candidates.
        pair_hops: The hops of the shortest path to C, or None if C was not a candidate.
        known: Whether the pair was known at the cut-off, and so not a candidate.
        first_stated: The last day of the first dated paper that joins the pair with any predicate, or None.
        ranks: By ranker: the `rank` of C as listed, the `best` and `worst` rank among equal scores, and its `score`.
            It is empty if C was not a candidate.
        terms: The linking terms, as `connect` returns them.
    """

    cutoff: date
    hops: int
    direction: str
    candidates: int
    pair_hops: int | None
    known: bool
    first_stated: date | None
    ranks: DataFrame
    terms: DataFrame


def run_evaluation(
    services: WorkspaceServices,
    cutoff: When | None,
    question: Question,
    plan: Plan,
    undiscovered_path: Path | None = None,
) -> Evaluation:
    """Evaluate `question` at `cutoff` as `plan` specifies.

    If `undiscovered_path` is passed, the candidates that are in no gold standard are written to that new file.
    """
    allow_leak = question.allow_leak or plan.allow_leak
    question = replace(question, allow_leak=allow_leak)
    plan = replace(plan, allow_leak=allow_leak)
    context, cutoff_date = _create_cutoff_context(services, cutoff, question.with_two_hop_defaults())
    question = replace(question, before=cutoff_date, ranker=question.chosen_ranker)
    if plan.starts is not None:
        plan = replace(plan, starts=context.take_column("id", context.resolve_endpoints(plan.starts)).tolist())
    leak = decide_plan_leak(context.snapshot, question, plan)
    external_gold = _read_external_gold(context, plan, cutoff_date)
    recipe = _build_recipe(context, question, plan, cutoff_date, external_gold)
    result, gold_standard = run_backtest(context.view, question, plan, external_gold, recipe, leak)
    if not result.pairs:
        report_no_pairs(context)
    if undiscovered_path:
        row_count = write_candidate_pairs(context, undiscovered_path, 0, gold_standard.get_all_pairs())
        result.notes.append(
            f"The {row_count:,} candidates that are in no gold standard were written to {undiscovered_path}."
        )
    return result


def rerun_evaluations(services: WorkspaceServices, path: Path, *, allow_leak: bool) -> list[Evaluation]:
    """Repeat the evaluations in the JSON file `path`, with a note for each input that has changed.

    Raises:
        InputError: `path` holds no recipes.
    """
    try:
        content = json.loads(path.read_bytes())
        saved_results = content if isinstance(content, list) else [content]
        recipes = [saved_result["recipe"] for saved_result in saved_results]
        runs = [(recipe["cutoff"], _read_question(recipe["question"]), Plan(**recipe["plan"])) for recipe in recipes]
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise InputError(
            "{path} is not the JSON output of {evaluate}.", path=path, evaluate=Operation("evaluate")
        ) from None
    results = [
        run_evaluation(services, cutoff, question, replace(plan, allow_leak=plan.allow_leak or allow_leak))
        for cutoff, question, plan in runs
    ]
    for recipe, result in zip(recipes, results, strict=True):
        for key, description in _RECIPE_INPUTS.items():
            if recipe.get(key) != result.recipe[key]:
                note = f"Changed since {path.name} was written: {description}."
                result.notes.insert(0, note)
                log.warning("%s", note)
    return results


def replicate_discovery(
    services: WorkspaceServices,
    start_name: str,
    candidate_name: str,
    cutoff: When | None,
    question: Question,
    *,
    allow_leak: bool,
) -> Replication:
    """Rank `candidate_name` among the candidates of `start_name` at `cutoff`, with each default ranker."""
    question = replace(question, allow_leak=question.allow_leak or allow_leak)
    # All rankers are compared at the hops and the direction of the default one, which is among them.
    context, cutoff_date = _create_cutoff_context(services, cutoff, replace(question, ranker=DEFAULT_RANKER))
    leak = decide_leak(context.snapshot, replace(question, before=cutoff_date), shows_scores=True)
    terms = list_linking_terms(
        context, [start_name], candidate_name, "sparse", TIMEOUT, top=_LISTED_PATH_COUNT, sentences=True
    )
    a, c = context.resolve_endpoints([start_name, candidate_name])
    log_leak(leak)
    default_rankers = list_default_rankers(context.view, with_scores=not leak.withholds_scores)
    rankers: list[Ranker] = [
        question.chosen_ranker,
        *(name for name in default_rankers if name != question.chosen_ranker),
    ]
    ranks, candidate_count = compute_pair_ranks(context.view, a, c, rankers)
    is_known = terms.attrs["known"]
    if not (is_known or context.view.target_mask[c]):
        log.warning(
            Message(
                "'{name}' is left out by {target_types}, {targets} or {exclude_types}.",
                name=candidate_name,
                target_types=Parameter("target_types"),
                targets=Parameter("targets"),
                exclude_types=Parameter("exclude_types"),
            )
        )
    criteria = context.criteria
    pair_hops = None
    if not ranks.empty:
        pair_hops = int(terms["hops"].min()) if "hops" in terms else 2
    return Replication(
        cutoff=cutoff_date,
        hops=criteria.hops,
        direction=criteria.direction,
        candidates=candidate_count,
        pair_hops=pair_hops,
        known=is_known,
        first_stated=find_first_stated_date(context.view, a, c),
        ranks=mark_frame(ranks, leak),
        terms=terms,
        leak=leak.notice,
    )


def _read_question(fields: dict[str, Any]) -> Question:
    """Return the question of a recipe. One of version 0.1.0 has no key `hops`, and compared all rankers at two."""
    question = Question.from_json(fields)
    return question if "hops" in fields else question.with_two_hop_defaults()


def _create_cutoff_context(
    services: WorkspaceServices, cutoff: When | None, question: Question
) -> tuple[QueryContext, date]:
    """Return the context of `question` restricted to the papers before `cutoff`, and the first day of `cutoff`."""
    cutoff_date = parse_first_day(cutoff, "cutoff")
    if cutoff_date is None:
        raise QuestionError("Set {cutoff} to the date from which papers are held out.", cutoff=Parameter("cutoff"))
    if parse_first_day(question.before, "before") not in (None, cutoff_date):
        raise QuestionError(
            "An evaluation discovers from the papers before its {cutoff}. Omit {before}.",
            cutoff=Parameter("cutoff"),
            before=Parameter("before"),
        )
    context = QueryContext(services, replace(question, before=cutoff_date))
    require_dated_papers(context.snapshot)
    return context, cutoff_date


def _read_external_gold(context: QueryContext, plan: Plan, cutoff: date) -> ExternalGold | None:
    if plan.external is None:
        return None
    path = Path(plan.external).expanduser()
    until = plan.end(cutoff)
    if not path.is_dir():
        return read_table_gold(context.view, path, until)
    external_directory = WorkspaceDirectory(path)
    external_directory.require_manifest()
    external_snapshot = WorkspaceServices(external_directory, None).provider.load_snapshot()
    return read_workspace_gold(context.view, external_snapshot, until)


def _build_recipe(
    context: QueryContext, question: Question, plan: Plan, cutoff: date, external_gold: ExternalGold | None
) -> dict[str, Any]:
    """Return the JSON object from which `rerun_evaluations` repeats an evaluation and detects changed inputs."""
    criteria = context.criteria
    metadata = context.snapshot.metadata
    question = replace(question, before=None, pattern=criteria.pattern)
    if plan.external:
        plan = replace(plan, external=Path(plan.external).expanduser().resolve())
    recipe = {
        "version": version("semlbd"),
        "fingerprint": metadata.fingerprint,
        "hidden": compute_digest(*criteria.hidden.to_json().values()),
        "external": None if external_gold is None else external_gold.fingerprint,
        "cutoff": cutoff,
        "question": question.to_json(),
        "plan": asdict(plan),
    }
    return json.loads(json.dumps(recipe, default=str))
