"""Star and unstar hypotheses."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from ..corpus.errors import QuestionError
from ..corpus.hidden_items import HiddenItems
from ..corpus.messages import Message, Operation, Parameter
from ..corpus.stars import NoteConflictError, Star, read_stars, update_stars
from ..lbd import concept_lookup
from ..lbd.id_resolution import CurrentIds, update_hidden_ids
from ..lbd.pattern import Pattern
from ..lbd.question import Question
from ..lbd.snapshot.model import Snapshot
from .plain_words import describe_options
from .query_context import QueryContext
from .services import WorkspaceServices

log = logging.getLogger(__name__)

_MAX_NOTE_LENGTH = 10_000


def save_star(
    services: WorkspaceServices,
    start_names: Sequence[str],
    candidate_name: str,
    question: Question,
    note: str | None,
    expected_note: str | None,
    *,
    replace_question: bool,
) -> pd.DataFrame:
    """Create or update the star of a pair, and return all stars. `Workspace.star` documents the behaviour."""
    if note:
        note = _validate_note(note)
    start_ids, candidate_id = _resolve_ids(services, start_names, candidate_name)
    has_options = replace_question or replace(question, allow_leak=False) != Question()
    stored = _find_star(services.provider.load_snapshot(), read_stars(services.directory), start_ids, candidate_id)
    if stored is None or (has_options and question.to_json() != Question.from_json(stored.question).to_json()):
        question = _validate_question(services, start_names, candidate_name, question)

    def build_star(existing: Star | None) -> Star:
        if existing is None:
            return Star(start_ids, candidate_id, note or "", question.to_json())
        if has_options:
            question_json = question.to_json()
        elif question.allow_leak:
            question_json = existing.question | {"allow_leak": True}
        else:
            question_json = existing.question
        star = Star(start_ids, candidate_id, existing.note if note is None else note, question_json)
        _report_question(existing, star, is_kept=not has_options and note is None)
        return star

    return _update_star(services, start_ids, candidate_id, build_star, expected_note)


def restore_star(
    services: WorkspaceServices,
    start_ids: Sequence[str],
    candidate_id: str,
    question: Question,
    note: str,
    expected_note: str,
) -> pd.DataFrame:
    """Save a star without resolving it, and return all stars. `Workspace.restore_star` documents the behaviour."""
    if not start_ids:
        raise QuestionError("A star needs the id of at least one start.")
    restored = Star(sorted(set(start_ids)), candidate_id, _validate_note(note), question.to_json())

    def build_star(existing: Star | None) -> Star:
        return replace(existing, note=restored.note) if existing else restored

    return _update_star(services, restored.starts, candidate_id, build_star, expected_note)


def remove_star(
    services: WorkspaceServices, start_names: Sequence[str], candidate_name: str, expected_note: str | None
) -> pd.DataFrame:
    """Delete the star of a pair, and return the remaining stars. `Workspace.unstar` documents the behaviour."""

    def require_star(existing: Star | None) -> None:
        if existing is None:
            raise QuestionError(
                "{start} - {candidate} is not starred. {stars} lists the stars.",
                start=" + ".join(start_names),
                candidate=candidate_name,
                stars=Operation("stars"),
            )

    start_ids, candidate_id = _resolve_ids(services, start_names, candidate_name)
    return _update_star(services, start_ids, candidate_id, require_star, expected_note)


def list_stars(services: WorkspaceServices) -> pd.DataFrame:
    """Return the stars of the workspace of `services`. `Workspace.stars` documents the columns."""
    return _build_star_frame(services, services.provider.load_snapshot(), read_stars(services.directory))


def _update_star(
    services: WorkspaceServices,
    start_ids: list[str],
    candidate_id: str,
    update: Callable[[Star | None], Star | None],
    expected_note: str | None,
) -> pd.DataFrame:
    """Replace one star with `update(star)` under the file lock, and list the stars. None stands for no star."""
    snapshot = services.provider.load_snapshot()

    def apply_update(stars: list[Star]) -> list[Star]:
        existing = _find_star(snapshot, stars, start_ids, candidate_id)
        updated = update(existing)
        if existing is None:
            return [*stars, updated] if updated else stars
        if updated is None or updated.note != existing.note:
            if expected_note not in (None, existing.note):
                raise NoteConflictError(existing.note)
            if existing.note:
                log.warning("%s this note: %s", "Replacing" if updated else "Dropping", existing.note)
        if updated is None:
            return [star for star in stars if star is not existing]
        return [updated if star is existing else star for star in stars]

    return _build_star_frame(services, snapshot, update_stars(services.directory, apply_update))


def _report_question(existing: Star, star: Star, *, is_kept: bool) -> None:
    """Log that `star` replaces the question of `existing` or, if `is_kept`, that it keeps one with options."""
    old_question, new_question = (
        replace(Question.from_json(version.question), allow_leak=False) for version in (existing, star)
    )
    if old_question != new_question:
        log.warning("Replacing the star's options. They were: %s.", _describe_question(old_question))
    elif is_kept and old_question != Question():
        log.warning(
            Message(
                "The star keeps its options: {options}. {replace_question} clears them.",
                options=_describe_question(old_question),
                replace_question=Parameter("replace_question", True),
            )
        )


def _describe_question(question: Question) -> str:
    return "; ".join(describe_options(question)) or "the defaults"


def _find_star(snapshot: Snapshot, stars: list[Star], start_ids: list[str], candidate_id: str) -> Star | None:
    """Return the one of the stored `stars` that stands for the given current ids in `snapshot`, or None."""
    for stored, current in zip(stars, _update_star_ids(snapshot, stars), strict=True):
        if current.matches_pair(start_ids, candidate_id):
            return stored
    return None


def _update_star_ids(snapshot: Snapshot, stars: list[Star]) -> list[Star]:
    """Return `stars` with the ids that their concepts now have in `snapshot`."""
    ids = CurrentIds(snapshot.concepts, _list_concept_ids(stars))
    return [
        replace(star, starts=sorted({ids[start] for start in star.starts}), candidate=ids[star.candidate])
        for star in stars
    ]


def _list_concept_ids(stars: list[Star]) -> list[str]:
    return [concept_id for star in stars for concept_id in (*star.starts, star.candidate)]


def _resolve_ids(services: WorkspaceServices, start_names: Sequence[str], candidate_name: str) -> tuple[list[str], str]:
    """Return the sorted start ids and the candidate's id. A starred id resolves even if it has been unloaded."""
    snapshot = services.provider.load_snapshot()
    starred_ids = _list_concept_ids(_update_star_ids(snapshot, read_stars(services.directory)))
    *start_ids, candidate_id = concept_lookup.resolve_ids(
        snapshot.concepts, [*start_names, candidate_name], starred_ids
    )
    return sorted(set(start_ids)), candidate_id


