"""The hypotheses that the user has starred. They are stored apart from the revisions, so no load resets them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from .errors import QuestionError
from .io.json_store import JsonStore
from .workspace_directory import WorkspaceDirectory


class NoteConflictError(QuestionError):
    """A star's note is not the `expected_note` of a change.

    Attributes:
        saved_note: The note that the star has.
    """

    def __init__(self, saved_note: str) -> None:
        """Create the error for a star whose note is `saved_note`."""
        super().__init__(
            "The note was changed elsewhere, so nothing was written. It now reads: {saved_note}", saved_note=saved_note
        )
        self.saved_note = saved_note


@dataclass(frozen=True)
class Star:
    """A starred hypothesis.

    Attributes:
        starts: The sorted ids of the concepts that are merged into A.
        candidate: The id of C.
        note: The user's note.
        question: The question under which it was found, as `Question.to_json` gives it.
    """

    starts: list[str]
    candidate: str
    note: str
    question: dict[str, Any]

    def __post_init__(self) -> None:
        """Raise TypeError if a field has the wrong type, as in a damaged file."""
        texts = [*self.starts, self.candidate, self.note]
        if not (self.starts and isinstance(self.question, dict) and all(isinstance(text, str) for text in texts)):
            raise TypeError(self)

    def matches_pair(self, starts: list[str], candidate: str) -> bool:
        """Return whether this is the star of `starts`, in any order, and `candidate`."""
        return self.starts == sorted(set(starts)) and self.candidate == candidate


_STORE = JsonStore[list[Star]](
    "starred",
    parse=lambda content: [Star(**fields) for fields in content["stars"]],
    serialize=lambda stars: {"stars": [asdict(star) for star in stars]},
    create_empty=list,
    expected='a JSON object with the key "stars"',
)


def read_stars(directory: WorkspaceDirectory) -> list[Star]:
    """Return the stars of the workspace `directory`, oldest first. Raises WorkspaceError if the file is damaged."""
    return _STORE.read(directory.path)


def update_stars(directory: WorkspaceDirectory, transform: Callable[[list[Star]], list[Star]]) -> list[Star]:
    """Apply `transform` to the stars of the workspace `directory`, under a file lock, and return the result."""
    return _STORE.update(directory.path, transform)