def _validate_note(note: str) -> str:
    """Check the length of `note`, and return it with its lone surrogates replaced, since UTF-8 cannot encode them."""
    if len(note) > _MAX_NOTE_LENGTH:
        raise QuestionError(
            "A note may have {max_length:,} characters at most, and this one has {length:,}.",
            max_length=_MAX_NOTE_LENGTH,
            length=len(note),
        )
    return note.encode(errors="replace").decode()


def _validate_question(
    services: WorkspaceServices, start_names: Sequence[str], candidate_name: str, question: Question
) -> Question:
    """Check that `question` is valid for the pair, and return it in the form to store."""
    # A star contains no score, so a leak is refused only when its question is answered.
    context = QueryContext(services, replace(question, allow_leak=True))
    context.resolve_start_and_candidates(start_names, [candidate_name])
    if question.pattern not in [None, *Pattern.list_built_in()]:  # The pattern's file may be deleted later.
        return replace(question, pattern=context.criteria.pattern)
    return question


def _build_star_frame(services: WorkspaceServices, snapshot: Snapshot, stars: list[Star]) -> pd.DataFrame:
    stars = _update_star_ids(snapshot, stars)
    ids = pd.Series(_list_concept_ids(stars), dtype="str")
    name_by_id = dict(zip(ids, concept_lookup.get_names(snapshot.concepts, ids), strict=True))
    rows = []
    for star in stars:
        start_name = " + ".join(name_by_id[start_id] for start_id in star.starts)
        rows.append((star.starts, start_name, star.candidate, name_by_id[star.candidate], star.note))
    frame = pd.DataFrame(rows, columns=["starts", "start_name", "id", "name", "note"])
    frame = frame.astype(dict.fromkeys(frame.columns[1:], "str"))
    questions = [Question.from_json(star.question) for star in stars]
    hidden_ids = update_hidden_ids(snapshot.concepts, HiddenItems.read(services.directory)).concepts
    return frame.assign(
        question=pd.Series(questions, dtype=object),
        options=pd.Series(map(_describe_question, questions), dtype="str"),
        hidden=pd.Series([not hidden_ids.isdisjoint([*star.starts, star.candidate]) for star in stars], dtype=bool),
    )
